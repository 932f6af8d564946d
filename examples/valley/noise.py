"""Smooth random fields that wrap at their edges."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Field = NDArray[np.float64]


def noise(side: int, seed: int, coarsest: float, finest: float, stretch: float = 1) -> Field:
    """A square of variance 1, with features from `coarsest` down to `finest` pixels, `stretch` times as wide."""
    down, across = np.meshgrid(np.fft.fftfreq(side), np.fft.rfftfreq(side), indexing="ij")
    frequency = np.hypot(across * stretch, down)
    weights = np.exp(-((frequency * finest) ** 2)) / (1 / coarsest**2 + frequency**2) ** 0.85
    weights[0, 0] = 0
    field = np.fft.irfft2(np.fft.rfft2(np.random.default_rng(seed).normal(size=(side, side))) * weights)
    return field / field.std()


def ramp(values: ArrayLike, start: float, end: float) -> Field:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    t = np.clip((np.asarray(values) - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def mix(first: ArrayLike, second: ArrayLike, share: Field) -> Field:
    return first + share[..., None] * np.subtract(second, first)
