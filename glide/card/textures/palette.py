"""Choosing up to 256 colours for a picture, and mapping it to them. Colours are RGB, or all RGBA."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from glide.card.arrays import as_bytes
from glide.errors import UsageError

PALETTE_SIZE = 256

_REFINEMENTS = 4
_SEED_COLORS = 4096
_CHUNK = 512  # So many colours are searched at once, which keeps their table of distances in the cache.
_SHIFTS = np.array([16, 8, 0, 24], np.uint32)  # These place red, green, blue and alpha in a word.


def as_palette(palette: ArrayLike, where: str) -> NDArray[np.uint8]:
    """A read-only copy with 256 rows. Spare entries repeat the first, so that no search prefers them."""
    colors = as_bytes(palette, where)
    if colors.ndim != 2 or colors.shape[1] not in (3, 4) or not 1 <= len(colors) <= PALETTE_SIZE:
        raise UsageError(f"{where} must be 1 to 256 rows of RGB or RGBA, but has shape {colors.shape}")
    full = np.concatenate([colors, colors[:1].repeat(PALETTE_SIZE - len(colors), axis=0)])
    full.flags.writeable = False
    return full


def palette_words(palette: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """Each colour as 0xRRGGBB or 0xAARRGGBB, as `grTexDownloadTable` takes it."""
    return (palette @ (1 << _SHIFTS[: palette.shape[-1]])).astype(np.uint32)


def palette_colors(words: NDArray[np.uint32], channels: int = 3) -> NDArray[np.uint8]:
    return (words[..., None] >> _SHIFTS[:channels]).astype(np.uint8)


def nearest_color(rgb: ArrayLike, palette: ArrayLike) -> NDArray[np.uint8]:
    """The index in `palette` of the colour nearest to each of `rgb`, whose last axis is RGB or RGBA."""
    pixels = _as_colors(rgb, "nearest_color: rgb")
    entries = as_palette(palette, "nearest_color: palette").astype(np.float32)
    channels = pixels.shape[-1]
    if entries.shape[1] != channels:
        raise UsageError(f"nearest_color: rgb has {channels} channels, but palette has {entries.shape[1]}")
    distinct, places = np.unique(palette_words(pixels), return_inverse=True)
    colors = np.ones((len(distinct), channels + 1), np.float32)
    colors[:, :channels] = palette_colors(distinct, channels)
    indices = np.empty(len(colors), np.uint8)
    # The search is for the least |c - e|^2 - |c|^2. Every term is a whole number below 2^24, so float32 is exact.
    terms = np.vstack([-2 * entries.T, (entries**2).sum(axis=1)])
    for start in range(0, len(colors), _CHUNK):
        indices[start : start + _CHUNK] = (colors[start : start + _CHUNK] @ terms).argmin(axis=1)
    return indices[places].reshape(pixels.shape[:-1])


def fit_palette(rgb: ArrayLike, colors: int = PALETTE_SIZE) -> NDArray[np.uint8]:
    """At most `colors` distinct rows of RGB or RGBA that suit `rgb`. If it has no more than that, they are its own."""
    pixels = _as_colors(rgb, "fit_palette: rgb")
    channels = pixels.shape[-1]
    if not 1 <= colors <= PALETTE_SIZE:
        raise UsageError(f"fit_palette: colors must be from 1 to 256, not {colors}")
    words, counts = np.unique(palette_words(pixels), return_counts=True)
    distinct = palette_colors(words, channels)
    if len(distinct) <= colors:
        return distinct

    # Pillow makes a start, and k-means moves each entry to the mean of the pixels that it stands for.
    seeds = Image.fromarray(distinct[None, :: 1 + len(distinct) // _SEED_COLORS])
    method = Image.Quantize.MAXCOVERAGE if channels == 3 else Image.Quantize.FASTOCTREE  # Only the octree takes alpha.
    palette = np.array(seeds.quantize(colors, method).getpalette(seeds.mode), np.uint8).reshape(-1, channels)[:colors]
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


def _as_colors(rgb: ArrayLike, where: str) -> NDArray[np.uint8]:
    pixels = as_bytes(rgb, where)
    if pixels.shape[-1:] not in ((3,), (4,)):
        raise UsageError(f"{where} must have RGB or RGBA on its last axis, but has shape {pixels.shape}")
    return pixels
