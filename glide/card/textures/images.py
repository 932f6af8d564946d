"""Giving pictures a shape that a TMU takes, and making their mip-maps."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from glide.card.arrays import as_bytes
from glide.errors import UsageError

MAX_SIDE = 256
MAX_ASPECT = 8

_CHANNELS_AS_RGB = {1: [0, 0, 0], 2: [0, 0, 0], 3: [0, 1, 2], 4: [0, 1, 2]}


def as_channels(image: Image.Image | ArrayLike, where: str) -> NDArray[np.uint8]:
    """A picture as (row, column, channel) bytes: grey, grey and alpha, RGB, or RGBA."""
    if isinstance(image, Image.Image):
        if image.mode.startswith("I"):  # Pillow's own conversion would clip these.
            image = np.asarray(image) / 65535
        elif image.mode == "F":
            image = np.asarray(image)
        else:
            image = np.asarray(image.convert("RGBA" if image.has_transparency_data else "RGB"))
    pixels = as_bytes(image, where)
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] > 4 or not pixels.size:
        raise UsageError(f"{where} must have shape (height, width) or (height, width, 1 to 4), not {pixels.shape}")
    return pixels


def as_rgba(pixels: NDArray[np.uint8], grey_is_alpha: bool = False) -> NDArray[np.uint8]:
    """All four channels. A picture without alpha is opaque, unless its brightness is to serve as alpha."""
    channels = pixels.shape[2]
    rgb = pixels[..., _CHANNELS_AS_RGB[channels]]
    if channels in (2, 4):
        alpha = pixels[..., -1]
    else:
        alpha = (
            np.asarray(Image.fromarray(rgb).convert("L")) if grey_is_alpha else np.full(rgb.shape[:2], 255, np.uint8)
        )
    return np.dstack([rgb, alpha])


def legal_size(width: int, height: int) -> tuple[int, int]:
    """The nearest powers of two up to 256, with the shorter side lengthened until the shape is within 8:1."""
    width, height = (min(1 << round(math.log2(side)), MAX_SIDE) for side in (width, height))
    return max(width, height // MAX_ASPECT), max(height, width // MAX_ASPECT)


def resize_to_legal(rgba: NDArray[np.uint8]) -> NDArray[np.uint8]:
    image = Image.fromarray(rgba)
    size = legal_size(*image.size)
    return rgba if size == image.size else np.asarray(image.resize(size, Image.Resampling.BICUBIC))


def mip_chain(rgba: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    """The picture and each halving of it, down to one texel.

    Colours are weighted by alpha, so that what lies under a cut-out does not tint its edge. Each level is made from
    unrounded sums, so errors do not build up.
    """
    weight = rgba[..., 3:] + 1e-6  # Where all is clear, this leaves the plain mean.
    sums = np.dstack([rgba[..., :3] * weight, weight])
    levels = [rgba]
    while sums.shape[:2] != (1, 1):
        if sums.shape[0] > 1:
            sums = (sums[::2] + sums[1::2]) / 2
        if sums.shape[1] > 1:
            sums = (sums[:, ::2] + sums[:, 1::2]) / 2
        levels.append(np.rint(np.dstack([sums[..., :3] / sums[..., 3:], sums[..., 3]])).astype(np.uint8))
    return levels
