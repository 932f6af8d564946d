"""Which textures are where in one TMU's memory."""

from bisect import bisect
from collections import OrderedDict
from collections.abc import Hashable

Span = tuple[int, int]
"""A start address, and the address after the end."""


class TextureMemory:
    """Places blocks at the lowest address that fits, and evicts the least recently used when none does.

    Each block starts at a multiple of `alignment`, and none lies across a multiple of `bank_bytes`.
    """

    def __init__(self, size: int, bank_bytes: int, alignment: int) -> None:
        self._bank_bytes, self._alignment = bank_bytes, alignment
        self._usable: list[Span] = [(start, min(start + bank_bytes, size)) for start in range(0, size, bank_bytes)]
        self._free = list(self._usable)
        self._blocks: OrderedDict[Hashable, Span] = OrderedDict()

    def find(self, key: Hashable) -> int | None:
        """The address of a block that is still in memory. Asking counts as using it."""
        span = self._blocks.get(key)
        if span is None:
            return None
        self._blocks.move_to_end(key)
        return span[0]

    def place(self, key: Hashable, size: int) -> int | None:
        """The address for a new block. Returns None, and evicts nothing, if it would not fit in empty memory."""
        size += -size % self._alignment
        index = next((index for index, (start, end) in enumerate(self._free) if end - start >= size), None)
        if index is None and not any(end - start >= size for start, end in self._usable):
            return None
        while index is None:
            joined = self._release(self._blocks.popitem(last=False)[1])
            if self._free[joined][1] - self._free[joined][0] >= size:
                index = joined
        start, end = self._free[index]
        self._free[index : index + 1] = [(start + size, end)] if start + size < end else []
        self._blocks[key] = (start, start + size)
        return start

    def evict_all(self) -> None:
        self._blocks, self._free = OrderedDict(), list(self._usable)

    def reserve(self, start: int, end: int) -> None:
        """Give up addresses that the program uses itself, for good, and evict whatever is there."""
        start, end = start - start % self._alignment, end + -end % self._alignment
        for key in [key for key, span in self._blocks.items() if span[0] < end and start < span[1]]:
            self._release(self._blocks.pop(key))
        self._free = _without(self._free, start, end)
        self._usable = _without(self._usable, start, end)

    def _release(self, span: Span) -> int:
        """Free a span, joined with its free neighbours in the same bank. Returns its place in the list."""
        start, end = span
        first = last = bisect(self._free, span)
        if first > 0 and self._free[first - 1][1] == start and start % self._bank_bytes:
            first -= 1
            start = self._free[first][0]
        if last < len(self._free) and self._free[last][0] == end and end % self._bank_bytes:
            end = self._free[last][1]
            last += 1
        self._free[first:last] = [(start, end)]
        return first


def _without(spans: list[Span], start: int, end: int) -> list[Span]:
    pieces = (piece for low, high in spans for piece in ((low, min(high, start)), (max(low, end), high)))
    return [(low, high) for low, high in pieces if low < high]
