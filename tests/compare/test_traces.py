"""Two traces: the figures, the rules, and the call at which they part."""

import json
import tracemalloc

import numpy as np
import pytest
from compare.logs import BLUE, GREEN, GREY, RED, SWAP, box, box_in_halves, call, clear, frames, screen, start

import glide
from glide.compare import Region, compare, divergence
from glide.inspect import bookmarks, trim
from glide.traces.convert import convert

ONE, TWO, THREE = box(10, 20, 30, 40, GREY), box(100, 20, 30, 40, GREEN), box(200, 20, 30, 40, RED)
TWO_DIMMER = box(100, 20, 30, 40, 0x00F000)


def places(calls):
    return tuple(one and one.index for one in (calls.a, calls.b))


def test_the_figures_of_each_frame_that_differs(log, cli):
    a, b = log("a", [*frames(RED), clear(), TWO, SWAP]), log("b", [*frames(RED), clear(), TWO_DIMMER, SWAP])
    run = cli("compare", a, b, "--json")
    same, changed = json.loads(run.stdout)["frames"]
    assert (run.exit_code, same["equal"], changed["buffers"]["aux"]["equal"]) == (1, True, True)
    assert changed["buffers"]["color"] == {
        "equal": False,
        "pixels": 1200,
        "bounds": {"x": 100, "y": 20, "width": 30, "height": 40},
        "largest": 3,
        "first": {"x": 100, "y": 20, "a": {"word": 63 << 5, "rgb": None}, "b": {"word": 60 << 5, "rgb": None}},
        "tolerated": 0,
        "read_as": None,
    }
    text = cli("compare", a, b).stdout
    assert "1  color    1,200  0.92%  30x40 at (100, 20)  3 steps  (100, 20)  0x07e0 (0, 63, 0)  0x0780" in text
    assert "The buffers part in frame 1, after call 7, line 9:" in text
    assert "glide pixel a.jsonl 100 20 --frame 1 --against b.jsonl" in text


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--tolerance 2", 1),
        ("--tolerance 3", 0),
        ("--max-pixels 1199", 1),
        ("--max-pixels 1200", 0),
        ("--ignore 100,20,30,39", 1),
        ("--ignore 100,20,30,39 --ignore 0,59,9999,1", 0),
        ("--buffers aux", 0),
        ("--buffers depth", 2),
        ("--ignore 1,2,3", 2),
        ("--frames 1-", 2),
    ],
)
def test_leeway_is_given_only_as_far_as_it_is_asked_for(log, cli, options, status):
    a, b = log("a", [TWO, SWAP]), log("b", [TWO_DIMMER, SWAP])
    assert cli("compare", a, b, *options.split()).exit_code == status


def test_a_change_of_gamma_shows_in_the_display_alone(log):
    a, b = log("a", frames(GREY)), log("b", [call("grGammaCorrectionValue", 1.0), *frames(GREY)])
    comparison = compare(a, b)
    assert [name for name, one in comparison.frames[0].buffers.items() if not one.equal] == ["display"]
    assert (comparison.parting, comparison.first_different_call.b.name) == (None, "grGammaCorrectionValue")
    assert "the gamma tables" in str(comparison)


def test_frames_that_one_side_lacks_are_differences(log):
    comparison = compare(log("a", frames(RED, GREEN, BLUE)), log("b", frames(RED)))
    assert "Frames 1-2: only A has it." in str(comparison)
    assert compare("a.jsonl", "b.jsonl", frames=0)


def test_what_is_never_swapped_is_compared(log):
    assert compare(log("a", [ONE]), log("b", [ONE]))
    assert places(compare("a.jsonl", log("b", [ONE, TWO])).parting) == (None, 5)
    assert compare("a.jsonl", log("b", [ONE, SWAP])).frames[0].problem == "A ends before the swap"


def test_the_screen_may_change_size(log):
    def reopened(size):
        return [*frames(RED), call("grSstWinClose"), *screen(size), *frames(GREEN)]

    a = log("a", reopened((512, 384)))
    assert compare(a, log("b", reopened((512, 384))))
    comparison = compare(a, log("b", reopened((640, 480))))
    assert comparison.frames[1].problem == "the sizes differ: A is 512x384, and B is 640x480"
    assert comparison.parting.b.name == "grSstWinOpen"


def test_a_changed_state_call_is_named_with_the_draw_that_it_reaches(log):
    def fogged(color):
        return [call("grFogColorValue", color), *frames(RED), ONE, call("grFogMode", 0x101), TWO, SWAP]

    comparison = compare(log("a", fogged(0x10)), log("b", fogged(0x90)))
    assert places(comparison.first_different_call) == (4, 4)
    assert (comparison.parting.frame, *places(comparison.parting)) == (1, 9, 9)
    assert [(one.name, one.a, one.b) for one in comparison.parting.settings] == [("fogColor.blue", "16", "144")]


