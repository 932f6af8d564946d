"""`hw.Chip` as Python sees it: its arguments, frames, snapshots, tap and threads."""

import multiprocessing
import subprocess
import sys
import threading
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from chip.cards import draw, fill, open_screen, set_fields
from chip.port import NativePort, Triangle
from chip.script import noisy_card, on_chip, run, snapshot_difference
from chip.suites import lfb, make_script, mixed, texture_changes

from hw import ACCESS, CARDS, AccessKind, Chip, Snapshot
from hw import registers as reg
from hw.model import Model
from hw.platform import untouched_zeros

WHOLE_SCREEN = (0, 0, 1400, 0, 0, 1000)


def status_in_child(function):
    child = multiprocessing.get_context("fork").Process(target=function)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Python warns of live threads.
        child.start()
    child.join(30)
    child.kill()
    return child.exitcode


@pytest.fixture
def chip():
    with Chip(threads=2) as chip:
        yield open_screen(chip)


@pytest.mark.parametrize("card", CARDS)
def test_a_new_chip_and_a_reset_one_are_in_the_reset_state(card):
    with Chip(card=card) as chip:
        assert snapshot_difference(Model(card=card).snapshot(), chip.snapshot()) is None
        chip.restore(noisy_card(chip.card))
        draw(open_screen(chip), r=255)
        chip.reset()
        assert snapshot_difference(Model(card=card).snapshot(), chip.snapshot()) is None


@pytest.mark.parametrize("arguments", [{"tmus": 0}, {"tmus": 3}, {"threads": 0}, {"threads": 65}])
def test_an_impossible_card_is_refused(arguments):
    with pytest.raises(ValueError, match=r"TMUs|threads"):
        Chip(**arguments)


def test_a_frame_is_a_copy(chip):
    before = chip.frame()
    fill(chip, 0xFFFFFF)
    assert not before.color.any()
    assert (chip.frame().color == 0xFFFF).all()
    assert not chip.frame("back").color.any()


@pytest.mark.parametrize("layout", [(10, 150, 0), (0, 0, 0), (15, 511, 0), (3, 400, 1)])
@pytest.mark.parametrize("size", [(640, 480), (1023, 1023), (3, 1)])
def test_frames_equal_the_models_whatever_the_layout(layout, size):
    frames = []
    for card in Model(tmus=1), Chip(tmus=1, threads=1):
        card.restore(noisy_card(card.card))
        card.set_init_enable(1)
        set_fields(card, reg.FBI_INIT1, stride=layout[0])
        set_fields(card, reg.FBI_INIT2, buffer_pages=layout[1], triple_buffer=layout[2])
        set_fields(card, reg.VIDEO_DIMENSIONS, width=size[0], height=size[1])
        set_fields(card, reg.CLUT_DATA, entry=7, red=1, green=2, blue=3)
        for register in reg.H_SYNC, reg.V_SYNC, reg.SWAPBUFFER_CMD:
            card.write(register.offset, 1)
        frames.append([card.frame(), card.frame("back")])
    for expected, actual in zip(*frames, strict=True):
        assert actual.color.shape == (size[1] + size[1] % 2, size[0] + size[0] % 2)
        for part in "color", "aux", "gamma":
            assert np.array_equal(getattr(expected, part), getattr(actual, part))


def test_a_snapshot_survives_its_bytes_and_later_drawing(chip):
    draw(chip, r=255)
    saved, hashes = chip.snapshot(), chip.frame().hashes
    fill(chip, 0x00FF00)
    with Chip() as other:
        other.restore(Snapshot.from_bytes(saved.to_bytes()))
        assert other.frame().hashes == hashes


def test_a_snapshot_of_another_card_or_a_damaged_one_is_refused(chip):
    with pytest.raises(ValueError, match="voodoo1-2mb"):
        chip.restore(Model(tmus=1).snapshot())
    with pytest.raises(ValueError, match="bytes"):
        Snapshot.from_bytes(chip.snapshot().to_bytes()[:-1])
    damaged = Model().snapshot()
    damaged.state["front"] = 3
    with pytest.raises(ValueError, match="front"):
        Snapshot.from_bytes(damaged.to_bytes())


def test_the_tap_records_writes_with_their_tags_while_it_is_on(chip):
    chip.start_tap()
    NativePort(chip).set_tag(7)
    chip.write(reg.COLOR0.offset, 1)
    chip.read(reg.COLOR0.offset)
    chip.write16(reg.LFB_SPACE + 2, 2)
    NativePort(chip).set_tag(8)
    chip.set_init_enable(3)
    chip.reset()
    assert chip.drain_tap().tolist() == [
        (AccessKind.WRITE, reg.COLOR0.offset, 1, 7),
        (AccessKind.WRITE_16, reg.LFB_SPACE + 2, 2, 7),
        (AccessKind.INIT_ENABLE, 0, 3, 8),
        (AccessKind.RESET, 0, 0, 8),
    ]
    chip.stop_tap()
    chip.write(reg.COLOR0.offset, 1)
    assert len(chip.drain_tap()) == 0


