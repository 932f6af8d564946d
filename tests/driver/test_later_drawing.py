"""Primitives and state on the Voodoo2 and Voodoo3 (docs/reference/cards.md, sections 4 to 6)."""

import numpy as np
import pytest
from driver.drawing import (
    BLUE,
    LATER_CARDS,
    RED,
    WHITE,
    back,
    combine_textures,
    corner,
    draw_rectangle,
    opened,
    texture,
    use_texture,
)
from driver.program import vertex, words

from glide.api import constants as gr
from hw import registers

UNIT = 1 << 12  # One step of a colour in the chip's registers.


def fbz_mode(program, *names):
    program.grGlideGetState(0)  # This applies Glide 3's state.
    fields = registers.FBZ_MODE.decode(program.register(registers.FBZ_MODE))
    return [fields[name] for name in names]


def lit_pixels(program):
    return [(x, y) for y, x in np.argwhere(back(program)).tolist()]


@pytest.mark.parametrize(("card", "sixteenths"), [("voodoo1", 65), ("voodoo2", 64), ("voodoo3", 64)])
def test_the_setup_unit_cuts_positions_and_takes_gradients_from_the_cut_ones(card, sixteenths):
    program = opened(card)
    program.grDrawTriangle(corner(0, 0, (0, 0, 0)), corner(4.06, 1, (65, 0, 0)), corner(0, 8, (0, 0, 0)))
    assert program.chip.state["vertices"][2] == sixteenths
    assert program.chip.state["step_x"][0] == UNIT * 65 * 16 // sixteenths


@pytest.mark.parametrize("api", [2, 3])
@pytest.mark.parametrize(("mode", "drawn"), [("NEGATIVE", [1, 0]), ("POSITIVE", [0, 1])])
def test_the_setup_unit_s_triangles_are_culled_by_their_sign(api, mode, drawn):
    make = corner if api == 3 else lambda x, y: vertex(x, y, r=255)
    corners = [make(0, 8), make(0, 0), make(8, 0)]
    found = []
    for order in (corners, corners[::-1]):
        program = opened("voodoo2", api)
        program.grCullMode(gr.CullMode[mode])
        program.grDrawTriangle(*order)
        found.append(back(program).any())
    assert found == drawn


@pytest.mark.parametrize(
    ("card", "given", "sent"),
    [
        ("voodoo2", (10.75, 10.999, 10.75), [10, 11, 11]),
        ("voodoo2", (-5, 300, 10.5), [0, 255, 10]),
        ("voodoo2", (np.nan, 254.5, 11.5), [0, 254, 12]),
        ("voodoo3", (10.75, 300, 10.5), [10.75, 300, 10.5]),
    ],
)
def test_the_voodoo2_s_glide_2_packs_colours_into_bytes(card, given, sent):
    program = opened(card, 2)
    color = dict(zip("rgb", given, strict=True))
    program.grDrawTriangle(vertex(0, 0, **color), vertex(8, 0, **color), vertex(0, 8, **color))
    assert (program.chip.state["start"][:3] / UNIT).tolist() == sent


@pytest.mark.parametrize(("card", "step"), [("voodoo1", 0), ("voodoo2", 8)])
def test_a_planar_polygon_gets_gradients_for_each_triangle(card, step):
    program = opened(card, 2)
    program.grDrawPlanarPolygonVertexList(4, vertex(0, 0) + vertex(8, 0) + vertex(8, 8) + vertex(0, 8, r=64))
    assert program.chip.state["step_y"][0] == step * UNIT


@pytest.mark.parametrize("card", LATER_CARDS)
@pytest.mark.parametrize("tall", [False, True])
def test_a_line_is_a_strip_with_its_ends_colours(card, tall):
    program = opened(card)
    ends = [(2.5, 4), (2.5, 8)] if tall else [(4, 2.5), (8, 2.5)]
    program.grDrawLine(corner(*ends[0], (0, 0, 0)), corner(*ends[1], (0, 0, 128)))
    pixels = back(program).T if tall else back(program)
    assert pixels[2, 4:8].tolist() == [blue >> 3 for blue in (16, 48, 80, 112)]
    assert len(lit_pixels(program)) == 4


@pytest.mark.parametrize(("card", "pixel"), [("voodoo1", (11, 5)), ("voodoo2", (10, 5)), ("voodoo3", (10, 5))])
def test_a_glide_3_point_rounds_down_after_rounding_to_1024ths(card, pixel):
    program = opened(card)
    program.grDrawPoint(corner(10.75, 4.9999))
    assert lit_pixels(program) == [pixel]


