"""Recording in front of another library. The player stands in for the program."""

import subprocess
import sys
from contextlib import closing

import pytest
from external.libraries import CASES, EXPECTED, four_frames, lock, log_result, own_hashes, write_trace

from glide.api import constants as gr
from glide.compare import compare
from glide.external.build import NATIVE, player_path
from glide.external.script import Script
from glide.traces import ReplayedFrame, open_trace
from hw import Chip


def record(trace, library, folder):
    """Returns the result of `glide run`, the program's own log, and the frames of the recording."""
    with open_trace(trace) as calls, Chip(card=calls.card) as chip, closing(Script(calls, chip)) as script:
        (folder / "script").write_bytes(
            b"".join(bytes(part) for part in script.parts() if not isinstance(part, ReplayedFrame))
        )
    program = player_path(NATIVE, calls.api), f"libglide{calls.api}x.so", folder / "script", folder / "seen", "120"
    options = "--library", library, "--record", folder / "new.gtrace", "--mip-rule", calls.card.mip_rule
    result = subprocess.run(
        [sys.executable, "-m", "glide", "run", "--no-window", *options, "--", *program], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result, (folder / "seen/player.log").read_text(), own_hashes(folder / "new.gtrace")


@pytest.mark.parametrize(
    ("name", "fault"),
    [("api-lfb-write", ""), ("api-saved-state", ""), ("api-texture-manager", ""), ("glide3-saved-state", "own ways")],
)
def test_both_the_library_and_the_recording_have_a_cases_frames(name, fault, wrapper, tmp_path):
    case = CASES / f"{name}.jsonl.xz"
    _, log, recorded = record(case, wrapper(fault, 3 if name.startswith("glide3") else 2), tmp_path)
    assert recorded == EXPECTED[name]["frames"]
    assert compare(case, tmp_path / "seen").equal
    assert "differs" not in log


def test_the_program_sees_the_librarys_pixels_and_the_trace_has_its_calls(trace, wrapper, tmp_path):
    result, _, recorded = record(trace, wrapper("blue"), tmp_path)
    assert recorded == own_hashes(trace)
    # The wrapper draws on our own library, which must not record what the wrapper made of the calls.
    assert ([path.name for path in tmp_path.glob("new*")], result.stderr) == (["new.gtrace"], "")
    assert len(compare(trace, tmp_path / "seen").different) == 4


def test_stores_and_handles_reach_a_library_with_ways_of_its_own(wrapper, tmp_path):
    def draw(canvas):
        lock(canvas)
        canvas.call("lfbWrite", 5, 7, b"\x1f\0" * 9)
        canvas.unlock()
        canvas.use_texture([[[0]]])
        canvas.call("guTexAllocateMemory", 0, 3, 1, 1, gr.TextureFormat.RGB_565, 0, 8, 8, 3, 0, 0, 0, 0, 0, 0)
        canvas.call("guTexDownloadMipMap", 0, b"\0\xf8", None)
        canvas.call("guTexSource", 0)
        canvas.rectangle(20, 20)
        canvas.call("grBufferSwap", 1)

    trace = write_trace(tmp_path / "a.gtrace", draw)
    assert record(trace, wrapper("own ways"), tmp_path)[2] == own_hashes(trace)
    assert compare(trace, tmp_path / "seen").equal


@pytest.mark.parametrize(("fault", "answer"), [("more memory", (4 << 20) - 8), ("less memory", 1 << 20)])
def test_the_program_is_told_the_smaller_of_two_memories(fault, answer, wrapper, tmp_path):
    def draw(canvas):
        canvas.call("grTexMaxAddress", 0)
        log_result(canvas, answer)
        four_frames(canvas)

    result, log, _ = record(write_trace(tmp_path / "a.gtrace", draw), wrapper(fault), tmp_path)
    assert ("differs" in log, "told of less" in result.stderr) == (False, fault == "more memory")


def test_the_program_is_offered_only_extensions_that_can_be_recorded(wrapper, tmp_path):
    def draw(canvas):
        canvas.call("grGetString", gr.StringQuery.EXTENSION)
        log_result(canvas, "")
        four_frames(canvas)

    log = record(write_trace(tmp_path / "a.gtrace", draw, api=3), wrapper("own ways", 3), tmp_path)[1]
    assert log.split("returned '")[1].split("'")[0].split() == ["FOGALPHA"]


def test_a_crash_of_the_library_leaves_a_recording_that_ends_with_its_call(trace, wrapper, tmp_path):
    with pytest.raises(AssertionError):
        record(trace, wrapper("crash"), tmp_path)
    last = None
    with pytest.raises(Exception, match="cut short"), open_trace(tmp_path / "new.gtrace") as calls:
        for last in calls.calls():  # noqa: B007
            pass
    assert (last.call.name, last.args) == ("grFogColorValue", [0xBAD])


@pytest.mark.parametrize(
    "options", [[], ["--record", "a.gtrace", "--out", "frames"], ["--record", "a.gtrace", "--window"]]
)
def test_a_library_is_only_for_recording(cli, wrapper, options):
    result = cli("run", "--library", wrapper(""), *options, "--", "true")
    assert (result.exit_code, "--library" in result.stderr) == (2, True)
