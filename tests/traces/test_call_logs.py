import json
import lzma
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

from glide.api import stream, table
from glide.api.stream import Reply
from glide.errors import TraceError
from glide.traces import TraceWriter, open_trace, replay
from glide.traces.calllog import forms
from glide.traces.convert import convert

CASES = Path(__file__).parents[1] / "cases/calls"


def last_call(path):
    with open_trace(path) as trace:
        return list(trace.calls())[-1]


def test_a_call_knows_its_number_its_line_and_its_logged_result(logs):
    logged = last_call(logs.write("", {"call": "grTexMinAddress", "args": [1], "result": 7}))
    assert (logged.index, logged.line, logged.call.name) == (3, 6, "grTexMinAddress")
    assert (logged.args, logged.expected) == ([1], Reply(7))


def test_integers_convert_as_in_c(logs):
    assert last_call(logs.write(("grBufferClear", -1, 0x1FF, 2**64 + 5))).args == [0xFFFFFFFF, 0xFF, 5]


def test_floats_round_to_float32_and_may_be_named(logs):
    vertex = {"x": 0.1, "y": "nan", "z": "-inf", "r": 1e39, "g": -0.0}
    fields = struct.unpack("<15I", last_call(logs.write(("grDrawPoint", vertex))).args[0])
    assert fields == (0x3DCCCCCD, 0x7FC00000, 0xFF800000, 0x7F800000, 0x80000000, *[0] * 10)


@pytest.mark.parametrize(
    "rewrite",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(lambda text: text.replace("\n", "\r"), id="CR"),
        pytest.param(lambda text: "\ufeff" + text, id="byte-order mark"),
        pytest.param(lambda text: "\n" + text.replace("\n", " \n\t\n  "), id="blank lines and spaces"),
        pytest.param(lambda text: text.rstrip(), id="no final newline"),
        pytest.param(lambda text: text.replace("1]", "1.0]").replace(": 2,", ": 2.0,"), id="1.0 for 1"),
        pytest.param(lambda text: text.replace("1]", "true]"), id="true for 1"),
        pytest.param(lambda text: text.replace(', "args": []', ""), id="no empty args"),
        pytest.param(lambda text: text.replace('{"call"', '{"note": [{}], "result": null, "call"'), id="other keys"),
        pytest.param(
            lambda text: "\n".join(json.dumps(json.loads(line), sort_keys=True) for line in text.splitlines()),
            id="key order",
        ),
        pytest.param(lambda text: lzma.compress(text.encode()), id="xz under another name"),
        pytest.param(
            lambda text: b"".join(lzma.compress(line.encode()) + bytes(4) for line in text.splitlines(True)),
            id="padded xz streams",
        ),
        pytest.param(
            lambda text: bytes(200_000).join(lzma.compress(line.encode()) for line in text.splitlines(True)),
            id="long xz padding",
        ),
    ],
)
def test_a_log_as_people_save_it_reads_like_a_clean_one(logs, rewrite):
    text = logs.text(logs.TRIANGLE, logs.SWAP)
    assert logs.stream(logs.save(rewrite(text), "mon café.JSONL")) == logs.stream(logs.save(text))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("grBufferSwap(1)", "not JSON"),
        ('{"call": "grBufferSwap", "args": [1]', "not JSON"),
        ('{"call": "grGammaCorrectionValue", "args": [NaN]}', 'not JSON.* write "nan"'),
        ("[1, 2]", "must be an object"),
        ('{"args": []}', "missing required field `call`"),
        (("grBufferSwop", 1), "unknown call 'grBufferSwop'. Is it grBufferSwap?"),
        (("grFinish",), "belongs to Glide 3"),
        (("gu3dfLoad", "a.3df", None), "only concerns the host"),
        (("grBufferClear", 0, 0), r"takes 3 arguments \(color, alpha, depth\), but the line has 2"),
        ('{"call": "grBufferSwap", "args": 1}', '"args" must be a list'),
        (("grBufferSwap", "soon"), r'argument 1 \(interval\) is "soon": expected `integer`'),
        (("grBufferSwap", 1.5), r"argument 1 \(interval\) is 1.5"),
        (("grDrawPoint", {"sow": 1}), "unknown field `sow`"),
        (("grDrawPoint", {"x": "far"}), "expected a number, in `x`"),
        (("grFogTable", "not base64!"), "invalid base64"),
        ({"call": "grBufferSwap", "args": [1], "result": 1}, "the call gives none"),
        ({"call": "grTriStats", "args": [None, None], "out": 3}, '"out" is 3'),
        pytest.param('{"call": "grFogTable", "args": ' + "[" * 100_000, "nested too deeply", id="nesting"),
        pytest.param('{"call": "grFogTable", "args": [' + "0," * (1 << 21), "limit of 1048576 values", id="values"),
    ],
)
def test_a_bad_line_is_named_with_its_cause_after_the_calls_before_it(logs, line, cause):
    read = []
    with open_trace(logs.write(line, logs.SWAP)) as trace, pytest.raises(TraceError, match=cause) as caught:
        read.extend(trace.calls())
    assert str(caught.value).startswith(f"{trace.name}:{logs.FIRST_LINE}: ")
    assert len(read) == len(logs.OPENING)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n", "not a trace"),
        ('{"format":"glide-calls","version":1,"api":2}'.encode("utf-16"), "UTF-8"),
        ('{"format":"glide-calls","version":1,"api":2,"title":"é"}\n'.encode("cp1252"), "UTF-8"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b'{"call":"grGlideInit","args":[]}\n', "must open with a header"),
        (b'{"format":"glide-calls","version":3,"api":2}\n', '"version" must be 1 or 2, but it is 3'),
        (b'{"format":"glide-calls","version":1,"api":4}\n', '"api" must be 2 or 3, but it is 4'),
        (b'{"format":"glide-calls","version":1}\n', '"api" must be 2 or 3, but it is missing'),
        (b'{"format":"glide-calls","version":2,"api":2,"card":"s3"}\n', "card must be one of voodoo1"),
        (b'{"format":"glide-calls","version":2,"api":2,"mip_rule":"sharp"}\n', "mip rule must be one of"),
        (b'{"format":"glide-calls","version":2,"api":2,"mipRule":"dosbox"}\n', 'must be spelt "mip_rule"'),
        (b'{"format":"glide-calls","version":2,"api":2,"card_settings":{"tmus":9}}\n', "tmus of voodoo1 must be"),
        (b'{"format":"glide-calls","version":2,"api":2,"card":3}\n', "in `card`"),
        (b"\xfd7zXZ\0 and then nonsense", "xz data cannot be unpacked"),
    ],
)
def test_a_file_that_is_no_call_log_says_what_is_wrong(logs, content, cause):
    with pytest.raises(TraceError, match=rf"trace\.jsonl:1: .*{cause}"):
        open_trace(logs.save(content))


