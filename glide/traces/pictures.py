"""Frames as files in a folder."""

from collections.abc import Sequence
from pathlib import Path

from glide.files import StrPath, atomic_write, refuse_overwriting, write_bytes
from hw import Frame


def frame_path(folder: StrPath, number: int, *, finished: bool = True) -> Path:
    return Path(folder) / f"frame-{number:05}{'' if finished else '-unfinished'}.png"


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
