"""Checking a call's Python arguments, and packing them as a record.

Only types and the ranges of C types are checked here. The driver knows which values make sense.
"""

import ctypes
import operator
import struct
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import cache, partial
from typing import Any, SupportsBytes, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from glide.api import constants as gr
from glide.api import stream, table
from glide.api.schema import BLOBS, WORD_COUNTS, Call, Element, Kind, Param, Role
from glide.card.arrays import as_integers, as_numbers, describe
from glide.card.calls.generated_structures import GrVertex
from glide.card.calls.structures import GrTexInfo, GrTexInfo3
from glide.card.geometry import as_vertex_rows
from glide.errors import UsageError

Vertex: TypeAlias = GrVertex | np.void | ArrayLike
"""A `GrVertex`, an element of a `VERTEX` array, or 15 numbers."""
Vertices: TypeAlias = Sequence[GrVertex] | ctypes.Array[GrVertex] | ArrayLike
TexInfo: TypeAlias = GrTexInfo | GrTexInfo3
Data: TypeAlias = bytes | bytearray | memoryview | SupportsBytes | ctypes.Structure | ArrayLike
"""What C passes by pointer. A list will do wherever its elements' type is known."""

Converter = Callable[[Any], Any]

_RANGES = {
    Kind.I32: range(-(1 << 31), 1 << 31),
    Kind.U8: range(1 << 8),
    Kind.U16: range(1 << 16),
    Kind.I16: range(-(1 << 15), 1 << 15),
}
_NUMBERS = (float, int, np.floating, np.integer)
_FLAGS = (int, np.bool_, np.integer)
_WORDS = range(1 << 32)
_ELEMENTS = {Element.U8: np.uint8, Element.U16: np.uint16, Element.VERTEX3: np.float32, None: None}
_FLOAT = struct.Struct("<f")
_PACKING = {
    Kind.F32: "f",
    Kind.VERTEX: f"{stream.VERTEX.itemsize}s",
    Kind.TEX_INFO: "16s",
    Kind.I32: "i",
    Kind.I16: "i",
}


class CallEncoder:
    """Makes the records of one call."""

    def __init__(self, api: int, call: Call) -> None:
        self.call = call
        # A call that sets texture memory aside is among those that give a result without being a query.
        may_allocate = call.replies and call.role is not Role.QUERY
        changes_textures = call.role in (Role.OPEN, Role.DOWNLOAD) or call.loads_table or may_allocate
        self.texture_call = call if changes_textures else None
        """The call, if it may change texture memory or a table."""
        self.converters = [converter(api, call.name, param) for param in call.params]
        self.pack: Callable[..., bytes]
        if any(param.kind in BLOBS or not WORD_COUNTS[param.kind] for param in call.params):
            self.pack = self._pack_any_record
        else:
            layout = struct.Struct("<II" + "".join(_PACKING.get(param.kind, "I") for param in call.params))
            self.pack = partial(layout.pack, call.opcode, layout.size - stream.HEADER.size)

    def encode(self, args: Iterable[Any]) -> bytes:
        return self.pack(*map(operator.call, self.converters, args))

    def _pack_any_record(self, *args: Any) -> bytes:
        try:
            return stream.encode(self.call, args)
        except stream.StreamError as error:
            raise UsageError(f"{self.call.name}: {error}") from None


@cache
def encoders(api: int) -> dict[str, CallEncoder]:
    """The encoder of each call that a stream can hold, by name."""
    return {name: CallEncoder(api, call) for name, call in table.calls(api).items() if not call.host_only}


def converter(api: int, call: str, param: Param) -> Converter:
    """A function that gives an argument the form that the stream takes, or raises an error that names it."""
    where = f"{call}: {param.name}"
    match param.kind:
        case Kind.BOOL:
            return partial(_flag, where)
        case Kind.F32:
            return partial(as_float, where)
        case Kind.VERTEX:
            return partial(_vertex, where)
        case Kind.VERTICES:
            return lambda values: as_vertex_rows(values, where).tobytes()
        case Kind.TEX_INFO | Kind.TEXTURE:
            return _tex_info_converter(api, where, with_data=param.kind is Kind.TEXTURE)
        case Kind.POINTERS:
            return partial(_pointers, where)
        case Kind.BYTES if param.optional:
            return lambda value: None if value is None else _data(where, None, value)
        case Kind.BYTES | Kind.CURSOR:
            return partial(_data, where, _ELEMENTS[param.element])
        case Kind.WORDS:
            return partial(_data, where, np.uint32)
        case kind if not WORD_COUNTS[kind]:
            return lambda value: None
        case kind:
            return partial(as_integer, where, _RANGES.get(kind, _WORDS), param.enum)


