import json
import os
import random

import numpy as np
import pytest
from chip.cards import set_fields
from chip.port import NativePort
from chip.suites import aliasing, fills, lfb, make_script, wild_states

from glide import TraceError, UsageError, replay
from glide.inspect import last_write, pixel_history, trim
from glide.traces.vood.writer import RegisterWriter
from hw import Chip
from hw import registers as reg


def values(touch, name):
    return next(stage.values for stage in touch.stages if stage.name == name)


def assert_ends_at_the_frames_pixel(path, frame, seed, count):
    """For some of the pixels that are not black."""
    drawn = np.argwhere(frame.color).tolist()
    for y, x in random.Random(seed).sample(drawn, count):
        history = pixel_history(path, x, y, frame.number)
        real = (frame.color[y, x], history.aux and frame.aux[y, x])
        assert (history.color, history.aux) == real
        ends = [(history.color_before, history.aux_before), *((touch.color, touch.aux) for touch in history.touches)]
        assert ends[-1] == real
        assert str(history).startswith(f"Pixel ({x}, {y})")


def test_each_draw_on_the_pixel_is_listed_with_the_test_that_dropped_it(any_story):
    *_, clear, front, behind = pixel_history(any_story, 20, 20).touches
    assert (clear.kind, clear.color, clear.aux) == ("fill", 0x001F, 0xFFFF)
    assert (front.kind, front.color, front.aux, front.rejected_by) == ("triangle", 0xF800, 1000, None)
    assert sorted(front.vertices) == [(10, 10), (10, 110), (110, 10)]
    assert (behind.color, behind.wrote_color, behind.rejected_by) == (0xF800, False, "depth test")
    assert values(behind, "depth test") == {"function": reg.Compare.LESS, "new": 2000, "old": 1000, "passed": False}


def test_a_triangle_whose_bounds_alone_hold_the_pixel_is_left_out(story):
    assert [touch.index for touch in pixel_history(story, 55, 55).touches] == [1, 9, 10]


def test_a_sample_shows_its_level_texels_and_weights(story):
    touch = pixel_history(story, 20, 20, frame=1).touches[-1]
    assert (touch.index, touch.line, touch.call.call.name) == (15, 17, "grDrawTriangle")
    assert values(touch, "tmu0 level")["level"] == 7
    sample = values(touch, "tmu0 filter")
    assert (sample["words"], sample["across"], sample["down"]) == ([[0xF800, 0x07E0], [0x001F, 0xFFFF]], 4, 8)
    assert sample["color"] == [127, 63, 127, 255]
    assert not any(stage.name.startswith("tmu1") for stage in touch.stages)


def test_the_last_write_may_lie_in_an_earlier_frame(story):
    assert pixel_history(story, 20, 20, frame=2).touches == []
    color, aux = (last_write(story, 20, 20, 2, buffer) for buffer in ("color", "aux"))
    assert (color.frame, color.index, aux.frame, aux.index) == (0, 10, 1, 15)


def test_a_snapshot_is_named_as_the_source_of_what_it_holds(story, tmp_path):
    trim(story, tmp_path / "cut.gtrace", range(2, 3))
    touch = last_write(tmp_path / "cut.gtrace", 20, 20)
    assert (touch.kind, touch.place, touch.color) == ("snapshot", "call 0", 0xF800)


def test_the_frame_in_which_a_trace_breaks_off_has_a_history(logs):
    path = logs.write(logs.story[:16])
    path.write_text(path.read_text() + '{"call": "grDra')
    history = pixel_history(path, 20, 20, frame=1)
    assert (history.finished, history.last_write().index) == (False, 15)
    with pytest.raises(TraceError, match=":18"):
        pixel_history(path, 20, 20, frame=2)


@pytest.mark.parametrize(
    ("place", "message"),
    [((512, 0, 0), "512x256"), ((0, -1, 0), "no pixel"), ((0, 0, 3), "last is frame 2"), ((0, 0, -1), "from 0")],
)
def test_a_pixel_that_the_trace_lacks_is_refused(story, place, message):
    with pytest.raises(UsageError, match=message):
        pixel_history(story, *place)


