"""Narrow-channel compression: 256 colours, each the sum of one of 16 greys and one of each of two sets of 4 tints."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.card.arrays import as_integers, check_range
from glide.card.textures.palette import nearest_color
from glide.errors import UsageError

_SAMPLES = 4096
_ROUNDS = 16
_CODES = np.arange(256)


@dataclass(frozen=True, eq=False, init=False)
class GuNccTable:
    """The table of the two YIQ formats: 16 greys `y`, and 4 rows of signed red, green and blue in `i` and in `q`."""

    y: NDArray[np.int16]
    i: NDArray[np.int16]
    q: NDArray[np.int16]

    def __init__(self, y: ArrayLike, i: ArrayLike, q: ArrayLike) -> None:
        for name, values, shape, low in (("y", y, (16,), 0), ("i", i, (4, 3), -256), ("q", q, (4, 3), -256)):
            array = as_integers(values, np.int16, f"GuNccTable: {name}").copy()
            if array.shape != shape:
                raise UsageError(f"GuNccTable: {name} must have shape {shape}, not {array.shape}")
            check_range(array, low, 255, f"GuNccTable: {name}")
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    @classmethod
    def from_bytes(cls, structure: bytes) -> Self:
        """From the C structure, whose signed numbers have nine bits."""
        i, q = ((np.frombuffer(structure, "<i2", 24, offset=16) + 256) % 512 - 256).reshape(2, 4, 3)
        return cls(np.frombuffer(structure, np.uint8, 16), i, q)

    @classmethod
    def fit(cls, rgb: NDArray[np.uint8]) -> Self:
        """A table that suits some pixels, whose last axis is red, green and blue."""
        pixels = rgb.reshape(-1, 3)
        if len(pixels) > _SAMPLES:
            pixels = pixels[np.random.default_rng(0).choice(len(pixels), _SAMPLES, replace=False)]
        # Give each pixel its best code, then solve for the table that best suits those codes, and repeat.
        unknowns = _first_guess(pixels)
        for _ in range(_ROUNDS):
            unknowns = _solve(pixels, nearest_color(pixels, cls._rounded(unknowns).colors), unknowns)
        return cls._rounded(unknowns)

    @classmethod
    def _rounded(cls, unknowns: NDArray[np.float64]) -> Self:
        values = np.rint(unknowns).astype(int)
        i, q = values[16:].clip(-256, 255).reshape(2, 4, 3)
        return cls(values[:16].clip(0, 255), i, q)

    @property
    def colors(self) -> NDArray[np.uint8]:
        """The red, green and blue of each of the 256 texel values."""
        sums = self.y[_CODES >> 4, None] + self.i[_CODES >> 2 & 3] + self.q[_CODES & 3]
        return np.array(sums.clip(0, 255), np.uint8)

    def __bytes__(self) -> bytes:
        """The C structure."""
        greys, tints = self.y.astype(np.uint8).tobytes(), np.concatenate([self.i, self.q])
        packed = (tints & 511) @ [1 << 18, 1 << 9, 1]
        return b"".join([greys, tints.astype("<i2").tobytes(), greys, packed.astype("<u4").tobytes()])


def _first_guess(pixels: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Even steps along grey, and along the two directions in which the tint varies most."""
    grey = pixels.mean(axis=1)
    tints = pixels - grey[:, None]
    mean = tints.mean(axis=0)
    spread = tints - mean
    _, directions = np.linalg.eigh(spread.T @ spread)
    i, q = (np.outer(_even_steps(spread @ direction, 4), direction) for direction in directions.T[:0:-1])
    return np.concatenate([_even_steps(grey, 16), (i + mean).ravel(), q.ravel()])


def _even_steps(values: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    low, high = np.percentile(values, [1, 99])
    return np.linspace(low, high, count, dtype=np.float64)


def _solve(pixels: NDArray[np.uint8], codes: NDArray[np.uint8], before: NDArray[np.float64]) -> NDArray[np.float64]:
    """The 16 + 12 + 12 numbers of a table, by least squares. A slight pull to `before` settles the unused ones."""
    terms = np.zeros((256, 3, 40))
    code, channel = _CODES[:, None], np.arange(3)
    for column in (code >> 4, 16 + 3 * (code >> 2 & 3) + channel, 28 + 3 * (code & 3) + channel):
        terms[code, channel, column] = 1
    rows = terms.reshape(-1, 40)
    counts = np.bincount(codes, minlength=256).repeat(3)
    sums = np.stack([np.bincount(codes, values, minlength=256) for values in pixels.T], axis=1).ravel()
    pull = 0.01
    solution = np.linalg.solve(rows.T * counts @ rows + pull * np.eye(40), rows.T @ sums + pull * before)
    return solution.astype(np.float64)
