"""A glTF document's tree of nodes, and the rig that is built from it."""

from collections.abc import Iterable

import numpy as np

from glide.scene.arrays import Doubles
from glide.scene.assets.formats.gltf import schema
from glide.scene.assets.formats.gltf.document import Document, item
from glide.scene.assets.rig import NODE_VALUES, Rig, node_matrices

IDENTITY = np.eye(4)[None, :3]
MAX_JOINTS = 4_000_000

_WEIGHT_COST = 64  # A weight is handled singly, so it counts as many numbers in an array.
_AT_REST = 0, 0, 0, 0, 0, 0, 1, 1, 1, 1
_PROPERTIES = {"translation": (0, 3), "rotation": (3, 4), "scale": (7, 3)}


class Tree:
    """Nodes are named by their index in the document. The rig has them in another order, with parents first."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._nodes = document.root.nodes
        self._slots: dict[int, int] = {}
        self._parents: list[int] = []
        self.shown: list[int] = []
        """The visible nodes of the default scene."""
        self._add_all_nodes()

        nodes = [self._nodes[index] for index in self._slots]
        self._matrices = np.reshape([_matrix(node) for node in nodes], (-1, 3, 4))
        values = [_AT_REST if node.matrix else (*node.translation, *node.rotation, *node.scale) for node in nodes]
        self._rest = [value for row in values for value in row]
        self._weights = {index: self._add_weights(self._nodes[index]) for index in self.shown}
        self.rest = np.array(self._rest, np.float64)
        self._world = node_matrices(np.array(self._parents, np.int32), self._matrices, self.rest)

        self._moving = np.zeros(len(nodes), bool)
        self._morphing: set[int] = set()
        self._joint_nodes: list[int] = []
        self._joint_offsets: list[Doubles] = [np.empty((0, 3, 4))]

    def matrix(self, node: int) -> Doubles:
        """The 3x4 matrix from a node's space to the model's, at rest."""
        return np.asarray(self._world[self._slot(node)])

    def values_of(self, node: int, path: str) -> tuple[int, int]:
        """Where a property of a node begins in the rig's values, and its width. One that cannot show has none."""
        item(self._nodes, "nodes", node)
        if path == "weights" or node not in self._slots:
            return self._weights.get(node, (0, 0))
        start, width = _PROPERTIES[path]
        return NODE_VALUES * self._slots[node] + start, width

    def set_animated(self, properties: Iterable[tuple[int, str]]) -> None:
        for node, path in properties:
            if path == "weights":
                self._morphing.add(node)
            else:
                self._moving[self._slots[node]] = True
        for slot, parent in enumerate(self._parents):
            self._moving[slot] |= parent >= 0 and self._moving[parent]

    def moves(self, node: int) -> bool:
        return bool(self._moving[self._slot(node)])

    def morphs(self, node: int) -> bool:
        return node in self._morphing

    def add_joints(self, nodes: Iterable[int], offsets: Doubles) -> int:
        """Returns the number of the first new joint."""
        first = len(self._joint_nodes)
        if first + len(offsets) > MAX_JOINTS:
            raise ValueError(f"the model has more than the limit of {MAX_JOINTS:,} joints")
        self._joint_nodes += map(self._slot, nodes)
        self._joint_offsets.append(offsets)
        return first

    def rig(self) -> Rig:
        parents, joint_nodes = np.array(self._parents, np.int32), np.array(self._joint_nodes, np.int32)
        return Rig(parents, self._matrices, self.rest, joint_nodes, np.concatenate(self._joint_offsets))

    def _slot(self, node: int) -> int:
        item(self._nodes, "nodes", node)
        if node not in self._slots:
            raise ValueError(f"nodes[{node}] is its own ancestor")
        return self._slots[node]

    def _add_all_nodes(self) -> None:
        root = self._document.root
        tops = sorted(set(range(len(self._nodes))) - {child for node in self._nodes for child in node.children})
        self._add_nodes(item(root.scenes, "scenes", root.scene).nodes if root.scenes else tops, in_scene=True)
        self._add_nodes(tops, in_scene=False)  # Some exporters leave a skeleton out of the scene.

    def _add_nodes(self, tops: Iterable[int], in_scene: bool) -> None:
        waiting = [(top, -1, in_scene) for top in dict.fromkeys(tops)][::-1]
        while waiting:
            index, parent, is_shown = waiting.pop()
            node = item(self._nodes, "nodes", index)
            if index in self._slots:
                if in_scene:
                    raise ValueError(f"nodes[{index}] has two parents, or is its own ancestor")
                continue
            self._slots[index] = len(self._parents)
            self._parents.append(parent)
            if is_shown := is_shown and node.extensions.visibility.visible:
                self.shown.append(index)
            waiting += [(child, self._slots[index], is_shown) for child in reversed(node.children)]

    def _add_weights(self, node: schema.Node) -> tuple[int, int]:
        if node.mesh is None:
            return 0, 0
        mesh = item(self._document.root.meshes, "meshes", node.mesh)
        first, count = len(self._rest), max((len(primitive.targets) for primitive in mesh.primitives), default=0)
        self._document.count_numbers(_WEIGHT_COST * (count + len(mesh.primitives)))
        self._rest += ((node.weights or mesh.weights)[:count] + (0,) * count)[:count]
        return first, count


def _matrix(node: schema.Node) -> Doubles:
    return IDENTITY[0] if node.matrix is None else np.array(node.matrix, np.float64).reshape(4, 4).T[:3]


def instance_matrices(document: Document, node: schema.Node) -> Doubles:
    """The matrices with which a node draws its mesh, in the node's own space."""
    if node.extensions.instancing is None:
        return IDENTITY
    attributes = node.extensions.instancing.attributes
    values = np.tile(np.array(_AT_REST, np.float64), (instance_count(document, node), 1))
    for name, index in attributes.items():
        if name.lower() not in _PROPERTIES:
            if "COLOR" in name:
                document.undrawn.append("the colours of instances")
            continue
        start, width = _PROPERTIES[name.lower()]
        if document.accessor(index).count != len(values):
            raise ValueError(f"accessors[{index}] has too few of {name} for {len(values):,} instances")
        values[:, start : start + width] = document.finite_array(index, f"VEC{width}")
    return node_matrices(np.full(len(values), -1, np.int32), IDENTITY.repeat(len(values), axis=0), values.ravel())


def instance_count(document: Document, node: schema.Node) -> int:
    attributes = node.extensions.instancing.attributes if node.extensions.instancing else {}
    return max((document.accessor(index).count for index in attributes.values()), default=1)