@pytest.mark.parametrize("name", ["core-mixed", "core-trilinear", "api-lfb-pipeline", "api-buffers", "glide3-reopen"])
def test_the_model_ends_at_the_real_pixel_of_a_case(cases, name):
    path = cases / "calls" / f"{name}.jsonl.xz"
    *_, last = (frame for frame in replay(path) if frame.color.any())
    assert_ends_at_the_frames_pixel(path, last, name, count=1)


@pytest.mark.parametrize(("suite", "seed"), [(aliasing, 2), (aliasing, 5), (lfb, 0), (fills, 2), (wild_states, 4)])
def test_the_model_ends_at_the_real_pixel_of_random_writes(tmp_path, suite, seed):
    path, port = tmp_path / "random.vood", NativePort(Chip(threads=1))
    port.card.start_tap()
    for action, arguments in make_script(suite, seed).steps:
        getattr(port if hasattr(port, action) else port.card, action)(*arguments)
    for _ in range(2):
        set_fields(port.card, reg.SWAPBUFFER_CMD)
    with path.open("wb") as file:
        RegisterWriter(file).write(port.card.drain_tap())
    frame = max(replay(path), key=lambda frame: np.count_nonzero(frame.color))
    assert_ends_at_the_frames_pixel(path, frame, seed, count=2)


def test_a_draw_that_runs_off_a_rows_end_shows_in_the_next_row(logs):
    beyond = ("grDrawTriangle", *({"x": x, "y": y, "r": 255} for x, y in [(640, 4), (660, 4), (640, 24)]))
    unclipped = ("grSstConfigPipeline", 3, reg.FBZ_MODE.offset // 4, reg.FBZ_MODE.encode(write_color=1, draw_buffer=1))
    history = pixel_history(
        logs.write([logs.story[0], ("grSstWinOpen", 0, 7, 0, 0, 0, 2, 1), unclipped, beyond, logs.swap]), 2, 6
    )
    assert (history.last_write().drawn_at, history.color) == ((642, 5), 0xF800)
    assert "drawn at (642, 5)" in str(history)


def test_the_command_prints_the_history(cli, story):
    text = cli("pixel", story, 20, 20).stdout
    assert "call 11, line 13: grDrawTriangle\n" in text
    assert "  depth test    REJECTED, needs 0x07d0 < 0x03e8\n" in text
    assert text.endswith("It ends as color 0xf800 rgb(255, 0, 0), aux 0x03e8; the color is from call 10, line 12\n")
    assert "texel (1, 0) 0x07e0 rgba(0, 255, 0, 255) x 32/256" in cli("pixel", story, 20, 20, "--frame", 1).stdout


def test_the_command_gives_json(cli, story):
    history = json.loads(cli("pixel", story, 20, 20, "--json").stdout)
    assert (history["color"], history["touches"][-1]["rejected_by"]) == (0xF800, "depth test")
    assert history["touches"][-1]["call"] == "grDrawTriangle"


@pytest.mark.parametrize(
    ("index", "call", "place"),
    [
        (8, ("grTexFilterMode", 0, 0, 0), "at tmu0 filter"),
        (14, ("grColorCombine", 3, 8, 0, 1, 1), "at combine"),
        (15, ("grSstIdle",), "at a draw that only one of them makes"),
    ],
)
def test_against_names_the_stage_where_two_traces_differ(cli, logs, story, index, call, place):
    changed = logs.write([*logs.story[:index], call, *logs.story[index + 1 :]], "changed.jsonl")
    result = cli("pixel", story, 20, 20, "--frame", 1, "--against", changed)
    assert result.exit_code == 1
    assert f"The values part {place}." in result.stdout


def test_against_finds_a_call_log_and_its_register_trace_alike(cli, logs, story):
    result = cli("pixel", story, 20, 20, "--frame", 1, "--against", logs.converted(story, ".vood"))
    assert (result.exit_code, result.stdout) == (0, "Pixel (20, 20) of frame 1 has the same history in both.\n")


def test_against_says_when_the_values_differed_in_an_earlier_frame(cli, logs, story):
    changed = logs.write([*logs.story[:10], logs.triangle(b=255, ooz=1000), *logs.story[11:]], "changed.jsonl")
    assert "part in an earlier frame" in cli("pixel", story, 20, 20, "--frame", 2, "--against", changed).stdout
    assert "part at inputs" in cli("pixel", story, 20, 20, "--frame", 2, "--since", 0, "--against", changed).stdout


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UsageError, match="read twice"):
        pixel_history(tmp_path / "pipe", 0, 0)
