"""A card with its screen open, and what a Python program expects of one besides Glide's own calls."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.api import constants as gr
from glide.api import stream
from glide.card.arrays import as_bytes, as_numbers, describe
from glide.card.buffers import BufferAccess
from glide.card.calls.arguments import Vertices, as_float, as_integer
from glide.card.calls.glide2 import Glide2
from glide.card.calls.glide3 import Glide3
from glide.card.fog import as_fog_table
from glide.card.geometry import as_vertex_rows, triangle_batches
from glide.card.residency import TextureResidency
from glide.card.textures.texture import Texture
from glide.errors import UsageError
from glide.files import StrPath
from hw.cards import CardSpec, MipRule
from hw.frame import Frame

Color: TypeAlias = int | Sequence[float] | NDArray[Any]
"""0xRRGGBB, or red, green and blue as integers to 255 or floats to 1."""

SCREEN_SIZES = ((512, 256), (512, 384), (640, 400), (640, 480), (800, 600), (856, 480), (960, 720))


class BaseCard(TextureResidency, BufferAccess):
    """What `Card` and `Card3` share."""

    def __init__(
        self,
        width: int = 640,
        height: int = 480,
        *,
        card: CardSpec | str | None = None,
        mip_rule: MipRule | str | None = None,
        gamma: float = 1.7,
        threads: int | None = None,
        record: StrPath | None = None,
        title: str | None = None,
    ) -> None:
        name = type(self).__name__
        if (width, height) not in SCREEN_SIZES:
            sizes = ", ".join("{}x{}".format(*size) for size in SCREEN_SIZES)
            raise UsageError(f"{name}: width and height must be one of {sizes}, not {width!r}x{height!r}")
        if not as_float(f"{name}: gamma", gamma) > 0:
            raise UsageError(f"{name}: gamma must be above 0, not {gamma}")
        self._resolution, self._gamma = gr.Resolution[f"RESOLUTION_{width:.0f}x{height:.0f}"], gamma
        super().__init__(card=card, mip_rule=mip_rule, threads=threads, record=record, title=title)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.width}x{self.height}{', closed' if self._closed else ''}>"

    def clear(self, color: Color = 0, alpha: int = 0, depth: int = 0xFFFF) -> None:
        """Fill the clip window. The default depth is the farthest under Glide's default test, `GR_CMP_LESS`."""
        self._call(
            "grBufferClear",
            _packed(color, "clear: color"),
            as_integer("clear: alpha", range(1 << 8), None, alpha),
            as_integer("clear: depth", range(1 << 16), None, depth),
        )

    def swap(self) -> Frame:
        """Show what was drawn, and return it."""
        self._call("grBufferSwap", 1)
        return self.frame

    def shade(
        self, texture: Texture | None = None, second: Texture | None = None, *, bilinear: bool = True, wrap: bool = True
    ) -> None:
        """Colour later triangles by their vertices' colour and alpha, times a texture's, times a second texture's.

        The second, such as a lightmap, is on TMU 1 and goes by the vertices' `st1`. Mip-maps are used where there
        are any. For any other mix, `bind` the textures and call `grColorCombine` and `grTexCombine`.
        """
        for name, value in (("texture", texture), ("second", second)):
            if not isinstance(value, Texture | None):
                raise UsageError(f"shade: {name} must be a glide.Texture, not {describe(value)}")
        if second and not texture:
            raise UsageError("shade: second needs a first texture")
        alone = gr.CombineFunction.LOCAL, gr.CombineFactor.NONE
        product = gr.CombineFunction.SCALE_OTHER, gr.CombineFactor.LOCAL
        filter = gr.TextureFilter.BILINEAR if bilinear else gr.TextureFilter.POINT_SAMPLED
        clamp = int(gr.TextureClamp.WRAP if wrap else gr.TextureClamp.CLAMP)
        for tmu, layer, mix in ((0, texture, product if second else alone), (1, second, alone)):
            if layer:
                self.bind(layer, tmu)
                self.grTexCombine(tmu, *mix, *mix, False, False)
                self.grTexFilterMode(tmu, filter, filter)
                self._call("grTexClampMode", tmu, clamp, clamp)
                self._call("grTexMipMapMode", tmu, gr.MipMapMode.NEAREST, False)
        if second and self.api == 2:
            self._call("grHints", gr.Hint.STWHINT, gr.StwHint.ST_DIFF_TMU1)
        other = gr.CombineOther.TEXTURE if texture else gr.CombineOther.NONE
        for combine in (self.grColorCombine, self.grAlphaCombine):
            combine(*(product if texture else alone), gr.CombineLocal.ITERATED, other, False)

    def fog(
        self,
        color: Color | None,
        *,
        density: float | None = None,
        near: float | None = None,
        far: float | None = None,
        table: ArrayLike | None = None,
    ) -> None:
        """Fade later triangles to a colour by their distance w, or with None stop doing so.

        Give a `density` for exponential fog, `near` and `far` for linear fog, or a `table` with an entry for each of
        `FOG_DISTANCES`, as integers to 255 or floats to 1.
        """
        if color is None:
            self._call("grFogMode", int(gr.FogMode.DISABLE))
            return
        packed = _packed(color, "fog: color")
        if density is not None and (near, far) == (None, None) and table is None:
            if not as_float("fog: density", density) > 0:
                raise UsageError(f"fog: density must be above 0, not {density}")
            table = self.guFogGenerateExp(density)
        elif density is None and far is not None and table is None:
            if not as_float("fog: near", near or 0) < as_float("fog: far", far):
                raise UsageError(f"fog: far must be beyond near, which is {near or 0}, not {far}")
            table = self.guFogGenerateLinear(near or 0, far)
        elif table is None or (density, near, far) != (None, None, None):
            raise UsageError("fog: give one of density, near and far, or table")
        self.grFogTable(as_fog_table(table, "fog: table"))
        self.grFogColorValue(packed)
        self._call("grFogMode", int(gr.FogMode.WITH_TABLE))  # Glide 3's WITH_TABLE_ON_W is the same number.

    def _open(self) -> None:
        self.grGlideInit()
        self.grSstSelect(0)
        self._call(
            "grSstWinOpen",
            0,
            self._resolution,
            gr.Refresh.REFRESH_60Hz,
            gr.ColorFormat.ARGB,
            gr.Origin.UPPER_LEFT,
            2,
            1,
        )


