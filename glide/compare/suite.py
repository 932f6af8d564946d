"""Holding traces to their baselines."""

import os
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from threading import Event

from glide.compare import baseline
from glide.compare.comparison import compare_sides
from glide.compare.results import ONLY_A, ONLY_B, Comparison
from glide.compare.rules import Rules
from glide.compare.sides import Baseline, TraceSide, read_head
from glide.compare.table import frame_table
from glide.errors import AssetError, GlideError, UsageError, counted
from glide.files import StrPath, refuse_overwriting
from glide.traces import EXTENSIONS, ReplayedFrame, replay
from glide.traces.formats import CAPTURE_TRACE
from hw.threads import default_threads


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

    @property
    def ok(self) -> bool:
        return self.outcome in (Outcome.PASSED, Outcome.CREATED, Outcome.UPDATED)


class _Cancelled(Exception):
    """Nobody waits for this check any more."""


def baseline_path(trace: StrPath) -> Path:
    path = Path(trace)
    return Path(f"{path / CAPTURE_TRACE if path.is_dir() else path}{baseline.SUFFIX}")


def as_trace(path: Path) -> Path | None:
    """What to replay for a file that a search comes upon: itself, its capture's folder, or nothing."""
    name = path.name.lower()
    if name == CAPTURE_TRACE:
        return path.parent
    if name.startswith(".") or not name.endswith(EXTENSIONS):
        return None
    return None if path.is_file() and baseline.is_baseline(read_head(path)) else path


def find_traces(*paths: StrPath) -> list[Path]:
    """The files given, and the traces at any depth of the folders given, but for hidden ones."""
    traces = []
    for path in map(Path, paths):
        if not path.exists():
            raise UsageError(f"{path}: there is no such file or folder")
        found = list(_walk(path)) if path.is_dir() else [path]
        if not found:
            raise UsageError(f"{path}: it holds no traces: no names that end in {', '.join(EXTENSIONS)}")
        traces += found
    return list(dict.fromkeys(traces))


def _walk(root: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(root, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from filter(None, (as_trace(Path(folder, name)) for name in sorted(files)))


def check(trace: StrPath, *, update: bool = False, report: StrPath | None = None, threads: int | None = None) -> Check:
    """Replay a trace against the baseline beside it. Only `update` writes that, and only if it is wrong or missing.

    A trace whose logged results differ fails either way. `report` is a folder for a web page, should frames differ.
    """
    return _Checker(Path(trace), update, report, threads, Event()).run()


def check_all(
    traces: Iterable[StrPath], *, update: bool = False, report: StrPath | None = None, jobs: int | None = None
) -> Generator[Check, None, None]:
    """Check `jobs` traces at a time, and give the results in order. Each report has its own folder in `report`."""
    paths = list(map(Path, traces))
    jobs = max(1, min(jobs or default_threads(), len(paths)))
    threads, cancelled = max(1, default_threads() // jobs), Event()
    checkers = [
        _Checker(path, update, report and Path(report, f"{number}-{path.name}"), threads, cancelled)
        for number, path in enumerate(paths)
    ]
    # Threads are enough, since drawing and hashing both let go of the GIL.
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
    cancelled: Event

    def run(self) -> Check:
        try:
            return self._check(baseline_path(self.trace))
        except GlideError as error:
            return Check(self.trace, Outcome.BROKEN, str(error))

    def _check(self, stored: Path) -> Check:
        if not stored.exists():
            if self.update:
                return self._write(stored, Outcome.CREATED)
            return Check(self.trace, Outcome.MISSING, f"it has no baseline, {stored.name}")
        try:
            comparison, mismatch = self._compare(stored)
        except AssetError:
            if self.update:
                return self._write(stored, Outcome.UPDATED)
            raise
        if comparison.equal and not mismatch:
            return Check(self.trace, Outcome.PASSED, counted(len(comparison.frames), "frame"), comparison)
        if self.update and not mismatch:
            return self._write(stored, Outcome.UPDATED, comparison)
        if self.report and not comparison.equal:
            self._compare(stored, self.report)
        return Check(self.trace, Outcome.DIFFERENT, _changes(comparison, mismatch), comparison)

    def _compare(self, stored: Path, report: StrPath | None = None) -> tuple[Comparison, str | None]:
        with closing(TraceSide(self.trace, self.threads)) as side:
            expected = Baseline(stored, read_head(stored))
            comparison = compare_sides(expected, side, Rules(), report=report, explain=False, on_progress=self._go_on)
            return comparison, side.first_mismatch

    def _write(self, stored: Path, outcome: Outcome, comparison: Comparison | None = None) -> Check:
        refuse_overwriting(stored, self.trace)
        count = 0

        def frames() -> Iterator[ReplayedFrame]:
            nonlocal count
            for frame in replay(self.trace, threads=self.threads, unfinished=True):
                self._go_on()
                count += 1
                yield frame
            if not count:
                raise UsageError(f"{self.trace}: it draws nothing, so there is nothing to check")

        baseline.write_baseline(stored, frames())
        return Check(self.trace, outcome, _changes(comparison) if comparison else counted(count, "frame"), comparison)

    def _go_on(self, *progress: object) -> None:
        if self.cancelled.is_set():
            raise _Cancelled


def _changes(comparison: Comparison, mismatch: str | None = None) -> str:
    lines = [
        line.replace(ONLY_A, "only the baseline has it").replace(ONLY_B, "only the trace has it")
        for line in frame_table(comparison)
    ]
    return "\n".join([*lines, *([mismatch] if mismatch else [])])
