"""The state in Glide's terms, and the calls that decided a pixel."""

import json
import pickle

import pytest

from glide.api.table import calls
from glide.inspect import TraceCursor, count_frames, listing, pixel_history, state, state_items, summarize


def values_after(path, index):
    with TraceCursor(path, threads=1) as cursor:
        cursor.seek(index + 1)
        return {value.title: value for value in cursor.state()}


def test_each_setter_in_the_table_is_a_call():
    names = [item.calls for item in (*state_items.FBI_ITEMS, *state_items.TMU_ITEMS)]
    names += [state._SETS_EVERYTHING, state._GAMMA_CALLS, state._LAYOUT_CALLS]
    assert set(" ".join(names).split()) <= calls(2).keys() | calls(3).keys()


@pytest.mark.parametrize(
    ("call", "title", "value"),
    [
        (("grDepthBufferMode", 4), "depth mode", "GR_DEPTHBUFFER_WBUFFER_COMPARE_TO_BIAS"),
        (("grDepthBufferFunction", 6), "depth function", "GR_CMP_GEQUAL"),
        (("grDepthBiasLevel", -5), "depth bias", "-5"),
        (("grDitherMode", 1), "dither mode", "GR_DITHER_2x2"),
        (("grCullMode", 2), "cull mode", "GR_CULL_POSITIVE"),
        (("grClipWindow", 1, 2, 30, 40), "clip window", "(1, 2) to (30, 40)"),
        (("grSstOrigin", 1), "origin", "GR_ORIGIN_LOWER_LEFT"),
        (("grRenderBuffer", 0), "render buffer", "GR_BUFFER_FRONTBUFFER"),
        (("grConstantColorValue", 0x04010203), "constant color", "rgb(1, 2, 3)"),
        (("grConstantColorValue", 0x04010203), "constant alpha", "4"),
        (("grAlphaTestFunction", 4), "alpha test", "GR_CMP_GREATER"),
        (("grFogMode", 0x102), "fog mode", "GR_FOG_WITH_TABLE | GR_FOG_MULT2"),
        (("grTexLodBiasValue", 1, -1.5), "TMU 1 LOD bias", "-1.25"),  # Glide rounds a negative bias towards zero.
        (("grTexClampMode", 1, 1, 0), "TMU 1 clamp mode", "GR_TEXTURECLAMP_CLAMP, GR_TEXTURECLAMP_WRAP"),
        (
            ("grAlphaBlendFunction", 2, 2, 4, 0),
            "blend function",
            "GR_BLEND_DST_COLOR, GR_BLEND_SRC_COLOR, GR_BLEND_ONE, GR_BLEND_ZERO",
        ),
        (
            ("grAlphaCombine", 4, 9, 1, 1, 1),
            "alpha combine",
            "GR_COMBINE_FUNCTION_SCALE_OTHER_ADD_LOCAL, GR_COMBINE_FACTOR_ONE_MINUS_LOCAL, GR_COMBINE_LOCAL_CONSTANT, "
            "GR_COMBINE_OTHER_TEXTURE, inverted",
        ),
    ],
)
def test_a_value_reads_as_the_call_gave_it(logs, call, title, value):
    found = values_after(logs.write([*logs.story[:2], call, logs.swap, logs.swap]), 4)[title]
    assert found.value == value
    assert (found.set_by.index, found.set_by.frame, found.set_by.line, found.set_by.name) == (2, 0, 4, call[0])


def test_a_value_is_traced_to_the_last_call_that_could_set_it(logs):
    path = logs.write([*logs.story[:13], ("grTexFilterMode", 1, 0, 0), ("grDisableAllEffects",)])
    setters = {title: value.set_by.index for title, value in values_after(path, 14).items() if value.set_by}
    expected = {"TMU 0 filter": 8, "TMU 1 filter": 13, "depth mode": 14, "depth mask": 4, "fog color": 1}
    assert {title: setters[title] for title in expected} == expected


def test_a_register_trace_names_the_record_that_set_a_value(logs, story):
    path = logs.converted(story, ".vood")
    hidden = pixel_history(path, 20, 20).touches[-1]
    function = next(value for value in hidden.decided_by if value.name == "depth function")
    (line,) = list(listing(path, calls=range(function.set_by.index, function.set_by.index + 1)))[1:]
    assert (function.value, function.set_by.text) == ("GR_CMP_LESS", "fbzMode")
    assert "fbzMode" in line
    assert function.set_by.index < hidden.index


def test_a_rejection_names_the_state_of_its_test_as_it_was_then(logs):
    path = logs.write(
        [*logs.story[:11], ("grDepthBufferFunction", 3), logs.story[11], ("grDepthBufferFunction", 7), logs.swap]
    )
    hidden = pixel_history(path, 20, 20).touches[-1]
    reasons = [(value.name, value.value, value.set_by.index) for value in hidden.decided_by]
    assert reasons == [("depth mode", "GR_DEPTHBUFFER_ZBUFFER", 3), ("depth function", "GR_CMP_LEQUAL", 11)]


