import math

import numpy as np
import pytest
from driver.arguments import Arguments
from driver.program import record, vertex

from glide.api import stream
from glide.api.stream import Reply, StreamError, TexInfo
from glide.api.table import calls, calls_by_opcode


def decoded(api, data):
    (found,) = stream.records(data)
    return stream.decode(api, found.opcode, found.payload)


@pytest.mark.parametrize("api", [2, 3])
def test_decoding_and_encoding_again_changes_no_argument(api):
    random = Arguments(api)
    for call in list(calls_by_opcode(api).values()) * 5:
        found, args = decoded(api, stream.encode(call, random.for_call(api, call)))
        assert found is call
        assert repr(decoded(api, stream.encode(call, args))[1]) == repr(args)


def test_a_record_is_its_fixed_words_and_then_its_padded_blobs():
    data = record(2, "grTexDownloadMipMap", 1, 8, 3, TexInfo(8, 7, 3, 0, b"abcde"))
    assert np.frombuffer(data[:-8], "<u4").tolist() == [133, 40, 1, 8, 3, 8, 7, 3, 0, 5]
    assert data[-8:] == b"abcde\0\0\0"


def test_numbers_convert_as_in_c():
    assert decoded(2, record(2, "grBufferClear", -1, 0x1FF, 0x12345))[1] == [0xFFFFFFFF, 0xFF, 0x2345]
    assert decoded(2, record(2, "grDepthBiasLevel", 0xFFFE))[1] == [-2]
    assert decoded(2, record(2, "grGammaCorrectionValue", -1e300))[1] == [-math.inf]


def test_a_null_pointer_is_not_an_empty_blob():
    assert [decoded(2, record(2, "grFogTable", table))[1] for table in (None, b"")] == [[None], [b""]]


def test_triangles_in_bulk_are_the_same_records():
    vertices = np.arange(6 * 15, dtype="<f4").reshape(6, 15)
    one_by_one = b"".join(record(2, "grDrawTriangle", *vertices[at : at + 3]) for at in (0, 3))
    assert stream.encode_triangles(vertices) == one_by_one
    assert stream.encode_triangles(vertices.view(stream.VERTEX)) == one_by_one


@pytest.mark.parametrize(
    ("api", "name", "reply"),
    [
        (2, "guFogTableIndexToW", Reply(1.5)),
        (2, "grTriStats", Reply(None, bytes(range(8)))),
        (2, "grLfbReadRegion", Reply(1, b"ab")),
        (3, "grGetString", Reply("Glide")),
    ],
)
def test_a_logged_reply_comes_back(api, name, reply):
    (found,) = stream.records(stream.encode_expect(reply))
    assert stream.decode_expect(calls(api)[name], found.payload) == reply


@pytest.mark.parametrize(
    ("name", "args", "cause"),
    [
        ("grCullMode", [], "takes 1 arguments, not 0"),
        ("grDrawPoint", [vertex(0, 0)[:56]], "a GrVertex has 60"),
        ("guMovieStart", [], "only concerns the host"),
    ],
)
def test_what_no_record_can_hold_is_refused(name, args, cause):
    with pytest.raises(StreamError, match=cause):
        record(2, name, *args)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"abc", "inside a record's header"),
        (record(2, "grCullMode", 0)[:-1], "inside a record"),
        (stream.HEADER.pack(73, 3) + b"abc", "cannot have 3 bytes"),
        (stream.record(999, b""), "no call with opcode 999"),
        (stream.record(73, b""), "too short"),
        (stream.record(73, bytes(8)), "its arguments take 4"),
    ],
)
def test_malformed_bytes_are_refused(data, cause):
    with pytest.raises(StreamError, match=cause):
        decoded(2, data)
