import base64
import random
import struct
import zlib

import numpy as np
import pytest
import zstandard

from glide.api import stream
from glide.errors import TraceError
from glide.traces import TraceWriter, open_trace
from glide.traces.convert import convert
from glide.traces.gtrace import layout
from hw.cards import find_card


def texels(seed):
    return base64.b64encode(random.Random(seed).randbytes(2048)).decode()


def native(logs, *calls):
    convert(logs.write(*calls), logs.folder / "trace.gtrace")
    return logs.folder / "trace.gtrace"


def chunk(kind, number, content, entries=0, size=None):
    """Written from docs/formats/gtrace.md, and not with the project's writer."""
    packed = zstandard.ZstdCompressor(write_checksum=True).compress(content)
    header = struct.pack("<4s4I", kind, number, len(packed), len(content) if size is None else size, entries)
    return header + struct.pack("<I", zlib.crc32(header)) + packed


START = b"\x89GTRACE\n\1\0\0\0"
START_2 = b"\x89GTRACE\n\2\0\0\0"
HEAD = START + chunk(b"HEAD", 0, b"\2\0\0\0Title")
INIT = struct.pack("<II", 10, 0)


def test_a_file_made_from_the_document_reads(logs):
    fog_table, blob = struct.pack("<III", 80, 516, 512), bytes(range(256)) * 2
    entries = struct.pack("<6I", 12, 0, 512, 536, 0, 512)
    path = logs.save(HEAD + chunk(b"CALL", 1, fog_table + blob + fog_table + entries, 2) + chunk(b"DONE", 2, b""))
    with open_trace(path) as trace:
        assert (trace.api, trace.title) == (2, "Title")
        assert [(logged.call.name, logged.args) for logged in trace.calls()] == [("grFogTable", [blob])] * 2


def test_version_2_names_the_card_and_may_have_chunks_that_a_reader_skips(logs):
    head = chunk(b"HEAD", 0, b'{"api":2,"card":"voodoo1-2mb","mip_rule":"footprint","later":[]}')
    rest = chunk(b"keyf", 1, b"?") + chunk(b"CALL", 2, INIT) + chunk(b"indx", 3, b"?") + chunk(b"DONE", 4, b"?")
    path = logs.save(START_2 + head + rest)
    with open_trace(path) as trace:
        assert (trace.api, trace.title, trace.card) == (2, None, find_card("voodoo1-2mb", "footprint"))
    assert logs.stream(path) == INIT


def run(triangles, *halves):
    return struct.pack(f"<3I{len(halves)}H", 0, 4 + 2 * len(halves), triangles, *halves)


def test_a_run_of_triangles_made_from_the_document_reads(logs):
    packed = run(1, 0b01, 0, 0x3F80, 0b10, 0, 0x4000, 0x8002, 0)
    path = logs.save(HEAD + chunk(b"CALL", 1, packed) + chunk(b"DONE", 2, b""))
    vertices = np.zeros((3, 15), np.float32)
    vertices[:, :2] = (1, 0), (1, 2), (1, 0)
    assert logs.stream(path) == bytes(stream.encode_triangles(vertices))


def test_a_vertex_may_be_an_earlier_one_with_changes(logs):
    packed = run(1, 0b01, 0, 0x3F80, 0b10, 0, 0x4000, 0x8000, 2, 0b100, 0, 0x4040, 0)
    path = logs.save(HEAD + chunk(b"CALL", 1, packed) + chunk(b"DONE", 2, b""))
    vertices = np.zeros((3, 15), np.float32)
    vertices[:, :3] = (1, 0, 0), (1, 2, 0), (1, 0, 3)
    assert logs.stream(path) == bytes(stream.encode_triangles(vertices))


@pytest.mark.parametrize("seed", range(5))
def test_triangles_come_back_to_the_bit_however_their_vertices_repeat(logs, seed):
    rng = np.random.default_rng(seed)
    pool = rng.integers(0, 1 << 32, (10**seed, 15), np.uint32)
    pool[rng.random(pool.shape) < seed / 6] = 0
    runs = [pool[rng.integers(0, len(pool), 3 * count)] for count in (1, 1, 2, 7, 12_000, 1)]
    records = INIT.join(stream.encode_triangles(vertices.view("<f4")) for vertices in runs)
    with TraceWriter(logs.folder / "triangles.gtrace", 2) as writer:
        writer.write(records)
    assert logs.stream(writer.path) == records


def test_repeated_texels_are_stored_once_however_far_apart_and_wherever_they_go(logs):
    frames = [logs.stream(logs.write(logs.download(texels(0), 8 * n), logs.SWAP)) for n in range(50)]
    with TraceWriter(logs.folder / "repeats.gtrace", 2) as writer:
        for frame in frames:
            writer.write(frame)
    assert writer.path.stat().st_size < 2048 + 50 * 200
    assert logs.stream(writer.path) == b"".join(frames)


def test_writer_and_reader_forget_the_same_texels_when_the_store_is_full(logs, monkeypatch):
    monkeypatch.setattr(layout, "STORE_BYTES", 3 * 2048)
    path = native(logs, *(logs.download(texels(seed)) for seed in random.Random(1).choices(range(5), k=100)))
    assert logs.stream(path) == logs.stream(logs.folder / "trace.jsonl")


