"""Writes a trace's bytes to a file, plain or through xz."""

import lzma
from typing import BinaryIO

from glide.api.stream import Bytes

_XZ_PRESET, _LIVE_XZ_PRESET = 2, 0  # Higher presets take ten times as long to save a fifth.


class ByteWriter:
    """`name` is for messages."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self.name = file, name

    def write(self, data: Bytes, /) -> object:
        return self._file.write(data)

    def flush(self) -> None:
        """Hand all that was written to the operating system, in a form that can be read back."""
        self._file.flush()


class XzWriter(ByteWriter):
    """Each flush ends an xz stream. A file may hold any number of streams."""

    def __init__(self, file: BinaryIO, name: str, live: bool) -> None:
        super().__init__(file, name)
        self._preset = _LIVE_XZ_PRESET if live else _XZ_PRESET
        self._xz: lzma.LZMACompressor | None = None

    def write(self, data: Bytes, /) -> object:
        self._xz = self._xz or lzma.LZMACompressor(preset=self._preset)
        return super().write(self._xz.compress(data))

    def flush(self) -> None:
        if self._xz:
            super().write(self._xz.flush())
            self._xz = None
        super().flush()
