"""From a recipe to the passes that draw it (docs/reference/baked.md §9.2)."""

import math
from typing import Any, NamedTuple

import numpy as np

from glide import glide2 as gr
from glide.scene.arrays import Array, Doubles
from glide.scene.baked.families import Recipe
from glide.scene.baked.steps import COVERED, OWN, PRODUCT, SHADES, SIGNED_SUM, Lookup, Step, multiplying_step, step
from glide.scene.baked.texels import RELIEF_SCALE, TREE_LEAST_LIGHT, Bakery, Cube
from glide.scene.baked.tone import HIGHLIGHT_WEIGHT
from glide.scene.mesh import Map
from glide.scene.painter import BLENDED

LEAST_ALPHA = 30
HIGHLIGHT_COLOR = np.array([2.1, 1.8, 1.5])
CYAN, MAGENTA = (0, 1, 1), (1, 0, 1)

_CAULK_OOW = 0.98  # Far enough behind that it shows only where no piece was drawn.
_GLASS = {"blend": BLENDED, "depth_test": gr.GR_CMP_LEQUAL, "depth_write": False, "dither": gr.GR_DITHER_2x2}
_RED, _GREEN, _BLUE = range(3)


class Shine(NamedTuple):
    """A surface's part of the layer of highlights, or of reflections."""

    faces: dict[int, Step]
    """For the pieces that see each face of the cube, unless that is black."""
    then: Step | None
    """Multiplies all those pieces, if two TMUs were not enough."""
    unshadowed: float
    """The share of its light that does not come from the lightmap."""


