"""Placing a glTF node's primitives in the model: at rest, and bound to the rig if a clip moves them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glide.scene.arrays import Array, Doubles, cross, dot, floats, length, unit
from glide.scene.assets.formats.gltf.document import Document, item
from glide.scene.assets.formats.gltf.nodes import IDENTITY, Tree, instance_matrices
from glide.scene.assets.formats.gltf.primitives import Primitive
from glide.scene.assets.mesh import Surface
from glide.scene.assets.rig import Binding, Pose


class _Joints(NamedTuple):
    """The joints of a skin, or a joint for each instance of a node."""

    nodes: tuple[int, ...]
    offsets: Doubles
    at_rest: Doubles
    move: bool


class Placer:
    def __init__(self, document: Document, tree: Tree) -> None:
        self._document = document
        self._tree = tree
        self._joints: dict[tuple[str, int], _Joints] = {}
        self._first_joints: dict[tuple[str, int], int] = {}

    def surface(self, index: int, primitive: Primitive) -> Surface:
        """The surface of a primitive in the node `index`, with all the node's instances."""
        node, tree = self._document.root.nodes[index], self._tree
        # A skin follows its joints, and not its own node.
        key = ("nodes", index) if node.skin is None or primitive.joints is None else ("skins", node.skin)
        joints, is_skinned = self._joints_of(key), key[0] == "skins"
        if is_skinned and node.extensions.instancing:
            self._document.undrawn.append("instances of a skinned mesh")
        first_weight, _ = tree.values_of(index, "weights")
        self._document.count_numbers(primitive.morphs.size * (1 if is_skinned else len(joints.nodes)))
        if not tree.morphs(index):
            primitive, first_weight = _morphed(primitive, tree.rest[first_weight:]), 0

        moves = joints.move or tree.morphs(index)
        if is_skinned:
            binding = _skin_binding(primitive, len(joints.nodes), key[1], first_weight)
            self._document.count_numbers(binding.joints.size)
            surface = _skinned(primitive.surface, binding, Pose.of(tree.rest, joints.at_rest))
        else:
            surface = _transformed(_morphed(primitive, tree.rest[first_weight:]).surface, joints.at_rest)
        if not moves:
            return replace(surface, node=node.name)

        if key not in self._first_joints:
            self._first_joints[key] = tree.add_joints(joints.nodes, joints.offsets)
        if not is_skinned:
            binding = _rigid_binding(primitive, len(joints.nodes), first_weight)
        binding = replace(binding, joints=binding.joints + self._first_joints[key])
        return replace(surface, node=node.name, binding=binding)

    def _joints_of(self, key: tuple[str, int]) -> _Joints:
        if key not in self._joints:
            table, index = key
            if table == "skins":
                nodes, offsets = self._skin(index)
            else:
                offsets = instance_matrices(self._document, self._document.root.nodes[index])
                nodes = (index,) * len(offsets)
            distinct = nodes if table == "skins" else (index,)
            matrices = np.array([self._tree.matrix(node) for node in distinct])
            at_rest = matrices[..., :3] @ offsets
            at_rest[..., 3] += matrices[..., 3]
            self._joints[key] = _Joints(nodes, offsets, at_rest, any(map(self._tree.moves, distinct)))
        return self._joints[key]

    def _skin(self, index: int) -> tuple[tuple[int, ...], Doubles]:
        skin = item(self._document.root.skins, "skins", index)
        if skin.inverse_bind_matrices is None:
            return skin.joints, IDENTITY.repeat(len(skin.joints), axis=0)
        matrices = self._document.finite_array(skin.inverse_bind_matrices, "MAT4")[: len(skin.joints)]
        if len(matrices) < len(skin.joints):
            raise ValueError(f"skins[{index}] has {len(skin.joints)} joints, but {len(matrices)} inverseBindMatrices")
        return skin.joints, np.ascontiguousarray(matrices.reshape(-1, 4, 4).mT[:, :3], np.float64)


def _morphed(primitive: Primitive, weights: Doubles) -> Primitive:
    """Fold the morph targets into the vertices. `weights` may go on past those of the primitive."""
    surface, morphs = primitive.surface, primitive.morphs
    if (weights := weights[: morphs.shape[1]]).any():
        added, normals = floats(weights) @ morphs, surface.corner_normals
        normals = unit(normals + added[:, 3:]) * length(normals)[:, None]
        surface = replace(surface, positions=surface.positions + added[:, :3], normals=normals)
    return replace(primitive, surface=surface, morphs=morphs[:, :0])


def _transformed(surface: Surface, matrices: Doubles) -> Surface:
    """A copy of the surface for each matrix. Far from the origin, the positions need double precision."""
    linear, count = matrices[:, None, :, :3], len(surface.positions)
    # The cofactors are the inverse transpose times the determinant, and exist for a singular matrix too.
    cofactors = cross(np.roll(linear, -1, axis=-2), np.roll(linear, -2, axis=-2))
    mirrored = dot(linear[..., 0, :], cofactors[..., 0, :])[..., None] < 0
    normals = surface.corner_normals
    turned = unit(dot(cofactors, normals[:, None])) * length(normals.astype(float))[:, None] * (1 - 2 * mirrored)
    triangles = np.where(mirrored, surface.triangles[:, [0, 2, 1]], surface.triangles)
    triangles = triangles + count * np.arange(len(matrices))[:, None, None]
    return replace(
        surface.with_vertices(np.tile(np.arange(count), len(matrices)), triangles.reshape(-1, 3)),
        positions=(dot(linear, surface.positions[:, None]) + matrices[:, None, :, 3]).reshape(-1, 3),
        normals=np.where(normals.any(axis=1, keepdims=True), turned, np.nan).reshape(-1, 3) if normals.any() else None,
    )


def _skinned(surface: Surface, binding: Binding, rest: Pose) -> Surface:
    positions, normals = binding.posed(rest)
    mirrored = (np.sign(np.linalg.det(rest.joints[..., :3]))[binding.joints] * binding.weights).sum() < 0
    triangles = surface.triangles[:, [0, 2, 1]] if mirrored else surface.triangles
    return replace(surface, positions=positions, normals=normals, triangles=triangles)


def _skin_binding(primitive: Primitive, joint_count: int, skin: int, first_weight: int) -> Binding:
    assert primitive.joints is not None
    assert primitive.weights is not None
    joints = np.where(primitive.weights > 0, primitive.joints, 0)
    if not ((joints >= 0) & (joints < joint_count)).all():
        raise ValueError(f"a vertex names a joint that does not exist: skins[{skin}] has {joint_count}")
    return _binding(primitive, joints, primitive.weights, first_weight)


def _rigid_binding(primitive: Primitive, instances: int, first_weight: int) -> Binding:
    count = len(primitive.surface.positions)
    one = _binding(primitive, np.zeros((count, 1)), np.ones((count, 1)), first_weight)
    joints = np.arange(instances, dtype=np.int32).repeat(count)[:, None]
    return replace(one.with_vertices(np.tile(np.arange(count), instances)), joints=joints)


def _binding(primitive: Primitive, joints: Array, weights: Array, first_weight: int) -> Binding:
    surface, numbers = primitive.surface, np.ascontiguousarray(joints, np.int32)
    positions, normals = floats(surface.positions), floats(surface.corner_normals)
    return Binding(positions, normals, numbers, floats(weights), floats(primitive.morphs), first_weight)
