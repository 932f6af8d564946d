"""Triangle meshes, as model files give them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from glide.errors import AssetError
from glide.scene import budget
from glide.scene.arrays import Array, Doubles, Floats, cross, floats, length, unit
from glide.scene.assets.attachments import ModelCamera, PunctualLight
from glide.scene.assets.material import Map, Material
from glide.scene.assets.rig import Binding, Clip, Pose, Rig

MAX_TRIANGLES = 4_000_000
MAX_COORDINATE = 1e15  # Lighting squares a coordinate, and the square must fit in single precision.

_POSES_FOR_BOUNDS = 96
_VERTICES_FOR_BOUNDS = 4_000_000


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles of one material, counter-clockwise from the front. All but `triangles` have a row for each vertex."""

    positions: Array
    triangles: Array
    normals: Array | None = None
    uvs: Mapping[int, Array] = field(default_factory=dict)
    """The keys are the numbers of the UV sets. v runs down the image, as in glTF."""
    colors: Array | None = None
    """sRGB red, green and blue from 0 to 1, by which the material's colour is multiplied."""
    material: Material = field(default_factory=Material)
    normal_indices: Array | None = None
    """If given, this has the shape of `triangles` and picks each corner's row of `normals`, with -1 for none."""
    alphas: Array | None = None
    """Opacities from 0 to 1, by which the material's alpha is multiplied."""
    node: str = ""
    """The name of the node that the surface belongs to. Surfaces of several nodes lose it when they are joined."""
    binding: Binding | None = None
    """How the surface moves. It is None if no clip moves it."""

    @property
    def corner_normals(self) -> Floats:
        """The normals of a prepared surface, which has one for each vertex."""
        assert self.normals is not None
        return self.normals

    def coordinates(self, texture_map: Map) -> Floats:
        """The u and v of each vertex in a map. They are 0 if the surface lacks the map's set."""
        uv = self.uvs.get(texture_map.uv_set, np.zeros((len(self.positions), 2)))
        transform = np.reshape(texture_map.transform, (2, 3))
        return floats(uv @ transform[:, :2].T + transform[:, 2])

    def with_vertices(self, vertices: Array, triangles: Array) -> "Surface":
        """A surface without normals, made of the chosen vertices. They may be in any order, and may repeat."""
        return Surface(
            self.positions[vertices],
            triangles,
            uvs={number: uv[vertices] for number, uv in self.uvs.items()},
            colors=None if self.colors is None else self.colors[vertices],
            material=self.material,
            alphas=None if self.alphas is None else self.alphas[vertices],
            node=self.node,
            binding=self.binding and self.binding.with_vertices(vertices),
        )


