"""Compares the two sides in the background, by the rules of `glide compare`, to mark the frames that differ."""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing

from glide.compare.pairs import Pair, pair_by_number, pair_with_lone_picture
from glide.compare.rules import Rules
from glide.compare.sides import LonePicture, Side
from glide.inspector.background import Foreground, Job

_EVERY_FRAME = range(sys.maxsize)


class Differences(Job):
    """`frames` has A's number for each frame that differs. All frames before `compared` have been compared."""

    def __init__(
        self, open_a: Callable[[], Side], open_b: Callable[[], Side], offset: int, foreground: Foreground
    ) -> None:
        super().__init__(foreground)
        self.frames: list[int] = []
        self.compared = 0
        self.notes: list[str] = []
        self._open_a, self._open_b, self._offset = open_a, open_b, offset

    def steps(self) -> Generator[None]:
        with closing(self._open_a()) as a, closing(self._open_b()) as b:
            wanted = _EVERY_FRAME[max(self._offset, 0) :]
            for pair in self._pairs(a, b, wanted):
                if not pair.result.equal:
                    self.frames.append(pair.result.frame)
                self.compared = pair.result.frame + 1
                self.notes += [note for note in pair.notes if note not in self.notes]
                yield
            self.problems += [*a.problems(wanted), *b.problems(_EVERY_FRAME)]
            self.notes += b.notes()
            if not self.compared:
                self.problems.append(f"{a.name} and {b.name} have no frame to compare")

    def _pairs(self, a: Side, b: Side, wanted: range) -> Iterator[Pair]:
        if not isinstance(b, LonePicture):
            yield from pair_by_number(a, b, wanted, self._offset, Rules(), self.notes)
        elif pair := pair_with_lone_picture(a, b, wanted, Rules()):
            yield pair
