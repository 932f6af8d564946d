"""The sRGB encoding, in which textures and a material's colours are kept."""

import numpy as np
from numpy.typing import ArrayLike

from glide.scene.arrays import Array


def to_srgb(linear: ArrayLike) -> Array:
    """Encode linear light, which is first limited to the range from 0 to 1."""
    light: Array = np.nan_to_num(np.asarray(linear)).clip(0, 1)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def to_linear(encoded: Array) -> Array:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def color_bytes(encoded: ArrayLike) -> tuple[int, int, int]:
    red, green, blue = np.rint(255 * np.clip(encoded, 0, 1)).astype(int).tolist()
    return red, green, blue
