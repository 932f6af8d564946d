"""Compiling and driving Windows hosts."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

from dropin import hosts

from glide.dropin.build import TARGETS
from glide.dropin.libraries import target_libdir

SOURCES = Path(__file__).parent / "c"

libdir = functools.cache(target_libdir)


def _compile(source, output, target, *flags):
    subprocess.run([TARGETS[target].compilers[0], "-O1", "-Wall", source, *flags, "-o", output], check=True)


def _compile_player(api, output):
    """The host of tests/dropin, linked to the import library as a user's program would be."""
    folder = libdir("i686-windows")
    source = hosts.write_player_source(output.parent, api)
    _compile(source, output, "i686-windows", f"-I{folder}/include/glide{api}x", f"-L{folder}", f"-lglide{api}x")


RECIPES = {
    "game.exe": lambda output: _compile(SOURCES / "game.c", output, "i686-windows", "-lgdi32"),
    "game64.exe": lambda output: _compile(SOURCES / "game.c", output, "x86_64-windows", "-lgdi32"),
    "no-console.exe": lambda output: _compile(SOURCES / "game.c", output, "i686-windows", "-mwindows"),
    "player2.exe": functools.partial(_compile_player, 2),
    "player3.exe": functools.partial(_compile_player, 3),
}


def build(name, folder):
    if not (folder / name).exists():
        folder.mkdir(parents=True, exist_ok=True)
        RECIPES[name](folder / name)
    return folder / name


def build_all():
    """For a later run of the tests on Windows."""
    for name in RECIPES:
        build(name, Path(os.environ["SOFTGLIDE_PROGRAMS"]))


def copy_dlls(folder, target):
    for name in TARGETS[target].platform.file_names:
        if not (folder / name).exists():
            shutil.copy(libdir(target) / name, folder)


def windows_path(path):
    """Wine's drive T: is /tmp."""
    return str(path) if sys.platform == "win32" else "T:\\" + "\\".join(path.relative_to("/tmp").parts)


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GLIDE_")}
    return inherited | {name: str(value) for name, value in variables.items()}


class Game:
    def __init__(self, process, errors):
        self.process, self._errors = process, errors

    def ask(self, line):
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()
        return self.process.stdout.readline().decode().strip()

    def do(self, *lines):
        for line in lines:
            assert self.ask(line) == "1", f"{line}: {self.errors}"

    def end(self):
        self.process.stdin.close()
        return self.process.wait(hosts.TIMEOUT)

    @property
    def errors(self):
        return self._errors.read_text(encoding="utf-8")
