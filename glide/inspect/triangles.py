"""The vertices and the spans of many triangles at once. A frame has too many to take them one at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hw import AccessKind
from hw import registers as reg
from hw.accesses import Accesses, Mask
from hw.cards import CardSpec, Feature

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

_CHIP_FIELD = 0xF * reg.TO_FBI
_SPANS_AT_ONCE = 1 << 18


def triangle_registers(accesses: Accesses) -> Mask:
    """Marks the writes that load a triangle's vertices and parameters."""
    offset = accesses["address"] & 0x3FC
    found: Mask = (accesses["address"] < reg.LFB_SPACE) & (accesses["kind"] == AccessKind.WRITE)
    found &= (offset < reg.FTRIANGLE_CMD.offset) & (offset != reg.TRIANGLE_CMD.offset)
    return found


def vertices_at(
    accesses: Accesses, positions: NDArray[np.intp], start: NDArray[np.int32], card: CardSpec
) -> NDArray[np.int32]:
    """The six vertex registers just before each of those accesses. `start` has them before the first access."""
    address = accesses["address"]
    near = np.flatnonzero((address & 0x360 == 0) | (accesses["kind"] == AccessKind.RESET))
    writes = accesses[near]
    is_reset, address = writes["kind"] == AccessKind.RESET, writes["address"]
    reaches_fbi = triangle_registers(writes) & ((address & _CHIP_FIELD == 0) | (address & reg.TO_FBI != 0))
    values = np.where(is_reset, 0, _vertex_values(writes["value"], address & reg.FLOAT_TWIN != 0, card))
    vertices = np.empty((len(positions), 6), np.int32)
    for number in range(6):
        is_this = is_reset | (reaches_fbi & (address & 0x1C == reg.VERTICES.offset + 4 * number))
        history = np.concatenate([start[number : number + 1], values[is_this]])
        vertices[:, number] = history[np.searchsorted(near[is_this], positions)]
    return vertices


def _vertex_values(words: NDArray[np.uint32], is_float: Mask, card: CardSpec) -> NDArray[np.int64]:
    """This is `hw.model.parameters.vertex_value` for arrays."""
    words = np.ascontiguousarray(words)
    overflows = words >> 23 & 0xFF >= 178
    sixteenths = (np.where(overflows, 0, words).view(np.float32) * np.float32(16)).astype(np.int64)
    sixteenths = np.where(overflows, np.where(words >> 31, -1, 1) * (2**31 - 1), sixteenths)
    shift = reg.WIDE_VERTEX_SHIFT if Feature.WIDE_SCREENS in card.features else 0
    values: NDArray[np.int64] = (np.where(is_float, sixteenths, words) - shift).astype(np.int16).astype(np.int64)
    return values + shift


def spans(vertices: NDArray[np.int32], low: Ints | int, high: Ints | int) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
    """The rows with low <= y < high of each triangle, by the rule of `hw.model.coverage`, many at a time.

    Each part has four arrays: the number of the triangle, y, and the left and right ends.
    """
    points = vertices.reshape(-1, 3, 2).astype(np.float32) / np.float32(16)
    points = np.take_along_axis(points, np.argsort(points[:, :, 1], kind="stable")[:, :, None], axis=1)
    first = np.maximum(_snap(points[:, 0, 1]), low)
    lengths = np.maximum(np.minimum(_snap(points[:, 2, 1]), high) - first, 0)
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths) // _SPANS_AT_ONCE)) + 1
    for part in np.split(np.arange(len(points)), cuts):
        owner = np.repeat(part, lengths[part])
        y = first[owner] + np.arange(len(owner)) - np.repeat(np.cumsum(lengths[part]) - lengths[part], lengths[part])
        yield owner, y, *_ends(points[owner], y)


def _snap(value: Floats) -> Ints:
    whole = np.floor(value)
    snapped: Ints = whole.astype(np.int64) + (value - whole > 0.5)
    return snapped


def _ends(points: Floats, y: Ints) -> tuple[Ints, Ints]:
    """The left and right ends of row `y` of each triangle, whose points run from top to bottom."""
    top, middle, bottom = points.transpose(1, 2, 0)
    centers = y.astype(np.float32) + np.float32(0.5)
    upper = centers < middle[1]
    long_side = _edge(top, bottom, centers)
    short_side = _edge(np.where(upper, top, middle), np.where(upper, middle, bottom), centers)
    return np.minimum(long_side, short_side), np.maximum(long_side, short_side)


def _edge(start: Floats, end: Floats, centers: Floats) -> Ints:
    (x0, y0), (x1, y1) = start, end
    return _snap(x0 + (centers - y0) * ((x1 - x0) / (y1 - y0)))