class Lowering:
    """The passes of one material. `headroom` is the linear light that white stands for in the first layer."""

    def __init__(
        self, recipe: Recipe, tint: tuple[int, int, int], bakery: Bakery, headroom: float, screen_height: int
    ) -> None:
        self.recipe = recipe
        self._bakery = bakery
        self._cube_bias = math.log2(screen_height / 640)
        self._reliefs: dict[tuple[int, int], Step] = {}

        has_holes = recipe.cutout and int(bakery.pixels(recipe.diffuse.picture)[..., 3].min()) < LEAST_ALPHA
        if recipe.is_glass:
            diffuse = bakery.glass(recipe.diffuse.picture, tint, recipe.material.alpha)
        else:
            diffuse = bakery.diffuse(recipe.diffuse.picture, tint, has_holes)
        first, factors = [Lookup.of_map(diffuse, recipe.diffuse)], self._factors()
        if recipe.decal:
            first.append(Lookup.of_map(bakery.diffuse(recipe.decal.picture, (255, 255, 255), True), recipe.decal))
        elif factors:
            first.append(factors.pop(0))
        # A lone factor shares the relief's pass, if that has a TMU to spare.
        self._beside_relief = [factors.pop()] if len(factors) == 1 and recipe.normal and not self._detail else []

        color = np.sqrt(recipe.factor / headroom)
        state: dict[str, Any] = {
            "mix": COVERED if recipe.decal else PRODUCT,
            "shades": (SHADES.column, SHADES.column + 1, SHADES.column + 2),
            "depth_test": gr.GR_CMP_LEQUAL,
            "least_alpha": LEAST_ALPHA if has_holes else None,
        }
        if recipe.is_glass:
            state |= _GLASS
        self.surface = [step(first, color, **state), *([multiplying_step(factors)] if factors else [])]
        """The first layer, up to the relief."""
        self.caulk = step(first, color, oow=(_CAULK_OOW, 0), **state)
        """Fills the pinholes that open along a cut edge, where the next triangle is not cut at the same point."""
        self.black = step(first[:1], 0, **state)
        """For glass, in a layer to which it adds nothing."""
        is_marked = recipe.keys.tree_wall or recipe.family.foliage
        marker = CYAN if recipe.keys.tree_wall else MAGENTA
        self.marker = step([], marker, depth_test=gr.GR_CMP_LEQUAL) if is_marked else None

        gain = recipe.multiplier / headroom
        self.shines = self._highlight(gain), self._reflection(gain)
        for layer in filter(None, (recipe.normal, recipe.detail)):
            bakery.pixels(layer.picture)  # So that a bad file is found at load, whichever reliefs are needed later.

    def relief(self, signs: tuple[int, int]) -> Step:
        """The last pass of the first layer, for triangles whose tangent and bitangent face the sun with these signs."""
        if signs not in self._reliefs:
            recipe, detail = self.recipe, self._detail
            assert recipe.normal
            constant = recipe.detail.picture if recipe.detail and not detail else None
            relief = self._bakery.relief(recipe.normal.picture, signs, recipe.family.unit_normal, constant)
            second = [Lookup.of_map(self._bakery.detail(detail.picture, signs), detail)] if detail else []
            lookups = [Lookup.of_map(relief, recipe.normal), *second, *self._beside_relief]
            self._reliefs[signs] = multiplying_step(lookups, RELIEF_SCALE, SIGNED_SUM if detail else PRODUCT)
        return self._reliefs[signs]

    @property
    def _detail(self) -> Map | None:
        """The detail map, where more than its first texel counts."""
        return None if self.recipe.name in ("reflective", "simple_reflective") else self.recipe.detail

    def _factors(self) -> list[Lookup]:
        recipe, factors = self.recipe, []
        if layer := recipe.lightmap:
            least_light = TREE_LEAST_LIGHT if recipe.family.foliage else 0
            factors.append(Lookup.of_map(self._bakery.lightmap(layer.picture, least_light), layer))
        if layer := recipe.macro:
            factors.append(Lookup.of_map(self._bakery.macro(layer.picture, recipe.keys.macro_opacity), layer))
        return factors

    def _mask(self, channel: int) -> Array:
        layer = self.recipe.mask
        return np.zeros(1) if layer is None else self._bakery.pixels(layer.picture)[..., channel] / 255

    def _highlight(self, gain: float) -> Shine | None:
        strength = self._mask(_RED)
        if not strength.any():
            return None
        exponent = 10 + 290 * float(np.average(self._mask(_GREEN), weights=strength))
        return self._shine(0, _RED, self._bakery.lobe(round(exponent, 1)), gain * HIGHLIGHT_COLOR / HIGHLIGHT_WEIGHT, 0)

    def _reflection(self, gain: float) -> Shine | None:
        strength = self._mask(_BLUE)
        if not (self.recipe.cube and strength.any()):
            return None
        unshadowed = float(np.average(0.3 * (4 * strength - 2.6).clip(0, 1), weights=strength))
        return self._shine(1, _BLUE, self._bakery.cube(self.recipe.cube), np.full(3, gain), round(unshadowed, 4))

    def _shine(self, number: int, channel: int, cube: Cube, light: Doubles, unshadowed: float) -> Shine:
        recipe, bakery, strength = self.recipe, self._bakery, self._mask(channel)
        assert recipe.mask
        factors: list[Lookup] = []
        state: dict[str, Any] = {"depth_test": gr.GR_CMP_EQUAL, "depth_write": False}
        if recipe.is_glass:  # It has one pass, so its light comes from its corners.
            mask = bakery.glass_mask(recipe.mask.picture, channel, recipe.diffuse.picture, recipe.material.alpha)
            factors.append(Lookup.of_map(mask, recipe.mask))
            shades = (SHADES.column + 3 + number,) * 3
            state |= {**_GLASS, "alpha": OWN, "shades": shades}
        else:
            if np.ptp(strength):
                factors.append(Lookup.of_map(bakery.mask(recipe.mask.picture, channel), recipe.mask))
            else:
                light = light * strength.max()
            if layer := recipe.lightmap:
                factors.append(Lookup.of_map(bakery.shine_light(layer.picture, unshadowed), layer))
        faces = {
            face: step([Lookup.of_face(texture, face, self._cube_bias), *factors[:1]], np.sqrt(light), **state)
            for face, texture in cube.items()
        }
        # What 4x4 adds to the dark hardly counts here, since this layer is summed with the first as a square.
        then = multiplying_step(factors[1:], dither=gr.GR_DITHER_4x4) if factors[1:] else None
        return Shine(faces, then, unshadowed)
