"""Choosing up to 256 colours for a picture, and mapping it to them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from glide.card.arrays import as_bytes
from glide.errors import UsageError

PALETTE_SIZE = 256

_REFINEMENTS = 4
_SEED_COLORS = 4096
_CHUNK = 512  # Colours searched at once, which keeps their table of distances in the cache.


def as_palette(palette: ArrayLike, where: str) -> NDArray[np.uint8]:
    """A read-only copy with shape (256, 3). Spare entries repeat the first, so that no search prefers them."""
    colors = as_bytes(palette, where)
    if colors.ndim != 2 or colors.shape[1] != 3 or not 1 <= len(colors) <= PALETTE_SIZE:
        raise UsageError(f"{where} must be 1 to 256 rows of red, green and blue, but has shape {colors.shape}")
    full = np.concatenate([colors, colors[:1].repeat(PALETTE_SIZE - len(colors), axis=0)])
    full.flags.writeable = False
    return full


def palette_words(palette: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """Each colour as 0xRRGGBB, as `grTexDownloadTable` takes it."""
    return (palette @ np.array([1 << 16, 1 << 8, 1], np.uint32)).astype(np.uint32)


def palette_colors(words: NDArray[np.uint32]) -> NDArray[np.uint8]:
    return np.stack([words >> 16, words >> 8, words], axis=-1).astype(np.uint8)


def nearest_color(rgb: ArrayLike, palette: ArrayLike) -> NDArray[np.uint8]:
    """The index in `palette` of the colour nearest to each of `rgb`, whose last axis is red, green and blue."""
    pixels = _as_rgb(rgb, "nearest_color: rgb")
    entries = as_palette(palette, "nearest_color: palette").astype(np.float32)
    distinct, places = np.unique(palette_words(pixels), return_inverse=True)
    colors = np.ones((len(distinct), 4), np.float32)
    colors[:, :3] = palette_colors(distinct)
    indices = np.empty(len(colors), np.uint8)
    # |c - e|^2 less the constant |c|^2. Every term is a whole number below 2^24, so float32 is exact.
    terms = np.vstack([-2 * entries.T, (entries**2).sum(axis=1)])
    for start in range(0, len(colors), _CHUNK):
        indices[start : start + _CHUNK] = (colors[start : start + _CHUNK] @ terms).argmin(axis=1)
    return indices[places].reshape(pixels.shape[:-1])


def fit_palette(rgb: ArrayLike, colors: int = PALETTE_SIZE) -> NDArray[np.uint8]:
    """At most `colors` distinct rows of red, green and blue that suit `rgb`. They are its own if it has so few."""
    pixels = _as_rgb(rgb, "fit_palette: rgb").reshape(-1, 3)
    if not 1 <= colors <= PALETTE_SIZE:
        raise UsageError(f"fit_palette: colors must be from 1 to 256, not {colors}")
    words, counts = np.unique(palette_words(pixels), return_counts=True)
    distinct = palette_colors(words)
    if len(distinct) <= colors:
        return distinct

    # Pillow makes a start, and k-means moves each entry to the mean of the pixels that it stands for.
    cut = Image.fromarray(distinct[None, :: 1 + len(distinct) // _SEED_COLORS]).quantize(
        colors, Image.Quantize.MAXCOVERAGE
    )
    palette = np.array(cut.getpalette(), np.uint8).reshape(-1, 3)[:colors]
    for _ in range(_REFINEMENTS):
        owners = nearest_color(distinct, palette)
        members = np.bincount(owners, counts)
        sums = np.stack([np.bincount(owners, counts * channel) for channel in distinct.T], axis=1)
        palette = np.rint(sums[members > 0] / members[members > 0, None]).astype(np.uint8)
    return np.unique(palette, axis=0)


def fit_chain_palette(levels: list[NDArray[np.uint8]]) -> NDArray[np.uint8]:
    """One palette for all levels. A top level with few colours keeps them exactly, and the others share the rest."""
    pixels = [level[..., :3].reshape(-1, 3) for level in levels]
    own = np.unique(palette_words(pixels[0]))
    if len(own) > PALETTE_SIZE:
        return fit_palette(np.concatenate(pixels))
    everything = np.concatenate(pixels)
    others = everything[~np.isin(palette_words(everything), own)]
    if len(own) == PALETTE_SIZE or not len(others):
        return palette_colors(own)
    return np.concatenate([palette_colors(own), fit_palette(others, PALETTE_SIZE - len(own))])


def _as_rgb(rgb: ArrayLike, where: str) -> NDArray[np.uint8]:
    pixels = as_bytes(rgb, where)
    if pixels.shape[-1:] != (3,):
        raise UsageError(f"{where} must have red, green and blue on its last axis, but has shape {pixels.shape}")
    return pixels
