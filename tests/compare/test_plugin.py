"""The pytest plug-in, in pytest runs of their own."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

from compare.logs import GREEN, RED, frames

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
PLUGIN = PROJECT["entry-points"]["pytest11"]["glide"]

DRAWING_TESTS = """
import glide, pytest

@pytest.mark.parametrize("name", ["a/b", "a_b"])
def test_two_frames(assert_frame, name):
    with glide.Card(512, 256) as card:
        card.clear(0xFF if "/" in name else 0xFF00)
        assert_frame(card.swap())
        card.clear({color})
        assert_frame(card.swap(), tolerance=1)

def test_against_a_trace(assert_frame):
    with glide.Card(512, 256) as card:
        card.clear(0xFF0000)
        assert_frame(card.swap(), "red.jsonl")
"""


def pytest_run(*arguments):
    """Gives the counts of its last line, and all that it printed."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", PLUGIN, "-p", "no:cacheprovider", *arguments]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    output = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
    return {word: int(count) for count, word in re.findall(r"(\d+) (\w+)", output.splitlines()[-1])}, output


def test_a_run_that_does_not_use_it_imports_nothing_heavy_and_collects_no_traces(log):
    log("data", frames(RED))
    loaded = "{name for name in sys.modules if name.startswith(('glide.', 'hw', 'numpy', 'PIL'))}"
    Path("test_other.py").write_text(f"import sys\ndef test(): assert {loaded} == {{{PLUGIN!r}}}")
    assert pytest_run()[0] == {"passed": 1}


def test_traces_and_frames_are_held_to_baselines_across_workers(log):
    log("red", frames(RED)), log("green", frames(GREEN))
    Path("test_drawing.py").write_text(DRAWING_TESTS.format(color=0x808080))
    assert pytest_run("--glide-traces")[0] == {"failed": 4, "passed": 1}
    assert not list(Path().rglob("*baseline*"))
    assert pytest_run("--glide-traces", "--glide-update", "-p", "xdist.plugin", "-n", "2")[0] == {"passed": 5}
    assert len(list(Path("baselines/test_drawing").glob("*/frame-0000[01]*.png"))) == 12

    log("green", frames(RED))
    Path("test_drawing.py").write_text(DRAWING_TESTS.format(color=0x80A080))
    counts, output = pytest_run("--glide-report", "reports")
    assert counts == {"failed": 3, "passed": 2}
    assert "FAILED green.jsonl::frames" in output
    assert "512x256 at (0, 0)  8 steps" in output
    assert len(list(Path("reports").glob("*/index.html"))) == 3
