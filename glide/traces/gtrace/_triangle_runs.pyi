from collections.abc import Callable

from glide.api.stream import Bytes

class Packer:
    """Gathers whole records, with each run of triangles as one packed record."""

    packed_bytes: int
    stream_bytes: int  # The gathered records have this size when unpacked.
    def __init__(self, api: int) -> None: ...
    def add(self, records: Bytes, scrub: Callable[[Bytes], bytes] | None = None) -> None:
        """`scrub` is `Scrubber.scrub`. The result is as if the records had passed through it."""

    def take(self) -> memoryview:
        """Returns all that was gathered, which is valid until the next `add`."""

def unpack(packed: Bytes, limit: int) -> bytearray:
    """The reverse. Raises ValueError if the data is malformed, or would give more than `limit` bytes."""
