from glide.api.stream import Bytes

def find(records: Bytes, start: int, stop: int, wanted: bytes) -> tuple[int, int]:
    """Find the first call from `start` on that is wanted, or that begins at or after `stop`.

    Returns its offset, or the buffer's end if there is none, and the number of calls before it. `wanted` has a flag for
    each opcode. Raises ValueError at a record that does not fit in the buffer.
    """
