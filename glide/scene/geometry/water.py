"""Waves on the samples of a terrain (docs/reference/scene.md §7.4). Arrays are indexed [north, east]."""

import numpy as np

from glide.scene.arrays import Array, Bytes, Floats, Mask, floats
from glide.scene.description.tables import Waves

LAND, SHORE, WATER = range(3)
TURN = 2048

_SINES = floats(np.sin(floats((np.arange(TURN) + 512) * 6.2831852 / TURN).astype(np.float64)))


def _neighbour(flags: Mask, east: int, north: int) -> Mask:
    """Each sample's neighbour in a direction, with False where there is none."""
    rows, columns = flags.shape
    return np.pad(flags, 1)[1 + north : 1 + north + rows, 1 + east : 1 + east + columns]


def moving_samples(kinds: Bytes) -> Mask:
    wet = kinds != LAND
    moving: Mask = (kinds == WATER) & _neighbour(wet, -1, 0) & _neighbour(wet, 0, 1) & _neighbour(wet, -1, 1)
    return moving


def marked_samples(moving: Mask) -> Mask:
    """The samples that are lit again in each frame. The south-east neighbour of a moving sample is not among them."""
    marked = moving.copy()
    for east, north in ((-1, 0), (-1, 1), (0, 1), (1, 0), (0, -1)):
        marked |= _neighbour(moving, -east, -north)
    return marked


def wave_heights(waves: Waves, east: Array, north: Array, tick: int) -> Floats:
    """How far samples are raised. `east` and `north` count from the middle of the grid."""
    squares = east.astype(np.int64) ** 2 + north.astype(np.int64) ** 2
    phase = (waves.frequency % TURN * squares + waves.speed * int(tick) % TURN) % TURN
    return floats(np.float32(waves.amplitude) * (0.5 - _SINES[phase]))
