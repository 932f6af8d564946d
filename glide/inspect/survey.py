"""Counts a trace's work and finds the textures that it samples, at little more than the cost of playing it."""

from dataclasses import astuple, dataclass

import numpy as np

from glide.api.table import calls_by_opcode
from glide.inspect.cursor import TraceCursor
from glide.inspect.textures import TEXTURE_SELECTORS, TexturePlacement, placement_of, sampled_tmus
from glide.traces import Reached, Traffic, _bus_scan, _scan
from hw.cards import MAX_TMUS
from hw.model.state import ChipState, reset_snapshot

_NUMBERS = [register.offset // 4 for register in TEXTURE_SELECTORS]
_COLUMNS = np.full(256, len(_NUMBERS), np.uint32)
_COLUMNS[_NUMBERS] = range(len(_NUMBERS))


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


class Survey:
    """It starts where the cursor stands, and must be shown all of its traffic from there. That may be brief."""

    def __init__(self, cursor: TraceCursor) -> None:
        self._cursor = cursor
        self._counts, self._pixels = Counts(), cursor.chip.pixel_totals
        self._opcodes = np.zeros(max(calls_by_opcode(cursor.api or 2)) + 1, np.int64)
        self._selectors = np.zeros((1 + MAX_TMUS, len(_NUMBERS)), np.uint32)  # Those of the FBI, then of each TMU.
        self._sampled: set[bytes] = set()  # Each value that they have had at a triangle.
        self._read_selectors()

    def play_frame(self) -> Reached:
        reached = Reached.END
        for traffic in self._cursor.traffic(brief=True):
            self.add(traffic)
            reached = traffic.reached
        return reached

    def add(self, traffic: Traffic) -> None:
        accesses, counts = np.ascontiguousarray(traffic.accesses), self._counts
        words = accesses.view(np.uint32)
        triangles, fills, stores, texture_words = _bus_scan.survey(words, _COLUMNS, self._selectors, self._sampled)
        if self._cursor.api:
            counts.calls += _scan.count_opcodes(traffic.calls.records, self._opcodes)
        else:
            counts.calls += int(np.count_nonzero(accesses["tag"]))
        counts.triangles += triangles
        counts.clears += fills
        counts.lfb_writes += stores
        counts.texture_bytes += 4 * texture_words
        if traffic.snapshot:
            self._read_selectors()

    def take_counts(self) -> Counts:
        """The counts since the last time."""
        counts, before = self._counts, self._pixels
        self._counts, self._pixels = Counts(), self._cursor.chip.pixel_totals
        covered, chroma, depth, alpha, written = (now - then for now, then in zip(self._pixels, before, strict=True))
        counts.pixels_covered, counts.pixels_written = covered, written
        counts.chroma_failures, counts.depth_failures, counts.alpha_failures = chroma, depth, alpha
        return counts

    def calls_by_name(self) -> dict[str, int]:
        """The most frequent comes first."""
        calls, counts = calls_by_opcode(self._cursor.api or 2), self._opcodes.tolist()
        made = sorted((opcode for opcode in calls if counts[opcode]), key=lambda opcode: -counts[opcode])
        return {calls[opcode].name: counts[opcode] for opcode in made}

    def placements(self) -> set[TexturePlacement]:
        """The textures that triangles have sampled."""
        chip = ChipState(reset_snapshot(self._cursor.card))
        found: dict[tuple[int, bytes], TexturePlacement] = {}
        for sampled in self._sampled:
            selectors = np.frombuffer(sampled, np.uint32).reshape(self._selectors.shape)
            chip.state["fbi"][_NUMBERS], chip.state["tmu"][:, _NUMBERS] = selectors[0], selectors[1:]
            for tmu in sampled_tmus(chip):
                if (key := (tmu, selectors[1 + tmu].tobytes())) not in found:
                    found[key] = placement_of(chip.tmus[tmu])
        return set(found.values())

    def _read_selectors(self) -> None:
        state = self._cursor.chip.state
        self._selectors[0], self._selectors[1:] = state["fbi"][_NUMBERS], state["tmu"][:, _NUMBERS]