def test_a_packet_is_tapped_as_its_writes(chip):
    chip.start_tap()
    NativePort(chip).triangle(Triangle((0, 0, 9, 0, 0, 9), {"r": (255, 0, 0), "t1": (1, 2, 3)}))
    tapped = chip.drain_tap()
    assert len(tapped) == 6 + 2 * 3 + 1
    assert tapped["address"][-1] & 0x3FC == reg.FTRIANGLE_CMD.offset


@pytest.mark.parametrize("suite", [mixed, lfb, texture_changes])
def test_playing_the_tap_gives_the_same_card(chip, suite):
    chip.start_tap()
    run(NativePort(chip), make_script(suite, 0).steps)
    tapped = chip.drain_tap()
    for card in Model(), Chip(threads=1):
        card.restore(noisy_card(card.card))
        card.play(tapped)
        assert snapshot_difference(chip.snapshot(), card.snapshot()) is None


def test_play_takes_no_accesses_or_a_strided_view(chip):
    chip.play(np.empty(0, ACCESS))
    chip.play(np.array([(AccessKind.WRITE, reg.COLOR0.offset, value, 0) for value in (1, 2, 3, 4)], ACCESS)[::2])
    assert chip.read(reg.COLOR0.offset) == 3


def test_a_closed_chip_raises_and_its_port_does_nothing(chip):
    port = NativePort(chip)
    draw(chip, WHOLE_SCREEN, r=255)
    chip.close()
    chip.close()
    port.triangle(Triangle(WHOLE_SCREEN, {}))
    port.write_halves(reg.LFB_SPACE, [1, 2])
    for call in chip.frame, chip.snapshot, chip.reset, lambda: chip.write(0, 0), lambda: chip.port:
        with pytest.raises(ValueError, match="closed"):
            call()


def test_closing_gives_the_memory_back_while_the_chip_is_still_referred_to(monkeypatch):
    blocks = weakref.WeakSet()

    def watched_zeros(size):
        blocks.add(block := untouched_zeros(size))
        return block

    monkeypatch.setattr(sys.modules[type(Chip(threads=1)._device).__module__], "untouched_zeros", watched_zeros)
    chip = Chip(threads=2)
    assert sum(map(len, blocks)) > 12 << 20
    chip.close()
    assert sum(map(len, blocks)) < 64 << 10


def test_threads_that_share_a_chip_take_turns(chip):
    chip.start_tap()
    draw(chip, WHOLE_SCREEN, r=255)
    accesses = chip.drain_tap()
    chip.stop_tap()
    covered = chip.read(reg.PIXELS_IN.offset)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(chip.play, [accesses] * 19))
    assert chip.read(reg.PIXELS_IN.offset) == 20 * covered


def test_a_chip_that_another_thread_holds_at_a_fork_is_closed_in_the_child(chip):
    def in_child():
        with pytest.raises(ValueError, match="closed"):
            chip.frame()

    with ThreadPoolExecutor(1) as other_thread:
        other_thread.submit(chip.lock.acquire).result()
        status = status_in_child(in_child)
        other_thread.submit(chip.lock.release).result()
    assert status == 0
    assert not chip.closed


def test_chips_on_several_threads_leave_each_other_alone():
    script = make_script(texture_changes, 1)
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda threads: on_chip(script, threads)[1], [1, 2, 3])
    assert [snapshot_difference(first, other) for other in others] == [None, None]


def test_a_chip_can_pass_from_one_thread_to_another(chip):
    thread = threading.Thread(target=draw, args=(chip, WHOLE_SCREEN), kwargs={"g": 255})
    thread.start()
    thread.join()
    assert (chip.frame().color == 0x07E0).all()


def test_a_forked_child_keeps_the_work_under_way_and_draws_on(chip):
    def in_child():
        assert (chip.frame().color == 0xF800).all()
        draw(chip, WHOLE_SCREEN, r=0, b=255)
        assert (chip.frame().color == 0x001F).all()
        chip.close()

    for red in range(200, 256):
        draw(chip, WHOLE_SCREEN, r=red)
    assert status_in_child(in_child) == 0
    assert (chip.frame().color == 0xF800).all()


def test_a_chip_may_be_collected_on_a_thread_that_is_just_starting():
    program = """
import gc, hw
for threshold in range(1, 60):
    old = hw.Chip(tmus=1, threads=2)
    gc.collect(0)
    old.cycle = old
    del old
    gc.set_threshold(threshold, 0, 10**6)
    hw.Chip(tmus=1, threads=3).close()
    gc.set_threshold(10**6)
    gc.collect(1)
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=30)


def test_texture_bytes_copies_a_part_of_one_memory():
    with Chip() as chip:
        chip.restore(noisy_card(chip.card))
        memories = chip.snapshot().texture_memory
        assert np.array_equal(chip.texture_bytes(1, 1000, 64), memories[1, 1000:1064])
        with pytest.raises(ValueError, match="has no 64 bytes"):
            chip.texture_bytes(1, memories.shape[1] - 63, 64)