def test_a_log_cut_in_mid_line_says_so(logs):
    with pytest.raises(TraceError, match=rf":{logs.FIRST_LINE}: the trace is cut short"):
        logs.stream(logs.save(logs.text(logs.TRIANGLE)[:-20]))


def test_cut_xz_data_gives_the_lines_before_the_cut_and_names_the_next(logs):
    packed = logs.write(*(logs.clear(n * 7919) for n in range(2000)), name="a.jsonl.xz").read_bytes()
    read = []
    with open_trace(logs.save(packed[: len(packed) // 2])) as trace, pytest.raises(TraceError) as caught:
        read.extend(trace.calls())
    assert 500 < len(read) < 1500
    assert f":{read[-1].line + 1}: the trace is cut short" in str(caught.value)


@pytest.mark.parametrize("extension", [".jsonl", ".gtrace", ".vood"])
@pytest.mark.parametrize("padding", [0, 200_000])
def test_damage_after_whole_xz_streams_is_reported(logs, extension, padding):
    convert(logs.write(logs.SWAP), logs.folder / f"whole{extension}")
    packed = lzma.compress((logs.folder / f"whole{extension}").read_bytes(), preset=0)
    with pytest.raises(TraceError, match="xz data cannot be unpacked"):
        list(replay(logs.save(packed + bytes(padding) + b"this is no xz stream")))


def test_a_line_past_the_limit_is_refused(logs, monkeypatch):
    monkeypatch.setattr(forms, "MAX_LINE_BYTES", 2 << 20)
    with pytest.raises(TraceError, match=rf":{logs.FIRST_LINE}: .* limit of 2 MiB"):
        logs.stream(logs.write(" " * (3 << 20)))


def test_endless_blank_lines_are_refused(logs):
    with pytest.raises(TraceError, match="blank lines in a row"):
        logs.stream(logs.write("\n" * forms.MAX_BLANK_LINES))


def test_xz_data_that_asks_for_a_huge_dictionary_is_refused(logs):
    packed = bytearray(lzma.compress(logs.text().encode()))
    packed[16] = 39  # 3 GiB, in the block header, whose checksum follows it.
    packed[20:24] = struct.pack("<I", zlib.crc32(packed[12:20]))
    with pytest.raises(TraceError, match="memory usage limit"):
        open_trace(logs.save(packed))


def test_every_float_survives_being_written(logs):
    bits = np.random.default_rng(1).integers(0, 1 << 32, 45 * 100, np.uint32)
    bits[:5] = 0x80000000, 0x15AE43FD, 0x7F800000, 0x7F7FFFFF, 1  # The second rounds wrongly through a double.
    bits[np.isnan(bits.view("<f4"))] = 0x7FC00000
    records = bytes(stream.encode_triangles(bits.view("<f4")))
    with TraceWriter(logs.folder / "floats.jsonl", 2) as writer:
        writer.write(records)
    assert logs.stream(writer.path) == records


@pytest.mark.parametrize("name", ["core-fog-generators", "api-polygons", "api-lfb-read", "glide3-queries"])
def test_a_log_comes_back_from_a_gtrace_with_the_same_stream_and_replies(logs, name):
    original, native, back = CASES / f"{name}.jsonl.xz", logs.folder / "a.gtrace", logs.folder / "b.jsonl.xz"
    convert(original, native)
    convert(native, back)
    assert logs.stream(back) == logs.stream(original)

    def without_args(path):
        return [json.loads(line) | {"args": None} for line in lzma.decompress(path.read_bytes()).splitlines()[1:]]

    assert without_args(back) == without_args(original)


def test_a_result_may_be_written_apart_from_its_call(logs):
    with TraceWriter(logs.folder / "apart.jsonl", 2) as writer:
        writer.write(stream.encode(table.calls(2)["grSstScreenWidth"], []))
        writer.write(stream.encode_expect(Reply(640)))
    assert last_call(writer.path).expected == Reply(640)
