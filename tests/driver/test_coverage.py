"""Each call that a stream can hold is carried out by a conformance case, or by an entry here with its right result."""

from pathlib import Path
from typing import Any, NamedTuple

import pytest
from driver.program import EVERY_EVENT, Program, floats, record

from glide.api import constants as gr
from glide.api import stream
from glide.api.table import calls_by_opcode
from glide.driver import Driver, Event
from glide.traces import open_trace
from hw import Chip
from hw import registers as reg

CASES = Path(__file__).parents[1] / "cases/calls"


class Entry(NamedTuple):
    """Calls on a newly opened card. `observe` takes the program and the last call's stop, and must give `expected`."""

    api: int
    calls: list[tuple]
    observe: Any
    expected: Any
    card: str = "voodoo1"


def opened(api, card=None):
    program = Program(api, card=card, opened=False)
    program.grGlideInit()
    program.open(gr.Resolution.RESOLUTION_512x384)
    return program


def result(program, stop):
    return stop.reply.result


def output(start, end):
    return lambda program, stop: list(stop.reply.out[start:end])


def field(register, mask=0xFFFFFFFF, tmu=None):
    def observe(program, stop):
        program.grGlideGetState(0)  # This applies what Glide 3 has deferred.
        return program.register(register, tmu) & mask

    return observe


def has_changed(program, stop):
    return program.driver.snapshot() != opened(program.driver.api).driver.snapshot()


def pixel(x, y):
    return lambda program, stop: program.chip.buffer("back")[y, x]


RED_SCREEN = ("grBufferClear", 0xFF0000, 0, 0)
WRITE_LOCK = ("grLfbLock", gr.Lock.WRITE_ONLY, 1, 0, 0, False, None)
FB_REGION = 0, 0, 9, 9, None, 18

