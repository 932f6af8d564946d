"""Recording only some of a program's frames, and saving a film that has none."""

import os
import signal
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from call_logs import write_log
from dropin import hosts
from dropin.desktop import process_with
from PIL import Image

from glide.driver import Driver, Event
from glide.dropin import last_frames
from glide.dropin.last_frames import LastFrames
from glide.errors import OutputError, TraceError
from glide.traces import TraceWriter, open_player, open_trace, replay
from hw import Chip


def numbers(trace):
    """The program's number for each frame, which must also hold the pixels of the earlier frames of its buffer."""
    for frame in replay(trace):
        row = frame.color[0]
        number = int(row.max()) - 1
        assert np.flatnonzero(row).tolist() == list(range(number % 2, number + 1, 2))
        yield number


def numbers_of_cut_trace(trace):
    found = []
    with pytest.raises(TraceError, match="cut short"):
        found.extend(numbers(trace))
    return found


def start_run(*arguments):
    return hosts.start(sys.executable, "-m", "glide", "run", *arguments, PYTHONPATH=os.pathsep.join(sys.path))


def draw(run, count):
    print(count, file=run.stdin)
    assert run.stdout.readline() == "done\n"


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("a.gtrace", "--frames 0-1", [0, 1]),
        ("a.gtrace", "--frames 5-7", [5, 6, 7]),
        ("a.jsonl", "--frames 11", [11]),
        ("a.vood", "--frames 9-", [9, 10, 11]),
        ("a.gtrace", "--last 3", [9, 10, 11]),
        ("a.jsonl.xz", "--last 1", [11]),
        ("a.gtrace", "--last 100", [*range(12)]),
    ],
)
def test_a_part_stands_alone(host, cli, tmp_path, name, options, expected):
    result = cli("run", "--record", tmp_path / name, *options.split(), host("game"), "draws_twelve_frames")
    assert result.exit_code == 0
    assert list(numbers(tmp_path / name)) == expected
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("options", ["--last 2", "--frames 10-20"])
def test_a_part_that_a_crash_ends_has_its_frames_and_says_that_it_was_cut(host, cli, tmp_path, options):
    result = cli(
        "run", "--record", tmp_path / "a.gtrace", *options.split(), host("game"), "crashes_after_twelve_frames"
    )
    assert result.exit_code == 128 + signal.SIGSEGV
    assert numbers_of_cut_trace(tmp_path / "a.gtrace") == [10, 11]


def test_a_part_that_ended_before_a_crash_is_whole(host, cli, tmp_path):
    cli("run", "--record", tmp_path / "a.gtrace", "--frames", "3-4", host("game"), "crashes_after_twelve_frames")
    assert list(numbers(tmp_path / "a.gtrace")) == [3, 4]


@pytest.mark.parametrize(
    ("frames", "outcome"), [("10-20", "has only the program's frames 10 to 11"), ("12-", "nothing"), ("30", "nothing")]
)
def test_frames_that_never_came_are_an_error(host, cli, capfd, tmp_path, frames, outcome):
    trace = tmp_path / "a.gtrace"
    trace.write_text("earlier")
    assert cli("run", "--record", trace, "--frames", frames, host("game"), "draws_twelve_frames").exit_code == 2
    assert outcome in capfd.readouterr().err
    assert (trace.read_bytes() == b"earlier") == (outcome == "nothing")


@pytest.mark.parametrize(
    "options", ["--last 3", "--record a.gtrace --last 3 --frames 1", "--record a.gtrace --frames 5-2", "--paused"]
)
def test_options_that_make_no_sense_are_refused_before_the_program_starts(cli, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    assert cli("run", *options.split(), "touch", "started").exit_code == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "expected"),
    [("--paused", [[2, 3, 4], [6, 7]]), ("", [[0, 1], [5]]), ("--last 2", [[0, 1], [3, 4], [4, 5], [6, 7]])],
)
def test_a_signal_stops_and_starts_the_recording(host, tmp_path, options, expected):
    with start_run("--record", tmp_path / "a.gtrace", *options.split(), host("game"), "draws_on_request") as run:
        for count in 2, 3, 1:
            draw(run, count)
            toggles = registry_of(run).read_text().count("toggle")
            run.send_signal(signal.SIGUSR1)
            hosts.eventually(lambda: registry_of(run).read_text().count("toggle") > toggles)  # noqa: B023
            draw(run, 0)
        draw(run, 2)
    assert run.returncode == 0
    names = ["a.gtrace", *(f"a.{number}.gtrace" for number in range(2, len(expected) + 1))]
    assert {path.name for path in tmp_path.iterdir()} == set(names)
    assert [list(numbers(tmp_path / name)) for name in names] == expected


def registry_of(run):
    program = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()[0]
    variables = dict(pair.split("=", 1) for pair in Path(f"/proc/{program}/environ").read_text().split("\0") if pair)
    return Path(variables["GLIDE_RUN_REGISTRY"])


@pytest.mark.parametrize("scenario", hosts.scenarios("unread3"))
def test_the_last_frames_hold_nothing_private(host, tmp_path, scenario):
    result = hosts.run(host("unread3", 3), scenario, GLIDE_RECORD=tmp_path / "a.gtrace", GLIDE_LAST=1)
    assert result.returncode == 0
    with open_trace(tmp_path / "a.gtrace") as trace:
        records = b"".join(bytes(batch.records) for batch in trace.batches())
    assert records
    assert not any(word in records for word in (b"PRIV", b"ATE!"))


