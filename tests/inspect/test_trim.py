import json
import sys
from pathlib import Path

import numpy as np
import pytest

from glide import replay
from glide.inspect import listing, trim
from hw.cards import find_card

CALLS = Path(__file__).parents[1] / "cases" / "calls"
EXPECTED = json.loads((CALLS / "expected.json").read_text())
# The last frame of each of these depends on earlier ones in a different way. The rest run with --conformance.
DEPENDENT = [
    "api-buffers",
    "api-saved-state",
    "api-statistics",
    "api-texture-tables",
    "glide3-continued",
    "report-reopen",
]


def hashes(path):
    """Replay raises an error if a logged result differs."""
    return [frame.hashes for frame in replay(path, unfinished=True)]


def pytest_generate_tests(metafunc):
    if "case" not in metafunc.fixturenames:
        return
    cases = [(CALLS / f"{name}.jsonl.xz", EXPECTED[name]["frames"]) for name in DEPENDENT]
    for root in metafunc.config.getoption("conformance"):
        for hashes_file in root.rglob("expected.json"):
            for name, case in json.loads(hashes_file.read_text()).items():
                if len(case["frames"]) > 1:
                    cases += [(path, case["frames"]) for path in hashes_file.parent.glob(f"{name}.jsonl*")]
    metafunc.parametrize("case", cases, ids=lambda case: case[0].name.partition(".")[0])


def test_a_cases_last_frame_stands_alone(case, tmp_path):
    path, frames = case
    trim(path, tmp_path / "last.gtrace", range(len(frames) - 1, len(frames)))
    assert hashes(tmp_path / "last.gtrace") == frames[-1:]


@pytest.mark.parametrize(
    ("frames", "extension"),
    [(range(1), ".gtrace"), (range(1, 2), ".jsonl"), (range(2, 3), ".jsonl.xz"), (range(1, sys.maxsize), ".vood")],
)
def test_any_range_gives_the_same_frames_in_any_format(story, tmp_path, frames, extension):
    expected = hashes(story)[frames.start : frames.stop]
    assert trim(story, tmp_path / f"cut{extension}", frames) == len(expected)
    assert hashes(tmp_path / f"cut{extension}") == expected


@pytest.mark.parametrize("first", [0, 1, 2])
def test_a_register_trace_is_trimmed_to_a_register_trace(logs, story, tmp_path, first):
    trim(logs.converted(story, ".vood"), tmp_path / "cut.vood", range(first, 3))
    assert hashes(tmp_path / "cut.vood") == hashes(story)[first:]


def test_a_trimmed_trace_can_be_trimmed_again(story, tmp_path):
    trim(story, tmp_path / "once.gtrace", range(1, 3))
    trim(tmp_path / "once.gtrace", tmp_path / "twice.gtrace", range(1, 2))
    assert hashes(tmp_path / "twice.gtrace") == hashes(story)[2:]


@pytest.mark.parametrize(
    ("extension", "frames", "written"),
    [
        (".gtrace", "1-", "1 frame"),
        (".gtrace", "2-", "0 frames"),
        (".gtrace", "2", "0 frames"),
        (".vood", "1-", "1 frame"),
    ],
)
def test_what_is_drawn_after_the_last_swap_is_kept(cli, logs, tmp_path, extension, frames, written):
    path = logs.converted(logs.write([*logs.story[:18], logs.triangle(size=30, ooz=1, oow=1)]), extension)
    result = cli("trim", path, "--frames", frames, "-o", cut := tmp_path / f"cut{extension}")
    assert result.stdout.startswith(f"Wrote {written} and an unfinished one to ")
    assert hashes(cut) == hashes(path)[int(frames[0]) :]


def test_an_unfinished_frame_alone_cannot_become_a_register_trace(cli, logs, tmp_path):
    result = cli("trim", logs.write(logs.story[:16]), "--frames", "1-", "-o", tmp_path / "cut.vood")
    assert (result.exit_code, "Keep a finished frame too" in result.stderr) == (2, True)


