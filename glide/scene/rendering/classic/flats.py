"""Flats, which are sprites that face the camera (docs/reference/scene.md §7.1)."""

from itertools import pairwise

import numpy as np

from glide.scene.arrays import QUAD, Array, Floats, floats
from glide.scene.assets.mesh import MIN_OPAQUE_ALPHA
from glide.scene.geometry.view import RGB, ST0, View
from glide.scene.geometry.world import World
from glide.scene.rendering.classic import lighting
from glide.scene.rendering.classic.lighting import GlobalLight
from glide.scene.rendering.classic.lit_passes import FrameShading, lit_pass
from glide.scene.rendering.passes import PassDrawer, Sampler
from glide.scene.rendering.textures import TextureLibrary

_TOWARD_VIEWER = floats([0, 0, -1])


class FlatRenderer:
    def __init__(self, world: World, global_light: GlobalLight, textures: TextureLibrary) -> None:
        self._scene = world.scene
        self._global_light = global_light
        pictures, self._centres, half_sizes = world.flats
        self._corners = floats(np.pad(half_sizes[:, None] * QUAD, [(0, 0), (0, 0), (0, 1)]))
        self._radii = np.hypot(*half_sizes.T)

        alphas = [255 if flat.alpha >= MIN_OPAQUE_ALPHA else flat.alpha for flat in world.scene.flats]
        self._is_opaque = np.equal(alphas, 255)
        self._brightness = floats(np.where(self._is_opaque, [flat.brightness for flat in world.scene.flats], 255))

        # Flats with the same picture and alpha share a pass.
        keys = list(zip(pictures, alphas, strict=True))
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        self._pass_numbers = np.array([numbers[key] for key in keys], np.intp)
        fitted_textures = [(textures.color(picture, keyed=True), alpha) for picture, alpha in numbers]
        self._passes = [
            lit_pass(Sampler(fitted.texture, bilinear=False), fitted.key, alpha) for fitted, alpha in fitted_textures
        ]
        self._texels = floats([(QUAD + 1) / 2 * fitted.scale for fitted, _ in fitted_textures])

    def draw(self, drawer: PassDrawer, view: View, shading: FrameShading, *, opaque: bool) -> None:
        chosen = np.flatnonzero(self._is_opaque == opaque)
        if not len(chosen):
            return
        centres, radii = self._centres[chosen], self._radii[chosen, None]
        chosen = chosen[view.sees_boxes(centres - radii, centres + radii)]
        if opaque:  # The depth buffer hides opaque flats in any order, so they are grouped by texture.
            chosen = chosen[np.argsort(self._pass_numbers[chosen], kind="stable")]
        numbers = self._pass_numbers[chosen]
        corners = (self._centres[chosen] - view.position)[:, None] + self._corners[chosen] @ view.axes
        rgb = shading.dimmed(self._light(chosen, floats(view.axes.T)))
        view = view.from_origin(view.near, view.far)
        for start, stop in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)), len(numbers)]):
            run = slice(start, stop)
            projected = view.project_quads(corners[run], {RGB: rgb[run], ST0: self._texels[numbers[run]]})
            shading.draw(drawer, self._passes[numbers[start]], projected)

    def _light(self, chosen: Array, matrix: Floats) -> Floats:
        corners, origins = self._corners[chosen], floats(self._centres[chosen, None])
        added = np.zeros_like(corners)
        for light in self._scene.lights:
            if light.kind == "dynamic":
                near = lighting.admits(light, origins[:, 0], floats(self._radii[chosen]))
                added[near] += lighting.local_light(light, corners[near], _TOWARD_VIEWER, matrix, origins[near])
        base = self._global_light.on_model(_TOWARD_VIEWER, matrix, self._brightness[chosen, None, None])
        return lighting.clamped(base + added)
