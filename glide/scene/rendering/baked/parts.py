"""A baked surface with its passes, and the projection of one instance of it in a frame."""

from functools import cached_property

import numpy as np

from glide.scene.arrays import Array, Doubles, Floats, Indices, cross, dot, floats, unit
from glide.scene.assets.mesh import Surface
from glide.scene.projection.view import Projected, View
from glide.scene.rendering.baked.material_passes import HIGHLIGHTS, MaterialPasses
from glide.scene.rendering.baked.texture_baker import TextureBaker
from glide.scene.rendering.baked.vertex_table import (
    LOCAL_LIGHT,
    OPACITY,
    SHADES,
    TO_TABLE,
    TRIANGLE_INDEX,
    TableGeometry,
    split_by_face,
    vertex_table,
    with_faces,
)
from glide.scene.rendering.classic.detail import DetailOverlay
from glide.scene.rendering.passes import Drawer
from glide.scene.rendering.sampling import bilinear
from glide.scene.rendering.shading import FOG_PASS, FoggedDrawer, Fogging, FrameShading

_SIGNS = (1, 1), (1, -1), (-1, 1), (-1, -1)


class Part:
    """A surface with its passes. All instances of a mesh share its parts, unless they move or have local light."""

    def __init__(
        self, surface: Surface, frames: list[MaterialPasses], baker: TextureBaker, light: Floats | None = None
    ) -> None:
        self.surface = surface
        self.frames = frames
        """The passes for each frame of the texture's animation."""
        self.is_lit = light is not None
        passes = frames[0]
        self.material = material = passes.material
        self._two_sided = material.family.foliage or surface.material.two_sided
        self.is_specular = any(passes.speculars)

        table = vertex_table(surface)
        if material.has_vertex_alpha and surface.alphas is not None:
            alphas = surface.alphas.clip(0, 1)
            table[:, TO_TABLE + OPACITY.column] = alphas**2 if material.is_glass else alphas
            if material.is_glass:  # These are the powers of alpha that are baked into the texture of glass.
                table[:, TO_TABLE + SHADES.column :][:, :3] *= np.sqrt(alphas)[:, None]
        if light is not None:
            table[:, TO_TABLE + LOCAL_LIGHT.column :][:, :3] = light / 255 * table[:, TO_TABLE + SHADES.column :][:, :3]
        if material.is_glass and material.lightmap and self.is_specular:
            green = baker.pixels(material.lightmap.picture)[..., 1] / 255
            baked = bilinear(green, surface.coordinates(material.lightmap)) ** 2
            for column, specular in enumerate(passes.speculars, TO_TABLE + SHADES.column + 3):
                table[:, column] = np.sqrt(baked + (specular.unshadowed if specular else 0) * (1 - baked))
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
        pieces = with_faces(self._corners, mirrored[surface.triangles], keep_unclipped=not self.material.is_glass)
        return TableGeometry(pieces).project(view, placement, self._two_sided)

    @cached_property
    def tangents(self) -> Floats:
        """The tangent and bitangent of each triangle, which point right and up in its normal map."""
        normal_map = self.material.normal
        assert normal_map
        points = self.surface.positions[self.surface.triangles].astype(np.float64)
        uv = self.surface.coordinates(normal_map)[self.surface.triangles].astype(np.float64)
        edges, ((u1, u2), (v1, v2)) = points[:, 1:] - points[:, :1], (uv[:, 1:] - uv[:, :1]).T[..., None]
        first, second = edges[:, 0], edges[:, 1]
        directions = np.stack([v2 * first - v1 * second, u2 * first - u1 * second], axis=1)
        return floats(unit(directions) * np.sign(u1 * v2 - u2 * v1)[:, None])


class VisiblePart:
    """One instance of a part, projected onto the screen."""

    def __init__(self, part: Part, placement: Doubles, view: View, seconds: float) -> None:
        self.part = part
        animation = part.material.diffuse.animation
        self.passes = part.frames[animation.index_at(seconds) if animation else 0]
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
        specular = self.passes.speculars[layer]
        if layer == HIGHLIGHTS and (self.passes.emitted or self.part.is_lit):
            return True
        return specular is not None and any(len(self._faces[face]) for face in specular.faces)

    def draw_surface(self, drawer: Drawer, sun: Doubles, shading: FrameShading, overlay: DetailOverlay | None) -> None:
        passes = self.passes
        is_multiplied = len(passes.surface) > 1 or passes.material.normal is not None
        mixed = FoggedDrawer(drawer, shading, Fogging.MIX)
        fogged = mixed._replace(fogging=Fogging.FADE) if is_multiplied else mixed
        for one_pass in passes.surface:
            one_pass.draw(fogged, self.vertices, self.triangles)
        if passes.material.normal:
            tangents = self.part.tangents[self.column(TRIANGLE_INDEX.column, self.triangles)]
            variants = (tangents @ (sun @ self.placement[:, :3]) < 0) @ (2, 1)
            for variant in np.flatnonzero(np.bincount(variants)):
                for one_pass in passes.relief(_SIGNS[variant]):
                    one_pass.draw(drawer, self.vertices, self.triangles[variants == variant])
        if is_multiplied and shading.adds_fog:
            passes.surface[0]._replace(state=FOG_PASS).draw(mixed, self.vertices, self.triangles)
        for one_pass in passes.crack_fill:
            one_pass.draw(mixed, self.vertices, self._unclipped)
        if overlay and passes.coordinates:
            plain, scale = passes.coordinates
            overlay.draw(drawer, Projected(*plain.builder.apply(self.vertices, self.triangles)), scale, shading.fog)

    def draw_specular(self, drawer: Drawer, layer: int) -> None:
        if specular := self.passes.speculars[layer]:
            for face, one_pass in specular.faces.items():
                one_pass.draw(drawer, self.vertices, self._faces[face])
            for one_pass in specular.multipliers if specular.faces else ():
                one_pass.draw(drawer, self.vertices, np.concatenate([self._faces[face] for face in specular.faces]))
        if layer == HIGHLIGHTS:
            for one_pass in filter(None, (self.passes.lit if self.part.is_lit else None, self.passes.emitted)):
                one_pass.draw(drawer, self.vertices, self.triangles)
