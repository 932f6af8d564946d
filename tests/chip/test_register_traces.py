"""Reading and writing SpinalVoodoo's register traces and state files."""

import io

import numpy as np
import pytest
from captures import header, record, state_file
from chip.cards import draw, fill, open_screen, set_fields
from chip.port import NativePort
from chip.script import run
from chip.suites import make_script, texture_changes, two_tmus

from glide.errors import GlideWarning, TraceError
from glide.traces.vood.reader import MAX_REPEATS, RegisterReader
from glide.traces.vood.state import load_state
from glide.traces.vood.writer import RegisterWriter
from hw import ACCESS, AccessKind, Chip
from hw import registers as reg
from hw.model.parameters import PARAMETERS
from hw.snapshot import SLOTS

SWAP, COLOR0 = reg.SWAPBUFFER_CMD.offset, reg.COLOR0.offset


def reader(data):
    return RegisterReader(io.BytesIO(data), "a.vood")


def accesses(data):
    return np.concatenate([part.accesses for part in reader(data)])[1:].tolist()


def frames(data):
    trace = reader(data)
    chip, hashes = Chip(card=trace.card, threads=1), []
    for part in trace:
        chip.play(part.accesses)
        if part.ends_frame:
            hashes.append(chip.frame().hashes)
    return hashes


