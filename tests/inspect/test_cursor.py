import os
import random
import threading

import numpy as np
import pytest

from glide import GlideWarning, TraceError, UsageError, replay
from glide.inspect import PastTheEndError, Reached, TraceCursor, bookmarks, pixel_history, summarize, trim

RED = 0xF800
WRONG_WIDTH = {"call": "grSstScreenWidth", "args": [], "result": 7}


@pytest.fixture
def always_bookmark(monkeypatch):
    monkeypatch.setattr(bookmarks, "SECONDS_BETWEEN_BOOKMARKS", 0)
    monkeypatch.setattr(bookmarks, "PLAY_TO_SAVE_RATIO", 0)


@pytest.fixture
def starts(monkeypatch):
    """The frame at which each player of a cursor has started."""
    from glide.inspect import cursor

    frames, open_player = [], cursor.open_player

    def noting(*arguments, start=None, **options):
        frames.append(start.frame_number if start else 0)
        return open_player(*arguments, start=start, **options)

    monkeypatch.setattr(cursor, "open_player", noting)
    return frames


def numbered_frames(logs, count):
    """Frame n is cleared to a blue of n."""
    frames = (call for n in range(count) for call in (("grBufferClear", 8 * n, 0, 0), logs.swap))
    return logs.write([*logs.story[:3], *frames])


def state_of(cursor):
    return cursor.frame, cursor.index, cursor.picture().hashes, cursor.chip.state.tobytes()


@pytest.mark.parametrize("with_bookmarks", [False, True])
def test_a_position_is_the_same_however_it_is_reached(any_story, always_bookmark, with_bookmarks):
    with TraceCursor(any_story, threads=1, bookmarks=False) as cursor:
        states = {}
        while cursor.step_call():
            if cursor.chip.size == (512, 256):
                states[cursor.index] = state_of(cursor)
    choices = random.Random(0)
    with TraceCursor(any_story, threads=1, bookmarks=with_bookmarks) as cursor:
        for _ in range(12):
            choices.choice([cursor.step_draw, cursor.step_frame, lambda: next(cursor.bus_draws(), None)])()
            index = choices.choice(list(states))
            cursor.seek(index)
            assert state_of(cursor) == states[index]


def test_frames_can_be_visited_in_any_order(any_story):
    expected = [frame.hashes for frame in replay(any_story)]
    with TraceCursor(any_story) as cursor:
        for number in 2, 0, 0, 1, 2:
            cursor.seek_frame(number)
            frame = cursor.step_frame()
            assert (frame.number, frame.hashes) == (number, expected[number])
        assert cursor.step_frame() is None


def test_a_call_comes_with_its_result_and_its_bus_accesses(story):
    with TraceCursor(story) as cursor:
        cursor.seek(15)
        draw, query = cursor.step_call(), cursor.step_call()
    assert (draw.index, draw.frame, draw.call.call.name) == (15, 1, "grDrawTriangle")
    assert set(draw.accesses["tag"].tolist()) == {15}
    assert (query.outcome.reply.result, len(query.accesses)) == (512, 0)


def test_draws_stop_at_the_end_of_their_frame(story):
    with TraceCursor(story) as cursor:
        assert [draw.index for draw in cursor.draws()] == [1, 9, 10, 11]
        assert (cursor.step_draw(2).index, cursor.step_draw(), cursor.frame) == (15, None, 2)


def test_a_long_step_passes_the_same_draws_as_single_steps(any_story):
    with TraceCursor(any_story) as cursor:
        *_, red, _ = draws = list(cursor.draws())
        cursor.seek_frame(0)
        assert cursor.step_draw(len(draws) - 1).index == red.index
        assert cursor.picture().color[20, 20] == RED


def test_bus_draws_pause_inside_a_call(logs):
    corners = [{"x": x, "y": y, "r": 255} for x, y in [(0, 0), (20, 0), (20, 20), (0, 20)]]
    path = logs.write([*logs.story[:3], logs.swap, ("grDrawPolygonVertexList", 4, corners), logs.swap])
    with TraceCursor(path) as cursor:
        cursor.seek_frame(1)
        seen = [(draw.index, draw.kind, np.count_nonzero(cursor.picture().color)) for draw in cursor.bus_draws()]
    assert seen == [(4, "triangle", 210), (4, "triangle", 400)]


@pytest.mark.parametrize(("move", "message"), [("seek", "no call 99: the last is 18"), ("seek_frame", "is frame 2")])
def test_a_seek_past_the_end_is_refused(story, move, message):
    with TraceCursor(story) as cursor, pytest.raises(PastTheEndError, match=message):
        getattr(cursor, move)(99)


