"""Reading the pictures that users pass as arrays of channels."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from glide.card.arrays import as_bytes
from glide.errors import UsageError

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
