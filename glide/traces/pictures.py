"""Frames as files in a folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from glide.files import StrPath, atomic_write, refuse_overwriting, write_bytes
from glide.images import encode_png
from glide.output_folder import OutputFolder
from hw import Frame
from hw.cards import CardSpec

FRAMES = "frames"  # The kind of output, which names the folder's list of files.


def frame_path(folder: StrPath, number: int, *, finished: bool = True) -> Path:
    return Path(folder) / f"frame-{number:05}{'' if finished else '-unfinished'}.png"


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
        inputs: Sequence[StrPath] = (),
    ) -> None:
        self._folder = OutputFolder(path, FRAMES, on_notice=on_notice, header=card.to_stored(), inputs=inputs)
        self._raw = raw

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *exception: object) -> None:
        self.close(complete=error_type is None)

    def add(self, number: int, frame: Frame, *, finished: bool = True) -> Path:
        """Returns the picture's path."""
        name = frame_path("", number, finished=finished)
        path = self._folder.write(name.name, encode_png(frame.display))
        height, width = frame.color.shape
        for buffer, pixels in ("color", frame.color), ("aux", frame.aux):
            if self._raw and pixels is not None:
                self._folder.write(f"{name.stem}.{buffer}.{width}x{height}.raw", pixels.astype("<u2").tobytes())
        return path

    def close(self, *, complete: bool = True) -> None:
        self._folder.close(complete=complete)


def save_frame(
    folder: StrPath,
    number: int,
    frame: Frame,
    *,
    finished: bool = True,
    raw: bool = False,
    inputs: Sequence[StrPath] = (),
) -> Path:
    """Write the picture as the monitor shows it. `raw` adds the colour and aux buffers, as they are hashed."""
    path = frame_path(folder, number, finished=finished)
    refuse_overwriting(path, *inputs)
    with atomic_write(path) as file:
        frame.image().save(file, "PNG", compress_level=1)  # Dither leaves little for the slower levels to find.
    if raw:
        height, width = frame.color.shape
        for name, pixels in ("color", frame.color), ("aux", frame.aux):
            if pixels is not None:
                raw_path = path.with_suffix(f".{name}.{width}x{height}.raw")
                refuse_overwriting(raw_path, *inputs)
                write_bytes(raw_path, pixels.astype("<u2").tobytes())
    return path
