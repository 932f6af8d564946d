"""The call cases, played through the 32-bit DLLs by a Windows host that also checks each result."""

import contextlib
import json
import shutil
import sys

import pytest
from dropin import hosts
from windows import programs

from glide.dropin.run import run_program
from glide.traces import replay


def pytest_generate_tests(metafunc):
    root = [hosts.ROOT / "tests/cases", *metafunc.config.getoption("conformance")][-1]
    cases = json.loads((root / "calls/expected.json").read_text(encoding="utf-8"))
    if sys.platform == "win32":  # Each case starts a Python, which is slow under emulation.
        cases = {name: cases[name] for name in ("api-lfb-write", "glide3-arrays")}
    values = [pytest.param(root / f"calls/{name}.jsonl.xz", case["frames"], id=name) for name, case in cases.items()]
    metafunc.parametrize(("trace", "frames"), values)


def test_a_case_gives_its_results_and_its_recording_gives_its_hashes(runner, built, folder, trace, frames):
    api = hosts.write_stream(trace, folder / "stream")
    player = shutil.copy(built(f"player{api}.exe"), folder / "player.exe")
    programs.copy_dlls(folder, "i686-windows")
    settings = programs.environment(GLIDE_RECORD="case.gtrace", GLIDE_MIP_RULE="dosbox", GLIDE_WINDOW=0)
    with contextlib.chdir(folder):
        result = run_program([*runner, programs.windows_path(player), "stream"], settings)
    assert (result.status, result.is_all_written) == (0, True)
    assert [frame.hashes for frame in replay(folder / "case.gtrace")] == frames
