"""Reading and writing SpinalVoodoo's register traces and state files."""

import io
import struct

import numpy as np
import pytest
from chip.cards import draw, fill, open_screen, set_fields
from chip.port import NativePort
from chip.script import run
from chip.suites import make_script, texture_changes, two_tmus

from glide.errors import TraceError
from glide.traces.vood import MAX_REPEATS, RegisterReader, load_state
from glide.traces.vood_writer import RegisterWriter
from hw import AccessKind, Chip
from hw import registers as reg

SWAP, COLOR0 = reg.SWAPBUFFER_CMD.offset, reg.COLOR0.offset


def header(version=1, card=0, frame_mib=4, texture_mib=4, tmus=2, records=0):
    return struct.pack("<4s5I20xI16x", b"DOOV", version, card, frame_mib, texture_mib, tmus, records)


def record(kind, address, value=0, repeats=0):
    return struct.pack("<2IB3s3I", 5, 6, kind, b"any", address, value, repeats)


def reader(data):
    return RegisterReader(io.BytesIO(data), "a.vood")


def accesses(data):
    return np.concatenate([stretch.accesses for stretch in reader(data)])[1:].tolist()


def frames(data):
    trace = reader(data)
    chip, hashes = Chip(card=trace.card, threads=1), []
    for stretch in trace:
        chip.play(stretch.accesses)
        if stretch.ends_frame:
            hashes.append(chip.frame().hashes)
    return hashes


def test_each_kind_goes_to_its_space_and_reads_and_markers_are_skipped():
    data = header() + b"".join(record(kind, 0xFFC00146, 0x12345678, repeats=kind // 5 * 10**9) for kind in range(14))
    assert accesses(data) == [
        (AccessKind.WRITE, 0x000146, 0x12345678, 1),
        (AccessKind.WRITE_16, 0x000146, 0x5678, 2),
        (AccessKind.WRITE, 0x400146, 0x12345678, 3),
        (AccessKind.WRITE_16, 0x400146, 0x5678, 4),
        (AccessKind.WRITE, 0xC00146, 0x12345678, 5),
    ]


@pytest.mark.parametrize(("sizes", "tmus"), [((2, 2, 1), 1), ((4, 4, 1), 2), ((2, 2, 2), 2), ((1, 1, 3), 2)])
def test_the_header_picks_the_card(sizes, tmus):
    assert reader(header(1, 1, *sizes)).card.tmus == tmus


def test_every_repeat_of_a_swap_ends_a_frame():
    data = header() + record(0, COLOR0) + record(0, SWAP | 0x200C00, repeats=3) + record(2, SWAP) + record(11, 0)
    stretches = [(len(stretch.accesses), stretch.ends_frame) for stretch in reader(data)]
    assert stretches[1:] == [(2, True), (1, True), (1, True), (1, False)]


def test_a_write_that_does_not_draw_is_made_once_however_often_it_repeats():
    assert len(accesses(header() + record(0, COLOR0, repeats=2**32 - 1) + record(4, 0, repeats=2**32 - 1))) == 2


def test_stretches_stay_small_under_repeats():
    lengths = [len(stretch.accesses) for stretch in reader(header() + record(2, 0, repeats=MAX_REPEATS) * 1000)]
    assert sum(lengths) == 1 + 1000 * MAX_REPEATS
    assert max(lengths) < 70_000


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "should start with DOOV"),
        (header()[:30], "header is cut short"),
        (header(version=2), "version 2"),
        (header(card=2), "card type 2"),
        (header(frame_mib=3), "3 MiB of frame-buffer"),
        (header(texture_mib=0), "0 MiB of texture"),
        (header(tmus=4), "4 TMUs"),
    ],
)
def test_a_bad_header_is_refused(data, message):
    with pytest.raises(TraceError, match=f"^a.vood: .*{message}"):
        reader(data)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (record(0, 0)[:10], "cut short, at 10"),
        (b"", "promises 3 records"),
        (record(14, 0), "kind is 14"),
        (record(0, SWAP, repeats=2**32 - 1), "4294967295 times"),
        (record(0, reg.TRIANGLE_CMD.offset, repeats=65), "the limit is 64"),
        (record(0, reg.FASTFILL_CMD.offset, repeats=MAX_REPEATS + 1), "the limit is 1024"),
    ],
)
def test_a_bad_record_is_named_after_the_frames_before_it(rest, message):
    stretches = []
    with pytest.raises(TraceError, match=f"^a.vood: record 2: .*{message}"):
        stretches.extend(reader(header(records=3) + record(0, SWAP) + rest))
    assert stretches[-1].ends_frame


def state_file(pairs, frame=b"", textures=b"", draw_offset=0, version=2):
    words = [version, 0, 0, len(frame), len(textures), 1, len(pairs), 0, 1280, draw_offset, 0, 640, 480, 0, 0]
    return b"VSTA" + np.array([*words, *np.ravel(pairs)], "<u4").tobytes() + frame + textures


