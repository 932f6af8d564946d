"""`glide view`, on SDL's dummy display."""

import random

import numpy as np
import pytest
from compare.logs import BLUE, GREEN, RED, SWAP, box, call, clear, write_log

import glide
from glide.inspect import TraceCursor, bookmarks
from glide.traces.convert import convert
from glide.viewer import Playback, Viewer
from glide.window import Window
from hw.frame import widen

import pygame  # isort: skip

FRAMES = 6


def calls():
    """Frame n has a background of blue n, and then gets two boxes."""
    for number in range(FRAMES):
        yield from (clear(8 * number), call("grSstIdle"), box(0, 0, 9, 9, RED), box(20, 0, 9, 9, GREEN), SWAP)


@pytest.fixture
def trace(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    return write_log(tmp_path / "a.jsonl", calls())


@pytest.fixture
def viewer(trace):
    with TraceCursor(trace) as cursor, Window("test") as window:
        yield Viewer(Playback(cursor), window, playing=False)


def key(code, mod=0):
    return pygame.Event(pygame.KEYDOWN, key=code, mod=mod)


def after(viewer, *events):
    """The frame's part of the window."""
    for event in events:
        viewer.handle(event)
    viewer.draw()
    return pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)[:256]


def test_any_walk_shows_the_frame_and_the_draws_that_it_says(trace, monkeypatch):
    monkeypatch.setattr(bookmarks, "MAX_BOOKMARKS", 2)
    choices = random.Random(0)
    with TraceCursor(trace, threads=1) as cursor:
        played = Playback(cursor)
        for _ in range(40):
            if choices.random() < 0.5:
                wanted = played.number + choices.choice([-3, -1, 1, 1, 4])
                assert played.go_to_frame(wanted) == (0 <= wanted < FRAMES)
                assert (played.number, played.draws) == (min(max(wanted, 0), FRAMES - 1), None)
            else:
                played.move_by_draws(choices.choice([-1, 1, 2]))
            boxes = 2 if played.draws is None else played.draws - 1 - (played.number == 0)  # Opening is a draw too.
            expected = [0xF800, 0x07E0][: max(boxes, 0)] + [played.number] * (3 - max(boxes, 0))
            assert played.frame.color[4, [4, 24, 44]].tolist() == expected


def test_a_register_trace_steps_by_triangle(trace, tmp_path):
    convert(trace, tmp_path / "a.vood")
    with TraceCursor(tmp_path / "a.vood") as cursor:
        played = Playback(cursor)
        played.go_to_frame(2)
        played.move_by_draws(2)
        assert played.caption.endswith("triangle")
        assert 30 < np.count_nonzero(played.frame.color == 0xF800) < 50
        assert played.go_to_frame(3)
        assert played.frame.color[100, 100] == 3


def test_keys_step_by_frame_and_by_draw(viewer, trace):
    shown = [frame.display for frame in glide.replay(trace)]
    assert np.array_equal(after(viewer, key(pygame.K_RIGHT), key(pygame.K_RIGHT), key(pygame.K_LEFT)), shown[1])
    assert np.array_equal(after(viewer, key(pygame.K_RIGHT, pygame.KMOD_LSHIFT)), shown[-1])
    assert after(viewer, key(pygame.K_UP))[4, [4, 24], 1].tolist() == [0, 0]
    assert viewer.status()[1].startswith("call 31: grDrawPolygonVertexList")


def test_zoom_keeps_the_pixel_under_the_mouse_and_does_not_smooth(viewer):
    mouse = pygame.Event(pygame.MOUSEMOTION, pos=(8, 8), rel=(0, 0), buttons=(0, 0, 0))
    picture = after(viewer, key(pygame.K_TAB), mouse, pygame.Event(pygame.MOUSEWHEEL, y=2))
    assert picture[8, :16, 0].tolist() == [255] * 12 + [0] * 4
    assert viewer.status()[2].startswith("(8, 8)   color 0xf800")


def test_tab_goes_round_the_buffers(viewer):
    reds = [after(viewer, key(pygame.K_TAB))[4, 4].tolist() for _ in range(3)]
    assert reds == [[255, 0, 0], [0, 0, 0], viewer.playback.frame.display[4, 4].tolist()]


def test_the_filter_changes_only_the_displayed_picture(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    dithered = write_log(tmp_path / "a.jsonl", [call("grDitherMode", 2), box(0, 0, 99, 99, 0x848484), SWAP])
    with TraceCursor(dithered) as cursor, Window("test") as window:
        viewer = Viewer(Playback(cursor), window, playing=False, filtered=True)
        frame = viewer.playback.frame
        assert after(viewer)[10:90, 10:90].std() < frame.display[10:90, 10:90].std()
        assert np.array_equal(after(viewer, key(pygame.K_TAB)), widen(frame.color))


def test_the_command_plays_to_the_end_of_a_bad_trace_and_then_reports_it(trace, cli, monkeypatch):
    write_log(trace, [*calls(), clear(BLUE), call("grBufferClear")])
    statuses = []

    def draw(viewer):
        statuses.append(viewer.status())
        if not viewer.playing:
            pygame.event.post(key(pygame.K_ESCAPE))

    monkeypatch.setattr(Viewer, "draw", draw)
    run = cli("view", trace)
    assert {status[0].split()[1].rstrip(",") for status in statuses} == set("0123456")
    assert statuses[-1][1] == "unfinished"
    assert run.exit_code == 2
    assert "a.jsonl:37" in run.stderr


def test_a_frame_past_the_end_is_refused(trace, cli):
    assert "there is no frame 9: the last is 5" in cli("view", trace, "--frame", 9).stderr


def test_a_scene_is_flown_through(trace, cli, tmp_path, monkeypatch):
    (tmp_path / "a.OBJ").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    pictures = []

    def show(window, picture):
        pictures.append(picture)
        window.is_open = False

    monkeypatch.setattr(Window, "show", show)
    assert cli("view", tmp_path / "a.OBJ").exit_code == 0
    assert pictures[0].shape == (480, 640, 3)
