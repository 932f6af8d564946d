"""A comparison leads with the call that caused the difference, and not with the first harmless one."""

import base64

import numpy as np
import pytest
from compare.logs import GREY, RED, SWAP, box, call, clear, frames

from glide.compare import compare
from glide.inspect import trim

BOX = box(10, 20, 30, 40, GREY)
CONSTANT = call("grColorCombine", 1, 0, 1, 2, 0)
DEPTH = [call("grDepthBufferMode", 1), call("grDepthMask", 1), clear()]
INFO = {"smallLod": 7, "largeLod": 7, "aspect": 3, "format": 10}
TEXTURED = [call("grTexCombine", 0, 1, 0, 1, 0, 0, 0), call("grColorCombine", 3, 8, 0, 1, 0)]


def download(address, texel):
    data = base64.b64encode(np.full(4, texel, "<u2").tobytes()).decode()
    return call("grTexDownloadMipMap", 0, address, 3, INFO | {"data": data})


def harmless(side):
    """Calls that differ between the sides, and change no pixel of the draws below."""
    return [call("grChromakeyValue", side), call("grAlphaTestReferenceValue", side), download(0x8000, side)]


@pytest.mark.parametrize(
    ("what", "before", "in_a", "in_b"),
    [
        ("constant color", [CONSTANT], call("grConstantColorValue", 0x80), call("grConstantColorValue", 0x8000)),
        ("color combine", [call("grConstantColorValue", RED)], call("grColorCombine", 1, 0, 0, 2, 0), CONSTANT),
        ("fog color", [call("grFogMode", 1)], call("grFogColorValue", 0x10), call("grFogColorValue", 0x90)),
        ("fog mode", [], call("grFogMode", 0), call("grFogMode", 1)),
        ("blend function", [], call("grAlphaBlendFunction", 4, 0, 4, 0), call("grAlphaBlendFunction", 4, 4, 4, 0)),
        ("depth function", DEPTH, call("grDepthBufferFunction", 1), call("grDepthBufferFunction", 4)),
        ("depth mask", DEPTH, call("grDepthMask", 1), call("grDepthMask", 0)),
        ("color mask", [], call("grColorMask", 1, 0), call("grColorMask", 0, 0)),
        ("alpha test", [], call("grAlphaTestFunction", 7), call("grAlphaTestFunction", 0)),
        ("dither mode", [], call("grDitherMode", 0), call("grDitherMode", 2)),
        ("cull mode", [], call("grCullMode", 0), call("grCullMode", 2)),
        ("origin", [], call("grSstOrigin", 0), call("grSstOrigin", 1)),
        ("clip window", [], call("grClipWindow", 0, 0, 512, 256), call("grClipWindow", 20, 0, 512, 256)),
        ("gamma table", [], call("grGammaCorrectionValue", 1.0), call("grGammaCorrectionValue", 1.3)),
        (
            "TMU 0 texture",
            [*TEXTURED, download(0, 0x1234), download(64, 0x4321)],
            call("grTexSource", 0, 0, 3, INFO),
            call("grTexSource", 0, 64, 3, INFO),
        ),
        (
            "TMU 0 texel (0, 0)",
            [*TEXTURED, call("grTexSource", 0, 0, 3, INFO)],
            download(0, 0x1234),
            download(0, 0xF00),
        ),
    ],
)
def test_the_cause_is_the_call_that_bears_on_the_pixel(log, what, before, in_a, in_b):
    start = [*frames(RED, RED), *before]
    a, b = (
        log(name, [*start, *harmless(side), culprit, *harmless(side + 2), BOX, SWAP])
        for side, (name, culprit) in enumerate([("a", in_a), ("b", in_b)])
    )
    comparison, index = compare(a, b), 4 + len(start) + 3
    cause, text = comparison.cause, str(comparison)
    assert (cause.what, cause.a.index, cause.b.index, cause.frame_a) == (what, index, index, 2)
    assert 0 < text.index(f"The cause is the {what}, set at call {index}") < text.index("The traces first differ at")


def test_state_that_differs_without_effect_is_not_blamed_for_a_changed_draw(log):
    def trace(name, side, color):
        idle = [
            call("grConstantColorValue", side),
            call("grFogColorValue", side),
            call("grDepthBufferFunction", 1 + 2 * side),
        ]
        return log(name, [*DEPTH, *idle, box(10, 20, 30, 40, color), SWAP])

    comparison = compare(trace("a", 0, GREY), trace("b", 1, RED))
    assert (comparison.cause.what, comparison.cause.a.index) == ("draw", 10)
    assert str(comparison).index("The cause is a draw") < str(comparison).index("The traces first differ at")


def test_a_call_that_one_side_lacks_is_the_cause_even_from_an_earlier_frame(log):
    a, b = log("a", [*frames(RED), BOX, SWAP]), log("b", [call("grFogMode", 1), *frames(RED), BOX, SWAP])
    cause = compare(a, b).cause
    assert (cause.what, cause.a.name, cause.b.name, cause.frame_b) == ("fog mode", "grSstWinOpen", "grFogMode", 0)
    assert cause.values == ("GR_FOG_DISABLE", "GR_FOG_WITH_ITERATED_ALPHA")


def test_a_trim_whose_unused_buffer_differs_still_leads_to_its_faulty_draw(log, tmp_path):
    good, bad = (
        log(name, [*frames(RED, GREY), clear(), box(10, 20, 30, 40, color), SWAP])
        for name, color in (("a", GREY), ("b", RED))
    )
    trim(bad, tmp_path / "cut.gtrace", range(1, 3))
    cause = compare(good, tmp_path / "cut.gtrace", offset=1).cause
    assert (cause.what, cause.frame_a, cause.frame_b) == ("draw", 2, 1)


def test_a_texel_is_traced_to_the_download_of_its_own_level(log):
    def level(lod, texel):
        data = base64.b64encode(np.full(4, texel, "<u2").tobytes()).decode()
        return call("grTexDownloadMipMapLevel", 0, 0, lod, 7, 3, 10, 3, data)

    source = call("grTexSource", 0, 0, 3, INFO | {"smallLod": 8})
    a, b = (
        log(name, [*TEXTURED, level(7, texel), level(8, texel), *frames(RED), source, BOX, SWAP])
        for name, texel in (("a", 0x1234), ("b", 0xF00))
    )
    cause = compare(a, b).cause
    assert (cause.a.index, cause.frame_a, cause.values) == (6, 0, ("0x1234", "0x0f00"))
