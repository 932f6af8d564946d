import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from glide import __file__ as package_file
from glide.cli._terminal import printable

GLIDE = [sys.executable, "-m", "glide"]
SAMPLE = Path(__file__).parents[1] / "traces/samples/v1.jsonl"


def test_help_lists_the_commands(cli):
    result = cli("--help")
    assert result.exit_code == 0
    assert {"bench", "convert", "replay"} <= set(result.stdout.split())
    assert "..." not in result.stdout.partition("Commands:")[2]


def test_a_mistyped_command_is_bad_usage_with_a_suggestion(cli):
    result = cli("repaly")
    assert result.exit_code == 2
    assert "Did you mean 'replay'" in result.stderr


def test_control_characters_never_reach_the_terminal():
    assert printable("é\x1b[2J\x9b\r[red]") == r"é\x1b[2J\x9b\r[red]"


@pytest.mark.parametrize("arguments", [["replay", SAMPLE, "--hashes"], ["--help"]])
def test_a_full_standard_output_is_one_message(arguments):
    with Path("/dev/full").open("w") as full:
        run = subprocess.run([*GLIDE, *arguments], stdout=full, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (2, b"glide: No space left on device\n")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")
@pytest.mark.parametrize(("name", "said"), [("SIGINT", b"glide: interrupted\n"), ("SIGTERM", b""), ("SIGHUP", b"")])
def test_a_stopped_command_leaves_no_traceback_and_no_file(tmp_path, name, said):
    stop = signal.Signals[name]
    command = [*GLIDE, "convert", "/dev/stdin", tmp_path / "out.gtrace"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),  # A background job inherits "ignore".
    ) as glide:
        glide.stdin.write(SAMPLE.read_bytes() + b'{"call":"grSstIdle"}\n' * 50_000)  # More than a pipe holds.
        glide.stdin.flush()
        assert list(tmp_path.iterdir())
        glide.send_signal(stop)
        assert (glide.communicate()[1], glide.returncode) == (said, 128 + stop)
    assert list(tmp_path.iterdir()) == []


def test_sources_that_were_never_built_say_so(tmp_path):
    (tmp_path / "glide").mkdir()
    shutil.copy(package_file, tmp_path / "glide")
    run = subprocess.run([sys.executable, "-c", "import glide"], cwd=tmp_path, capture_output=True, text=True)
    assert "Run `pip install -e .` in that clone" in run.stderr


def test_replay_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *GLIDE[1:], "replay", SAMPLE], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "glide.traces.player" in imported
    assert not imported & {"PIL", "rich", "jinja2", "pygame", "hw.model", "glide.scene", "glide.card"}


def test_a_command_needs_no_standard_output_and_less_than_a_gibibyte(tmp_path):
    command = [*GLIDE, "replay", SAMPLE, "--threads", "32", "--out", tmp_path]
    run = subprocess.run(["sh", "-c", 'ulimit -v 1048576; exec "$@" >&-', "sh", *command], capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    assert (tmp_path / "frame-00000.png").exists()


def test_a_raw_buffer_does_not_replace_the_trace(cli, tmp_path):
    trace = tmp_path / "frame-00000.color.640x480.raw"
    trace.write_bytes(SAMPLE.read_bytes())
    assert "also an input" in cli("replay", trace, "--raw", "--out", tmp_path).stderr
    assert trace.read_bytes() == SAMPLE.read_bytes()


def test_a_kill_does_not_wait_for_a_call_that_draws_for_minutes(tmp_path):
    corners = [{"x": 0, "y": 0}, {"x": 640, "y": 0}, {"x": 0, "y": 480}]
    calls = {"grAlphaBlendFunction": [4, 4, 4, 0], "grDrawPlanarPolygon": [900_001, [0] + [1, 2] * 450_000, corners]}
    log = tmp_path / "long.jsonl"
    log.write_text(SAMPLE.read_text() + "\n".join(json.dumps({"call": name, "args": calls[name]}) for name in calls))
    command = [*GLIDE, "replay", log, "--hashes", "--threads", "1", "--out", tmp_path / "film.gif"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as glide:
        try:
            assert glide.stdout.readline()
            time.sleep(1)
            assert len(list(tmp_path.iterdir())) == 2
            glide.terminate()
            assert glide.wait(timeout=30) == 128 + signal.SIGTERM
        finally:
            glide.kill()
    assert list(tmp_path.iterdir()) == [log]


def test_the_sample_is_a_file_of_the_package_that_replays(cli):
    path = Path(cli("sample").stdout.strip())
    assert path.is_relative_to(Path(package_file).parent.resolve())  # A symbolic link would lead out of it.
    assert cli("replay", path).exit_code == 0
