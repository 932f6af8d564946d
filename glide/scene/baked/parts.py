"""A baked surface, and what one frame sees of one placement of it."""

import itertools
from functools import cached_property

import numpy as np

from glide.scene.arrays import Array, Doubles, Floats, Indices, cross, dot, floats, unit
from glide.scene.baked.cubes import FACES, cut_by_face
from glide.scene.baked.lowering import Lowering
from glide.scene.baked.steps import FACE, NUMBER, SHADES, UVS, VECTOR
from glide.scene.baked.texels import Bakery
from glide.scene.mesh import UV_SETS, Surface
from glide.scene.painter import Painter
from glide.scene.view import Projected, View

UNCUT = len(FACES)
"""In place of a face, this marks a whole triangle whose pieces are there too."""

# A row of a table is a position, then the columns that a projected vertex carries.
_ROW = 3 - UVS.column
_SIGNS = (1, 1), (1, -1), (-1, 1), (-1, -1)


def table_of(surface: Surface) -> Floats:
    table = np.zeros((len(surface.positions), _ROW + FACE.column + 1), np.float32)
    table[:, :3] = surface.positions
    for number in surface.uvs.keys() & range(UV_SETS):
        table[:, _ROW + UVS.column + 2 * number :][:, :2] = surface.uvs[number]
    table[:, _ROW + SHADES.column : _ROW + NUMBER.column] = 1
    if surface.colors is not None:
        table[:, _ROW + SHADES.column :][:, :3] = surface.colors.clip(0, 1)
    return table


def with_faces(corners: Floats, vectors: Array, *, keep_uncut: bool = False) -> Floats:
    """Cut (triangle, corner, row) into pieces that each see one face of a cube, and put them in its order."""
    corners[..., _ROW + VECTOR.column :][..., :3] = vectors
    groups, uncut = cut_by_face(corners, _ROW + VECTOR.column)
    groups += [uncut] if keep_uncut else []
    pieces = np.concatenate(groups)
    pieces[..., _ROW + FACE.column] = np.repeat(np.arange(len(groups)), [len(group) for group in groups])[:, None]
    return pieces


def split_by_face(projected: Projected) -> list[Indices]:
    """The triangles for each face, and then those that are `UNCUT`."""
    vertices, triangles = projected
    starts = vertices[triangles[:, 0], FACE.column].searchsorted(np.arange(UNCUT + 2)).tolist()
    return [triangles[start:stop] for start, stop in itertools.pairwise(starts)]


class Geometry:
    """Rows of a table, as the projector takes them. Without `triangles`, each three make one."""

    def __init__(self, table: Floats, triangles: Indices | None = None) -> None:
        table = table.reshape(-1, table.shape[-1])
        self._positions = floats(table[:, :3])
        self._triangles = np.arange(len(table), dtype=np.int32).reshape(-1, 3) if triangles is None else triangles
        self._carried = {
            UVS: floats(table[:, _ROW + UVS.column : _ROW + SHADES.column]),
            SHADES: floats(table[:, _ROW + SHADES.column :]),
        }

    def project(self, view: View, placement: Doubles, two_sided: bool) -> Projected:
        return view.project(self._positions, self._triangles, self._carried, placement, two_sided=two_sided)


