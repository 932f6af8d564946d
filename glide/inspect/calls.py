"""Glide calls as text, with the names of parameters and constants."""

import struct
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from glide.api import constants as gr
from glide.api.schema import WORD_COUNTS, Call, Element, Kind, Param, Role
from glide.api.stream import VERTEX, Bytes, Reply, TexInfo
from glide.api.vertices import PARAMETER_WORDS
from glide.inspect.registers import float32_text
from glide.traces import LoggedCall
from glide.traces.player import VertexLayout

_ITEMS_SHOWN = 8
_WORDS_SHOWN = 64


def _blob(data: Bytes) -> str:
    """The checksum lets `diff` tell two dumps' data apart."""
    return f"<{len(data):,} bytes, crc {zlib.crc32(data):08x}>"


def _items(items: Sequence[str], limit: int | None) -> str:
    """The items past `limit` appear as a count and a checksum."""
    if limit is not None and (rest := items[limit:]):
        items = [*items[:limit], f"<{len(rest):,} more, crc {zlib.crc32(str(rest).encode()):08x}>"]
    return f"[{', '.join(items)}]"


def _vertex2(data: bytes) -> str:
    vertex = np.frombuffer(data, VERTEX, 1)[0]
    fields = zip(VERTEX.names or (), vertex.tolist(), strict=True)
    return "{" + " ".join(f"{name}={float32_text(value)}" for name, value in fields if value or name in "xy") + "}"


def _vertex3(data: Bytes, layout: VertexLayout) -> str:
    parts = []
    for parameter, offset in sorted(layout.items(), key=lambda item: item[1]):
        count = PARAMETER_WORDS[parameter]
        if offset + 4 * count > len(data):
            continue
        if parameter == gr.VertexParameter.PARGB:
            value = f"{struct.unpack_from('<I', data, offset)[0]:#010x}"
        else:
            value = ",".join(map(float32_text, struct.unpack_from(f"<{count}f", data, offset)))
        parts.append(f"{parameter.name.lower()}={value}")
    return "{" + " ".join(parts) + "}" if parts else _blob(data)


def _tex_info(info: TexInfo, api: int) -> str:
    lod, aspect = (gr.Lod3, gr.Aspect3) if api == 3 else (gr.Lod, gr.Aspect)
    levels = f"{gr.spell(lod, info.large_lod)}..{gr.spell(lod, info.small_lod)}"
    data = "" if info.data is None else f" {_blob(info.data)}"
    return f"{{{levels} {gr.spell(aspect, info.aspect)} {gr.spell(gr.TextureFormat, info.format)}{data}}}"


def _number(param: Param, value: Any) -> str:
    if param.enum:
        return gr.spell(param.enum, value)
    if param.kind is Kind.F32:
        return float32_text(value)
    if param.kind is Kind.BOOL and value in (0, 1):
        return "FXTRUE" if value else "FXFALSE"
    if param.c_type == "GrColor_t":
        return f"{value:#010x}"
    return f"{value:#x}" if param.hexadecimal else str(value)


def _vertex_list(logged: LoggedCall, param: Param, value: Any, layout: VertexLayout) -> list[str] | None:
    """The text of each vertex, or None if the parameter is not an array of vertices."""
    if param.kind is Kind.VERTICES:
        size = VERTEX.itemsize
        return [_vertex2(value[start : start + size]) for start in range(0, len(value) - size + 1, size)]
    if param.kind is Kind.POINTERS:
        return [_vertex3(vertex, layout) for vertex in value]
    if not param.vertex_count:
        return None
    named = dict(zip((param.name for param in logged.call.params), logged.args, strict=True))
    count, stride = named[param.vertex_count], named[param.vertex_stride]
    size = max([stride, *(offset + 4 * PARAMETER_WORDS[parameter] for parameter, offset in layout.items())])
    starts = range(0, len(value), stride)[: max(count, 0)] if stride else range(min(count, 1))
    return [_vertex3(memoryview(value)[start : start + size], layout) for start in starts]


def _argument(logged: LoggedCall, param: Param, value: Any, layout: VertexLayout, full: bool) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, TexInfo):
        return _tex_info(value, logged.call.api)
    if isinstance(value, int | float):
        return _number(param, value)
    if param.kind is Kind.VERTEX:
        return _vertex2(value)
    if param.kind is Kind.WORDS:
        items: list[str] | None = [str(word) for word in np.frombuffer(value, "<i4", len(value) // 4)]
    else:
        items = _vertex_list(logged, param, value, layout)
    if items is None:
        return _vertex3(value, layout) if param.element is Element.VERTEX3 else _blob(value)
    return _items(items, None if full else _ITEMS_SHOWN)


def describe_call(
    logged: LoggedCall, layout: VertexLayout | None = None, *, brief: bool = False, full: bool = False
) -> str:
    """One line of text. `brief` leaves out a draw's vertices, and `full` shows long arrays whole.

    Glide 3 vertices are shown by their fields if `layout` gives the offset of each.
    """
    shown = [f"{name}={text}" for name, text in describe_arguments(logged, layout, brief=brief, full=full)]
    return f"{logged.call.name}({', '.join(shown)})" if shown or not brief else logged.call.name


def describe_arguments(
    logged: LoggedCall, layout: VertexLayout | None = None, *, brief: bool = False, full: bool = False
) -> list[tuple[str, str]]:
    """The name and the text of each argument that `describe_call` shows."""
    shown = []
    for param, value in zip(logged.call.params, logged.args, strict=True):
        is_vertices = logged.call.role is Role.DRAW and not isinstance(value, int | float)
        if WORD_COUNTS[param.kind] and not (brief and is_vertices):
            shown.append((param.name, _argument(logged, param, value, layout or {}, full)))
    return shown


def describe_reply(call: Call, reply: Reply, *, full: bool = False) -> str:
    """What a call returned, or "" if it returned nothing."""
    parts = []
    if isinstance(reply.result, str):
        parts.append(repr(reply.result))
    elif reply.result is not None and call.result:
        parts.append(_number(call.result, reply.result))
    if reply.out is not None and any(param.kind is Kind.OUT_BYTES for param in call.outputs):
        parts.append(_blob(reply.out))
    elif reply.out is not None:
        words = [str(word) for word in np.frombuffer(reply.out, "<u4", len(reply.out) // 4)]
        parts.append(_items(words, None if full else _WORDS_SHOWN))
    return ", ".join(parts)
