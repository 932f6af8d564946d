"""The command stream: calls as records of bytes (docs/formats/stream.md).

Arguments are given and returned as Python values, one for each C parameter:

| Kind | Value |
|---|---|
| integers, slots | `int`, converted as C would |
| F32 | `float` |
| VERTEX | the 60 bytes of a GrVertex |
| TEX_INFO, TEXTURE | `TexInfo` |
| BYTES, CURSOR, WORDS, VERTICES | bytes or any contiguous buffer, or None for a null pointer |
| POINTERS | a sequence of those, or None |
| outputs, UNUSED | None |
"""

import math
import struct
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.api.records import EXPECT as EXPECT
from glide.api.records import MAX_PAYLOAD_BYTES as MAX_PAYLOAD_BYTES
from glide.api.records import NULL_SIZE
from glide.api.schema import BLOBS, WORD_COUNTS, Call, Kind, Param
from glide.api.structures import structures
from glide.api.table import calls, calls_by_opcode

Bytes = bytes | bytearray | memoryview

HEADER = struct.Struct("<II")  # It holds the opcode, and the size of the payload that follows.

# A GrVertex as a flat list of floats. The name of each TMU's field ends in the TMU's number.
*_COMMON_FIELDS, _TMU_FIELDS = structures(2)["GrVertex"].members
VERTEX_FIELDS = (
    *(member.name for member in _COMMON_FIELDS),
    *(f"{name}{tmu}" for tmu in range(*_TMU_FIELDS.shape) for name in structures(2)["GrTmuVertex"].member_names),
)
VERTEX = np.dtype([(name, "<f4") for name in VERTEX_FIELDS])

_WORD = struct.Struct("<I")
_FLOAT = struct.Struct("<f")
_TEX_INFO = struct.Struct("<4i")
_EXPECT = struct.Struct("<III")
_NARROW = {Kind.U8: "<B", Kind.U16: "<H", Kind.I16: "<h", Kind.I32: "<i", Kind.F32: "<f"}


class StreamError(ValueError):
    """Some bytes are not a record, or a call has less data than it reads."""


class TexInfo(NamedTuple):
    small_lod: int
    large_lod: int
    aspect: int
    format: int
    data: Any = None


class Reply(NamedTuple):
    """What a call gave back: an unsigned number, a float or a string, and its outputs' bytes. Either may be None."""

    result: int | float | str | None = None
    out: bytes | None = None


class Record(NamedTuple):
    opcode: int
    payload: memoryview
    start: int
    end: int


def record(opcode: int, payload: bytes) -> bytes:
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise StreamError(f"a call cannot carry {len(payload)} bytes; the limit is {MAX_PAYLOAD_BYTES}")
    return HEADER.pack(opcode, len(payload)) + payload


def records(stream: Bytes) -> Iterator[Record]:
    """Split a buffer that holds whole records."""
    view = memoryview(stream)
    start = 0
    while start < len(view):
        if len(view) - start < HEADER.size:
            raise StreamError("the stream ends inside a record's header")
        opcode, size = HEADER.unpack_from(view, start)
        end = start + HEADER.size + size
        if size % 4 or size > MAX_PAYLOAD_BYTES:
            raise StreamError(f"a record cannot have {size} bytes")
        if end > len(view):
            raise StreamError("the stream ends inside a record")
        yield Record(opcode, view[start + HEADER.size : end], start, end)
        start = end


def encode(call: Call, args: Sequence[Any]) -> bytes:
    """One call's record. Only the driver can tell whether its data is long enough."""
    if call.opcode is None:
        raise StreamError(f"{call.name} only concerns the host, so no stream can hold it")
    if len(args) != len(call.params):
        raise StreamError(f"{call.name} takes {len(call.params)} arguments, not {len(args)}")
    fixed, blobs = [], []
    for param, value in zip(call.params, args, strict=True):
        words, blob = _encode_argument(call, param, value)
        fixed.append(words)
        if param.kind in BLOBS:
            fixed.append(_WORD.pack(NULL_SIZE if blob is None else len(blob)))
            blobs.append(_padded(blob or b""))
    return record(call.opcode, b"".join(fixed + blobs))


def decode(api: int, opcode: int, payload: Bytes) -> tuple[Call, list[Any]]:
    """The call in a record other than EXPECT, and its arguments."""
    call = calls_by_opcode(api).get(opcode)
    if call is None:
        raise StreamError(f"Glide {api} has no call with opcode {opcode}")
    at, blob_at = 0, 4 * call.fixed_words
    if len(payload) < blob_at:
        raise StreamError(f"the record of {call.name} is too short for its arguments")
    args = []
    for param in call.params:
        words = payload[at : at + 4 * WORD_COUNTS[param.kind]]
        at += len(words)
        blob = None
        if param.kind in BLOBS and (size := _WORD.unpack(words[-4:])[0]) != NULL_SIZE:
            blob = bytes(payload[blob_at : blob_at + size])
            blob_at += size + -size % 4
        args.append(_decode_argument(param, words, blob))
    if blob_at != len(payload):
        raise StreamError(f"the record of {call.name} has {len(payload)} bytes, but its arguments take {blob_at}")
    return call, args


