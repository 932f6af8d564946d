"""Glide 3's extensions and the stipple calls (docs/reference/cards.md, sections 7 and 8)."""

import numpy as np
import pytest
from driver.drawing import (
    BLUE,
    FOG_OFFSET,
    GREEN,
    LATER_CARDS,
    RED,
    WHITE,
    back,
    corner,
    draw_rectangle,
    open_screen,
    opened,
    texture,
    use_texture,
)
from driver.program import floats, words

from glide.api import constants as gr
from glide.driver import Event
from hw.cards import CARDS

each_later_card = pytest.mark.parametrize("card", LATER_CARDS)

CHECKS = texture([[[RED, GREEN], [BLUE, WHITE]]])


def is_drawn(program, rgb):
    program.grBufferClear(0, 0, 0)
    draw_rectangle(program, 2, 2, rgb=rgb)
    return bool(back(program)[0, 0])


@pytest.mark.parametrize(
    "call",
    [
        ("grChromaRangeModeExt", 1),
        ("grChromaRangeExt", 0, 1, 0),
        ("grTexChromaModeExt", 0, 1),
        ("grTexChromaRangeExt", 0, 0, 1, 0),
    ],
)
def test_an_extension_that_the_card_lacks_is_ignored(call):
    stop, writes = opened("voodoo1").writes_of(*call)
    assert (stop.events, len(writes)) == (Event.IGNORED, 0)


@each_later_card
def test_the_chroma_range_drops_colours_between_its_limits(card):
    program = opened(card)
    program.grChromaRangeModeExt(gr.ChromaRangeMode.ENABLE_EXT)
    program.grChromaRangeExt(0x102030, 0x405060, 0)
    colors = [(0x10, 0x20, 0x30), (0x40, 0x50, 0x60), (0x0F, 0x20, 0x30), (0x40, 0x50, 0x61)]
    assert [is_drawn(program, color) for color in colors] == [False, False, True, True]
    program.grChromaRangeExt(0x102030, 0x405060, 8)  # Any channel is enough.
    assert [is_drawn(program, color) for color in [(0x20, 255, 255), (255, 255, 255)]] == [False, True]


@each_later_card
def test_turning_the_chroma_range_off_leaves_the_plain_key(card):
    program = opened(card)
    program.grChromakeyMode(gr.ChromakeyMode.ENABLE)
    program.grChromaRangeModeExt(gr.ChromaRangeMode.ENABLE_EXT)
    program.grChromaRangeExt(0x102030, 0x405060, 0)
    assert not is_drawn(program, (0x40, 0x40, 0x40))
    program.grChromaRangeModeExt(gr.ChromaRangeMode.DISABLE_EXT)
    assert [is_drawn(program, color) for color in [(0x10, 0x20, 0x30), (0x40, 0x40, 0x40)]] == [False, True]


@each_later_card
@pytest.mark.parametrize("tmu", [0, 1])
def test_a_texel_in_the_texture_chroma_range_turns_black(card, tmu):
    program = opened(card)
    use_texture(program, CHECKS, tmu)
    program.grVertexLayout(gr.VertexParameter.ST1, 32, True)
    program.grTexChromaModeExt(tmu, True)
    program.grTexChromaRangeExt(tmu, 0xF00000, 0xFF1010, 0)
    draw_rectangle(program, 2, 2, st=(256, 256))
    assert back(program)[:2, :2].tolist() == [[0, GREEN], [BLUE, WHITE]]
    program.grTexChromaModeExt(tmu, False)
    draw_rectangle(program, 2, 2, st=(256, 256))
    assert back(program)[0, 0] == RED


def test_the_extensions_state_is_saved_and_ends_with_the_screen():
    program = opened("voodoo2")
    program.grGlideGetState(1)
    fresh = program.chip.state[["fbi", "tmu"]].copy()
    program.grChromaRangeModeExt(True)
    program.grChromaRangeExt(1, 2, 0)
    program.grTexChromaModeExt(1, True)
    program.grTexChromaRangeExt(1, 3, 4, 0)
    program.grTexClampMode(1, 2, 2)
    program.grStippleMode(gr.StippleMode.PATTERN)
    program.grStipplePattern(5)
    program.grGlideGetState(0)
    saved = program.chip.state[["fbi", "tmu"]].copy()
    open_screen(program)
    program.grDitherMode(gr.DitherMode.DISABLE)
    program.grGlideGetState(1)
    assert program.chip.state[["fbi", "tmu"]] == fresh != saved
    program.grGlideSetState(0)
    assert program.chip.state[["fbi", "tmu"]] == saved


@pytest.mark.parametrize(
    ("card", "order"), [("voodoo1", [0, 1, 0, 1]), *((card, [0, 1, 1, 0]) for card in LATER_CARDS)]
)
def test_a_mirrored_texture_runs_backwards_in_every_second_repeat(card, order):
    program = opened(card)
    program.grTexClampMode(0, gr.TextureClamp3.MIRROR_EXT, gr.TextureClamp3.WRAP)
    use_texture(program, CHECKS)
    draw_rectangle(program, 4, 4, st=(512, 512))
    assert back(program)[0, :4].tolist() == [(RED, GREEN)[column] for column in order]
    assert back(program)[:4, 0].tolist() == [RED, BLUE, RED, BLUE]


