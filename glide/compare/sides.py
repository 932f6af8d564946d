"""The kinds of thing that can be compared. Each gives its frames in order."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from glide.compare import baseline
from glide.compare.folder import FolderContents
from glide.compare.frame_data import FrameData, Picture, Size
from glide.compare.frame_files import FrameFile, is_image, read_frame
from glide.compare.results import Input
from glide.compare.screenshots import pixels_of
from glide.errors import UsageError
from glide.files import StrPath
from glide.inspect import PastTheEndError, Reached, TraceCursor
from glide.text import counted
from glide.traces.formats import NotATraceError
from glide.traces.vood.capture import CAPTURE_TRACE, find_capture_file
from hw import Frame
from hw.cards import CardSpec

Comparable = StrPath | Frame | Image.Image | NDArray[Any]


class Side(ABC):
    # Whether the side would have the frame after the last swap, if anything had been drawn there.
    keeps_unfinished = False

    def __init__(self, name: str, kind: str, card: CardSpec | None = None) -> None:
        self.name, self.kind, self.card = name, kind, card

    @property
    def input(self) -> Input:
        return Input(self.name, self.kind, isinstance(self, TraceSide), str(self.card) if self.card else None)

    @abstractmethod
    def frames(self, wanted: range) -> Iterator[FrameData]:
        """Yield those of the wanted frames that the side has."""

    def problems(self, wanted: range) -> Iterator[str]:
        """What keeps the side from passing even if its frames are equal. Ask after they have been read."""
        return iter(())

    def notes(self) -> Iterator[str]:
        return iter(())

    def close(self) -> None:  # noqa: B027  Most sides hold nothing open.
        pass


class LonePicture(Side):
    """One picture, buffer or frame. `named_frame` is the frame that its file is named after."""

    def __init__(self, name: str, data: FrameData, named_frame: int | None = None) -> None:
        assert data.size
        content = "picture" if data.picture else "aux buffer" if data.color is None else "colour buffer"
        super().__init__(name, "{}, {}x{}".format(content if data.gamma is None else "frame", *data.size))
        self.data, self.named_frame = data, named_frame

    def frames(self, wanted: range) -> Iterator[FrameData]:
        yield replace(self.data, finished=None)


class Folder(Side):
    def __init__(self, path: Path, size: Size | None) -> None:
        self._contents = FolderContents(path, size)
        super().__init__(str(path), "folder of frames", self._contents.card)
        self.keeps_unfinished = self._contents.listed is not None

    def frames(self, wanted: range) -> Iterator[FrameData]:
        return (self._contents.read(number) for number in self._contents.numbers if number in wanted)

    def problems(self, wanted: range) -> Iterator[str]:
        listed, numbers = self._contents.listed, self._contents.numbers
        if listed and not listed.complete and not (numbers and wanted.stop <= numbers[-1] + 1):
            yield f"The run that wrote {self.name} ended early, or has not ended yet."

    def notes(self) -> Iterator[str]:
        return self._contents.notes()


class Baseline(Side):
    def __init__(self, path: Path) -> None:
        read_head(path)  # This reports a file that cannot be read.
        self._file = baseline.BaselineFile(path)
        super().__init__(str(path), "baseline", self._file.card)
        self.keeps_unfinished = self.card is not None

    def frames(self, wanted: range) -> Iterator[FrameData]:
        return (data for data in self._file.frames() if data.number in wanted)


class TraceSide(Side):
    keeps_unfinished = True

    def __init__(self, cursor: TraceCursor) -> None:
        super().__init__(str(cursor.path), cursor.trace.format, cursor.card)
        self.cursor = cursor
        self._key_frame: int | None = None

    def frames(self, wanted: range) -> Iterator[FrameData]:
        cursor = self.cursor
        if cursor.frame < wanted.start < wanted.stop:
            with suppress(PastTheEndError):
                cursor.seek_frame(wanted.start)
            self._key_frame = cursor.key_frame
        while cursor.frame < wanted.stop:
            is_wanted, has_ended = cursor.frame in wanted, cursor.advance() is Reached.END
            if is_wanted and (not has_ended or cursor.has_unfinished_frame):
                yield replace(FrameData.of(cursor.picture()), aux_may_be_unused=cursor.api is None)
            if has_ended:
                return

    def play_to_the_end(self) -> None:
        while self.cursor.advance() is not Reached.END:
            pass

    def problems(self, wanted: range) -> Iterator[str]:
        if count := self.cursor.mismatches.count:
            lead = "A logged result differs" if count == 1 else f"{counted(count, 'logged result')} differ. The first"
            yield f"{lead}: {self.cursor.mismatches.messages[0]}"

    def notes(self) -> Iterator[str]:
        if self._key_frame is not None:
            yield (
                f"{self.name} was drawn from its key frame at frame {self._key_frame}, so the calls before that were "
                "not played. --from-start plays them."
            )

    def close(self) -> None:
        self.cursor.close()


def read_head(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path}: a pipe or a device cannot be read twice, as a comparison needs. Save it first")
        with path.open("rb") as file:
            return file.read(baseline.MAX_LINE_BYTES)
    except OSError as error:
        raise UsageError(f"{path}: cannot read: {error.strerror}") from error


def open_side(source: Comparable, size: Size | None, open_cursor: Callable[[Path], TraceCursor]) -> Side:
    """A file is known by its content. Only raw pixels are known by the file's name or length."""
    if not isinstance(source, str | os.PathLike):
        side = LonePicture("(in memory)", _frame_data_of(source))
        side.card = source.card if isinstance(source, Frame) else None
        return side
    path = Path(source)
    if path.is_dir():
        return TraceSide(open_cursor(path)) if find_capture_file(path, CAPTURE_TRACE) else Folder(path, size)
    head, file = read_head(path), FrameFile.at(path, size)
    if file.size and 2 * file.size[0] * file.size[1] == path.stat().st_size:
        file = replace(file, is_raw=True)
    if file.is_raw or is_image(path, head):
        return LonePicture(str(path), read_frame(0, [file]), file.named_frame)
    if baseline.is_baseline(head) or path.suffix.lower() == baseline.SUFFIX:
        return Baseline(path)
    try:
        return TraceSide(open_cursor(path))
    except NotATraceError as error:
        if file.size:
            file.read_raw()  # This says how its length is wrong.
        raise UsageError(f"{path}: not a trace, an image or a baseline. If it is raw RGB565, give --size") from error


def _frame_data_of(source: Frame | Image.Image | NDArray[Any]) -> FrameData:
    if isinstance(source, Frame):
        return replace(FrameData.of(source), number=0)
    if isinstance(source, Image.Image):
        content = pixels_of(source, "the image")
        return FrameData(picture=content) if isinstance(content, Picture) else FrameData(aux=content)
    pixels = np.asarray(source)
    if pixels.dtype == np.uint16 and pixels.ndim == 2 and pixels.size:
        return FrameData(color=pixels)
    if pixels.dtype == np.uint8 and pixels.shape[2:] in ((3,), (4,)) and pixels.size:
        return FrameData(picture=Picture(pixels[..., :3]))
    kinds = "a path, a frame, an image, a (height, width) array of uint16 or a (height, width, 3 or 4) array of uint8"
    given = f"{pixels.shape} {pixels.dtype}" if isinstance(source, np.ndarray) else type(source).__name__
    raise UsageError(f"a side of a comparison must be {kinds}, not {given}")