def hold_last_frames(source, count, target):
    """Returns the most files that were open at once."""
    with open_trace(source) as trace, Chip(card=trace.card, threads=1) as chip:
        driver, most = Driver(trace.api, chip), 0
        with closing(LastFrames(driver, count, target)) as frames:
            part, before = frames.part(TraceWriter(target, trace.api, card=trace.card, draws=False)), open_files()
            records, start = memoryview(b"".join(bytes(batch.records) for batch in trace.batches())), 0
            while start < len(records):
                stop = driver.run(records, start, stop_at=Event.SWAP, limit=1)
                part.played(records[start : stop.end], stop)
                start, most = stop.end, max(most, open_files() - before + 1)
            part.close(complete=True)
    return most


def open_files():
    return len(list(Path("/proc/self/fd").iterdir()))


def stripes(frames, stripes_in_each):
    yield from [("grGlideInit",), ("grSstWinOpen", 0, 11, 0, 0, 0, 2, 1)]
    for number in range(frames * stripes_in_each):
        yield from [("grClipWindow", number, 0, number + 1, 100), ("grBufferClear", 0xFFFFFF, 0, 0)]
        if (number + 1) % stripes_in_each == 0:
            yield ("grBufferSwap", 0)


@pytest.mark.parametrize(("count", "frames", "stripes_in_each"), [(1, 5, 1), (6, 21, 1), (2, 3, 12)])
def test_old_frames_and_the_middle_of_a_long_one_are_dropped(tmp_path, monkeypatch, count, frames, stripes_in_each):
    monkeypatch.setattr(last_frames, "_SEGMENT_SECONDS", 0)
    monkeypatch.setattr(last_frames, "LONG_FRAME_BYTES", 80)
    source = write_log(tmp_path / "all.jsonl", stripes(frames, stripes_in_each))
    assert hold_last_frames(source, count, tmp_path / "last.gtrace") <= (5 if stripes_in_each == 1 else 9)
    hashes = [frame.hashes for frame in replay(source)]
    assert [frame.hashes for frame in replay(tmp_path / "last.gtrace")] == hashes[-count:]
    with open_player(tmp_path / "last.gtrace") as player:
        list(player.frames())
        assert player.index < 20 * count


def test_a_full_disk_under_the_held_frames_gives_the_earlier_file_its_name_back(tmp_path, monkeypatch):
    trace = tmp_path / "last.gtrace"
    trace.write_text("earlier")
    files = iter([tempfile.TemporaryFile, partial(Path("/dev/full").open, "w+b")])
    monkeypatch.setattr(last_frames, "_SEGMENT_SECONDS", 0)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: next(files)())
    with pytest.raises(OutputError, match="No space left"):
        hold_last_frames(write_log(tmp_path / "all.jsonl", stripes(3, 1)), 1, trace)
    assert trace.read_text() == "earlier"


def test_a_device_that_is_told_to_end_writes_the_frames_that_it_holds(host, tmp_path):
    with start_run("--record", tmp_path / "a.gtrace", "--last", "2", host("game"), "draws_on_request") as run:
        draw(run, 5)
        os.kill(process_with(str(registry_of(run)), "_start.py"), signal.SIGTERM)
        hosts.eventually(lambda: "finished" in registry_of(run).read_text())
    assert run.returncode == 2
    assert numbers_of_cut_trace(tmp_path / "a.gtrace") == [3, 4]


@pytest.mark.parametrize("scenario", ["shows_a_film_in_strips", "shows_a_film_of_clears"])
def test_a_film_on_the_front_buffer_gives_its_whole_pictures(host, cli, tmp_path, scenario):
    out, trace = tmp_path / "out", tmp_path / "a.gtrace"
    assert cli("run", "--out", out, "--record", trace, host("game"), scenario).exit_code == 0
    paths = sorted(out.glob("*.png"))
    assert [path.stem for path in paths] == [
        f"frame-00000-{end}" for end in ("front-00000", "front-00001", "unfinished")
    ]
    bright = [(np.asarray(Image.open(path)) > 200).all(axis=(0, 1)).tolist() for path in paths]
    assert bright == np.eye(3, dtype=bool).tolist()
    assert cli("compare", trace, out).exit_code == 0


def test_a_recording_ends_about_as_small_as_its_conversion(cli, tmp_path):
    stream, live, converted = tmp_path / "stream", tmp_path / "live.gtrace", tmp_path / "converted.gtrace"
    api = hosts.write_stream(hosts.ROOT / "tests/benchmarks/workloads/terrain.jsonl.xz", stream)
    assert (
        cli("run", "--record", live, "--mip-rule", "dosbox", hosts.compile_player(tmp_path, api), stream).exit_code == 0
    )
    assert cli("convert", live, converted).exit_code == 0
    assert live.stat().st_size <= 1.5 * converted.stat().st_size


def test_glide_run_names_each_kind_of_refused_call_once_with_its_cure(host, cli, capfd):
    twice = f"{host('game')} draws_on_a_screen_that_was_refused; " * 2
    assert cli("run", "--no-window", "sh", "-c", twice).exit_code == 0
    screen, drawing = (line for line in capfd.readouterr().err.splitlines() if line.startswith("glide: gr"))
    assert "1024x768" in screen
    assert "--card voodoo3" in screen
    assert "the screen was refused" in drawing