@each_later_card
def test_a_palette_with_alpha_counts_until_the_next_table(card):
    program = opened(card)
    program.grColorMask(True, True)
    info = texture([[[3]]], gr.TextureFormat.P_8)
    palette = np.full(256, 0x83FF0000, "<u4")
    for kind, alpha in [(gr.TextureTable3.PALETTE_6666_EXT, 0b10000010), (gr.TextureTable3.PALETTE, 255)]:
        program.grTexDownloadTable(kind, palette)
        use_texture(program, info)
        draw_rectangle(program, 2, 2)
        assert (back(program)[0, 0], program.chip.buffer("aux")[0, 0]) == (RED, alpha)


def test_an_old_trace_s_empty_palette_with_alpha_is_reported():
    assert "table is missing" in opened("voodoo2").grTexDownloadTable(gr.TextureTable3.PALETTE_6666_EXT, b"").message


def fogged(card, mode=gr.FogMode3.WITH_TABLE_ON_FOGCOORD_EXT):
    """The fog is black, and covers everything beyond a distance of 16."""
    program = opened(card)
    program.grVertexLayout(gr.VertexParameter.FOG_EXT, FOG_OFFSET, True)
    program.grFogTable(bytes([0] * 16 + [255] * 48))
    program.grFogMode(mode)
    return program


@each_later_card
@pytest.mark.parametrize("mode", [gr.FogMode3.WITH_TABLE_ON_FOGCOORD_EXT, gr.FogMode3.WITH_TABLE_ON_Q])
def test_the_fog_coordinate_stands_in_for_q_in_the_fog_table(card, mode):
    program = fogged(card, mode)
    for q, fog, color in [(1 / 64, 1, WHITE), (1, 1 / 64, 0)]:
        draw_rectangle(program, 2, 2, q=q, fog=fog)
        assert back(program)[0, 0] == color


def test_a_card_without_the_extension_ignores_the_fog_coordinate():
    program = fogged("voodoo1", gr.FogMode3.WITH_TABLE_ON_Q)
    draw_rectangle(program, 2, 2, q=1, fog=1 / 64)
    assert back(program)[0, 0] == WHITE


@each_later_card
@pytest.mark.parametrize("tmu", [0, 1])
def test_textures_and_the_w_buffer_keep_q_beside_a_fog_coordinate(card, tmu):
    program = fogged(card)
    use_texture(program, CHECKS, tmu)
    program.grVertexLayout(gr.VertexParameter.ST1, 32, True)
    program.grDepthBufferMode(gr.DepthBufferMode.WBUFFER)
    program.grDepthBufferFunction(gr.Compare.ALWAYS)
    program.grDepthMask(True)
    for enabled in (True, False):
        program.grVertexLayout(gr.VertexParameter.FOG_EXT, FOG_OFFSET, enabled)
        draw_rectangle(program, 2, 2, st=(256, 256), q=0.3, fog=1)
        assert back(program)[:2, :2].tolist() == [[RED, GREEN], [BLUE, WHITE]]
        assert program.chip.buffer("aux")[0, 0] == 0x1CCD  # The chip's reference gives this for 0.3.


def test_in_clip_space_the_fog_coordinate_is_divided_by_w():
    program = fogged("voodoo2")
    program.grCoordinateSpace(gr.CoordinateSpace.CLIP_COORDS)
    program.grVertexLayout(gr.VertexParameter.W, 44, True)
    for w, color in [(2, WHITE), (64, 0)]:
        program.grDrawTriangle(*(corner(x * w, y * w, (1, 1, 1)) + floats(w) for x, y in [(-1, -1), (1, -1), (-1, 1)]))
        assert back(program)[0, 0] == color


def test_with_unified_memory_both_tmus_share_every_address():
    program = opened("voodoo3")
    share = words(program.grGet(gr.Query.MEMORY_TMU, 4, None))[0]
    program.grVertexLayout(gr.VertexParameter.ST1, 32, True)
    program.grEnable(gr.Feature.TEXTURE_UMA_EXT)
    top = program.grTexMaxAddress(1).reply.result
    assert top == 2 * share - 16
    use_texture(program, texture([np.zeros((2, 2))]), 1, top)
    program.grTexDownloadMipMap(0, top, gr.LevelMask.BOTH, CHECKS)
    draw_rectangle(program, 2, 2, st=(256, 256))
    assert back(program)[:2, :2].tolist() == [[RED, GREEN], [BLUE, WHITE]]
    program.grDisable(gr.Feature.TEXTURE_UMA_EXT)
    assert program.grTexMaxAddress(1).reply.result == share - 16


@pytest.mark.parametrize(("card", "memory"), [("voodoo2", 4 << 20), ("voodoo3", 2 * 7331840)])
def test_glide_2_unifies_the_voodoo3_s_memory_by_a_hint(card, memory):
    program = opened(card, 2)
    program.grHints(gr.Hint.ENABLE_UMA, True)
    assert program.guTexMemQueryAvail(0).reply.result == memory


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize(
    ("mode", "rows"), [("DISABLE", [0xFF, 0xFF]), ("PATTERN", [0x0F, 0x81]), ("ROTATE", [0xAA, 0xAB])]
)
def test_stipple_drops_the_pixels_of_its_zero_bits(card, mode, rows):
    program = opened(card)
    program.grStippleMode(gr.StippleMode[mode])
    program.grStipplePattern(0x5555810F)
    program.grClipWindow(0, 0, 8, 2)
    program.grDrawTriangle(corner(0, 0), corner(64, 0), corner(0, 64))
    assert np.packbits(back(program)[:2, :8] != 0).tolist() == rows
