"""Models as a world holds them: loaded once, placed any number of times, and posed for each frame."""

from dataclasses import dataclass, field

import numpy as np

from glide.scene.arrays import Doubles, length
from glide.scene.assets.mesh import Mesh
from glide.scene.assets.rig import Clip
from glide.scene.description.tables import Model

_CLIP_MARGIN = 0.1  # A clip's box comes from some of its poses, so culling adds this share of it on each side.


@dataclass(eq=False)
class PreparedMesh:
    """A mesh in units, with its bounds at rest. All instances with the same loading settings share one."""

    mesh: Mesh
    low: Doubles
    high: Doubles
    radius: float
    """The radius of the bounding sphere about the mesh's origin."""
    origin: Doubles
    """The point of the file, in metres, that became the origin."""
    units_per_metre: float
    _clip_bounds: dict[Clip, tuple[Doubles, Doubles]] = field(default_factory=dict)

    @classmethod
    def of(cls, mesh: Mesh, origin: Doubles, units_per_metre: float) -> "PreparedMesh":
        radius = max(float(length(surface.positions).max()) for surface in mesh.surfaces)
        return cls(mesh, *mesh.bounds(), radius, origin, units_per_metre)

    def bounds(self, clip: Clip | None) -> tuple[Doubles, Doubles]:
        if clip is None:
            return self.low, self.high
        if clip not in self._clip_bounds:
            self._clip_bounds[clip] = self.mesh.clip_bounds(clip)
        return self._clip_bounds[clip]


def poses_of(mesh: Mesh, clip: Clip | None, count: int) -> list[Mesh]:
    """Poses spread over a clip, or the mesh itself if there is none."""
    return [mesh] if clip is None else list(mesh.poses(clip, count))


class Instance:
    def __init__(self, model: Model, prepared: PreparedMesh, placement: Doubles) -> None:
        self.model, self.prepared = model, prepared
        self.mesh = prepared.mesh
        """The mesh in its latest pose. Surfaces that do not move are those of `prepared`."""
        self._posed_as: object = None
        self.place(placement)

    def place(self, placement: Doubles) -> None:
        """Take a new 3x4 matrix from the mesh's space to the world, and the clip that the model now names."""
        self.placement = placement
        mesh, choice = self.prepared.mesh, self.model.clip
        if isinstance(choice, bool):
            self.clip = mesh.clips[0] if choice and mesh.clips else None
        else:
            self.clip = mesh.clip(choice)
        self.radius = self.prepared.radius
        if self.clip:
            self.radius = float(length(np.abs(self.prepared.bounds(self.clip)).max(axis=0)))

    def pose(self, seconds: float) -> None:
        model = self.model
        wanted = self.clip and (self.clip, model.clip_start + model.clip_speed * seconds, model.clip_loop)
        if wanted != self._posed_as:
            self.mesh = self.prepared.mesh.posed(*wanted) if wanted else self.prepared.mesh
            self._posed_as = wanted

    def bounds(self) -> tuple[Doubles, Doubles]:
        """A box in the world that holds it in every pose."""
        low, high = self.prepared.bounds(self.clip)
        half = (high - low) / 2 + (_CLIP_MARGIN * (high - low).max() if self.clip else 0)
        matrix, origin = self.placement[:, :3], self.placement[:, 3]
        centre, reach = matrix @ (low + high) / 2 + origin, np.abs(matrix) @ half
        return centre - reach, centre + reach

    def to_world(self, points: Doubles) -> Doubles:
        return points @ self.placement[:, :3].T + self.placement[:, 3]

    @property
    def scale(self) -> float:
        """The mean factor by which its placement changes lengths."""
        return float(np.cbrt(abs(np.linalg.det(self.placement[:, :3]))))
