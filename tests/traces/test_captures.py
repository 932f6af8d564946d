"""A register trace starts from the state file beside it."""

import gzip
import lzma

import pytest
from captures import header, record, state_file

from glide.errors import TraceError
from glide.traces import open_trace, replay
from glide.traces.convert import convert

RED = 0xF800
TRACE = header() + record(0, 0x128)
STATE = state_file([(0x214, 10 << 4), (0x218, 150 << 11)], frame=RED.to_bytes(2, "little"))


def save(folder, name, data):
    (folder / name).write_bytes(lzma.compress(data, preset=0) if name.lower().endswith(".xz") else data)
    return folder / name


def first_pixel(path):
    (frame,) = replay(path, threads=1)
    return frame.color[0, 0]


@pytest.mark.parametrize("state", ["state.bin", "STATE.BIN", "state.bin.xz"])
@pytest.mark.parametrize("trace", ["trace.bin", "Trace.BIN", "trace.bin.xz"])
def test_a_capture_starts_from_its_state_as_a_folder_and_as_a_file(tmp_path, trace, state):
    save(tmp_path, state, STATE)
    assert [first_pixel(save(tmp_path, trace, TRACE)), first_pixel(tmp_path)] == [RED, RED]


@pytest.mark.parametrize("name", ["tower.bin", "tower.vood", "tower.vood.xz"])
def test_a_trace_from_elsewhere_takes_the_state_whatever_it_is_called(tmp_path, monkeypatch, name):
    save(tmp_path, "state.bin", STATE)
    monkeypatch.chdir(tmp_path)
    assert first_pixel(save(tmp_path, name, TRACE).name) == RED


def test_a_link_to_a_trace_finds_the_state_beside_the_trace(tmp_path):
    save(tmp_path, "state.bin", STATE)
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/a.vood").symlink_to(save(tmp_path, "trace.bin", TRACE))
    assert first_pixel(tmp_path / "suite/a.vood") == RED


@pytest.mark.parametrize("is_signed", [True, False])
def test_a_trace_that_softglide_wrote_stands_alone_even_in_a_captures_folder(tmp_path, is_signed):
    save(tmp_path, "state.bin", STATE)
    convert(save(tmp_path, "trace.bin", TRACE), tmp_path / "copy.vood")
    if not is_signed:
        save(tmp_path, "copy.vood", header() + (tmp_path / "copy.vood").read_bytes()[64:])
    with open_trace(tmp_path / "copy.vood") as trace:
        assert trace.state is None
    assert first_pixel(tmp_path / "copy.vood") == RED


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"state.bin.gz": gzip.compress(STATE)}, r"state\.bin\.gz: the file should start with VSTA"),
        ({"state.bin": lzma.compress(STATE) + b"junk"}, r"state\.bin: .*xz data"),
        ({"State.bin": STATE, "state.bin.xz": STATE}, r"both State\.bin and state\.bin\.xz"),
    ],
)
def test_a_state_that_cannot_be_used_is_an_error(tmp_path, files, cause):
    for name, data in files.items():
        save(tmp_path, name, data)
    with pytest.raises(TraceError, match=cause):
        first_pixel(save(tmp_path, "trace.bin", TRACE))


def test_a_broken_link_to_a_state_is_an_error(tmp_path):
    (tmp_path / "state.bin").symlink_to("nowhere")
    with pytest.raises(TraceError, match=r"state\.bin: cannot read"):
        first_pixel(save(tmp_path, "trace.bin", TRACE))


def test_a_state_given_as_the_trace_says_what_it_is(tmp_path):
    with pytest.raises(TraceError, match="state file, not a trace"):
        open_trace(save(tmp_path, "state.bin", STATE))
