"""Cuts a range of frames out of a trace, as a trace that stands alone.

The new trace opens with a snapshot of the card and the driver. Where that would be most of the file, the memory that
the frames do not need is zeroed, and the frames are played again to prove that nothing changed.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from glide.driver import Driver, Event
from glide.errors import UsageError
from glide.files import StrPath
from glide.inspect.cursor import TraceCursor
from glide.inspect.queries import TraceSource, cursor_on
from glide.inspect.survey import Survey
from glide.inspect.textures import TexturePlacement
from glide.traces import TraceWriter, Traffic, vood
from glide.traces.writer import check_extension, check_target, open_register_writer
from hw import ACCESS, Chip, Snapshot
from hw.cards import CardSpec
from hw.model import memory
from hw.model.state import ChipState

# More than this outweighs the snapshot, so it is written as it is played, and the snapshot is kept whole.
_MAX_FRAMES_IN_MEMORY = 16
_MAX_BYTES_IN_MEMORY = 64 << 20


class _Excerpt(ABC):
    """Collects what the cursor plays, as bytes. It can play those bytes again, and write them as a trace."""

    def __init__(self, card: CardSpec) -> None:
        self._card = card
        self._collected = bytearray()

    def take(self) -> bytearray:
        data, self._collected = self._collected, bytearray()
        return data

    def results(self, start: Snapshot, frames: list[bytearray], unfinished: bool) -> list[object]:
        """All that a replay from `start` shows. Either colour buffer may hold an unfinished frame."""
        with Chip(card=self._card) as chip:
            results = self._replay(chip, start, frames)
            return [*results, chip.frame("front").hashes, chip.frame("back").hashes] if unfinished else results

    @abstractmethod
    def add(self, traffic: Traffic) -> None: ...

    @abstractmethod
    def _replay(self, chip: Chip, start: Snapshot, frames: list[bytearray]) -> list[object]: ...

    @abstractmethod
    def write(self, path: StrPath, title: str, start: Snapshot | None, frames: Iterable[bytearray]) -> None: ...


class _CallExcerpt(_Excerpt):
    def __init__(self, card: CardSpec, api: int, driver_state: bytes) -> None:
        """An excerpt from frame 0 needs no snapshot."""
        super().__init__(card)
        self._api, self._driver_state = api, driver_state

    def add(self, traffic: Traffic) -> None:
        self._collected += traffic.calls.records

    def _replay(self, chip: Chip, start: Snapshot, frames: list[bytearray]) -> list[object]:
        driver = self._driver_at(chip, start)
        stops = chain.from_iterable(driver.play(frame, stop_at=Event.SWAP | Event.REPLY) for frame in frames)
        return [chip.frame().hashes if Event.SWAP in stop.events else repr(stop.reply) for stop in stops]

    def write(self, path: StrPath, title: str, start: Snapshot | None, frames: Iterable[bytearray]) -> None:
        with TraceWriter(path, self._api, title, card=self._card, live=False) as writer:
            if start:
                with Chip(card=self._card, threads=1) as chip:
                    writer.write(self._driver_at(chip, start).snapshot())
            for frame in frames:
                writer.write(frame)

    def _driver_at(self, chip: Chip, start: Snapshot) -> Driver:
        driver = Driver(self._api, chip)
        driver.restore_own_state(self._driver_state)
        chip.restore(start)
        return driver


class _RegisterExcerpt(_Excerpt):
    def add(self, traffic: Traffic) -> None:
        self._collected += traffic.accesses.tobytes()

    def _replay(self, chip: Chip, start: Snapshot, frames: list[bytearray]) -> list[object]:
        chip.restore(start)
        hashes: list[object] = []
        for frame in frames:
            chip.play(np.frombuffer(frame, ACCESS))
            hashes.append(chip.frame().hashes)
        return hashes

    def write(self, path: StrPath, title: str, start: Snapshot | None, frames: Iterable[bytearray]) -> None:
        with open_register_writer(path, self._card) as writer:
            if start:
                writer.write_snapshot(start)
            for frame in frames:
                writer.write(np.frombuffer(frame, ACCESS))


def trim(source: TraceSource, target: StrPath, frames: range) -> int:
    """Write those frames of `source`, numbered from 0 again, in the format that `target`'s extension names.

    They have the same card and mip rule, and give the same hashes and results. A range that runs to `sys.maxsize`
    ends with the trace, and so keeps what follows the last swap. Returns the number of finished frames written.
    """
    if not frames or frames.step != 1:
        raise UsageError(f"the frames to keep must be one or more in a row, not {frames}")
    with cursor_on(source) as cursor:
        check_target(cursor.trace, target)
        cursor.seek_frame(frames.start)
        _write_excerpt(cursor, target, frames.start, None if frames.stop >= sys.maxsize else frames[-1])
        return cursor.frame - frames.start


def _write_excerpt(cursor: TraceCursor, target: StrPath, first: int, last: int | None) -> None:
    start = cursor.chip.snapshot() if first or cursor.starts_from_state else None
    survey, excerpt = Survey(cursor), _new_excerpt(cursor)
    rest, head = _frames(cursor, excerpt, survey, first, last), list[bytearray]()
    for frame in rest:
        head.append(frame)
        if len(head) > _MAX_FRAMES_IN_MEMORY or sum(map(len, head)) > _MAX_BYTES_IN_MEMORY:
            break
    else:
        if start and cursor.frame == first and check_extension(target) in vood.EXTENSIONS:
            raise UsageError(
                f"{target}: frame {first} is unfinished, and in a register trace its draws could not be told from the "
                "writes that restore the buffers. Keep a finished frame too."
            )
        results = partial(excerpt.results, frames=head, unfinished=cursor.has_unfinished_frame)
        start = start and _minimized(start, survey.placements(), results)
    excerpt.write(target, _title(cursor.trace.title, first, last), start, chain(head, rest))


def _new_excerpt(cursor: TraceCursor) -> _Excerpt:
    if cursor.api is None:
        return _RegisterExcerpt(cursor.card)
    bookmark = cursor.bookmark()
    return _CallExcerpt(cursor.card, cursor.api, bookmark.driver if bookmark else b"")


def _frames(
    cursor: TraceCursor, excerpt: _Excerpt, survey: Survey, first: int, last: int | None
) -> Iterator[bytearray]:
    """Play each frame and yield its bytes. The last may be the unfinished frame."""
    while last is None or cursor.frame <= last:
        frame = cursor.frame
        for traffic in cursor.traffic(brief=True):
            excerpt.add(traffic)
            survey.add(traffic)
        if cursor.frame == frame:
            cursor.require_frames(range(first, sys.maxsize if last is None else last + 1))
            if rest := excerpt.take():
                yield rest
            return
        yield excerpt.take()


def _minimized(
    start: Snapshot, placements: set[TexturePlacement], results: Callable[[Snapshot], list[object]]
) -> Snapshot:
    """`start` with as much memory zeroed as leaves the results the same."""
    expected = results(start)
    if results(candidate := _without_other_textures(start, placements)) == expected:
        start = candidate
    for buffer in memory.buffer_words(ChipState(start)):
        if results(candidate := _without_words(start, buffer)) == expected:
            start = candidate
    return start


def _without_other_textures(start: Snapshot, placements: set[TexturePlacement]) -> Snapshot:
    smaller = replace(start, texture_memory=np.zeros(start.texture_memory.shape, np.uint8))
    sources, copies = ChipState(start).tmus, ChipState(smaller).tmus
    for placement in placements:
        source, copy = sources[placement.tmu].memory, copies[placement.tmu].memory
        for level in placement.byte_ranges():
            addresses = np.arange(level.start, level.stop) % len(source)
            copy[addresses] = source[addresses]
    return smaller


def _without_words(start: Snapshot, words: range) -> Snapshot:
    frame_memory = start.frame_memory.copy()
    frame_memory[words.start : words.stop] = 0
    return replace(start, frame_memory=frame_memory)


def _title(title: str | None, first: int, last: int | None) -> str:
    if last == first:
        frames = f"frame {first}"
    else:
        frames = f"frames from {first}" if last is None else f"frames {first} to {last}"
    return f"{title} ({frames})" if title else frames.capitalize()