# fmt: off
ENTRIES = [
    *(Entry(api, [("grSplash", 0, 0, 99, 99, 0)], has_changed, False) for api in (2, 3)),
    Entry(2, [("grCheckForRoom", 64), ("grGlideShamelessPlug", True)], has_changed, False),
    Entry(2, [("guFbReadRegion", *FB_REGION), ("guFbWriteRegion", *FB_REGION)], has_changed, False),
    Entry(3, [("grSetNumPendingBuffers", 2)], has_changed, False),
    Entry(2, [("grSstControl", gr.Control.DEACTIVATE)], lambda program, _: program.driver.is_shown, False),
    Entry(2, [("grSstConfigPipeline", 3, reg.STIPPLE.offset // 4, 77)], field(reg.STIPPLE), 77),
    Entry(2, [("grSstStatus",), ("grSstVRetraceOn",), ("grSstVideoLine",)], result, 3),
    Entry(3, [("grAlphaControlsITRGBLighting", True)], field(reg.FBZ_COLOR_PATH, 0x80), 0x80),
    Entry(3, [("grChromakeyMode", 1)], field(reg.FBZ_MODE, 2), 2),
    Entry(3, [("grChromakeyMode", 1), ("grDisableAllEffects",)], field(reg.FBZ_MODE, 2), 0),
    Entry(3, [("grChromakeyValue", 0x123456)], field(reg.CHROMA_KEY), 0x123456),
    Entry(3, [("grRenderBuffer", gr.Buffer.FRONTBUFFER), RED_SCREEN], pixel(0, 0), 0),
    Entry(3, [("grLfbWriteColorSwizzle", True, False)], field(reg.LFB_MODE, 0x1800), 0x1000),
    Entry(3, [("grLfbConstantAlpha", 9), ("grLfbConstantDepth", 7), WRITE_LOCK], field(reg.ZA_COLOR), 0x09000007),
    Entry(3, [RED_SCREEN, ("grLfbReadRegion", 1, 5, 5, 1, 1, 2, None)], output(0, 4), [0, 0xF8]),
    Entry(3, [RED_SCREEN, ("grLfbLock", 0, 1, 0, 0, False, None), ("lfbRead", 5, 5, 1)], output(0, 4), [0, 0xF8]),
    Entry(3, [("guFogTableIndexToW", 4)], result, 2.0),
    Entry(3, [("guFogGenerateExp", None, 0.5)], output(0, 1), [100]),  # 255 (1 - e ** -0.5)
    Entry(3, [("guFogGenerateExp2", None, 0.5)], output(0, 1), [56]),  # 255 (1 - e ** -0.25)
    Entry(3, [("guFogGenerateLinear", None, 0, 4)], output(4, 5), [127]),
    Entry(3, [("grTexDetailControl", 1, 2, 3, 1.0)], field(reg.T_DETAIL, tmu=1), 3 << 14 | 2 << 8 | 255),
    Entry(3, [("grTexMinAddress", 0)], result, 0),
    Entry(3, [("grTexMaxAddress", 0)], result, (4 << 20) - 8),
    Entry(3, [("grTexDownloadTableExt", 1, 2, b"\1\2\3\4" * 256)],
        lambda program, _: program.chip.state["palette"][:, 9].tolist(), [0, 0x030201]),
    Entry(3, [
        ("grDrawVertexArray", gr.Primitive.TRIANGLE_STRIP, 2, [floats(0, 0), floats(0, 0)]),
        ("grColorCombine", 1, 0, gr.CombineLocal.CONSTANT, gr.CombineOther.CONSTANT, False),
        ("keptVertex", 1, gr.VertexParameter.XY, 0x42200000, 0, 0),  # It moves to x = 40.
        ("grDrawVertexArray", gr.Primitive.TRIANGLE_STRIP_CONTINUE, 1, [floats(0, 40)]),
    ], pixel(30, 2), 0xFFFF),
    Entry(3, [("grStippleMode", gr.StippleMode.PATTERN)], field(reg.FBZ_MODE, 0x1004), 0x1004),
    Entry(3, [("grStipplePattern", 0xF00F)], field(reg.STIPPLE), 0xF00F),
    Entry(3, [("grChromaRangeExt", 1, 0x123456, 0), ("grChromaRangeModeExt", 1)],
        field(reg.CHROMA_RANGE), 1 << 28 | 0x123456, "voodoo2"),
    Entry(3, [("grTexChromaRangeExt", 1, 1, 0x123456, 0), ("grTexChromaModeExt", 1, 1)],
        field(reg.TEX_CHROMA_RANGE, 0x10FFFFFF, tmu=1), 1 << 28 | 0x123456, "voodoo2"),
]
# fmt: on


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.api}-{entry.calls[-1][0]}")
def test_a_call_that_no_case_makes_has_its_effect(entry):
    program = opened(entry.api, entry.card)
    for call in entry.calls:
        stop = program.driver.run(record(entry.api, *call), stop_at=EVERY_EVENT)
        assert Event.IGNORED not in stop.events, stop.message
    assert entry.observe(program, stop) == entry.expected


def calls_carried_out(driver, records, wanted):
    """Run the records, and give the opcodes among `wanted` that the driver did not ignore each time."""
    starts = {found.start: found.opcode for found in stream.records(records) if found.opcode in wanted}
    ignored = {stop.start for stop in driver.play(records, stop_at=Event.IGNORED)}
    return {opcode for start, opcode in starts.items() if start not in ignored}


def test_every_call_is_carried_out_by_a_case_or_an_entry():
    left = {api: dict(calls_by_opcode(api)) for api in gr.VERSIONS}
    for path in sorted(CASES.glob("*.jsonl.xz")):
        with open_trace(path) as trace, Chip(threads=1) as chip:
            driver = Driver(trace.api, chip)
            for batch in trace.batches():
                for opcode in calls_carried_out(driver, batch.records, left[trace.api]):
                    del left[trace.api][opcode]
    missing = {(api, call.name) for api, calls in left.items() for call in calls.values()}
    missing -= {(entry.api, call[0]) for entry in ENTRIES for call in entry.calls}
    missing -= {(2, call.name) for call in calls_by_opcode(2).values() if call.is_glide_2_1}
    # test_glide21.py is about those and lfbStore, and test_snapshots.py about snapshots.
    assert missing == {(api, name) for api in gr.VERSIONS for name in ("snapshot", "lfbStore")}