@pytest.mark.parametrize("bad_line", ['{"call": "grDra', '{"call": "grFogTable", "args": ["AAAA"]}'])
def test_a_fault_is_raised_each_time_and_the_good_part_stays_in_reach(logs, bad_line):
    with TraceCursor(logs.write([*logs.story[:16], bad_line, logs.swap])) as cursor:
        for _ in range(2):
            with pytest.raises(TraceError, match=":18"):
                cursor.seek_frame(2)
        assert (cursor.frame, cursor.index) == (1, 16)
        cursor.seek_frame(0)
        assert cursor.step_frame().color[20, 20] == RED


def test_going_back_starts_from_a_bookmark(logs, always_bookmark, starts):
    with TraceCursor(numbered_frames(logs, 6)) as cursor:
        cursor.seek_frame(6)
        cursor.seek_frame(3)
        assert cursor.step_frame().color[0, 0] == 3
    assert starts == [0, 3]


def test_bookmarks_are_thinned_most_where_they_are_furthest_away(logs, always_bookmark, starts, monkeypatch):
    monkeypatch.setattr(bookmarks, "MAX_BOOKMARKS", 3)
    with TraceCursor(numbered_frames(logs, 10)) as cursor:
        cursor.seek_frame(10)
        assert len(cursor._bookmarks._kept) == 3
        cursor.seek_frame(9)
    assert starts[1] >= 7


def test_a_pixels_history_plays_the_earlier_frames_once(logs, starts):
    assert pixel_history(numbered_frames(logs, 6), 0, 0, 4).color == 4
    assert starts == [0, 4]


def test_a_result_that_differs_is_counted_once_however_often_it_is_played(logs):
    with TraceCursor(logs.write([*logs.story[:2], WRONG_WIDTH, logs.swap, WRONG_WIDTH, logs.swap])) as cursor:
        cursor.seek(3)
        assert cursor.mismatches.count == 1
        for frame in 0, 2, 0, 2:
            cursor.seek_frame(frame)
        assert [message.split(":")[1] for message in cursor.mismatches.messages] == ["4", "6"]


@pytest.mark.parametrize(
    "command",
    ["info", "dump --frames 1", "dump --at 14", "pixel 0 0 --frame 1", "trim --frames 1 -o cut.gtrace"],
)
def test_each_command_names_a_result_that_differs(cli, logs, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    name, *options = command.split()
    result = cli(name, logs.write([*logs.story[:12], WRONG_WIDTH, *logs.story[12:]]), *options)
    assert (result.exit_code, result.stderr.count("story.jsonl:14: grSstScreenWidth returned 512")) == (0, 1)


def test_equal_histories_do_not_pass_a_result_that_differs(cli, logs, story):
    other = logs.write([*logs.story[:12], WRONG_WIDTH, *logs.story[12:]], "other.jsonl")
    assert cli("pixel", story, 20, 20, "--against", other).exit_code == 1
    with pytest.warns(GlideWarning, match="other.jsonl:14"):
        pixel_history(other, 20, 20)
    assert summarize(other).mismatches == 1


def test_a_cursor_goes_forwards_through_a_pipe_but_not_back(story, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    feeder = threading.Thread(target=pipe.write_bytes, args=[story.read_bytes()])
    feeder.start()
    with TraceCursor(pipe) as cursor:
        assert cursor.advance() is Reached.FRAME
        with pytest.raises(UsageError, match="read twice"):
            cursor.seek_frame(0)
    feeder.join()


def test_a_closed_cursor_does_not_move(story):
    with TraceCursor(story) as cursor:
        cursor.seek_frame(1)
    for move in cursor.advance, cursor.step_call, cursor.step_draw, lambda: cursor.seek(0):
        with pytest.raises(UsageError, match="closed"):
            move()


def test_going_back_in_the_frame_that_a_snapshot_opens_gives_the_same_answers(story, tmp_path):
    trim(story, tmp_path / "cut.gtrace", range(1, 3))
    with TraceCursor(tmp_path / "cut.gtrace") as cursor, TraceCursor(tmp_path / "cut.gtrace", bookmarks=False) as plain:
        for _ in range(2):
            assert str(cursor.pixel_history(20, 20)) == str(plain.pixel_history(20, 20))
            for one in cursor, plain:
                one.seek(0)
                assert one.step_call().call.call.name == "snapshot"
            assert (cursor.state(), cursor.step_frame().hashes) == (plain.state(), plain.step_frame().hashes)
