"""Reading a glTF primitive's vertices, in the space of its mesh."""

from dataclasses import dataclass, replace
from itertools import count, takewhile

import numpy as np

from glide.scene.arrays import Array, Floats, floats, length
from glide.scene.assets.formats.gltf import schema
from glide.scene.assets.formats.gltf.document import Document
from glide.scene.assets.material import UV_SETS, Material
from glide.scene.assets.mesh import MAX_COORDINATE, Surface
from glide.scene.assets.srgb import to_srgb


@dataclass(frozen=True)
class Primitive:
    surface: Surface
    """A normal that is missing is zero."""
    morphs: Floats
    """The shape is (n, targets, 6), as in a `Binding`."""
    joints: Array | None
    weights: Floats | None


def has_faces(document: Document, primitive: schema.Primitive) -> bool:
    if primitive.mode < schema.TRIANGLES:
        document.undrawn.append("points" if primitive.mode == schema.POINTS else "lines")
    return primitive.mode >= schema.TRIANGLES and "POSITION" in primitive.attributes


def triangle_count(document: Document, primitive: schema.Primitive) -> int:
    corners = document.accessor(primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices)
    return corners.count // 3 if primitive.mode == schema.TRIANGLES else corners.count


def read_primitive(document: Document, primitive: schema.Primitive, material: Material) -> Primitive:
    attributes, triangles = primitive.attributes, document.decompress(primitive)
    positions = document.finite_array(attributes["POSITION"], "VEC3")

    def rows(index: int, name: str, *types: str) -> Array:
        values = document.array(index, *types)
        if len(values) != len(positions):
            raise ValueError(f"accessors[{index}] has {len(values):,} of {name} for {len(positions):,} positions")
        return values

    def attribute(name: str, *types: str) -> Array | None:
        return rows(attributes[name], name, *types) if name in attributes else None

    normals, colors = attribute("NORMAL", "VEC3"), attribute("COLOR_0", "VEC3", "VEC4")
    surface = Surface(
        positions,
        _triangles(document, primitive, len(positions)) if triangles is None else triangles,
        np.zeros_like(positions) if normals is None else _usable(floats(normals)),
        {n: uv for n in range(UV_SETS) if (uv := attribute(f"TEXCOORD_{n}", "VEC2")) is not None},
        None if colors is None else to_srgb(colors[:, :3]),
        material,
    )
    if surface.triangles.size and surface.triangles.max() >= len(positions):
        raise ValueError(f"accessors[{primitive.indices}] names a vertex that does not exist")
    if colors is not None and colors.shape[1] == 4 and material.alpha_mode != "opaque" and (colors[:, 3] < 1).any():
        surface = replace(surface, alphas=colors[:, 3].clip(0, 1))
    document.undrawn += [f"maps on TEXCOORD_{m.uv_set}" for m in material.maps if m.uv_set >= UV_SETS]

    document.count_numbers(6 * len(positions) * len(primitive.targets))
    morphs = np.zeros((len(positions), len(primitive.targets), 6), np.float32)
    for n, target in enumerate(primitive.targets):
        for name, columns in ("POSITION", slice(3)), ("NORMAL", slice(3, 6)):
            if name in target:
                morphs[:, n, columns] = _usable(floats(rows(target[name], f"a target's {name}", "VEC3")))
        if any(name.startswith(("TEXCOORD", "COLOR")) for name in target):
            document.undrawn.append("morphs of colours and texture coordinates")

    sets = list(takewhile(lambda n: {f"JOINTS_{n}", f"WEIGHTS_{n}"} <= attributes.keys(), count()))
    if not sets:
        return Primitive(surface, morphs, None, None)
    joints, weights = (
        np.hstack([rows(attributes[f"{name}_{n}"], name, "VEC4") for n in sets]) for name in ("JOINTS", "WEIGHTS")
    )
    return Primitive(surface, morphs, joints, _shares(floats(weights), attributes["WEIGHTS_0"]))


def _usable(vectors: Floats) -> Floats:
    return np.where(length(vectors)[:, None] <= MAX_COORDINATE, vectors, np.float32(0))


def _shares(weights: Floats, accessor: int) -> Floats:
    """Weights that sum to 1. A vertex with none follows its first joint."""
    if not (np.abs(weights) <= MAX_COORDINATE).all():
        raise ValueError(f"accessors[{accessor}] has weights that are not numbers")
    weights = weights.clip(0)
    weights[~weights.any(axis=1), 0] = 1
    return floats(weights / weights.sum(axis=1, keepdims=True))


def _triangles(document: Document, primitive: schema.Primitive, vertex_count: int) -> Array:
    if primitive.indices is None:
        corners = np.arange(vertex_count)
    else:
        corners = document.array(primitive.indices, "SCALAR")[:, 0]
        if corners.dtype.kind == "f" or (corners < 0).any():
            raise ValueError(f"accessors[{primitive.indices}] must hold unsigned integers")
    if primitive.mode == schema.TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    n = np.arange(len(corners) - 2)
    order = (n, n + 1 + n % 2, n + 2 - n % 2) if primitive.mode == schema.TRIANGLE_STRIP else (n + 1, n + 2, 0 * n)
    return corners[np.stack(order, axis=1)]
