"""The pytest plug-in, in pytest runs of their own."""

import lzma
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from compare.logs import GREEN, RED, frames

from glide.compare import check
from glide.traces.convert import convert

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
PLUGIN = PROJECT["entry-points"]["pytest11"]["softglide"]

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
    """Returns the counts of its last line, and all that it printed."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments, "-p", PLUGIN]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    output = subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    return {word: int(count) for count, word in re.findall(r"(\d+) (\w+)", output.strip().splitlines()[-1])}, output


def test_a_run_that_does_not_use_it_imports_nothing_heavy_and_collects_no_traces(log):
    log("data", frames(RED))
    loaded = "{'glide', 'hw', 'numpy', 'PIL'} & sys.modules.keys()"
    Path("test_other.py").write_text(f"import sys\ndef test(): assert not {loaded}")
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
    counts, output = pytest_run("--glide-report=reports")
    assert counts == {"failed": 3, "passed": 2}
    assert "FAILED green.jsonl::frames" in output
    assert "512x256 at (0, 0)  8 steps" in output
    assert len(list(Path("reports").glob("*/index.html"))) == 3


FOREIGN_PROJECT = {
    "glide.py": "raise SystemExit('This is not softglide.')",
    "hw/__init__.py": "def check(value):\n    assert value, 'no'",
    "theirs.py": "import pytest\n@pytest.fixture(name='assert_frame')\ndef own(): return 'theirs'",
    "conftest.py": "def pytest_addoption(parser):\n    parser.addoption('--glide-report', type=int)",
    "sub/conftest.py": "def pytest_addoption(parser):\n    parser.addoption('--glide-update', default='later')",
    "sub/test_a.py": """
import hw, pytest

def test(assert_frame, pytestconfig):
    assert assert_frame == "theirs"
    assert (pytestconfig.getoption("glide_report"), pytestconfig.getoption("glide_update")) == (7, "later")
    with pytest.raises(AssertionError) as error:
        hw.check(0)
    assert str(error.value) == "no"
""",
    "events.jsonl": '{"event": 1}',
    "events.jsonl.baseline": '{"frame": 0, "event": 1}',
    "trace.bin": "DATA",
    "trace.bin.baseline": "DATA",
    "gone.gtrace.baseline": "12 ms",
    "x" * 250 + ".bin": "",
}


def test_a_foreign_suite_runs_as_it_would_without_us(log):
    for name, text in FOREIGN_PROJECT.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    # This marks `hw` as pytest does for each package of an installed plug-in.
    Path("installed.py").write_text("import pytest\npytest.register_assert_rewrite('hw')")
    counts, output = pytest_run("-W", "error", "-p", "installed", "-p", "theirs", "--glide-report", "7")
    assert counts == {"passed": 1}, output


def test_a_report_folder_that_pytest_would_take_for_tests_is_refused(log):
    assert "write --glide-report=DIR" in pytest_run("--glide-report", "reports")[1]
    assert "--glide-update" in pytest_run("--help")[1]


def test_no_baseline_of_ours_is_skipped(log):
    check(log("red", frames(RED)), update=True)
    baseline = Path("red.jsonl.baseline").read_text()
    for name in "gone.jsonl.baseline", "standalone.baseline":
        Path(name).write_text(baseline)
    for extension in ".gtrace", ".vood", ".jsonl":
        convert(log("green", frames(GREEN)), f"converted{extension}")
        Path(f"packed{extension}.xz").write_bytes(lzma.compress(Path(f"converted{extension}").read_bytes()))
        Path(f"packed{extension}.xz.baseline").write_text("")
    Path("converted.gtrace").rename("renamed")
    Path("renamed.baseline").write_text(baseline)
    counts, output = pytest_run()
    assert counts == {"failed": 5, "passed": 1}
    assert "the trace is gone" in output


@pytest.mark.parametrize(
    ("ending", "counts", "kept"), [("pass", {"passed": 1, "error": 1}, 3), ("pytest.skip()", {"skipped": 1}, 6)]
)
def test_a_stored_frame_that_a_passing_test_no_longer_asserts_is_an_error(log, ending, counts, kept):
    test = "import glide, pytest\ndef test(assert_frame):\n  with glide.Card(512, 256) as card:\n"
    test += "    assert_frame(card.swap())\n"
    Path("test_a.py").write_text(test + "    assert_frame(card.swap())")
    pytest_run("--glide-update")
    Path("test_a.py").write_text(f"{test}    {ending}")
    assert pytest_run()[0] == counts
    pytest_run("--glide-update")
    assert len(list(Path("baselines").rglob("*.png"))) == kept
