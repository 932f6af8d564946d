import os
import subprocess
import sys

from glide.platform import system


def test_a_lock_keeps_others_out_until_its_descriptor_is_closed(tmp_path):
    first, second = system.open_folder(tmp_path), system.open_folder(tmp_path)
    assert system.try_lock(first)
    assert not system.try_lock(second, shared=True)
    os.close(first)
    assert system.try_lock(second)
    os.close(second)


def test_the_command_line_starts_without_what_only_linux_has():
    program = """
import signal, sys
import click, pathlib, socket, threading, importlib.metadata  # These choose their own side by the platform.
sys.platform = "other"
sys.modules["fcntl"] = sys.modules["resource"] = None
del signal.SIGHUP, signal.SIGQUIT
from glide.cli import main
main(["--version"])
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout.startswith("softglide"), result.stderr
