"""The live window, judged by screenshots of an X server."""

import os
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from dropin import hosts
from dropin.desktop import HEIGHT, WIDTH, desktop, process_with
from PIL import Image

from glide.dropin import LIBDIR
from glide.traces import replay

FULL = 254  # A channel at its brightest, through the default gamma table.
RED, GREEN, BLUE, WHITE = FULL << 16, FULL << 8, FULL, FULL * 0x010101
HALF_OF_FULL_SCREEN = 400 * HEIGHT  # A picture of 4:3 is then 800 pixels wide.


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    with desktop(tmp_path_factory.mktemp("xvfb"), managed=False) as made:
        yield made


@pytest.fixture(scope="module")
def openbox(tmp_path_factory):
    with desktop(tmp_path_factory.mktemp("xvfb"), managed=True) as made:
        yield made


class Game:
    def __init__(self, process):
        self._process = process

    def do(self, *commands):
        self._process.stdin.writelines(f"{command}\n" for command in commands)

    def await_input(self, start):
        return next(line.strip() for line in self._process.stdout if line.startswith(start))


@contextmanager
def sdl_game(screen, *commands, **settings):
    command = sys.executable, Path(__file__).with_name("sdl_game.py"), LIBDIR / "libglide2x.so"
    with hosts.start(*command, DISPLAY=screen.name, **settings) as process:
        game = Game(process)
        game.do(*commands)
        yield game
    assert process.returncode == 0


def test_a_program_without_a_window_gets_one_that_shows_swaps_front_drawing_and_a_new_size(host, bare):
    focus = bare.xdotool("getwindowfocus", "-f")
    with hosts.start(host("processes"), "draws_to_the_front", DISPLAY=bare.name) as program:
        for color, area in [(RED, 640 * 480), (GREEN, 640 * 480), (BLUE, 512 * 384)]:
            assert program.stdout.readline() == "ready\n"
            bare.await_count(color, area)
            assert bare.xdotool("getwindowfocus", "-f") == focus
            program.stdin.write("\n")
    assert program.returncode == 0
    bare.await_count(BLUE, 0)


