"""A recording holds nothing that no card reads, and replays on each card as the program ran."""

import os
from contextlib import suppress

import pytest
from driver import interrupted
from driver.arguments import Arguments
from driver.careless import careless_program, split
from driver.program import floats, outcome_of, record, vertex

from glide.api import constants as gr
from glide.api import stream
from glide.api.schema import Role
from glide.api.stream import StreamError, TexInfo
from glide.api.table import calls_by_opcode
from glide.driver import BadRecord, Driver, Event, Scrubber
from hw import Chip
from hw.cards import CARDS, DEFAULT_CARD

SEEDS = range(2 * int(os.environ.get("GLIDE_SEEDS", "1")))

both_versions = pytest.mark.parametrize("api", [2, 3])


def new_driver(api, card=DEFAULT_CARD):
    return Driver(api, Chip(threads=1, card=card))


def scrubbed(api, records, card=DEFAULT_CARD):
    return Scrubber(api, card).scrub(records)


def assert_same_outcome(api, card, recorded, records):
    assert outcome_of(new_driver(api, card), recorded) == outcome_of(new_driver(api, card), records)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("card", CARDS)
@both_versions
def test_unread_bytes_never_reach_a_recording(api, card, seed):
    one, other = (careless_program(api, f"{card} {seed}", junk) for junk in range(2))
    assert one != other
    assert scrubbed(api, one, CARDS[card]) == scrubbed(api, other, CARDS[card])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("card", CARDS)
@both_versions
def test_a_recording_from_any_card_replays_as_the_program_would_run(api, card, seed):
    records = careless_program(api, f"{card} {seed}", 0)
    recorded_on = list(CARDS.values())[(seed + 1) % len(CARDS)]
    assert_same_outcome(api, card, scrubbed(api, records, recorded_on), records)


@pytest.mark.parametrize("seed", SEEDS)
@both_versions
def test_a_recording_that_starts_with_a_snapshot_is_as_clean_and_as_whole(api, seed):
    recordings = []
    for junk in range(2):
        before, after = split(careless_program(api, seed, junk, steps=150), 0.7)
        driver = new_driver(api)
        driver.run(before, stop_at=Event.NONE)
        records = driver.snapshot() + after
        recordings.append(scrubbed(api, records))
    assert recordings[0] == recordings[1]
    assert_same_outcome(api, DEFAULT_CARD, recordings[1], records)


def wild_program(api, seed, count):
    """Any calls with any arguments, less those that some card finds malformed. Most of them draw."""
    random, drivers = Arguments(seed), [new_driver(api, card) for card in CARDS]
    layout = [record(3, "grVertexLayout", name, 4 * at, 1) for at, name in enumerate(gr.VertexParameter) if api == 3]
    records = [interrupted.opening(api), *layout]
    for driver in drivers:
        driver.run(b"".join(records))
    choices = [call for call in calls_by_opcode(api).values() if call.role not in (Role.CLOSE, Role.RESTORE, Role.OPEN)]
    weights = [5 if call.role is Role.DRAW or call.group in ("path", "fog") else 1 for call in choices]
    for call in random.choices(choices, weights, k=count):
        data = stream.encode(call, random.for_call(api, call))
        with suppress(BadRecord):
            for driver in drivers:
                driver.run(data, stop_at=Event.NONE)
            records.append(data)
    return b"".join(records)


@pytest.mark.parametrize("seed", SEEDS)
@both_versions
def test_scrubbing_keeps_all_that_any_call_reads(api, seed):
    records = wild_program(api, seed, 400)
    recorded = scrubbed(api, records)
    assert recorded != records
    for card in CARDS:
        assert_same_outcome(api, card, recorded, records)


@both_versions
def test_the_size_of_the_pieces_changes_nothing(api):
    records, scrubber = careless_program(api, 1, 0), Scrubber(api, DEFAULT_CARD)
    pieces = (scrubber.scrub(records[found.start : found.end]) for found in stream.records(records))
    assert b"".join(pieces) == scrubbed(api, records)
    assert scrubbed(api, scrubbed(api, records)) == scrubbed(api, records)


@both_versions
def test_a_call_that_only_another_card_takes_keeps_its_data(api):
    download = record(api, "grTexDownloadMipMap", 1, 0, 3, TexInfo(4, 4, 3, 0, b"FOR TMU1" * 32))
    assert b"FOR TMU1" * 4 in scrubbed(api, interrupted.opening(api) + download, CARDS["voodoo1-2mb"])


