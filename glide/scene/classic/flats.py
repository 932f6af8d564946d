"""Sprites that face the camera (docs/reference/scene.md §7.1)."""

from itertools import pairwise

import numpy as np

from glide.scene import lighting
from glide.scene.arrays import QUAD, Array, Floats, floats
from glide.scene.classic.style import LEAST_OPAQUE_ALPHA, Style, lit_pass
from glide.scene.lighting import Daylight
from glide.scene.painter import Painter, Sampler
from glide.scene.textures import TextureLibrary
from glide.scene.view import RGB, ST0, View
from glide.scene.world import World

_TOWARD_VIEWER = floats([0, 0, -1])


class Sprites:
    def __init__(self, world: World, daylight: Daylight, textures: TextureLibrary) -> None:
        self._scene = world.scene
        self._daylight = daylight
        pictures, self._centres, half_sizes = world.flats
        self._corners = floats(np.pad(half_sizes[:, None] * QUAD, [(0, 0), (0, 0), (0, 1)]))
        self._radii = np.hypot(*half_sizes.T)

        alphas = [255 if flat.alpha >= LEAST_OPAQUE_ALPHA else flat.alpha for flat in world.scene.flats]
        self._is_opaque = np.equal(alphas, 255)
        self._brightness = floats(np.where(self._is_opaque, [flat.brightness for flat in world.scene.flats], 255))

        looks = list(zip(pictures, alphas, strict=True))
        numbers = {look: number for number, look in enumerate(dict.fromkeys(looks))}
        self._looks = np.array([numbers[look] for look in looks], np.intp)
        sheets = [(textures.color(picture, keyed=True), alpha) for picture, alpha in numbers]
        self._passes = [lit_pass(Sampler(sheet.texture, bilinear=False), sheet.key, alpha) for sheet, alpha in sheets]
        self._texels = floats([(QUAD + 1) / 2 * sheet.scale for sheet, _ in sheets])

    def draw(self, painter: Painter, view: View, style: Style, *, opaque: bool) -> None:
        chosen = np.flatnonzero(self._is_opaque == opaque)
        if not len(chosen):
            return
        centres, radii = self._centres[chosen], self._radii[chosen, None]
        chosen = chosen[view.sees_boxes(centres - radii, centres + radii)]
        if opaque:  # The depth buffer orders these, so they can go texture by texture.
            chosen = chosen[np.argsort(self._looks[chosen], kind="stable")]
        looks = self._looks[chosen]
        corners = (self._centres[chosen] - view.position)[:, None] + self._corners[chosen] @ view.axes
        rgb = style.dimmed(self._light(chosen, floats(view.axes.T)))
        view = view.from_origin(view.near, view.far)
        for start, stop in pairwise([*np.flatnonzero(np.diff(looks, prepend=-1)), len(looks)]):
            run = slice(start, stop)
            projected = view.project_quads(corners[run], {RGB: rgb[run], ST0: self._texels[looks[run]]})
            style.draw(painter, self._passes[looks[start]], projected)

    def _light(self, chosen: Array, matrix: Floats) -> Floats:
        corners, origins = self._corners[chosen], floats(self._centres[chosen, None])
        added = np.zeros_like(corners)
        for light in self._scene.lights:
            if light.kind == "dynamic":
                near = lighting.admits(light, origins[:, 0], floats(self._radii[chosen]))
                added[near] += lighting.local_light(light, corners[near], _TOWARD_VIEWER, matrix, origins[near])
        base = self._daylight.on_model(_TOWARD_VIEWER, matrix, self._brightness[chosen, None, None])
        return lighting.clamped(base + added)
