"""Playing traces on another library."""

import json
import re
import shutil

import numpy as np
import pytest
from external.libraries import CASES, EXPECTED, four_frames, lock, log_result, own_hashes, play, write_trace

from glide.api import constants as gr
from glide.driver.environment import live_card
from glide.dropin import LIBDIR
from glide.errors import TraceError, UsageError
from glide.external.library import card_variables
from glide.external.records import whole_ncc_table
from glide.kit.probes.canvas import GREEN, RED
from glide.traces import open_trace
from hw.cards import CARDS

# Between them these have every kind of argument and result. --conformance plays every call case of a folder.
SOME_CASES = [
    "api-lfb-read", "api-lfb-refused", "api-lfb-regions", "api-polygons", "api-texture-manager-ncc", "api-texture-rle",
    "core-fog-generators", "glide3-arrays", "glide3-queries", "glide3-reopen", "glide3-saved-state",
]  # fmt: skip


@pytest.mark.parametrize("name", SOME_CASES)
def test_our_own_library_gives_a_cases_frames_and_results(name):
    hashes, differences, _ = play(CASES / f"{name}.jsonl.xz")
    assert (hashes[: len(EXPECTED[name]["frames"])], differences) == (EXPECTED[name]["frames"], [])


def test_our_own_library_gives_the_frames_of_every_call_case(request):
    folders = request.config.getoption("conformance")
    paths = [path for folder in folders for path in sorted(folder.glob("calls/*.jsonl.xz"))]
    if not paths:
        pytest.skip("needs --conformance")
    assert [path for path in paths if play(path)[:2] != (own_hashes(path), [])] == []


def test_replay_writes_a_folder_and_hashes_that_compare_equal(cli, trace, wrapper, tmp_path):
    result = cli("replay", trace, "--library", wrapper("chatter"), "--out", tmp_path / "out", "--raw", "--hashes")
    assert (result.exit_code, result.stdout) == (0, cli("replay", trace, "--hashes").stdout)
    assert "in color, aux and display" in cli("compare", trace, tmp_path / "out").stdout


def test_replay_gives_only_the_chosen_frames(cli, trace):
    result = cli("replay", trace, "--library", LIBDIR, "--frames", "1-2", "--hashes")
    assert (result.exit_code, result.stdout) == (0, cli("replay", trace, "--frames", "1-2", "--hashes").stdout)


def test_a_planted_fault_is_found_and_its_draw_is_named(cli, trace, wrapper, tmp_path):
    cli("replay", trace, "--library", wrapper("blue"), "--out", tmp_path / "out", "--raw")
    result = cli("compare", trace, tmp_path / "out")
    assert result.exit_code == 1
    assert re.search(r"0  color +64 .* 8x8 at \(0, 16\) +1 step", result.stdout)
    assert "A last wrote pixel (0, 16) in frame 0" in result.stdout


@pytest.mark.parametrize(
    ("fault", "cause"), [("crash", "crashed: Segmentation fault"), ("hang", "hung for 2 s"), ("exit", "status 0")]
)
def test_a_library_that_dies_keeps_its_frames_and_the_call_is_named(cli, trace, wrapper, tmp_path, fault, cause):
    with open_trace(trace) as calls:
        index = next(each.index for each in calls.calls() if each.args == [0xBAD])
    result = cli(
        "replay", trace, "--library", wrapper(fault), "--timeout", 2 if fault == "hang" else 60, "-o", tmp_path / "out"
    )
    assert result.exit_code == 2
    assert f"call {index}: in grFogColorValue, the library" in result.stderr
    assert cause in result.stderr
    assert cli("compare", trace, tmp_path / "out", "--frames", "0-1").exit_code == 0
    assert "ended early" in cli("compare", trace, tmp_path / "out").stdout


def test_a_call_log_is_named_by_its_line(cli, trace, wrapper, tmp_path):
    cli("convert", trace, log := tmp_path / "four.jsonl")
    line = next(at for at, text in enumerate(log.read_text().splitlines(), 1) if str(0xBAD) in text)
    assert f"four.jsonl:{line}: in grFogColorValue" in cli("replay", log, "--library", wrapper("crash")).stderr


def test_a_result_that_differs_is_reported_and_the_trace_plays_on(cli, wrapper, tmp_path):
    def draw(canvas):
        canvas.call("grTexMaxAddress", 0)
        log_result(canvas, (4 << 20) - 8)
        four_frames(canvas)

    result = cli("replay", write_trace(tmp_path / "a.gtrace", draw), "--library", wrapper("more memory"), "--hashes")
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 4)
    assert f"grTexMaxAddress returned {16 << 20}, but {(4 << 20) - 8} was logged" in result.stderr


def test_a_float_that_differs_is_shown_as_a_number(wrapper, tmp_path):
    def draw(canvas):
        canvas.call("guFogTableIndexToW", 0)
        log_result(canvas, 1.0)

    (difference,) = play(write_trace(tmp_path / "a.gtrace", draw), wrapper("far fog"))[1]
    assert difference.endswith("guFogTableIndexToW returned 1.5, but 1.0 was logged")


