"""A trace names its card, that card's settings and the mip rule, and every format keeps them or refuses."""

import struct
from pathlib import Path

import pytest

from glide.errors import TraceError, UsageError
from glide.inspect import trim
from glide.testbench import export
from glide.traces import EXTENSIONS, TraceWriter, open_trace, replay
from glide.traces.bench import open_loop
from glide.traces.convert import convert
from hw.cards import CARDS, VERSION_1_CARD, find_card

FLOOR = Path(__file__).parent / "samples/format1/glide2.gtrace"
VOODOO_GRAPHICS = [
    VERSION_1_CARD,
    find_card("voodoo1-2mb", "footprint"),
    find_card("voodoo1", "footprint").with_settings(tmus=1, frame_mib=2, texture_mib=2, gamma=1.3),
]
LATER_CARDS = ["voodoo2", "voodoo2-sli", "voodoo3"]


@pytest.fixture
def floor(logs):
    """Writes the calls of a mip-mapped floor as a trace of any card."""

    def write(card, name="floor.gtrace"):
        with TraceWriter(logs.folder / name, 2, card=card) as writer:
            writer.write(logs.stream(FLOOR))
        return writer.path

    return write


def card_of(path):
    with open_trace(path) as trace:
        return trace.card


def hashes(path):
    return [frame.hashes for frame in replay(path, threads=1, on_mismatch=lambda message: None)]


@pytest.mark.parametrize("extension", [".gtrace", ".jsonl", ".vood"])
@pytest.mark.parametrize("card", VOODOO_GRAPHICS, ids=str)
def test_recording_converting_and_trimming_keep_the_card_and_the_frames(floor, tmp_path, card, extension):
    expected, recorded = hashes(floor(card)), floor(card, f"recorded{extension}")
    convert(recorded, tmp_path / "converted.vood.xz")
    trim(recorded, tmp_path / f"trimmed{extension}", range(1, 3))
    for path, first in (recorded, 0), (tmp_path / "converted.vood.xz", 0), (tmp_path / f"trimmed{extension}", 1):
        assert (card_of(path), hashes(path)) == (card, expected[first:])


def test_the_stored_mip_rule_decides_the_frames(floor):
    assert hashes(floor(find_card("voodoo1", "dosbox"))) == hashes(FLOOR)
    assert hashes(floor(find_card("voodoo1", "footprint")))[0]["color"] != hashes(FLOOR)[0]["color"]


@pytest.mark.parametrize("card", VOODOO_GRAPHICS, ids=str)
def test_an_export_names_the_card_in_its_manifest_and_its_trace(floor, tmp_path, recwarn, card):
    manifest = export(floor(card), tmp_path / "out")
    assert card.from_stored(manifest) == card_of(tmp_path / "out") == card
    assert [frame["color"] for frame in manifest["frames"]] == [frame["color"] for frame in hashes(floor(card))]


def test_a_register_traces_header_differs_from_spinalvoodoos_only_in_its_spare_bytes(floor):
    header = floor(VOODOO_GRAPHICS[2], "a.vood").read_bytes()[:64]
    assert header[:48] == struct.pack("<4s5I24x", b"DOOV", 1, 0, 2, 2, 1)
    assert header[48:] == b"SGLD" + struct.pack("<3Bxd", 0, 1, 1, 1.3)


@pytest.mark.parametrize(("offset", "cause"), [(52, "card 9"), (53, "mip rule 9"), (63, "gamma")])
def test_a_register_trace_that_names_an_impossible_card_is_refused(floor, logs, offset, cause):
    data = bytearray(floor(VERSION_1_CARD, "a.vood").read_bytes())
    data[offset] = 9 if offset < 56 else 0xFF
    with pytest.raises(TraceError, match=cause):
        open_trace(logs.save(bytes(data)))


@pytest.mark.parametrize("extension", [extension for extension in EXTENSIONS if "vood" not in extension])
@pytest.mark.parametrize("name", LATER_CARDS)
def test_a_trace_of_calls_holds_any_card(floor, name, extension):
    assert card_of(floor(CARDS[name], f"a{extension}")) == CARDS[name]


@pytest.mark.parametrize("name", LATER_CARDS)
def test_a_later_card_is_refused_as_bus_writes_before_anything_is_written(floor, cli, tmp_path, name):
    source, target = floor(CARDS[name]), tmp_path / "new/a.vood"
    with pytest.raises(UsageError, match=f"a.vood: a register trace holds .* this card is a {name}"):
        TraceWriter(target, 2, card=CARDS[name])
    for command in (
        ["convert", source, target],
        ["trim", source, "--frames=1", "-o", target],
        ["export", source, "-o", target],
    ):
        result = cli(*command)
        assert (result.exit_code, f"this card is a {name}" in result.stderr) == (2, True)
    assert not target.parent.exists()


@pytest.mark.parametrize("extension", [".gtrace", ".vood"])
def test_bench_follows_the_trace_unless_told_otherwise(floor, cli, extension):
    path = floor(find_card("voodoo1-2mb", "dosbox"), f"a{extension}")
    with open_loop(path, threads=1, mip_rule="footprint") as loop:
        assert loop.chip.card == find_card("voodoo1-2mb", "footprint")
    assert "on voodoo1-2mb with mip rule dosbox" in cli("bench", path, "--seconds=0").stdout
    assert "on voodoo1 with mip rule dosbox" in cli("bench", path, "--seconds=0", "--card=voodoo1").stdout
