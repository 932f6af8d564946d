"""Key frames make seeking quick, and change no result."""

import json
import os
import threading
import warnings
import zlib

import numpy as np
import pytest
import zstandard
from PIL import Image

import glide
from glide.api import constants as gr
from glide.compare import compare
from glide.errors import GlideWarning, TraceError, UsageError
from glide.inspect import TraceCursor, summarize, trim
from glide.traces import TraceWriter, contact_sheet, key_frames, open_trace, recompress, replay
from glide.traces.convert import convert
from glide.traces.gtrace import key_frame_writer
from glide.traces.gtrace.layout import HEADER_BYTES, START, ChunkHeader

FRAMES = 24
KEY_FRAMES = [5, 10, 15, 20]
CORNERS = [(0, 0), (200, 0), (0, 200)]


@pytest.fixture(autouse=True)
def a_key_frame_every_five_frames(monkeypatch):
    for name in vars(key_frames):
        if name.startswith("_SECONDS_FOR_A_"):
            monkeypatch.setattr(key_frames, name, 0)
    monkeypatch.setattr(key_frames, "_SECONDS_FOR_A_SWAP", 1)
    monkeypatch.setattr(key_frames, "SECONDS_BETWEEN_KEY_FRAMES", 5)


def noise(seed, side=32):
    return np.random.default_rng(seed).integers(0, 1 << 16, (side, side), np.uint16)


def record(path, *, seed=0, clears=False, **options):
    """Unless it `clears`, each frame shows earlier ones. The texture is loaded once, and three blobs are repeated."""
    with glide.Card(512, 256, threads=1, record=path, **options) as card:
        card.shade(glide.Texture.from_texels([noise(seed)], "RGB_565"))
        card.grFogColorValue(0x123456)
        for frame in range(FRAMES):
            if clears:
                card.clear(frame)
            card.grLfbWriteRegion(gr.Buffer.BACKBUFFER, 400, frame, 0, 32, 32, 64, noise(100 + frame % 3))
            card.draw(glide.vertices(np.add(CORNERS, (8 * frame, 0)), st=CORNERS))
            card.swap()
    return path


@pytest.fixture
def trace(tmp_path):
    return record(tmp_path / "game.gtrace")


def key_frames_of(path):
    with open_trace(path) as trace:
        return [entry.frame for entry in trace.key_frames.entries]


def hashes(path, **options):
    return [frame.hashes for frame in replay(path, threads=1, **options)]


def reach(path, frame, **options):
    """A frame's hashes, and the key frame that led to it."""
    with TraceCursor(path, threads=1, **options) as cursor:
        cursor.seek_frame(frame)
        return cursor.step_frame().hashes, cursor.key_frame


def chunks(data, kind):
    """The start and end of each chunk of a kind."""
    start, found = START.size, []
    while start < len(data):
        header = ChunkHeader.parse(data[start : start + HEADER_BYTES])
        end = start + HEADER_BYTES + header.stored
        found += [(start, end)] * (header.kind == kind)
        start = end
    return found


def test_every_frame_is_the_same_from_its_key_frame_in_any_order(trace):
    expected = hashes(trace)
    assert key_frames_of(trace) == KEY_FRAMES
    assert [reach(trace, frame) for frame in (4, 5, 12, 23)] == [
        (expected[4], None), (expected[5], 5), (expected[12], 10), (expected[23], 20),
    ]  # fmt: skip
    with TraceCursor(trace, threads=1) as cursor:
        assert cursor.frame_count == FRAMES
        for frame in np.random.default_rng(0).permutation(FRAMES).tolist():
            cursor.seek_frame(frame)
            assert cursor.step_frame().hashes == expected[frame]


def test_every_writer_makes_key_frames(trace, tmp_path):
    expected = hashes(trace)
    convert(trace, tmp_path / "calls.jsonl")
    convert(tmp_path / "calls.jsonl", tmp_path / "converted.gtrace")
    trim(trace, tmp_path / "trimmed.gtrace", range(2, FRAMES))
    with open_trace(trace) as source, TraceWriter(tmp_path / "copy.gtrace", source.api) as writer:
        for logged in source.calls():
            writer.write(logged.records)
    for name, first in ("converted", 0), ("trimmed", 2), ("copy", 0):
        assert reach(tmp_path / f"{name}.gtrace", 17) == (expected[first + 17], 15)


def test_the_same_calls_give_the_same_file(trace, tmp_path):
    convert(trace, tmp_path / "once.gtrace")
    convert(tmp_path / "once.gtrace", tmp_path / "twice.gtrace")
    assert (tmp_path / "once.gtrace").read_bytes() == (tmp_path / "twice.gtrace").read_bytes()


