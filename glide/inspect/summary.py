"""What a trace holds, and how much work it is for the card."""

import json
from collections import Counter
from dataclasses import asdict, astuple, dataclass, field

import numpy as np

from glide.api import stream
from glide.api.table import calls_by_opcode
from glide.errors import TraceError
from glide.inspect.cursor import TraceCursor
from glide.inspect.queries import TraceSource, cursor_on
from glide.inspect.registers import enum_name
from glide.inspect.stepper import BusStepper, Watcher
from glide.inspect.textures import PlacementCollector, TexturePlacement
from glide.progress import Progress, ignore_progress
from glide.traces import Reached, Traffic
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, downloads, lfb_writes, triangles, writes_to
from hw.cards import CardSpec

_COUNTER_RANGE = 1 << 24


@dataclass(slots=True)
class Counts:
    """In a register trace, `calls` counts writes. Only triangles cover pixels, but clears and stores write them too."""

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
    """`frames` has the counts of the finished frames, and `rest` has those of what follows the last swap.

    `textures` counts the distinct places and shapes that triangles sampled, by size and format. `mismatches` counts
    the logged results that differ. `fault` is the message of the error that ended a bad trace early.
    """

    name: str
    format: str
    api: int | None
    title: str | None
    card: CardSpec
    screens: list[tuple[int, int]] = field(default_factory=list)
    frames: list[Counts] = field(default_factory=list)
    rest: Counts = field(default_factory=Counts)
    has_unfinished_frame: bool = False
    calls: dict[str, int] = field(default_factory=dict)
    textures: dict[str, int] = field(default_factory=dict)
    mismatches: int = 0
    fault: str | None = None

    @property
    def total(self) -> Counts:
        return sum(self.frames, self.rest)

    def to_json(self) -> str:
        return json.dumps(asdict(self) | self.card.to_stored() | {"total": asdict(self.total)})


class _WorkCounter(Watcher):
    """Counts the traffic. Pixels come from the chip's own counters, which are read before they can wrap."""

    def __init__(self, cursor: TraceCursor) -> None:
        self.counts = Counts()
        self.opcodes: Counter[int] = Counter()
        self._counts_writes = cursor.api is None
        self._draws_between_reads = max((_COUNTER_RANGE - 1) // cursor.card.max_side**2, 1)
        self._last_read = cursor.chip.state["counters"].astype(np.int64)
        self._stepper: BusStepper | None = None

    def pick(self, traffic: Traffic) -> Mask:
        accesses = traffic.accesses
        opcodes = [record.opcode for record in stream.records(traffic.calls.records) if record.opcode != stream.EXPECT]
        self.opcodes.update(opcodes)
        is_triangle, is_fill = triangles(accesses), writes_to(accesses, reg.FASTFILL_CMD)
        self.counts.calls += int(np.count_nonzero(accesses["tag"])) if self._counts_writes else len(opcodes)
        self.counts.triangles += int(is_triangle.sum())
        self.counts.clears += int(is_fill.sum())
        self.counts.lfb_writes += int(lfb_writes(accesses).sum())
        self.counts.texture_bytes += 4 * int(downloads(accesses).sum())

        # The counters are also read before any access that could zero them.
        picked: Mask = writes_to(accesses, reg.FBI_INIT0) | (accesses["kind"] == AccessKind.RESET)
        picked |= writes_to(accesses, reg.NOP_CMD) & (accesses["value"] & 1 == 1)
        picked[np.flatnonzero(is_triangle | is_fill)[:: self._draws_between_reads]] = True
        picked[:1] = True
        return picked

    def visit(self, stepper: BusStepper, access: Accesses) -> None:
        self._stepper = stepper
        self._read_counters()

    def visit_snapshot(self, stepper: BusStepper, snapshot: Snapshot, index: int) -> None:
        self._stepper = stepper
        self._read_counters()
        self._last_read = snapshot.state["counters"].astype(np.int64)

    def _read_counters(self) -> None:
        """It also zeroes them on the stepper's chip, so that it does not matter whether the trace does."""
        if not self._stepper:
            return
        chip = self._stepper.chip
        covered, chroma, depth, alpha, written = ((chip.state["counters"] - self._last_read) % _COUNTER_RANGE).tolist()
        chip.write(reg.NOP_CMD.offset, reg.NOP_CMD.encode(reset_counters=1))
        self._last_read[:] = 0
        self.counts.pixels_covered += covered
        self.counts.chroma_failures += chroma
        self.counts.depth_failures += depth
        self.counts.alpha_failures += alpha
        self.counts.pixels_written += written

    def take(self) -> Counts:
        """The counts since the last time."""
        self._read_counters()
        counts, self.counts = self.counts, Counts()
        return counts


def _shape(placement: TexturePlacement) -> str:
    largest, mipmapped = placement.levels[0], ", mip-mapped" * (len(placement.levels) > 1)
    return f"{largest.width}x{largest.height} {enum_name(reg.TexelFormat, placement.format)}{mipmapped}"


def summarize(path: TraceSource, *, on_progress: Progress = ignore_progress) -> Summary:
    """Play a trace and count. A trace that turns bad part of the way through is counted up to there."""
    with cursor_on(path, warns=False) as cursor:
        cursor.seek_frame(0)
        summary = Summary(cursor.trace.name, cursor.trace.format, cursor.api, cursor.trace.title, cursor.card)
        work, textures = _WorkCounter(cursor), PlacementCollector()
        sizes: dict[tuple[int, int], None] = {}
        try:
            while cursor.watch(work, textures) is Reached.FRAME:
                summary.frames.append(work.take())
                sizes[cursor.chip.size] = None
                on_progress(cursor.trace.progress, f"frame {cursor.frame - 1}")
        except TraceError as error:
            summary.fault = str(error)
        summary.rest, summary.has_unfinished_frame = work.take(), cursor.has_unfinished_frame
        if summary.has_unfinished_frame:
            sizes[cursor.chip.size] = None

    summary.screens, summary.mismatches = list(sizes), cursor.mismatches.count
    summary.textures = dict(Counter(map(_shape, sorted(textures.placements))).most_common())
    if summary.api:
        calls = calls_by_opcode(summary.api)
        summary.calls = {calls[opcode].name: count for opcode, count in work.opcodes.most_common()}
    return summary
