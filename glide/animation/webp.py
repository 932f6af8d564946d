"""Lossless animated WebP. Pillow encodes each frame; libwebp's own animation writer would build the file in memory."""

import errno
import io
from pathlib import Path

from PIL import Image

from glide.animation.encoder import PatchEncoder, Picture

_RIFF_HEADER_BYTES = 12
_MAX_FILE_BYTES = 2**32 - 2
_IS_ANIMATED = b"\x02\0\0\0"
_BLACK_AND_LOOP_FOREVER = b"\0\0\0\xff\0\0"
_DO_NOT_BLEND = b"\x02"


def _chunk(name: bytes, payload: bytes) -> bytes:
    return name + len(payload).to_bytes(4, "little") + payload + b"\0" * (len(payload) % 2)


def _uint24(*values: int) -> bytes:
    return b"".join(value.to_bytes(3, "little") for value in values)


class WebpEncoder(PatchEncoder):
    ticks_per_second = 1000
    alignment = 2

    def __init__(self, path: Path, size: tuple[int, int], fps: float) -> None:
        super().__init__(path, size, fps)
        canvas = _chunk(b"VP8X", _IS_ANIMATED + _uint24(size[0] - 1, size[1] - 1))
        self.file.write(_chunk(b"RIFF", b"WEBP") + canvas + _chunk(b"ANIM", _BLACK_AND_LOOP_FOREVER))

    def add_patch(self, patch: Picture, x: int, y: int, ticks: int) -> None:
        still = io.BytesIO()
        Image.fromarray(patch).save(still, "WEBP", lossless=True, method=1, quality=25)
        place = _uint24(x // 2, y // 2, patch.shape[1] - 1, patch.shape[0] - 1, ticks)
        self.file.write(_chunk(b"ANMF", place + _DO_NOT_BLEND + still.getvalue()[_RIFF_HEADER_BYTES:]))
        if self.file.tell() > _MAX_FILE_BYTES:
            raise OSError(errno.EFBIG, "a WebP cannot pass 4 GiB. Write a video instead")

    def finish(self) -> None:
        size = self.file.tell()
        self.file.seek(len(b"RIFF"))
        self.file.write((size - 8).to_bytes(4, "little"))
