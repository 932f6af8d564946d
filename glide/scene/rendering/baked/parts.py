"""A baked surface with its passes, and the projection of one instance of it in a frame."""

from functools import cached_property

import numpy as np

from glide.scene.arrays import Array, Doubles, Floats, Indices, cross, dot, floats, unit
from glide.scene.assets.mesh import Surface
from glide.scene.geometry.view import Projected, View
from glide.scene.rendering.baked.material_passes import MaterialPasses
from glide.scene.rendering.baked.texture_baker import TextureBaker
from glide.scene.rendering.baked.vertex_table import (
    SHADES,
    TO_TABLE,
    TRIANGLE_INDEX,
    TableGeometry,
    split_by_face,
    vertex_table,
    with_faces,
)
from glide.scene.rendering.passes import PassDrawer

_SIGNS = (1, 1), (1, -1), (-1, 1), (-1, -1)


class Part:
    """A surface with its passes. All instances of a mesh share its parts."""

    def __init__(self, surface: Surface, passes: MaterialPasses, baker: TextureBaker) -> None:
        self.surface = surface
        self.passes = passes
        material = passes.material
        self._two_sided = material.family.foliage or surface.material.two_sided
        self.is_specular = any(passes.speculars)

        table = vertex_table(surface)
        if material.is_glass and material.lightmap and self.is_specular:
            green = baker.pixels(material.lightmap.picture)[..., 1] / 255
            light = _bilinear(green, surface.coordinates(material.lightmap)) ** 2
            for column, specular in enumerate(passes.speculars, TO_TABLE + SHADES.column + 3):
                table[:, column] = np.sqrt(light + (specular.unshadowed if specular else 0) * (1 - light))
        if not (self.is_specular or material.normal or material.is_glass):
            self._fixed = TableGeometry(table, surface.triangles)
            return
        corners = table[surface.triangles]
        corners[..., TO_TABLE + TRIANGLE_INDEX.column] = np.arange(len(corners))[:, None]
        if self.is_specular:
            self._corners = corners
        else:
            self._fixed = TableGeometry(corners)

    def project(self, view: View, placement: Doubles) -> Projected:
        if not self.is_specular:
            return self._fixed.project(view, placement, self._two_sided)
        surface, matrix = self.surface, placement[:, :3]
        cofactors = cross(matrix[[1, 2, 0]], matrix[[2, 0, 1]])  # These turn normals as the inverse transpose does.
        normals = unit(surface.corner_normals @ cofactors.T)
        to_eye = view.position - placement[:, 3] - surface.positions @ matrix.T
        mirrored = (2 * dot(normals, to_eye)[:, None] * normals - to_eye) * (1, 1, -1)
        pieces = with_faces(
            self._corners, mirrored[surface.triangles], keep_unclipped=not self.passes.material.is_glass
        )
        return TableGeometry(pieces).project(view, placement, self._two_sided)

    @cached_property
    def tangents(self) -> Floats:
        """The tangent and bitangent of each triangle, which point right and up in its normal map."""
        normal_map = self.passes.material.normal
        assert normal_map
        points = self.surface.positions[self.surface.triangles].astype(np.float64)
        uv = self.surface.coordinates(normal_map)[self.surface.triangles].astype(np.float64)
        edges, ((u1, u2), (v1, v2)) = points[:, 1:] - points[:, :1], (uv[:, 1:] - uv[:, :1]).T[..., None]
        first, second = edges[:, 0], edges[:, 1]
        directions = np.stack([v2 * first - v1 * second, u2 * first - u1 * second], axis=1)
        return floats(unit(directions) * np.sign(u1 * v2 - u2 * v1)[:, None])


class VisiblePart:
    """One instance of a part, projected onto the screen."""

    def __init__(self, part: Part, placement: Doubles, view: View) -> None:
        self.part = part
        self.placement = placement
        projected = part.project(view, placement)
        self.vertices, self.triangles = projected
        self._faces: list[Indices] = []
        self._unclipped = self.triangles[:0]
        if part.is_specular:
            *self._faces, self._unclipped = split_by_face(projected)
            self.triangles = self.triangles[: len(self.triangles) - len(self._unclipped)]

    def column(self, column: int, triangles: Indices) -> Array:
        """Read a column that holds the same whole number at all corners of a triangle."""
        return np.asarray(self.vertices[triangles[:, 0], column], np.intp)

    def adds_to(self, layer: int) -> bool:
        specular = self.part.passes.speculars[layer]
        return specular is not None and any(len(self._faces[face]) for face in specular.faces)

    def draw_surface(self, drawer: PassDrawer, sun: Doubles) -> None:
        passes = self.part.passes
        for one_pass in passes.surface:
            one_pass.draw(drawer, self.vertices, self.triangles)
        if passes.material.normal:
            tangents = self.part.tangents[self.column(TRIANGLE_INDEX.column, self.triangles)]
            variants = (tangents @ (sun @ self.placement[:, :3]) < 0) @ (2, 1)
            for variant in np.flatnonzero(np.bincount(variants)):
                for one_pass in passes.relief(_SIGNS[variant]):
                    one_pass.draw(drawer, self.vertices, self.triangles[variants == variant])
        for one_pass in passes.crack_fill:
            one_pass.draw(drawer, self.vertices, self._unclipped)

    def draw_specular(self, drawer: PassDrawer, layer: int) -> None:
        specular = self.part.passes.speculars[layer]
        assert specular
        for face, one_pass in specular.faces.items():
            one_pass.draw(drawer, self.vertices, self._faces[face])
        for one_pass in specular.multipliers:
            one_pass.draw(drawer, self.vertices, np.concatenate([self._faces[face] for face in specular.faces]))


def _bilinear(texels: Array, uv: Floats) -> Array:
    """Sample a texture with bilinear filtering and clamped edges."""
    last = np.array(texels.shape[::-1]) - 1
    places = (uv * (last + 1) - 0.5).clip(0, last)
    low = places.astype(np.intp)
    (left, top), (right, bottom), (across, down) = low.T, np.minimum(low + 1, last).T, (places - low).T
    upper, lower = (texels[row, left] * (1 - across) + texels[row, right] * across for row in (top, bottom))
    return np.asarray(upper * (1 - down) + lower * down)