def test_the_first_divergence_counts_even_if_it_is_drawn_over(log):
    a, b = log("a", [TWO, clear(), ONE, SWAP]), log("b", [TWO_DIMMER, clear(), THREE, SWAP])
    assert places(compare(a, b).parting) == (4, 4)


def test_a_divergence_in_a_hidden_buffer_is_traced_to_its_frame(log):
    def hidden(draw):
        return [*frames(RED), call("grRenderBuffer", 0), draw, call("grRenderBuffer", 1), SWAP, SWAP]

    comparison = compare(log("a", hidden(TWO)), log("b", hidden(TWO_DIMMER)))
    assert (comparison.different[0].frame, comparison.parting.frame, comparison.parting.a.index) == (2, 1, 7)


def test_harmless_extra_calls_and_other_groupings_are_seen_past(log):
    a = log("a", [ONE, THREE, TWO, SWAP])
    b = log(
        "b", [call("grSstIdle"), *box_in_halves(10, 20, 30, 40, GREY), box(0, 0, 0, 0, RED), THREE, TWO_DIMMER, SWAP]
    )
    assert places(compare(a, b).parting) == (6, 9)


def test_a_missing_call_is_recognised(log):
    comparison = compare(log("a", [ONE, TWO, THREE, SWAP]), log("b", [ONE, THREE, SWAP]))
    assert places(comparison.parting) == (5, 5)
    assert "Only A makes its call" in str(comparison)


def test_a_logged_result_is_no_difference_of_calls(log):
    width = call("grSstScreenWidth")
    comparison = compare(log("a", [width, TWO, SWAP]), log("b", [width | {"result": 7}, TWO_DIMMER, SWAP]))
    assert places(comparison.first_different_call) == (5, 5)
    assert "A logged result differs: b.jsonl:6" in str(comparison)


def test_a_call_log_and_a_register_trace_part_at_a_triangle(log):
    a = log("a", [clear(BLUE), ONE, TWO, THREE, SWAP])
    convert(a, "a.vood")
    convert(log("b", [clear(BLUE), ONE, TWO_DIMMER, THREE, SWAP]), "b.vood")
    assert compare(a, "a.vood")
    mixed, registers = compare(a, "b.vood").parting, compare("a.vood", "b.vood").parting
    assert (mixed.a.index, mixed.b.text) == (6, "triangle")
    assert places(registers) == (mixed.b.index, mixed.b.index)


@pytest.mark.parametrize("extension", [".jsonl", ".gtrace", ".vood"])
def test_a_bookmark_changes_nothing_but_the_time(log, monkeypatch, extension):
    for name, draw in ("a", TWO), ("b", TWO_DIMMER):
        convert(log(name, [*frames(RED, GREEN), clear(), ONE, draw, SWAP]), f"late-{name}{extension}")
    from_the_start = compare(f"late-a{extension}", f"late-b{extension}")
    monkeypatch.setattr(bookmarks, "SECONDS_BETWEEN_BOOKMARKS", 0)
    monkeypatch.setattr(bookmarks, "PLAY_TO_SAVE_RATIO", 0)
    assert compare(f"late-a{extension}", f"late-b{extension}").parting == from_the_start.parting
    assert from_the_start.parting.frame == 2


@pytest.mark.parametrize("extension", [".jsonl", ".gtrace", ".vood"])
@pytest.mark.parametrize("stride", [1, 2, 7])
def test_strides_change_nothing_but_the_time(log, monkeypatch, extension, stride):
    dots = [box(100 + 2 * n, 200, 1, 1, RED) for n in range(20)]
    convert(log("a", [*dots, SWAP, *dots, TWO, *dots, SWAP]), f"long-a{extension}")
    convert(log("b", [*dots, SWAP, call("grSstIdle"), *dots, TWO_DIMMER, *dots[:5], SWAP]), f"long-b{extension}")
    draw_by_draw = compare(f"long-a{extension}", f"long-b{extension}").parting
    monkeypatch.setattr(divergence, "DRAWS_PER_STRIDE", stride)
    assert compare(f"long-a{extension}", f"long-b{extension}").parting == draw_by_draw
    assert extension == ".vood" or places(draw_by_draw) == (45, 46)


