"""Flats, which are sprites that face the camera (docs/reference/scene.md §7.1)."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from glide import glide2 as gr
from glide.scene.arrays import QUAD, Array, Floats, floats, quad_triangles
from glide.scene.assets.material import MIN_OPAQUE_ALPHA
from glide.scene.assets.texture_animation import TextureAnimation
from glide.scene.geometry.world import World
from glide.scene.projection.view import ALPHA, RGB, ST0, View
from glide.scene.rendering.classic import lighting
from glide.scene.rendering.classic.surface_light import SurfaceLighter
from glide.scene.rendering.classic.translucent import Translucent
from glide.scene.rendering.passes import ADDED_BY_ALPHA, LIT_TEXTURE, Pass, Sampler, lit_pass
from glide.scene.rendering.shading import Fogging, FrameShading
from glide.scene.rendering.textures import TextureLibrary, same_sized

_TOWARD_VIEWER = floats([0, 0, -1])


class _Kind:
    """What flats with the same image, alpha and blending share."""

    def __init__(self, animation: TextureAnimation, alpha: int, additive: bool, textures: TextureLibrary) -> None:
        self._animation = animation
        self.fogging = Fogging.FADE if additive else Fogging.MIX
        if additive:
            fitted = [textures.with_alpha(frame) for frame in same_sized(animation)]
            glow = Pass(
                LIT_TEXTURE,
                LIT_TEXTURE,
                blend=ADDED_BY_ALPHA,
                depth_test=gr.GR_CMP_LEQUAL,
                depth_write=False,
                chroma_key=0,
                min_alpha=1,
            )
            self._passes = [replace(glow, samplers=(Sampler(one.texture, clamp=(True, True)),)) for one in fitted]
        else:
            fitted = [textures.color(frame, keyed=True) for frame in same_sized(animation)]
            self._passes = [lit_pass(Sampler(one.texture, bilinear=False), one.key, alpha) for one in fitted]
        self.texels = (QUAD + 1) / 2 * fitted[0].scale

    def state_at(self, seconds: float) -> Pass:
        return self._passes[self._animation.index_at(seconds) if len(self._passes) > 1 else 0]


class FlatRenderer:
    def __init__(self, world: World, lighter: SurfaceLighter, textures: TextureLibrary) -> None:
        self._world, self._lighter = world, lighter
        flats = world.scene.flats
        animations, self._centres, half_sizes = world.flats
        self._corners = floats(np.pad(half_sizes[:, None] * QUAD, [(0, 0), (0, 0), (0, 1)]))
        self._radii = np.hypot(*half_sizes.T)

        alphas = [255 if flat.alpha >= MIN_OPAQUE_ALPHA else flat.alpha for flat in flats]
        self._is_additive = np.array([flat.additive for flat in flats], bool)
        self._is_opaque = np.equal(alphas, 255) & ~self._is_additive
        self._brightness = floats(np.where(self._is_opaque, [flat.brightness for flat in flats], 255))
        # Only an additive flat's pass reads the alpha of its vertices.
        self._alphas = floats(np.where(self._is_additive, alphas, 255))

        keys = list(zip(animations, alphas, self._is_additive.tolist(), strict=True))
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        self._kind_numbers = np.array([numbers[key] for key in keys], np.intp)
        self._kinds = [_Kind(*key, textures) for key in numbers]
        self._texels = floats([kind.texels for kind in self._kinds])

    def project(self, view: View, shading: FrameShading, *, opaque: bool) -> Iterator[Translucent]:
        """The opaque flats or the others, in runs of one kind."""
        chosen = np.flatnonzero(self._is_opaque == opaque)
        if len(chosen):
            centres, radii = self._centres[chosen], self._radii[chosen, None]
            chosen = chosen[view.sees_boxes(centres - radii, centres + radii)]
        if not len(chosen):
            return
        if opaque:  # The depth buffer hides opaque flats in any order, so they are grouped by texture.
            chosen = chosen[np.argsort(self._kind_numbers[chosen], kind="stable")]
        numbers, offsets = self._kind_numbers[chosen], self._centres[chosen] - view.position
        # Flats stay upright in the world when the camera rolls.
        corners = floats(offsets[:, None] + self._corners[chosen] @ view.level_axes).reshape(-1, 3)
        attributes = {
            RGB: shading.dimmed(self._light(chosen, floats(view.level_axes.T))).reshape(-1, 3),
            ST0: self._texels[numbers].reshape(-1, 2),
            ALPHA: self._alphas[chosen].repeat(4)[:, None],
        }
        (vertices, triangles), sources = view.from_origin(view.near, view.far).project_side(
            corners, quad_triangles(len(chosen)), attributes, None, "both"
        )
        numbers, depths = numbers[sources // 2], (offsets @ view.axes[2])[sources // 2]
        for start, stop in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(numbers)]):
            kind = self._kinds[numbers[start]]
            state = shading.fogged(kind.state_at(self._world.seconds), kind.fogging)
            yield Translucent([(state, vertices)], triangles[start:stop], depths[start:stop])

    def _light(self, chosen: Array, matrix: Floats) -> Floats:
        global_light, lights = self._lighter.global_light, self._world.lights
        corners, origins = self._corners[chosen], self._centres[chosen]
        direct = (
            global_light._replace(ambient=0 * global_light.ambient)
            .in_model_space(matrix)
            .on_model(_TOWARD_VIEWER[None])
        )
        light = np.broadcast_to(global_light.ambient + self._brightness[chosen, None, None] + direct, corners.shape)
        normals = np.tile(_TOWARD_VIEWER, (len(corners), 4, 1))
        for table in self._lighter.dynamic, lights.radial:
            if len(table):
                light = light + lighting.radial_light(
                    table, corners, normals, matrix, floats(origins), floats(self._radii[chosen])
                )
        if len(lights.photometric):
            points = floats(corners + (origins @ matrix)[:, None]).reshape(-1, 3)
            placement = np.column_stack([matrix, np.zeros(3)])
            light = lighting.with_photometric(
                light.reshape(-1, 3), lights.photometric, points, normals.reshape(-1, 3), placement
            )
        return lighting.clamped(
            np.where(self._is_additive[chosen, None, None], np.float32(255), light.reshape(corners.shape))
        )
