"""What a Windows game and its player can count on."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from dropin.hosts import TIMEOUT, eventually
from PIL import ImageGrab
from windows import programs

from glide.errors import OutputError, TraceError
from glide.files import refuse_if_recording
from glide.traces import open_trace, replay

RED, GREEN, WHITE, BLACK, WINDOW_BLUE = (254, 0, 0), (0, 254, 0), (254, 254, 254), (0, 0, 0), (0, 0, 0xC0)
DRAW_RED, DRAW_GREEN = "draw 0xFF0000", "draw 0x00FF00"
LEFT, TOP = 40, 30  # This is where c/game.c puts its window.
MINIMIZE, RESTORE = "show 6", "show 9"
ACTIVATE, DEACTIVATE = "control 1", "control 2"
GLIDE_RUN = [sys.executable, "-m", "glide", "run"]

on_linux = pytest.mark.skipif(sys.platform == "win32", reason="looks at the device or the desktop from Linux")


def place_of(color):
    """The left, top, width and height of what has this colour on the screen."""
    rows, columns = np.nonzero((np.asarray(ImageGrab.grab().convert("RGB")) == color).all(axis=2))
    return (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1) if rows.size else None


def wait_for(color, place):
    eventually(lambda: place_of(color) == place)


def recorded_colors(path):
    """The colour of each finished frame, once the device has let go of the file."""

    def is_closed():
        try:
            refuse_if_recording(path)
        except OutputError:
            return False
        return path.exists()

    eventually(is_closed)
    colors = []
    try:
        colors.extend(tuple(frame.picture()[-1, -1]) for frame in replay(path))
    except TraceError:
        colors.append("cut short")
    return colors


def message_boxes():
    search = ["xdotool", "search", "--onlyvisible", "--name", "softglide"]
    return subprocess.run(search, capture_output=True).stdout.split()


@pytest.mark.parametrize(
    ("program", "dll", "open_screen"),
    [
        ("game.exe", "glide2x.dll", "open 1"),
        ("game.exe", "glide3x.dll", "open 0"),
        ("game.exe", "glide.dll", "open_2_1"),
        ("game64.exe", "glide2x.dll", "open 1"),
        ("game64.exe", "glide3x.dll", "open 1"),
    ],
)
def test_a_copied_dll_draws_in_the_games_window_scaled_and_in_shape(start_game, program, dll, open_screen):
    game = start_game(program)
    game.do("window 1000 600", f"load {dll}", open_screen, DRAW_RED)
    wait_for(RED, (LEFT + 100, TOP, 800, 600))
    assert place_of(WHITE) == (LEFT + 100, TOP, 400, 300)
    wait_for(WINDOW_BLUE, None)
    game.do("has_focus")
    assert (game.end(), game.errors) == (0, "")


def test_the_picture_follows_deactivation_minimising_reopening_and_unloading(start_game, folder):
    (folder / "softglide.ini").write_text("GLIDE_RECORD = partie é.gtrace\n", encoding="utf-8")
    whole = LEFT, TOP, 640, 480

    def expect(color):
        eventually(lambda: game.do("messages") or place_of(color) == whole)

    game = start_game()
    game.do("window 10 10", "load glide2x.dll", "open 1", DRAW_RED)
    expect(RED)  # A window that is too small to play in grows.
    game.do(DEACTIVATE)
    expect(WINDOW_BLUE)
    game.do(ACTIVATE)
    expect(RED)
    game.do(MINIMIZE, DRAW_GREEN, RESTORE)
    expect(GREEN)
    game.do("close")
    expect(WINDOW_BLUE)
    game.do("open 1", DRAW_RED)
    expect(RED)
    game.do("unload glide2x.dll")
    expect(WINDOW_BLUE)
    game.do("load glide2x.dll", "open 1", DRAW_GREEN)
    expect(GREEN)
    game.do("close")
    assert game.end() == 0
    assert recorded_colors(folder / "partie é.gtrace") == [RED, GREEN, RED]
    assert recorded_colors(folder / "partie é.2.gtrace") == [GREEN]


def test_a_program_with_no_window_gets_one(start_game):
    game = start_game()
    game.do("load glide2x.dll", "open 0", DRAW_GREEN)
    eventually(lambda: (place_of(GREEN) or ())[2:] == (640, 480))
    game.do("close")
    wait_for(GREEN, None)


@on_linux
def test_the_keys_record_save_a_screenshot_and_switch_to_full_screen(start_game, folder):
    def press(letter, is_done):
        subprocess.run(["xdotool", "mousemove", "100", "100", "keydown", f"ctrl+alt+{letter}"], check=True)
        try:
            eventually(lambda: game.do("messages", DRAW_RED) or is_done())
        finally:
            subprocess.run(["xdotool", "keyup", f"ctrl+alt+{letter}"], check=True)
            game.do("messages")

    game = start_game(GLIDE_SCREENSHOTS=folder, GLIDE_RECORD=folder / "part.gtrace", GLIDE_PAUSED=1)
    game.do("window 640 480", "load glide2x.dll", "open 1", DRAW_RED)
    wait_for(RED, (LEFT, TOP, 640, 480))
    press("f", lambda: place_of(RED) == (0, 0, *ImageGrab.grab().size))
    press("s", lambda: any(folder.glob("*.png")))
    press("r", lambda: any(folder.glob("*.gtrace")))


def test_a_crash_keeps_the_finished_frames(start_game, folder):
    game = start_game(before=[*GLIDE_RUN, "--record", folder / "crash.gtrace"])
    game.do("window 640 480", "load glide2x.dll", "open 1", DRAW_RED, DRAW_GREEN)
    game.ask("crash")
    assert game.end() != 0
    assert recorded_colors(folder / "crash.gtrace") == [RED, GREEN, "cut short"]


@on_linux
def test_a_game_is_recorded_in_front_of_another_dll(start_game, folder, tmp_path):
    other = shutil.copytree(programs.libdir("i686-windows"), tmp_path / "other")
    game = start_game(before=[*GLIDE_RUN, "--library", other / "glide2x.dll", "--record", folder / "a.gtrace"])
    (folder / "glide2x.dll").unlink()  # The game would find this one before the forwarding DLL.
    game.do("window 640 480", "load glide2x.dll", "open 1", DRAW_RED, DRAW_GREEN)
    wait_for(GREEN, (LEFT, TOP, 640, 480))
    assert (game.end(), game.errors) == (0, "")
    assert {path.name: recorded_colors(path) for path in folder.glob("*.gtrace")} == {"a.gtrace": [RED, GREEN]}


def test_a_four_byte_stack_is_borne_and_the_x87_is_left_alone(start_game):
    start_game(GLIDE_WINDOW=0).do("load glide2x.dll", "old_game")


def test_a_variable_that_the_game_sets_comes_before_the_settings_file(start_game, folder):
    (folder / "softglide.ini").write_text("GLIDE_CARD=voodoo2\r\nGLIDE_RECORD=a.gtrace\r\n", encoding="utf-16")
    game = start_game(GLIDE_WINDOW=0)
    game.do("set GLIDE_CARD=voodoo1-2mb", "load glide3x.dll", "open 0", DRAW_RED)
    game.end()
    assert recorded_colors(folder / "a.gtrace") == [RED]  # An exit with the screen open is a whole recording.
    with open_trace(folder / "a.gtrace") as trace:
        assert trace.card.name == "voodoo1-2mb"


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ("GLIDE_PYTHON=C:\\gone\\python.exe", "GLIDE_PYTHON=PATH of "),
        pytest.param("GLIDE_DEVICE=/gone/glide-device", "glide libdir --target i686-windows", marks=on_linux),
        ("\nGLIDE_CRAD=voodoo2", "softglide.ini:2: there is no setting GLIDE_CRAD. Did you mean GLIDE_CARD?"),
    ],
)
def test_a_device_that_cannot_start_is_explained_and_the_game_goes_on(start_game, folder, settings, advice):
    (folder / "softglide.ini").write_text(settings, encoding="utf-8")
    game = start_game()
    game.do("load glide2x.dll", "callback")
    assert game.ask("open 0") == "error 1 0"
    game.do(DRAW_RED)
    assert game.end() == 0
    assert advice in game.errors


def device_of(folder):
    """Its arguments name the settings file."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            arguments = (process / "cmdline").read_bytes()
        except OSError:
            continue
        if os.fsencode(folder.relative_to("/tmp")) in arguments and b"_start.py" in arguments:
            return process
    return None


