"""Video, through a pipe to ffmpeg."""

import errno
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from glide.animation.encoder import Encoder, Picture

_H264 = "-c:v libx264 -crf 16 -preset fast"
CODECS = {".mp4": _H264, ".mkv": _H264, ".mov": _H264, ".webm": "-c:v libvpx-vp9 -crf 20 -b:v 0 -cpu-used 4"}

# What every player shows, and with the right colours: even sides, and 4:2:0 that says which matrix made it.
_COMMON_FORM = (
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p "
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1"
)


class VideoEncoder(Encoder):
    def __init__(self, path: Path, size: tuple[int, int], fps: float, *, extension: str) -> None:
        super().__init__(path, size, fps)
        source = f"-f rawvideo -pixel_format rgb24 -video_size {size[0]}x{size[1]} -framerate {fps} -i pipe:"
        options = f"-loglevel error -y {source} {_COMMON_FORM} {CODECS[extension]}"
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115  A pipe that nobody reads could fill, and stall it.
        self._ffmpeg = subprocess.Popen(
            ["ffmpeg", *options.split(), f"file:{path}"], stdin=subprocess.PIPE, stderr=self._messages
        )
        assert self._ffmpeg.stdin
        self._pipe = self._ffmpeg.stdin

    def add(self, picture: Picture) -> None:
        try:
            self._pipe.write(picture.tobytes())
        except BrokenPipeError:
            raise self._failure() from None

    def finish(self) -> None:
        self._ffmpeg.communicate()
        if self._ffmpeg.returncode:
            raise self._failure()

    def close(self) -> None:
        self._ffmpeg.kill()
        self._ffmpeg.wait()
        self._messages.close()
        with suppress(BrokenPipeError):
            self._pipe.close()

    def _failure(self) -> OSError:
        status = self._ffmpeg.wait()
        self._messages.seek(0)
        said = self._messages.read(2000).decode(errors="replace").strip()
        return OSError(errno.EIO, f"ffmpeg failed: {said or f'its status was {status}'}")
