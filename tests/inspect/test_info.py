import json

from glide.inspect import summarize, trim

# The story's triangles have sides of 100 and 50 pixels.
LARGE, SMALL, SCREEN = 100 * 99 // 2, 50 * 49 // 2, 512 * 256


def test_each_frame_is_counted(any_story):
    summary = summarize(any_story)
    _, second, third = summary.frames
    assert (summary.screens, summary.total.triangles, summary.has_unfinished_frame) == ([(512, 256)], 3, False)
    assert (second.triangles, second.clears, second.pixels_covered) == (1, 1, LARGE)
    assert (second.pixels_written, third.pixels_written) == (SCREEN + LARGE, 0)
    assert (summary.total.depth_failures, summary.total.texture_bytes) == (SMALL, 8)
    assert summary.textures == {"2x2 RGB565": 1}


def test_calls_are_counted_by_frame_and_by_name(story):
    summary = summarize(story)
    assert [frame.calls for frame in summary.frames] == [13, 5, 1]
    assert (summary.calls["grDrawTriangle"], sum(summary.calls.values())) == (3, 19)


def test_pixels_are_counted_past_the_counters_24_bits_and_their_resets(logs):
    clears = [("grBufferClear", 0, 0, 0)] * 130
    summary = summarize(logs.write([*logs.story[:13], *clears, ("grSstResetPerfStats",), *clears[:5], logs.swap]))
    assert summary.frames[1].pixels_written == 135 * SCREEN > 2**24


def test_the_counts_in_a_snapshot_are_not_the_traces_own(story, tmp_path):
    trim(story, tmp_path / "cut.gtrace", range(1, 2))
    assert summarize(tmp_path / "cut.gtrace").total.pixels_written == SCREEN + LARGE


def test_the_command_prints_tables_or_json(cli, story):
    lines = [line.split() for line in cli("info", story, "--each-frame").stdout.splitlines()]
    assert ["3", "frames", "at", "512x256"] in lines
    assert ["Triangles", "3", "1", "0", "2"] in lines
    assert lines[-1] == ["2", "1", *"000000000"]
    assert json.loads(cli("info", story, "--json").stdout)["total"]["triangles"] == 3


def test_a_bad_trace_is_counted_up_to_its_fault(cli, logs):
    result = cli("info", logs.write([*logs.story[:16], ("grNothing",)], title="\x1b[2J"))
    assert result.exit_code == 2
    assert "1 frame and an unfinished one" in result.stdout
    assert "\x1b" not in result.stdout
    assert "story.jsonl:18" in result.stderr
