"""The passes that draw a surface of a classic model, with the TMUs that a card has (docs/reference/scene.md §9)."""

from dataclasses import replace
from enum import Enum, auto
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from glide import glide2 as gr
from glide.scene.arrays import Array, Floats, floats
from glide.scene.assets.material import BLACK, MIN_OPAQUE_ALPHA, Map
from glide.scene.assets.mesh import Surface
from glide.scene.assets.pictures import Picture
from glide.scene.assets.texture_animation import TextureAnimation
from glide.scene.geometry.materials import material_of
from glide.scene.projection.view import ALPHA, RGB, ST0, ST1, Slot
from glide.scene.rendering.chroma_key import MIN_SOLID_ALPHA
from glide.scene.rendering.classic.translucent import sorting_groups
from glide.scene.rendering.passes import (
    ADDED,
    ADDED_BY_ALPHA,
    BLEND_LOSS,
    BLENDED,
    DOUBLED,
    ITERATED,
    LIT_TEXTURE,
    LOCAL,
    PRODUCT,
    Pass,
    Sampler,
    Tmus,
    lit_pass,
)
from glide.scene.rendering.sampling import bilinear
from glide.scene.rendering.shading import FOG_PASS, Fogging
from glide.scene.rendering.textures import SceneTexture, TextureLibrary, same_sized


class Light(Enum):
    """Where the colours of a pass's vertices come from."""

    LIT = auto()
    ADDED = auto()
    """The light that comes on top of a lightmap."""
    EMITTED = auto()
    """The pass has its own colours, which the frame's gain dims."""
    FACTOR = auto()
    """The pass has its own colours, which only multiply."""


class ModelPass(NamedTuple):
    states: tuple[Pass, ...]
    """One for each frame of `animation`."""
    attributes: dict[Slot, Floats]
    light: Light = Light.LIT
    fogging: Fogging = Fogging.MIX
    animation: TextureAnimation | None = None
    scroll: Floats | None = None
    """How far s and t move in a second, and the scale at which they repeat, as two rows."""

    def state_at(self, seconds: float) -> Pass:
        return self.states[self.animation.index_at(seconds) if self.animation else 0]

    def attributes_at(self, seconds: float) -> dict[Slot, Floats]:
        if self.scroll is None:
            return self.attributes
        speeds, scale = self.scroll.astype(np.float64)
        return self.attributes | {ST0: self.attributes[ST0] + floats(speeds * seconds % 1 * scale)}

    def changed(self, light: Light, fogging: Fogging, **state: object) -> "ModelPass":
        states = tuple(replace(one, **state) for one in self.states)  # type: ignore[arg-type]
        return self._replace(states=states, light=light, fogging=fogging)


