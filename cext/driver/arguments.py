"""The structures through which a call gets its arguments from a record."""

from .c import Struct, array_ptr, i64, text, u8, u32


class Blob(Struct):
    """The data behind a pointer argument."""

    data: array_ptr[u8]
    size: u32
    name: text


class Payload(Struct):
    """The bytes of a record after its header, and how many of them the arguments so far have taken."""

    data: array_ptr[u8]
    size: i64
    used: i64


class RecordSpan(Struct):
    """The offsets at which a record starts and ends in a buffer."""

    start: i64
    end: i64


class TexInfo(Struct):
    small: u32
    large: u32
    aspect: u32
    format: u32
