"""Making a mesh of an OBJ file, with a surface for each material."""

import numpy as np

from glide.scene.arrays import Array, cross, unit
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats.obj.materials import read_materials
from glide.scene.assets.formats.obj.polygons import triangulate
from glide.scene.assets.formats.obj.statements import Statements, parse
from glide.scene.assets.material import Material
from glide.scene.assets.mesh import Mesh, Surface, distinct_corners
from glide.scene.assets.undrawn import report_undrawn


def read_obj(file: AssetFile) -> Mesh:
    parsed = parse(file)
    names = {n: parsed.material_names[n] for n in np.unique(parsed.materials).tolist()}
    materials = read_materials(file, parsed.libraries, list(names.values()) or parsed.material_names)
    with np.errstate(all="ignore"):  # Numbers that are out of range are refused later, by name.
        surfaces = _surfaces(parsed, {n: materials[name] for n, name in names.items()})
    report_undrawn(str(file), parsed.undrawn)
    return Mesh(surfaces, name=str(file))


def _surfaces(parsed: Statements, materials: dict[int, Material]) -> list[Surface]:
    vertex_of, uv_of, _ = parsed.corners.T
    triangles, faces = triangulate(np.nan_to_num(parsed.positions)[vertex_of], parsed.sizes)
    is_whole: Array = np.isfinite(parsed.positions.sum(axis=1)[vertex_of[triangles]].sum(axis=1))
    if not is_whole.all():
        parsed.undrawn.append(f"{(~is_whole).sum():,} triangles whose corners are not finite numbers")
        triangles, faces = triangles[is_whole], faces[is_whole]
    normals, normal_of = _normals(parsed, triangles, faces)
    uvs = np.append(parsed.uvs * (1, -1) + (0, 1), [[0, 0]], axis=0)  # Index -1 finds the last row.
    if not np.isfinite(uvs).all():
        parsed.undrawn.append("texture coordinates that are not finite numbers")
        uvs[~np.isfinite(uvs)] = 0

    material_of = parsed.materials[faces]
    order = np.argsort(material_of, kind="stable")
    used, starts = np.unique(material_of[order], return_index=True)
    surfaces = []
    for number, chosen in zip(used, np.split(order, starts[1:]), strict=False):
        corners = triangles[chosen]
        vertices, uv_rows, indices = distinct_corners(vertex_of[corners], uv_of[corners])
        normal_rows, normal_indices = np.unique(normal_of[chosen], return_inverse=True)
        colors = parsed.colors[vertices]
        surfaces.append(
            Surface(
                parsed.positions[vertices],
                indices,
                normals[normal_rows],
                {0: uvs[uv_rows]},
                colors if (colors != 1).any() else None,
                materials[number],
                normal_indices.reshape(-1, 3),
            )
        )
    return surfaces


def _normals(parsed: Statements, triangles: Array, faces: Array) -> tuple[Array, Array]:
    """Returns normals, whose last is not a number, and the row for each corner of each triangle.

    In a smoothing group, a corner that has no normal takes the mean of the group's faces at its vertex.
    """
    is_usable = np.append(np.isfinite(parsed.normals).all(axis=1) & parsed.normals.any(axis=1), False)
    given = parsed.corners[triangles, 2]
    normal_of = np.where(is_usable[given], given, -1)
    groups = parsed.smoothing_groups[faces, None].repeat(3, axis=1)
    means = np.empty((0, 3))
    if (is_smoothed := (normal_of < 0) & (groups > 0)).any():
        vertices = parsed.corners[triangles, 0]
        a, b, c = parsed.positions[vertices.T]
        areas = cross(b - a, c - a)[np.nonzero(is_smoothed)[0]]
        _, _, shared = distinct_corners(vertices[is_smoothed], groups[is_smoothed])
        means = unit(np.stack([np.bincount(shared, area) for area in areas.T], axis=1))
        normal_of[is_smoothed] = np.where(means[shared].any(axis=1), len(parsed.normals) + shared, -1)
    return np.concatenate([parsed.normals, means, [[np.nan] * 3]]), normal_of