def encode_expect(reply: Reply) -> bytes:
    """The record that makes a replay check the call before it."""
    result, out = reply
    if isinstance(result, str):
        return encode_expect(Reply(out=result.encode()))
    word = _float_bytes(result) if isinstance(result, float) else _integer_bytes(result or 0)
    fixed = _WORD.pack(result is not None) + word + _WORD.pack(NULL_SIZE if out is None else len(out))
    return record(EXPECT, fixed + _padded(out or b""))


def decode_expect(call: Call, payload: Bytes) -> Reply:
    if len(payload) < _EXPECT.size:
        raise StreamError(f"the logged result of {call.name} is cut short")
    has_result, word, size = _EXPECT.unpack_from(payload)
    out = None if size == NULL_SIZE else bytes(payload[_EXPECT.size : _EXPECT.size + size])
    if len(payload) != _EXPECT.size + (0 if out is None else size + -size % 4):
        raise StreamError(f"the logged output of {call.name} does not fill its record")
    return make_reply(call, word if has_result else None, out)


def make_reply(call: Call, word: int | None, out: bytes | None) -> Reply:
    """Give a result's 32 bits their type. A string travels as output."""
    kind = call.result and call.result.kind
    if kind is Kind.STRING:
        return Reply(None if out is None else out.decode(errors="replace"))
    if kind is Kind.F32 and word is not None:
        return Reply(_FLOAT.unpack(_WORD.pack(word))[0], out)
    return Reply(word, out)


def encode_triangles(vertices: NDArray[Any]) -> memoryview:
    """A Glide 2 grDrawTriangle for each three vertices of a `VERTEX` array, or of float32 rows of 15."""
    corners = np.ascontiguousarray(vertices).view("<u4").reshape(-1, 3 * len(VERTEX_FIELDS))
    words = np.empty((len(corners), 2 + corners.shape[1]), "<u4")
    words[:, :2] = calls(2)["grDrawTriangle"].opcode, 3 * VERTEX.itemsize
    words[:, 2:] = corners
    return words.reshape(-1).view(np.uint8).data


def _padded(blob: bytes) -> bytes:
    return blob + bytes(-len(blob) % 4)


def _integer_bytes(value: int) -> bytes:
    return _WORD.pack(value.__index__() & 0xFFFFFFFF)


def _float_bytes(value: float) -> bytes:
    try:
        return _FLOAT.pack(value)
    except OverflowError:
        return _FLOAT.pack(math.inf if value > 0 else -math.inf)


def _bytes_of(value: Any) -> bytes | None:
    return None if value is None else memoryview(value).tobytes()


def _encode_argument(call: Call, param: Param, value: Any) -> tuple[bytes, bytes | None]:
    """An argument's fixed words, without the size of its blob, and then its blob."""
    match param.kind:
        case Kind.F32:
            return _float_bytes(value), None
        case Kind.VERTEX:
            vertex = _bytes_of(value) or b""
            if len(vertex) != VERTEX.itemsize:
                raise StreamError(f"{call.name}: {param.name} has {len(vertex)} bytes, but a GrVertex has 60")
            return vertex, None
        case Kind.TEX_INFO | Kind.TEXTURE:
            return b"".join(map(_integer_bytes, value[:4])), _bytes_of(value.data)
        case Kind.POINTERS if value is None:
            return _WORD.pack(0), None
        case Kind.POINTERS:
            # No vertex is read past the end of the shortest, since all share one layout.
            vertices = [_bytes_of(vertex) or b"" for vertex in value]
            each = min(map(len, vertices), default=0)
            return _WORD.pack(each), b"".join(vertex[:each] for vertex in vertices)
        case kind if kind in BLOBS:
            return b"", _bytes_of(value)
        case kind:
            return _integer_bytes(value) if WORD_COUNTS[kind] else b"", None


def _decode_argument(param: Param, words: Bytes, blob: bytes | None) -> Any:
    match param.kind:
        case Kind.VERTEX:
            return bytes(words)
        case Kind.TEX_INFO | Kind.TEXTURE:
            return TexInfo._make((*_TEX_INFO.unpack_from(words), blob))
        case Kind.POINTERS if blob is not None:
            (each,) = _WORD.unpack_from(words)
            if blob and (each < 8 or len(blob) % each):
                raise StreamError(f"{len(blob)} bytes are not a whole number of vertices of {each} bytes, 8 at least")
            return [blob[start : start + each] for start in range(0, len(blob), each or 1)]
        case kind if kind in BLOBS:
            return blob
        case _:
            return decode_scalar(param, words) if words else None


def decode_scalar(param: Param, word: Bytes) -> Any:
    return struct.unpack_from(_NARROW.get(param.kind, "<I"), word)[0]
