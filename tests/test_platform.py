import os
import subprocess
import sys

import pytest

from glide.platform import system


def test_a_lock_keeps_others_out_until_its_descriptor_is_closed(tmp_path):
    first, second = system.open_folder(tmp_path), system.open_folder(tmp_path)
    assert system.try_lock(first)
    assert not system.try_lock(second, shared=True)
    os.close(first)
    assert system.try_lock(second)
    os.close(second)


@pytest.mark.skipif(sys.platform == "win32", reason="macOS has the POSIX modules")
def test_the_command_line_starts_on_macos_without_what_only_linux_has():
    program = """
import sys
import click, pathlib, socket, threading, importlib.metadata  # These choose their own side by the platform.
sys.platform = "darwin"
sys.modules["glide.platform.linux"] = None
from glide.cli import main
main(["--version"])
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout.startswith("softglide"), result.stderr
