"""A card with its screen open, and what a Python program expects of one besides Glide's own calls."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from glide.api import constants as gr
from glide.api import stream
from glide.card import buffers, shading
from glide.card.arrays import as_numbers
from glide.card.batch import Batch
from glide.card.calls.arguments import Vertices, as_float, as_integer
from glide.card.calls.glide2 import Glide2
from glide.card.calls.glide3 import Glide3
from glide.card.calls.library import start_recording, start_session
from glide.card.colors import Color, pack_color
from glide.card.fog import fog_table
from glide.card.geometry import triangle_batches, triangle_records
from glide.card.screens import open_screen
from glide.card.texture_cache import TextureCache
from glide.card.textures.texture import Texture
from glide.errors import UsageError
from glide.files import StrPath
from hw.cards import CardSpec, Extension, MipRule
from hw.chip import BufferName
from hw.frame import Frame


class CardMethods:
    """What `Card` and `Card3` add to Glide. These methods reach the card only through its session."""

    api: ClassVar[int]

    def __init__(
        self,
        width: int = 640,
        height: int = 480,
        *,
        card: CardSpec | str | None = None,
        mip_rule: MipRule | str | None = None,
        aux: bool = True,
        gamma: float | None = None,
        threads: int | None = None,
        record: StrPath | None = None,
        title: str | None = None,
    ) -> None:
        name = type(self).__name__
        if gamma is not None and not as_float(f"{name}: gamma", gamma) > 0:
            raise UsageError(f"{name}: gamma must be above 0, not {gamma}")
        session = self._session = start_session(name, self.api, card, mip_rule, threads)
        with session.closing_on_error():
            self._textures = session.texture_listener = TextureCache(self.api, session.card)
            open_screen(session, name, width, height, bool(aux))
            self._set_up(gamma)
            session.end_opening()
            if record is not None:
                start_recording(session, record, title, live=True)

    def __repr__(self) -> str:
        state = ", closed" if self._session.is_closed else ""
        return f"<{type(self).__name__} {self.width}x{self.height} on {self._session.card.title}{state}>"

    @property
    def width(self) -> int:
        return self._session.size()[0]

    @property
    def height(self) -> int:
        return self._session.size()[1]

    def clear(self, color: Color = 0, alpha: int = 0, depth: int = 0xFFFF) -> None:
        """Fill the clip window. The default depth is the farthest under Glide's default test, `GR_CMP_LESS`."""
        self._session.call(
            "grBufferClear",
            pack_color(color, "clear: color"),
            as_integer("clear: alpha", range(1 << 8), None, alpha),
            as_integer("clear: depth", range(1 << 16), None, depth),
        )

    def swap(self) -> Frame:
        """Show what was drawn, and return it."""
        with self._session.chip.lock:
            self._session.call("grBufferSwap", 1)
            return self._session.frame()

    def bind(
        self,
        texture: Texture,
        tmu: gr.Tmu | int = 0,
        palette: ArrayLike | None = None,
        levels: gr.LevelMask | int = gr.LevelMask.BOTH,
    ) -> None:
        """Make a TMU sample a texture, with its own palette or the one given. Filters and combine units stay as set.

        The texture is downloaded unless it is still there. When memory is full, those that were bound longest ago
        make way. Memory that the program has used through Glide's own calls is left alone.
        """
        shading.bind(self._session, self._textures, texture, tmu, palette, levels)

    def shade(
        self,
        texture: Texture | None = None,
        second: Texture | None = None,
        *,
        bilinear: bool = True,
        wrap: bool = True,
        mirror: bool = False,
    ) -> None:
        """Colour later triangles by their vertices' colour and alpha, times a texture's, times a second texture's.

        The second, such as a lightmap, is on TMU 1 and uses the vertices' `st1`. Mip-maps are used where there are any.
        With `mirror`, every second repeat runs backwards, on a card that has TEXMIRROR. For any other mix, `bind` the
        textures and call `grColorCombine` and `grTexCombine`.
        """
        shading.shade(self._session, self._textures, texture, second, bilinear, wrap, mirror)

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
        session = self._session
        if color is None:
            session.call("grFogMode", int(gr.FogMode.DISABLE))
            return
        packed = pack_color(color, "fog: color")
        with session.chip.lock:
            session.call("grFogTable", fog_table(session, density, near, far, table))
            session.call("grFogColorValue", packed)
            session.call("grFogMode", int(gr.FogMode.WITH_TABLE))  # Glide 3's WITH_TABLE_ON_W is the same number.

    def chroma_key(self, color: Color | None, up_to: Color | None = None) -> None:
        """Drop the pixels whose texture has a colour, or with None stop doing so.

        With `up_to`, drop those whose red, green and blue all lie from `color` to it. That needs CHROMARANGE.
        """
        session = self._session
        low = None if color is None else pack_color(color, "chroma_key: color")
        high = None if up_to is None else pack_color(up_to, "chroma_key: up_to")
        if high is not None:
            if low is None:
                raise UsageError("chroma_key: up_to needs a color")
            shading.require(session, Extension.CHROMARANGE, "chroma_key: up_to")
        with session.chip.lock:
            session.call("grChromakeyMode", int(low is not None))
            if shading.has(session, Extension.CHROMARANGE):
                session.call("grChromaRangeModeExt", int(high is not None))
            if high is not None:
                session.call("grChromaRangeExt", low, high, 0)
            elif low is not None:
                session.call("grChromakeyValue", low)

    @property
    def front(self) -> NDArray[np.uint16]:
        """A read-only copy of the buffer that is shown, as RGB565."""
        return buffers.read_only_copy(self._session, "front")

    @property
    def back(self) -> NDArray[np.uint16]:
        """A read-only copy of the buffer that is being drawn, as RGB565."""
        return buffers.read_only_copy(self._session, "back")

    @property
    def aux(self) -> NDArray[np.uint16]:
        """A read-only copy of the depth or alpha buffer."""
        return buffers.read_only_copy(self._session, "aux")

    def read(
        self, buffer: BufferName = "back", x: int = 0, y: int = 0, width: int | None = None, height: int | None = None
    ) -> NDArray[np.uint16]:
        """A copy of a rectangle of a buffer, top row first. It runs to the screen's edges unless told otherwise."""
        return buffers.read(self._session, buffer, x, y, width, height)

    def write(self, pixels: ArrayLike | Image.Image, x: int = 0, y: int = 0, buffer: BufferName = "back") -> None:
        """Copy a picture into a buffer, past every test and mask. What falls off the screen is left out.

        A (height, width) array holds RGB565 words or depths, which are stored exactly. A Pillow image, a
        (height, width, 3 or 4) array of RGB or RGBA, or a `uint8` array of greys is dithered as triangles are.
        """
        buffers.write(self._session, pixels, x, y, buffer)

    def lock_for_reading(self, buffer: BufferName = "back") -> AbstractContextManager[NDArray[np.uint16]]:
        """A read-only array that follows a buffer, top row first, for the length of a block."""
        return buffers.lock_for_reading(self._session, buffer)

    def lock_for_writing(
        self,
        buffer: BufferName = "back",
        mode: gr.LfbWriteMode | int = gr.LfbWriteMode.ANY,
        *,
        pixel_pipeline: bool = False,
    ) -> AbstractContextManager[NDArray[Any]]:
        """An array whose stores go to a buffer, top row first, for the length of a block.

        By default it holds the buffer's own RGB565 words or depths, and stores are exact. For that, dither is off in
        the block, and the drawing state is put back after it. With another `mode`, or through the pixel pipeline,
        the array is only for storing, and holds -1 where nothing has been stored.
        """
        return buffers.lock_for_writing(self._session, buffer, mode, pixel_pipeline)

    def _set_up(self, gamma: float | None) -> None:
        """Make the calls that follow the opening of the screen."""
        raise NotImplementedError