@on_linux
def test_a_game_with_no_console_outlives_its_device_and_a_box_says_so(start_game, folder):
    game = start_game("no-console.exe")
    game.do("window 640 480", "load glide2x.dll", "open 1", DRAW_RED)
    os.kill(int(device_of(folder).name), signal.SIGKILL)
    game.do(DRAW_RED, DRAW_RED, DRAW_RED, "close")
    assert game.end() == 0
    assert "Start the game again" in game.errors
    eventually(message_boxes)
    while boxes := message_boxes():
        subprocess.run(["xdotool", "windowfocus", "--sync", boxes[0], "key", "Return", "sleep", "0.5"], timeout=TIMEOUT)


@on_linux
def test_the_link_has_no_socket_and_no_file_that_another_user_can_open(start_game, folder):
    game = start_game()
    game.do("load glide2x.dll", "open 0")
    device = device_of(folder)
    kinds = [str((device / f"fd/{number}").readlink()).partition(":")[0] for number in (3, 4, 5)]
    assert kinds == ["pipe", "/memfd", "pipe"]
    assert {(device / f"fd/{number}").stat().st_mode & 0o777 for number in (3, 4, 5)} == {0o600}
    game.end()
    eventually(lambda: not device_of(folder))
    assert not list(Path(os.environ["SOFTGLIDE_WINE"], "prefix/drive_c").rglob("sgl*.tmp"))
