"""Libraries and small traces for the tests of the player."""

import json
import os
import subprocess
from pathlib import Path

from glide.api import constants as gr
from glide.api import stream
from glide.dropin import LIBDIR
from glide.external.player import LibraryPlayer
from glide.kit.probes.canvas import Canvas
from glide.traces import TraceWriter, replay
from hw.cards import find_card

CASES = Path(__file__).parents[1] / "cases/calls"
EXPECTED = json.loads((CASES / "expected.json").read_text())
FATAL_COLOR = 0xBAD


def compile_wrapper(folder, api):
    """It finds our library by its folder, and before any on the search path."""
    output, real = folder / f"wrapper{api}.so", LIBDIR / ("libglide.so.2" if api == 2 else "libglide3.so.3")
    flags = [f"-DAPI={api}", f'-DREAL_LIBRARY="{real}"', f"-I{LIBDIR}/include/glide{api}x", "-shared", "-fPIC"]
    linking = [f"-Wl,--no-as-needed,--disable-new-dtags,-rpath,{LIBDIR}", real, "-ldl"]
    source = Path(__file__).with_name("wrapper.c")
    subprocess.run([os.environ.get("CC", "cc"), "-Wall", *flags, source, *linking, "-o", output], check=True)
    return output


def write_trace(path, draw, *, api=2, card=None):
    """`draw` is given a canvas that has opened a screen."""
    canvas = Canvas(api)
    draw(canvas)
    with TraceWriter(path, api, card=find_card(card), live=False) as writer:
        writer.write(canvas.records)
    return path


def four_frames(canvas):
    for frame in range(4):
        canvas.call("grFogColorValue", FATAL_COLOR if frame == 2 else 0)
        canvas.fill(0xFF204080 + (frame << 22), 8 * frame, 16)
        canvas.call("grBufferSwap", 1)


def log_result(canvas, result=None, out=None):
    canvas.records += stream.encode_expect(stream.Reply(result, out))


def lock(canvas, kind=gr.Lock.WRITE_ONLY, mode=gr.LfbWriteMode.ANY, origin=gr.Origin.UPPER_LEFT):
    canvas.call("grLfbLock", kind, gr.Buffer.BACKBUFFER, mode, origin, False, None)


def play(trace, library=LIBDIR, **options):
    """Returns the hashes of each frame, the differences and the notes."""
    differences, notes = [], []
    listeners = {"on_difference": lambda call, message: differences.append(message), "on_note": notes.append}
    with LibraryPlayer(trace, library, **listeners, **options) as player:
        return [frame.hashes for frame in player.frames(unfinished=True)], differences, notes


def own_hashes(trace):
    return [frame.hashes for frame in replay(trace, unfinished=True)]
