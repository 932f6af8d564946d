import shutil
import signal
import subprocess
import sys

import pytest

from glide.errors import OutputError, TraceError, UsageError
from glide.traces import EXTENSIONS, TraceWriter, replay


@pytest.fixture
def two_and_a_half_frames(logs):
    return logs.stream(logs.write(logs.clear(0xFF0000), logs.SWAP, logs.clear(0xFF), logs.SWAP, logs.TRIANGLE))


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_frame_is_on_disk_as_soon_as_its_swap_is_written(tmp_path, two_and_a_half_frames, extension):
    with TraceWriter(tmp_path / f"live{extension.upper()}", 2) as writer:
        writer.write(two_and_a_half_frames)
        frames = replay(shutil.copy(writer.path, tmp_path / "copy"))
        assert [next(frames).color[0, 0] for _ in range(2)] == [0xF800, 0x001F]
        frames.close()


def test_a_killed_recorder_leaves_its_frames_and_the_reader_says_where_they_end(logs, cli, two_and_a_half_frames):
    script = """if True:
        import os, sys
        from glide.traces import TraceWriter
        writer = TraceWriter(sys.argv[1], 2)
        writer.write(sys.stdin.buffer.read())
        os.kill(os.getpid(), 9)
    """
    path = logs.folder / "killed.gtrace"
    recorder = subprocess.run([sys.executable, "-c", script, path], input=two_and_a_half_frames)
    assert recorder.returncode == -signal.SIGKILL
    result = cli("replay", path, "--hashes")
    assert (result.exit_code, len(result.stdout.splitlines())) == (2, 2)
    assert f"byte {path.stat().st_size}, after 7 calls and 2 frames: the trace is cut short" in result.stderr


def test_an_incomplete_recording_keeps_even_its_unfinished_frame(tmp_path, two_and_a_half_frames):
    writer = TraceWriter(tmp_path / "crash.gtrace", 2)
    writer.write(two_and_a_half_frames)
    writer.close(complete=False)
    frames = []
    with pytest.raises(TraceError, match="never closed"):
        frames.extend(replay(writer.path, unfinished=True))
    assert [frame.finished for frame in frames] == [True, True, False]


@pytest.mark.parametrize(("complete", "left"), [(True, ["a.gtrace"]), (False, ["a.gtrace", "a.gtrace.~1~"])])
def test_an_earlier_recording_goes_only_when_the_new_one_is_complete(tmp_path, complete, left):
    (tmp_path / "a.gtrace").write_text("earlier")
    TraceWriter(tmp_path / "a.gtrace", 2).close(complete=complete)
    assert sorted(path.name for path in tmp_path.iterdir()) == left
    assert [(tmp_path / name).read_bytes() == b"earlier" for name in left] == [False, True][: len(left)]


def test_a_file_that_is_not_a_recording_appears_only_when_complete(tmp_path, two_and_a_half_frames):
    writer = TraceWriter(tmp_path / "new/a.gtrace", 2, live=False)
    writer.write(two_and_a_half_frames)
    assert not writer.path.exists()
    writer.close(complete=False)
    assert list(writer.path.parent.iterdir()) == []


def test_a_full_disk_is_an_error_that_names_the_file(tmp_path):
    (tmp_path / "full.gtrace").symlink_to("/dev/full")
    with pytest.raises(OutputError, match=r"full\.gtrace: cannot write: No space left"):
        TraceWriter(tmp_path / "full.gtrace", 2)


def test_an_unknown_extension_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(UsageError, match=r"must end in \.gtrace"):
        TraceWriter(tmp_path / "a.txt", 2)
    assert list(tmp_path.iterdir()) == []
