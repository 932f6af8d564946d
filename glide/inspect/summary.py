"""What a trace holds, and how much work it is for the card."""

from collections import Counter
from dataclasses import astuple, dataclass, field

import numpy as np

from glide.api.table import calls_by_opcode
from glide.errors import TraceError
from glide.files import StrPath
from glide.inspect.follow import Follower, PlayedCall, Watcher, open_quietly
from glide.inspect.registers import enum_name
from glide.inspect.textures import Layout, LayoutWatcher
from glide.progress import Progress, ignore_progress
from glide.traces import CallTrace, Reached
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, downloads, lfb_writes, triangles, writes_to

# The chip's counters have 24 bits: room for this many draws of the largest screen.
_DRAWS_BETWEEN_READS = 16


@dataclass(slots=True)
class Counts:
    """`calls` are a register trace's writes. Only triangles cover pixels, but clears and LFB stores write them too."""

    calls: int = 0
    triangles: int = 0
    clears: int = 0
    lfb_writes: int = 0
    texture_bytes: int = 0
    pixels_covered: int = 0
    chroma_failures: int = 0
    depth_failures: int = 0
    alpha_failures: int = 0
    pixels_written: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass
class Summary:
    """`frames` are the finished ones, and `rest` is what follows the last swap.

    `textures` counts the distinct places and shapes that triangles sampled, by size and format.
    `fault` is the message of the error that ended a bad trace early.
    """

    name: str
    format: str
    api: int | None
    title: str | None
    screens: list[tuple[int, int]] = field(default_factory=list)
    frames: list[Counts] = field(default_factory=list)
    rest: Counts = field(default_factory=Counts)
    has_unfinished_frame: bool = False
    calls: dict[str, int] = field(default_factory=dict)
    textures: dict[str, int] = field(default_factory=dict)
    fault: str | None = None

    @property
    def total(self) -> Counts:
        return sum(self.frames, self.rest)


class _Tally(Watcher):
    def __init__(self, counts_writes: bool) -> None:
        self.counts = Counts()
        self.opcodes: Counter[int] = Counter()
        self._counts_writes = counts_writes
        self._last_read = np.zeros(5, np.int64)

    def note_calls(self, calls: list[PlayedCall]) -> None:
        self.counts.calls += len(calls)
        self.opcodes.update(call.opcode for call in calls)

    def pick(self, accesses: Accesses) -> Mask:
        is_triangle, is_fill = triangles(accesses), writes_to(accesses, reg.FASTFILL_CMD)
        self.counts.calls += self._counts_writes * int(np.count_nonzero(accesses["tag"]))
        self.counts.triangles += int(is_triangle.sum())
        self.counts.clears += int(is_fill.sum())
        self.counts.lfb_writes += int(lfb_writes(accesses).sum())
        self.counts.texture_bytes += 4 * int(downloads(accesses).sum())

        # The counters are read before they can wrap, and before the trace can zero them.
        picked: Mask = writes_to(accesses, reg.FBI_INIT0) | (accesses["kind"] == AccessKind.RESET)
        picked |= writes_to(accesses, reg.NOP_CMD) & (accesses["value"] & 1 == 1)
        picked[np.flatnonzero(is_triangle | is_fill)[::_DRAWS_BETWEEN_READS]] = True
        picked[:1] = True
        return picked

    def visit(self, follower: Follower, access: Accesses) -> None:
        self.read_counters(follower)

    def note_restore(self, follower: Follower, snapshot: Snapshot, index: int) -> None:
        self.read_counters(follower)
        self._last_read = snapshot.state["counters"].astype(np.int64)

    def read_counters(self, follower: Follower) -> None:
        """Zeroes them too, so that it does not matter when the trace does."""
        covered, chroma, depth, alpha, written = ((follower.card.state["counters"] - self._last_read) % 2**24).tolist()
        follower.card.write(reg.NOP_CMD.offset, reg.NOP_CMD.encode(reset_counters=1))
        self._last_read = np.zeros(5, np.int64)
        self.counts.pixels_covered += covered
        self.counts.chroma_failures += chroma
        self.counts.depth_failures += depth
        self.counts.alpha_failures += alpha
        self.counts.pixels_written += written

    def take(self, follower: Follower) -> Counts:
        self.read_counters(follower)
        counts, self.counts = self.counts, Counts()
        return counts


def _shape(layout: Layout) -> str:
    largest, mipmapped = layout.levels[0], ", mip-mapped" * (len(layout.levels) > 1)
    return f"{largest.width}x{largest.height} {enum_name(reg.TexelFormat, layout.format)}{mipmapped}"


def summarize(path: StrPath, *, on_progress: Progress = ignore_progress) -> Summary:
    """Play a trace and count. A trace that turns bad part of the way through is counted up to there."""
    with open_quietly(path) as player:
        trace = player.trace
        api = trace.api if isinstance(trace, CallTrace) else None
        summary = Summary(trace.name, trace.format, api, trace.title)
        tally, textures = _Tally(counts_writes=api is None), LayoutWatcher()
        follower = Follower(player, tally, textures)
        sizes: dict[tuple[int, int], None] = {}
        try:
            while follower.advance() is Reached.FRAME:
                summary.frames.append(tally.take(follower))
                sizes[player.chip.size] = None
                on_progress(trace.progress, f"frame {follower.frame}")
        except TraceError as error:
            summary.fault = str(error)
        summary.rest, summary.has_unfinished_frame = tally.take(follower), player.has_unfinished_frame
        if summary.has_unfinished_frame:
            sizes[player.chip.size] = None

    summary.screens = list(sizes)
    summary.textures = dict(Counter(map(_shape, sorted(textures.layouts))).most_common())
    if api:
        summary.calls = {calls_by_opcode(api)[opcode].name: count for opcode, count in tally.opcodes.most_common()}
    return summary
