"""A scene's world palette, and finding true-colour texels in it (docs/reference/scene.md §5)."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from glide.errors import AssetError
from glide.scene.arrays import Array, Bytes, Mask
from glide.scene.assets.files import AssetFile
from glide.scene.assets.pictures import Picture, palette_of
from glide.scene.description.values import ImageSource

_RAW_SUFFIXES = (".col", ".pal", ".act")
_RAW_HEADERS = {768: 0, 772: 0, 776: 8}  # A file's length gives the bytes before its colours.
_SWATCHES = 16


class WorldPalette:
    def __init__(self, source: ImageSource) -> None:
        given = _read_colors(source)
        self.colors: Bytes = given & np.uint8(0xFC)
        """The palette as it is drawn: with six bits a channel, and with entry 0 black."""
        self.colors[0] = 0
        # Entry 0 comes last, so that a texel takes it only if no other entry has its colour.
        order = np.roll(np.arange(256), -1)
        words = _words(np.stack([given[order], self.colors[order]], axis=1).reshape(-1, 3))
        self._words, firsts = np.unique(words, return_index=True)
        self._entries = order[firsts // 2].astype(np.uint8)

    def indices(self, rgb: Bytes, holes: Mask | None = None) -> Bytes | None:
        """The entry of each colour, with 0 in the holes, or None unless all the others are in the palette."""
        words = _words(rgb)
        places = np.searchsorted(self._words, words).clip(max=len(self._words) - 1)
        is_hole = np.zeros(words.shape, bool) if holes is None else holes
        if not ((self._words[places] == words) | is_hole).all():
            return None
        return np.where(is_hole, np.uint8(0), self._entries[places])

    def solid_color(self, color: tuple[int, int, int]) -> tuple[int, ...]:
        """A colour as the palette draws it, if the palette has it."""
        entry = self.indices(np.array([color], np.uint8))
        return color if entry is None else tuple(self.colors[entry[0]].tolist())


def _words(rgb: Bytes) -> Array:
    return np.asarray(rgb[..., 0].astype(np.uint32) << 16 | rgb[..., 1].astype(np.uint32) << 8 | rgb[..., 2])


def _read_colors(source: ImageSource) -> Bytes:
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in _RAW_SUFFIXES:
        data = AssetFile.chosen(source).read(1 << 20)
        if len(data) not in _RAW_HEADERS:
            raise AssetError(
                f"palette: {source} has {len(data):,} bytes, but 256 colours take 768, or 776 in a .col file"
            )
        return np.frombuffer(data, np.uint8, 768, _RAW_HEADERS[len(data)]).reshape(256, 3)
    picture = Picture.of(source)
    image = picture.image()
    if image.mode in ("P", "PA"):
        return palette_of(image)
    if (swatches := _swatches(image)) is None:
        raise AssetError(f"palette: {picture.name} must be an indexed image, or a grid of 16x16 plain swatches")
    return swatches


def _swatches(image: Image.Image) -> Bytes | None:
    if image.width % _SWATCHES or image.height % _SWATCHES:
        return None
    cells = np.asarray(image.convert("RGB")).reshape(_SWATCHES, image.height // _SWATCHES, _SWATCHES, -1, 3)
    return cells[:, 0, :, 0].reshape(256, 3) if (cells == cells[:, :1, :, :1]).all() else None
