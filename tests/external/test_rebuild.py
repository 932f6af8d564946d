"""Snapshots, rebuilt from ordinary calls."""

from contextlib import closing

import numpy as np
import pytest
from external.libraries import CASES, EXPECTED, log_result, own_hashes, play, write_trace

from glide.api import constants as gr
from glide.api import stream
from glide.api.table import calls_by_opcode
from glide.driver import Driver, Event
from glide.driver.members import members_of
from glide.driver.snapshot import decode_driver, encode_driver, join_blobs
from glide.external.protocol import Directive
from glide.external.records import call_record
from glide.external.script import Script
from glide.kit.probes.canvas import GREEN, RED
from glide.traces import ReplayedFrame, TraceWriter, open_trace
from hw import Chip
from hw import registers as reg
from hw.cards import find_card


def cut_at(source, target, share, card=None):
    """Writes the trace from some way through it, where no frame need end, behind a snapshot."""
    with open_trace(source) as trace, Chip(card=find_card(card, base=trace.card), threads=1) as chip:
        records = [bytes(each.records) for each in trace.calls()]
        count, driver = int(share * len(records)) if share < 1 else share, Driver(trace.api, chip)
        driver.run(b"".join(records[:count]), stop_at=Event.NONE)
        with TraceWriter(target, int(trace.api), card=chip.card, live=False, draws=False) as writer:
            writer.write(driver.snapshot() + b"".join(records[count:]))
    return target


def play_script(path):
    """Plays a script's calls on a driver, which is quicker than a library. Returns each frame's equality, and notes."""
    with open_trace(path) as trace, Chip(card=trace.card) as chip, Chip(card=trace.card) as other:
        driver, script, frames, made = Driver(trace.api, other), Script(trace, chip), [], []
        with closing(script):
            for part in script.parts():
                if isinstance(part, ReplayedFrame):
                    drawn = other.frame("front" if part.finished else "back")
                    frames.append(
                        (drawn.color == part.color).all() and (part.aux is None or (drawn.aux == part.aux).all())
                    )
                    continue
                for record in stream.records(part):
                    if record.opcode < Directive.BEGIN and record.opcode != stream.EXPECT:
                        made.append(stream.decode(trace.api, record.opcode, record.payload))
                        driver.run(part[record.start : record.end])
        assert not {"snapshot", "keptVertex"} & {call.name for call, _ in made}
        return frames, [note for note in script.notes() if "was not given" not in note], made


STATEFUL_CASES = [
    "api-alpha-planes", "api-lfb-pipeline", "api-multipass", "api-presets", "api-saved-flat-color", "api-saved-state",
    "api-stw-hints", "api-texture-manager-ncc", "api-texture-multibase", "api-texture-tables", "core-fog", "core-mixed",
    "core-trilinear", "core-two-tmus", "glide3-clip-space", "glide3-continued", "glide3-deferred", "glide3-layouts",
    "glide3-mixed", "glide3-saved-state", "glide3-textures",
]  # fmt: skip


@pytest.mark.parametrize("name", STATEFUL_CASES)
def test_a_case_that_is_cut_anywhere_gives_its_frames(name, tmp_path):
    generator = np.random.default_rng(list(name.encode()))
    card = generator.choice(["voodoo1", "voodoo3"]).item()
    frames, notes, _ = play_script(
        cut_at(CASES / f"{name}.jsonl.xz", tmp_path / "cut.gtrace", generator.uniform(0.2, 0.8), card)
    )
    assert (set(frames), notes) == ({True}, [])


@pytest.mark.parametrize("seed", range(6))
def test_a_snapshot_full_of_nonsense_still_gives_a_script(seed, tmp_path):
    name = ["api-texture-manager-ncc", "api-saved-state", "glide3-saved-state"][seed % 3]
    with open_trace(cut_at(CASES / f"{name}.jsonl.xz", tmp_path / "cut.gtrace", 0.5)) as trace:
        api, (chip_blob, driver_blob) = int(trace.api), next(trace.calls()).args
    members, generator = members_of(decode_driver(api, driver_blob)), np.random.default_rng(seed)
    for member, value in members.items():
        if member not in ("started", "ever_started", "screen.is_open") and generator.random() < 0.15:
            members[member] = np.frombuffer(generator.bytes(value.nbytes), value.dtype).reshape(value.shape)
    with TraceWriter(tmp_path / "bad.gtrace", api, card=trace.card, live=False, draws=False) as writer:
        writer.write(join_blobs(api, chip_blob, encode_driver(api, members)) + call_record(api, "grBufferSwap", 1))
    assert len(play_script(tmp_path / "bad.gtrace")[0]) == 1


def test_a_trimmed_trace_plays_on_a_library(cli, tmp_path):
    cli("trim", CASES / "api-buffers.jsonl.xz", "--frames", "1-", "-o", tmp_path / "end.gtrace")
    assert play(tmp_path / "end.gtrace")[:2] == (EXPECTED["api-buffers"]["frames"][1:], [])


def _cut_before(tmp_path, before, after, **options):
    lengths = []

    def draw(canvas):
        before(canvas)
        lengths.append(sum(record.opcode in calls_by_opcode(canvas.api) for record in stream.records(canvas.records)))
        after(canvas)
        canvas.call("grBufferSwap", 1)

    return cut_at(write_trace(tmp_path / "whole.gtrace", draw, **options), tmp_path / "cut.gtrace", lengths[0])


