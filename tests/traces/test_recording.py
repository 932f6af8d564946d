import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from textwrap import dedent

import pytest

from glide.errors import OutputError, TraceError, UsageError
from glide.files import write_bytes
from glide.inspect import trim
from glide.traces import EXTENSIONS, TraceWriter, replay
from glide.traces.byte_writer import ByteWriter
from glide.traces.convert import convert

RED, BLUE = 0xF800, 0x001F


def colors(path):
    return [frame.color[0, 0] for frame in replay(path, threads=1)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "out/a.gtrace"
    path.parent.mkdir()
    path.write_text("earlier")
    return path


@pytest.fixture
def two_and_a_half_frames(logs):
    return logs.stream(logs.write(logs.clear(0xFF0000), logs.SWAP, logs.clear(0xFF), logs.SWAP, logs.TRIANGLE))


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_frame_is_on_disk_as_soon_as_its_swap_is_written(tmp_path, two_and_a_half_frames, extension):
    with TraceWriter(tmp_path / f"live{extension.upper()}", 2) as writer:
        writer.write(two_and_a_half_frames)
        frames = replay(shutil.copy(writer.path, tmp_path / "copy"))
        assert [next(frames).color[0, 0] for _ in range(2)] == [RED, BLUE]
        frames.close()


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_recording_that_was_never_closed_gives_its_frames_and_says_so(
    tmp_path, cli, two_and_a_half_frames, extension
):
    with TraceWriter(tmp_path / f"live{extension}", 2) as writer:
        writer.write(two_and_a_half_frames)
        killed = shutil.copy(writer.path, tmp_path / "killed")  # This is what a kill would leave.
    result = cli("replay", killed, "--hashes")
    assert (result.exit_code, len(result.stdout.splitlines())) == (2, 2)
    assert "the trace is cut short: the file ends here, and the recording was never closed" in result.stderr
    assert colors(writer.path) == [RED, BLUE]


def test_calls_added_to_a_recorded_log_are_played(logs, two_and_a_half_frames):
    with TraceWriter(logs.folder / "live.jsonl", 2) as writer:
        writer.write(two_and_a_half_frames)
    assert colors(logs.save(writer.path.read_text() + '{"call":"grBufferSwap","args":[1]}')) == [RED, BLUE, RED]


def record_until(error, path, records, live=True):
    with TraceWriter(path, 2, live=live) as writer:
        writer.write(records)
        raise error


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("ending", [SystemExit, KeyboardInterrupt])
def test_exit_and_ctrl_c_end_a_recording_in_good_order(tmp_path, two_and_a_half_frames, ending, extension):
    with pytest.raises(ending):
        record_until(ending, tmp_path / f"a{extension}", two_and_a_half_frames)
    assert [frame.finished for frame in replay(tmp_path / f"a{extension}", unfinished=True)] == [True, True, False]


@pytest.mark.parametrize("ending", [SystemExit, KeyboardInterrupt, ValueError])
def test_any_other_output_that_is_interrupted_leaves_the_earlier_file(earlier, two_and_a_half_frames, ending):
    with pytest.raises(ending):
        record_until(ending, earlier, two_and_a_half_frames, live=False)
    assert contents(earlier.parent) == {"a.gtrace": b"earlier"}


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_ctrl_c_in_the_middle_of_a_write_waits_for_its_end(tmp_path, monkeypatch, two_and_a_half_frames, extension):
    write = ByteWriter.write

    def interrupted_write(self, data):
        signal.raise_signal(signal.SIGINT)
        return write(self, data)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with TraceWriter(tmp_path / f"a{extension}", 2) as writer, monkeypatch.context() as patch:
            patch.setattr(ByteWriter, "write", interrupted_write)
            with pytest.raises(KeyboardInterrupt):
                writer.write(two_and_a_half_frames)
    finally:
        assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert colors(writer.path) == [RED, BLUE]


def run_python(script, *arguments, records):
    python = sys.executable, "-W", "ignore:This process"  # From 3.12 on, Python warns of a fork among threads.
    run = subprocess.run([*python, "-c", dedent(script), *arguments], input=records, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    return run.stdout.decode()


def test_a_forked_child_leaves_its_parents_files_alone(tmp_path, two_and_a_half_frames):
    script = """
        import os, sys
        from contextlib import ExitStack
        from glide.errors import OutputError
        from glide.files import remove_drafts
        from glide.traces import TraceWriter
        records, names = sys.stdin.buffer.read(), sys.argv[1:]
        with ExitStack() as stack:
            writers = [stack.enter_context(TraceWriter(name, 2, live="/live." in name)) for name in names]
            for writer in writers:
                writer.write(records)
            for ending in "error", "exit", "normal":
                if not os.fork():
                    try:
                        writers[0].write(records)
                    except OutputError as error:
                        print(error)
                    remove_drafts()
                    if ending == "error":
                        writers[0].close(complete=False)
                    if ending == "normal":
                        stack.close()
                    sys.exit()
                os.wait()
            assert [len(open(name).read()) for name in names if "/live." not in name] == [7] * 5
    """
    paths = [tmp_path / f"{kind}{extension}" for kind in ("live", "other-output") for extension in EXTENSIONS]
    for path in paths:
        path.write_text("earlier")
    assert run_python(script, *paths, records=two_and_a_half_frames).count("a forked process cannot write") == 3
    assert sorted(tmp_path.iterdir()) == sorted([*paths, tmp_path / "trace.jsonl"])
    assert [colors(path) for path in paths] == [[RED, BLUE]] * len(paths)


def test_a_child_that_lives_on_does_not_keep_the_name_taken(tmp_path):
    script = """
        import os, sys
        from glide.traces import TraceWriter
        (started, has_started), (ended, has_ended) = os.pipe(), os.pipe()
        with TraceWriter(sys.argv[1], 2):
            if not os.fork():
                os.close(has_ended)
                os.write(has_started, b".")
                os._exit(len(os.read(ended, 1)))
            os.read(started, 1)
        TraceWriter(sys.argv[1], 2).close()
        print("recorded again")
    """
    assert run_python(script, tmp_path / "a.gtrace", records=b"") == "recorded again\n"


@pytest.mark.parametrize("name", ["a.gtrace", "link.gtrace"])
@pytest.mark.parametrize(
    "second_writer",
    [
        pytest.param(lambda source, path: TraceWriter(path, 2), id="recording"),
        pytest.param(convert, id="convert"),
        pytest.param(lambda source, path: trim(source, path, range(1)), id="trim"),
        pytest.param(lambda source, path: write_bytes(path, b""), id="any file"),
    ],
)
def test_a_second_writer_is_refused_while_a_recording_is_live(logs, two_and_a_half_frames, second_writer, name):
    (logs.folder / "link.gtrace").symlink_to("a.gtrace")
    with TraceWriter(logs.folder / "a.gtrace", 2) as writer:
        with pytest.raises(OutputError, match=f"{name}: another recording is writing"):
            second_writer(logs.folder / "trace.jsonl", logs.folder / name)
        writer.write(two_and_a_half_frames)
    assert colors(writer.path) == [RED, BLUE]
    assert sorted(contents(logs.folder)) == ["a.gtrace", "link.gtrace", "trace.jsonl"]


def test_a_draft_does_not_replace_a_recording_that_began_after_it(tmp_path, two_and_a_half_frames):
    other = TraceWriter(tmp_path / "a.gtrace", 2, live=False)
    with TraceWriter(tmp_path / "a.gtrace", 2) as writer:
        with pytest.raises(OutputError, match="another recording"):
            other.close()
        writer.write(two_and_a_half_frames)
    assert [colors(path) for path in tmp_path.glob("*.gtrace")] == [[RED, BLUE]]


def test_of_recorders_that_start_together_exactly_one_gets_the_name(earlier):
    barrier = threading.Barrier(6)

    def start(_):
        barrier.wait()
        with suppress(OutputError):
            return TraceWriter(earlier, 2)

    with ThreadPoolExecutor(6) as pool:
        (writer,) = filter(None, pool.map(start, range(6)))
    writer.close()
    assert colors(earlier) == []


@pytest.mark.parametrize("live", [True, False])
def test_a_disk_that_fills_up_never_costs_the_earlier_file(earlier, two_and_a_half_frames, live):
    script = """
        import resource, signal, sys
        from glide.errors import OutputError
        from glide.traces import TraceWriter
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        records, writer = sys.stdin.buffer.read(), TraceWriter(sys.argv[1], 2, live=sys.argv[2] == "True")
        for step in (lambda: [(writer.write(records), writer.flush()) for _ in range(99)]), writer.flush, writer.close:
            try:
                step()
            except OutputError as error:
                print(error)
    """
    first, *later = run_python(script, earlier, str(live), records=two_and_a_half_frames).splitlines()
    assert "cannot write: File too large" in first
    assert ["an earlier write to it failed" in line for line in later] == [True, True]
    files = contents(earlier.parent)
    assert files.pop("a.gtrace") == b"earlier"
    assert [(name in first, len(data)) for name, data in files.items()] == [(True, 2000)] * live


def test_a_new_recording_is_as_private_as_the_one_that_it_replaces(earlier):
    earlier.chmod(0o600)
    with TraceWriter(earlier, 2):
        assert earlier.stat().st_mode & 0o777 == 0o600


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