@pytest.mark.parametrize("card", ["voodoo1-2mb", "voodoo3"])
def test_key_frames_work_on_other_cards(tmp_path, card):
    path = record(tmp_path / "game.gtrace", card=card)
    assert reach(path, 17) == (hashes(path)[17], 15)


@pytest.mark.parametrize("clears", [True, False])
def test_a_lead_in_stands_for_the_pages_that_it_redraws(tmp_path, monkeypatch, clears):
    whole = record(tmp_path / "whole.gtrace", clears=clears)
    monkeypatch.setattr(key_frames, "FRAMES_WORTH_A_LEAD_IN", 1)
    path = record(tmp_path / "lean.gtrace", clears=clears)
    assert key_frames_of(path) == [8, 16, 24]
    assert hashes(path, frames=range(16, FRAMES)) == hashes(whole)[16:]
    assert reach(path, 16)[1] == 16
    if clears:
        assert len(chunks(path.read_bytes(), b"page")) == 1  # The texture.
    recompress(path)
    assert reach(path, 17) == (hashes(whole)[17], 16)


@pytest.mark.parametrize("lost", [30, 3000, 30_000])
def test_a_recording_that_was_cut_short_keeps_its_key_frames(trace, lost):
    expected = hashes(trace)
    data = trace.read_bytes()
    trace.write_bytes(data[: chunks(data, b"indx")[-1][0] - lost])
    assert reach(trace, 17) == (expected[17], 15)
    with TraceCursor(trace) as cursor:
        assert cursor.frame_count is None


