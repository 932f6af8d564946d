"""Reading pictures on the host, where the card has no TMU to spare or a picture must be resampled."""

import numpy as np

from glide.scene.arrays import Array


def bilinear(texels: Array, uv: Array) -> Array:
    """Sample one channel with bilinear filtering and clamped edges. `uv` has a row for each sample."""
    last = np.array(texels.shape[::-1]) - 1
    places = (uv * (last + 1) - 0.5).clip(0, last)
    low = places.astype(np.intp)
    (left, top), (right, bottom), (across, down) = low.T, np.minimum(low + 1, last).T, (places - low).T
    upper, lower = (texels[row, left] * (1 - across) + texels[row, right] * across for row in (top, bottom))
    return np.asarray(upper * (1 - down) + lower * down)
