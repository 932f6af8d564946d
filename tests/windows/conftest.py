"""These tests run Windows programs. On Linux that takes the folder of .ci/wine-setup, named by SOFTGLIDE_WINE.

Windows has no compiler for the programs. There they come from SOFTGLIDE_PROGRAMS, which a run on Linux has filled.
"""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from windows import programs


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Gives the path of a program of `programs.RECIPES`."""
    if sys.platform == "win32" and "SOFTGLIDE_PROGRAMS" not in os.environ:
        pytest.skip("needs SOFTGLIDE_PROGRAMS")
    folder = Path(os.environ.get("SOFTGLIDE_PROGRAMS") or tmp_path_factory.mktemp("programs"))
    return lambda name: programs.build(name, folder)


@pytest.fixture(scope="session")
def runner(request):
    """The words that go before a Windows program's name."""
    if sys.platform == "win32":
        yield []
        return
    if "SOFTGLIDE_WINE" not in os.environ:
        pytest.skip("needs Wine: see .ci/windows")
    wine = str(Path(os.environ["SOFTGLIDE_WINE"], "wine"))
    # Wine starts its desktop again for each program, which is slow, unless one of them stays.
    command = [wine, programs.windows_path(request.getfixturevalue("built")("game.exe"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        programs.Game(keeper, Path(os.devnull)).do("window 0 0", "show 0")
        yield [wine]


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "Jeu vidéo (遊戲)"
    path.mkdir()
    return path


@pytest.fixture
def start_game(runner, built, folder):
    """Starts c/game.c as a user would: in a folder of its own, with copies of the DLLs beside it."""
    with ExitStack() as games:

        def start(program="game.exe", *, before=(), **variables):
            programs.copy_dlls(folder, "x86_64-windows" if "64" in program else "i686-windows")
            shutil.copy(built(program), folder)
            pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
            errors = folder.parent / "errors"
            with errors.open("ab") as stderr:
                command = [*before, *runner, programs.windows_path(folder / program)]
                environment = programs.environment(**variables)
                process = subprocess.Popen(command, cwd=folder.parent, env=environment, stderr=stderr, **pipes)
            games.enter_context(process)
            return programs.Game(process, errors)

        yield start
