"""What is left of a closed card."""

from dataclasses import replace

import numpy as np
import zstandard
from numpy.typing import NDArray

from hw.chip import BufferName, Chip
from hw.frame import Frame


class LastPicture:
    """The screen's buffers and gamma table. The buffers are compressed, since most are never read again."""

    def __init__(self, chip: Chip, has_aux: bool) -> None:
        frame = chip.frame()
        buffers = {"front": frame.color, "back": chip.buffer("back"), "aux": frame.aux if has_aux else None}
        compressor = zstandard.ZstdCompressor(level=-1)
        self.size = chip.size
        # The copy gives back the spare room that the compressor sets aside for its result.
        self._buffers = {
            name: bytearray(compressor.compress(pixels.tobytes()))
            for name, pixels in buffers.items()
            if pixels is not None
        }
        self._blank_frame = replace(frame, color=np.zeros((0, 0), np.uint16), aux=None)

    def buffer(self, name: BufferName) -> NDArray[np.uint16] | None:
        return self._unpack(name) if name in self._buffers else None

    def frame(self) -> Frame:
        return replace(self._blank_frame, color=self._unpack("front"), aux=self.buffer("aux"))

    def _unpack(self, name: BufferName) -> NDArray[np.uint16]:
        return np.frombuffer(zstandard.decompress(self._buffers[name]), np.uint16).reshape(self.size[::-1]).copy()
