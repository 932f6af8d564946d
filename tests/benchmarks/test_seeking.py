"""How long it takes to reach a frame of a long trace, and to move inside one. Times are those on the clock."""

import time
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pytest
from benchmarks.processes import GLIDE, cost_of
from benchmarks.scenery import picture, sheet

import glide
from glide.inspect import TraceCursor
from glide.traces import TraceWriter, open_trace

LENGTHS = (1000, 10_000)
COMMANDS = [
    "replay {trace} --frames {frame} --hashes",
    "pixel {trace} 320 240 --frame {frame}",
    "dump {trace} --frames {frame} --name grTexSource",
    "dump {trace} --at {call}",
    "info {trace} --frames {frame}",
    "trim {trace} --frames {frame} -o {folder}/cut.gtrace",
    "compare {trace} {trace} --frames {frame}",
]


def write_busy_trace(path, frames):
    """Each frame has 10,000 textured triangles in four moving layers, of which one is blended, and a new texture."""
    layers = [sheet(50, 25) for _ in range(4)]
    with glide.Card() as card, card.record(path, live=False):
        textures = [glide.Texture(np.roll(picture(128), 9 * number, axis=0)) for number in range(4)]
        for frame in range(frames):
            textures[frame % 4] = glide.Texture(np.roll(picture(32), (frame, frame // 32), axis=(0, 1)))
            card.clear(frame)
            for number, (layer, texture) in enumerate(zip(layers, textures, strict=True)):
                moved = layer.copy()
                moved["x"] += (frame * (number + 1)) % 64 / 4
                card.shade(texture)
                card.grAlphaBlendFunction(*((1, 5, 4, 0) if number == 3 else (4, 0, 4, 0)))
                card.draw(moved)
            card.swap()


@cache
def busy_trace_in(folder, frames):
    write_busy_trace(path := folder / f"busy-{frames}.gtrace", frames)
    return path


@pytest.fixture
def busy_trace(tmp_path_factory):
    """Gives a trace of so many frames, which is written once for the whole run."""
    return partial(busy_trace_in, tmp_path_factory.getbasetemp())


def seconds_of(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def hardest_frame(path):
    """The frame that is furthest from a key frame, in the trace's second half, and the last call but one of it."""
    with open_trace(path) as trace:
        entries = trace.key_frames.entries
    pairs = list(pairwise(entries))[len(entries) // 2 - 1 :]
    _, end = max(pairs, key=lambda pair: pair[1].call - pair[0].call)
    return end.frame - 1, end.call - 2


def cost_of_command(command, path, folder):
    frame, call = hardest_frame(path)
    start = time.perf_counter()
    cost = cost_of(GLIDE, *command.format(trace=path, frame=frame, call=call, folder=folder).split())
    return time.perf_counter() - start, cost.mebibytes


def name_of(command):
    return command.split()[0] + " --at" * ("--at" in command)


@pytest.mark.parametrize("command", COMMANDS)
def test_reaching_a_frame(busy_trace, report, tmp_path, command):
    seconds, mebibytes = zip(*(cost_of_command(command, busy_trace(n), tmp_path) for n in LENGTHS), strict=True)
    row = {"Command": name_of(command), "Frames": "{:,} → {:,}".format(*LENGTHS)}
    report("seeking", row | {"s": "{:.2f} → {:.2f}".format(*seconds), "MiB": "{:.0f} → {:.0f}".format(*mebibytes)})


def moves_in(path, frame):
    """The longest time of each kind of move, in milliseconds."""
    rng, row = np.random.default_rng(0), {}
    with TraceCursor(path) as cursor:
        row["Seek"] = seconds_of(cursor.seek_frame, frame)
        first = cursor.index
        cursor.advance()
        indices = np.sort(rng.integers(first, cursor.index, 8)).tolist()
        row["Step back"] = max(seconds_of(cursor.seek, index) for index in indices[::-1])
        row["Step on"] = max(seconds_of(lambda: (cursor.step_draw(), cursor.picture())) for _ in range(8))
        row["State"] = seconds_of(cursor.state)
        width, height = cursor.chip.size
        pixels = zip(rng.integers(width, size=8).tolist(), rng.integers(height, size=8).tolist(), strict=True)
        first_pixel, *others = (seconds_of(cursor.pixel_history, x, y, frame) for x, y in pixels)
        row["First pixel"], row["Next pixels"] = first_pixel, max(others)
    return {f"{name}, ms": f"{1000 * seconds:.0f}" for name, seconds in row.items()}


def test_moving_inside_a_generated_frame(busy_trace, report):
    path = busy_trace(LENGTHS[-1])
    report("inside a frame", {"Trace": f"{LENGTHS[-1]:,} busy frames"} | moves_in(path, hardest_frame(path)[0]))


@pytest.fixture
def games(request):
    if not (folder := request.config.getoption("--games")):
        pytest.skip("--games names no folder of recordings")
    return sorted(folder.glob("*.gtrace"))


def test_moving_inside_a_frame_of_a_game(games, report):
    for path in games:
        last = sum(1 for _ in glide.replay(path)) - 1
        report("inside a frame", {"Trace": path.stem} | moves_in(path, last))


def test_the_cost_of_key_frames_and_of_info_in_games(games, report, tmp_path):
    for path in games:
        sizes = []
        for draws in False, True:
            with (
                open_trace(path) as trace,
                TraceWriter(tmp_path / "copy.gtrace", trace.api, live=False, draws=draws) as writer,
            ):
                for batch in trace.batches():
                    writer.write(batch.records)
            sizes.append((tmp_path / "copy.gtrace").stat().st_size)
        replay, info = (seconds_of(cost_of, GLIDE, command, path) for command in ("replay", "info"))
        row = {"Trace": path.stem, "MB": f"{sizes[0] / 1e6:.1f}", "Key frames add": f"{sizes[1] / sizes[0] - 1:.0%}"}
        report("key frames and info", row | {"replay, s": f"{replay:.2f}", "info, s": f"{info:.2f}"})
