"""Cutting a range of frames out of a trace, as a trace that stands alone.

The cut opens with a snapshot of the card and the driver. Where that would be most of the file, the memory that the
frames do not need is zeroed, and the cut is played again to prove that nothing changed.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from typing import Any, Generic, TypeVar

import numpy as np

from glide.driver import Driver, Event
from glide.errors import UsageError
from glide.files import StrPath
from glide.inspect.follow import Follower, PlayedCall, Watcher, no_such_frame, open_quietly, seek_frame
from glide.inspect.textures import Layout, LayoutWatcher
from glide.traces import CallPlayer, Player, Reached, TraceWriter
from glide.traces.registers import register_writer
from glide.traces.writer import check_target, open_sink
from hw import ACCESS, Chip, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask
from hw.model.state import RegisterFile

# A longer cut outweighs its snapshot, and is not held in memory.
_SHORT_FRAMES = 16
_SHORT_BYTES = 64 << 20

_P = TypeVar("_P", bound=Player)


class _Cut(Watcher, ABC, Generic[_P]):
    """Gathers what a player plays from now on, as bytes. It can play them again, and write them."""

    def __init__(self, player: _P) -> None:
        self._player = player
        self._gathered = bytearray()

    def take(self) -> bytearray:
        data, self._gathered = self._gathered, bytearray()
        return data

    @abstractmethod
    def outcome(self, start: Snapshot, frames: list[bytearray]) -> list[object]:
        """All that a replay from `start` shows."""

    @abstractmethod
    def write(self, path: StrPath, title: str, start: Snapshot | None, frames: Iterator[bytearray]) -> None: ...


class _CallCut(_Cut[CallPlayer]):
    def __init__(self, player: CallPlayer) -> None:
        super().__init__(player)
        self._saved = player.driver.snapshot()

    def note_calls(self, calls: list[PlayedCall]) -> None:
        self._gathered += b"".join(call.records for call in calls)

    def _driver_at(self, start: Snapshot) -> Driver:
        driver = Driver(self._player.trace.api, Chip(card=start.card, threads=1))
        driver.restore(self._saved)
        driver.chip.restore(start)
        return driver

    def outcome(self, start: Snapshot, frames: list[bytearray]) -> list[object]:
        driver = self._driver_at(start)
        stops = chain.from_iterable(driver.play(frame, stop_at=Event.SWAP | Event.REPLY) for frame in frames)
        return [driver.chip.frame().hashes if Event.SWAP in stop.events else repr(stop.reply) for stop in stops]

    def write(self, path: StrPath, title: str, start: Snapshot | None, frames: Iterator[bytearray]) -> None:
        with TraceWriter(path, self._player.trace.api, title, card=self._player.card, live=False) as writer:
            if start:
                writer.write(self._driver_at(start).snapshot())
            for frame in frames:
                writer.write(frame)


class _RegisterCut(_Cut[Player]):
    def pick(self, accesses: Accesses) -> Mask:
        self._gathered += accesses.tobytes()
        return super().pick(accesses)

    def outcome(self, start: Snapshot, frames: list[bytearray]) -> list[object]:
        chip, hashes = Chip(card=start.card, threads=1), list[object]()
        chip.restore(start)
        for frame in frames:
            chip.play(np.frombuffer(frame, ACCESS))
            hashes.append(chip.frame().hashes)
        return hashes

    def write(self, path: StrPath, title: str, start: Snapshot | None, frames: Iterator[bytearray]) -> None:
        with ExitStack() as files:
            sink = open_sink(files, path)
            writer = register_writer(sink, self._player.chip.card.tmus)
            if start:
                writer.write_snapshot(start)
            for frame in frames:
                writer.write(np.frombuffer(frame, ACCESS))
            sink.flush()


def _without_other_textures(start: Snapshot, layouts: set[Layout]) -> Snapshot:
    kept = np.zeros(start.texture_memory.shape, np.uint8)
    for layout in layouts:
        for span in layout.byte_ranges():
            addresses = np.arange(span.start, span.stop) % len(kept[layout.tmu])
            kept[layout.tmu, addresses] = start.texture_memory[layout.tmu, addresses]
    return replace(start, texture_memory=kept)


def _without_buffer(start: Snapshot, number: int) -> Snapshot:
    words = 2048 * RegisterFile(start.state["fbi"])[reg.FBI_INIT2].buffer_pages
    memory = start.frame_memory.copy()
    memory[number * words : (number + 1) * words] = 0
    return replace(start, frame_memory=memory)


def _lighten(start: Snapshot, layouts: set[Layout], outcome: Callable[[Snapshot], list[object]]) -> Snapshot:
    expected = outcome(start)

    def better(candidate: Snapshot) -> Snapshot:
        return candidate if outcome(candidate) == expected else start

    start = better(_without_other_textures(start, layouts))
    for number in range(3):
        start = better(_without_buffer(start, number))
    return start


def _frames(follower: Follower, cut: _Cut[_P], first: int, last: int | None) -> Iterator[bytearray]:
    player = follower.player
    while last is None or player.frame_number <= last:
        if follower.advance() is Reached.FRAME:
            yield cut.take()
        elif last is None and player.frame_number > first:
            return
        else:
            raise no_such_frame(player, first if last is None else last)


def _title(title: str | None, first: int, last: int | None) -> str:
    if last == first:
        frames = f"frame {first}"
    else:
        frames = f"frames from {first}" if last is None else f"frames {first} to {last}"
    return f"{title} ({frames})" if title else frames.capitalize()


def trim(source: StrPath, target: StrPath, frames: range) -> int:
    """Write those frames of `source`, numbered from 0 again, in the format that `target`'s extension names.

    They give the same hashes and results. A range that runs to `sys.maxsize` ends with the trace. Returns how many
    frames were written.
    """
    if not frames or frames.step != 1:
        raise UsageError(f"the frames to keep must be one or more in a row, not {frames}")
    first, last = frames.start, None if frames.stop >= sys.maxsize else frames[-1]
    with open_quietly(source) as player:
        check_target(player.trace, target)
        if not seek_frame(player, first):
            raise no_such_frame(player, first)

        stands_alone = first == 0 and (isinstance(player, CallPlayer) or not player.trace.state)
        start = None if stands_alone else player.chip.snapshot()
        cut: _Cut[Any] = _CallCut(player) if isinstance(player, CallPlayer) else _RegisterCut(player)
        textures = LayoutWatcher()
        rest, head = _frames(Follower(player, cut, textures), cut, first, last), list[bytearray]()
        for frame in rest:
            head.append(frame)
            if len(head) > _SHORT_FRAMES or sum(map(len, head)) > _SHORT_BYTES:
                break
        else:
            start = start and _lighten(start, textures.layouts, lambda snapshot: cut.outcome(snapshot, head))
        cut.write(target, _title(player.trace.title, first, last), start, chain(head, rest))
        return player.frame_number - first
