"""Frames as image files, raw buffers and folders of them."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image

import glide
from glide.compare.expansions import narrow
from glide.compare.frame_data import FrameData, Rgb, Words
from glide.errors import AssetError, UsageError
from glide.files import atomic_write
from glide.images import read_image
from glide.traces import frame_path, save_frame
from hw import Frame
from hw.frame import widen

Size = tuple[int, int]

IMAGE_SUFFIXES = (".png", ".bmp", ".ppm", ".tga", ".tif", ".tiff", ".webp", ".jpg", ".jpeg", ".pcx")
RAW_SUFFIXES = (".raw", ".565", ".rgb565")
MAX_SIDE = 4096

_IMAGE_MAGIC = (b"\x89PNG", b"BM")
_SIZE = re.compile(r"(?<![0-9])([1-9][0-9]{1,3})x([1-9][0-9]{1,3})(?![0-9])")
_BUFFER = re.compile(r"\.(color|aux)(?=\.|$)")
_OWN_NAME = re.compile(r"frame-[0-9]{5,}(-unfinished)?")


def is_image(path: Path, head: bytes) -> bool:
    return head.startswith(_IMAGE_MAGIC) or path.suffix.lower() in IMAGE_SUFFIXES


@dataclass(frozen=True)
class PictureFile:
    """A file, with what its name says: as in frame-00003.aux.640x480.raw, or shot_12.png."""

    path: Path
    is_raw: bool
    size: Size | None
    buffer: str | None
    number: int | None
    is_ours: bool

    @classmethod
    def at(cls, path: Path, size: Size | None, *, is_raw: bool) -> Self:
        stem = path.stem.lower()
        if named := _SIZE.search(stem):
            size, stem = (int(named[1]), int(named[2])), _SIZE.sub("", stem).rstrip(".")
        buffer = _BUFFER.search(stem)
        stem = _BUFFER.sub("", stem)
        digits = re.findall("[0-9]+", stem)
        number = int(digits[-1]) if digits else None
        return cls(path, is_raw, size, buffer[1] if buffer else None, number, bool(_OWN_NAME.fullmatch(stem)))

    @property
    def part(self) -> str:
        """Which part of a FrameData it holds."""
        return self.buffer or ("color" if self.is_raw else "picture")

    def add_to(self, shot: FrameData) -> FrameData:
        part = self.part
        pixels: Any = self._read_raw() if self.is_raw else self._read_image()
        if part == "aux" and pixels.ndim != 2:
            raise AssetError(f"{self.path}: an aux buffer must be a 16-bit grey image")
        if part == "picture" and pixels.ndim == 2:
            part = "aux"
        elif part == "color" and pixels.ndim == 3:
            pixels = narrow(pixels)
        if shot.size not in (None, (pixels.shape[1], pixels.shape[0])):
            raise AssetError(f"{self.path}: its size is not that of the other files of frame {shot.number}")
        finished = "-unfinished" not in self.path.name.lower() if self.is_ours else None
        return replace(shot, finished=finished, **{part: pixels})

    def _read_image(self) -> Words | Rgb:
        image = read_image(self.path)
        if max(image.size) > MAX_SIDE:
            raise AssetError(f"{self.path}: it is {image.width}x{image.height}, and a side may be at most {MAX_SIDE}")
        return pixels_of(image)

    def _read_raw(self) -> Words:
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


def pixels_of(image: Image.Image) -> Words | Rgb:
    """Words from 16-bit grey, and otherwise RGB. Alpha is left out: emulators leave anything there."""
    if image.mode.startswith("I"):
        return np.asarray(image).astype(np.uint16)
    return np.asarray(image.convert("RGBA"))[..., :3]


def list_folder(folder: Path, size: Size | None) -> dict[int, list[PictureFile]]:
    """The files of each frame. A frame's number is the last in its files' names; without any, names count in order."""
    files = [
        PictureFile.at(path, size, is_raw=path.suffix.lower() in RAW_SUFFIXES)
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in IMAGE_SUFFIXES + RAW_SUFFIXES and not path.name.startswith(".") and path.is_file()
    ]
    if not files:
        raise UsageError(f"{folder}: this folder holds no frames: no PNG, BMP or .raw files, and no capture")
    unnumbered = [file for file in files if file.number is None]
    if unnumbered and len(unnumbered) < len(files):
        raise UsageError(f"{unnumbered[0].path}: unlike the other pictures there, it has no frame number in its name")
    frames: dict[int, dict[str, PictureFile]] = defaultdict(dict)
    for position, file in enumerate(files):
        number = position if file.number is None else file.number
        if (rival := frames[number].setdefault(file.part, file)) is not file:
            raise UsageError(f"{folder}: both {rival.path.name} and {file.path.name} are named as frame {number}")
    return {number: list(frames[number].values()) for number in sorted(frames)}


def store_frame(folder: Path, number: int, frame: Frame) -> None:
    """All of a frame, as pictures that a code review can show."""
    save_frame(folder, number, frame)
    for name, pixels in ("color", widen(frame.color)), ("aux", frame.aux):
        path = frame_path(folder, number).with_suffix(f".{name}.png")
        if pixels is None:
            path.unlink(missing_ok=True)
            continue
        with atomic_write(path) as file:
            Image.fromarray(pixels).save(file, "PNG")
