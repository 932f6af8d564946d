"""The state of a drawing pass as a value, and the Glide calls that change the card from one such state to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from glide import Card, Texture
from glide import glide2 as gr
from glide.card.batch import Batch
from glide.scene import budget
from glide.scene.arrays import Doubles
from glide.scene.assets.material import MIN_OPAQUE_ALPHA
from glide.scene.projection import _projection
from glide.scene.projection.view import Projected
from hw.cards import MAX_TMUS, CardSpec, DriverRule

Setting = tuple[Any, ...]
"""A call's name, followed by any argument that selects a TMU or a hint."""
Values = tuple[Any, ...]

Combine = tuple[int, int, int, int]
"""The function, factor, local and other of `grColorCombine` or `grAlphaCombine`."""

Mix = tuple[int, int]
"""The function and factor of a TMU's combiner."""

LOCAL: Mix = gr.GR_COMBINE_FUNCTION_LOCAL, gr.GR_COMBINE_FACTOR_NONE
PRODUCT: Mix = gr.GR_COMBINE_FUNCTION_SCALE_OTHER, gr.GR_COMBINE_FACTOR_LOCAL
_ZERO = gr.GR_COMBINE_FUNCTION_ZERO, gr.GR_COMBINE_FACTOR_NONE
_SCALED = gr.GR_COMBINE_FUNCTION_SCALE_OTHER

ITERATED: Combine = (*LOCAL, gr.GR_COMBINE_LOCAL_ITERATED, gr.GR_COMBINE_OTHER_NONE)
CONSTANT: Combine = (*LOCAL, gr.GR_COMBINE_LOCAL_CONSTANT, gr.GR_COMBINE_OTHER_NONE)
TEXTURE: Combine = _SCALED, gr.GR_COMBINE_FACTOR_ONE, gr.GR_COMBINE_LOCAL_NONE, gr.GR_COMBINE_OTHER_TEXTURE
LIT_TEXTURE: Combine = _SCALED, gr.GR_COMBINE_FACTOR_LOCAL, gr.GR_COMBINE_LOCAL_ITERATED, gr.GR_COMBINE_OTHER_TEXTURE
LIT_CONSTANT: Combine = _SCALED, gr.GR_COMBINE_FACTOR_LOCAL, gr.GR_COMBINE_LOCAL_ITERATED, gr.GR_COMBINE_OTHER_CONSTANT

OPAQUE = gr.GR_BLEND_ONE, gr.GR_BLEND_ZERO
BLENDED = gr.GR_BLEND_SRC_ALPHA, gr.GR_BLEND_ONE_MINUS_SRC_ALPHA
ADDED = gr.GR_BLEND_ONE, gr.GR_BLEND_ONE
ADDED_BY_ALPHA = gr.GR_BLEND_SRC_ALPHA, gr.GR_BLEND_ONE
DOUBLED = gr.GR_BLEND_DST_COLOR, gr.GR_BLEND_SRC_COLOR

# Blending loses a little brightness, which these factors restore. Red and blue are stored times 31/255 but read back
# times 8, green is stored times 63/255 but read back times 4, and each product is rounded down.
# Under the 4x4 dither the blender adds up to 7 to the red and blue that it reads, and up to 3 to the green. That gives
# less grain than the 2x2 dither, but it would turn shadows purple.
BLEND_LOSS: dict[int, Doubles] = {
    gr.GR_DITHER_2x2: np.array([1.045, 1.03, 1.045]),
    gr.GR_DITHER_4x4: np.array([1, 1.015, 1]),
}


def packed(color: tuple[int, ...], alpha: int = 0) -> int:
    red, green, blue = map(int, color)
    return int(alpha) << 24 | red << 16 | green << 8 | blue


class Sampler(NamedTuple):
    """What one TMU does in a pass. With `mipmaps`, it uses those of the texture if there are any."""

    texture: Texture
    bilinear: bool = True
    clamp: tuple[bool, bool] = (False, False)
    lod_bias: float = 0
    combine: tuple[int, int, int, int] = (*LOCAL, *LOCAL)
    """The function and factor for colour, then for alpha. On TMU 0, the other input is TMU 1's output."""
    mipmaps: bool = True


class Tmus(NamedTuple):
    """What a card's TMUs can do in one pass."""

    number: int
    share_palette: bool

    @classmethod
    def of(cls, card: CardSpec) -> Self:
        return cls(card.tmus, DriverRule.SHARED_PALETTE in card.driver.rules)

    def can_sample(self, textures: Sequence[Texture]) -> bool:
        """Whether one pass can sample all of these."""
        palettes = {texture.palette.tobytes() for texture in textures if texture.palette is not None}
        return len(textures) <= self.number and not (self.share_palette and len(palettes) > 1)


class TableFog(NamedTuple):
    color: int
    table: bytes