@pytest.mark.parametrize("is_fill", [False, True])
def test_a_masked_write_is_shown_with_the_call_that_masked_it(logs, cli, is_fill):
    draw = ("grBufferClear", 0xFFFFFF, 0, 0) if is_fill else logs.triangle(r=255)
    path = logs.write([*logs.story[:10], ("grColorMask", 0, 0), ("grDepthMask", 0), draw, logs.swap])
    touch = pixel_history(path, 20, 20).touches[-1]
    assert (touch.index, touch.masked, touch.wrote_color) == (12, ["color", "aux"], False)
    text = cli("pixel", path, 20, 20).stdout
    assert "write color   MASKED" in text
    assert "color mask rgb FXFALSE, alpha FXFALSE, set by grColorMask at call 10, line 12" in text
    reasons = json.loads(cli("pixel", path, 20, 20, "--json").stdout)["touches"][-1]["decided_by"]
    assert [reason["set_by"]["index"] for reason in reasons] == [10, 11]


def test_vertices_are_shown_where_they_lie_in_the_picture(logs):
    history = pixel_history(
        logs.write([*logs.story[:10], ("grSstOrigin", 1), logs.triangle(r=255), logs.swap]), 20, 235
    )
    assert sorted(history.last_write().picture_vertices) == [(10, 146), (10, 246), (110, 246)]
    assert "(10, 146)" in str(history)


def test_vertices_with_a_snapping_bias_reach_their_pixel(logs):
    name, *corners = logs.triangle(r=255)
    biased = [corner | {"x": corner["x"] + (3 << 18), "y": corner["y"] + (3 << 18)} for corner in corners]
    assert pixel_history(logs.write([*logs.story[:10], (name, *biased), logs.swap]), 20, 20).last_write().index == 10


def test_frames_are_counted_one_by_one_with_the_unfinished_one_last(logs):
    path = logs.write([*logs.story, logs.triangle()])
    summary = summarize(path)
    with TraceCursor(path) as cursor:
        assert list(count_frames(cursor)) == [*summary.frames, summary.rest]


def test_a_bookmark_serves_another_cursor(any_story):
    with TraceCursor(any_story) as maker, TraceCursor(any_story) as taker:
        maker.seek_frame(1)
        taker.add_bookmark(pickle.loads(pickle.dumps(maker.bookmark())))
        taker.seek_frame(1)
        assert taker.chip.pixel_totals == [0] * 5
        assert (taker.state(), taker.step_frame().hashes) == (maker.state(), maker.step_frame().hashes)


def test_traffic_says_which_calls_were_ignored(logs):
    with TraceCursor(logs.write([logs.story[0], logs.triangle(), *logs.story[1:]])) as cursor:
        notices = [notice for traffic in cursor.traffic() for notice in traffic.notices]
    assert [(notice.number, notice.kind) for notice in notices] == [(1, "ignored")]


def test_dump_keeps_the_calls_of_a_name(logs, cli, story):
    def numbers(*options):
        return [line.split()[0] for line in cli("dump", story, *options).stdout.splitlines() if line[0] != "#"]

    assert numbers("--name", "grDrawTriangle") == ["10", "11", "15"]
    assert numbers("--name", "grtex*", "--name", "grBufferSwap", "--calls", "6-17") == ["6", "7", "8", "12", "17"]
    assert numbers("--name", "grBufferClear", "--frames", 1) == ["13"]
    assert "Did you mean grDrawTriangle?" in cli("dump", story, "--name", "grDrawTriangel").stderr
    assert cli("dump", story, "--name", "grFogMode").exit_code == 2
    assert cli("dump", logs.converted(story, ".vood"), "--name", "fastfillCMD").stdout.count("fastfillCMD") >= 2


def test_a_replay_that_draws_nothing_says_why(logs, cli, story):
    too_large = ("grSstWinOpen", 0, 12, 0, 0, 0, 2, 1)
    result = cli("replay", logs.write([logs.story[0], too_large, *[logs.triangle(), logs.swap] * 5], "large.jsonl"))
    screen, rest = result.stderr.splitlines()
    assert "call 1 ignored: grSstWinOpen" in screen
    assert "--card voodoo3" in screen
    assert "call 2 and 9 more ignored" in rest
    assert cli("replay", logs.write([logs.triangle(), *logs.story], "fine.jsonl")).stderr == ""


def test_a_replay_writes_a_film_that_was_drawn_on_the_front_buffer(logs, cli, tmp_path):
    film = [call for color in (0xFF, 0xFF00, 0xFF0000) for call in (("grBufferClear", color, 0, 0), ("grSstIdle",))]
    path = logs.write([*logs.story[:3], ("grRenderBuffer", 0), *film])
    cli("replay", path, "--out", tmp_path / "out")
    names = ["frame-00000-front-00000.png", "frame-00000-front-00001.png", "frame-00000-unfinished.png"]
    assert sorted(one.name for one in (tmp_path / "out").glob("*.png")) == names
    assert cli("compare", path, tmp_path / "out").exit_code == 0
