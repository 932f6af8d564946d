"""Image files and raw buffers, and what their names say about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

import glide
from glide.compare.expansions import WIDENINGS, ChannelHistogram, narrow
from glide.compare.frame_data import FrameData, Picture, Problem, Size, Words
from glide.compare.rules import BUFFERS
from glide.compare.screenshots import MAX_SIDE, read_screenshot, scaled_down
from glide.errors import AssetError, UsageError
from glide.images import IMAGE_SUFFIXES
from glide.traces.pictures import RAW_SUFFIXES

_IMAGE_MAGIC = (b"\x89PNG", b"BM")
_SIZE = re.compile(r"(?<![0-9])([1-9][0-9]{1,3})x([1-9][0-9]{1,3})(?![0-9])")
_BUFFER = re.compile(r"\.(color|aux)(?=\.|$)")
_OWN_NAME = re.compile(r"frame-[0-9]{5,}(-unfinished)?")
_FRAME_NUMBER = re.compile(r"(?<![a-z])frame[-_ .]?([0-9]+)")
# The digits in "rgb565", "16bit", "24bpp", "2x" and "x2" are not frame numbers.
_NOT_A_NUMBER = re.compile(
    r"(rgb|bgr)[ax]?[-_]?(565|1?555|8888?|16|24|32|48)(?![0-9])"
    r"|[0-9]+-?(bit|bpp)"
    r"|(?<=[-_@ .])([0-9]x|x[0-9])(?![0-9a-z])"
)


def is_image(path: Path, head: bytes) -> bool:
    return head.startswith(_IMAGE_MAGIC) or path.suffix.lower() in IMAGE_SUFFIXES


@dataclass(frozen=True)
class FrameFile:
    """A file with a name such as frame-00003.aux.640x480.raw, frame_3_rgb565.png or shot_12.png."""

    path: Path
    is_raw: bool
    size: Size | None
    buffer: str | None
    numbers: tuple[int, ...]  # Any of these may be the frame's.
    named_frame: int | None  # The number that follows the word "frame".
    has_own_name: bool  # It is named as `glide replay --out` names a file.

    @classmethod
    def at(cls, path: Path, size: Size | None, *, is_raw: bool | None = None) -> Self:
        stem = path.stem.lower()
        if named := _SIZE.search(stem):
            size, stem = (int(named[1]), int(named[2])), _SIZE.sub("", stem).rstrip(".")
        buffer = _BUFFER.search(stem)
        stem = _BUFFER.sub("", stem)
        numbered = _NOT_A_NUMBER.sub("_", stem)
        frame = _FRAME_NUMBER.search(numbered)
        return cls(
            path,
            path.suffix.lower() in RAW_SUFFIXES if is_raw is None else is_raw,
            size,
            buffer[1] if buffer else None,
            tuple(map(int, re.findall("[0-9]+", numbered))),
            int(frame[1]) if frame else None,
            bool(_OWN_NAME.fullmatch(stem)),
        )

    @property
    def holds(self) -> str:
        """The buffer that the name promises. A picture counts as the display."""
        return self.buffer or ("color" if self.is_raw else "display")

    @property
    def finished(self) -> bool | None:
        return "-unfinished" not in self.path.name.lower() if self.has_own_name else None

    def read_raw(self) -> Words:
        length = self.path.stat().st_size
        if self.size is None or length != 2 * self.size[0] * self.size[1]:
            fits = "".join(f" That would fit {w}x{h}." for w, h in glide.SCREEN_SIZES if 2 * w * h == length)
            if self.size is None:
                advice = "give --size WxH, or put WxH in the name"
                raise UsageError(f"{self.path}: raw RGB565 needs a size: {advice}. It has {length:,} bytes.{fits}")
            width, height = self.size
            needs = f"{width}x{height} of 16 bits takes {2 * width * height:,}"
            raise AssetError(f"{self.path}: the size does not match: it has {length:,} bytes, but {needs}.{fits}")
        if max(self.size) > MAX_SIDE:
            raise AssetError(f"{self.path}: a side may be at most {MAX_SIDE}")
        return np.fromfile(self.path, "<u2").reshape(self.size[::-1])


def read_frame(number: int, files: Sequence[FrameFile]) -> FrameData:
    """Read all the files of one frame."""
    words: dict[str, Words] = {}
    picture, problems = None, []
    for file in files:
        pixels, buffer = _read(file), file.holds
        if isinstance(pixels, Picture) and buffer == "aux":
            raise AssetError(f"{file.path}: an aux buffer must be a 16-bit grey image")
        if isinstance(pixels, Picture) and buffer == "display":
            picture = pixels
            continue
        if isinstance(pixels, Picture):
            if not _is_widened(pixels):
                problems.append(Problem(f"{file.path.name} is not a widened colour buffer", "color"))
            pixels = narrow(pixels.rgb)
        buffer = "aux" if buffer == "display" else buffer
        if words.setdefault(buffer, pixels) is not pixels:
            raise UsageError(f"{file.path}: frame {number} already has another file with its {buffer} buffer")
    finished = {file.finished for file in files} - {None}
    if len(finished) > 1:
        raise UsageError(f"{files[0].path.parent}: frame {number} has both finished and unfinished files")
    data = FrameData(number, min(finished, default=None, key=bool), words.get("color"), words.get("aux"))
    data = replace(data, problems=tuple(problems))
    return _with_picture(data, picture, files)


def _with_picture(data: FrameData, picture: Picture | None, files: Sequence[FrameFile]) -> FrameData:
    sizes = {(words.shape[1], words.shape[0]) for words in (data.color, data.aux) if words is not None}
    if picture and data.size:
        picture = scaled_down(picture, data.size) or picture
        sizes.add(picture.size)
    if len(sizes) > 1:
        raise AssetError(f"{files[-1].path}: its size is not that of the other files of frame {data.number}")
    if not picture or data.color is None:
        return replace(data, picture=picture)
    if any(file.has_own_name and file.buffer == "color" and not file.is_raw for file in files):
        picture = replace(picture, screen=picture.size)  # A test's stored frame has the display beside its colours.
    # We write the display and the colour buffer together only when we write every buffer.
    return replace(data, picture=picture, kept_buffers=frozenset(BUFFERS if picture.screen else ()))


def _read(file: FrameFile) -> Picture | Words:
    try:
        if file.path.exists() and not file.path.is_file():
            raise AssetError(f"{file.path}: cannot read: it is not a plain file")
        return file.read_raw() if file.is_raw else read_screenshot(file.path)
    except OSError as error:
        raise AssetError(f"{file.path}: cannot read: {error.strerror}") from error


def _is_widened(picture: Picture) -> bool:
    histogram = ChannelHistogram(narrow(picture.rgb), picture.rgb)
    return picture.lost_steps is None and 0 in map(histogram.error, histogram.with_custom_widening(WIDENINGS))