def test_a_long_stream_is_cut_into_bounded_chunks_between_calls(logs):
    records = logs.stream(logs.write({"call": "grSstScreenWidth", "result": 512})) * 50_000
    with TraceWriter(logs.folder / "long.gtrace", 2) as writer:
        writer.write(records)
    with open_trace(writer.path) as trace:
        batches = [batch.records for batch in trace.batches()]
    assert b"".join(batches) == records
    assert max(map(len, batches)) < 1.01 * 2**20 < len(records)


def test_a_file_cut_at_any_byte_is_refused(logs):
    whole = native(logs, logs.TRIANGLE, logs.SWAP).read_bytes()
    for size in range(8, len(whole)):
        with pytest.raises(TraceError, match="cut short"):
            logs.stream(logs.save(whole[:size]))


def test_no_changed_byte_alters_the_stream_unnoticed(logs):
    path = native(logs, logs.TRIANGLE, logs.SWAP)
    whole, records = path.read_bytes(), logs.stream(path)
    noticed = 0
    for place in range(len(whole)):
        try:
            read = logs.stream(logs.save(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]))
        except TraceError:
            noticed += 1
        else:
            assert read == records
    index_bytes = whole.rindex(b"DONE") - whole.rindex(b"indx") - 24  # A replay never reads the index.
    assert noticed > 0.95 * (len(whole) - index_bytes)  # zstd has a few bits that mean nothing.


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89GTRACE\n\3\0\0\0", "format version 3"),
        (START + chunk(b"CALL", 0, INIT), "must be a HEAD"),
        (START + chunk(b"HEAD", 0, b"\7\0\0\0"), "2 or 3, but it is 7"),
        (HEAD + chunk(b"CALL", 1, INIT), "after 1 call and 0 frames: .* never closed"),
        (START_2 + chunk(b"HEAD", 0, b'{"api":2'), "in the header: .*truncated"),
        (START_2 + chunk(b"HEAD", 0, b'{"api":2,"card":"s3"}'), "in the header: the card must be one of"),
        (HEAD + chunk(b"skip", 1, b""), "never closed"),
        (HEAD + chunk(b"CALL", 2, INIT), "chunk 1 should come next"),
        (HEAD + chunk(b"WHAT", 1, b""), "'WHAT' cannot stand here"),
        (HEAD + chunk(b"DONE", 1, b"") + b"x", "follows the end mark"),
        (HEAD + chunk(b"CALL", 1, INIT, size=1 << 30), "the limit is"),
        (HEAD + chunk(b"CALL", 1, bytes(1 << 20), size=8), "must state its size"),
        (HEAD + chunk(b"CALL", 1, INIT[:5]), "ends inside a record"),
        (HEAD + chunk(b"CALL", 1, struct.pack("<IIH", 10, 2, 0)), "cannot have 2 bytes"),
        (HEAD + chunk(b"CALL", 1, bytes(8)), "has no count"),
        (HEAD + chunk(b"CALL", 1, run(2**32 - 1)), "with its triangles, a chunk passes the limit"),
        (HEAD + chunk(b"CALL", 1, run(1, 0, 0)), "run of triangles is malformed"),
        (HEAD + chunk(b"CALL", 1, run(1, 0, 0, 3, 0)), "run of triangles is malformed"),
        (HEAD + chunk(b"CALL", 1, run(1, 0, 0x8002, 0, 0)), "run of triangles is malformed"),
        (HEAD + chunk(b"CALL", 1, run(1, 0, 0x8000, 0, 0)), "run of triangles is malformed"),
        (HEAD + chunk(b"CALL", 1, run(1, 0, 0, 0x8000, 1)), "run of triangles is malformed"),
        (HEAD + chunk(b"CALL", 1, run(1, 0, 0x8000, 2, 0, 0, 0)), "run of triangles is malformed"),
        (HEAD + chunk(b"CALL", 1, struct.pack("<II", 1, 0)), "follows no call"),
        (HEAD + chunk(b"CALL", 1, INIT, entries=1), "no room"),
        (HEAD + chunk(b"CALL", 1, struct.pack("<3I", 0, 5, 512), entries=1), "no blob 5"),
        (HEAD + chunk(b"CALL", 1, struct.pack("<3I", 0, 0, 512), entries=1), "blob 0 cannot have 512 bytes"),
        (HEAD + chunk(b"CALL", 1, struct.pack("<II", 9999, 0)), "call 0: .* no call with opcode 9999"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_refused_with_its_cause(logs, content, cause):
    with pytest.raises(TraceError, match=cause), open_trace(logs.save(content)) as trace:
        list(trace.calls())


def test_a_small_file_cannot_swell_without_bound_through_its_blobs(logs):
    size = layout.MAX_BLOB_BYTES
    entries = struct.pack("<3I", 0, 0, size) + struct.pack("<3I", size, 0, size) * 10_000
    with pytest.raises(TraceError, match="passes the limit"):
        logs.stream(logs.save(HEAD + chunk(b"CALL", 1, bytes(size) + entries, 10_001)))