class Card(CardMethods, Glide2):
    """A card under Glide 2, with its screen open: ARGB colours, and the origin at the upper left.

    `card` and `mip_rule` choose the card. Without `aux` there is no depth buffer, so a larger screen may fit. The state
    is Glide's own after `grSstWinOpen`, and so is the default `gamma`. With `gamma=1` the monitor shows colours as they
    are drawn. `threads` is the number that draw, and never changes a picture. `record` names a trace to write.
    """

    def draw(self, vertices: Vertices, indices: ArrayLike | None = None) -> None:
        """Draw many triangles, just as one `grDrawTriangle` each would.

        `vertices` is an array of `VERTEX` or of 15 numbers a vertex, or a list of `GrVertex`. Each three make a
        triangle, or else each three of `indices`, which count through the vertices in order.
        """
        with self._session.chip.lock:
            for records in triangle_records(vertices, indices):
                self._session.send(records)

    @contextmanager
    def batch(self) -> Iterator[Batch]:
        """A faster way to make many small draws. Its `call`, `bind` and `draw` are collected, and made in order.

        Other threads wait until the block ends. Within it, `flush` the batch before any call on the card itself.
        """
        batch = Batch(self._session, self._textures)
        with self._session.chip.lock:
            try:
                yield batch
            finally:
                batch.flush()

    def _set_up(self, gamma: float | None) -> None:
        if gamma is not None:
            self.grGammaCorrectionValue(gamma)


class Card3(CardMethods, Glide3):
    """The same as `Card`, under Glide 3. Its vertex layout starts as that of `VERTEX`."""

    def draw(self, vertices: ArrayLike, indices: ArrayLike | None = None) -> None:
        """Draw many triangles, as `grDrawVertexArrayContiguous` would.

        `vertices` is in the current layout: a structured array, or numbers with one vertex along the last axis. Each
        three make a triangle, or else each three of `indices`, which count through the vertices in order.
        """
        if isinstance(vertices, np.ndarray) and vertices.dtype.names:
            rows = vertices.reshape(-1, 1)
        else:
            numbers = as_numbers(vertices, "draw: vertices").astype(np.float32, copy=False)
            if numbers.ndim < 2 or numbers.shape[-1] < 2:
                raise UsageError(f"draw: vertices must have one vertex along its last axis, not shape {numbers.shape}")
            rows = numbers.reshape(-1, numbers.shape[-1])
        with self._session.chip.lock:
            for batch in triangle_batches(rows, indices):
                self.grDrawVertexArrayContiguous(gr.Primitive.TRIANGLES, len(batch), batch, batch[0].nbytes)

    def _set_up(self, gamma: float | None) -> None:
        if gamma is not None:
            self.guGammaCorrectionRGB(gamma, gamma, gamma)
        fields = {"XY": "x", "RGB": "r", "Z": "ooz", "A": "a", "Q": "oow", "ST0": "sow0", "ST1": "sow1"}
        for parameter, field in fields.items():
            offset = 4 * stream.VERTEX_FIELDS.index(field)
            self.grVertexLayout(gr.VertexParameter[parameter], offset, gr.ParameterMode.ENABLE)
