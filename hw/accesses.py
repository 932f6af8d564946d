"""Picking out the accesses of one sort from an `ACCESS` array."""

import numpy as np
from numpy.typing import NDArray

from hw import registers as reg
from hw.bus import AccessKind

Accesses = NDArray[np.void]
Mask = NDArray[np.bool_]

_SPACE = reg.WIDE_LFB_SPACE | reg.TEXTURE_SPACE | reg.LFB_SPACE


def writes_to(accesses: Accesses, *registers: reg.Register) -> Mask:
    """Writes to any of these registers, whatever chips they address."""
    offset = accesses["address"] & (_SPACE | 0x3FC)
    found: Mask = np.isin(offset, [register.offset for register in registers], kind="sort")
    found &= accesses["kind"] == AccessKind.WRITE
    return found


def triangles(accesses: Accesses) -> Mask:
    return writes_to(accesses, reg.TRIANGLE_CMD, reg.FTRIANGLE_CMD)


def lfb_writes(accesses: Accesses) -> Mask:
    space = accesses["address"] & _SPACE
    found: Mask = (space == reg.LFB_SPACE) | (space >= reg.WIDE_LFB_SPACE)
    found &= (accesses["kind"] == AccessKind.WRITE) | (accesses["kind"] == AccessKind.WRITE_16)
    return found


def downloads(accesses: Accesses) -> Mask:
    found: Mask = accesses["address"] & (reg.WIDE_LFB_SPACE | reg.TEXTURE_SPACE) == reg.TEXTURE_SPACE
    found &= accesses["kind"] == AccessKind.WRITE
    return found


def draws(accesses: Accesses) -> Mask:
    """All that can change the frame buffer: triangles, fills and LFB writes."""
    return lfb_writes(accesses) | writes_to(accesses, reg.TRIANGLE_CMD, reg.FTRIANGLE_CMD, reg.FASTFILL_CMD)
