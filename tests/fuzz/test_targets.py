"""Keeps the targets in working order, with no fuzzer, and holds what they have found."""

import itertools
import os
import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from driver.program import record
from fuzz import channel
from fuzz.targets import TARGETS

OPENING = record(2, "grGlideInit") + record(2, "grSstWinOpen", 0, 7, 0, 0, 0, 2, 1)


@pytest.fixture(autouse=True)
def scratch(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", [name for name in TARGETS if name != "channel"])
def test_a_target_takes_its_seeds(name):
    target = TARGETS[name]
    seeds = list(itertools.islice(target.seeds(), 2))
    assert seeds
    for seed in seeds:
        target.run(seed)
        if target.mutate:
            target.run(target.mutate(seed, random.Random(0)))


def test_a_device_whose_channel_is_overwritten_says_so_and_ends():
    turns = {
        "": channel.turn(OPENING, question=(1, 0, 0, 0, 0, 0xFFFFFFFF)),
        "the stream ends inside a record": channel.turn(OPENING, complete=-4),
        "a record cannot have 3 bytes": channel.turn(struct.pack("<2I", 5, 3)),
        "the ring cannot hold 1073741824 bytes": channel.turn(b"", complete=1 << 30),
        "a record has no end": b"".join(channel.turn(b"", overflow=n << 21) for n in range(40)),
    }
    program = "from fuzz.channel import serve\nfor line in open(0): print(serve(bytes.fromhex(line)).strip())"
    said = subprocess.run(
        [sys.executable, "-c", program],
        input="\n".join((bytes(5) + turn).hex() for turn in turns.values()),
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert [line.rpartition(": ")[2] for line in said.stdout.splitlines()] == list(turns), said.stderr
