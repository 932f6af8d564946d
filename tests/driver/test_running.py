"""How the driver walks a stream, and what it says on the way."""

import zlib
from pathlib import Path

import pytest
from driver.program import Program, floats, record, vertex, words

from glide.api import stream
from glide.api.constants import Buffer, Control, Lock, Primitive, Refresh, VertexParameter
from glide.api.stream import Reply, TexInfo
from glide.driver import MAX_SLOTS, BadRecord, Driver, Event
from hw import Chip, registers

CORNERS = vertex(0, 0, r=255), vertex(40, 0, g=255), vertex(0, 40, b=255)
TRIANGLE = record(2, "grDrawTriangle", *CORNERS)
SWAP = record(2, "grBufferSwap", 1)


def test_playing_pauses_after_each_swap():
    stops = list(Program().driver.play((TRIANGLE * 3 + SWAP) * 2))
    assert [(stop.events, stop.index, stop.call.name) for stop in stops] == [
        (Event.SWAP, 5, "grBufferSwap"),
        (Event.SWAP, 9, "grBufferSwap"),
    ]


@pytest.mark.parametrize("limit", [0, 1, 2, 5])
def test_a_limit_counts_calls(limit):
    driver = Program().driver
    assert driver.run(TRIANGLE * 9, limit=limit).end == limit * len(TRIANGLE)
    assert (driver.index, driver.triangles) == (2 + limit, limit)


def test_the_tag_is_the_number_of_the_call():
    program = Program()
    program.driver.index = 100
    program.chip.start_tap()
    program.driver.run(record(2, "grSstScreenWidth") + stream.encode_expect(Reply(512)) + TRIANGLE * 3)
    assert sorted(set(program.chip.drain_tap()["tag"])) == [101, 102, 103]


@pytest.mark.parametrize("kept", [4, 8, 184])
def test_part_of_a_record_waits_for_the_rest(kept):
    driver = Program().driver
    assert driver.run(TRIANGLE * 2 + TRIANGLE[:kept]).end == 2 * len(TRIANGLE)
    with pytest.raises(BadRecord, match="ends inside a record"):
        list(driver.play(TRIANGLE[:kept]))


@pytest.mark.parametrize(
    ("name", "args", "logged", "message"),
    [
        ("grSstScreenWidth", [], Reply(640), "grSstScreenWidth returned 512, but 640 was logged"),
        ("grTriStats", [None] * 2, Reply(None, b"\0\0\0\0\7"), "grTriStats gave 0x0 at byte 4 of its output, but 0x7"),
    ],
)
def test_a_reply_that_differs_from_the_log_is_a_mismatch(name, args, logged, message):
    (stop,) = Program().driver.play(record(2, name, *args) + stream.encode_expect(logged))
    assert (stop.events, stop.index, stop.expected) == (Event.MISMATCH, 2, logged)
    assert stop.message.startswith(message)


@pytest.mark.parametrize(
    ("api", "data", "message"),
    [
        (2, stream.record(999, b""), "opcode 999: Glide 2 has no call"),
        (2, stream.HEADER.pack(73, 1 << 30), "size is impossible"),
        (2, stream.record(90, bytes(176)), "grDrawTriangle: the record's size does not fit"),
        (2, SWAP + stream.encode_expect(Reply(1)), "gives nothing back"),
        (2, record(2, "grFogTable", bytes(63)), "grFogTable: table has 63 bytes, but the call reads 64"),
        (
            2,
            record(2, "grTexDownloadMipMap", 0, 0, 3, TexInfo(8, 7, 3, 10, bytes(8))),
            "8 bytes, but the call reads 10",
        ),
        (2, record(2, "grDrawPolygon", 1, b"\1\0\0\0", CORNERS[0]), "vertices has 60 bytes, but the call reads 120"),
        (3, record(3, "grDrawPoint", bytes(4)), "a has 4 bytes, but the call reads 8"),
        (3, record(3, "grDrawVertexArray", Primitive.LINES, 2, [bytes(8)]), "8 bytes, but the call reads 16"),
        (3, record(3, "grDrawVertexArrayContiguous", Primitive.POINTS, 1 << 31, bytes(8), 0), "65536 vertices at most"),
        (3, record(3, "snapshot", b"junk", b"junk"), "snapshot: it is damaged"),
    ],
)
def test_a_bad_record_is_named(api, data, message):
    with pytest.raises(BadRecord, match=message):
        Program(api).driver.run(data, stop_at=Event.NONE)