class Part:
    """A surface with its passes, wherever it is placed."""

    def __init__(self, surface: Surface, lowering: Lowering, bakery: Bakery) -> None:
        self.surface = surface
        self.lowering = lowering
        recipe = lowering.recipe
        self._two_sided = recipe.family.foliage or surface.material.two_sided
        self.is_shiny = any(lowering.shines)

        table = table_of(surface)
        if recipe.is_glass and recipe.lightmap and self.is_shiny:
            green = bakery.pixels(recipe.lightmap.picture)[..., 1] / 255
            light = _bilinear(green, surface.coordinates(recipe.lightmap)) ** 2
            for column, shine in enumerate(lowering.shines, _ROW + SHADES.column + 3):
                table[:, column] = np.sqrt(light + (shine.unshadowed if shine else 0) * (1 - light))
        if not (self.is_shiny or recipe.normal or recipe.is_glass):
            self._fixed = Geometry(table, surface.triangles)
            return
        corners = table[surface.triangles]
        corners[..., _ROW + NUMBER.column] = np.arange(len(corners))[:, None]
        if self.is_shiny:
            self._corners = corners
        else:
            self._fixed = Geometry(corners)

    def project(self, view: View, placement: Doubles) -> Projected:
        if not self.is_shiny:
            return self._fixed.project(view, placement, self._two_sided)
        surface, matrix = self.surface, placement[:, :3]
        cofactors = cross(matrix[[1, 2, 0]], matrix[[2, 0, 1]])  # Turn normals as the inverse transpose does.
        normals = unit(surface.corner_normals @ cofactors.T)
        to_eye = view.position - placement[:, 3] - surface.positions @ matrix.T
        mirrored = (2 * dot(normals, to_eye)[:, None] * normals - to_eye) * (1, 1, -1)
        pieces = with_faces(self._corners, mirrored[surface.triangles], keep_uncut=not self.lowering.recipe.is_glass)
        return Geometry(pieces).project(view, placement, self._two_sided)

    @cached_property
    def tangents(self) -> Floats:
        """For each triangle, the directions to the right and up its normal map."""
        layer = self.lowering.recipe.normal
        assert layer
        points = self.surface.positions[self.surface.triangles].astype(np.float64)
        uv = self.surface.coordinates(layer)[self.surface.triangles].astype(np.float64)
        edges, ((u1, u2), (v1, v2)) = points[:, 1:] - points[:, :1], (uv[:, 1:] - uv[:, :1]).T[..., None]
        first, second = edges[:, 0], edges[:, 1]
        directions = np.stack([v2 * first - v1 * second, u2 * first - u1 * second], axis=1)
        return floats(unit(directions) * np.sign(u1 * v2 - u2 * v1)[:, None])


class Sighting:
    """One placement of a part, on the screen."""

    def __init__(self, part: Part, placement: Doubles, view: View) -> None:
        self.part = part
        self.placement = placement
        projected = part.project(view, placement)
        self.vertices, self.triangles = projected
        self._faces: list[Indices] = []
        self._uncut = self.triangles[:0]
        if part.is_shiny:
            *self._faces, self._uncut = split_by_face(projected)
            self.triangles = self.triangles[: len(self.triangles) - len(self._uncut)]

    def column(self, column: int, triangles: Indices) -> Array:
        """A whole number that all corners of a triangle carry."""
        return np.asarray(self.vertices[triangles[:, 0], column], np.intp)

    def shines_in(self, layer: int) -> bool:
        shine = self.part.lowering.shines[layer]
        return shine is not None and any(len(self._faces[face]) for face in shine.faces)

    def draw_surface(self, painter: Painter, sun: Doubles) -> None:
        lowering = self.part.lowering
        for step in lowering.surface:
            step.draw(painter, self.vertices, self.triangles)
        if lowering.recipe.normal:
            tangents = self.part.tangents[self.column(NUMBER.column, self.triangles)]
            variants = (tangents @ (sun @ self.placement[:, :3]) < 0) @ (2, 1)
            for variant in np.flatnonzero(np.bincount(variants)):
                lowering.relief(_SIGNS[variant]).draw(painter, self.vertices, self.triangles[variants == variant])
        lowering.caulk.draw(painter, self.vertices, self._uncut)

    def draw_shine(self, painter: Painter, layer: int) -> None:
        shine = self.part.lowering.shines[layer]
        assert shine
        for face, step in shine.faces.items():
            step.draw(painter, self.vertices, self._faces[face])
        if shine.then:
            shine.then.draw(painter, self.vertices, np.concatenate([self._faces[face] for face in shine.faces]))


def _bilinear(texels: Array, uv: Floats) -> Array:
    """Clamped."""
    last = np.array(texels.shape[::-1]) - 1
    places = (uv * (last + 1) - 0.5).clip(0, last)
    low = places.astype(np.intp)
    (left, top), (right, bottom), (across, down) = low.T, np.minimum(low + 1, last).T, (places - low).T
    upper, lower = (texels[row, left] * (1 - across) + texels[row, right] * across for row in (top, bottom))
    return np.asarray(upper * (1 - down) + lower * down)
