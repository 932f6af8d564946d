"""Frames as files in a folder."""

from pathlib import Path

from glide.files import StrPath, atomic_write, write_bytes
from hw import Frame


def frame_path(folder: StrPath, number: int, *, finished: bool = True) -> Path:
    return Path(folder) / f"frame-{number:05}{'' if finished else '-unfinished'}.png"


def save_frame(folder: StrPath, number: int, frame: Frame, *, finished: bool = True, raw: bool = False) -> Path:
    """Write the picture as the monitor shows it. `raw` adds the colour and aux buffers, as they are hashed."""
    path = frame_path(folder, number, finished=finished)
    with atomic_write(path) as file:
        frame.image().save(file, "PNG", compress_level=1)  # Dither leaves little for the slower levels to find.
    if raw:
        height, width = frame.color.shape
        for name, pixels in ("color", frame.color), ("aux", frame.aux):
            if pixels is not None:
                write_bytes(path.with_suffix(f".{name}.{width}x{height}.raw"), pixels.astype("<u2").tobytes())
    return path