def test_slots_are_limited_in_number_and_not_in_name():
    program = Program(3)
    program.driver.run(b"".join(record(3, "grGlideGetVertexLayout", slot << 15) for slot in range(MAX_SLOTS)))
    assert not program.grGlideGetVertexLayout(0).events
    with pytest.raises(BadRecord, match="65536 slots"):
        program.grGlideGetState(1)


def test_equal_states_save_equal_bytes():
    program = Program()
    for slot, mode in enumerate([1, 2, 1]):
        program.grCullMode(mode)
        program.grGlideGetState(slot)
    assert program.driver.saved(0) == program.driver.saved(2) != program.driver.saved(1)
    assert program.driver.saved(3) is None


def test_the_driver_describes_its_screen():
    program = Program(opened=False)
    driver = program.driver
    assert not driver.is_open
    program.grGlideInit()
    assert Event.SCREEN in program.grSstWinOpen(0, 7, Refresh.REFRESH_75Hz, 0, 0, 2, 0).events
    assert (driver.is_shown, driver.has_aux, driver.unfinished, driver.refresh_hz) == (True, False, False, 75)
    program.grDrawTriangle(*CORNERS)
    program.grSstControl(Control.DEACTIVATE)
    assert (driver.is_open, driver.is_shown, driver.unfinished) == (True, False, True)
    program.grBufferSwap(3)
    assert (driver.unfinished, driver.swap_interval) == (False, 3)
    program.grLfbLock(Lock.WRITE_ONLY, Buffer.AUXBUFFER, 255, 1, True, None)
    assert (driver.read_lock, driver.write_lock) == (None, (Buffer.AUXBUFFER, 15, 1, True, False))
    program.grGlideShutdown()
    assert (driver.is_open, driver.write_lock) == (False, None)


def test_a_call_for_a_tmu_that_the_card_lacks_is_ignored():
    driver = Driver(2, Chip(card="voodoo1-2mb", threads=1))
    assert driver.run(record(2, "grTexMinAddress", 0), stop_at=Event.IGNORED).events == Event.NONE
    stop = driver.run(record(2, "grTexMinAddress", 1), stop_at=Event.IGNORED)
    assert stop.message == "grTexMinAddress: tmu = GR_TMU1 is not a TMU of this card"


def interrupted_strip():
    """Halfway through a strip, with a state saved and a setting pending."""
    program = Program(3)
    program.grVertexLayout(VertexParameter.XY, 0, 1)
    program.grVertexLayout(VertexParameter.RGB, 8, 1)
    program.grBufferClear(0x0000FF, 0, 0)
    program.grGlideGetState(7)
    program.grDrawVertexArray(Primitive.TRIANGLE_STRIP, 2, [floats(0, 0, 255, 0, 0), floats(40, 0, 255, 0, 0)])
    program.grFogColorValue(0x123456)
    return program


@pytest.mark.parametrize("stored", [False, True], ids=["fresh", "format 1"])
def test_a_snapshot_carries_on_in_another_driver(stored):
    sample = Path(__file__).parent / "samples/snapshot-1.zlib"
    program = Program(3, opened=False)
    program.driver.restore(zlib.decompress(sample.read_bytes()) if stored else interrupted_strip().driver.snapshot())
    assert program.driver.index == 0
    assert program.driver.vertex_layout == {VertexParameter.XY: 0, VertexParameter.RGB: 8}
    program.grDrawVertexArray(Primitive.TRIANGLE_STRIP_CONTINUE, 1, [floats(0, 40, 255, 0, 0)])
    assert program.chip.buffer("back")[5, [5, 50]].tolist() == [0xF800, 0x001F]
    assert program.register(registers.FOG_COLOR) == 0x123456
    program.grGlideSetState(7)
    assert program.register(registers.FOG_COLOR) == 0


def test_a_snapshot_in_a_stream_is_a_call_that_need_not_pause():
    source = Program()
    source.grDrawTriangle(*CORNERS)
    program = Program(opened=False)
    (stop,) = program.driver.play(source.driver.snapshot() + SWAP)
    assert stop.index == 1
    assert words(program.grTriStats(None, None)) == [1, 1]


def test_the_other_version_s_snapshot_changes_nothing():
    program = Program(2)
    with pytest.raises(BadRecord, match="not of Glide 2"):
        program.driver.restore(Program(3, opened=False).driver.snapshot())
    assert program.driver.is_open
