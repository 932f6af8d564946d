"""glTF 2, as .gltf or .glb: the default scene at rest, with its node transforms folded into the vertices."""

import struct
from functools import cache
from typing import Any

import numpy as np

from glide.errors import AssetError
from glide.scene.arrays import Array, Doubles, cross, dot, length, unit
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats.gltf_document import Document
from glide.scene.assets.formats.gltf_materials import read_material, to_srgb
from glide.scene.assets.mesh import MAX_TRIANGLES, UV_SETS, Material, Mesh, Surface, check_triangle_count

MAX_PRIMITIVES = 50_000

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_UNDERSTOOD = ("KHR_materials_", "KHR_texture_transform", "KHR_mesh_quantization", "KHR_lights_", "EXT_texture_webp")


def read_gltf(file: AssetFile) -> Mesh:
    try:
        with np.errstate(all="ignore"):  # Numbers that are out of range are refused later, by name.
            return _read(Document(file))
    except (ValueError, LookupError) as error:
        raise AssetError(f"{file}: {error}") from error
    except (TypeError, AttributeError, OverflowError, RecursionError, struct.error) as error:
        raise AssetError(f"{file}: not valid glTF 2: a value is missing or of the wrong type ({error})") from error


def _read(document: Document) -> Mesh:
    for extension in document.gltf.extensionsRequired or ():
        if not extension.startswith(_UNDERSTOOD):
            raise ValueError(f"the model needs {extension}, which is not supported. Export it without that")
    matrices = _world_matrices(document)
    material = cache(lambda index: read_material(document, index))
    surfaces = []
    for index, primitive in _primitives(document, list(matrices)):
        skin = document.item("nodes", index).skin
        skinned = skin is not None and primitive.attributes.JOINTS_0 is not None
        matrix = _skin_matrices(document, skin, primitive, matrices) if skinned else matrices[index]
        surfaces.append(_surface(document, primitive, matrix, material(primitive.material)))
    return Mesh(surfaces, animated=bool(document.gltf.animations), name=str(document.file))


def _world_matrices(document: Document) -> dict[int, Doubles]:
    gltf = document.gltf
    if gltf.scenes:
        roots = document.item("scenes", gltf.scene or 0).nodes or []
    else:
        roots = sorted(set(range(len(gltf.nodes))) - {child for node in gltf.nodes for child in node.children or ()})
    matrices: dict[int, Doubles] = {}
    waiting = [(root, np.eye(4)) for root in reversed(roots)]
    while waiting:
        index, parent = waiting.pop()
        node = document.item("nodes", index)
        if index in matrices:
            raise ValueError(f"nodes[{index}] has two parents, or is its own ancestor")
        matrices[index] = parent @ _local_matrix(node)
        waiting += [(child, matrices[index]) for child in reversed(node.children or ())]
    return matrices


def _local_matrix(node: Any) -> Doubles:
    if node.matrix:
        return np.array(node.matrix, np.float64).reshape(4, 4).T
    x, y, z, w = node.rotation or (0, 0, 0, 1)
    turn = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * (w * turn + turn @ turn) / (x * x + y * y + z * z + w * w or 1)
    matrix[:3, :3] *= node.scale or 1
    matrix[:3, 3] = node.translation or 0
    return matrix


def _primitives(document: Document, nodes: list[int]) -> list[tuple[int, Any]]:
    """Each node's primitives that have faces. They are counted before any is read, since nodes can share them."""
    found, seen, triangles, vertices = [], 0, 0, 0
    for index in nodes:
        mesh = document.item("nodes", index).mesh
        for primitive in () if mesh is None else document.item("meshes", mesh).primitives:
            seen += 1
            positions = getattr(primitive.attributes, "POSITION", None)
            if positions is not None and primitive.mode in (None, _TRIANGLES, _STRIP, _FAN):
                corners = document.count(positions if primitive.indices is None else primitive.indices)
                triangles += corners if primitive.mode in (_STRIP, _FAN) else corners // 3
                vertices += document.count(positions)
                found.append((index, primitive))
            check_triangle_count(triangles, str(document.file))
            if seen > MAX_PRIMITIVES or vertices > 3 * MAX_TRIANGLES:
                raise ValueError(f"a model may have {MAX_PRIMITIVES:,} primitives and {3 * MAX_TRIANGLES:,} vertices")
    return found


def _skin_matrices(document: Document, index: int, primitive: Any, matrices: dict[int, Doubles]) -> Doubles:
    """Returns a matrix for each vertex. A skin follows its joints, and not its own node."""
    skin = document.item("skins", index)
    joints = np.array([matrices.get(joint, np.eye(4)) for joint in skin.joints])
    if skin.inverseBindMatrices is not None:
        joints = joints @ document.array(skin.inverseBindMatrices, "MAT4")[: len(joints)].reshape(-1, 4, 4).mT
    numbers = document.array(primitive.attributes.JOINTS_0, "VEC4")
    weights = document.array(primitive.attributes.WEIGHTS_0, "VEC4")
    weights = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    return np.asarray(sum(weights[:, n, None, None] * joints[numbers[:, n], :3] for n in range(4)))


def _surface(document: Document, primitive: Any, matrix: Doubles, material: Material) -> Surface:
    def attribute(name: str, *types: str) -> Array | None:
        index = getattr(primitive.attributes, name, None)
        if index is not None and document.count(index) != len(positions):
            raise ValueError(f"accessors[{index}] has {document.count(index)} of {name} for {len(positions)} positions")
        return None if index is None else document.array(index, *types)

    positions = document.array(primitive.attributes.POSITION, "VEC3")
    linear = matrix[..., :3, :3]
    # The cofactors are the inverse transpose times the determinant, and exist for a singular matrix too.
    cofactors = cross(np.roll(linear, -1, axis=-2), np.roll(linear, -2, axis=-2))
    mirrored = dot(linear[..., 0, :], cofactors[..., 0, :]).sum() < 0
    normals = attribute("NORMAL", "VEC3")
    if normals is not None:
        normals = unit(dot(cofactors, normals[:, None])) * length(normals.astype(float))[:, None] * (1 - 2 * mirrored)
    colors = attribute("COLOR_0", "VEC3", "VEC4")
    triangles = _triangles(document, primitive, len(positions))
    return Surface(
        dot(linear, positions[:, None]) + matrix[..., :3, 3],
        triangles[:, [0, 2, 1]] if mirrored else triangles,
        normals,
        {n: uv for n in range(UV_SETS) if (uv := attribute(f"TEXCOORD_{n}", "VEC2")) is not None},
        None if colors is None else to_srgb(colors[:, :3]),
        material,
    )


def _triangles(document: Document, primitive: Any, vertex_count: int) -> Array:
    corners = (
        np.arange(vertex_count) if primitive.indices is None else document.array(primitive.indices, "SCALAR")[:, 0]
    )
    if primitive.mode not in (_STRIP, _FAN):
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    n = np.arange(len(corners) - 2)
    order = (n, n + 1 + n % 2, n + 2 - n % 2) if primitive.mode == _STRIP else (n + 1, n + 2, 0 * n)
    return corners[np.stack(order, axis=1)]
