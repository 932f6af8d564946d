from glide.api.stream import Bytes

def pack(records: Bytes) -> bytearray:
    """Whole records, with each run of Glide 2 triangles as one packed record."""

def unpack(packed: Bytes, limit: int) -> bytearray:
    """The reverse. Raises ValueError if the data is malformed, or would give more than `limit` bytes."""
