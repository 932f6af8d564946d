"""The JSON form of each kind of parameter and result in a call log."""

import math
import struct
from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import astuple

from glide.api.schema import OUTPUTS, SCALARS, SLOTS, Call, Kind
from glide.api.stream import VERTEX_FIELDS, StreamError, TexInfo

FORMAT = "glide-calls"
VERSION = 2
END_MARK = "endOfRecording"  # The "call" on the last line of a recording.

MAX_LINE_BYTES = 96 << 20  # This has room for the largest record in base64.
MAX_LINE_VALUES = 1 << 20
MAX_BLANK_LINES = 1 << 16

Float = float | Literal["nan", "inf", "-inf"]
Integer = int | bool

Vertex = msgspec.defstruct(
    "Vertex", [(name, Float, 0.0) for name in VERTEX_FIELDS], forbid_unknown_fields=True, gc=False
)

_VERTEX = struct.Struct(f"<{len(VERTEX_FIELDS)}f")
_VERTEX_BITS = struct.Struct(f"<{len(VERTEX_FIELDS)}I")
_FLOAT, _WORD = struct.Struct("<f"), struct.Struct("<I")


class LoggedTexInfo(msgspec.Struct, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    small_lod: int
    large_lod: int
    aspect: int
    format: int
    data: bytes | None = None


class Form(NamedTuple):
    """A value's JSON type, and the functions from that to the stream codec's value and back."""

    json_type: Any
    read: Callable[[Any], Any]
    write: Callable[[Any], Any]


def check_line_size(size: int, commas: int) -> None:
    """Values are counted by their commas, before the parser spends a hundred bytes on each."""
    if size > MAX_LINE_BYTES:
        raise StreamError(f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
    if commas > MAX_LINE_VALUES:
        raise StreamError(f"the line has more than the limit of {MAX_LINE_VALUES} values")


def read_vertex(vertex: msgspec.Struct) -> bytes:
    try:
        return _VERTEX.pack(*astuple(vertex))
    except (struct.error, OverflowError):  # A field is "nan" or the like, or rounds to an infinity.
        with np.errstate(over="ignore"):
            return np.array([float(field) for field in astuple(vertex)]).astype("<f4").tobytes()


@lru_cache(4096)
def _write_vertex(vertex: bytes) -> dict[str, float | str]:
    return {name: _number(bits) for name, bits in zip(VERTEX_FIELDS, _VERTEX_BITS.unpack(vertex), strict=True) if bits}


def _write_vertices(data: bytes) -> list[dict[str, float | str]]:
    whole = len(data) - len(data) % _VERTEX.size
    return [_write_vertex(data[start : start + _VERTEX.size]) for start in range(0, whole, _VERTEX.size)]


def _write_float(value: float) -> float | str:
    return _number(_WORD.unpack(_FLOAT.pack(value))[0])


@lru_cache(16384)
def _number(bits: int) -> float | str:
    """The number with the fewest digits that gives these float32 bits back."""
    exact: float = _FLOAT.unpack(_WORD.pack(bits))[0]
    if not math.isfinite(exact):
        return str(exact)
    if bits == 0 or (exact.is_integer() and 0 < abs(exact) < 1 << 24):
        return int(exact)
    short = float(str(np.float32(exact)))
    # A reader rounds twice, through a double, and for a very few numbers that lands on the neighbour.
    return short if _FLOAT.pack(short) == _WORD.pack(bits) else exact


def _read_words(words: Sequence[int]) -> bytes:
    return array("I", [word & 0xFFFFFFFF for word in words]).tobytes()


def _write_words(data: bytes) -> list[int]:
    return array("I", data[: len(data) & ~3]).tolist()


def _same(value: Any) -> Any:
    return value


def _or_null(json_type: Any, read: Callable[[Any], Any] = _same, write: Callable[[Any], Any] = _same) -> Form:
    return Form(
        json_type | None,
        lambda value: None if value is None else read(value),
        lambda value: None if value is None else write(value),
    )


_WORDS = _or_null(list[int], _read_words, _write_words)
_BASE64 = _or_null(bytes)

FORMS = {
    **dict.fromkeys(SCALARS | SLOTS, Form(Integer, _same, _same)),
    **dict.fromkeys(OUTPUTS, Form(None, _same, _same)),
    **dict.fromkeys([Kind.BYTES, Kind.CURSOR], _BASE64),
    **dict.fromkeys(
        [Kind.TEX_INFO, Kind.TEXTURE],
        Form(LoggedTexInfo, lambda info: TexInfo(*astuple(info)), lambda info: LoggedTexInfo(*info)),
    ),
    Kind.HANDLE: Form(Integer, _same, lambda handle: -1 if handle == 0xFFFFFFFF else handle),
    Kind.F32: Form(Float, float, _write_float),
    Kind.VERTEX: Form(Vertex, read_vertex, _write_vertex),
    Kind.VERTICES: _or_null(list[Vertex], lambda vertices: b"".join(map(read_vertex, vertices)), _write_vertices),  # type: ignore[valid-type]
    Kind.WORDS: _WORDS,
    Kind.POINTERS: _or_null(list[bytes]),
    Kind.UNUSED: Form(int | str | None, _same, _same),
}


def result_form(call: Call) -> Form:
    if call.result is None:
        return Form(None, _same, _same)
    if call.result.kind is Kind.F32:  # It keeps every digit, so a reader may compare it as a double.
        return _or_null(Float, float, lambda value: value if math.isfinite(value) else str(value))
    return _or_null(str if call.result.kind is Kind.STRING else Integer)


def out_form(call: Call) -> Form:
    if not call.outputs:
        return Form(None, _same, _same)
    return _BASE64 if call.outputs[0].kind is Kind.OUT_BYTES else _WORDS
