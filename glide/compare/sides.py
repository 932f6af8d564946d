"""The kinds of thing that can be compared, each as a run of shots."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from glide.compare import baseline
from glide.compare.frame_data import FrameData
from glide.compare.pictures import RAW_SUFFIXES, PictureFile, Size, is_image, list_folder, pixels_of
from glide.compare.results import Input
from glide.errors import UsageError
from glide.files import StrPath
from glide.traces import Reached, open_player
from glide.traces.formats import CAPTURE_TRACE, NotATraceError
from hw import Frame

Comparable = StrPath | Frame | Image.Image | NDArray[Any]


class Side(ABC):
    # Whether it would have the frame after the last swap, had anything been drawn there.
    keeps_unfinished = False

    def __init__(self, name: str, kind: str) -> None:
        self.name, self.kind = name, kind

    @property
    def input(self) -> Input:
        return Input(self.name, self.kind, isinstance(self, TraceSide))

    @abstractmethod
    def shots(self, frames: range) -> Iterator[FrameData]:
        """Those that it has of these frames, in order."""

    def close(self) -> None:  # noqa: B027  Most hold nothing open.
        pass


class Still(Side):
    """One picture. `named_frame` is the frame that it is known to be of."""

    def __init__(self, name: str, shot: FrameData, named_frame: int | None = None) -> None:
        assert shot.size
        content = "picture" if shot.picture is not None else "aux buffer" if shot.color is None else "colour buffer"
        super().__init__(name, "{}, {}x{}".format(content if shot.gamma is None else "frame", *shot.size))
        self.shot, self.named_frame = shot, named_frame

    def shots(self, frames: range) -> Iterator[FrameData]:
        yield self.shot


class Folder(Side):
    def __init__(self, path: Path, size: Size | None) -> None:
        super().__init__(str(path), "folder of frames")
        self._frames = list_folder(path, size)

    def shots(self, frames: range) -> Iterator[FrameData]:
        for number, files in self._frames.items():
            if number in frames:
                yield reduce(lambda shot, file: file.add_to(shot), files, FrameData(number))


class Baseline(Side):
    def __init__(self, path: Path, head: bytes) -> None:
        super().__init__(str(path), "baseline")
        self.keeps_unfinished = baseline.has_header(head)

    def shots(self, frames: range) -> Iterator[FrameData]:
        return (shot for shot in baseline.read_baseline(self.name) if shot.number in frames)


class TraceSide(Side):
    keeps_unfinished = True

    def __init__(self, path: Path, threads: int | None) -> None:
        self.threads = threads
        self.first_mismatch: str | None = None
        self.player = open_player(path, threads=threads, on_mismatch=self._note_mismatch)
        super().__init__(str(path), self.player.trace.format)

    def shots(self, frames: range) -> Iterator[FrameData]:
        player = self.player
        while player.frame_number < frames.stop:
            wanted = player.frame_number in frames
            if player.advance() is Reached.END:
                if wanted and player.has_unfinished_frame:
                    yield FrameData.of(player.unfinished_frame())
                return
            if wanted:
                yield FrameData.of(player.frame())

    def close(self) -> None:
        self.player.close()

    def _note_mismatch(self, message: str) -> None:
        self.first_mismatch = self.first_mismatch or message


def read_head(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path}: a pipe or a device cannot be read twice, as a comparison needs. Save it first")
        with path.open("rb") as file:
            return file.read(baseline.MAX_LINE_BYTES)
    except OSError as error:
        raise UsageError(f"{path}: cannot read: {error.strerror}") from error


def open_side(source: Comparable, size: Size | None = None, threads: int | None = None) -> Side:
    """A file is known by its content, except that nothing but its name or its length can tell raw pixels."""
    if not isinstance(source, str | os.PathLike):
        return Still("(in memory)", _shot_of(source))
    path = Path(source)
    if path.is_dir():
        return TraceSide(path, threads) if (path / CAPTURE_TRACE).exists() else Folder(path, size)
    head = read_head(path)
    file = PictureFile.at(path, size, is_raw=True)
    fits = file.size and 2 * file.size[0] * file.size[1] == path.stat().st_size
    if (is_raw := bool(fits) or path.suffix.lower() in RAW_SUFFIXES) or is_image(path, head):
        file = PictureFile.at(path, size, is_raw=is_raw)
        return Still(str(path), file.add_to(FrameData()), file.number if file.is_ours else None)
    if baseline.is_baseline(head) or path.suffix.lower() == baseline.SUFFIX:
        return Baseline(path, head)
    try:
        return TraceSide(path, threads)
    except NotATraceError as error:
        if file.size:
            file.add_to(FrameData())  # This says how its length is wrong.
        raise UsageError(f"{path}: not a trace, an image or a baseline. If it is raw RGB565, give --size") from error


def _shot_of(source: Frame | Image.Image | NDArray[Any]) -> FrameData:
    if isinstance(source, Frame):
        return FrameData(color=source.color, aux=source.aux, gamma=source.gamma)
    pixels: NDArray[Any] = pixels_of(source) if isinstance(source, Image.Image) else np.asarray(source)
    if pixels.dtype == np.uint16 and pixels.ndim == 2:
        return FrameData(aux=pixels) if isinstance(source, Image.Image) else FrameData(color=pixels)
    if pixels.dtype == np.uint8 and pixels.shape[2:] in ((3,), (4,)):
        return FrameData(picture=pixels[..., :3])
    kinds = "a path, a frame, an image, a (height, width) array of uint16 or a (height, width, 3 or 4) array of uint8"
    given = f"{pixels.shape} {pixels.dtype}" if isinstance(source, np.ndarray) else type(source).__name__
    raise UsageError(f"a side of a comparison must be {kinds}, not {given}")
