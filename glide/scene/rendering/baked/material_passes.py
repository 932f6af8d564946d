"""The passes that draw a baked material with the TMUs that a card has (docs/reference/baked.md §2)."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from glide import glide2 as gr
from glide.errors import UsageError
from glide.scene.arrays import Array, Doubles, Floats, floats
from glide.scene.assets.material import BLACK, Map
from glide.scene.rendering.baked.materials import MIN_ALPHA, BakedMaterial
from glide.scene.rendering.baked.surface_pass import (
    DECAL_BLEND,
    OTHER,
    SIGNED_SUM,
    SurfacePass,
    TextureLookup,
    multiplying_pass,
    surface_pass,
)
from glide.scene.rendering.baked.texture_baker import RELIEF_SCALE, TREE_MIN_LIGHT, Cube, TextureBaker
from glide.scene.rendering.baked.tone import HIGHLIGHT_WEIGHT
from glide.scene.rendering.baked.vertex_table import LOCAL_LIGHT, SHADES
from glide.scene.rendering.passes import ADDED, ADDED_BY_ALPHA, BLENDED, LOCAL, PRODUCT, Tmus

HIGHLIGHTS, REFLECTIONS = range(2)
"""The two specular layers, which follow the layer of surfaces."""

HIGHLIGHT_COLOR = np.array([2.1, 1.8, 1.5])
CYAN, MAGENTA = (0, 1, 1), (1, 0, 1)

_CRACK_FILL_OOW = 0.98  # This puts a triangle just behind its own pieces, so that it shows only in their cracks.
_VERTEX_COLOR = SHADES.column, SHADES.column + 1, SHADES.column + 2
_LOCAL_LIGHT = LOCAL_LIGHT.column, LOCAL_LIGHT.column + 1, LOCAL_LIGHT.column + 2
_SAME_DEPTH: dict[str, Any] = {"depth_test": gr.GR_CMP_EQUAL, "depth_write": False}
_ADDED: dict[str, Any] = {"blend": ADDED, "dither": gr.GR_DITHER_2x2, **_SAME_DEPTH}
_GLASS: dict[str, Any] = {
    "blend": BLENDED,
    "depth_test": gr.GR_CMP_LEQUAL,
    "depth_write": False,
    "dither": gr.GR_DITHER_2x2,
}
_RED, _GREEN, _BLUE = range(3)


class SpecularPasses(NamedTuple):
    """The passes that draw a material in the layer of highlights, or in that of reflections."""

    faces: dict[int, SurfacePass]
    """The first pass, for the pieces that see each face of the cube. A black face has none."""
    multipliers: list[SurfacePass]
    """These passes multiply all the pieces by the textures for which the first pass had no TMU."""
    unshadowed: float
    """The share of the light that does not come from the lightmap."""


class MaterialPasses:
    """The passes of one material. `headroom` is the linear light that white stands for in the first layer.

    Raises UsageError if the material cannot be drawn with so few TMUs.
    """

    def __init__(
        self, material: BakedMaterial, baker: TextureBaker, headroom: float, screen_height: int, tmus: Tmus
    ) -> None:
        self.material = material
        self._baker = baker
        self._tmus = tmus
        self._cube_bias = math.log2(screen_height / 640)
        self._reliefs: dict[tuple[int, int], list[SurfacePass]] = {}
        self._relief_factors: list[TextureLookup] = []

        self.surface: list[SurfacePass] = []
        """These passes draw the first layer, except for the relief."""
        self.crack_fill: list[SurfacePass] = []
        """These passes fill the cracks along a clipped edge, where the next triangle was clipped at another point."""
        self.black: SurfacePass | None = None
        """This pass draws glass in a layer to which it adds nothing, so that it still dims what is behind it."""
        self.lit: SurfacePass | None = None
        """This pass adds the local lights to the layer of highlights."""
        self.coordinates: tuple[SurfacePass, Floats] | None = None
        """This pass gives the vertices that the detail overlay starts from, with their s and t at a UV of 1."""
        self.emitted = self._emission(headroom)
        """This pass adds the emission to the layer of highlights."""
        color = np.sqrt(material.factor / headroom)
        if material.is_glass:
            self._plan_glass(color)
        else:
            self._plan_opaque(color)

        is_marked = material.keys.tree_wall or material.family.foliage
        marker = CYAN if material.keys.tree_wall else MAGENTA
        self.marker = surface_pass([], marker, depth_test=gr.GR_CMP_LEQUAL) if is_marked else None

        gain = material.multiplier / headroom
        self.speculars = self._highlight(gain), self._reflection(gain)
        for texture_map in filter(None, (material.normal, material.detail)):
            baker.pixels(texture_map.picture)  # Reliefs are baked on demand, but a bad file must be found at load.

    def relief(self, signs: tuple[int, int]) -> list[SurfacePass]:
        """The last passes of the first layer, for triangles whose tangent and bitangent face the sun by `signs`."""
        if signs not in self._reliefs:
            self._reliefs[signs] = self._relief_passes(signs)
        return self._reliefs[signs]

    def _plan_opaque(self, color: Doubles) -> None:
        material, baker = self.material, self._baker
        has_holes = material.cutout and int(baker.pixels(material.diffuse.picture)[..., 3].min()) < MIN_ALPHA
        has_vertex_holes = material.cutout and material.has_vertex_alpha
        diffuse = baker.diffuse(material.diffuse.picture, material.tint, has_holes or has_vertex_holes)
        first, factors = [TextureLookup.of_map(diffuse, material.diffuse)], self._factors()
        if material.source.texture:
            self.coordinates = surface_pass([first[0]._replace(clamp=(True, True))]), floats(diffuse.st_scale)
        if material.family.maps:  # The other families are unlit.
            self.lit = surface_pass(first, color / math.sqrt(HIGHLIGHT_WEIGHT), shades=_LOCAL_LIGHT, **_ADDED)
        if texture_map := material.decal:
            first.append(TextureLookup.of_map(baker.diffuse(texture_map.picture, (255, 255, 255), True), texture_map))
        elif factors:
            first.append(factors.pop(0))
        if self._tmus.number > 1 and len(factors) == 1 and material.normal and not self._detail:
            self._relief_factors.append(factors.pop())  # The relief's pass has a TMU to spare.
        together, rest = self._split(first)

        def first_passes(oow: tuple[float, float]) -> list[SurfacePass]:
            vertices: dict[str, Any] = {"shades": _VERTEX_COLOR, "oow": oow}
            passes = [
                surface_pass(
                    together,
                    color,
                    mix=DECAL_BLEND if material.decal else PRODUCT,
                    depth_test=gr.GR_CMP_LEQUAL,
                    min_alpha=MIN_ALPHA if has_holes or has_vertex_holes else None,
                    has_opacity=has_vertex_holes,
                    **vertices,
                )
            ]
            if rest and material.decal:  # Blending darkens a pixel slightly, so clear texels are skipped.
                passes.append(
                    surface_pass(
                        rest, color, blend=BLENDED, dither=gr.GR_DITHER_2x2, min_alpha=1, **vertices, **_SAME_DEPTH
                    )
                )
            elif rest:
                passes.append(multiplying_pass(rest, oow=oow))
            return passes

        self.surface = first_passes((1, 0)) + self._multipliers(factors, gr.GR_DITHER_2x2)
        self.crack_fill = first_passes((_CRACK_FILL_OOW, 0))

    def _emission(self, headroom: float) -> SurfacePass | None:
        material, source = self.material, self.material.source
        if source.emission == BLACK:
            return None
        color = np.array(source.emission) / 255 / math.sqrt(HIGHLIGHT_WEIGHT * headroom)
        lookups = []
        if texture_map := source.emission_map:
            lookups.append(
                TextureLookup.of_map(self._baker.diffuse(texture_map.picture, (255, 255, 255), False), texture_map)
            )
        if not material.is_glass:
            return surface_pass(lookups, color, chroma_key=0 if lookups else None, **_ADDED)
        alpha = round(float(self._baker.pixels(material.diffuse.picture)[..., 3].mean()) * source.alpha / 255)
        return surface_pass(
            lookups, color, constant_alpha=alpha, blend=ADDED_BY_ALPHA, depth_test=gr.GR_CMP_LEQUAL, depth_write=False
        )

    def _plan_glass(self, color: Doubles) -> None:
        material = self.material
        texture = self._baker.glass(material.diffuse.picture, material.tint, material.source.alpha)
        diffuse = TextureLookup.of_map(texture, material.diffuse)
        self.surface = [self._glass_pass([diffuse, *self._factors()], 0, color, _VERTEX_COLOR)]
        self.black = self._glass_pass([diffuse], 0, 0, _VERTEX_COLOR)

    def _glass_pass(
        self, lookups: list[TextureLookup], alpha_from: int, color: ArrayLike, shades: tuple[int, int, int]
    ) -> SurfacePass:
        """Blend the product of the lookups, by the alpha of `lookups[alpha_from]`.

        A second pass would multiply the background too. So with one TMU, one of two textures must be a constant.
        """
        if self._tmus.number > 1 and self._split(lookups)[1]:  # The TMUs share a palette, so one texture gives it up.
            lookups = [
                lookup if index == alpha_from else lookup._replace(texture=self._baker.unpaletted(lookup.texture))
                for index, lookup in enumerate(lookups)
            ]
        has_opacity = self.material.has_vertex_alpha
        if len(lookups) <= self._tmus.number:
            return surface_pass(
                lookups, color, alpha=(OTHER, LOCAL)[alpha_from], shades=shades, has_opacity=has_opacity, **_GLASS
            )
        for index, lookup in enumerate(lookups):
            texels = lookup.texture.decode().reshape(-1, 4)
            if (texels == texels[0]).all():
                alpha = int(texels[0, 3]) if index == alpha_from else None
                tinted = texels[0, :3] / 255 * np.asarray(color)
                return surface_pass(
                    [lookups[1 - index]], tinted, constant_alpha=alpha, shades=shades, has_opacity=has_opacity, **_GLASS
                )
        raise UsageError(
            "this glass blends the product of two textures, which takes two TMUs, and the card has one. "
            "Choose another card, or give the glass one colour, one alpha and a mask_color"
        )

    def _multipliers(self, factors: list[TextureLookup], dither: int) -> list[SurfacePass]:
        """As few passes as multiply a surface by all the factors."""
        if not factors:
            return []
        together, rest = self._split(factors)
        return [multiplying_pass(together, dither=dither), *self._multipliers(rest, dither)]

    def _split(self, lookups: list[TextureLookup]) -> tuple[list[TextureLookup], list[TextureLookup]]:
        """Of one or two lookups, those that the next pass can sample, and the rest."""
        count = len(lookups) if self._tmus.can_sample([lookup.texture for lookup in lookups]) else 1
        return lookups[:count], lookups[count:]

    def _relief_passes(self, signs: tuple[int, int]) -> list[SurfacePass]:
        material, baker, detail = self.material, self._baker, self._detail
        assert material.normal
        constant = material.detail.picture if material.detail and not detail else None
        texture = baker.relief(material.normal.picture, signs, material.family.unit_normal, constant)
        relief = TextureLookup.of_map(texture, material.normal)
        if detail is None:
            return [multiplying_pass([relief, *self._relief_factors], RELIEF_SCALE)]
        if self._tmus.number > 1:
            term = TextureLookup.of_map(baker.detail_term(detail.picture, signs), detail)
            return [multiplying_pass([relief, term], RELIEF_SCALE, SIGNED_SUM)]
        factor = TextureLookup.of_map(baker.detail_factor(detail.picture, signs), detail)
        return [multiplying_pass([lookup], RELIEF_SCALE) for lookup in (relief, factor)]

    @property
    def _detail(self) -> Map | None:
        """The detail map, unless the family uses only its first texel."""
        return None if self.material.name in ("reflective", "simple_reflective") else self.material.detail

    def _factors(self) -> list[TextureLookup]:
        """The textures that multiply the diffuse: the lightmap and the macro overlay."""
        material, factors = self.material, []
        if texture_map := material.lightmap:
            min_light = TREE_MIN_LIGHT if material.family.foliage else 0
            factors.append(TextureLookup.of_map(self._baker.lightmap(texture_map.picture, min_light), texture_map))
        if texture_map := material.macro:
            factors.append(
                TextureLookup.of_map(self._baker.macro(texture_map.picture, material.keys.macro_opacity), texture_map)
            )
        return factors

    def _mask(self, channel: int) -> Array:
        texture_map = self.material.mask
        return np.zeros(1) if texture_map is None else self._baker.pixels(texture_map.picture)[..., channel] / 255

    def _highlight(self, gain: float) -> SpecularPasses | None:
        strength = self._mask(_RED)
        if not strength.any():
            return None
        exponent = 10 + 290 * float(np.average(self._mask(_GREEN), weights=strength))
        lobe = self._baker.lobe(round(exponent, 1))
        return self._specular(HIGHLIGHTS, _RED, lobe, gain * HIGHLIGHT_COLOR / HIGHLIGHT_WEIGHT, 0)

    def _reflection(self, gain: float) -> SpecularPasses | None:
        strength = self._mask(_BLUE)
        if not (self.material.cube and strength.any()):
            return None
        unshadowed = float(np.average(0.3 * (4 * strength - 2.6).clip(0, 1), weights=strength))
        cube = self._baker.cube(self.material.cube)
        return self._specular(REFLECTIONS, _BLUE, cube, np.full(3, gain), round(unshadowed, 4))

    def _specular(self, layer: int, channel: int, cube: Cube, light: Doubles, unshadowed: float) -> SpecularPasses:
        material, baker, strength = self.material, self._baker, self._mask(channel)
        assert material.mask
        faces = {face: TextureLookup.of_face(texture, face, self._cube_bias) for face, texture in cube.items()}
        if material.is_glass:  # Glass has one pass in a layer, so its lightmap is sampled at the vertices.
            texture = baker.glass_mask(material.mask.picture, channel, material.diffuse.picture, material.source.alpha)
            mask, shades = TextureLookup.of_map(texture, material.mask), (SHADES.column + 3 + layer,) * 3
            passes = {n: self._glass_pass([face, mask], 1, np.sqrt(light), shades) for n, face in faces.items()}
            return SpecularPasses(passes, [], unshadowed)

        factors = []
        if np.ptp(strength):
            factors.append(TextureLookup.of_map(baker.mask(material.mask.picture, channel), material.mask))
        else:
            light = light * strength.max()
        if lightmap := material.lightmap:
            factors.append(TextureLookup.of_map(baker.specular_light(lightmap.picture, unshadowed), lightmap))
        spare = self._tmus.number - 1  # The factors are grey, so they never compete with the cube for a palette.
        passes = {n: surface_pass([face, *factors[:spare]], np.sqrt(light), **_SAME_DEPTH) for n, face in faces.items()}
        # The 4x4 dither brightens dark pixels, which hardly matters in a layer that is squared before it is added.
        return SpecularPasses(passes, self._multipliers(factors[spare:], gr.GR_DITHER_4x4), unshadowed)