class Card(BaseCard, Glide2):
    """A Voodoo Graphics card under Glide 2, with its screen open: ARGB colours, and the origin at the upper left.

    The state is Glide's own after `grSstWinOpen`, whose gamma is 1.7; with `gamma=1` the monitor shows colours as they
    are drawn. `threads` is how many draw, and never changes a picture. `record` names a trace to write.
    """

    def draw(self, vertices: Vertices, indices: ArrayLike | None = None) -> None:
        """Draw many triangles, just as one `grDrawTriangle` each would.

        `vertices` is an array of `VERTEX` or of 15 numbers a vertex, or a list of `GrVertex`. Each three make a
        triangle; or each three of `indices` do, counting through the vertices in order.
        """
        rows = as_vertex_rows(vertices, "draw: vertices").reshape(-1, len(stream.VERTEX_FIELDS))
        for batch in triangle_batches(rows, indices):
            self._send(stream.encode_triangles(batch))

    def _open(self) -> None:
        super()._open()
        self.grGammaCorrectionValue(self._gamma)


class Card3(BaseCard, Glide3):
    """The same as `Card`, under Glide 3. Its vertex layout starts as that of `VERTEX`."""

    def draw(self, vertices: ArrayLike, indices: ArrayLike | None = None) -> None:
        """Draw many triangles, as `grDrawVertexArrayContiguous` would.

        `vertices` is in the layout in force: a structured array, or numbers with one vertex along the last axis.
        Each three make a triangle; or each three of `indices` do, counting through the vertices in order.
        """
        if isinstance(vertices, np.ndarray) and vertices.dtype.names:
            rows = vertices.reshape(-1, 1)
        else:
            numbers = as_numbers(vertices, "draw: vertices").astype(np.float32, copy=False)
            if numbers.ndim < 2 or numbers.shape[-1] < 2:
                raise UsageError(f"draw: vertices must have one vertex along its last axis, not shape {numbers.shape}")
            rows = numbers.reshape(-1, numbers.shape[-1])
        for batch in triangle_batches(rows, indices):
            self.grDrawVertexArrayContiguous(gr.Primitive.TRIANGLES, len(batch), batch, batch[0].nbytes)

    def _open(self) -> None:
        super()._open()
        self.guGammaCorrectionRGB(*[self._gamma] * 3)
        fields = {"XY": "x", "RGB": "r", "Z": "ooz", "A": "a", "Q": "oow", "ST0": "sow0", "ST1": "sow1"}
        for parameter, field in fields.items():
            offset = 4 * stream.VERTEX_FIELDS.index(field)
            self.grVertexLayout(gr.VertexParameter[parameter], offset, gr.ParameterMode.ENABLE)


def _packed(color: Color, where: str) -> int:
    if isinstance(color, int | np.integer):
        return as_integer(where, range(1 << 32), None, color)
    channels = as_bytes(color, where)
    if channels.shape != (3,):
        raise UsageError(f"{where} must be 0xRRGGBB or (red, green, blue), not {describe(color)}")
    return int.from_bytes(channels.tobytes(), "big")
