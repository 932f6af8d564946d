"""Reads a trace file's bytes, plain or through xz."""

import io
import lzma
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glide.errors import TraceError

XZ_MAGIC = b"\xfd7zXZ\0"
MAX_XZ_MEMORY = 128 << 20  # `xz -9` needs 65 MiB.

_BLOCK_BYTES = 64 << 10


class ByteReader(io.RawIOBase):
    """Needs to read only forwards, so the file may be a pipe. A plain file can also seek.

    Damage ends the data early and sets `failure`. A format's reader can thus use all that came before the damage, and
    then report its own position in the trace.
    """

    def __init__(self, path: Path) -> None:
        self.failure: str | None = None
        self._file: io.BufferedIOBase = io.BytesIO()
        try:
            self._file = path.open("rb")
        except OSError as error:
            raise TraceError(f"{path}: cannot read: {error.strerror}") from error
        self._size = os.fstat(self._file.fileno()).st_size
        self._is_plain, self._offset = False, 0
        self._blocks: Iterator[bytes] = self._read_blocks()
        self._unread = memoryview(b"")

    @property
    def progress(self) -> float | None:
        """How much of the file has been read, from 0 to 1, if its size is known."""
        if self._file.closed or not (self._size and self._file.seekable()):
            return None
        return min(self._file.tell() / self._size, 1)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread:
            self._unread = memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._unread))
        buffer[:count], self._unread = self._unread[:count], self._unread[count:]
        self._offset += count
        return count

    def seekable(self) -> bool:
        """It is known once something has been read."""
        return self._is_plain and self._file.seekable()

    def tell(self) -> int:
        return self._offset

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._offset = self._file.seek(offset + self._offset * (whence == os.SEEK_CUR))
        self._blocks, self._unread, self.failure = self._read_blocks(), memoryview(b""), None
        return self._offset

    @property
    def size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def read_at(self, offset: int, count: int) -> bytes:
        """Read without moving. The result is short if the bytes are missing or cannot be read."""
        before = self._file.tell()
        try:
            self._file.seek(offset)
            return self._file.read(count)
        except OSError:
            return b""
        finally:
            self._file.seek(before)

    def close(self) -> None:
        self._file.close()
        # An exception that a caller keeps may keep this object, so it lets go of the decompressor now.
        self._blocks, self._unread = iter(()), memoryview(b"")
        super().close()

    def _read_blocks(self) -> Iterator[bytes]:
        try:
            block = self._file.read(_BLOCK_BYTES)
            if not self._is_plain and block.startswith(XZ_MAGIC):
                yield from filter(None, self._decompress(block))
                return
            self._is_plain = True
            while block:
                yield block
                block = self._file.read(_BLOCK_BYTES)
        except OSError as error:
            self.failure = f"cannot read: {error.strerror}"
        except lzma.LZMAError as error:
            self.failure = f"the xz data cannot be unpacked: {str(error).lower()}"

    def _decompress(self, block: bytes) -> Iterator[bytes]:
        """`lzma.open` would not do: it has no memory limit, and takes damage after the first stream for the end."""
        while block:
            xz = lzma.LZMADecompressor(lzma.FORMAT_XZ, MAX_XZ_MEMORY)
            yield xz.decompress(block, _BLOCK_BYTES)
            while not xz.eof:
                block = b""
                if xz.needs_input and not (block := self._file.read(_BLOCK_BYTES // 4)):
                    self.failure = "the trace is cut short: its xz data ends early"
                    return
                yield xz.decompress(block, _BLOCK_BYTES)
            # Any number of zero bytes may stand between two streams.
            block = xz.unused_data.lstrip(b"\0")
            while not block and (padding := self._file.read(_BLOCK_BYTES)):
                block = padding.lstrip(b"\0")
