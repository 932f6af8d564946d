"""A card with its screen open, and what a Python program expects of one besides Glide's own calls."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.api import constants as gr
from glide.api import stream
from glide.card.arrays import as_bytes, as_integers, as_numbers, check_range, describe
from glide.card.calls.arguments import as_float, as_integer
from glide.card.calls.glide2 import Glide2
from glide.card.calls.glide3 import Glide3
from glide.card.calls.locks import BUFFER_NAMES
from glide.card.fog import as_fog_table
from glide.card.geometry import as_vertex_rows
from glide.card.residency import TextureResidency
from glide.card.textures.texture import Texture
from glide.errors import UsageError
from glide.files import StrPath
from hw.chip import BufferName
from hw.frame import Frame

Color: TypeAlias = int | Sequence[float] | NDArray[Any]
"""0xRRGGBB, or red, green and blue as integers to 255 or floats to 1."""

SCREEN_SIZES = ((512, 256), (512, 384), (640, 400), (640, 480), (800, 600), (856, 480), (960, 720))

_BATCH_TRIANGLES = 1024  # Their records stay in the cache between being made and being run.


class BaseCard(TextureResidency):
    """What `Card` and `Card3` share."""

    def __init__(
        self,
        width: int = 640,
        height: int = 480,
        *,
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
        self._screen = gr.Resolution[f"RESOLUTION_{width:.0f}x{height:.0f}"], gamma
        super().__init__(threads=threads, record=record, title=title)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.width}x{self.height}{', closed' if self._closed else ''}>"

    @property
    def width(self) -> int:
        return self.chip.size[0]

    @property
    def height(self) -> int:
        return self.chip.size[1]

    @property
    def front(self) -> NDArray[np.uint16]:
        """A read-only copy of the buffer that is shown, as RGB565."""
        return self._copy("front")

    @property
    def back(self) -> NDArray[np.uint16]:
        """A read-only copy of the buffer that is being drawn, as RGB565."""
        return self._copy("back")

    @property
    def aux(self) -> NDArray[np.uint16]:
        """A read-only copy of the depth or alpha buffer."""
        return self._copy("aux")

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

    def read(
        self, buffer: BufferName = "back", x: int = 0, y: int = 0, width: int | None = None, height: int | None = None
    ) -> NDArray[np.uint16]:
        """A copy of a rectangle of a buffer, top row first. It runs to the screen's edges unless told otherwise."""
        _buffer(buffer, "read: buffer")
        x = as_integer("read: x", range(self.width + 1), None, x)
        y = as_integer("read: y", range(self.height + 1), None, y)
        across, down = self.width - x, self.height - y
        width = across if width is None else as_integer("read: width", range(across + 1), None, width)
        height = down if height is None else as_integer("read: height", range(down + 1), None, height)
        self._flush_stores()
        return np.ascontiguousarray(self.chip.buffer(buffer)[y : y + height, x : x + width])

    def write(self, pixels: ArrayLike, x: int = 0, y: int = 0, buffer: BufferName = "back") -> None:
        """Copy a picture into a buffer, past every test and mask. What falls off the screen is left out.

        A (height, width) array holds RGB565 words or depths, which are stored exactly. A (height, width, 3 or 4)
        array holds RGB or RGBA, which is dithered as triangles are.
        """
        target = _buffer(buffer, "write: buffer")
        x, y = (as_integer(f"write: {name}", range(-(1 << 31), 1 << 31), None, at) for name, at in (("x", x), ("y", y)))
        array = as_numbers(pixels, "write: pixels")
        words: NDArray[np.uint16] | NDArray[np.uint32]
        if array.ndim == 2:
            words = as_integers(array, np.uint16, "write: pixels")
            format = gr.LfbSourceFormat.ZA16 if buffer == "aux" else gr.LfbSourceFormat.FMT_565
        elif array.ndim == 3 and array.shape[2] in (3, 4) and buffer != "aux":
            words = _argb_words(as_bytes(array, "write: pixels"))
            format = gr.LfbSourceFormat.FMT_888 if array.shape[2] == 3 else gr.LfbSourceFormat.FMT_8888
        else:
            shapes = "(height, width)" + ("" if buffer == "aux" else " or (height, width, 3 or 4)")
            raise UsageError(f"write: pixels must have shape {shapes}, not {array.shape}")
        if self._driver.write_lock:
            raise UsageError("write: a write lock is held. Store through its array, or release it first.")

        words = words[max(-y, 0) : max(self.height - y, 0), max(-x, 0) : max(self.width - x, 0)]
        if words.size:
            height, width = words.shape
            region = target, max(x, 0), max(y, 0), format, width, height, *([False] if self.api == 3 else [])
            with self._plain_stores(dither=array.ndim == 3):
                self._call("grLfbWriteRegion", *region, width * words.itemsize, words)

    @contextmanager
    def lock_for_reading(self, buffer: BufferName = "back") -> Iterator[NDArray[np.uint16]]:
        """A read-only array that follows a buffer, top row first, for the length of a block."""
        with self._lock(gr.Lock.READ_ONLY, _buffer(buffer, "lock_for_reading: buffer")) as pixels:
            yield pixels

    @contextmanager
    def lock_for_writing(
        self,
        buffer: BufferName = "back",
        mode: gr.LfbWriteMode | int = gr.LfbWriteMode.ANY,
        *,
        pixel_pipeline: bool = False,
    ) -> Iterator[NDArray[Any]]:
        """An array whose stores go to a buffer, top row first, for the length of a block.

        By default it holds the buffer's own RGB565 words or depths, and stores are exact; for that, dither is off in
        the block, and the drawing state is put back after it. With another `mode`, or through the pixel pipeline,
        the array is only for storing, and holds -1 where nothing has been stored.
        """
        target = _buffer(buffer, "lock_for_writing: buffer")
        with ExitStack() as stack:
            if mode == gr.LfbWriteMode.ANY and not pixel_pipeline and not self._driver.write_lock:
                stack.enter_context(self._plain_stores(dither=False))
            yield stack.enter_context(self._lock(gr.Lock.WRITE_ONLY, target, mode, pixel_pipeline))

    def _open(self) -> None:
        resolution, _ = self._screen
        self.grGlideInit()
        self.grSstSelect(0)
        self._call(
            "grSstWinOpen", 0, resolution, gr.Refresh.REFRESH_60Hz, gr.ColorFormat.ARGB, gr.Origin.UPPER_LEFT, 2, 1
        )

    def _copy(self, buffer: BufferName) -> NDArray[np.uint16]:
        pixels = self.read(buffer)
        pixels.flags.writeable = False  # A store into it would look as if it drew.
        return pixels

    @contextmanager
    def _lock(
        self, kind: gr.Lock, buffer: gr.Buffer, mode: int = gr.LfbWriteMode.ANY, pixel_pipeline: bool = False
    ) -> Iterator[NDArray[Any]]:
        info = self.grLfbLock(kind, buffer, mode, gr.Origin.UPPER_LEFT, pixel_pipeline)
        try:
            yield info.lfbPtr
        finally:
            self.grLfbUnlock(kind, buffer)

    @contextmanager
    def _plain_stores(self, dither: bool) -> Iterator[None]:
        """Stores are ARGB and unswizzled. Dither would move some RGB565 words by a step."""
        with self.saved_state():
            self.grLfbWriteColorFormat(gr.ColorFormat.ARGB)
            self.grLfbWriteColorSwizzle(False, False)
            if not dither:
                self.grDitherMode(gr.DitherMode.DISABLE)
            yield


