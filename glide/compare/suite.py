"""Checks traces against their baselines, and external libraries against our frames."""

import re
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from glide.compare.baseline import write_baseline
from glide.compare.comparison import Comparison, compare_sides
from glide.compare.discovery import baseline_path
from glide.compare.explanations import explanations
from glide.compare.rules import Rules
from glide.compare.sides import Baseline, TraceSide
from glide.compare.table import frame_table
from glide.compare.text import verdict
from glide.errors import AssetError, GlideError, MismatchError, UsageError
from glide.files import StrPath, refuse_overwriting
from glide.inspect import TraceCursor
from glide.inspect.cursor import refuse_pipe
from glide.text import counted
from glide.traces import Player, ReplayedFrame, open_player
from hw.threads import default_threads

if TYPE_CHECKING:
    from glide.compare.library_side import LibraryRules


class Outcome(Enum):
    PASSED = "passed"
    CREATED = "created"
    UPDATED = "updated"
    DIFFERENT = "different"
    MISSING = "missing"
    BROKEN = "broken"


@dataclass(frozen=True)
class Check:
    """`detail` is for a person. There is a `comparison` if the trace and a baseline could both be read."""

    trace: Path
    outcome: Outcome
    detail: str
    comparison: Comparison | None = None
    update_would_help: bool = False

    @property
    def ok(self) -> bool:
        return self.outcome in (Outcome.PASSED, Outcome.CREATED, Outcome.UPDATED)


class _Cancelled(Exception):
    """Nobody waits for this check any more."""


def check(
    trace: StrPath,
    *,
    update: bool = False,
    report: StrPath | None = None,
    threads: int | None = None,
    library: "LibraryRules | None" = None,
) -> Check:
    """Replay a trace against the baseline beside it. Only `update` writes that, and only if it is wrong or missing.

    A trace whose logged results differ fails either way. `report` is a folder for a web page, should frames differ.
    With a `library`, that must draw our frames. The trace then needs no baseline, but must agree with one that it has.
    """
    return _Checker(Path(trace), update, report, threads, library, Event()).run()


