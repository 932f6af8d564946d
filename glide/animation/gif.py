"""GIF89a. Pillow encodes each frame; its own animation writer would hold all of them until the end."""

import struct
from pathlib import Path

from PIL import GifImagePlugin, Image

from glide.animation.encoder import PatchEncoder, Picture

MAX_FPS = 50  # Browsers stretch any delay below two hundredths of a second to a tenth.

_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
_LEAVE_IN_PLACE = 1


class GifEncoder(PatchEncoder):
    ticks_per_second = 100

    def __init__(self, path: Path, size: tuple[int, int], fps: float) -> None:
        super().__init__(path, size, min(fps, MAX_FPS))
        self.file.write(b"GIF89a" + struct.pack("<2H3x", *size) + _LOOP_FOREVER)

    def add_patch(self, patch: Picture, x: int, y: int, ticks: int) -> None:
        # The card has dithered the picture already, and a second dither would crawl from frame to frame.
        indexed = Image.fromarray(patch).quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
        options = {"duration": 10 * ticks, "disposal": _LEAVE_IN_PLACE, "include_color_table": True}
        pieces = GifImagePlugin.getdata(indexed, (x, y), **options)
        self.file.writelines(pieces)
        pieces.clear()  # Pillow leaves them in a reference cycle, where they would pile up between collections.

    def finish(self) -> None:
        self.file.write(b";")
