"""Probes of the linear frame buffer (the chip's reference, section 9)."""

from numpy.typing import ArrayLike

from glide.api import constants as gr
from glide.kit.probes.canvas import GREEN, RED, Canvas
from glide.kit.probes.pixels import alpha_test_readings, pass_only_combined_alpha
from glide.kit.probes.probe import Buffers, Probe, Readings, cells


def _fields(argb: int) -> list[int]:
    return [argb >> 19 & 31, argb >> 10 & 63, argb >> 3 & 31]


class LfbWordSwap(Probe):
    """Does the word swap act on pixels of 32 bits?"""

    name = "lfb-word-swap"
    PIXEL = 0x00FF0000

    def draw(self, canvas: Canvas) -> None:
        canvas.call("grLfbWriteColorSwizzle", False, True)
        canvas.lock(gr.LfbWriteMode.LFBWRITEMODE_8888, pipeline=False)
        canvas.store_cell(0, self.PIXEL)
        canvas.unlock()

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.color, 1)

    def readings(self) -> Readings:
        return {"it does": _fields(self.PIXEL >> 16 | self.PIXEL << 16), "it does not": _fields(self.PIXEL)}


class LfbReadOrder(Probe):
    """Does the channel order for stores also change what is read?"""

    name = "lfb-read-order"

    def draw(self, canvas: Canvas) -> None:
        canvas.call("grLfbWriteColorFormat", gr.ColorFormat.ABGR)  # The player's own reading of the frame is the test.
        canvas.fill(RED, 0, 0)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.color, 1)

    def readings(self) -> Readings:
        return {"it does not": _fields(RED), "it does": _fields(RED)[::-1]}


class LfbAlphaTest(Probe):
    """Which alpha of a store through the pixel pipeline does the alpha test see?"""

    name = "lfb-alpha-test"

    def draw(self, canvas: Canvas) -> None:
        pass_only_combined_alpha(canvas)
        canvas.lock(gr.LfbWriteMode.LFBWRITEMODE_8888, pipeline=True)
        for column, alpha in enumerate([255, 0]):
            canvas.store_cell(column, alpha << 24 | GREEN & 0xFFFFFF)
        canvas.unlock()

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.green, 2)

    def readings(self) -> Readings:
        return alpha_test_readings([255, 0])