def test_a_texture_is_downloaded_with_its_own_format_when_it_is_first_sampled(tmp_path):
    texels, info = (
        bytes(range(32)),
        stream.TexInfo(gr.Lod.LOD_8, gr.Lod.LOD_8, gr.Aspect.ASPECT_2x1, gr.TextureFormat.INTENSITY_8),
    )
    place = 0, 4096, gr.LevelMask.BOTH

    def sample(canvas):
        for _ in range(2):
            canvas.call("grTexSource", *place, info)

    trace = _cut_before(
        tmp_path, lambda canvas: canvas.call("grTexDownloadMipMap", *place, info._replace(data=texels)), sample
    )
    made = [
        (call.name, args) for call, args in play_script(trace)[2] if call.name in ("grTexSource", "grTexDownloadMipMap")
    ]
    assert made == [
        ("grTexDownloadMipMap", [*place, info._replace(data=texels)]),
        *[("grTexSource", [*place, info])] * 2,
    ]


def test_a_trace_that_uses_one_tmu_is_rebuilt_without_the_other(tmp_path):
    trace = _cut_before(tmp_path, lambda canvas: canvas.load_levels(), lambda canvas: canvas.rectangle(0, 0))
    frames, _, made = play_script(trace)
    assert (frames, {args[0] for call, args in made if call.params and call.params[0].names_tmu}) == ([True], {0})


def test_the_third_colour_buffer_is_rebuilt(tmp_path):
    def before(canvas):
        canvas.call("grSstWinOpen", 0, gr.Resolution.RESOLUTION_640x480, 0, 0, 0, 3, 1)
        for frame in range(4):
            canvas.call("grBufferClear", 0x304050 * (frame + 1), 0, 0)
            canvas.call("grBufferSwap", 1)

    trace = _cut_before(
        tmp_path, before, lambda canvas: [canvas.call("grBufferSwap", 1) for _ in range(2)], card="voodoo2"
    )
    assert play_script(trace)[:2] == ([True] * 3, [])


def test_the_extensions_state_is_rebuilt(tmp_path):
    def before(canvas):
        palette = np.arange(256, dtype="<u4") * 0x04080C10 | 0x80000000
        info = stream.TexInfo(2, 2, 0, gr.TextureFormat.P_8, bytes(range(0, 256, 16)))
        canvas.use_texture([np.zeros((1, 1))])
        canvas.call("grTexDownloadTable", gr.TextureTable3.PALETTE_6666_EXT, palette)
        canvas.call("grTexDownloadMipMap", 0, 0, 3, info)
        canvas.call("grTexSource", 0, 0, 3, info)
        canvas.call("grTexClampMode", 0, gr.TextureClamp3.MIRROR_EXT, gr.TextureClamp3.MIRROR_EXT)
        canvas.call("grTexChromaRangeExt", 0, 0x700000, 0x90FFFF, 0)
        canvas.call("grTexChromaModeExt", 0, 1)
        canvas.call("grChromaRangeExt", 0, 0x10FFFF, 0)
        canvas.call("grChromaRangeModeExt", 1)
        canvas.call("grStipplePattern", 0xF0F0AA55)
        canvas.call("grStippleMode", gr.StippleMode.PATTERN)
        canvas.call("grBufferClear", RED, 0, 0)

    def after(canvas):
        canvas.rectangle(0, 0, 100, 100, sow0=lambda x, y: 7 * x, tow0=lambda x, y: 6 * y)

    assert play_script(_cut_before(tmp_path, before, after, api=3, card="voodoo3"))[:2] == ([True], [])


def test_a_recorded_strip_goes_on_with_its_kept_vertices(tmp_path):
    def draw(canvas):
        corners = [canvas.vertex(20 * (at // 2), 30 * (at % 2), {}) for at in range(5)]
        canvas.call("grDrawVertexArrayContiguous", gr.Primitive.TRIANGLE_STRIP, 3, b"".join(corners[:3]), 60)
        canvas.call("grCullMode", gr.CullMode.POSITIVE)
        canvas.use_vertex_colors()
        for which in range(2):
            canvas.call("keptVertex", which, gr.VertexParameter.RGB, *np.float32([255, 99, 0]).view("<u4").tolist())
        canvas.call("grDrawVertexArrayContiguous", gr.Primitive.TRIANGLE_STRIP_CONTINUE, 2, b"".join(corners[3:]), 60)
        canvas.call("grCullMode", gr.CullMode.NEGATIVE)
        canvas.call(
            "grDrawVertexArrayContiguous", gr.Primitive.TRIANGLE_STRIP_CONTINUE, 1, canvas.vertex(40, 30, {}), 60
        )
        canvas.call("grBufferSwap", 1)

    trace = write_trace(tmp_path / "a.gtrace", draw, api=3)
    assert play(trace) == (own_hashes(trace), [], [])


def test_what_calls_cannot_rebuild_is_said(tmp_path):
    def before(canvas):
        canvas.write_register(reg.STIPPLE, 0xAAAAAAAA)
        canvas.call("grConstantColorValue", GREEN)
        canvas.write_register(
            reg.FBZ_MODE, reg.FBZ_MODE.encode(write_color=1, draw_buffer=1, stipple=1, stipple_pattern=1)
        )

    frames, (note,), _ = play_script(_cut_before(tmp_path, before, lambda canvas: canvas.rectangle(0, 0, 8, 8)))
    assert frames == [False]
    assert "will differ in 1 frame, first in 32 pixels of frame 0. The calls do not restore fbzMode, stipple" in note


def test_a_counter_that_no_call_can_set_is_not_held_against_the_library(tmp_path):
    def after(canvas):
        canvas.call("grTriStats", None, None)
        log_result(canvas, out=np.array([2, 2], "<u4").tobytes())

    _, differences, (note,) = play(_cut_before(tmp_path, lambda canvas: canvas.fill(RED, 0, 0), after))
    assert (differences, "Not compared: 1 logged result" in note) == ([], True)
