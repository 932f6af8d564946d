import hashlib
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from glide.traces import replay
from glide.traces.bench import open_loop
from glide.traces.convert import convert

WRONG_WIDTH = {"call": "grSstScreenWidth", "args": [], "result": 640}


def names(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != ".glide-frames")


def test_hashes_are_one_json_object_for_each_finished_frame(cli, logs):
    path = logs.write(logs.clear(0xFF0000), logs.SWAP, logs.SWAP, logs.TRIANGLE)
    result = cli("replay", path, "--hashes", "--out", logs.folder / "frames")
    first, second = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, result.stderr) == (0, "")
    assert (list(first), second["frame"]) == (["frame", "color", "aux", "display"], 1)
    assert first["color"] == hashlib.sha256(b"\x00\xf8" * 512 * 256).hexdigest()


def test_out_writes_what_the_monitor_shows_and_marks_the_unfinished_frame(cli, logs):
    path, out = logs.write(logs.clear(0x404040), logs.SWAP, logs.TRIANGLE), logs.folder / "mes images/é"
    assert cli("replay", path, "--out", out).stdout == f"Wrote 1 frame and an unfinished one to {out}\n"
    assert names(out) == ["frame-00000.png", "frame-00001-unfinished.png"]
    with Image.open(out / "frame-00000.png") as picture:
        assert np.array_equal(picture, next(replay(path)).display)
        assert picture.getpixel((0, 0))[0] > 0x60  # Glide opens at a gamma of 1.7.


@pytest.mark.parametrize(
    ("swaps", "end", "status", "green"), [(2, (), 0, 0), (0, (), 0, 254), (2, [("grNothing",)], 2, 0)]
)
def test_a_png_gets_the_last_finished_frame_or_else_what_was_drawn(cli, logs, swaps, end, status, green):
    frames = [logs.clear(0xFF0000), logs.SWAP, logs.clear(0x0000FF), logs.SWAP][: 2 * swaps]
    result = cli("replay", logs.write(*frames, logs.TRIANGLE, *end), "--out", logs.folder / "last.PNG")
    with Image.open(logs.folder / "last.PNG") as picture:
        assert (result.exit_code, picture.getpixel((20, 20))) == (status, (0, green, 254 - green))


def test_a_trace_that_draws_nothing_gives_no_png(cli, logs):
    result = cli("replay", logs.write(), "--out", logs.folder / "last.png")
    assert (result.exit_code, names(logs.folder)) == (2, ["trace.jsonl"])
    assert "nothing is drawn" in result.stderr


def test_raw_buffers_are_the_bytes_that_are_hashed(cli, logs):
    result = cli("replay", logs.write(logs.TRIANGLE, logs.SWAP), "--hashes", "--raw", "--out", logs.folder)
    for buffer in "color", "aux":
        raw = (logs.folder / f"frame-00000.{buffer}.512x256.raw").read_bytes()
        assert hashlib.sha256(raw).hexdigest() == json.loads(result.stdout)[buffer]


def test_a_bad_trace_gives_one_message_and_keeps_what_was_drawn(cli, logs):
    path = logs.write(logs.SWAP, logs.TRIANGLE, ("[bold]\x1b[2J",))
    result = cli("replay", path, "--out", logs.folder / "out")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == f"glide: {path}:{logs.FIRST_LINE + 2}: unknown call '[bold]\\x1b[2J'\n"
    assert names(logs.folder / "out") == ["frame-00000.png", "frame-00001-unfinished.png"]


def test_an_animation_has_the_finished_frames_even_of_a_bad_trace(cli, logs):
    path = logs.write(logs.clear(0xFF0000), logs.SWAP, logs.clear(0xFF), logs.SWAP, logs.TRIANGLE, "oops")
    assert cli("replay", path, "--out", logs.folder / "film.GIF", "--fps", 10).exit_code == 2
    with Image.open(logs.folder / "film.GIF") as film:
        assert (film.n_frames, film.info["duration"]) == (2, 100)


def test_differing_results_give_status_1_and_a_bounded_report_but_every_frame(cli, logs):
    result = cli("replay", logs.write(*[WRONG_WIDTH] * 100, logs.SWAP), "--hashes")
    assert (result.exit_code, len(result.stdout.splitlines()), len(result.stderr.splitlines())) == (1, 1, 21)
    assert "100 logged results differ" in result.stderr


def test_ignored_calls_are_reported_on_request_if_the_trace_draws(cli, logs):
    path = logs.write(("grCullMode", 99), logs.TRIANGLE, logs.SWAP)
    assert cli("replay", path).stderr == ""
    assert f"{path}:{logs.FIRST_LINE}: grCullMode" in cli("replay", path, "--warnings").stderr


