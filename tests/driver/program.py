"""A Glide program that makes one call at a time."""

import zlib

import numpy as np

from glide.api import stream
from glide.api.constants import Resolution
from glide.api.table import calls
from glide.driver import Driver, Event
from hw import Chip

EVERY_EVENT = ~Event.NONE


def vertex(x, y, **fields):
    return np.array([{"x": x, "y": y, **fields}.get(name, 0) for name in stream.VERTEX_FIELDS], "<f4").tobytes()


def floats(*values):
    return np.array(values, "<f4").tobytes()


def record(api, name, *args):
    return stream.encode(calls(api)[name], args)


class Program:
    """`program.grCall(...)` runs that call, and gives the driver's `Stop`."""

    def __init__(self, api=2, *, card=None, strict=False, opened=True):
        self.chip = Chip(card=card, threads=1)
        self.driver = Driver(api, self.chip, strict=strict)
        if opened:
            self.grGlideInit()
            self.open()

    def __getattr__(self, name):
        return lambda *args: self.driver.run(record(self.driver.api, name, *args), stop_at=EVERY_EVENT)

    def open(self, resolution=Resolution.RESOLUTION_512x256):
        return self.grSstWinOpen(0, resolution, 0, 0, 0, 2, 1)

    def register(self, register, tmu=None):
        state = self.chip.state
        return int((state["fbi"] if tmu is None else state["tmu"][tmu])[register.offset // 4])

    def writes_of(self, name, *args):
        """The call's stop, and the bus accesses that it made."""
        self.chip.start_tap()
        stop = getattr(self, name)(*args)
        accesses = self.chip.drain_tap()
        self.chip.stop_tap()
        return stop, accesses


def words(stop):
    return np.frombuffer(stop.reply.out or b"", "<u4").tolist()


def outcome_of(driver, records):
    """Run records, and give all that a program or a viewer could notice: events, replies, frames and counters."""
    noticed = []
    for stop in driver.play(records, stop_at=EVERY_EVENT):
        noticed.append((stop.call.name, stop.events, repr(stop.reply)))
        if Event.SWAP in stop.events:
            noticed.append(driver.chip.frame().hashes)
    return noticed, driver.chip.state.tobytes(), [zlib.crc32(part) for part in driver.chip.snapshot().parts()]
