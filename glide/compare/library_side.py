"""An external library as one side of a comparison."""

from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from glide.api.constants import VERSIONS
from glide.api.table import calls
from glide.compare.comparison import Comparison, compare_sides
from glide.compare.frame_data import FrameData
from glide.compare.rules import Rules
from glide.compare.sides import Side, TraceSide
from glide.errors import LibraryError, UsageError
from glide.external.player import LibraryPlayer
from glide.files import StrPath
from glide.inspect import TraceCursor
from glide.progress import Progress, ignore_progress
from glide.text import counted

ALL_RESULTS = "all"
_NOTES_KEPT = 10


@dataclass(frozen=True)
class LibraryRules:
    """What a library is held to. `path` is its file, or a folder that has one for each version of Glide.

    `ignore_results` names the calls that may give other results than the trace logged, or has "all".
    """

    path: StrPath
    rules: Rules = field(default_factory=Rules)
    ignore_results: Collection[str] = ()
    timeout: int | None = None

    def __post_init__(self) -> None:
        known = {ALL_RESULTS, *(name for api in VERSIONS for name in calls(api))}
        if unknown := [name for name in self.ignore_results if name not in known]:
            raise UsageError(f"results can be ignored for a Glide call or for {ALL_RESULTS}, not for {unknown[0]!r}")
        if not Path(self.path).exists():
            raise UsageError(f"{self.path}: there is no such library")


@dataclass
class _Differences:
    count: int
    first: str


class LibrarySide(Side):
    keeps_unfinished = True

    def __init__(self, trace: StrPath, library: LibraryRules, threads: int | None) -> None:
        self._ignored = library.ignore_results
        self._differences: dict[str, _Differences] = {}
        self._notes: list[str] = []
        self._failure: str | None = None
        self._player = LibraryPlayer(
            trace,
            library.path,
            on_difference=self._add_difference,
            on_note=self._notes.append,
            threads=threads,
            timeout=library.timeout,
            reads_aux="aux" in library.rules.buffers,
        )
        super().__init__(str(self._player.library.path), "Glide library")

    def frames(self, wanted: range) -> Iterator[FrameData]:
        try:
            yield from (FrameData.of(each) for each in self._player.frames(unfinished=True) if each.number in wanted)
        except LibraryError as error:
            self._failure = str(error)

    def problems(self, wanted: range) -> Iterator[str]:
        if self._failure:
            yield self._failure
        for call, differences in self._differences.items():
            if not self._is_ignored(call):
                yield differences.first + f" (and {differences.count - 1:,} more of {call})" * (differences.count > 1)

    def notes(self) -> Iterator[str]:
        if ignored := {call: each.count for call, each in self._differences.items() if self._is_ignored(call)}:
            yield f"Ignored, as asked: {counted(sum(ignored.values()), 'result')} of {', '.join(ignored)}."
        yield from self._notes[:_NOTES_KEPT]
        if len(self._notes) > _NOTES_KEPT:
            yield f"There are {len(self._notes) - _NOTES_KEPT:,} more notes, which glide replay --library shows."

    def close(self) -> None:
        self._player.close()

    def _is_ignored(self, call: str) -> bool:
        return call in self._ignored or ALL_RESULTS in self._ignored

    def _add_difference(self, call: str, message: str) -> None:
        self._differences.setdefault(call, _Differences(0, message)).count += 1


def compare_library(
    trace: StrPath,
    library: LibraryRules,
    *,
    report: StrPath | None = None,
    threads: int | None = None,
    on_progress: Progress = ignore_progress,
) -> Comparison:
    """Compare our frames of a trace, as A, with those that a library draws, as B."""
    # No call reads a library's gamma table, so its display would only repeat its colour buffer.
    buffers = dict.fromkeys("color" if name == "display" else name for name in library.rules.buffers)
    with (
        closing(LibrarySide(trace, library, threads)) as theirs,
        closing(TraceSide(TraceCursor(trace, threads=threads))) as ours,
    ):
        rules = replace(library.rules, buffers=tuple(buffers))
        return compare_sides(ours, theirs, rules, report=report, on_progress=on_progress)