@dataclass(frozen=True, eq=False)
class Pass:
    """All the state that a draw depends on. Make a pass at load and keep it, since it caches its settings."""

    color: Combine = ITERATED
    alpha: Combine = CONSTANT
    samplers: tuple[Sampler, ...] = ()
    """The first sampler is for TMU 0, and the second for TMU 1."""
    stw_hint: int = 0
    constant: int = 0xFFFFFFFF
    blend: tuple[int, int] = OPAQUE
    depth_test: int = gr.GR_CMP_LESS
    depth_write: bool = True
    chroma_key: int | None = None
    min_alpha: int | None = None
    fog: TableFog | None = None
    dither: int = gr.GR_DITHER_4x4

    @cached_property
    def settings(self) -> tuple[tuple[Setting, Values], ...]:
        """The values to set, besides the textures. Passes that differ only in those usually get the same object."""
        calls: dict[Setting, Values] = {
            ("grColorCombine",): (*self.color, False),
            ("grAlphaCombine",): (*self.alpha, False),
            ("grConstantColorValue",): (self.constant,),
            ("grAlphaBlendFunction",): (*self.blend, *OPAQUE),
            ("grDepthBufferFunction",): (self.depth_test,),
            ("grDepthMask",): (self.depth_write,),
            ("grDitherMode",): (self.dither,),
            ("grHints", gr.GR_HINT_STWHINT): (self.stw_hint,),
            ("grChromakeyMode",): (gr.GR_CHROMAKEY_DISABLE if self.chroma_key is None else gr.GR_CHROMAKEY_ENABLE,),
            ("grAlphaTestFunction",): (gr.GR_CMP_ALWAYS if self.min_alpha is None else gr.GR_CMP_GEQUAL,),
            ("grFogMode",): (gr.GR_FOG_WITH_TABLE if self.fog else gr.GR_FOG_DISABLE,),
        }
        if self.chroma_key is not None:
            calls["grChromakeyValue",] = (self.chroma_key,)
        if self.min_alpha is not None:
            calls["grAlphaTestReferenceValue",] = (self.min_alpha,)
        if self.fog:
            calls["grFogColorValue",], calls["grFogTable",] = (self.fog.color,), (self.fog.table,)
        for tmu, sampler in enumerate(self.samplers):
            filtering = gr.GR_TEXTUREFILTER_BILINEAR if sampler.bilinear else gr.GR_TEXTUREFILTER_POINT_SAMPLED
            has_mipmaps = sampler.mipmaps and len(sampler.texture.texels) > 1
            calls["grTexCombine", tmu] = (*sampler.combine, False, False)
            calls["grTexFilterMode", tmu] = filtering, filtering
            calls["grTexClampMode", tmu] = tuple(
                gr.GR_TEXTURECLAMP_CLAMP if clamp else gr.GR_TEXTURECLAMP_WRAP for clamp in sampler.clamp
            )
            calls["grTexMipMapMode", tmu] = gr.GR_MIPMAP_NEAREST if has_mipmaps else gr.GR_MIPMAP_DISABLE, False
            calls["grTexLodBiasValue", tmu] = (sampler.lod_bias,)
        return _interned(tuple(calls.items()))


@lru_cache(maxsize=1024)
def _interned(settings: tuple[tuple[Setting, Values], ...]) -> tuple[tuple[Setting, Values], ...]:
    return settings


def lit_pass(sampler: Sampler | None, key: int | None = None, alpha: int = 255) -> Pass:
    """Make a pass of iterated light, times a texture if there is one. It tests and writes depth even if it blends."""
    return Pass(
        LIT_TEXTURE if sampler else ITERATED,
        samplers=(sampler,) if sampler else (),
        constant=int(alpha) << 24 | 0xFFFFFF,
        blend=OPAQUE if alpha >= MIN_OPAQUE_ALPHA else BLENDED,
        chroma_key=key,
    )


class Drawer(Protocol):
    def draw(self, state: Pass, projected: Projected) -> None: ...


class PassDrawer:
    """Draws the passes of one frame. It assumes nothing about the card's state, and skips redundant calls."""

    def __init__(self, card: Card, batch: Batch, gamma: float = 1) -> None:
        self._card, self._batch = card, batch
        self.tmus = Tmus.of(card.spec)
        self._settings: dict[Setting, Values] = {}
        self._latest: object = None
        self._bound: list[Texture | None] = [None] * MAX_TMUS
        batch.call("grGammaCorrectionValue", gamma)
        batch.call("grSstOrigin", gr.GR_ORIGIN_UPPER_LEFT)
        batch.call("grRenderBuffer", gr.GR_BUFFER_BACKBUFFER)
        batch.call("grClipWindow", 0, 0, card.width, card.height)
        batch.call("grCullMode", gr.GR_CULL_DISABLE)
        self._set(("grDitherMode",), (gr.GR_DITHER_4x4,))
        batch.call("grDepthBufferMode", gr.GR_DEPTHBUFFER_WBUFFER)
        batch.call("grDepthBiasLevel", 0)
        batch.call("grColorMask", True, False)

    def flushed(self) -> Card:
        """The card, with all that has been drawn so far sent to it."""
        self._batch.flush()
        return self._card

    def clear(self, color: int, *, depth: bool = True) -> None:
        self._set(("grDepthMask",), (depth,))
        self._latest = None
        self.flushed().clear(color)

    def draw(self, state: Pass, projected: Projected) -> None:
        vertices, triangles = projected
        if not len(triangles):
            return
        budget.spend_on_drawing(_projection.drawing_cost(vertices, triangles))
        if state.settings is not self._latest:
            self._change_to(state)
        for tmu, sampler in enumerate(state.samplers):
            if sampler.texture is not self._bound[tmu]:
                self._bound[tmu] = sampler.texture
                self._batch.bind(sampler.texture, tmu)
        self._batch.draw(vertices, triangles)

    def _change_to(self, state: Pass) -> None:
        self._latest, current = state.settings, self._settings
        for setting, values in state.settings:
            if current.get(setting) != values:
                current[setting] = values
                self._batch.call(*setting, *values)
        if len(state.samplers) == 1 < self.tmus.number:
            self._set(("grTexCombine", 1), (*_ZERO, *_ZERO, False, False))
            if self.tmus.share_palette:  # TMU 0's texture may replace the palette, so TMU 1's must be bound again.
                self._bound[1] = None

    def _set(self, setting: Setting, values: Values) -> None:
        if self._settings.get(setting) != values:
            self._settings[setting] = values
            self._batch.call(*setting, *values)
