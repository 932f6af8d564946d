"""What counts as a difference."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from glide.errors import UsageError

BUFFERS = ("color", "aux", "display")


@dataclass(frozen=True)
class Region:
    """A rectangle of pixels, from the top left."""

    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height} at ({self.x}, {self.y})"


@dataclass(frozen=True)
class Rules:
    """By default, every bit of every buffer counts.

    A pixel may be off by `tolerance` steps of each RGB565 field, and by `aux_tolerance` in the aux buffer. Beyond
    that, `max_pixels` of each buffer of a frame may be anything. `ignore` has regions, or (x, y, width, height).
    """

    tolerance: int = 0
    aux_tolerance: int = 0
    max_pixels: int = 0
    ignore: Sequence[Region | tuple[int, int, int, int]] = ()
    buffers: Collection[str] = BUFFERS

    def __post_init__(self) -> None:
        for name in "tolerance", "aux_tolerance", "max_pixels":
            if not getattr(self, name) >= 0:
                raise UsageError(f"{name} must be 0 or more, not {getattr(self, name)}")
        if not self.buffers or not set(self.buffers) <= set(BUFFERS):
            raise UsageError(f"buffers must be one or more of {', '.join(BUFFERS)}, not {self.buffers!r}")
        for region in self.regions:
            if min(region.x, region.y) < 0 or min(region.width, region.height) < 1:
                raise UsageError(f"an ignored region must have a size and no negative corner, not {region}")

    @property
    def regions(self) -> tuple[Region, ...]:
        try:
            return tuple(region if isinstance(region, Region) else Region(*region) for region in self.ignore)
        except TypeError:
            raise UsageError(f"ignore must be a list of (x, y, width, height), not {self.ignore!r}") from None

    @property
    def is_exact(self) -> bool:
        return not (self.tolerance or self.aux_tolerance or self.max_pixels or self.ignore)

    def tolerance_of(self, buffer: str) -> int:
        return self.aux_tolerance if buffer == "aux" else self.tolerance

    def mask(self, shape: tuple[int, ...]) -> NDArray[np.bool_] | None:
        """A mask of the pixels that count, or None if all do."""
        return _outside(self.regions, shape[0], shape[1]) if self.ignore else None


@lru_cache(maxsize=2)
def _outside(regions: tuple[Region, ...], height: int, width: int) -> NDArray[np.bool_]:
    mask = np.ones((height, width), bool)
    for region in regions:
        mask[region.y : region.y + region.height, region.x : region.x + region.width] = False
    return mask
