"""The records of a script that no trace holds: directives, and calls that stand in for something else."""

import struct
from typing import Any

import numpy as np

from glide.api import constants as gr
from glide.api import stream
from glide.api.records import PACKED_NCC_START
from glide.api.schema import Call
from glide.api.table import calls
from glide.external.protocol import Directive

_LARGEST_VERTEX_BYTES = 0x10000 + 12


def directive(kind: Directive, *words: int) -> bytes:
    return stream.record(kind, struct.pack(f"<{len(words)}I", *words))


def call_record(api: int, name: str, *args: Any) -> bytes:
    return stream.encode(calls(api)[name], args)


def arguments_of(call: Call, record: stream.Bytes) -> list[Any]:
    return stream.decode(call.api, call.opcode or 0, record[stream.HEADER.size :])[1]


def applying_settings() -> bytes:
    """A call that makes Glide 3 apply what it has deferred, and draws nothing: it is half a line."""
    return call_record(3, "grDrawVertexArrayContiguous", gr.Primitive.LINES, 1, bytes(_LARGEST_VERTEX_BYTES), 0)


def whole_ncc_table(packed: bytes) -> bytes:
    """A GuNccTable from its `packed_data`. A card reads only that, but wrappers read the members before it."""
    words = np.frombuffer(packed, "<u4", 8, offset=16)
    fields = (words[:, None] >> np.array([18, 9, 0]) & 0x1FF).astype("<i2")
    table: bytes = packed[:16] + np.where(fields > 0xFF, fields - 0x200, fields).astype("<i2").tobytes()
    assert len(table) == PACKED_NCC_START
    return table + packed