def test_a_point_has_no_gradients_and_is_not_counted_as_a_triangle():
    program = opened("voodoo2", 2)
    program.grDrawTriangle(vertex(-9, -9), vertex(-1, -9, r=200), vertex(-9, -1))
    program.grDrawPoint(vertex(10.75, 4.25, r=255))
    assert lit_pixels(program) == [(10, 4)]
    assert (program.chip.state["step_x"][0], words(program.grTriStats(None, None))) == (0, [1, 1])


@pytest.mark.parametrize(("card", "colors"), [("voodoo1", 1), ("voodoo2", 2), ("voodoo3", 2)])
def test_table_fog_is_dithered(card, colors):
    program = opened(card)
    program.grFogTable(bytes([6] + [7] * 63))
    program.grFogMode(gr.FogMode3.WITH_TABLE_ON_Q)
    draw_rectangle(program, 4, 4, q=15 / 16)  # The density is 6.5. White turns to 248 at 6, and to 247 at 7.
    assert len(np.unique(back(program)[:4, :4])) == colors


@pytest.mark.parametrize(("card", "color"), [("voodoo1", 0), ("voodoo2", WHITE)])
def test_fog_on_iterated_alpha_needs_its_extension(card, color):
    program = opened(card)
    program.grFogMode(gr.FogMode3.WITH_ITERATED_ALPHA_EXT)
    draw_rectangle(program, 4, 4)
    assert back(program)[0, 0] == color


@pytest.mark.parametrize(("card", "color"), [("voodoo1", 0), ("voodoo2", RED)])
def test_the_texture_s_colour_as_a_factor_turns_texturing_on(card, color):
    program = opened(card)
    use_texture(program, texture([[[RED]]]))
    constant = gr.CombineLocal.CONSTANT, gr.CombineOther.CONSTANT, False
    program.grAlphaCombine(gr.CombineFunction.LOCAL, 0, *constant)
    program.grColorCombine(gr.CombineFunction.SCALE_OTHER, gr.CombineFactor.TEXTURE_RGB, *constant)
    draw_rectangle(program, 4, 4)
    assert back(program)[0, 0] == color


@pytest.mark.parametrize(("card", "dither"), [("voodoo1", 1), ("voodoo2", 0)])
def test_trilinear_filtering_turns_lod_dither_off(card, dither):
    program = opened(card)
    program.grEnable(gr.Feature.ALLOW_MIPMAP_DITHER)
    program.grTexMipMapMode(0, gr.MipMapMode.NEAREST_DITHER, True)
    assert registers.TEXTURE_MODE.decode(program.register(registers.TEXTURE_MODE, 0))["lod_dither"] == dither


@pytest.mark.parametrize(("card", "other_entry"), [("voodoo1", 0), ("voodoo2", 5), ("voodoo3", 5)])
def test_a_glide_2_palette_reaches_both_tmus(card, other_entry):
    program = opened(card, 2)
    program.grTexDownloadTable(0, gr.TextureTable.PALETTE, np.arange(256, dtype="<u4"))
    assert program.chip.state["palette"][:, 5].tolist() == [5, other_entry]


def draw_between_levels(program, level):
    """Draws at a quarter of the way from one level of `STRIPES` to the next."""
    for tmu in (0, 1):
        program.grTexLodBiasValue(tmu, 0.25)
    draw_rectangle(program, 8 >> level, 8 >> level, st=(256, 256))
    pixel = int(back(program)[0, 0])
    return pixel >> 11, pixel & 31


STRIPES = texture([np.full((side, side), color) for side, color in [(8, RED), (4, BLUE), (2, RED), (1, BLUE)]])


@pytest.mark.parametrize("card", LATER_CARDS)
@pytest.mark.parametrize("factor", ["LOD_FRACTION", "ONE_MINUS_LOD_FRACTION"])
@pytest.mark.parametrize("source_last", [False, True])
def test_two_tmus_filter_between_the_levels_of_whole_chains(card, factor, source_last):
    program = opened(card)
    for tmu in (0, 1):
        use_texture(program, STRIPES, tmu)
        program.grTexMipMapMode(tmu, gr.MipMapMode.NEAREST, True)
    combine_textures(program, 0, gr.CombineFunction.BLEND, gr.CombineFactor[factor])
    for tmu in (1, 0) if source_last else ():
        program.grTexSource(tmu, 0, gr.LevelMask.BOTH, STRIPES)
    assert np.allclose([draw_between_levels(program, level) for level in (0, 1)], [(23.5, 7.5), (7.5, 23.5)], atol=0.5)