def test_a_library_may_have_its_own_stride_pointers_and_handles(wrapper, tmp_path):
    def draw(canvas):
        lock(canvas)
        log_result(canvas, 1, np.array([2048, 0, 0], "<u4").tobytes())
        canvas.call("grBufferSwap", 1)  # The player's reading must leave the lock usable, though its pointer moves.
        canvas.call("lfbWrite", 630, 479, np.arange(1, 11, dtype="<u2"))
        canvas.call("lfbWrite", 5, 7, np.arange(1, 11, dtype="<u2"))
        canvas.unlock()
        lock(canvas, gr.Lock.READ_ONLY)
        canvas.call("lfbRead", 6, 7, 2)
        log_result(canvas, out=b"\2\0\3\0")
        canvas.call("grLfbUnlock", gr.Lock.READ_ONLY, gr.Buffer.BACKBUFFER)
        canvas.use_texture([np.zeros((1, 1))])
        for handle, texel in enumerate([b"\x1f\0", b"\0\xf8"]):
            canvas.call("guTexAllocateMemory", 0, 3, 1, 1, gr.TextureFormat.RGB_565, 0, 8, 8, 3, 0, 0, 0, 0, 0, 0)
            log_result(canvas, handle)
            canvas.call("guTexDownloadMipMap", handle, texel, None)
        canvas.call("guTexSource", 1)
        canvas.rectangle(20, 20)
        canvas.call("grBufferSwap", 1)

    trace = write_trace(tmp_path / "a.gtrace", draw)
    hashes, differences, _ = play(trace, wrapper("own ways"))
    assert (hashes[1:], differences) == (own_hashes(trace)[1:], [])


def test_a_write_mode_that_the_library_lacks_is_reported_and_stores_nothing(wrapper, tmp_path):
    def draw(canvas):
        canvas.lock(gr.LfbWriteMode.LFBWRITEMODE_8888, pipeline=False)
        canvas.call("lfbWrite", 0, 479, np.full(640, RED, "<u4"))
        canvas.unlock()

    (difference,) = play(write_trace(tmp_path / "a.gtrace", draw), wrapper("own ways"))[1]
    assert "grLfbLock gave write mode 0, but the trace stores pixels of mode 5" in difference


def test_a_saved_state_gets_the_room_that_the_library_asks_for(wrapper):
    assert (
        play(CASES / "glide3-saved-state.jsonl.xz", wrapper("own ways", 3))[0]
        == EXPECTED["glide3-saved-state"]["frames"]
    )


def test_a_missing_extension_is_reported_once_and_the_rest_is_drawn(wrapper, tmp_path):
    def draw(canvas):
        for _ in range(2):
            canvas.call("grTexChromaModeExt", 0, 0)
        four_frames(canvas)

    trace = write_trace(tmp_path / "a.gtrace", draw, api=3, card="voodoo2")
    assert play(trace)[:2] == (own_hashes(trace), [])
    hashes, (difference,), _ = play(trace, wrapper("no extensions", 3))
    assert hashes == own_hashes(trace)
    assert "grTexChromaModeExt is missing from the library" in difference


def test_frames_are_read_through_a_lock_if_regions_are_refused(trace, wrapper):
    assert play(trace, wrapper("no region"))[:2] == (own_hashes(trace), [])


def test_a_read_that_fills_nothing_cannot_pass_for_a_black_frame(wrapper, tmp_path):
    trace = write_trace(tmp_path / "a.gtrace", lambda canvas: canvas.call("grBufferSwap", 1))
    assert play(trace, wrapper("idle region"))[0][0]["color"] != own_hashes(trace)[0]["color"]


def test_an_aux_buffer_that_cannot_be_read_is_a_difference(trace, wrapper):
    hashes, (difference,), _ = play(trace, wrapper("no aux"))
    assert "refused to read the aux buffer" in difference
    assert ["aux" in each for each in hashes] == [False] * 4


@pytest.mark.parametrize("ending", [[], ["grSstWinClose"], ["grGlideShutdown"]])
@pytest.mark.parametrize("buffer", [gr.Buffer.FRONTBUFFER, gr.Buffer.BACKBUFFER])
def test_the_unfinished_frame_is_read_before_the_screen_closes(tmp_path, ending, buffer):
    def draw(canvas):
        canvas.call("grRenderBuffer", buffer)
        canvas.fill(GREEN, 3, 4)
        for name in ending:
            canvas.call(name)

    trace = write_trace(tmp_path / "a.gtrace", draw)
    assert play(trace)[0] == own_hashes(trace) != []


def test_stores_after_an_unlock_keep_their_origin_across_a_frame(tmp_path):
    def draw(canvas):
        lock(canvas, origin=gr.Origin.LOWER_LEFT)
        canvas.unlock()
        for frame in range(2):
            canvas.call("lfbStore", 3, 5 + frame, b"\x1f\0" * 9)
            canvas.call("grBufferSwap", 1)

    trace = write_trace(tmp_path / "a.gtrace", draw)
    assert play(trace)[:2] == (own_hashes(trace), [])