class SurfacePasses:
    """All instances of a mesh share these. `occlusion_floor` is the light that is left where occlusion is black."""

    def __init__(self, surface: Surface, textures: TextureLibrary, tmus: Tmus, occlusion_floor: float) -> None:
        self._surface, self._textures, self._tmus = surface, textures, tmus
        self._material = material = material_of(surface)
        self._occlusion_floor = occlusion_floor
        self.opaque: list[ModelPass] = []
        """The passes that come before the detail overlay."""
        self.glows: list[ModelPass] = []
        """The passes that add light to an opaque surface, after the overlay."""
        self.translucent: list[ModelPass] = []
        self.vertex_light: Floats | None = None
        """A factor on the colours of `Light.LIT`: a lightmap for which the passes had no TMU."""
        self.texture_scale: Floats | None = None
        self.must_be_sorted = False

        self._frames = _frames_of(material.texture)
        self._lowest_alpha = 255
        if material.alpha_mode == "blend" or material.additive or self._second_map():
            self._lowest_alpha = min((textures.alphas(frame)[0] for frame in self._frames), default=255)
        varies = self._lowest_alpha < 255 or (surface.alphas is not None and surface.alphas.min() < 1)
        if material.additive or (material.alpha_mode == "blend" and (varies or material.alpha < MIN_OPAQUE_ALPHA)):
            self._plan_sorted()
        elif (material.cutoff or 0) <= 255:
            self._plan_in_order()

    @cached_property
    def sorting_groups(self) -> Array:
        return sorting_groups(self._surface)

    def _plan_in_order(self) -> None:
        """An opaque or cut-out surface, or one that has a constant alpha and writes depth."""
        material = self._material
        base = self._solid_or_cut_out()
        if material.alpha < MIN_OPAQUE_ALPHA:
            self.translucent = [self._lightmapped_at_once(base), *self._glows(base, ADDED_BY_ALPHA, gr.GR_CMP_EQUAL)]
            return
        self.glows = self._glows(base, ADDED, gr.GR_CMP_EQUAL)
        if together := self._with_second_map(base):
            self.opaque = [together]
        else:
            self.opaque = [
                base._replace(fogging=Fogging.FADE),
                self._multiplier(),
                ModelPass((FOG_PASS,), {}, Light.FACTOR),
            ]

    def _plan_sorted(self) -> None:
        material = self._material
        self.must_be_sorted = True
        has_alpha = self._lowest_alpha < 255 and material.keyed is not False
        base = self._base(
            [self._fitted(frame, with_alpha=has_alpha) for frame in self._frames], self._alphas(material.alpha)
        )
        blended = partial(ModelPass.changed, depth_test=gr.GR_CMP_LEQUAL, depth_write=False, min_alpha=1)
        if material.additive:  # Black texels are skipped, since even adding nothing would dither the pixel again.
            glow = blended(base, Light.LIT, Fogging.FADE, blend=ADDED_BY_ALPHA, chroma_key=0 if self._frames else None)
            self.translucent = [glow, *self._glows(base, ADDED_BY_ALPHA, gr.GR_CMP_LEQUAL, is_lit=False)]
            return
        whole = self._lightmapped_at_once(base)
        self.translucent = [
            blended(whole, Light.LIT, Fogging.MIX, blend=BLENDED),
            *self._glows(base, ADDED_BY_ALPHA, gr.GR_CMP_LEQUAL),
        ]
        if material.alpha >= MIN_OPAQUE_ALPHA:  # The parts that are wholly opaque need no sorting, and hide others.
            self.opaque = [whole.changed(Light.LIT, Fogging.MIX, min_alpha=MIN_OPAQUE_ALPHA)]

    def _solid_or_cut_out(self) -> ModelPass:
        material, surface = self._material, self._surface
        may_have_holes = material.alpha_mode != "opaque" if material.keyed is None else material.keyed
        cutoff = MIN_SOLID_ALPHA if material.cutoff is None else material.cutoff
        has_vertex_holes = material.alpha_mode == "mask" and surface.alphas is not None and surface.alphas.min() < 1
        # A chroma key knows nothing of the vertices' alpha, and it would meet the product of two textures.
        needs_test = has_vertex_holes or (self._second_map() and (self._lowest_alpha < cutoff or material.keyed))
        if not (may_have_holes and needs_test):
            fitted = [
                self._fitted(frame, keyed=material.keyed if may_have_holes else False, cutoff=cutoff)
                for frame in self._frames
            ]
            return self._base(fitted, None, material.alpha)
        base = self._base(
            [self._fitted(frame, with_alpha=True) for frame in self._frames], self._alphas(material.alpha)
        )
        blend = BLENDED if material.alpha < MIN_OPAQUE_ALPHA else base.states[0].blend
        return base.changed(Light.LIT, Fogging.MIX, min_alpha=cutoff * material.alpha // 255, blend=blend)

    def _fitted(
        self, frame: Picture, *, with_alpha: bool = False, keyed: bool | None = False, cutoff: int = MIN_SOLID_ALPHA
    ) -> SceneTexture:
        material = self._material
        assert material.texture
        mipmaps = bool(material.texture.mipmaps)
        if with_alpha:
            return self._textures.with_alpha(frame, keyed=bool(material.keyed), mipmaps=mipmaps)
        return self._textures.color(frame, keyed=keyed, own_palette=material.is_prop, cutoff=cutoff, mipmaps=mipmaps)

    def _base(self, fitted: list[SceneTexture], alphas: Floats | None, constant_alpha: int = 255) -> ModelPass:
        """Light times the texture. With `alphas`, its alpha is theirs times the texture's, and else a constant."""
        texture_map = self._material.texture
        if texture_map is None:
            base = ModelPass((lit_pass(None, alpha=constant_alpha),), {})
        else:
            base = self._textured(texture_map, fitted, constant_alpha)
            self.texture_scale = fitted[0].scale
        if alphas is None:
            return base
        base = base.changed(Light.LIT, Fogging.MIX, alpha=LIT_TEXTURE if texture_map else ITERATED)
        return base._replace(attributes=base.attributes | {ALPHA: alphas})

    def _textured(self, texture_map: Map, fitted: list[SceneTexture], alpha: int = 255) -> ModelPass:
        scale, scroll = fitted[0].scale, self._material.scroll
        return ModelPass(
            tuple(
                lit_pass(Sampler(one.texture, not texture_map.nearest, texture_map.clamp), one.key, alpha)
                for one in fitted
            ),
            {ST0: self._surface.coordinates(texture_map) * scale},
            animation=texture_map.animation,
            scroll=floats(np.stack([scroll, scale])) if any(scroll) else None,
        )

    def _alphas(self, factor: float) -> Floats:
        alphas = self._surface.alphas
        if alphas is None or self._material.alpha_mode == "opaque":
            alphas = np.ones(len(self._surface.positions))
        return floats(factor * alphas.clip(0, 1)[:, None])

    def _second_map(self) -> Map | None:
        material = self._material
        return material.lightmap or (None if material.emissive else material.occlusion)

    def _second_texture(self, *, paletted: bool) -> tuple[Sampler, Floats]:
        second, is_lightmap = self._second_map(), self._material.lightmap is not None
        assert second
        fitted = self._textures.lightmap(
            second.picture, paletted=paletted, floor=None if is_lightmap else self._occlusion_floor
        )
        sampler = Sampler(fitted.texture, clamp=(True, True) if is_lightmap else second.clamp)
        return sampler, self._surface.coordinates(second) * fitted.scale

    def _with_second_map(self, base: ModelPass) -> ModelPass | None:
        """The base pass times the lightmap or the occlusion, or None if that takes a TMU more than there is."""
        if self._second_map() is None:
            return base
        first = base.states[0]
        if len(first.samplers) == self._tmus.number:
            return None
        sampler, texels = self._second_texture(paletted=not (first.samplers and self._tmus.share_palette))
        if not first.samplers:
            alone = base.changed(base.light, base.fogging, color=LIT_TEXTURE, samplers=(sampler,))
            return alone._replace(attributes=base.attributes | {ST0: texels})
        states = tuple(
            replace(
                state,
                samplers=(state.samplers[0]._replace(combine=(*PRODUCT, *LOCAL)), sampler),
                stw_hint=gr.GR_STWHINT_ST_DIFF_TMU1,
            )
            for state in base.states
        )
        return base._replace(states=states, attributes=base.attributes | {ST1: texels})

    def _lightmapped_at_once(self, base: ModelPass) -> ModelPass:
        """A second pass would multiply the background too, so with one TMU the map is read at the vertices."""
        if together := self._with_second_map(base):
            return together
        sampler, texels = self._second_texture(paletted=True)
        rgb, uv = sampler.texture.decode()[..., :3] / 255, floats(texels / sampler.texture.st_scale)
        self.vertex_light = floats(np.stack([bilinear(rgb[..., n], uv) for n in range(3)], axis=1))
        return base

    def _multiplier(self) -> ModelPass:
        sampler, texels = self._second_texture(paletted=True)
        state = Pass(
            LIT_TEXTURE,
            samplers=(sampler,),
            blend=DOUBLED,
            depth_test=gr.GR_CMP_EQUAL,
            depth_write=False,
            dither=gr.GR_DITHER_2x2,
        )
        attributes = {ST0: texels, RGB: self._everywhere(255 / 2 * BLEND_LOSS[gr.GR_DITHER_2x2])}
        return ModelPass((state,), attributes, Light.FACTOR, Fogging.NONE)

    def _glows(
        self, base: ModelPass, blend: tuple[int, int], depth_test: int, *, is_lit: bool = True
    ) -> list[ModelPass]:
        """The passes that add local lights to a lightmapped surface, and emission to any."""
        material = self._material
        add = partial(ModelPass.changed, fogging=Fogging.FADE, blend=blend, depth_test=depth_test, depth_write=False)
        glows = [add(base, Light.ADDED)] if material.lightmap and is_lit else []
        if material.emission == BLACK:
            return glows
        emission_map, diffuse, alpha = material.emission_map, material.texture, float(material.alpha)
        takes_alpha = False
        if diffuse and self.must_be_sorted and self._lowest_alpha < 255:
            takes_alpha = emission_map is None or (emission_map.uv_set, emission_map.transform) == (
                diffuse.uv_set,
                diffuse.transform,
            )
            if takes_alpha:
                emission_map = _with_alpha_of(emission_map, diffuse)
            else:
                alpha *= self._textures.alphas(diffuse.picture)[2] / 255
        emitted = ModelPass((lit_pass(None),), {})
        if emission_map:
            fit = self._textures.with_alpha if takes_alpha else partial(self._textures.color, own_palette=True)
            emitted = self._textured(
                emission_map, [fit(frame, mipmaps=bool(emission_map.mipmaps)) for frame in _frames_of(emission_map)]
            )
        attributes = emitted.attributes | {RGB: self._everywhere(material.emission), ALPHA: self._alphas(alpha)}
        emitted = add(
            emitted,
            Light.EMITTED,
            alpha=LIT_TEXTURE if takes_alpha else ITERATED,
            chroma_key=0 if emission_map else None,
            min_alpha=1,
        )
        return [*glows, emitted._replace(attributes=attributes)]

    def _everywhere(self, color: object) -> Floats:
        return floats(np.broadcast_to(np.asarray(color), (len(self._surface.positions), 3)))


def _frames_of(texture_map: Map | None) -> list[Picture]:
    if texture_map is None:
        return []
    return same_sized(texture_map.animation) if texture_map.animation else [texture_map.picture]


def _with_alpha_of(emission_map: Map | None, diffuse: Map) -> Map:
    """The emission, or white, with the alpha of the surface's texture."""

    def joined() -> Image.Image:
        alpha = diffuse.picture.image().convert("RGBA").getchannel("A")
        image = emission_map.picture.image().convert("RGB") if emission_map else Image.new("RGB", alpha.size, "white")
        image = image.resize(np.maximum(image.size, alpha.size).tolist())
        image.putalpha(alpha.resize(image.size))
        return image

    picture = Picture(
        (emission_map and emission_map.picture, "with the alpha of", diffuse.picture), diffuse.picture.name, joined
    )
    return replace(emission_map or diffuse, picture=picture, animation=None)
