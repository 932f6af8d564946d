import shutil
import subprocess
import sys
import tracemalloc
from contextlib import contextmanager, suppress
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image, ImageSequence

from glide.animation import EXTENSIONS, AnimationWriter
from glide.errors import OutputError, UsageError
from glide.files import reporting_write_errors

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def moving_square(count, size=(40, 61)):
    """The square stands still once, and lands on odd and even columns."""
    for number in range(count):
        picture = np.full((*size, 3), (200, 40, 90), np.uint8)
        at = 3 * max(number, 1) % 30
        picture[at : at + 9, at : at + 7] = 20, 220, 130
        yield picture


def write(path, pictures, **options):
    with AnimationWriter(path, **options) as writer:
        for picture in pictures:
            writer.add(picture)


def decode_video(path):
    decode = ["ffmpeg", "-v", "error", "-i", f"file:{path}", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return np.frombuffer(subprocess.check_output(decode), np.uint8)


def read(path):
    with Image.open(path) as image:
        return [(np.asarray(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "é a.GIF"])
def test_every_picture_comes_back_and_the_whole_lasts_as_long_as_asked(tmp_path, name):
    write(tmp_path / name, moving_square(6), fps=30)
    pictures, durations = zip(*read(tmp_path / name), strict=True)
    assert np.array_equal(pictures, list(moving_square(6)))
    assert sum(durations) == 200


def test_webp_loses_nothing(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (3, 33, 47, 3), np.uint8)
    write(tmp_path / "a.webp", noise)
    assert np.array_equal([picture for picture, _ in read(tmp_path / "a.webp")], noise)


def test_a_gif_has_no_delay_that_browsers_would_stretch(tmp_path):
    write(tmp_path / "a.gif", moving_square(5), fps=60)
    assert [duration for _, duration in read(tmp_path / "a.gif")] == [20] * 5


def test_a_picture_of_another_size_is_fitted_to_the_first(tmp_path):
    write(tmp_path / "a.webp", [np.zeros((20, 40, 3), np.uint8), np.full((50, 50, 3), 255, np.uint8)])
    assert read(tmp_path / "a.webp")[1][0][7, :, 0].tolist() == [0] * 10 + [255] * 20 + [0] * 10


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
def test_memory_does_not_grow_with_the_number_of_frames(tmp_path, name):
    def peak(count):
        noise = np.random.default_rng(0)
        tracemalloc.start()
        write(tmp_path / name, (noise.integers(0, 6, (128, 128, 3), np.uint8) for _ in range(count)))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(3) + 300_000 > peak(40)  # Their compressed data alone is twice that.


@needs_ffmpeg
@pytest.mark.parametrize("name", ["a.mp4", "-a:b%d.webm"])
def test_a_video_has_each_frame_in_its_colours(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write(name, moving_square(6))
    frames = decode_video(name).reshape(6, 40, 62, 3)
    assert np.abs(frames[:, 35, 45].astype(int) - (200, 40, 90)).max() <= 4


def test_a_failure_of_ffmpeg_is_passed_on(tmp_path, monkeypatch):
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\necho Unknown encoder >&2\nexit 1\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OutputError, match=r"a\.mp4: cannot write: ffmpeg failed: Unknown encoder"):
        write(tmp_path / "a.mp4", moving_square(40))
    assert [path.name for path in tmp_path.iterdir()] == ["ffmpeg"]


def test_an_error_of_ffmpeg_counts_even_if_its_status_is_0(tmp_path, monkeypatch):
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\n/bin/cat >/dev/null\necho [error] No space left on device >&2\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OutputError, match="ffmpeg failed: No space left on device"):
        write(tmp_path / "a.webm", moving_square(2))


EVERY_FORMAT = [pytest.param(name, marks=[] if name in (".gif", ".webp") else [needs_ffmpeg]) for name in EXTENSIONS]


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
@pytest.mark.parametrize("extension", EVERY_FORMAT)
def test_a_full_disk_is_an_error(tmp_path, monkeypatch, extension):
    monkeypatch.setattr("glide.animation.writer.atomic_path", partial(full_draft, tmp_path / f"full{extension}"))
    with pytest.raises(OutputError, match="No space left on device"):
        write(tmp_path / f"a{extension}", moving_square(2))


@contextmanager
def full_draft(draft, path):
    draft.symlink_to("/dev/full")
    with reporting_write_errors(path):
        yield draft


def test_a_failed_picture_that_the_caller_ignores_still_leaves_the_old_file(tmp_path, monkeypatch):
    def write_through_a_failure():
        with AnimationWriter(tmp_path / "a.gif") as writer:
            writer.add(next(moving_square(1)))
            monkeypatch.setattr("glide.animation.gif.GifEncoder.add_patch", Mock(side_effect=OSError("full")))
            with suppress(OutputError):
                writer.add(next(moving_square(1)))

    (tmp_path / "a.gif").write_text("old")
    with pytest.raises(OutputError, match="picture 1 could not be added"):
        write_through_a_failure()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


FORKING_WRITER = """
import os, sys, numpy as np
from glide.animation import AnimationWriter
wait_for_parent, parent_is_done = os.pipe()
with AnimationWriter(sys.argv[1]) as writer:
    writer.add(np.full((16, 16, 3), 50, np.uint8))
    if not os.fork():
        sys.exit()
    assert os.wait()[1] == 0
    if not os.fork():
        os.close(parent_is_done)
        os.read(wait_for_parent, 1)
        os._exit(0)
    writer.add(np.full((16, 16, 3), 200, np.uint8))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs fork")
@pytest.mark.parametrize("name", ["a.gif", pytest.param("a.mkv", marks=needs_ffmpeg)])
def test_forked_children_neither_damage_an_animation_nor_hold_it_up(tmp_path, name):
    subprocess.run([sys.executable, "-c", FORKING_WRITER, tmp_path / name], check=True, timeout=60)
    if name == "a.gif":
        greys = [picture[0, 0, 0] for picture, _ in read(tmp_path / name)]
    else:
        greys = decode_video(tmp_path / name)[:: 16 * 16 * 3].tolist()
    assert greys == pytest.approx([50, 200], abs=3)


def test_without_ffmpeg_a_video_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="needs ffmpeg"):
        AnimationWriter(tmp_path / "a.mp4")


@pytest.mark.parametrize("name", ["a.gif", "a.webp", pytest.param("a.mp4", marks=needs_ffmpeg)])
def test_an_interruption_leaves_the_old_file_and_nothing_else(tmp_path, name):
    def interrupted():
        yield from moving_square(2)
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / name, interrupted())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "pictures", "fps", "message"),
    [
        ("a.gif", [], 30, "no frames"),
        ("a.avi", [], 30, "must end in one of"),
        ("a.gif", [], float("nan"), "frames a second"),
        ("a.gif", [np.zeros((4, 4))], 30, "array of uint8"),
    ],
)
def test_what_cannot_be_an_animation_is_refused(tmp_path, name, pictures, fps, message):
    with pytest.raises(UsageError, match=message):
        write(tmp_path / name, pictures, fps=fps)
    assert not list(tmp_path.iterdir())