def glide_2_1_frames(canvas):
    canvas.call("grGlideShutdown")
    canvas.call("grGlideInit")
    canvas.call("grSstOpen", gr.Resolution.RESOLUTION_640x480, 0, 0, gr.Origin.LOWER_LEFT, 0, 2)
    canvas.call("grLfbBypassMode", gr.LfbBypassMode.ENABLE)
    canvas.call("grLfbGetWritePtr", gr.Buffer.BACKBUFFER)
    for frame, mode in enumerate([gr.LfbWriteMode.LFBWRITEMODE_8888, gr.LfbWriteMode.LFBWRITEMODE_565] * 2):
        canvas.call("grLfbWriteMode", mode)
        canvas.call("grLfbBegin")
        canvas.call("lfbStore", 3, 5 + frame, b"\xff\xff\0\0" * 9)
        canvas.call("grLfbEnd")
        canvas.call("grBufferSwap", 1)


def test_glide_2_1s_pointers_are_followed(cli, tmp_path):
    trace = write_trace(tmp_path / "a.gtrace", glide_2_1_frames)
    assert play(trace)[:2] == (own_hashes(trace), [])
    cli("trim", trace, "--frames", "1-3", "-o", tmp_path / "b.gtrace")
    assert play(tmp_path / "b.gtrace") == (own_hashes(trace)[1:], [], [])


def test_calls_that_the_card_ignores_are_left_out_and_counted(wrapper, tmp_path):
    def draw(canvas):
        four_frames(canvas)
        canvas.call("grSstWinClose")
        canvas.call("grFogColorValue", 0xBAD)
        canvas.call("grFogTable", None)

    def without_fatal_color(canvas):
        canvas.call("grSstWinClose")
        canvas.call("grFogColorValue", 0xBAD)

    (note,) = play(write_trace(tmp_path / "a.gtrace", draw))[2]
    assert "was not given 2 calls" in note
    assert play(write_trace(tmp_path / "b.gtrace", without_fatal_color), wrapper("crash"))[1] == []


def test_a_trace_that_is_cut_short_gives_its_frames_and_then_its_own_error(cli, trace, tmp_path):
    cli("convert", trace, log := tmp_path / "four.jsonl")
    log.write_text(log.read_text() + '{"fn": "grFogTable", "ar')
    result = cli("replay", log, "--library", LIBDIR, "--hashes")
    assert (result.exit_code, [json.loads(line)["frame"] for line in result.stdout.splitlines()]) == (2, [0, 1, 2, 3])
    assert result.stderr == cli("replay", log, "--hashes").stderr


def test_a_blob_that_is_too_short_never_reaches_the_library(tmp_path):
    with pytest.raises(TraceError, match="table has 4 bytes"):
        play(write_trace(tmp_path / "a.gtrace", lambda canvas: canvas.call("grFogTable", b"1234")))


def test_a_file_that_cannot_be_the_library_is_refused_with_the_cause(cli, trace, tmp_path):
    shutil.copy(LIBDIR / "libglide2x.so", cut := tmp_path / "cut.so")
    cut.write_bytes(cut.read_bytes()[:100])
    causes = {
        tmp_path / "none.so": "No such file",
        trace: "neither a Linux library nor a Windows DLL",
        tmp_path: "has no Glide 2 library",
        cut: "the library cannot be used",
        LIBDIR / "libglide3x.so": "it is a Glide 3 library, but the calls are Glide 2's",
    }
    for library, cause in causes.items():
        result = cli("replay", trace, "--library", library)
        assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr


def test_a_register_trace_is_refused():
    with pytest.raises(UsageError, match="holds no Glide calls"):
        play(CASES.parent / "registers/chip-stipple.vood.xz")


@pytest.mark.parametrize("name", CARDS)
def test_the_variables_ask_for_the_traces_card(name):
    card = CARDS[name].with_settings(texture_mib=2, frame_mib=2, gamma_green=1.25, swap_interval=2)
    assert live_card(environment=card_variables(card)) == card


def test_the_users_variables_do_not_change_the_card(monkeypatch):
    monkeypatch.setenv("GLIDE_MIP_RULE", "footprint")
    monkeypatch.setenv("SST_TMUMEM_SIZE", "nonsense")
    assert play(CASES / "report-mip-floor.jsonl.xz")[0] == EXPECTED["report-mip-floor"]["frames"]


def test_an_ncc_table_is_unpacked_for_wrappers():
    packed = bytes(range(16)) + np.array([5 << 18 | 0x1FF << 9 | 0x100] * 8, "<u4").tobytes()
    assert whole_ncc_table(packed) == bytes(range(16)) + np.array([5, -1, -256] * 8, "<i2").tobytes() + packed