def test_recompressing_keeps_the_key_frames_and_the_lack_of_an_end_mark(trace):
    expected, data = hashes(trace), trace.read_bytes()
    trace.write_bytes(data[: chunks(data, b"indx")[-1][0]])
    recompress(trace)
    assert reach(trace, 22) == (expected[22], 20)
    with pytest.raises(TraceError, match="never closed"):
        hashes(trace)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_key_frames_pass_through_a_pipe(trace, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.gtrace")
    writer = threading.Thread(target=convert, args=(trace, pipe))
    writer.start()
    (tmp_path / "piped.gtrace").write_bytes(data := pipe.read_bytes())
    writer.join()
    assert reach(tmp_path / "piped.gtrace", 17) == (hashes(trace)[17], 15)

    writer = threading.Thread(target=pipe.write_bytes, args=(data,))
    writer.start()
    assert hashes(pipe, frames=range(17, 1 << 63)) == hashes(trace)[17:]
    writer.join()


@pytest.mark.parametrize("kind", [b"keyf", b"page"])
def test_a_damaged_key_frame_is_passed_over_with_a_warning(trace, kind):
    expected, data = hashes(trace), bytearray(trace.read_bytes())
    data[chunks(data, kind)[-1][1] - 10] ^= 1
    trace.write_bytes(data)
    with pytest.warns(GlideWarning, match="key frame at frame 20 is not used, because the file is damaged"):
        assert reach(trace, 22) == (expected[22], 15)
    assert hashes(trace) == expected


def test_a_damaged_last_index_gives_way_to_the_others(trace):
    expected, data = hashes(trace), bytearray(trace.read_bytes())
    data[chunks(data, b"indx")[-1][1] - 10] ^= 1
    trace.write_bytes(data)
    assert reach(trace, 22) == (expected[22], 20)


def test_key_frames_are_not_used_once_an_earlier_call_has_been_edited(trace, tmp_path):
    """The edit keeps each chunk where it was, and gives it right checksums."""
    data = trace.read_bytes()
    start, end = chunks(data, b"CALL")[0]
    header = ChunkHeader.parse(data[start : start + HEADER_BYTES])
    texels = noise(0).tobytes()[:64]  # Noise is stored as it is, and the first frames all sample its start.
    content = header.content(data[start + HEADER_BYTES : end]).replace(texels, texels[::-1])
    checksum = zstandard.ZstdCompressor(write_checksum=True).compress(content)[-4:]
    edited = data[:start] + data[start : end - 4].replace(texels, texels[::-1]) + checksum + data[end:]
    (other := tmp_path / "edited.gtrace").write_bytes(edited)
    assert hashes(other)[22] != hashes(trace)[22]
    with pytest.warns(GlideWarning) as said:
        assert not compare(trace, other, frames=22, explain=False)
    assert "the calls before it have changed" in str(said[0].message)


@pytest.fixture
def wrong_key_frame(trace, tmp_path, monkeypatch):
    """The same calls as in `trace`. The key frame at frame 10 is well formed, but has a wrong pixel in each buffer."""
    add = key_frame_writer.KeyFrameWriter.add

    def add_wrongly(writer, state, *rest):
        state.chip.frame_memory[255 * 512 + 511 :: 256 * 512] ^= state.frame == 10
        add(writer, state, *rest)

    with monkeypatch.context() as patches:
        patches.setattr(key_frame_writer.KeyFrameWriter, "add", add_wrongly)
        convert(trace, tmp_path / "wrong.gtrace")
    return tmp_path / "wrong.gtrace"


def test_whole_replays_and_other_cards_never_rely_on_a_key_frame(trace, wrong_key_frame, cli, tmp_path):
    expected = hashes(trace)
    assert reach(wrong_key_frame, 11)[0] != expected[11]
    for options in {"from_start": True}, {"mip_rule": "footprint"}, {"card": "voodoo1"}:
        assert hashes(wrong_key_frame, frames=range(11, 13), **options) == expected[11:13]
    assert reach(wrong_key_frame, 11, card="voodoo1") == (expected[11], None)
    assert hashes(wrong_key_frame) == expected
    assert compare(trace, wrong_key_frame)
    assert compare(trace, wrong_key_frame, frames=range(11, 13), from_start=True)
    assert (
        cli("replay", wrong_key_frame, "--every", 11, "--hashes").stdout
        == cli("replay", trace, "--every", 11, "--hashes").stdout
    )
    assert cli("check", "--update", trace).exit_code == 0
    trace.write_bytes(wrong_key_frame.read_bytes())
    assert cli("check", trace).exit_code == 0
    convert(wrong_key_frame, tmp_path / "rebuilt.gtrace")
    assert hashes(tmp_path / "rebuilt.gtrace", frames=range(11, 13)) == expected[11:13]


def test_a_wrong_key_frame_is_noticed_at_the_next_one(wrong_key_frame):
    with pytest.raises(TraceError, match="from the key frame at frame 10 does not lead to the one at frame 15"):
        hashes(wrong_key_frame, frames=range(11, 12))


def test_a_cursor_that_has_met_a_wrong_key_frame_does_without_them(trace, wrong_key_frame):
    with TraceCursor(wrong_key_frame) as cursor:
        cursor.seek_frame(11)
        with pytest.raises(TraceError, match="does not lead"):
            cursor.confirm_key_frame()
        for frame in 16, 11:
            cursor.seek_frame(frame)
            assert (cursor.step_frame().hashes, cursor.key_frame) == (hashes(trace)[frame], None)


def test_a_wrong_key_frame_changes_no_verdict(trace, wrong_key_frame):
    with TraceCursor(wrong_key_frame) as cursor:
        cursor.seek_frame(11)
        wrong_picture = cursor.step_frame()
    for other, is_equal in (wrong_picture, False), (trace, True):
        with pytest.warns(GlideWarning, match="made from the start"):
            assert compare(wrong_key_frame, other, frames=11).equal == is_equal


def test_a_comparison_says_which_calls_it_did_not_play(trace):
    assert "drawn from its key frame at frame 15" in str(compare(trace, trace, frames=17))
    assert "key frame" not in str(compare(trace, trace))


@pytest.mark.parametrize("seed", range(4))
def test_a_forged_key_frame_gives_a_frame_or_a_message(trace, tmp_path, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    encode = key_frame_writer.msgspec.json.encode

    def numbers(tree):
        for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree[:6]):
            if isinstance(value, dict | list):
                yield from numbers(value)
            elif isinstance(value, int):
                yield tree, key

    def forge(struct):
        tree = json.loads(encode(struct))
        if "last_calls" in tree:
            places = list(numbers(tree))
            owner, key = places[rng.integers(len(places))]
            owner[key] = int(rng.choice([-1, 0, 1, 12, 1 << 31, (1 << 60) - 1, 1 << 62]))
        return json.dumps(tree).encode()

    with monkeypatch.context() as patches:
        patches.setattr(key_frame_writer.msgspec.json, "encode", forge)
        convert(trace, tmp_path / "forged.gtrace")
    expected = hashes(trace)
    for frame in KEY_FRAMES:
        with warnings.catch_warnings(action="ignore", category=GlideWarning):
            try:
                found = reach(tmp_path / "forged.gtrace", frame)[0]
            except TraceError:
                continue
        assert found == expected[frame]


def test_a_key_frame_knows_the_calls_that_set_the_state(trace):
    with TraceCursor(trace, threads=1) as quick, TraceCursor(trace, threads=1, key_frames=False) as slow:
        for cursor in quick, slow:
            cursor.seek_frame(21)
        assert (quick.key_frame, slow.key_frame) == (20, None)
        assert quick.state() == slow.state()
        fog = next(value for value in quick.state() if value.name == "fog color")
        assert (fog.set_by.name, fog.set_by.frame) == ("grFogColorValue", 0)


def test_a_strip_goes_on_across_a_key_frame_that_holds_none_of_its_unread_bytes(tmp_path):
    secret = np.frombuffer(b"SECRET!!", "<f4")
    with glide.Card3(512, 256, threads=1, record=tmp_path / "strip.gtrace") as card:
        card.grVertexLayout(gr.VertexParameter.XY, 0, 1)
        card.grVertexLayout(gr.VertexParameter.ST0, 8, 1)
        for parameter in set(gr.VertexParameter) - {gr.VertexParameter.XY, gr.VertexParameter.ST0}:
            card.grVertexLayout(parameter, 0, 0)
        card.grColorCombine(1, 0, 1, 2, 0)
        card.grConstantColorValue(0xFFFFFF)
        for frame in range(8):
            vertices = np.array([(20 * frame, 10, *secret), (20 * frame, 90, *secret)], "<f4")
            kind = gr.Primitive.TRIANGLE_STRIP_CONTINUE if frame else gr.Primitive.TRIANGLE_STRIP
            card.grDrawVertexArrayContiguous(kind, 2, vertices, 16)
            card.swap()
    frames = list(replay(tmp_path / "strip.gtrace"))
    assert frames[5].color[50, 90]
    assert reach(tmp_path / "strip.gtrace", 5) == (frames[5].hashes, 5)
    with open_trace(tmp_path / "strip.gtrace") as trace:
        state = trace.key_frames.load(trace.key_frames.entries[0]).state
    assert b"SECR" not in zlib.decompress(state.driver) + state.chip.to_bytes()


def test_replay_picks_frames_and_numbers_them_as_the_trace_does(trace, cli, tmp_path):
    lines = cli("replay", trace, "--hashes").stdout.splitlines()
    assert cli("replay", trace, "--frames", "11-12", "--hashes").stdout.splitlines() == lines[11:13]
    assert cli("replay", trace, "--frames", "3-", "--every", 9, "--hashes").stdout.splitlines() == lines[3::9]
    result = cli("replay", trace, "--every", 10, "--out", tmp_path / "out")
    assert result.stdout.startswith("Wrote 3 frames")
    assert sorted(path.name for path in (tmp_path / "out").glob("*.png")) == [f"frame-000{n}0.png" for n in range(3)]
    result = cli("replay", trace, "--frames", "22-30", "--hashes")
    assert (result.exit_code, result.stdout.splitlines()) == (2, lines[22:])
    assert "does not finish a frame 30: its last is frame 23" in result.stderr


def test_a_contact_sheet_thins_its_frames_evenly(trace, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(contact_sheet, "MAX_PICTURES", 8)
    assert "a sheet of 6 frames" in cli("replay", trace, "--sheet", "--out", tmp_path / "sheet.png").stdout
    sheet = Image.open(tmp_path / "sheet.png")
    for position, frame in enumerate(replay(trace, frames=range(0, FRAMES, 4))):
        (picture := Image.fromarray(frame.display)).thumbnail((240, 180))
        left, top = 6 + 246 * (position % 3), 6 + 198 * (position // 3)
        assert sheet.crop((left, top, left + 240, top + 120)).tobytes() == picture.tobytes()
    assert cli("replay", trace, "--sheet").exit_code == 2


def test_info_counts_just_the_frames_that_are_asked_for(trace, cli):
    part = summarize(trace, frames=range(16, 19))
    assert (part.first_frame, part.frames) == (16, summarize(trace).frames[16:19])
    assert "3 frames from frame 16 on" in cli("info", trace, "--frames", "16-18").stdout
    with pytest.raises(UsageError, match="does not finish a frame 29"):
        summarize(trace, frames=range(20, 30))


def test_a_copy_of_a_traces_calls_keeps_its_card(tmp_path):
    path = record(tmp_path / "game.gtrace", mip_rule="footprint", card="voodoo1-2mb")
    with open_trace(path) as trace, TraceWriter(tmp_path / "copy.jsonl", trace.api) as writer:
        for logged in trace.calls():
            writer.write(logged.records)
    assert compare(path, tmp_path / "copy.jsonl").notes == []
    with (
        open_trace(path) as trace,
        TraceWriter(tmp_path / "bare.jsonl", int(trace.api)) as writer,
        pytest.raises(UsageError, match=r"card=trace\.card"),
    ):
        writer.write(next(trace.calls()).records)
