"""An animation file of any format."""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Self

import numpy as np
from PIL import Image, ImageOps

from glide.animation.encoder import Encoder, Picture
from glide.animation.gif import GifEncoder
from glide.animation.video import CODECS, VideoEncoder
from glide.animation.webp import WebpEncoder
from glide.errors import OutputError, UsageError
from glide.files import StrPath, abandon, atomic_path, reporting_write_errors
from hw import Frame

DEFAULT_FPS = 30
MIN_FPS, MAX_FPS = 0.01, 240

_ENCODERS: dict[str, Callable[[Path, tuple[int, int], float], Encoder]] = {
    ".gif": GifEncoder,
    ".webp": WebpEncoder,
    **{extension: partial(VideoEncoder, extension=extension) for extension in CODECS},
}
EXTENSIONS = tuple(_ENCODERS)


def is_animation(path: StrPath) -> bool:
    """Whether the name has one of EXTENSIONS, in either letter case."""
    return Path(path).suffix.lower() in EXTENSIONS


class AnimationWriter:
    """Writes the format that the name's extension asks for. The file appears if the `with` block ends without an error.

    The first picture sets the size. One of another size is scaled to fit, as a monitor would show it.
    """

    def __init__(self, path: StrPath, fps: float = DEFAULT_FPS) -> None:
        self.path, self.fps, self.count = path, fps, 0
        self._extension = Path(path).suffix.lower()
        if not is_animation(path):
            raise UsageError(f"{path}: an animation's name must end in one of {', '.join(EXTENSIONS)}")
        if not MIN_FPS <= fps <= MAX_FPS:
            raise UsageError(f"an animation has from {MIN_FPS} to {MAX_FPS} frames a second, not {fps:g}")
        if self._extension in CODECS and not shutil.which("ffmpeg"):
            raise UsageError(f"{path}: video needs ffmpeg, which is not on the PATH. Install it, or write a .webp")
        self._files = ExitStack()
        self._encoder: Encoder | None = None
        self._process = os.getpid()
        self._is_damaged = False

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if os.getpid() != self._process:
            return
        if error or self._is_damaged:
            # The caller's error is kept out of the stack, which would report any OSError as a failure of this file.
            abandon(self._files)
            if error:
                return
        self._check_writable()
        if not self._encoder:
            raise UsageError(f"{self.path}: there are no frames to make an animation of")
        with self._files:
            self._encoder.finish()

    def add(self, frame: Frame | Picture) -> None:
        """Append a frame as the monitor shows it, or a (row, column, RGB) array of bytes."""
        picture = frame.display if isinstance(frame, Frame) else np.asarray(frame)
        if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or not picture.size:
            raise UsageError(f"a picture is a (height, width, 3) array of uint8, not {picture.shape} {picture.dtype}")
        size = picture.shape[1], picture.shape[0]
        self._check_writable()
        self._is_damaged = True  # This stays set if an error leaves half a picture in the file.
        with reporting_write_errors(self.path):
            if not self._encoder:
                draft = self._files.enter_context(atomic_path(self.path))
                self._encoder = self._files.enter_context(closing(_ENCODERS[self._extension](draft, size, self.fps)))
            if size != self._encoder.size:
                picture = np.asarray(ImageOps.pad(Image.fromarray(picture), self._encoder.size))
            self._encoder.add(picture)
        self._is_damaged = False
        self.count += 1

    def _check_writable(self) -> None:
        if os.getpid() != self._process:
            raise OutputError(f"{self.path}: cannot write: a forked process cannot add to its parent's animation")
        if self._is_damaged:
            raise OutputError(f"{self.path}: cannot write: picture {self.count} could not be added")