def as_integer(where: str, allowed: range, enum: type[IntEnum] | None, value: Any) -> int:
    if type(value) is enum:
        return value
    if type(value) is not int:
        if enum and type(value) in gr.SPELLINGS:  # Two arguments have probably changed places.
            raise UsageError(f"{where} must be {_kind_of(enum)}, not {gr.spell(type(value), value)}")
        try:
            value = int(operator.index(value))
        except TypeError:
            raise UsageError(f"{where} must be {_kind_of(enum)}, not {describe(value)}") from None
    if not allowed.start <= value < allowed.stop:
        raise UsageError(f"{where} must be from {allowed.start} to {allowed[-1]}, not {value}")
    return value  # type: ignore[no-any-return]


def as_float(where: str, value: Any) -> float:
    if not isinstance(value, _NUMBERS):
        raise UsageError(f"{where} must be a number, not {describe(value)}")
    try:
        return float(_FLOAT.unpack(_FLOAT.pack(value))[0])
    except (OverflowError, struct.error):
        raise UsageError(f"{where} is too large for a 32-bit float") from None


def _kind_of(enum: type[IntEnum] | None) -> str:
    if enum is None:
        return "an integer"
    versions = gr.SPELLINGS[enum].versions
    owner = f"Glide {versions[0]}'s " if len(versions) == 1 else ""
    return f"one of {owner}{', '.join(gr.spell(enum, member) for member in enum)}"


def _flag(where: str, value: Any) -> bool:
    if not isinstance(value, _FLAGS):
        raise UsageError(f"{where} must be true or false, not {describe(value)}")
    return bool(value)


def _vertex(where: str, value: Any) -> bytes:
    if type(value) is GrVertex:
        return b"" + value  # This is quicker than `bytes`, which looks for `__bytes__`.
    rows = as_vertex_rows(value, where)
    if rows.ndim != 1:
        raise UsageError(f"{where} must be one vertex, not {describe(value)}")
    return rows.tobytes()


def _pointers(where: str, values: Any) -> list[bytes]:
    if not isinstance(values, Iterable):
        raise UsageError(f"{where} must be a list of vertices, not {describe(values)}")
    return [_data(f"{where}[{n}]", np.float32, value) for n, value in enumerate(values)]


def _data(where: str, element: Any, value: Any) -> bytes:
    """The bytes behind a pointer. Numbers are converted to `element`, where the call says what that is."""
    if isinstance(value, bytes | bytearray | memoryview | ctypes.Structure | ctypes.Array):
        return bytes(value)
    if isinstance(value, list | tuple) and value and isinstance(value[0], ctypes.Structure | np.void):
        return b"".join(_data(where, element, item) for item in value)
    if not isinstance(value, np.ndarray | np.generic) and isinstance(value, SupportsBytes):
        return bytes(value)
    is_array = isinstance(value, np.ndarray | np.void)
    if element is np.float32:  # These are Glide 3 vertices, which may also hold packed colours.
        if is_array and (value.dtype.names or value.itemsize <= 4):
            return bytes(value.tobytes())
        return as_numbers(value, where).astype(np.float32).tobytes()
    if element is not None:
        return as_integers(value, element, where).tobytes()
    if not (is_array and value.dtype.kind in "ui" and value.itemsize <= 4):
        raise UsageError(f"{where} must be bytes or an array of 8-, 16- or 32-bit integers, not {describe(value)}")
    return bytes(value.tobytes())


def _tex_info_converter(api: int, where: str, with_data: bool) -> Converter:
    structure, lod, aspect = (GrTexInfo, gr.Lod, gr.Aspect) if api == 2 else (GrTexInfo3, gr.Lod3, gr.Aspect3)
    names = list(structure.__annotations__)[:4]
    members = operator.attrgetter(*names)
    converters = [
        partial(as_integer, f"{where}.{name}", _RANGES[Kind.I32], enum)
        for name, enum in zip(names, (lod, lod, aspect, gr.TextureFormat), strict=True)
    ]

    def convert(info: Any) -> stream.TexInfo | bytes:
        if not isinstance(info, structure):
            raise UsageError(f"{where} must be a glide{api}.GrTexInfo, not {describe(info)}")
        shape = list(map(operator.call, converters, members(info)))
        return stream.TexInfo._make([*shape, _data(f"{where}.data", None, info.data)]) if with_data else pack(*shape)

    pack = struct.Struct("<4i").pack
    return convert
