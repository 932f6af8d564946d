"""The cost of drawing from Python."""

import time

import numpy as np
import pytest
from benchmarks.scenery import picture, sheet

import glide
from glide import glide2 as gr

MESH = sheet(160, 120)  # Triangles of 8 pixels.
TEXTURE = glide.Texture(picture(64), "P_8")
CORNERS = gr.GrVertex(x=1, y=1), gr.GrVertex(x=5, y=1), gr.GrVertex(x=1, y=5)
PIXELS = np.random.default_rng(0).integers(0, 1 << 16, (480, 640), np.uint16)


def store_through_a_lock(card):
    with card.lock_for_writing() as pixels:
        np.invert(pixels, out=pixels)


CALLS = {
    "grDepthMask": lambda card: card.grDepthMask(True),
    "grColorCombine": lambda card: card.grColorCombine(
        gr.GR_COMBINE_FUNCTION_LOCAL, gr.GR_COMBINE_FACTOR_NONE, gr.GR_COMBINE_LOCAL_ITERATED, 2, False
    ),
    "grDrawTriangle": lambda card: card.grDrawTriangle(*CORNERS),
    "grSstScreenWidth": lambda card: card.grSstScreenWidth(),
    "bind, of a resident texture": lambda card: card.bind(TEXTURE),
    "draw, of two triangles": lambda card: card.draw(MESH[:2]),
    "swap": lambda card: card.swap(),
    "read, of the screen": lambda card: card.read(),
    "grLfbReadRegion, of the screen": lambda card: card.grLfbReadRegion(gr.GR_BUFFER_BACKBUFFER, 0, 0, 640, 480),
    "write, of the screen": lambda card: card.write(PIXELS),
    "lock_for_writing, changing the screen": store_through_a_lock,
}


@pytest.mark.benchmark(group="calls from Python", max_time=0.2)
@pytest.mark.parametrize("name", CALLS)
def test_call(best_seconds, report, name):
    call = CALLS[name]
    with glide.Card(threads=1) as card:
        seconds = best_seconds(lambda: call(card))
    report("calls from Python", {"Call": name, "Microseconds": f"{1e6 * seconds:.1f}"})


@pytest.mark.benchmark(group="batches from Python", timer=time.process_time, max_time=0.5)
@pytest.mark.parametrize(
    "way", ["replayed", "Card.draw", "Card.draw with indices", "Card3.draw", "Card.draw, recorded"]
)
def test_batch(recording, best_seconds, frame_seconds, report, way):
    recorder, trace = recording
    arguments = [MESH]
    if "indices" in way:
        vertices, indices = np.unique(MESH.ravel(), return_inverse=True)
        arguments = [vertices, indices.astype(np.int32)]
    with recorder if way.endswith("ed") else (glide.Card3 if "3" in way else glide.Card)(threads=1) as card:
        card.shade()

        def frame():
            card.draw(*arguments)
            card.grBufferSwap(1)
            card.chip.finish()

        seconds = frame() if way == "replayed" else best_seconds(frame)
    seconds = seconds or frame_seconds(trace)
    report("batches from Python", {"Way": way, "ns a triangle": f"{1e9 * seconds / len(MESH):.0f}"})


@pytest.mark.benchmark(group="texture conversion", timer=time.process_time, max_time=0.2, min_rounds=2)
@pytest.mark.parametrize("format", ["RGB_565", "P_8", "YIQ_422"])
def test_texture_conversion(best_seconds, report, format):
    image = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    seconds = best_seconds(lambda: glide.Texture(image, format))
    report("conversion of 256x256 noise, with mip-maps", {"Format": format, "ms": f"{1e3 * seconds:.0f}"})
