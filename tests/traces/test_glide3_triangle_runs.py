"""Runs of Glide 3 triangles in a .gtrace (docs/formats/gtrace.md)."""

import struct

import numpy as np
import pytest
from driver.careless import careless_program

from glide.driver import Scrubber
from glide.traces.gtrace import _triangle_runs
from hw.cards import DEFAULT_CARD

LIMIT = 1 << 24


def triangles(vertices):
    """Records of grDrawTriangle, for an array whose indices are the triangle, the corner and the word."""
    count, _, words = vertices.shape
    start = np.tile([90, 12 + 12 * words, *[4 * words] * 3], (count, 1))
    return np.hstack([start, vertices.reshape(count, -1)]).astype("<u4").tobytes()


def pack(records):
    packer = _triangle_runs.Packer(3)
    packer.add(records)
    return packer.take()


def run(count, words, *codes):
    return struct.pack(f"<3I{len(codes)}H", 0, 4 + 2 * len(codes), words << 24 | count, *codes)


def test_a_run_made_from_the_document_reads():
    packed = run(1, 3, 0b001, 7, 0, 0b100, 9, 0, 0x8002, 0)
    assert _triangle_runs.unpack(packed, LIMIT) == triangles(np.array([[[7, 0, 0], [7, 0, 9], [7, 0, 0]]]))


@pytest.mark.parametrize("packed", [run(1, 1, 0, 0, 0, 0), run(1, 16, 0, 0, 0, 0), run(1, 3, 0b1000, 7, 0, 0, 0, 0)])
def test_a_run_with_a_vertex_size_or_a_field_that_cannot_be_is_refused(packed):
    with pytest.raises(ValueError, match="malformed"):
        _triangle_runs.unpack(packed, LIMIT)


@pytest.mark.parametrize("seed", range(4))
def test_vertices_of_any_size_come_back_to_the_bit(seed):
    rng = np.random.default_rng(seed)
    pool = rng.integers(0, 3 if seed % 2 else 1 << 32, (10**seed, 20))
    records = b"".join(
        triangles(pool[rng.integers(0, len(pool), (count, 3)), :words]) for count in (1, 50) for words in range(1, 20)
    )
    assert _triangle_runs.unpack(pack(records), LIMIT) == records


def test_a_repeated_vertex_takes_two_bytes():
    records = triangles(np.tile(np.arange(1, 22).reshape(3, 7), (1000, 1, 1)))
    assert len(pack(records)) < 200 + 2 * 3000


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("api", [2, 3])
def test_packing_with_a_scrubber_gives_what_scrubbing_gives_and_no_trace_of_the_unread_bytes(api, seed):
    packed = []
    for junk in range(2):
        records, packer = careless_program(api, f"packed {seed}", junk), _triangle_runs.Packer(api)
        packer.add(records, Scrubber(api, DEFAULT_CARD).scrub)
        packed.append(bytes(packer.take()))
        assert _triangle_runs.unpack(packed[-1], LIMIT) == Scrubber(api, DEFAULT_CARD).scrub(records)
    assert packed[0] == packed[1]
