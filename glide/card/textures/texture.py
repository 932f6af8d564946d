"""A mip-map chain in one of the card's formats."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from glide.api.constants import TextureFormat, TextureTable3
from glide.card.arrays import as_integers, describe
from glide.card.textures import fitting, formats, images, three_df
from glide.card.textures.formats import LAYOUTS, NCC_FORMATS, PALETTE_FORMATS, Texels
from glide.card.textures.ncc import GuNccTable
from glide.card.textures.palette import as_palette, fit_chain_palette, palette_words
from glide.errors import UsageError
from glide.files import StrPath
from glide.images import read_image

_ALPHA_PALETTE_BITS = 6


class Table(NamedTuple):
    """A palette or an NCC table, as `grTexDownloadTable` takes it."""

    data: bytes
    is_ncc: bool = False
    has_alpha: bool = False

    @classmethod
    def of_palette(cls, palette: NDArray[np.uint8]) -> Self:
        return cls(palette_words(palette).tobytes(), has_alpha=palette.shape[1] == 4)

    @property
    def kind(self) -> TextureTable3:
        if self.is_ncc:
            return TextureTable3.NCC0
        return TextureTable3.PALETTE_6666_EXT if self.has_alpha else TextureTable3.PALETTE


def palette_for(format: TextureFormat, palette: ArrayLike, where: str) -> NDArray[np.uint8]:
    """A palette as a TMU sees it. One with alpha has only six bits for each channel."""
    if format not in PALETTE_FORMATS:
        raise UsageError(f"{where} is of no use for {format.name}")
    colors = as_palette(palette, where)
    if colors.shape[1] == 3:
        return colors
    if format is not TextureFormat.P_8:
        raise UsageError(f"{where} can have alpha only for P_8, since the texels of {format.name} have their own")
    return as_palette(formats.round_to_bits(colors, _ALPHA_PALETTE_BITS), where)


class Texture:
    """A picture, converted for a TMU. It never changes, and any number of cards can use it.

    `image` is a file, a Pillow image, or an array of shape (height, width) or (height, width, channels): grey, grey
    and alpha, RGB or RGBA, as integers to 255 or floats to 1. It is resized to the nearest shape that the card takes.
    Without a `format`, the one that loses least is chosen. A `palette` or `ncc` table is fitted if the format needs
    one and none is given. A .3df file keeps its own levels, and its format unless told otherwise.
    """

    format: TextureFormat
    texels: tuple[Texels, ...]
    """Each level as a (row, column) array, largest first."""
    palette: NDArray[np.uint8] | None
    """256 rows of RGB, for `P_8` and `AP_88`. Those of `P_8` may be RGBA, on a card that has PALETTE6666."""
    ncc: GuNccTable | None
    """The table of `YIQ_422` and `AYIQ_8422`."""
    typed_table: Table | None
    """Whichever of those two it has."""

    def __init__(
        self,
        image: StrPath | Image.Image | ArrayLike,
        format: TextureFormat | str | None = None,
        *,
        mipmaps: bool = True,
        palette: ArrayLike | None = None,
        ncc: GuNccTable | None = None,
    ) -> None:
        chosen = None if format is None else formats.as_format(format, "Texture: format")
        if isinstance(image, str | os.PathLike) and os.fspath(image).lower().endswith(".3df"):
            file = three_df.open_3df(image)
            self._set_format(file.format, *three_df.tables_of(file), "Texture")
            self._set_texels(three_df.levels_of(file)[: None if mipmaps else 1])
            if chosen not in (None, self.format) or palette is not None or ncc is not None:
                levels = [self.decode(level) for level in range(len(self.texels))]
                self._convert(levels, self.format if chosen is None else chosen, palette, ncc, "Texture")
            return
        source = read_image(image) if isinstance(image, str | os.PathLike) else image
        rgba = images.as_rgba(images.as_channels(source, "Texture: image"), chosen is TextureFormat.ALPHA_8)
        if chosen is None:
            indexed = palette is not None or (isinstance(source, Image.Image) and source.mode in ("P", "PA"))
            palette_has_alpha = palette is not None and as_palette(palette, "Texture: palette").shape[1] == 4
            chosen = TextureFormat.P_8 if palette_has_alpha else formats.best_format(rgba, indexed)
        rgba = fitting.resize(rgba, fitting.fit_size(rgba.shape[1], rgba.shape[0]))
        self._convert(fitting.mip_levels(rgba) if mipmaps else [rgba], chosen, palette, ncc, "Texture")

    @classmethod
    def from_levels(
        cls,
        levels: Sequence[Image.Image | ArrayLike],
        format: TextureFormat | str,
        palette: ArrayLike | None = None,
        ncc: GuNccTable | None = None,
    ) -> Self:
        """Convert mip-map levels of your own, largest first, without resizing them."""
        call = "Texture.from_levels"
        format = formats.as_format(format, f"{call}: format")
        pictures = [images.as_channels(level, f"{call}: levels[{n}]") for n, level in enumerate(levels)]
        _check_chain([picture.shape[:2] for picture in pictures], f"{call}: levels")
        texture = cls.__new__(cls)
        rgba = [images.as_rgba(picture, format is TextureFormat.ALPHA_8) for picture in pictures]
        texture._convert(rgba, format, palette, ncc, call)
        return texture

    @classmethod
    def from_texels(
        cls,
        texels: Sequence[ArrayLike],
        format: TextureFormat | str,
        palette: ArrayLike | None = None,
        ncc: GuNccTable | None = None,
    ) -> Self:
        """Take levels that are already in `format`, as (row, column) arrays of integers, largest first."""
        call = "Texture.from_texels"
        format = formats.as_format(format, f"{call}: format")
        dtype: Any = LAYOUTS[format].dtype
        levels = [as_integers(level, dtype, f"{call}: texels[{n}]").copy() for n, level in enumerate(texels)]
        _check_chain([level.shape for level in levels], f"{call}: texels")
        texture = cls.__new__(cls)
        texture._set_format(format, palette, ncc, call)
        texture._set_texels(levels)
        return texture

    @property
    def table(self) -> bytes | None:
        """Its palette or NCC table, as `grTexDownloadTable` takes it."""
        return self.typed_table.data if self.typed_table else None

    @property
    def width(self) -> int:
        return int(self.texels[0].shape[1])

    @property
    def height(self) -> int:
        return int(self.texels[0].shape[0])

    @property
    def st_scale(self) -> tuple[float, float]:
        """Glide's s and t at the corner opposite the first texel. The longer side always runs to 256."""
        longer = max(self.width, self.height)
        return 256 * self.width / longer, 256 * self.height / longer

    def decode(self, level: int = 0) -> NDArray[np.uint8]:
        """A level as a TMU sees it: (row, column, RGBA)."""
        if level not in range(len(self.texels)):
            raise UsageError(f"Texture.decode: level must be from 0 to {len(self.texels) - 1}, not {describe(level)}")
        return formats.decode(self.texels[level], self.format, self._colors)

    def __repr__(self) -> str:
        return f"<Texture {self.width}x{self.height} {self.format.name}, {len(self.texels)} levels>"

    def _repr_png_(self) -> bytes | None:
        return Image.fromarray(self.decode())._repr_png_()

    @property
    def _colors(self) -> NDArray[np.uint8] | None:
        return self.ncc.colors if self.ncc else self.palette

    def _convert(
        self,
        levels: list[NDArray[np.uint8]],
        format: TextureFormat,
        palette: ArrayLike | None,
        ncc: GuNccTable | None,
        call: str,
    ) -> None:
        if format in PALETTE_FORMATS and palette is None:
            palette = fit_chain_palette(levels)
        if format in NCC_FORMATS and ncc is None:
            ncc = GuNccTable.fit(np.concatenate([level[..., :3].reshape(-1, 3) for level in levels]))
        self._set_format(format, palette, ncc, call)
        self._set_texels([formats.encode(level, format, self._colors) for level in levels])

    def _set_format(self, format: TextureFormat, palette: ArrayLike | None, ncc: GuNccTable | None, call: str) -> None:
        for name, table, users in (("palette", palette, PALETTE_FORMATS), ("ncc", ncc, NCC_FORMATS)):
            if (table is None) == (format in users):
                raise UsageError(f"{call}: {name} is {'needed' if table is None else 'of no use'} for {format.name}")
        if not isinstance(ncc, GuNccTable | None):
            raise UsageError(f"{call}: ncc must be a GuNccTable, not {describe(ncc)}")
        self.format = format
        self.palette = None if palette is None else palette_for(format, palette, f"{call}: palette")
        self.ncc = ncc
        if self.palette is not None:
            self.typed_table = Table.of_palette(self.palette)
        else:
            self.typed_table = Table(bytes(ncc), is_ncc=True) if ncc else None

    def _set_texels(self, levels: list[Texels]) -> None:
        for level in levels:
            level.flags.writeable = False
        self.texels = tuple(levels)


def _check_chain(shapes: list[tuple[int, ...]], where: str) -> None:
    if not shapes or len(shapes[0]) != 2 or not all(shapes[0]):
        raise UsageError(f"{where} must be a list of one or more pictures, largest first")
    height, width = shapes[0]
    if fitting.fit_size(width, height) != (width, height):
        raise UsageError(
            f"{where}[0] is {width}x{height}, but sides must be powers of two up to {fitting.MAX_SIDE}, "
            f"within {fitting.MAX_ASPECT}:1"
        )
    for n, shape in enumerate(shapes[1:], 1):
        if shapes[n - 1] == (1, 1):
            raise UsageError(f"{where} must end at the level of one texel, which is number {n - 1}")
        expected = max(height >> n, 1), max(width >> n, 1)
        if shape != expected:
            raise UsageError(f"{where}[{n}] must have shape {expected}, half of the level before, not {shape}")
