"""Frames as picture files, alone or in a folder (docs/formats/folder.md)."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from glide.errors import UsageError
from glide.files import StrPath
from glide.images import IMAGE_SUFFIXES, encode_png
from glide.output_folder import OutputFolder
from glide.traces.writer import EXTENSIONS
from hw import Frame
from hw.cards import CardSpec

FRAMES = "frames"  # The kind of output, which names the folder's list of files.
RAW_SUFFIXES = (".raw", ".565", ".rgb565")

# A text chunk says what a picture shows, so that a comparison need not guess.
_TEXT_KEY, _FILTERED = "softglide", "filtered"
_OTHER_MEDIA = (
    ".avif",
    ".heic",
    ".jxl",
    ".exr",
    ".qoi",
    ".svg",
    ".pdf",
    ".mp4",
    ".mkv",
    ".mov",
    ".webm",
    ".avi",
    ".mpg",
)


def frame_path(folder: StrPath, number: int, *, finished: bool = True) -> Path:
    return Path(folder) / f"frame-{number:05}{'' if finished else '-unfinished'}.png"


def is_front_picture(name: str) -> bool:
    """Whether `FrameFolder.add_front` gives such a name."""
    return bool(re.fullmatch(r"frame-[0-9]+-front-[0-9]+\.png", name))


def encode_frame(frame: Frame, *, filtered: bool = False) -> bytes:
    """A PNG of the frame as the monitor shows it. `filtered` adds the card's video filter."""
    if filtered:
        return encode_png(frame.picture(filter=True), {_TEXT_KEY: _FILTERED})
    height, width = frame.color.shape
    return encode_png(frame.display, {_TEXT_KEY: f"display {width}x{height}"})


def is_filtered(text: Mapping[Any, object]) -> bool:
    """Whether a picture with these text chunks was written through the video filter."""
    return text.get(_TEXT_KEY) == _FILTERED


def screen_of(text: Mapping[Any, object]) -> tuple[int, int] | None:
    """The size of the screen, if a picture's text chunks say that it is exactly what a monitor showed."""
    match = re.fullmatch("display ([0-9]{1,5})x([0-9]{1,5})", str(text.get(_TEXT_KEY)))
    return (int(match[1]), int(match[2])) if match else None


def refuse_file_name(folder: StrPath, advice: str = "Name a folder") -> None:
    """Raise UsageError if a new folder would get a name such as shot.jpg, which was meant for a file."""
    path = Path(folder)
    if path.name.lower().endswith(IMAGE_SUFFIXES + RAW_SUFFIXES + EXTENSIONS + _OTHER_MEDIA) and not path.is_dir():
        raise UsageError(f"{folder}: frames cannot be written to a {path.suffix} file. {advice}.")


class FrameFolder:
    """One run's frames, each as the monitor shows it. `raw` adds the colour and aux buffers, as they are hashed.

    A comparison takes the folder for a whole run only once it has been closed as `complete`.
    """

    def __init__(
        self,
        path: StrPath,
        card: CardSpec,
        *,
        on_notice: Callable[[str], None],
        raw: bool = False,
        filtered: bool = False,
        inputs: Sequence[StrPath] = (),
    ) -> None:
        refuse_file_name(path)
        self._folder = OutputFolder(path, FRAMES, on_notice=on_notice, header=card.to_stored(), inputs=inputs)
        self._raw, self._filtered = raw, filtered

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *exception: object) -> None:
        self.close(complete=error_type is None)

    def add(self, number: int, frame: Frame, *, finished: bool = True) -> Path:
        """Returns the picture's path."""
        name = frame_path("", number, finished=finished)
        path = self._folder.write(name.name, encode_frame(frame, filtered=self._filtered))
        height, width = frame.color.shape
        for buffer, pixels in ("color", frame.color), ("aux", frame.aux):
            if self._raw and pixels is not None:
                self._folder.write(f"{name.stem}.{buffer}.{width}x{height}.raw", pixels.astype("<u2").tobytes())
        return path

    def add_front(self, number: int, count: int, frame: Frame) -> Path:
        """Add one of the pictures that were drawn straight to the screen during a frame. It is no frame itself."""
        name = f"{frame_path('', number).stem}-front-{count:05}.png"
        return self._folder.write(name, encode_frame(frame, filtered=self._filtered))

    def close(self, *, complete: bool = True) -> None:
        self._folder.close(complete=complete)