@both_versions
def test_a_program_carries_on_from_a_scrubbed_snapshot(api):
    driver = new_driver(api)
    driver.run(interrupted.first_half(api))
    records = driver.snapshot() + interrupted.second_half(api)
    assert_same_outcome(api, DEFAULT_CARD, scrubbed(api, records), records)


@pytest.mark.parametrize(
    "data",
    [b"\x0f\0\0\0", stream.record(999, b""), stream.record(15, bytes(8)), stream.record(80, b"\x40\0\0\0")],
    ids=["part of a header", "unknown opcode", "too few arguments", "missing blob"],
)
@both_versions
def test_a_malformed_record_is_refused(api, data):
    with pytest.raises(StreamError, match="record at byte 8 is malformed"):
        scrubbed(api, record(api, "grGlideInit") + data)


@pytest.mark.parametrize("goes_on", [False, True])
@pytest.mark.parametrize("start", [gr.Primitive.TRIANGLE_STRIP, gr.Primitive.TRIANGLE_FAN])
def test_a_strip_s_unused_colours_are_recorded_only_if_it_goes_on_with_them(start, goes_on):
    first, hidden, last = (floats(red, 200, 100) for red in (201.5, 202.5, 203.5))
    corners = floats(0, 0) + first, floats(40, 0) + hidden, floats(0, 40) + last
    records = interrupted.opening(3) + interrupted.records(
        3,
        ("grVertexLayout", gr.VertexParameter.RGB, 8, 1),
        ("grColorCombine", 1, 0, gr.CombineLocal.CONSTANT, gr.CombineOther.CONSTANT, False),
        ("grDrawVertexArray", start, 3, corners),
        ("grColorCombine", 1, 0, gr.CombineLocal.ITERATED, gr.CombineOther.CONSTANT, False),
        ("grDrawVertexArray", start + 3 if goes_on else start, 1, [floats(60, 60, 0, 0, 0)]),
    )
    recorded, is_fan = scrubbed(3, records), start == gr.Primitive.TRIANGLE_FAN
    assert [color in recorded for color in (first, hidden, last)] == [
        goes_on and is_fan,
        goes_on and not is_fan,
        goes_on,
    ]
    assert_same_outcome(3, DEFAULT_CARD, recorded, records)


@both_versions
def test_what_is_drawn_on_a_screen_that_only_a_later_card_opens_is_kept(api):
    corners = vertex(0, 0), vertex(900, 0), vertex(0, 700)
    records = interrupted.records(
        api,
        ("grGlideInit",),
        ("grSstWinOpen", 0, gr.Resolution.RESOLUTION_1024x768, 0, 0, 0, 2, 1),
        ("grDrawTriangle", *corners),
    )
    assert scrubbed(api, records, CARDS["voodoo1"]) == records


def test_coordinates_that_only_a_later_card_reads_are_kept():
    """From the Voodoo2 on, the texture's colour as a factor turns texturing on."""
    records = interrupted.opening(2) + interrupted.records(
        2,
        ("grTexCombineFunction", 0, gr.TextureCombine.DECAL),
        ("grColorCombine", 3, gr.CombineFactor.TEXTURE_RGB, gr.CombineLocal.CONSTANT, gr.CombineOther.CONSTANT, False),
        ("grDrawPoint", vertex(5, 5, oow=1, sow0=7, tow0=9)),
    )
    assert scrubbed(2, records, CARDS["voodoo1"]) == records


@pytest.mark.parametrize("applying", [("grBufferClear", 0, 0, 0), ("grDrawTriangle", *[floats(0, 0)] * 3)])
def test_a_change_of_channel_order_during_a_lock_loses_no_colour(applying):
    """A clear applies the deferred change, but an empty triangle does not."""
    records = interrupted.opening(3) + interrupted.records(
        3,
        ("grLfbLock", gr.Lock.WRITE_ONLY, 1, gr.LfbWriteMode.LFBWRITEMODE_888, 0, False, None),
        ("grLfbWriteColorFormat", gr.ColorFormat.RGBA),
        applying,
        ("lfbWrite", 0, 0, b"\xf0" * 8),
    )
    assert_same_outcome(3, DEFAULT_CARD, scrubbed(3, records), records)
