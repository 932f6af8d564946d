"""What the card holds for the screen, and how the monitor shows it."""

import hashlib
import io
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hw.cards import DEFAULT_CARD, CardSpec
from hw.video_filter import apply_filter

if TYPE_CHECKING:
    from PIL.Image import Image


def widen(color: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """RGB565 words as RGB bytes on a new last axis, each field widened by repeating its top bits."""
    red, green, blue = color >> 11, color >> 5 & 63, color & 31
    return np.stack([red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2], axis=-1).astype(np.uint8)


def gamma_curves(gamma: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The monitor's RGB for each of the 256 levels of a channel. A table of 33 entries is interpolated."""
    if len(gamma) == 256:
        return gamma
    levels = np.arange(256)
    entry, fraction = levels >> 3, levels[:, None] & 7
    curves: NDArray[np.uint8] = ((gamma[entry] * (8 - fraction) + gamma[entry + 1] * fraction) >> 3).astype(np.uint8)
    return curves


def _displayed_colors(gamma: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The monitor's RGB for each of the 65,536 colours."""
    curves = gamma_curves(gamma)
    five_bits = widen(np.arange(32, dtype=np.uint16))[:, 2]
    six_bits = widen(np.arange(0, 64 << 5, 1 << 5, dtype=np.uint16))[:, 1]
    colors = np.empty((32, 64, 32, 3), np.uint8)
    colors[..., 0] = curves[five_bits, 0, None, None]
    colors[..., 1] = curves[six_bits, 1, None]
    colors[..., 2] = curves[five_bits, 2]
    return colors.reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Frame:
    """A copy of the screen's buffers as (row, column) arrays, top row first, and of the gamma table's rows of RGB."""

    color: NDArray[np.uint16]
    aux: NDArray[np.uint16] | None
    gamma: NDArray[np.uint8]
    card: CardSpec = field(default=DEFAULT_CARD, kw_only=True)

    @cached_property
    def display(self) -> NDArray[np.uint8]:
        """The picture as the monitor shows it: (row, column, RGB), through the gamma table."""
        return _displayed_colors(self.gamma).take(self.color, axis=0)

    @cached_property
    def hashes(self) -> dict[str, str]:
        """The SHA-256 of `color`, of `aux` if there is one, and of `display`."""
        buffers = {"color": self.color, "aux": self.aux, "display": self.display}
        return {name: hashlib.sha256(data.tobytes()).hexdigest() for name, data in buffers.items() if data is not None}

    def picture(self, *, filter: bool = False) -> NDArray[np.uint8]:
        """`display`, or with `filter` the same through an approximation of the card's video filter."""
        return apply_filter(self.color, self.card.video_filter, gamma_curves(self.gamma)) if filter else self.display

    def image(self, *, filter: bool = False) -> "Image":
        """`picture` as a Pillow image."""
        from PIL import Image

        return Image.fromarray(self.picture(filter=filter))

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.image().save(png, "PNG")
        return png.getvalue()
