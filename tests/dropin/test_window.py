"""The live window, on an X server of the test's own."""

import ctypes
import shutil
import subprocess

import numpy as np
import pytest
from dropin import hosts

WIDTH, HEIGHT = 800, 600
POINTER_ROOT = 1
FULL = 254  # A channel at its brightest, through the default gamma table.


class Display:
    def __init__(self, name, folder):
        self.name, self._memory = name, folder / "Xvfb_screen0"

    def count(self, color):
        pixels = np.frombuffer(self._memory.read_bytes()[-4 * WIDTH * HEIGHT :], "<u4")
        return np.count_nonzero(pixels & 0xFFFFFF == color)

    def focus(self):
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        connection, window = ctypes.c_void_p(x11.XOpenDisplay(self.name.encode())), ctypes.c_ulong()
        x11.XGetInputFocus(connection, ctypes.byref(window), ctypes.byref(ctypes.c_int()))
        x11.XCloseDisplay(connection)
        return window.value


@pytest.fixture(scope="module")
def display(tmp_path_factory):
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    folder = tmp_path_factory.mktemp("xvfb")
    options = f"-displayfd 1 -nolisten tcp -noreset -screen 0 {WIDTH}x{HEIGHT}x24 -nocursor -fbdir".split()
    with subprocess.Popen(["Xvfb", *options, folder], stdout=subprocess.PIPE, text=True) as server:
        yield Display(f":{server.stdout.readline().strip()}", folder)
        server.terminate()


def test_by_default_a_window_shows_swaps_front_drawing_and_a_new_size_without_taking_the_keyboard(host, display):
    with hosts.start(host("processes"), "draws_to_the_front", DISPLAY=display.name) as program:
        for color, area in [(FULL << 16, 640 * 480), (FULL << 8, 640 * 480), (FULL, 512 * 384)]:
            assert program.stdout.readline() == "ready\n"
            hosts.eventually(lambda: display.count(color) == area)  # noqa: B023
            assert display.focus() == POINTER_ROOT
            program.stdin.write("\n")
    assert program.returncode == 0
    hosts.eventually(lambda: display.count(FULL) == 0)


def test_a_window_paces_swaps(host, display, tmp_path):
    settings = {"DISPLAY": display.name, "GLIDE_WINDOW": 1, "GLIDE_RECORD": tmp_path / "a.gtrace"}
    hosts.succeed(host("processes"), "waits_thirty_retraces", **settings)


def test_without_a_display_a_window_is_refused(cli, monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER":
        monkeypatch.delenv(name, raising=False)
    result = cli("run", "--window", "true")
    assert result.exit_code == 2
    assert "cannot open a window" in result.stderr
