"""Threads that share a driver take turns, and a driver whose chip is closed says so."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from driver import interrupted
from driver.program import Program, record, vertex, words

from glide.driver import Event, Scrubber
from hw.cards import DEFAULT_CARD

TRIANGLES = record(2, "grDrawTriangle", vertex(0, 0), vertex(40, 0), vertex(0, 40)) * 200


def test_each_thread_gets_the_reply_to_its_own_call():
    program = Program()

    def ask(index):
        records = TRIANGLES + record(2, "guFogTableIndexToW", 4 * index)
        return {program.driver.run(records, stop_at=Event.REPLY).reply.result for _ in range(20)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(4))) == [{1.0}, {2.0}, {4.0}, {8.0}]
    assert words(program.grTriStats(None, None)) == [4 * 20 * 200] * 2


def test_a_snapshot_falls_between_two_runs_of_another_thread():
    program, other = Program(), Program(opened=False)
    with ThreadPoolExecutor(1) as pool:
        drawing = pool.submit(lambda: [program.driver.run(TRIANGLES) for _ in range(100)])
        other.driver.restore(program.driver.snapshot())
        drawing.result()
    assert words(other.grTriStats(None, None))[0] % 200 == 0


def test_closing_the_chip_under_a_running_thread_gives_it_an_error():
    program = Program()

    def draw_for_ever():
        while True:
            program.driver.run(TRIANGLES)

    with ThreadPoolExecutor(1) as pool:
        drawing = pool.submit(draw_for_ever)
        program.chip.close()
        with pytest.raises(ValueError, match="the chip is closed"):
            drawing.result()


def test_a_driver_refuses_all_work_once_its_chip_is_closed():
    program = Program()
    driver, snapshot = program.driver, program.driver.snapshot()
    program.chip.close()
    for work in (lambda: driver.run(TRIANGLES), driver.snapshot, lambda: driver.restore(snapshot)):
        with pytest.raises(ValueError, match=r"^the chip is closed$"):
            work()


def test_threads_that_share_a_scrubber_each_get_their_own_records():
    scrubber = Scrubber(2, DEFAULT_CARD)
    scrubber.scrub(interrupted.opening(2))
    streams = [record(2, "grDrawPoint", vertex(x, 0)) * 5000 for x in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scrubber.scrub, streams)) == streams