def test_the_sample_replays(cli):
    assert cli("replay", cli("sample").stdout.strip()).stdout == "Replayed 1 frame\n"


def test_a_trace_may_come_through_a_pipe(logs):
    data = logs.write(logs.SWAP, name="a.jsonl.xz").read_bytes()
    run = subprocess.run([sys.executable, "-m", "glide", "replay", "/dev/stdin"], input=data, capture_output=True)
    assert (run.returncode, run.stdout) == (0, b"Replayed 1 frame\n")


def test_a_closed_pipe_ends_quietly(logs):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "glide", "replay", logs.write(logs.SWAP), "--hashes"]
    run = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["replay", "absent.jsonl"], "absent.jsonl: cannot read: No such file"),
        (["replay", "."], "this is a folder"),
        (["replay", "trace.jsonl", "--raw"], "--raw needs --out"),
        (["replay", "trace.jsonl", "--raw", "--out", "a.gif"], "--raw needs --out"),
        (["replay", "trace.jsonl", "--fps", "10", "--out", "frames"], "--fps needs --out"),
        (["replay", "trace.jsonl", "--out", "shot.JPG"], "cannot be written to a .JPG file"),
        (["replay", "trace.jsonl", "--out", "film.avi"], "Name a folder, a .png, or an animation"),
        (["replay", "trace.jsonl", "--filter", "--hashes"], "--filter needs --out"),
        (["replay", "trace.jsonl", "--threads", "0"], "--threads"),
        (["replay", "trace.jsonl", "--out", "trace.jsonl"], "cannot be written"),
        (["bench", "trace.jsonl", "--seconds", "inf"], "finite"),
        (["convert", "trace.jsonl", "./trace.jsonl"], "also an input"),
        (["convert", "trace.jsonl", "trace.json"], "must end in"),
        (["convert", "trace.vood", "back.jsonl"], "holds no Glide calls"),
    ],
)
def test_bad_usage_gives_status_2_and_changes_nothing(cli, logs, monkeypatch, arguments, cause):
    convert(logs.write(logs.SWAP), logs.folder / "trace.vood")
    monkeypatch.chdir(logs.folder)
    before = {path: path.read_bytes() for path in logs.folder.iterdir()}
    result = cli(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert {path: path.read_bytes() for path in logs.folder.iterdir()} == before


def test_converting_a_bad_trace_leaves_the_earlier_output(cli, logs):
    earlier = logs.save("earlier", "out.gtrace")
    assert cli("convert", logs.write(logs.SWAP, "oops"), earlier).exit_code == 2
    assert (names(logs.folder), earlier.read_text()) == (["out.gtrace", "trace.jsonl"], "earlier")


@pytest.mark.parametrize("extension", [".jsonl", ".gtrace", ".vood"])
def test_bench_loops_from_the_first_draw_through_the_last_swap(logs, extension):
    path = logs.folder / f"loop{extension}"
    convert(logs.write(logs.SWAP, logs.TRIANGLE, logs.SWAP, logs.SWAP, logs.clear(0xFF)), path)
    with open_loop(path) as loop:
        assert [loop.play(), loop.play()] == [2, 2]
        assert np.unique([loop.chip.buffer("front"), loop.chip.buffer("back")]).tolist() == [0, 0x07E0]


def test_bench_prints_the_rate_and_the_threads(cli, logs):
    result = json.loads(
        cli("bench", logs.write(logs.TRIANGLE, logs.SWAP), "--threads=3", "--seconds=0", "--json").stdout
    )
    assert result.pop("fps") > 0
    assert result == {"threads": 3}


@pytest.mark.parametrize("call", [("grSstWinClose",), ("grGlideShutdown",), ("grSstWinOpen", 0, 7, 0, 0, 0, 2, 1)])
def test_bench_refuses_a_screen_closed_inside_the_loop_but_not_after_it(cli, logs, call):
    inside = cli("bench", logs.write(logs.TRIANGLE, logs.SWAP, call, logs.SWAP))
    assert inside.exit_code == 2
    assert f":{logs.FIRST_LINE + 2}: the screen is closed" in inside.stderr
    assert cli("bench", logs.write(logs.TRIANGLE, logs.SWAP, call), "--seconds=0").exit_code == 0


def test_bench_refuses_a_trace_with_no_drawn_frame(cli, logs):
    assert "no frame to time" in cli("bench", logs.write(logs.SWAP, logs.TRIANGLE)).stderr