def test_a_trimmed_trace_is_compared_at_an_offset(log):
    a = log("a", [*frames(RED, GREEN), ONE, TWO, SWAP])
    trim(log("b", [*frames(RED, GREEN), ONE, TWO_DIMMER, SWAP]), "cut.gtrace", range(2, 3))
    comparison = compare(a, "cut.gtrace", offset=2)
    assert [(one.frame, one.frame_b) for one in comparison.frames] == [(2, 0)]
    assert comparison.frames[0].buffers["color"].bounds == Region(100, 20, 30, 40)
    assert comparison.last_write.call.index == 9


def test_changed_texels_are_named_down_to_the_byte(tmp_path):
    for name, texel in ("a", 0x1234), ("b", 0x12FF):
        texels = np.zeros((4, 4), np.uint16)
        texels[0, 1] = texel
        with glide.Card(512, 256, record=tmp_path / f"{name}.gtrace") as card:
            card.shade(glide.Texture.from_texels([texels], "RGB_565"))
            card.draw(glide.vertices([(0, 0), (99, 0), (0, 99)], st=[(0, 0), (256, 0), (0, 256)]))
            card.swap()
    comparison = compare(tmp_path / "a.gtrace", tmp_path / "b.gtrace")
    assert "Byte 2 is 0x34 in A and 0xff in B" in comparison.first_different_call.detail
    assert [one.name for one in comparison.parting.settings] == ["TMU 0 memory at 0x2"]


def test_a_bad_trace_is_an_error_and_not_a_difference(log, cli):
    run = cli("compare", log("a", frames(RED, RED)), log("b", [*frames(RED), call("grBufferClear")]))
    assert run.exit_code == 2
    assert "b.jsonl:8" in run.stderr
    assert "give --frames 0-0" in run.stderr
    assert cli("compare", "a.jsonl", "b.jsonl", "--frames", "0-0").exit_code == 0


def test_an_aux_buffer_that_only_one_trace_has_is_a_difference(log):
    a, b = log("a", frames(RED)), log("b", frames(RED), start(aux=0))
    assert compare(a, b).frames[0].problem == "only A has the aux buffer"
    assert compare(b, a).frames[0].problem == "only B has the aux buffer"
    assert compare(a, b, buffers=["color", "display"])


def test_a_trace_without_an_aux_buffer_equals_its_register_trace(log):
    convert(log("a", frames(RED), start(aux=0)), "a.vood")
    assert compare("a.jsonl", "a.vood")


@pytest.mark.parametrize("other", ["a.jsonl", "frames", "frames/frame-00000.png"])
def test_a_logged_result_that_differs_fails_although_the_frames_are_equal(log, cli, other):
    cli("replay", log("a", frames(RED)), "--out", "frames")
    run = cli("compare", other, log("b", [*frames(RED), call("grSstScreenWidth") | {"result": 7}]))
    assert run.exit_code == 1
    assert run.stdout.endswith("Different, although frame 0 is equal.\n")
    assert "A logged result differs: b.jsonl:8" in run.stdout


def test_frames_that_are_asked_for_must_exist(log, cli):
    a = log("a", frames(RED, GREEN))
    assert compare(a, a, frames=range(5)).problems == ["Frames 2-4 were asked for, but could not be compared."]
    assert [cli("compare", a, a, "--frames", text).exit_code for text in ("0-1", "1-", "1-2", "2")] == [0, 0, 1, 2]


def test_sides_of_another_card_or_mip_rule_are_pointed_out(log, cli):
    a = log("a", frames(RED))
    cli("replay", a, "--out", "frames", "--card", "voodoo1-2mb", "--mip-rule", "footprint")
    note = "A is voodoo1 with mip rule dosbox, and B is voodoo1-2mb with mip rule footprint"
    assert note in cli("compare", a, "frames").stdout
    same = cli("compare", a, "frames", "--card", "voodoo1-2mb", "--mip-rule", "footprint")
    assert (same.exit_code, "mip rule" in same.stdout) == (0, False)
    assert "only for a trace" in cli("compare", "frames", "frames", "--card", "voodoo1").stderr


def test_results_and_errors_that_are_kept_hold_no_card_and_no_frame(log):
    a, b, bad = (
        log("a", frames(RED, RED)),
        log("b", frames(RED, GREEN)),
        log("c", [*frames(RED), call("grBufferClear")]),
    )

    def compare_and_keep():
        with pytest.raises(glide.TraceError) as error:
            compare(a, bad)
        return compare(a, b), error.value

    compare_and_keep()
    tracemalloc.start()
    kept = [compare_and_keep() for _ in range(4)]
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert size / len(kept) < 2 * 512 * 256  # That is one buffer.