def test_the_picture_and_the_input_stay_with_a_game_that_grabs_resizes_and_fills_the_screen(openbox):
    def check(color, area, key):
        game.do(f"show {color:x}".replace("fe", "ff"))
        openbox.await_count(color, area)
        openbox.xdotool("mousemove", WIDTH // 2, HEIGHT // 2, "key", key, "click", 1)
        assert game.await_input("key") == f"key {key}"
        game.await_input("click")
        assert openbox.count(color) == area

    with sdl_game(openbox, "window 640x480", "open 640x480") as game:
        check(RED, 320 * 480, "a")
        game.do("grab")
        check(GREEN, 320 * 480, "b")
        openbox.xdotool("windowsize", openbox.xdotool("getactivewindow"), 600, 300)
        check(BLUE, 200 * 300, "c")
        game.do(f"window {WIDTH}x{HEIGHT} full", "grab")
        check(RED, HALF_OF_FULL_SCREEN, "d")


def test_the_keys_work_while_the_game_has_grabbed_the_keyboard(openbox, tmp_path):
    settings = {"GLIDE_SCREENSHOTS": tmp_path, "GLIDE_RECORD": tmp_path / "a.gtrace", "GLIDE_PAUSED": 1}
    (tmp_path / "screenshot-0001.png").write_text("the user's")
    with sdl_game(openbox, "window 640x480", "grab", "open 640x480", "show ff0000", **settings) as game:
        openbox.await_count(RED, 320 * 480)
        openbox.xdotool("key", "ctrl+alt+f")
        openbox.await_count(RED, HALF_OF_FULL_SCREEN)
        assert set(openbox.pixels()[300]) == {0, RED, WHITE}
        openbox.xdotool("key", "ctrl+alt+m", "key", "x")
        hosts.eventually(lambda: len(set(openbox.pixels()[300])) > 3)
        game.await_input("key x")

        openbox.xdotool("key", "ctrl+alt+s", "key", "ctrl+alt+r")
        hosts.eventually((tmp_path / "a.gtrace").exists)
        game.do("show 00ff00")
    assert [frame.color[0, 0] for frame in replay(tmp_path / "a.gtrace")] == [0x07E0]
    assert (tmp_path / "screenshot-0001.png").read_text() == "the user's"
    screenshot = np.asarray(Image.open(tmp_path / "screenshot-0002.png"))
    assert (screenshot.shape, screenshot[0, 0].tolist()) == ((480, 640, 3), [FULL, 0, 0])


def test_a_window_of_our_own_stays_above_the_game_keeps_its_shape_and_passes_clicks_on(openbox):
    with sdl_game(openbox, "window 100x100", "open 640x480", "show ff0000") as game:
        openbox.await_count(RED, 320 * 480)
        ours = openbox.window("softglide")
        openbox.xdotool("windowsize", ours, 800, 300, "windowmove", ours, 100, 150)
        openbox.xdotool("windowraise", openbox.xdotool("getactivewindow"))
        openbox.await_count(RED, 200 * 300)
        openbox.xdotool("mousemove", "--window", ours, 300, 75, "click", 1, "key", "a")
        assert game.await_input("click") == "click 25 25"
        assert game.await_input("key") == "key a"


def test_full_screen_covers_a_game_that_fills_the_screen(openbox):
    with sdl_game(openbox, f"window {WIDTH}x{HEIGHT} full", "open 640x480", "show ff0000", GLIDE_FULLSCREEN=1):
        openbox.await_count(RED, HALF_OF_FULL_SCREEN)


def test_the_picture_follows_new_windows_and_screens_without_a_window_manager(bare):
    with sdl_game(bare) as game:
        for size, area in [("640x480", 320 * 480), ("512x384", 256 * 384)] * 2:
            game.do(f"window {size}", f"open {size}", "show ff0000")
            bare.await_count(RED, area)


def test_a_window_that_crashes_comes_back_with_its_picture(bare, tmp_path):
    with sdl_game(bare, "window 640x480", "open 640x480", "show ff0000", GLIDE_SCREENSHOTS=tmp_path):
        bare.await_count(RED, 320 * 480)
        first = process_with(tmp_path, "window_process")
        os.kill(first, signal.SIGKILL)
        hosts.eventually(lambda: process_with(tmp_path, "window_process") not in (first, None))
        bare.await_count(RED, 320 * 480)


SDL_WINDOW = """
import numpy as np
from glide.window import Window, pygame
picture = np.zeros((300, 400, 3), np.uint8)
picture[:, :200, 0] = 254
with Window("plain") as window:
    window.show(picture)
    while True:
        for event in window.events(0.1):
            if event.type == pygame.MOUSEBUTTONDOWN:
                print(*event.pos, flush=True)
"""


def test_a_plain_window_resizes_fills_the_screen_and_gives_the_mouse_in_the_picture_s_pixels(openbox):
    with hosts.start(sys.executable, "-c", SDL_WINDOW, DISPLAY=openbox.name) as program:
        try:
            openbox.await_count(RED, 200 * 300)
            window = openbox.xdotool("getactivewindow")
            openbox.xdotool("windowsize", window, 400, 150)
            openbox.await_count(RED, 100 * 150)
            openbox.xdotool("key", "ctrl+alt+f")
            openbox.await_count(RED, HALF_OF_FULL_SCREEN)
            openbox.xdotool("mousemove", 300, 100, "click", 1)
            assert program.stdout.readline() == "100 50\n"
            openbox.xdotool("key", "ctrl+alt+f")
            openbox.await_count(RED, 200 * 300)
        finally:
            program.kill()


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["dies", "hangs"])
def test_a_recording_goes_on_when_the_display(host, tmp_path, fate):
    with desktop(tmp_path, managed=False) as screen:
        settings = {"DISPLAY": screen.name, "GLIDE_WINDOW": 1, "GLIDE_RECORD": tmp_path / "a.gtrace"}
        with hosts.start(host("processes"), "draws_to_the_front", **settings) as program:
            screen.await_count(RED, 640 * 480)
            screen.server.send_signal(fate)
            program.communicate("\n\n\n")
        screen.server.send_signal(signal.SIGCONT)
    assert program.returncode == 0
    assert list(replay(tmp_path / "a.gtrace", unfinished=True))[-1].color.shape == (384, 512)


def test_a_window_paces_swaps(host, bare, tmp_path):
    settings = {"DISPLAY": bare.name, "GLIDE_WINDOW": 1, "GLIDE_RECORD": tmp_path / "a.gtrace"}
    hosts.succeed(host("processes"), "waits_thirty_retraces", **settings)


@pytest.mark.parametrize("display", ["", "no such display"])
def test_without_a_display_a_window_is_refused(cli, monkeypatch, display):
    for name in "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DISPLAY", display)
    result = cli("run", "--window", "true")
    assert result.exit_code == 2
    assert "cannot open a window" in result.stderr
