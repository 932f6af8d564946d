"""The device starts wherever `glide` itself does."""

import os
import sys
import venv
from pathlib import Path

import pytest
from dropin import hosts

import glide


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """A Python that has none of our dependencies."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    return folder / "bin" / "python"


def test_glide_run_hands_its_own_path_to_the_device_whatever_the_program_sets(host, bare_python, tmp_path):
    (tmp_path / "numpy.py").write_text("raise ImportError('this is for the program')")
    program = "/usr/bin/env", f"PYTHONPATH={tmp_path}", f"PYTHONHOME={tmp_path}", host("game"), "draws_twelve_frames"
    # An editable install is found by an import hook, and is not on sys.path.
    path = os.pathsep.join([str(Path(glide.__file__).parents[1]), *sys.path])
    hosts.succeed(bare_python, "-m", "glide", "run", *program, PYTHONPATH=path)


def test_without_glide_run_the_device_finds_dependencies_on_pythonpath(host, bare_python):
    hosts.succeed(host("game"), "draws_twelve_frames", GLIDE_PYTHON=bare_python, PYTHONPATH=os.pathsep.join(sys.path))


@pytest.mark.parametrize("is_needed", [True, False])
def test_the_device_gets_the_program_s_library_path_only_if_python_needs_it(host, tmp_path, is_needed):
    python = tmp_path / "python"
    wanted = "/opt/python" if is_needed else ""
    python.write_text(f'#!/bin/sh\n[ "$LD_LIBRARY_PATH" = "{wanted}" ] && exec {sys.executable} "$@"\n')
    python.chmod(0o700)
    hosts.succeed(host("game"), "draws_twelve_frames", GLIDE_PYTHON=python, LD_LIBRARY_PATH="/opt/python")
