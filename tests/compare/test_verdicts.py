"""One difference, planted in any kind of side, never passes. Each case first shows that the side passes without it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from compare.logs import HEIGHT, SWAP, WIDTH, box, call, clear, start
from PIL import Image

import glide
from glide.compare import check, compare, write_baseline
from glide.compare.stored_frames import FrameAsserter
from glide.traces.convert import convert
from glide.traces.pictures import FrameFolder, encode_frame
from hw.frame import widen

SEEDS = range(2)
FRAME_COUNT = 3
ORDER = ["dropped", "added", "swapped"]


def random_frames(random):
    """The calls of each frame. Channels stay in the middle of their range, where a gamma shows."""

    def color():
        return int.from_bytes(random.integers(40, 200, 3, np.uint8).tobytes())

    return [
        [clear(color(), number), box(*random.integers(1, 120, 4).tolist(), color()), SWAP]
        for number in range(FRAME_COUNT)
    ]


def trace_of(log, name, frames, aux=1):
    return log(name, [call("grDepthMask", 1), *(one for calls in frames for one in calls)], start(aux=aux))


def reordered(frames, change, random):
    at = random.integers(len(frames))
    frames = list(frames)
    if change == "dropped":
        del frames[at]
    elif change == "added":
        frames.insert(at, frames[at])
    else:
        frames[at], frames[at - 1] = frames[at - 1], frames[at]
    return frames


def with_a_bit_flipped(pixels, random):
    pixels = np.array(pixels)
    pixels.flat[random.integers(pixels.size)] ^= 1 << random.integers(8 * pixels.itemsize)
    return pixels


def planted(frames, change, random):
    if change in ORDER:
        return [replace(frame, number=number) for number, frame in enumerate(reordered(frames, change, random))]
    at = random.integers(len(frames))
    frame = frames[at]
    if change == "gamma":  # With this table, the display is a widening of the colour buffer.
        frame = replace(frame, gamma=np.minimum(8 * np.arange(33), 255).astype(np.uint8)[:, None].repeat(3, axis=1))
    elif change == "no aux":
        frame = replace(frame, aux=None)
    else:
        frame = replace(frame, **{change: with_a_bit_flipped(getattr(frame, change), random)})
    return [*frames[:at], frame, *frames[at + 1 :]]


def folder(frames, path, raw=False):
    with FrameFolder(path, frames[0].card, on_notice=pytest.fail, raw=raw) as written:
        for frame in frames:
            written.add(frame.number, frame)


def raw_folder(frames, path):
    folder(frames, path, raw=True)


def screenshots(frames, path):
    path.mkdir()
    for frame in frames:
        Image.fromarray(widen(frame.color)).save(path / f"frame_{frame.number}_rgb565.png", compress_level=1)


def raw_files(frames, path):
    path.mkdir()
    for frame in frames:
        for name, pixels in ("color", frame.color), ("aux", frame.aux):
            if pixels is not None:
                pixels.tofile(path / f"{frame.number}.{name}.{WIDTH}x{HEIGHT}.raw")


def baseline(frames, path):
    write_baseline(path, frames, frames[0].card)


def hashes(frames, path):
    path.write_text("\n".join(json.dumps({"frame": frame.number, **frame.hashes}) for frame in frames))


EVERYTHING = ["color", "aux", "gamma", "no aux", *ORDER]
SIDES = {
    folder: ["color", "gamma", *ORDER],
    raw_folder: EVERYTHING,
    screenshots: ["color", *ORDER],
    raw_files: ["color", "aux", "no aux", *ORDER],
    baseline: EVERYTHING,
    hashes: EVERYTHING,
}


@pytest.fixture(params=SEEDS)
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def trace(log, random):
    return trace_of(log, "a", random_frames(random))


@pytest.fixture
def frames(trace):
    return list(glide.replay(trace))


def verdicts(a, b):
    return {compare(a, b, explain=False).equal, compare(b, a, explain=False).equal}


@pytest.mark.parametrize("write", SIDES)
def test_a_side_written_from_other_frames_fails(trace, frames, random, write):
    write(frames, Path("right"))
    assert verdicts(trace, "right") == {True}
    for change in SIDES[write]:
        write(planted(frames, change, random), Path(change))
        assert verdicts(trace, change) == verdicts("right", change) == {False}, change


def damage(file, random):
    if file.suffix == ".raw":
        with_a_bit_flipped(np.fromfile(file, np.uint16), random).tofile(file)
        return
    with Image.open(file) as image:
        pixels = with_a_bit_flipped(image, random)
    Image.fromarray(pixels).save(file, compress_level=1)


@pytest.mark.parametrize("write", [folder, raw_folder, screenshots, raw_files])
@pytest.mark.parametrize("keeps_list", [True, False])
def test_a_folder_fails_once_any_file_of_a_frame_is_damaged_or_removed(trace, frames, random, write, keeps_list):
    write(frames, Path("right"))
    if not keeps_list:
        Path("right/.glide-frames").unlink(missing_ok=True)
    assert compare(trace, "right")
    files = sorted(Path("right").glob("[!.]*"))
    for file in np.array_split(files, FRAME_COUNT)[random.integers(FRAME_COUNT)]:
        shutil.copy(file, "kept")
        damage(file, random)
        assert not compare(trace, "right", explain=False), file
        file.unlink()
        assert not compare(trace, "right", explain=False), file
        shutil.copy("kept", file)


@pytest.mark.parametrize("name", ["shot.png", "frame-00001.png", f"dump.{WIDTH}x{HEIGHT}.raw"])
def test_a_lone_picture_or_raw_file_fails(trace, frames, random, name):
    def write(frame):
        Path(name).write_bytes(encode_frame(frame) if name.endswith("png") else frame.color.tobytes())

    write(frames[1])
    assert verdicts(trace, name) == {True}
    damage(Path(name), random)
    assert verdicts(trace, name) == {False}
    for change in ["color", "gamma"] if name.endswith("png") else ["color"]:
        write(*planted(frames[1:2], change, random))
        assert verdicts(trace, name) == {False}, change


@pytest.mark.parametrize("extension", [".gtrace", ".vood"])
def test_another_trace_fails_against_the_trace_and_its_baseline(log, random, extension):
    calls = random_frames(random)
    trace, other = trace_of(log, "a", calls), f"other{extension}"
    convert(trace, other)
    assert verdicts(trace, other) == {True}
    assert check(other, update=True).ok
    at, x, y = random.integers(FRAME_COUNT), *random.integers(240, 256, 2).tolist()
    one_bit = box(x, y, 1, 1, calls[at][0]["args"][0] ^ 8)
    extra = {"color": one_bit, "gamma": call("grGammaCorrectionValue", 1.0)}
    changed = {name: [*calls[:at], [*calls[at][:-1], one, SWAP], *calls[at + 1 :]] for name, one in extra.items()}
    changed |= {name: reordered(calls, name, random) for name in ORDER}
    if extension == ".gtrace":
        changed["no aux"] = calls
        changed["logged result"] = [*calls, [call("grSstScreenWidth") | {"result": 1}]]
    for name, other_calls in changed.items():
        convert(trace_of(log, "b", other_calls, aux=int(name != "no aux")), other)
        assert verdicts(trace, other) == {False}, name
        assert not check(other).ok, name


def passes_with(frames, update=False):
    assert_frame = FrameAsserter(Path("stored"), update=update, report=None, threads=1, advice="")
    try:
        for frame in frames:
            assert_frame(frame)
        assert_frame.finish()
    except AssertionError:
        return False
    return True


def test_a_test_fails_against_other_stored_frames(frames, random):
    frames = frames[:2]
    assert passes_with(frames, update=True)
    assert passes_with(frames)
    for change in EVERYTHING:
        other = planted(frames, change, random)
        assert not passes_with(other), change
        assert passes_with(other, update=True)
        assert not passes_with(frames), change
        assert passes_with(frames, update=True)
    for file in sorted(Path("stored").glob(f"frame-0000{random.integers(2)}*")):
        damage(file, random)
        assert not passes_with(frames), file
        file.unlink()
        assert not passes_with(frames), file
        assert passes_with(frames, update=True)
    assert passes_with(frames)