@pytest.mark.parametrize(("draw_offset", "buffer"), [(0, "back"), (150 * 4096, "front")])
def test_a_state_file_sets_registers_memories_and_the_back_buffer(draw_offset, buffer):
    pairs = [(reg.FBI_INIT1.offset, 0xA0), (reg.FBI_INIT2.offset, 150 << 11), (SWAP, 0), (COLOR0, 9)]
    chip = Chip(threads=1)
    load_state(io.BytesIO(state_file(pairs, b"\1\2", b"abc", draw_offset)), "state.bin", chip)
    assert chip.read(COLOR0) == 9
    assert chip.frame(buffer).color[0, 0] == 0x0201
    assert chip.snapshot().texture_memory[0, :4].tobytes() == b"abc\0"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        pytest.param(state_file([], version=1), "version 1", id="version"),
        pytest.param(state_file([], b"1234")[:-1], "3 of its 4 bytes of frame buffer", id="cut"),
        pytest.param(state_file([], textures=bytes(5 << 20))[:64], "5242880 bytes of textures", id="large"),
    ],
)
def test_a_bad_state_file_is_refused(data, message):
    with pytest.raises(TraceError, match=f"^state.bin: .*{message}"):
        load_state(io.BytesIO(data), "state.bin", Chip(threads=1))


class Recording:
    """A tapped chip, with the hashes of the frames that it showed."""

    def __init__(self, tmus=2):
        self.chip, self.hashes, self.stream = Chip(tmus, threads=1), [], io.BytesIO()
        self.writer = RegisterWriter(self.stream, self.chip.card)
        self.chip.start_tap()

    def swap(self):
        set_fields(self.chip, reg.SWAPBUFFER_CMD)
        self.hashes.append(self.chip.frame().hashes)
        self.writer.write(self.chip.drain_tap())

    def textured_frame(self, texels):
        set_fields(self.chip, reg.FBZ_MODE, write_color=1, write_aux=1, draw_buffer=reg.Buffer.BACK)
        set_fields(self.chip, reg.FBZ_COLOR_PATH, other_rgb=reg.Other.TEXTURE, texturing=1)
        set_fields(self.chip, reg.TEXTURE_MODE, format=10, rgb_zero_other=1, rgb_add_local=1, rgb_invert=1)
        self.chip.write_words(reg.TEXTURE_SPACE, texels)
        draw(self.chip, (0, 0, 20 * len(texels), 0, 0, 30), s0=(0, 1, 0), z=500)
        self.swap()


@pytest.mark.parametrize("tmus", [1, 2])
@pytest.mark.parametrize("swaps", [1, 2])
def test_a_reopened_screen_starts_from_zeros(tmus, swaps):
    recording = Recording(tmus)
    recording.chip.reset()
    fill(open_screen(recording.chip), 0x123456)
    set_fields(recording.chip, reg.CLUT_DATA, entry=31, red=9)
    for _ in range(swaps):
        recording.textured_frame([0x12345678] * 8)
    recording.chip.reset()
    set_fields(recording.chip, reg.FBI_INIT3, no_texturing=1)
    open_screen(recording.chip)
    for _ in range(2):
        recording.textured_frame([0x0F0F0F0F])
    assert frames(recording.stream.getvalue()) == recording.hashes


def test_writes_that_init_enable_forbids_are_left_out():
    recording = Recording()
    open_screen(recording.chip).set_init_enable(0)
    set_fields(recording.chip, reg.FBI_INIT1, stride=3)
    recording.textured_frame([1, 2])
    assert frames(recording.stream.getvalue()) == recording.hashes


@pytest.mark.parametrize("triple_buffer", [False, True])
@pytest.mark.parametrize(("suite", "swaps"), [(texture_changes, 1), (two_tmus, 1), (two_tmus, 2)])
def test_a_snapshot_becomes_writes_that_draw_the_same(suite, swaps, triple_buffer):
    recording = Recording(tmus=1)
    chip = recording.chip
    run(NativePort(chip), make_script(suite, 3).steps)
    open_screen(chip, triple_buffer)
    for _ in range(swaps):
        set_fields(chip, reg.SWAPBUFFER_CMD)
    chip.drain_tap()
    recording.writer.write_snapshot(chip.snapshot())
    for _ in range(3):
        draw(chip, (0, 0, 90, 0, 0, 90), s0=(0, 1, 0), t0=(0, 0, 1), w0=1, s1=0, t1=0, w1=1)
        recording.swap()
    assert frames(recording.stream.getvalue()) == recording.hashes


def test_a_reopening_that_no_writes_can_express_is_refused():
    recording = Recording()
    open_screen(recording.chip)
    recording.swap()
    recording.chip.reset()
    open_screen(recording.chip, triple_buffer=True)
    with pytest.raises(TraceError, match="triple buffering"):
        recording.swap()
