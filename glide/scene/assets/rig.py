"""What moves a mesh: a tree of nodes, the clips that animate them, and the binding of vertices to joints.

A node's own geometry is bound like a skin of one joint, so one kernel poses everything.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from glide.scene import budget
from glide.scene.arrays import Array, Doubles, Floats, Indices, floats
from glide.scene.assets import _posing
from glide.scene.assets._posing import node_matrices as node_matrices

NODE_VALUES = 10
"""A node has a translation, a rotation as a quaternion, and a scale."""
STEP, LINEAR, SPHERICAL, CUBIC = range(4)

_MAX_ENTRY = 1e15


class Channel(NamedTuple):
    """The keys of one property. The kernel reads these fields in this order."""

    target: int
    """Where the property begins in the rig's values."""
    width: int
    interpolation: int
    key_count: int
    first_time: int
    first_value: int
    """A cubic key has three rows of values: the slope before it, its value, and the slope after it."""


@dataclass(frozen=True, eq=False)
class Clip:
    """One animation of a model."""

    name: str
    duration: float
    """In seconds."""
    channels: Indices = field(repr=False)
    """A row for each `Channel`."""
    keys: Floats = field(repr=False)
    """The times and the values of all channels."""

    @staticmethod
    def joined(name: str, clips: Sequence["Clip"]) -> "Clip":
        """The clips played together. Where two animate one property, the later wins."""
        starts = np.cumsum([0, *(len(clip.keys) for clip in clips)])
        is_offset = np.isin(Channel._fields, ("first_time", "first_value"))
        channels = [clip.channels + start * is_offset for clip, start in zip(clips, starts, strict=False)]
        keys = np.concatenate([clip.keys for clip in clips])
        return Clip(name, max(clip.duration for clip in clips), np.concatenate(channels, dtype=np.int32), keys)


@dataclass(frozen=True, eq=False)
class Rig:
    parents: Indices
    """Each node's parent, which comes before it, or -1."""
    matrices: Doubles
    """A 3x4 matrix for each node, applied after its translation, rotation and scale."""
    rest: Doubles
    """The `NODE_VALUES` of each node, and then the weights of the morph targets."""
    joint_nodes: Indices
    joint_offsets: Doubles
    """A 3x4 matrix for each joint, from the space of the vertices to that of its node."""

    def converted(self, origin: Doubles, scale: float) -> "Rig":
        matrices, roots = self.matrices.copy(), self.parents < 0
        matrices[roots, :, 3] -= origin
        matrices[roots] *= scale
        return replace(self, matrices=matrices)

    def pose(self, clip: Clip | None = None, seconds: float = 0) -> "Pose":
        budget.spend_on_nodes(len(self.parents) + len(self.joint_nodes), len(self.rest))
        values = self.rest.copy()
        if clip:
            budget.spend_on_nodes(len(clip.channels), 0)
            _posing.sample(clip.channels, clip.keys, seconds, values)
        nodes = node_matrices(self.parents, self.matrices, values)
        return Pose.of(values, _posing.joint_matrices(nodes, self.joint_nodes, self.joint_offsets))


class Pose(NamedTuple):
    values: Doubles
    joints: Floats

    @classmethod
    def of(cls, values: Doubles, joints: Doubles) -> "Pose":
        """The vertices are posed in single precision, which a deep tree of scaled nodes can leave."""
        return cls(values, floats(np.fmin(np.fmax(joints, -_MAX_ENTRY), _MAX_ENTRY)))


@dataclass(frozen=True, eq=False)
class Binding:
    """How a surface follows its rig. The arrays have a row for each vertex."""

    positions: Floats
    normals: Floats
    """A vertex whose normal is zero takes that of its face."""
    joints: Indices
    weights: Floats
    morphs: Floats
    """For each morph target, what it adds to the position and to the normal. The shape is (n, targets, 6)."""
    first_weight: int = 0
    """Where the weights of the morph targets begin in the rig's values."""

    @property
    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in ("positions", "normals", "joints", "weights", "morphs")}

    @property
    def layout(self) -> object:
        """Bindings of the same layout can be joined."""
        return self.joints.shape[1], self.morphs.shape[1], self.first_weight

    @cached_property
    def _lacks_normals(self) -> bool:
        return not self.normals.any(axis=1).all()

    def with_vertices(self, vertices: Array) -> "Binding":
        return Binding(**{name: rows[vertices] for name, rows in self.arrays.items()}, first_weight=self.first_weight)

    @staticmethod
    def joined(bindings: list["Binding"]) -> "Binding":
        arrays = {name: np.concatenate([each.arrays[name] for each in bindings]) for name in bindings[0].arrays}
        return Binding(**arrays, first_weight=bindings[0].first_weight)

    def posed(self, pose: Pose, triangles: Indices | None = None) -> tuple[Floats, Floats]:
        """The positions and the normals. A missing normal is that of its face in `triangles`, or else not a number."""
        targets = self.morphs.shape[1]
        amounts = pose.values[self.first_weight : self.first_weight + targets]
        budget.spend_on_posing(len(self.positions), self.joints.shape[1] + int(np.count_nonzero(amounts)))
        positions, normals = _posing.skin(
            self.positions, self.normals, self.joints, self.weights, self.morphs, amounts, pose.joints
        )
        if triangles is not None and self._lacks_normals:
            _posing.fill_face_normals(positions, triangles, normals)
        return positions, normals
