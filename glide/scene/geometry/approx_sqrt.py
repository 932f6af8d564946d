"""Square roots with seven fraction bits, as a 256-entry table would give them (docs/reference/scene.md §2)."""

import numpy as np
from numpy.typing import ArrayLike

from glide.scene.arrays import Floats, dot, floats

_SMALLEST_NORMAL = np.finfo(np.float32).smallest_normal


def truncate(x: ArrayLike) -> Floats:
    return (floats(x).view(np.uint32) & np.uint32(0xFFFF0000)).view(np.float32)


def approx_sqrt(q: ArrayLike) -> Floats:
    q = truncate(q)
    return truncate(np.sqrt(np.where(q >= _SMALLEST_NORMAL, q, 0)))


def approx_rsqrt(q: ArrayLike) -> Floats:
    q = truncate(q)
    return truncate(1 / np.sqrt(np.where(q >= _SMALLEST_NORMAL, q, np.inf)))


def approx_unit(vectors: Floats) -> Floats:
    """Vectors of nearly unit length: from 0.72% short to 0.39% long."""
    return vectors * approx_rsqrt(dot(vectors, vectors))[..., None]
