"""Whatever its bytes, a trace gives frames or a GlideError."""

import lzma
import struct
import warnings
import zlib
from contextlib import suppress
from pathlib import Path

import zstandard

from glide.errors import GlideError, GlideWarning
from glide.traces import open_trace, replay
from glide.traces.convert import convert
from glide.traces.gtrace import _triangle_runs, layout

CASES = Path(__file__).parents[1] / "cases"
TRACE, COPY = Path("trace"), Path("copy.jsonl")


def play(data):
    with warnings.catch_warnings(action="ignore", category=GlideWarning):
        replay_and_convert(data)


def replay_and_convert(data):
    TRACE.write_bytes(data)
    with suppress(GlideError):
        for frame in replay(TRACE, threads=1, unfinished=True, on_mismatch=lambda message: None):
            if frame.number > 3:
                break
    with suppress(GlideError):
        convert(TRACE, COPY)


def short_logs():
    """Each case cut down to its header and its first short call of each name."""
    for path in sorted(CASES.glob("calls/*.xz")):
        lines = {}
        for line in lzma.decompress(path.read_bytes()).splitlines(keepends=True):
            if len(line) < 2000:
                lines.setdefault(line.partition(b",")[0], line)
        yield b"".join(lines.values())


def chunk(kind, number, content, entries=0):
    packed = zstandard.ZstdCompressor(1, write_checksum=True).compress(content)
    header = layout.CHUNK.pack(kind.value, number, len(packed), len(content), entries)
    return header + layout.WORD.pack(zlib.crc32(header)) + packed


def play_chunk(data):
    """No mutation passes a checksum, so the input is a Glide version, a count of entries and one chunk's content."""
    if len(data) >= 4:
        api, entries = struct.unpack_from("<2H", data)
        head = layout.START.pack(layout.MAGIC, 1) + chunk(layout.ChunkKind.HEAD, 0, layout.WORD.pack(api))
        play(head + chunk(layout.ChunkKind.CALLS, 1, data[4:], entries) + chunk(layout.ChunkKind.END, 2, b""))


def short_chunks():
    for log in short_logs():
        TRACE.write_bytes(log)
        with open_trace(TRACE) as trace:
            packer = _triangle_runs.Packer(trace.api)
            packer.add(b"".join(batch.records for batch in trace.batches()))
            content = bytearray(packer.take())
        yield struct.pack("<2H", trace.api, 0) + content
        if len(content) >= layout.MIN_BLOB_BYTES:  # The whole as a blob, and once more as a repeat.
            entries = layout.ENTRY.pack(0, 0, len(content)) + layout.ENTRY.pack(len(content), 0, len(content))
            yield struct.pack("<2H", trace.api, 2) + content + entries


def short_register_traces():
    for path in sorted(CASES.glob("registers/*.xz")):
        data = lzma.decompress(path.read_bytes())
        yield data[:44] + bytes(20) + data[64 : 64 + 24 * 150] + data[-24 * 450 :]
