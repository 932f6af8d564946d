"""Nanoseconds a pixel in many states, on one thread, to show any that is far dearer than its neighbours.

Each state is one change to a base: shaded and Z-buffered; or that with a mip-mapped, bilinear RGB565 texture.
"""

import time

import numpy as np
import pytest
from benchmarks.scenery import SCREEN_PIXELS, picture, sheet

import glide
from glide import glide2 as gr

LAYERS = 3
BLENDS = [blend for blend in gr.Blend if "RESERVED" not in blend.name]
FORMATS = [format for format in gr.TextureFormat if "RSVD" not in format.name]


def calls(*steps):
    """A change made of calls, each given as its name and arguments."""

    def change(card):
        for name, *arguments in steps:
            getattr(card, name)(*arguments)

    return change


def each(label, name, values, *before):
    return {f"{label} {value.name}": calls((name, *before, value)) for value in values}


def blend(source, destination):
    return "grAlphaBlendFunction", source, destination, gr.GR_BLEND_ONE, gr.GR_BLEND_ZERO


def texture(format, side=256, **options):
    return lambda card: card.bind(glide.Texture(picture(side), format, **options))


def two_tmus(preset, hint=gr.GR_STWHINT_ST_DIFF_TMU1):
    def change(card):
        card.shade(glide.Texture(picture(256), "RGB_565"), glide.Texture(picture(64, seed=1), "RGB_565"))
        card.guTexCombineFunction(0, preset)
        card.grHints(gr.GR_HINT_STWHINT, hint)

    return change


def trilinear(card):
    two_tmus(gr.GR_TEXTURECOMBINE_TRILINEAR_EVEN, hint=0)(card)
    image = glide.Texture(picture(256), "RGB_565")
    for tmu, levels in enumerate((gr.GR_MIPMAPLEVELMASK_EVEN, gr.GR_MIPMAPLEVELMASK_ODD)):
        card.bind(image, tmu, levels=levels)
        card.grTexMipMapMode(tmu, gr.GR_MIPMAP_NEAREST, True)


ALPHA_BLEND = blend(gr.GR_BLEND_SRC_ALPHA, gr.GR_BLEND_ONE_MINUS_SRC_ALPHA)
ALPHA_TEST = ("grAlphaTestFunction", gr.GR_CMP_GREATER), ("grAlphaTestReferenceValue", 70)
CHROMA_KEY = "grChromakeyMode", gr.GR_CHROMAKEY_ENABLE
TABLE_FOG = "grFogMode", gr.GR_FOG_WITH_TABLE
NO_DEPTH = "grDepthBufferMode", gr.GR_DEPTHBUFFER_DISABLE

EITHER = {
    "base": calls(),
    **each("depth", "grDepthBufferMode", gr.DepthBufferMode),
    **each("depth test", "grDepthBufferFunction", gr.Compare),
    "depth not written": calls(("grDepthMask", False)),
    "depth bias": calls(("grDepthBiasLevel", -5)),
    "colour not written": calls(("grColorMask", False, False)),
    "alpha planes": calls(NO_DEPTH, ("grColorMask", True, True), blend(gr.GR_BLEND_DST_ALPHA, gr.GR_BLEND_SRC_ALPHA)),
    **each("dither", "grDitherMode", gr.DitherMode),
    **each("fog", "grFogMode", list(gr.FogMode)[1:4]),
    "fog MULT2": calls(("grFogMode", gr.GR_FOG_WITH_TABLE | gr.GR_FOG_MULT2)),
    "fog ADD2": calls(("grFogMode", gr.GR_FOG_WITH_TABLE | gr.GR_FOG_ADD2)),
    "blend by alpha": calls(ALPHA_BLEND),
    "alpha test": calls(*ALPHA_TEST),
    "chroma key": calls(CHROMA_KEY),
    "origin at the bottom": calls(("grSstOrigin", gr.GR_ORIGIN_LOWER_LEFT)),
    "fog, blend, alpha test and key": calls(TABLE_FOG, ALPHA_BLEND, *ALPHA_TEST, CHROMA_KEY),
}
SHADED = {
    **{f"blend source {factor.name}": calls(blend(factor, gr.GR_BLEND_ONE)) for factor in BLENDS},
    **{f"blend destination {factor.name}": calls(blend(gr.GR_BLEND_SRC_ALPHA, factor)) for factor in BLENDS},
    "constant colour": calls(("guColorCombineFunction", gr.GR_COLORCOMBINE_CCRGB)),
}
TEXTURED = {
    **{f"format {format.name}": texture(format) for format in FORMATS},
    "16x16 texture": texture("RGB_565", 16),
    "no mip-maps": texture("RGB_565", mipmaps=False),
    "point sampled": calls(("grTexFilterMode", 0, 0, 0)),
    "bilinear only when magnified": calls(("grTexFilterMode", 0, 0, 1)),
    "clamped": calls(("grTexClampMode", 0, 1, 1)),
    "LOD bias": calls(("grTexLodBiasValue", 0, 1.5)),
    "LOD dither": calls(
        ("grHints", gr.GR_HINT_ALLOW_MIPMAP_DITHER, 1), ("grTexMipMapMode", 0, gr.GR_MIPMAP_NEAREST_DITHER, False)
    ),
    "alpha chooses the lighting": calls(("grAlphaControlsITRGBLighting", True)),
    **each("combine", "guColorCombineFunction", list(gr.ColorCombine)[4:-1]),
    **{f"two TMUs {preset.name}": two_tmus(preset) for preset in list(gr.TextureCombine)[2:8]},
    "two TMUs, each with its own W": two_tmus(
        gr.GR_TEXTURECOMBINE_MULTIPLY, gr.GR_STWHINT_ST_DIFF_TMU1 | gr.GR_STWHINT_W_DIFF_TMU1
    ),
    "two TMUs trilinear": trilinear,
}
STATES = {"shaded": EITHER | SHADED, "textured": EITHER | TEXTURED}


@pytest.fixture(scope="module")
def base_costs():
    return {}


@pytest.mark.benchmark(group="states", timer=time.process_time, max_time=0.1)
@pytest.mark.parametrize(("base", "state"), [(base, state) for base, states in STATES.items() for state in states])
def test_state(recording, frame_seconds, report, base_costs, base, state):
    card, trace = recording
    card.shade(glide.Texture(picture(256), "RGB_565") if base == "textured" else None)
    card.grDepthBufferMode(gr.GR_DEPTHBUFFER_ZBUFFER)
    card.grDepthMask(True)
    card.grFogTable(np.minimum(np.arange(64) * 8, 255))
    card.write(np.full((480, 640), 0xFFFF), buffer="aux")  # For the state in which a clear leaves depth alone.
    STATES[base][state](card)
    card.clear()
    for layer in range(LAYERS):  # From back to front, so that every pixel passes the usual depth test.
        triangles = sheet(8, 6, distance=2 * (LAYERS - layer))
        for field in ("sow1", "tow1", "oow1"):  # The same place in the texture, from a W that differs.
            triangles[field] *= 1.5 if "own W" in state else 1
        card.draw(triangles)
    card.swap()
    card.close()

    cost = 1e9 * frame_seconds(trace) / (LAYERS * SCREEN_PIXELS)
    if state == "base":
        base_costs[base] = cost
    ratio = f"{cost / base_costs[base]:.2f}" if base in base_costs else ""
    report(f"{base} states", {"State": state, "ns a pixel": f"{cost:.2f}", "Over the base": ratio})
