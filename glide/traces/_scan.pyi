from glide.api.stream import Bytes

def find(records: Bytes, start: int, stop: int, wanted: bytes) -> tuple[int, int]:
    """Where the first call from `start` begins that is wanted or lies at `stop` or later, and the calls passed over.

    `wanted` has a flag for each opcode. With no such call the place is the buffer's end. Raises ValueError at a
    record that does not fit in the buffer.
    """
