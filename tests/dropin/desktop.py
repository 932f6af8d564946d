"""An X server of a test's own, with or without a window manager."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from dropin import hosts

WIDTH, HEIGHT = 1000, 600


class Desktop:
    def __init__(self, server, folder):
        self.server, self._memory = server, folder / "Xvfb_screen0"
        self.name = f":{server.stdout.readline().strip()}"

    def pixels(self):
        return np.frombuffer(self._memory.read_bytes()[-4 * WIDTH * HEIGHT :], "<u4").reshape(HEIGHT, WIDTH) & 0xFFFFFF

    def count(self, color):
        return np.count_nonzero(self.pixels() == color)

    def await_count(self, color, count):
        hosts.eventually(lambda: self.count(color) == count)

    def xdotool(self, *words):
        result = hosts.run(shutil.which("xdotool"), *map(str, words), DISPLAY=self.name)
        return result.stdout.strip()

    def window(self, title):
        return self.xdotool("search", "--sync", "--onlyvisible", "--name", f"^{title}")


def process_with(value, argument):
    """The process that has this value in its environment and this argument. The value must be the test's own."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if argument.encode() in (folder / "cmdline").read_bytes() and (
                f"={value}\0".encode() in (folder / "environ").read_bytes()
            ):
                return int(folder.name)
    return None


@contextmanager
def desktop(folder, *, managed):
    for program in ["Xvfb", "xdotool", *["openbox"] * managed]:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    options = f"-displayfd 1 -nolisten tcp -noreset -screen 0 {WIDTH}x{HEIGHT}x24 -nocursor -fbdir".split()
    with ExitStack() as stack:

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options))
            stack.callback(process.terminate)
            return process

        made = Desktop(start("Xvfb", *options, folder), folder)
        if managed:
            variables = {"DISPLAY": made.name, "HOME": folder, "PATH": os.environ["PATH"]}
            start("openbox", "--startup", "echo", env=variables).stdout.readline()
        yield made
