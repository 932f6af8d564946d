import contextlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from card.drawing import CORNERS, RED, fill, noise, replayed, rgb565

import glide
from glide import glide2 as gr

PATIENCE = 60  # Only a hang takes this long.


def in_threads(work, count=4):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count), timeout=PATIENCE))


def in_another_thread(work):
    return in_threads(lambda _: work(), 1)[0]


def test_threads_that_draw_apart_each_get_their_pixels_and_the_recording_agrees(card, tmp_path):
    pictures = noise(4, 20, 1, 128).view(np.uint16)
    card.grDitherMode(gr.GR_DITHER_DISABLE)

    def work(number):
        for step, row in enumerate(pictures[number]):
            card.write(row, 0, 20 * number + step)
            assert np.array_equal(card.read("back", 0, 20 * number + step, 64, 1), row)
            square = glide.vertices(CORNERS + np.array([100 + step, number]), rgb=(255, 0, 0))
            card.draw(square, glide.grid_triangles(2, 2))
            assert card.grTexMinAddress(0) == 0

    with card.record(tmp_path / "threads.gtrace"):
        in_threads(work)
        frame = card.swap()
    assert np.array_equal(frame.color[:80, :64], pictures.reshape(80, 64))
    assert (frame.color[:4, 100:120] == RED).all()
    assert replayed(tmp_path / "threads.gtrace") == [frame.hashes]


def test_the_chips_lock_keeps_a_threads_calls_together(card):
    card.grDitherMode(gr.GR_DITHER_DISABLE)

    def work(number):
        texture = glide.Texture(noise(8, 8, 3, seed=number), "P_8", mipmaps=False)
        for _ in range(10):
            with card.chip.lock:
                card.shade(texture, bilinear=False)
                fill(card, 8, 8, st=CORNERS * 256)
                assert np.array_equal(card.swap().color[:8, :8], rgb565(texture.decode()))

    in_threads(work)


def test_a_write_lock_belongs_to_its_thread(card):
    with card.lock_for_writing() as pixels:
        in_another_thread(lambda: pixels.fill(RED))
        with pytest.raises(glide.UsageError, match="another thread holds a write lock"):
            in_another_thread(card.clear)
        assert not in_another_thread(lambda: card.back).any()
    assert (card.back == RED).all()


def test_a_read_lock_can_end_while_another_thread_holds_the_write_lock(card):
    writing = card.lock_for_writing()
    with ThreadPoolExecutor(1) as writer:
        with card.lock_for_reading():
            writer.submit(writing.__enter__).result()[0, 0] = RED
        writer.submit(writing.__exit__, None, None, None).result()
    with card.lock_for_reading() as pixels:
        assert pixels[0, 0] == RED


def test_the_write_lock_of_a_thread_that_has_ended_can_be_released(card):
    info = in_another_thread(lambda: card.grLfbLock(gr.GR_LFB_WRITE_ONLY, gr.GR_BUFFER_BACKBUFFER, 0, 0, False))
    info.lfbPtr[0, 0] = RED
    card.grLfbUnlock(gr.GR_LFB_WRITE_ONLY, gr.GR_BUFFER_BACKBUFFER)
    assert card.back[0, 0] == RED


def test_closing_while_others_draw_gives_them_an_error_and_a_whole_recording(card, tmp_path):
    frames, has_begun = [], threading.Event()

    def work(number):
        if number == 0:
            has_begun.wait(PATIENCE)
            card.close()
        with contextlib.suppress(glide.UsageError):
            while True:
                fill(card, 300, 200, rgb=60 * number)
                frames.append(card.swap().hashes["color"])
                has_begun.set()

    card.record(tmp_path / "closed.gtrace")
    in_threads(work)
    assert sorted(hashes["color"] for hashes in replayed(tmp_path / "closed.gtrace")) == sorted(frames)


def test_the_error_callback_may_wait_for_another_thread(card2):
    widths = []
    card2.grErrorSetCallback(lambda *_: widths.append(in_another_thread(card2.grSstScreenWidth)))
    card2.guMPTexCombineFunction(gr.GR_MPTEXTURECOMBINE_SUBTRACT)
    card2.guMPDrawTriangle(*glide.vertices([(0, 0), (9, 0), (0, 9)]))
    assert widths == [512]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_a_child_forked_while_another_thread_has_the_card_gets_an_error(card):
    def fork():
        if pid := os.fork():
            return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        try:
            card.clear()
        except glide.UsageError:
            os._exit(7)
        finally:
            os._exit(1)

    with card.chip.lock:
        assert in_another_thread(fork) == 7
