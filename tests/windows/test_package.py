"""The command line, where Windows differs from Linux."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from inspector.test_server import get

from glide.errors import OutputError
from glide.files import write_bytes
from glide.traces import TraceWriter

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="is about Windows")

SAMPLE = Path(__file__).parents[1] / "traces/samples/v1.jsonl"

# This has a console of its own, so that its Ctrl-C reaches only the command.
PRESS_CTRL_C = """
import os, signal, subprocess, sys, time
signal.signal(signal.SIGINT, lambda *_: None)
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE) as command:
    command.stdout.readline()
    time.sleep(1)
    os.kill(0, signal.CTRL_C_EVENT)
    print(hex(command.wait()))
"""


def test_any_name_is_read_written_and_printed(folder):
    trace = shutil.copy(SAMPLE, folder / "трасса.jsonl")
    run = subprocess.run(["glide", "replay", trace, "--out", folder / "кадры"], capture_output=True)
    assert run.returncode == 0, run.stderr
    assert (run.stdout + run.stderr).decode().endswith(f" to {folder}\\кадры\n")
    assert (folder / "кадры/frame-00000.png").exists()


def test_a_closed_pipe_ends_a_command_quietly():
    with subprocess.Popen(["glide", "dump", SAMPLE], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as glide:
        glide.stdout.close()
        assert (glide.stderr.read(), glide.wait()) == (b"", 141)


def test_ctrl_c_ends_a_command_and_leaves_no_file(tmp_path):
    corners = [{"x": 0, "y": 0}, {"x": 640, "y": 0}, {"x": 0, "y": 480}]
    calls = {"grAlphaBlendFunction": [4, 4, 4, 0], "grDrawPlanarPolygon": [90_001, [0] + [1, 2] * 45_000, corners]}
    log = tmp_path / "long.jsonl"
    log.write_text(SAMPLE.read_text() + "\n".join(json.dumps({"call": name, "args": calls[name]}) for name in calls))
    glide = [sys.executable, "-m", "glide", "replay", log, "--hashes", "--threads", "1", "--out", tmp_path / "film.gif"]
    press = [sys.executable, "-c", PRESS_CTRL_C, *glide]
    run = subprocess.run(press, creationflags=subprocess.CREATE_NO_WINDOW, capture_output=True, text=True)
    assert (run.stdout.strip(), list(tmp_path.iterdir())) == (hex(130), [log]), run.stderr


def test_the_inspector_serves_its_page(folder):
    command = [sys.executable, "-m", "glide", "inspect", shutil.copy(SAMPLE, folder / "трасса.jsonl"), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as inspector:
        try:
            assert get(inspector.stdout.readline().strip()).status == 200
        finally:
            inspector.terminate()


def test_a_file_that_another_program_has_open_stays_as_it_is(tmp_path):
    path = tmp_path / "frame.png"
    path.write_bytes(b"old")
    with path.open("rb"), pytest.raises(OutputError, match="cannot write"):
        write_bytes(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_live_recording_is_not_replaced(tmp_path):
    with TraceWriter(tmp_path / "a.gtrace", 2), pytest.raises(OutputError, match="another recording is writing"):
        write_bytes(tmp_path / "a.gtrace", b"")


def test_a_read_only_file_is_replaced_as_on_linux(tmp_path):
    path = tmp_path / "frame.png"
    path.write_bytes(b"old")
    path.chmod(0o444)
    write_bytes(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"]


@pytest.mark.parametrize(
    "command",
    [
        "replay é.jsonl --out кадры --raw",
        "replay é.jsonl --out фильм.gif",
        "convert é.jsonl é.gtrace",
        "convert é.jsonl é.vood",
        "info é.jsonl",
        "dump é.jsonl",
        "pixel é.jsonl 1 1",
        "trim é.jsonl -o часть.gtrace --frames 0",
        "compare é.jsonl é.jsonl --report отчёт",
        "check é.jsonl --update",
        "export é.jsonl --out стенд",
        "render модель.obj -o модель.png",
        "overlap модель.obj --first * --second *",
        "bench é.jsonl --seconds 0",
        "libdir",
    ],
)
def test_a_command_works_and_can_replace_its_own_output(cli, folder, monkeypatch, command):
    monkeypatch.chdir(folder)
    shutil.copy(SAMPLE, "é.jsonl")
    Path("модель.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    for _ in range(1 if command.startswith("export") else 2):
        result = cli(*command.split())
        assert result.exit_code == 0, result.stderr