def test_an_open_range_keeps_the_calls_after_the_last_swap(logs, tmp_path):
    trim(logs.write([*logs.story, ("grGlideShutdown",)]), tmp_path / "cut.gtrace", range(1, sys.maxsize))
    assert list(listing(tmp_path / "cut.gtrace"))[-1].endswith("grGlideShutdown()")


@pytest.mark.parametrize("extension", [".gtrace", ".jsonl", ".vood"])
@pytest.mark.parametrize("rule", ["footprint", "dosbox"])
def test_the_card_and_the_rule_are_kept_in_every_format(logs, tmp_path, extension, rule):
    card = find_card("voodoo1-2mb", rule)
    trim(path := logs.write(logs.story, card=card), cut := tmp_path / f"cut{extension}", range(1, 3))
    assert [(frame.card, frame.hashes) for frame in replay(cut)] == [(card, one) for one in hashes(path)[1:]]


def test_a_long_range_is_kept_whole(logs, tmp_path):
    frames = [call for shade in range(30) for call in (logs.triangle(r=8 * shade, ooz=900 - shade), logs.swap)]
    path = logs.write([*logs.story[:13], *frames])
    trim(path, tmp_path / "cut.gtrace", range(3, 28))
    assert hashes(tmp_path / "cut.gtrace") == hashes(path)[3:28]


def test_textures_that_the_frames_never_sample_are_left_out(logs, tmp_path):
    noise = np.random.default_rng(0).integers(0, 2**16, 256 * 256, np.uint16)
    download, _ = logs.texture(0x10000, noise)
    download[4].update(smallLod=0, largeLod=0)
    path = logs.write([*logs.story[:5], download, *logs.story[5:]])
    trim(path, tmp_path / "cut.gtrace", range(1, 2))
    assert hashes(tmp_path / "cut.gtrace") == hashes(path)[1:2]
    assert (tmp_path / "cut.gtrace").stat().st_size < noise.nbytes / 10


def test_pixels_that_only_a_read_sees_are_kept(logs, tmp_path):
    read = ("grLfbReadRegion", 0, 20, 20, 2, 1, 4, None)
    path = logs.write([*logs.story[:13], read, *logs.story[13:]])
    trim(path, tmp_path / "cut.gtrace", range(1, 2))
    whole, cut = ([line[7:] for line in listing(p) if "Read" in line] for p in (path, tmp_path / "cut.gtrace"))
    assert "-> FXTRUE, <4 bytes" in whole[0]
    assert cut == whole


def test_the_command_says_what_it_wrote(cli, story, tmp_path):
    result = cli("trim", story, "--frames", "1-2", "-o", tmp_path / "cut.gtrace")
    assert result.stdout.startswith("Wrote 2 frames to ")
    assert "A story (frames 1 to 2)" in cli("info", tmp_path / "cut.gtrace").stdout


@pytest.mark.parametrize(
    ("frames", "name", "message"),
    [
        ("3", "cut.gtrace", "last is frame 2"),
        ("1-7", "cut.gtrace", "frame 7"),
        ("3-", "cut.gtrace", "last is frame 2"),
        ("2-1", "cut.gtrace", "ends before it starts"),
        ("1", "cut.png", "must end in"),
        ("1", "story.jsonl", "also an input"),
    ],
)
def test_a_cut_that_cannot_be_made_leaves_no_file(cli, story, tmp_path, frames, name, message):
    before = story.read_bytes()
    result = cli("trim", story, "--frames", frames, "-o", tmp_path / name)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert (list(tmp_path.iterdir()), story.read_bytes()) == ([story], before)


def test_a_register_trace_cannot_become_calls(cli, logs, story, tmp_path):
    result = cli("trim", logs.converted(story, ".vood"), "--frames", "1", "-o", tmp_path / "cut.gtrace")
    assert (result.exit_code, "holds no Glide calls" in result.stderr) == (2, True)
