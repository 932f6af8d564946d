"""Where a trace's bytes go: through xz if its name says so, and to a file that a crash treats kindly."""

import lzma
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO

from glide.api.stream import Bytes

_XZ_PRESET, _LIVE_XZ_PRESET = 2, 0  # Higher ones take ten times as long to save a fifth.


class Sink:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, data: Bytes, /) -> object:
        return self._file.write(data)

    def flush(self) -> None:
        """Hand all that was written to the operating system, in a form that can be read back."""
        self._file.flush()


class XzSink(Sink):
    """Each flush ends an xz stream. A file may hold any number of them."""

    def __init__(self, file: BinaryIO, live: bool) -> None:
        super().__init__(file)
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


@contextmanager
def growing_file(path: Path) -> Iterator[BinaryIO]:
    """A file that has its final name from the start, as a recording must.

    An earlier file of that name waits as NAME.~1~, and is removed only if the block ends without an error.
    """
    earlier = None
    if path.is_file():
        path = Path(os.path.realpath(path))
        if path.stat().st_size:
            names = (path.with_name(f"{path.name}.~{number}~") for number in count(1))
            earlier = path.rename(next(name for name in names if not name.exists()))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            yield file
    except BaseException:
        if earlier and not (path.exists() and path.stat().st_size):
            earlier.replace(path)
        raise
    if earlier:
        earlier.unlink(missing_ok=True)
