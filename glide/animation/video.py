"""Video, through a pipe to ffmpeg."""

import errno
import re
import subprocess
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, cast

from glide.animation.encoder import Encoder, Picture
from glide.files import keep_from_children

_H264 = "-c:v libx264 -crf 16 -preset fast"
CODECS = {".mp4": _H264, ".mkv": _H264, ".mov": _H264, ".webm": "-c:v libvpx-vp9 -crf 20 -b:v 0 -cpu-used 4"}

# Every player shows this form with the right colours: even sides, and 4:2:0 that names its colour matrix.
_COMMON_FORM = (
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p "
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1"
)

# By default ffmpeg can end with status 0 after a failed write. These options make it stop, and label its errors.
_STRICT = "-xerror -loglevel level+error"
_ERROR_LABEL = re.compile(r"\[(error|fatal|panic)\] ")
_MESSAGE_LINES = 10


class VideoEncoder(Encoder):
    def __init__(self, path: Path, size: tuple[int, int], fps: float, *, extension: str) -> None:
        super().__init__(path, size, fps)
        source = f"-f rawvideo -pixel_format rgb24 -video_size {size[0]}x{size[1]} -framerate {fps} -i pipe:"
        options = f"{_STRICT} -y {source} {_COMMON_FORM} {CODECS[extension]}"
        self._ffmpeg = subprocess.Popen(
            ["ffmpeg", *options.split(), f"file:{path}"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
        )
        assert self._ffmpeg.stdin
        assert self._ffmpeg.stderr
        self._pipe, self._stderr = self._ffmpeg.stdin, self._ffmpeg.stderr
        keep_from_children(cast(BinaryIO, self._pipe))  # While any copy of the pipe is open, ffmpeg waits for more.
        # The messages go through a pipe, because a file would lose them on a full disk.
        self._messages: deque[bytes] = deque(maxlen=_MESSAGE_LINES)
        self._reader = threading.Thread(target=self._messages.extend, args=[self._stderr], daemon=True)
        self._reader.start()

    def add(self, picture: Picture) -> None:
        try:
            self._pipe.write(picture.tobytes())
        except BrokenPipeError:
            raise self._wait() or OSError(errno.EIO, "ffmpeg ended before the last picture") from None

    def finish(self) -> None:
        with suppress(BrokenPipeError):  # If ffmpeg has failed, its own message says why.
            self._pipe.close()
        if error := self._wait():
            raise error

    def close(self) -> None:
        self._ffmpeg.kill()
        with suppress(BrokenPipeError):
            self._pipe.close()
        self._wait()
        self._stderr.close()

    def _wait(self) -> OSError | None:
        """Wait for ffmpeg to end, and return its failure if it had one."""
        status = self._ffmpeg.wait()
        self._reader.join()
        distinct = b"".join(dict.fromkeys(self._messages)).decode(errors="replace")
        text, errors = _ERROR_LABEL.subn("", distinct.strip())
        if not (status or errors):
            return None
        return OSError(errno.EIO, f"ffmpeg failed: {text or f'its status was {status}'}")