class Card(BaseCard, Glide2):
    """A Voodoo Graphics card under Glide 2, with its screen open: ARGB colours, and the origin at the upper left.

    The state is Glide's own after `grSstWinOpen`, whose gamma is 1.7; with `gamma=1` the monitor shows colours as they
    are drawn. `threads` is how many draw, and never changes a picture. `record` names a trace to write.
    """

    def draw(self, vertices: ArrayLike, indices: ArrayLike | None = None) -> None:
        """Draw many triangles, just as one `grDrawTriangle` each would.

        `vertices` is an array of `VERTEX`, or of 15 numbers a vertex. Each three make a triangle; or each three of
        `indices` do, counting through the vertices in order.
        """
        rows = as_vertex_rows(vertices, "draw: vertices").reshape(-1, len(stream.VERTEX_FIELDS))
        corners = _corners(len(rows), indices)
        if not self._driver.is_open:
            raise UsageError("draw: no screen is open")
        step = 3 * _BATCH_TRIANGLES
        for start in range(0, len(rows if corners is None else corners), step):
            batch = rows[start : start + step] if corners is None else rows.take(corners[start : start + step], axis=0)
            self._send(stream.encode_triangles(batch))

    def _open(self) -> None:
        super()._open()
        self.grGammaCorrectionValue(self._screen[1])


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
        corners = _corners(len(rows), indices)
        step = 3 * _BATCH_TRIANGLES
        for start in range(0, len(rows if corners is None else corners), step):
            batch = rows[start : start + step] if corners is None else rows.take(corners[start : start + step], axis=0)
            self.grDrawVertexArrayContiguous(gr.Primitive.TRIANGLES, len(batch), batch, batch[0].nbytes)

    def _open(self) -> None:
        super()._open()
        self.guGammaCorrectionRGB(*[self._screen[1]] * 3)
        fields = {"XY": "x", "RGB": "r", "Z": "ooz", "A": "a", "Q": "oow", "ST0": "sow0", "ST1": "sow1"}
        for parameter, field in fields.items():
            offset = 4 * stream.VERTEX_FIELDS.index(field)
            self.grVertexLayout(gr.VertexParameter[parameter], offset, gr.ParameterMode.ENABLE)


def _corners(count: int, indices: ArrayLike | None) -> NDArray[np.intp] | None:
    """The indices in one row, if there are any, once it is clear that they or the vertices make whole triangles."""
    corners = None if indices is None else as_integers(indices, np.intp, "draw: indices").ravel()
    name, length = ("vertices", count) if corners is None else ("indices", len(corners))
    if length % 3:
        raise UsageError(f"draw: {name} must come in threes, but there are {length}")
    if corners is not None:
        check_range(corners, 0, count - 1, "draw: indices")
    return corners


def _packed(color: Color, where: str) -> int:
    if isinstance(color, int | np.integer):
        return as_integer(where, range(1 << 32), None, color)
    channels = as_bytes(color, where)
    if channels.shape != (3,):
        raise UsageError(f"{where} must be 0xRRGGBB or (red, green, blue), not {describe(color)}")
    return int.from_bytes(channels.tobytes(), "big")


def _argb_words(pixels: NDArray[np.uint8]) -> NDArray[np.uint32]:
    bgra = np.zeros((*pixels.shape[:2], 4), np.uint8)
    for source, target in enumerate((2, 1, 0, 3)[: pixels.shape[2]]):
        bgra[..., target] = pixels[..., source]
    return bgra.view(np.uint32)[..., 0]


def _buffer(name: BufferName, where: str) -> gr.Buffer:
    if name not in BUFFER_NAMES:
        raise UsageError(f"{where} must be 'front', 'back' or 'aux', not {describe(name)}")
    return gr.Buffer(BUFFER_NAMES.index(name))
