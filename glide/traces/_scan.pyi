import numpy as np
from numpy.typing import NDArray

from glide.api.stream import Bytes

def find(records: Bytes, start: int, stop: int, wanted: bytes, limit: int = -1) -> tuple[int, int]:
    """Find the first call from `start` on that is wanted, begins at or after `stop`, or follows `limit` others.

    Returns its offset, or the buffer's end if there is none, and the number of calls before it. `wanted` has a flag for
    each opcode. Raises ValueError at a record that does not fit in the buffer, as the other functions do.
    """

def count_opcodes(records: Bytes, counts: NDArray[np.int64]) -> int:
    """Add each call to the count of its opcode. Returns the number of calls."""

def find_last(records: Bytes, units: bytes, swap: int, found: NDArray[np.int64]) -> tuple[int, int]:
    """Note the last call of each opcode whose entry in `units` is not 0. Returns the numbers of calls and of swaps.

    If that entry is above 1, the call's first word picks a unit. `found[opcode, unit]` gets the call's offset, and
    the numbers of calls and of swaps before it.
    """

def find_blobs(records: Bytes, fixed_words: bytes, least: int, most: int) -> list[tuple[int, int, int]]:
    """The start, end and hash of the data of each record that has from `least` to `most` bytes of it.

    `fixed_words` says for each opcode how many words come before that data, or has 0 to pass over the record.
    Unequal data may have the same hash, by chance or by design.
    """