@dataclass(frozen=True, eq=False)
class Mesh:
    """A model in metres. `prepared` converts it to the form that is drawn."""

    surfaces: Sequence[Surface]
    animated: bool = False
    name: str = "a mesh in memory"
    lights: tuple[PunctualLight, ...] = ()
    cameras: tuple[ModelCamera, ...] = ()
    extras: Mapping[str, Any] = field(default_factory=dict)
    """What a glTF file's `extras` hold, by their place, such as "nodes[3]". The place of the file's own is ""."""
    generator: str = ""
    """The program that wrote the file, if the file says."""
    clips: tuple[Clip, ...] = ()
    rig: Rig | None = None
    is_prepared: bool = False

    @property
    def triangle_count(self) -> int:
        return sum(len(surface.triangles) for surface in self.surfaces)

    def bounds(self) -> tuple[Doubles, Doubles]:
        """The lowest and the highest corner of the box around the mesh."""
        lows, highs = zip(*((s.positions.min(axis=0), s.positions.max(axis=0)) for s in self.surfaces), strict=True)
        return np.min(lows, axis=0).astype(np.float64), np.max(highs, axis=0).astype(np.float64)

    def clip(self, name: str | int) -> Clip:
        """The clip of that name, or of that number counted from 0. The name "all" plays every clip together."""
        for number, clip in enumerate(self.clips):
            if name in (number, clip.name):
                return clip
        if name == "all" and self.clips:
            return self._all_clips
        known = ", ".join(f"{number} {clip.name!r}" for number, clip in enumerate(self.clips[:20]))
        raise AssetError(f"{self.name}: there is no clip {name!r}. It has {known or 'none'}")

    @cached_property
    def _all_clips(self) -> Clip:
        return Clip.joined("all", self.clips)

    def posed(self, clip: Clip, seconds: float, loop: bool = True) -> "Mesh":
        """A still mesh, as this one is at a time in one of its clips. A surface that never moves is not copied."""
        if self.rig is None:
            return self
        pose = self.rig.pose(clip, seconds % clip.duration if loop and clip.duration else seconds)
        budget.spend_on_attachments(len(self.lights) + len(self.cameras))
        return Mesh(
            [self._posed_surface(surface, pose) for surface in self.surfaces],
            name=self.name,
            lights=tuple(x if x.joint is None else x.placed(pose.joints[x.joint]) for x in self.lights),
            cameras=tuple(x if x.joint is None else x.placed(pose.joints[x.joint]) for x in self.cameras),
            extras=self.extras,
            generator=self.generator,
            is_prepared=self.is_prepared,
        )

    def _posed_surface(self, surface: Surface, pose: Pose) -> Surface:
        if surface.binding is None:
            return surface
        # Only in a prepared mesh has each face its own vertices, to which it can give its normal.
        positions, normals = surface.binding.posed(pose, surface.triangles if self.is_prepared else None)
        return replace(surface, positions=positions, normals=normals, normal_indices=None, binding=None)

    def poses(self, clip: Clip, count: int) -> Iterator["Mesh"]:
        """The surfaces alone, in poses that are spread evenly over a clip."""
        bare = replace(self, lights=(), cameras=())
        return (bare.posed(clip, seconds, loop=False) for seconds in np.linspace(0, clip.duration, count))

    def clip_bounds(self, clip: Clip) -> tuple[Doubles, Doubles]:
        """The box around the mesh in poses spread over a clip. A quick movement between two of them may leave it."""
        vertices = sum(len(surface.positions) for surface in self.surfaces)
        count = min(max(_VERTICES_FOR_BOUNDS // (vertices + 100 * len(self.surfaces)), 3), _POSES_FOR_BOUNDS)
        boxes = np.array([pose.bounds() for pose in self.poses(clip, count)])
        return boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)

    def checked(self) -> "Mesh":
        """Check that the arrays agree with one another, and drop faces of zero area and unused vertices."""
        check_triangle_count(self.triangle_count, self.name)
        try:
            surfaces = [_checked(surface) for surface in self.surfaces]
        except ValueError as error:
            raise AssetError(f"{self.name}: {error}") from error
        surfaces = [surface for surface in surfaces if len(surface.triangles)]
        if not surfaces:
            raise AssetError(f"{self.name}: the model has no faces to draw")
        return replace(self, surfaces=surfaces, is_prepared=False)

    def prepared(self, origin: Doubles, scale: float, flat: bool) -> "Mesh":
        """Convert a checked mesh to units and single precision, with a surface for each material and vertex normals."""
        if max(np.abs(corner - origin).max() for corner in self.bounds()) * scale > MAX_COORDINATE:
            raise AssetError(f"{self.name}: the model reaches beyond {MAX_COORDINATE:g} units. Give it a size")
        groups: dict[object, list[Surface]] = {}
        for surface in self.surfaces:
            surface = _with_corner_normals(replace(surface, positions=(surface.positions - origin) * scale), flat)
            arrays = surface.colors is None, surface.alphas is None, frozenset(surface.uvs)
            layout = surface.binding and surface.binding.layout
            groups.setdefault((surface.material, arrays, layout), []).append(surface)
        return replace(
            self,
            surfaces=[_joined(group) for group in groups.values()],
            lights=tuple(light.converted(origin, scale) for light in self.lights),
            cameras=tuple(camera.converted(origin, scale) for camera in self.cameras),
            rig=self.rig and self.rig.converted(origin, scale),
            is_prepared=True,
        )


def check_triangle_count(count: int, name: str) -> None:
    if count > MAX_TRIANGLES:
        raise AssetError(f"{name}: the model has more than the limit of {MAX_TRIANGLES:,} triangles")


def distinct_corners(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """Find the distinct pairs of two indices, of which the second may be -1, and each corner's index among them."""
    span = int(second.max(initial=0)) + 2
    pairs, numbers = np.unique(first.astype(np.int64) * span + second + 1, return_inverse=True)
    return pairs // span, pairs % span - 1, numbers.reshape(first.shape)


def _face_normals(positions: Array, triangles: Array) -> Array:
    """The length of each normal is twice the area of its face."""
    first = positions[triangles[:, 0]]
    return cross(positions[triangles[:, 1]] - first, positions[triangles[:, 2]] - first)


def _rows(values: Array, name: str, width: int, count: int | None = None) -> Array:
    rows = np.asarray(values)
    if rows.ndim != 2 or rows.shape[1] != width or count not in (None, len(rows)):
        raise ValueError(f"{name} must have shape ({'n' if count is None else count}, {width}), not {rows.shape}")
    return rows


def _finite(values: Array, name: str) -> Array:
    if not (np.abs(values) <= MAX_COORDINATE).all():
        raise ValueError(f"some {name} are not numbers, or are beyond {MAX_COORDINATE:g}")
    return values


def _indices(values: Array, name: str, lowest: int, count: int) -> Array:
    if values.size and (values.dtype.kind not in "iu" or values.min() < lowest or values.max() >= count):
        raise ValueError(f"a face names a {name} that does not exist: there are {count:,}")
    return values.astype(np.int32)


def _checked(surface: Surface) -> Surface:
    positions = _finite(_rows(surface.positions, "positions", 3).astype(np.float64), "positions")
    count = len(positions)
    triangles = _indices(_rows(surface.triangles, "triangles", 3), "vertex", 0, count)
    uvs = {n: _finite(_rows(uv, "uvs", 2, count), "texture coordinates") for n, uv in surface.uvs.items()}
    colors = None if surface.colors is None else _finite(_rows(surface.colors, "colors", 3, count), "colours")
    alphas = None if surface.alphas is None else _finite(np.asarray(surface.alphas), "alphas")
    if alphas is not None and alphas.shape != (count,):
        raise ValueError(f"alphas must have shape ({count},), not {alphas.shape}")

    normals, normal_indices = surface.normals, None
    if normals is not None and surface.normal_indices is None:
        normals, normal_indices = _rows(normals, "normals", 3, count), triangles
    elif normals is not None and surface.normal_indices is not None:
        normals = _rows(normals, "normals", 3)
        normal_indices = _rows(surface.normal_indices, "normal_indices", 3, len(triangles))
        normal_indices = _indices(normal_indices, "normal", -1, len(normals))

    # A face that moves may have no area only while it is at rest.
    has_area = _face_normals(positions, triangles).any(axis=1) | (surface.binding is not None)
    used = np.zeros(count, bool)
    used[triangles[has_area]] = True
    renumbered = (np.cumsum(used, dtype=np.int32) - 1)[triangles[has_area]]
    kept = replace(surface, positions=positions, uvs=uvs, colors=colors, alphas=alphas).with_vertices(used, renumbered)
    return replace(kept, normals=normals, normal_indices=None if normal_indices is None else normal_indices[has_area])


def _with_corner_normals(surface: Surface, flat: bool) -> Surface:
    """Each corner takes its own normal, or else its face's (§1.1). A vertex is split where its normals differ."""
    normals = floats(unit(_face_normals(surface.positions, surface.triangles)))
    surface = replace(surface, positions=floats(surface.positions))
    if flat and surface.binding:
        surface = replace(surface, binding=replace(surface.binding, normals=np.zeros_like(surface.binding.normals)))
    chosen = np.arange(len(normals))[:, None].repeat(3, axis=1)
    if not flat and surface.normals is not None and surface.normal_indices is not None:
        usable = np.append(length(surface.normals.astype(np.float64)) <= MAX_COORDINATE, False)  # The last is for -1.
        chosen = np.where(usable[surface.normal_indices], surface.normal_indices + len(normals), chosen)
        normals = np.concatenate([normals, floats(np.where(usable[:-1, None], surface.normals, 0))])
    vertices, chosen, triangles = distinct_corners(surface.triangles, chosen)
    return replace(surface.with_vertices(vertices, triangles), normals=normals[chosen])


def _joined(surfaces: list[Surface]) -> Surface:
    def join(arrays: Iterable[Array | None]) -> Floats:
        return np.concatenate([array for array in arrays if array is not None], dtype=np.float32)

    starts = np.cumsum([0] + [len(surface.positions) for surface in surfaces[:-1]])
    return Surface(
        join(s.positions for s in surfaces),
        np.concatenate([s.triangles + start for s, start in zip(surfaces, starts, strict=True)], dtype=np.int32),
        join(s.normals for s in surfaces),
        {number: join(s.uvs[number] for s in surfaces) for number in surfaces[0].uvs},
        None if surfaces[0].colors is None else join(s.colors for s in surfaces),
        surfaces[0].material,
        alphas=None if surfaces[0].alphas is None else join(s.alphas for s in surfaces),
        node=surfaces[0].node if len({s.node for s in surfaces}) == 1 else "",
        binding=surfaces[0].binding and Binding.joined([s.binding for s in surfaces if s.binding]),
    )