def test_each_kind_goes_to_its_space_and_reads_and_markers_are_skipped():
    data = header() + b"".join(record(kind, 0xFFC00146, 0x12345678, repeats=kind // 5 * 10**9) for kind in range(14))
    with pytest.warns(GlideWarning, match="record 6: writes to the command FIFO are skipped"):
        found = accesses(data)
    assert found == [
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
    runs = [(len(part.accesses), part.ends_frame) for part in reader(data)]
    assert runs[1:] == [(2, True), (1, True), (1, True), (1, False)]


def test_a_write_that_does_not_draw_is_made_once_however_often_it_repeats():
    assert len(accesses(header() + record(0, COLOR0, repeats=2**32 - 1) + record(4, 0, repeats=2**32 - 1))) == 2


def test_runs_stay_small_under_repeats():
    lengths = [len(part.accesses) for part in reader(header() + record(2, 0, repeats=MAX_REPEATS) * 1000)]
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
    runs = []
    with pytest.raises(TraceError, match=f"^a.vood: record 2: .*{message}"):
        runs.extend(reader(header(records=3) + record(0, SWAP) + rest))
    assert runs[-1].ends_frame


def test_a_texture_for_a_third_tmu_is_refused_if_the_header_says_that_there_is_one():
    download = record(4, 2 << 21)
    assert len(accesses(header(tmus=2) + download)) == 1
    with pytest.raises(TraceError, match=r"record 1: .* third TMU"):
        accesses(header(tmus=3) + download)


@pytest.mark.parametrize(("draw_offset", "buffer"), [(0, "back"), (150 * 4096, "front")])
def test_a_state_file_sets_registers_memories_and_the_back_buffer(draw_offset, buffer):
    pairs = [(reg.FBI_INIT1.offset, 0xA0), (reg.FBI_INIT2.offset, 150 << 11), (SWAP, 0), (COLOR0, 9)]
    chip = Chip(threads=1)
    load_state(io.BytesIO(state_file(pairs, b"\1\2", [b"abc", b"xyz"], draw_offset)), "state.bin", chip)
    assert chip.read(COLOR0) == 9
    assert chip.frame(buffer).color[0, 0] == 0x0201
    assert chip.snapshot().texture_memory[:, :4].tobytes() == b"abc\0xyz\0"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        pytest.param(state_file([], version=1), "version 1", id="version"),
        pytest.param(state_file([], b"1234")[:-1], "3 of its 4 bytes of frame buffer", id="cut"),
        pytest.param(state_file([], textures=[bytes(5 << 20)])[:64], "5242880 bytes of textures", id="large"),
        pytest.param(state_file([], textures=[b"ab", b"cd"])[:-2], "0 of its 2 bytes of textures for TMU 1", id="TMU"),
        pytest.param(state_file([], textures=[b"a", b"b", b"c"]), "textures for TMU 2, which", id="third TMU"),
        pytest.param(state_file([]) + b"x", "more data follows", id="trailing data"),
        pytest.param(state_file([], size=(5000, 9)), "5000x9", id="screen"),
    ],
)
def test_a_bad_state_file_is_refused(data, message):
    with pytest.raises(TraceError, match=f"^state.bin: .*{message}"):
        load_state(io.BytesIO(data), "state.bin", Chip(threads=1))


@pytest.mark.parametrize(
    ("pairs", "size"), [([], (800, 600)), ([(0x20C, 384 << 16 | 511), (0x220, 1), (0x224, 1)], (512, 384))]
)
def test_a_state_files_header_gives_the_screens_size_if_its_registers_do_not(pairs, size):
    chip = Chip(threads=1)
    load_state(io.BytesIO(state_file(pairs, size=(800, 600))), "state.bin", chip)
    assert chip.size == size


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
    set_fields(recording.chip, reg.FBZ_MODE, write_color=1, draw_buffer=reg.Buffer.BACK)
    fill(recording.chip, 0xFF0000)
    with pytest.raises(TraceError, match=r"frame 1 would change, .* triple buffering"):
        recording.swap()


def test_a_change_after_the_last_swap_is_refused_too():
    recording = Recording()
    open_screen(recording.chip)
    recording.swap()
    recording.chip.reset()
    fill(open_screen(recording.chip), 0xFF0000, high=600)  # Its last rows run on into the other colour buffer.
    recording.writer.write(recording.chip.drain_tap())
    with pytest.raises(TraceError, match="frame 1 would change"):
        recording.writer.finish()


@pytest.mark.parametrize("seed", range(5))
def test_a_core_that_ignores_the_chip_field_has_tmu_0s_registers_and_palette_whenever_it_uses_them(seed):
    rng = np.random.default_rng(seed)
    offsets = [*range(reg.TEXTURE_MODE.offset, reg.NCC_TABLE1.offset + 48, 4), reg.TRIANGLE_CMD.offset]
    accesses = np.zeros(600, ACCESS)
    accesses["address"] = rng.choice(offsets, 600) | rng.integers(0, 16, 600) * reg.TO_FBI
    accesses["address"][rng.random(600) < 0.03] = reg.TEXTURE_SPACE
    accesses["value"] = rng.integers(0, 1 << 32, 600) & 0x81FFFFFF
    recording = Recording()
    for part in np.array_split(accesses, 7):
        recording.writer.write(part)
    written = np.concatenate([part.accesses for part in reader(recording.stream.getvalue())])

    def tmus_at_each_use(accesses, mask):
        chip = Chip(threads=1)
        for address, value in accesses[accesses["kind"] == AccessKind.WRITE][["address", "value"]].tolist():
            if address == reg.TEXTURE_SPACE or address & 0x3FC == reg.TRIANGLE_CMD.offset:
                yield [(chip.state["tmu"][tmu].tolist(), chip.state["palette"][tmu].tolist()) for tmu in (0, 1)]
            else:
                chip.write(address & mask, value)

    expected = list(tmus_at_each_use(accesses, 0x3FFF))
    assert list(tmus_at_each_use(written, 0x3FFF)) == expected
    assert [tmus[0] for tmus in tmus_at_each_use(written, 0x3FF)] == [tmus[0] for tmus in expected]


@pytest.mark.parametrize("first_to", [0, reg.TO_TMU0])
def test_a_core_that_ignores_the_chip_field_has_tmu_0s_texture_coordinates(first_to):
    recording, step = Recording(), reg.STEPS_X.offset + 4 * PARAMETERS.index("s")
    recording.chip.write(step | first_to, 1 << 18)
    recording.chip.write(step + reg.FLOAT_TWIN | reg.TO_TMU1, 0x40000000)
    set_fields(recording.chip, reg.TRIANGLE_CMD)
    recording.swap()
    written = np.concatenate([part.accesses for part in reader(recording.stream.getvalue())])

    def steps(mask):
        chip, masked = Chip(threads=1), written.copy()
        masked["address"] &= mask
        chip.play(masked)
        return [chip.state["step_x"][SLOTS.index(slot)] / 2**32 for slot in ("s0", "s1")]

    assert (steps(0x3FFF), steps(0x3FF)) == ([1, 2], [1, 1])
