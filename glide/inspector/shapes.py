"""Where in the picture each draw on the bus lands. A frame has too many triangles to take them one at a time."""

from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hw import registers as reg
from hw.model import lfb, memory
from hw.model.state import RegisterFile

_TWO_BYTE_FORMATS = (reg.LfbFormat.RGB565, reg.LfbFormat.RGB555, reg.LfbFormat.ARGB1555, reg.LfbFormat.DEPTH)


class ShapeKind(IntEnum):
    TRIANGLE = 0
    FILL = 1
    STORE = 2


# `index` is the call's or the record's, and `state` is a number in the frame's list of draw states. For a triangle,
# `numbers` has Ax, Ay, Bx, By, Cx and Cy in sixteenths. For a run of stores, see `store_boxes`.
SHAPE = np.dtype([("index", "<i8"), ("kind", "u1"), ("state", "<i4"), ("numbers", "<i4", 6)])
Shapes = NDArray[np.void]


class Raster(NamedTuple):
    """The registers that decide where a draw lands. The bounds are those of the clip window, even if it is off."""

    left: int
    right: int
    low: int
    high: int
    clips: bool
    flips: bool
    y_origin: int
    has_buffer: bool
    writes_color: bool
    store_flips: bool
    store_bytes: int

    @classmethod
    def of(cls, fbi: RegisterFile) -> Self:
        mode, stores = fbi[reg.FBZ_MODE], fbi[reg.LFB_MODE]
        return cls(
            *memory.clip_bounds(fbi),
            clips=bool(mode.clip),
            flips=bool(mode.flip_y),
            y_origin=memory.buffer_layout(fbi).y_origin,
            has_buffer=memory.color_buffer(mode.draw_buffer) != reg.Buffer.NONE,
            writes_color=bool(mode.write_color),
            store_flips=bool((mode if stores.pipeline else stores).flip_y),
            store_bytes=2 if stores.format in _TWO_BYTE_FORMATS else 4,
        )


# A structured array of rasters gives each shape its own by indexing.
RASTER = np.dtype([(name, bool if kind is bool else "<i4") for name, kind in Raster.__annotations__.items()])
Rasters = NDArray[np.void]


def store_boxes(addresses: NDArray[np.uint32], starts: NDArray[np.intp]) -> NDArray[np.int64]:
    """For each run of stores, the lowest and then the highest of three numbers.

    They are x and y if a pixel has two bytes, and x if it has four. The size of a pixel is not known until later.
    """
    addresses_64 = addresses.astype(np.int64)
    (x2, y2), (x4, _) = lfb.position(addresses_64, 2), lfb.position(addresses_64, 4)
    lows, highs = (extreme.reduceat(np.stack([x2, y2, x4], axis=1), starts) for extreme in (np.minimum, np.maximum))
    return np.hstack([lows, highs])


def outlines(shapes: Shapes, rasters: Rasters) -> NDArray[np.float32]:
    """Three points for each shape, in the picture's coordinates. A box has two opposite corners, the second twice."""
    raster, numbers = rasters[shapes["state"]], shapes["numbers"]
    is_fill, is_store = shapes["kind"] == ShapeKind.FILL, shapes["kind"] == ShapeKind.STORE
    low_x2, low_y, low_x4, high_x2, high_y, high_x4 = numbers.T
    narrow = np.stack([low_x2, low_y, high_x2 + 2, high_y + 1], axis=1)
    wide = np.stack([low_x4, low_y // 2, high_x4 + 1, high_y // 2 + 1], axis=1)
    fills = np.stack([raster[name] for name in ("left", "low", "right", "high")], axis=1)
    boxes = np.where(is_fill[:, None], fills, np.where(raster["store_bytes"][:, None] == 2, narrow, wide))
    points = np.where((is_fill | is_store)[:, None], boxes[:, [0, 1, 2, 3, 2, 3]], numbers / 16).reshape(-1, 3, 2)
    flips = np.where(is_store, raster["store_flips"], raster["flips"])
    points[flips, :, 1] = raster["y_origin"][flips, None] + 1 - points[flips, :, 1]
    return points.astype(np.float32)
