"""Files that each version of each format's writer made still open, and give the frames that were drawn."""

import json
from pathlib import Path

import pytest

from glide.traces import EXTENSIONS, open_trace, replay
from glide.traces.convert import convert
from hw.cards import VERSION_1_CARD, find_card

SAMPLES = Path(__file__).parent / "samples"

# These hold three frames of a fogged, mip-mapped floor, or the last two after a snapshot. The last frame loads a state
# that was saved before the snapshot. Each folder's expected.json has the hashes that the recording card gave.
CARDS = {"format1": VERSION_1_CARD, "format2": find_card("voodoo1-2mb", "footprint")}
FLOORS = [f"{folder}/{path.name}" for folder in CARDS for path in sorted((SAMPLES / folder).glob("glide*"))]


def check_floor(path, sample):
    folder, name = sample.split("/")
    with open_trace(path) as trace:
        assert trace.card == CARDS[folder]
    expected = json.loads((SAMPLES / folder / "expected.json").read_text())
    assert [frame.hashes for frame in replay(path, threads=1)] == expected[name]


@pytest.mark.parametrize("sample", FLOORS)
def test_a_stored_trace_names_its_card_and_gives_its_frames(sample):
    check_floor(SAMPLES / sample, sample)


@pytest.mark.parametrize("extension", [extension for extension in EXTENSIONS if not extension.endswith(".xz")])
@pytest.mark.parametrize("sample", [sample for sample in FLOORS if "mid-program" in sample])
def test_a_stored_trace_keeps_its_card_and_its_frames_in_every_format(tmp_path, sample, extension):
    convert(SAMPLES / sample, tmp_path / f"a{extension}")
    check_floor(tmp_path / f"a{extension}", sample)


@pytest.mark.parametrize("name", ["v1.gtrace", "v1.jsonl", "v1.vood.xz"])
def test_a_conformance_case_in_version_1_of_each_format_gives_its_frame(name):
    cases = json.loads((SAMPLES.parents[1] / "cases/calls/expected.json").read_text())
    assert [frame.hashes for frame in replay(SAMPLES / name)] == cases["core-first-triangle"]["frames"]
