import numpy as np
import pytest
from card.drawing import noise

import glide
from glide import glide2 as gr
from glide import glide3

TRIANGLE = glide.vertices([(0, 0), (9, 0), (0, 9)])
TEXTURE = glide.Texture(noise(8, 8, 3))
INFO = gr.GrTexInfo.of(TEXTURE)

MISTAKES = {
    "grDepthBufferMode.*mode": lambda card: card.grDepthBufferMode(9),
    "grDepthBufferMode: mode .*GR_DEPTHBUFFER_ZBUFFER.* not GR_CMP_LESS": lambda card: card.grDepthBufferMode(
        gr.GR_CMP_LESS
    ),
    "grFogMode: mode must be one of Glide 2's": lambda card: card.grFogMode(glide3.GR_FOG_WITH_ITERATED_ALPHA_EXT),
    "grAlphaTestReferenceValue: value must be from 0 to 255": lambda card: card.grAlphaTestReferenceValue(256),
    "grClipWindow: max_x must be an integer": lambda card: card.grClipWindow(0, 0, 1.5, 9),
    "grClipWindow: min_y must be from 0": lambda card: card.grClipWindow(0, -1, 9, 9),
    "grDepthMask: enable": lambda card: card.grDepthMask("no"),
    "grTexLodBiasValue: bias must be a number": lambda card: card.grTexLodBiasValue(0, None),
    "grTexLodBiasValue: bias is too large": lambda card: card.grTexLodBiasValue(0, 10**400),
    "grTexFilterMode.*tmu": lambda card: card.grTexFilterMode(gr.GR_TMU2, 0, 0),
    "grGammaCorrectionValue.*gamma": lambda card: card.grGammaCorrectionValue(0),
    "grSstSelect.*board": lambda card: card.grSstSelect(1),
    "grSstWinOpen.*resolution": lambda card: card.grSstWinOpen(0, gr.GR_RESOLUTION_320x200, 0, 0, 0, 2, 1),
    "grDrawTriangle: c": lambda card: card.grDrawTriangle(*TRIANGLE[:2], (1, 2)),
    "grDrawPolygonVertexList.*vertices": lambda card: card.grDrawPolygonVertexList(4, TRIANGLE),
    "grDrawPolygon.*vertices": lambda card: card.grDrawPolygon(3, [0, 1, 3], TRIANGLE),
    "grFogTable.*table": lambda card: card.grFogTable(bytes(63)),
    "grFogTable: table must hold integers": lambda card: card.grFogTable(np.zeros(64)),
    "grTexDownloadTable: table .*int64": lambda card: card.grTexDownloadTable(0, 2, np.arange(256)),
    "grTexSource: info must be a glide2.GrTexInfo": lambda card: card.grTexSource(0, 0, 3, glide3.GrTexInfo()),
    "grTexDownloadMipMap: info.data": lambda card: card.grTexDownloadMipMap(0, 0, 3, gr.GrTexInfo()),
    "grTexDownloadMipMap.*address": lambda card: card.grTexDownloadMipMap(0, (2 << 20) - 8, 3, INFO),
    "guTexSource.*handle": lambda card: card.guTexSource(5000),
    "guTexGetMipMapInfo: handle": lambda card: card.guTexGetMipMapInfo(0),
    "grLfbLock.*write_mode": lambda card: card.grLfbLock(1, 1, gr.GR_LFBWRITEMODE_ZA16, 0, False),
    "grLfbReadRegion.*buffer": lambda card: card.grLfbReadRegion(gr.GR_BUFFER_TRIPLEBUFFER, 0, 0, 1, 1),
    "grGlideSetState: state": lambda card: card.grGlideSetState(glide.Card().grGlideGetState()),
    "draw: vertices must come in threes": lambda card: card.draw(TRIANGLE[:2]),
    "draw: vertices must be of type": lambda card: card.draw(np.zeros((1, 3, 14))),
    "draw: indices must be from 0 to 2": lambda card: card.draw(TRIANGLE, [0, 1, 2] * 2000 + [0, 1, -1]),
    "draw: indices must hold integers": lambda card: card.draw(TRIANGLE, [0.0, 1.0, 2.0]),
    "clear: color": lambda card: card.clear("red"),
    "clear: depth": lambda card: card.clear(0xFFFFFF, depth=1 << 16),
    "bind: tmu": lambda card: card.bind(TEXTURE, 2),
    "bind: texture": lambda card: card.bind(noise(8, 8, 3)),
    "bind: palette": lambda card: card.bind(TEXTURE, palette=noise(8, 3)),
    "shade: second": lambda card: card.shade(TEXTURE, "lightmap.png"),
    "fog: give one of": lambda card: card.fog(0, density=1, far=2),
    "fog: far must be beyond near": lambda card: card.fog(0, near=5, far=5),
    "fog: table falls": lambda card: card.fog(0xFF, table=np.arange(64)[::-1]),
    "read: width": lambda card: card.read(x=500, width=13),
    "read: buffer": lambda card: card.read("depth"),
    "write: pixels": lambda card: card.write(noise(2, 2, 3), buffer="aux"),
    "vertices: rgb has shape": lambda card: glide.vertices([(0, 0)], rgb=(1, 2)),
    "vertices: w must be above 0": lambda card: glide.vertices([(0, 0)], w=0),
    "Card: width and height must be one of .*640x480": lambda card: glide.Card(320, 200),
    "record: path": lambda card: card.record(5),
    "Card: threads": lambda card: glide.Card(threads=0),
    "Card: gamma": lambda card: glide.Card(gamma=-1),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_names_the_call_and_the_argument_and_changes_nothing(card2, message):
    before = card2.chip.snapshot().to_bytes()
    with pytest.raises(glide.UsageError, match=message):
        MISTAKES[message](card2)
    unchanged = card2.chip.snapshot().to_bytes() == before
    assert unchanged


def test_drawing_with_no_screen_says_so():
    with pytest.raises(glide.UsageError, match=r"grBufferClear.*screen"):
        glide.Glide2().grBufferClear(0, 0, 0)


def test_an_error_that_glide_carries_on_from_is_a_warning_until_a_callback_is_set(card2):
    with pytest.warns(glide.GlideWarning, match="guMovieStart"):
        card2.guMovieStart()
    heard = []
    card2.grErrorSetCallback(lambda message, fatal: heard.append(fatal))
    card2.guMPTexCombineFunction(gr.GR_MPTEXTURECOMBINE_SUBTRACT)
    card2.guMPDrawTriangle(*TRIANGLE)
    assert heard == [False]