def test_one_tmu_filters_between_the_levels_of_a_whole_chain_in_two_passes():
    program = opened("voodoo2")
    use_texture(program, STRIPES)
    program.grTexMipMapMode(0, gr.MipMapMode.NEAREST, True)
    program.grAlphaBlendFunction(gr.Blend.ONE, gr.Blend.ONE, gr.Blend.ONE, gr.Blend.ZERO)
    for factor in (gr.CombineFactor.LOD_FRACTION, gr.CombineFactor.ONE_MINUS_LOD_FRACTION):
        combine_textures(program, 0, gr.CombineFunction.SCALE_MINUS_LOCAL_ADD_LOCAL, factor)
        color = draw_between_levels(program, 0)
    assert np.allclose(color, (23.5, 7.5), atol=0.5)


def dithered_rows(card, window, origin=gr.Origin.UPPER_LEFT):
    """The rows that a clear to grey 100 dithers, and those that it fills at all."""
    program = opened(card, 2, "800x600")
    program.grDitherMode(gr.DitherMode.DITHER_4x4)
    program.grSstOrigin(origin)
    program.grClipWindow(*window)
    before = program.chip.state["fbi"].tolist()
    program.grBufferClear(0x646464, 0, 0)
    assert program.chip.state["fbi"].tolist() == before
    pixels = back(program)[:, 4:8]
    filled = pixels.all(axis=1)
    return np.flatnonzero(filled & (pixels != 0x632C).any(axis=1)).tolist(), np.flatnonzero(filled).tolist()


@pytest.mark.parametrize(
    ("card", "window", "dithered"),
    [
        ("voodoo2", (0, 0, 800, 600), range(576, 600)),
        ("voodoo2", (0, 30, 800, 100), [30, 31, 96, 97, 98, 99]),
        ("voodoo2", (0, 3, 800, 9), range(3, 9)),
        ("voodoo2", (1, 0, 800, 64), range(64)),
        ("voodoo2-sli", (0, 0, 800, 100), range(64, 100)),
        ("voodoo3", (0, 0, 800, 64), range(64)),
    ],
)
def test_the_voodoo2_clears_whole_bands_without_dither(card, window, dithered):
    assert dithered_rows(card, window) == (list(dithered), list(range(window[1], window[3])))


def test_bands_are_counted_from_the_top_whatever_the_origin():
    found = dithered_rows("voodoo2", (0, 0, 800, 60), gr.Origin.LOWER_LEFT)
    assert found == ([*range(540, 544), *range(576, 600)], list(range(540, 600)))


def test_a_band_of_alpha_gets_the_depth_bias():
    program = opened("voodoo2", 2, "800x600")
    program.grColorMask(True, True)
    program.grDepthBiasLevel(7)
    program.grBufferClear(0, 200, 0)
    assert program.chip.buffer("aux")[575:577, 0].tolist() == [7, 200]


@pytest.mark.parametrize(
    ("card", "api", "bits"), [("voodoo2", 3, [0, 1]), ("voodoo3", 2, [0, 1]), ("voodoo3", 3, [1, 0])]
)
def test_the_voodoo3_s_glide_3_only_has_the_small_dither_matrix(card, api, bits):
    program = opened(card, api)
    program.grDitherMode(gr.DitherMode.DITHER_4x4)
    assert fbz_mode(program, "dither", "dither_2x2", "dither_subtract") == [1, *bits]


@pytest.mark.parametrize(("depth", "alpha", "bits"), [(0, 0, [0, 0]), (0, 1, [1, 1]), (1, 0, [1, 0]), (1, 1, [1, 0])])
@pytest.mark.parametrize("mode", ["DISABLE", "ZBUFFER"])
def test_the_voodoo3_s_depth_mask_comes_before_its_alpha_mask(mode, depth, alpha, bits):
    program = opened("voodoo3")
    program.grColorMask(True, True)
    assert fbz_mode(program, "alpha_planes") == [1]
    program.grDepthBufferMode(gr.DepthBufferMode[mode])
    program.grDepthMask(depth)
    program.grColorMask(True, alpha)
    assert fbz_mode(program, "write_aux", "alpha_planes") == bits


def test_glide_2_ignores_the_alpha_mask_with_three_colour_buffers():
    program = opened("voodoo2", 2, "640x480", 3, 1)
    program.grColorMask(True, True)
    assert fbz_mode(program, "write_aux", "alpha_planes") == [0, 0]


@pytest.mark.parametrize(("api", "bit"), [(2, 12), (3, 11)])
def test_the_voodoo3_s_glide_3_exchanges_the_swizzle_s_arguments(api, bit):
    program = opened("voodoo3", api)
    program.grLfbWriteColorSwizzle(True, False)
    program.grGlideGetState(0)
    assert program.register(registers.LFB_MODE) == 1 << bit