def check_all(
    traces: Iterable[StrPath],
    *,
    update: bool = False,
    report: StrPath | None = None,
    jobs: int | None = None,
    library: "LibraryRules | None" = None,
) -> Generator[Check, None, None]:
    """Check `jobs` traces at a time, and give the results in order. Each report has its own folder in `report`.

    A `library` plays one trace at a time by default, since it may need the screen or a card to itself.
    """
    paths = list(map(Path, traces))
    jobs = max(1, min(jobs or (1 if library else default_threads()), len(paths)))
    threads, cancelled = max(1, default_threads() // jobs), Event()
    checkers = [
        _Checker(path, update, report and Path(report, f"{number}-{path.name}"), threads, library, cancelled)
        for number, path in enumerate(paths)
    ]
    # Threads are enough, since drawing and hashing both release the GIL.
    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(_Checker.run, checkers)
        finally:
            cancelled.set()


@dataclass
class _Checker:
    trace: Path
    update: bool
    report: StrPath | None
    threads: int | None
    library: "LibraryRules | None"
    cancelled: Event

    def __post_init__(self) -> None:
        if self.update and self.library:
            raise UsageError("a baseline holds our own frames, so it cannot be updated while a library is checked")

    def run(self) -> Check:
        try:
            stored = baseline_path(self.trace)
            if self.library and self.trace.exists() and not stored.exists():
                return self._check_library(self.library)
            own = self._check(stored)
            return self._check_library(self.library) if self.library and own.ok else own
        except MismatchError as error:
            return Check(self.trace, Outcome.DIFFERENT, f"A logged result differs: {error}")
        except GlideError as error:
            return Check(self.trace, Outcome.BROKEN, str(error))

    def _check(self, stored: Path) -> Check:
        refuse_pipe(self.trace)
        if not self.trace.exists():
            if stored.exists():
                return Check(self.trace, Outcome.MISSING, f"the trace is gone. Restore it, or delete {stored.name}")
            cause = "it is a broken link" if self.trace.is_symlink() else "there is no such file"
            return Check(self.trace, Outcome.BROKEN, f"{self.trace}: {cause}")
        if not stored.exists():
            if self.update:
                return self._write(stored, Outcome.CREATED)
            return Check(self.trace, Outcome.MISSING, f"it has no baseline, {stored.name}", update_would_help=True)
        try:
            expected = Baseline(stored)
        except AssetError:
            if self.update:
                return self._write(stored, Outcome.UPDATED)
            raise
        comparison, has_mismatch = self._compare(expected)
        if comparison.equal:
            detail = "\n".join([counted(len(comparison.frames), "frame"), *_naming_the_sides(comparison.notes)])
            return Check(self.trace, Outcome.PASSED, detail, comparison)
        if self.update and not has_mismatch:
            return self._write(stored, Outcome.UPDATED, comparison)
        if self.report and comparison.different:
            self._compare(expected, self.report)
        return Check(self.trace, Outcome.DIFFERENT, _changes(comparison), comparison, not has_mismatch)

    def _check_library(self, library: "LibraryRules") -> Check:
        from glide.compare.library_side import compare_library

        refuse_pipe(self.trace)
        comparison = compare_library(
            self.trace, library, report=self.report, threads=self.threads, on_progress=self._stop_if_cancelled
        )
        if comparison.equal:
            detail = "\n".join([verdict(comparison).removeprefix("Equal: ").removesuffix("."), *comparison.notes])
            return Check(self.trace, Outcome.PASSED, detail, comparison)
        lines = [*frame_table(comparison), *(line for paragraph in explanations(comparison) for line in paragraph)]
        return Check(
            self.trace, Outcome.DIFFERENT, "\n".join(["A is softglide, and B the library.", *lines]), comparison
        )

    def _compare(self, expected: Baseline, report: StrPath | None = None) -> tuple[Comparison, bool]:
        """Returns the comparison, and whether a logged result differs."""
        with closing(TraceSide(TraceCursor(self.trace, threads=self.threads, bookmarks=False))) as side:
            comparison = compare_sides(
                expected, side, Rules(), report=report, explain=False, on_progress=self._stop_if_cancelled
            )
            if expected.card not in (None, side.card):
                comparison.equal = False
                comparison.problems.append(f"The baseline is for {expected.card}, but the trace is for {side.card}.")
            return comparison, bool(side.cursor.mismatches.count)

    def _write(self, stored: Path, outcome: Outcome, comparison: Comparison | None = None) -> Check:
        refuse_overwriting(stored, self.trace)
        with open_player(self.trace, threads=self.threads) as player:
            write_baseline(stored, self._frames(player), player.card)
            count = player.frame_number + player.has_unfinished_frame
        return Check(
            self.trace, outcome, _changes(comparison) if comparison is not None else counted(count, "frame"), comparison
        )

    def _frames(self, player: Player) -> Iterator[ReplayedFrame]:
        for frame in player.frames(unfinished=True):
            self._stop_if_cancelled()
            yield frame
        if not player.frame_number and not player.has_unfinished_frame:
            raise UsageError(f"{self.trace}: it draws nothing, so there is nothing to check")

    def _stop_if_cancelled(self, *progress: object) -> None:
        if self.cancelled.is_set():
            raise _Cancelled


def _changes(comparison: Comparison) -> str:
    return "\n".join([*_naming_the_sides(frame_table(comparison)), *comparison.problems])


def _naming_the_sides(lines: Iterable[str]) -> list[str]:
    """A comparison calls the baseline A, and the trace B."""
    names = {"A": "the baseline", "B": "the trace"}
    return [re.sub(r"\b[AB]\b", lambda letter: names[letter[0]], line) for line in lines]
