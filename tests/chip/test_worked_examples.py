"""The figures in docs/reference/chip.md. Those that the bus can show are asked of the model and of the chip."""

import numpy as np
import pytest
from chip.cards import draw, fill, open_screen, set_fields

from hw import Chip
from hw import registers as reg
from hw.model import Model
from hw.model.reciprocal import LOGARITHMS, RECIPROCALS, reciprocal_and_log
from hw.registers import Blend


@pytest.fixture(params=[Model, lambda: Chip(threads=1)], ids=["model", "chip"])
def card(request):
    return open_screen(request.param())


def watch(model):
    """Each stage's values, from the last batch that reached it."""
    seen = {}
    model.observer = lambda stage, pixels, values: seen.update({stage: values})
    return seen


def test_coverage(card):
    draw(card, (1.5, 0.5, 7.25, 2, 3, 5.5), r=255)
    covered = [np.flatnonzero(row).tolist() for row in card.frame().color[:6]]
    assert covered == [[], [2, 3, 4], [2, 3, 4, 5, 6], [2, 3, 4], [3], []]
    assert card.read(reg.PIXELS_IN.offset) == 12


@pytest.mark.parametrize(
    ("w", "depth"), [(1.0, 0), (0.5, 0x1000), (0.3, 0x1CCD), (0.01, 0x6B86), (2**-16, 0xFFFF), (-0.5, 0)]
)
def test_w_as_a_16_bit_float(card, w, depth):
    set_fields(card, reg.FBZ_MODE, write_aux=1, w_buffer=1)
    draw(card, w=0.7)
    draw(card, w=w)
    assert card.frame().aux[0, 0] == depth


def test_an_iterator_forgives_an_overshoot_of_one_and_wraps_beyond_it(card):
    set_fields(card, reg.FBZ_MODE, write_aux=1)
    draw(card, z=(65535, 1, 0))
    assert card.frame().aux[0, :3].tolist() == [65535, 65535, 1]
    draw(card, z=(0, -1, 0))
    assert card.frame().aux[0, :3].tolist() == [0, 0, 65534]


def test_a_second_command_corrects_the_starts_again(card):
    set_fields(card, reg.FBZ_MODE, write_aux=1)
    set_fields(card, reg.FBZ_COLOR_PATH, subpixel=1)
    draw(card, z=(1000, 10, 100))
    assert card.frame().aux[0, 0] == 1055
    set_fields(card, reg.TRIANGLE_CMD)
    assert card.frame().aux[0, 0] == 1110


def test_table_fog():
    model = open_screen(Model())
    seen = watch(model)
    model.write(reg.FOG_TABLE.offset + 4 * 3, reg.FOG_TABLE.encode(odd_level=80, odd_slope=40))
    set_fields(model, reg.FOG_COLOR, red=64, green=255)
    set_fields(model, reg.FOG_MODE, enable=1)
    draw(model, r=200, g=20, w=0.3)
    assert seen["fog"]["density"][0] == 81
    assert seen["fog"]["color"][0, :2].tolist() == [156, 95]


def test_blending_with_dither_subtraction(card):
    card.write16(reg.LFB_SPACE, 0x8410)
    set_fields(card, reg.FBZ_MODE, write_color=1, dither=1, dither_subtract=1)
    set_fields(card, reg.ALPHA_MODE, blend=1, source_rgb=Blend.SOURCE_ALPHA, destination_rgb=5)
    draw(card, r=200, g=200, b=200, a=64)
    assert card.frame().color[0, 0] == 0x9492


def test_dithering(card):
    fill(card, 0x646464, 4, 2)
    assert (card.frame().color[:2, :4] == 0x632C).all()
    set_fields(card, reg.FBZ_MODE, write_color=1, dither=1)
    fill(card, 0x646464, 4, 2)
    assert card.frame().color[:2, :4].tolist() == [[0x630C, 0x632C, 0x630C, 0x632C], [0x632C, 0x630C, 0x6B2D, 0x632C]]


def test_the_reciprocal_and_logarithm_tables():
    assert (*RECIPROCALS[[0, 1, -1]], RECIPROCALS.sum()) == (4194304, 4186127, 2097152, 1491668238)
    assert (*LOGARITHMS[[0, 1, 2, -1]], LOGARITHMS.sum()) == (0, 11807, 23591, 4194304, 1198899692)


@pytest.mark.parametrize(
    ("value", "reciprocal", "log"),
    [
        (0x100000000, 32768, 0),
        (0x4CCCCD00, 109227, 445),
        (0x12345678, 460802, 976),
        (-0x12345678, -460802, 976),
        (0x12345E789, 28800, -48),
        (1, 2**47, 8192),
        (0, 2**31 - 1, 256000),
        (-(2**48), 2**31, 256000),
    ],
)
def test_reciprocal_and_logarithm(value, reciprocal, log):
    assert [part.item() for part in reciprocal_and_log(np.array([value]))] == [reciprocal, log]


def test_bilinear_filtering(card):
    # The alpha planes keep all 8 bits of an A8 texel.
    set_fields(card, reg.FBZ_MODE, write_aux=1, alpha_planes=1)
    set_fields(card, reg.FBZ_COLOR_PATH, other_alpha=reg.Other.TEXTURE, texturing=1)
    set_fields(card, reg.TEXTURE_MODE, format=2, bilinear_magnify=1, alpha_zero_other=1, alpha_add_local=1)
    card.write(reg.TEXTURE_SPACE, 200 << 8 | 10)
    card.write(reg.TEXTURE_SPACE + 512, 3 << 8 | 255)
    draw(card, s0=0.5 + 5 / 16, t0=0.5 + 11 / 16)
    assert card.frame().aux[0, 0] == 142


def test_the_gamma_table_as_reset(card):
    card.write16(reg.LFB_SPACE, 0x8410)
    assert card.frame().display[0, 0].tolist() == [136, 134, 136]


def test_rotating_stipple_counts_pixels_and_keeps_its_place(card):
    set_fields(card, reg.FBZ_MODE, write_color=1, stipple=1)
    card.write(reg.STIPPLE.offset, 0x50000000)
    draw(card, (0, 0, 9, 0, 0, 1), r=255)
    assert np.flatnonzero(card.frame().color[0]).tolist() == [0, 2]
    assert card.read(reg.STIPPLE.offset) == 0x00000005


def test_pixels_that_share_a_word_are_drawn_in_order(card):
    set_fields(card, reg.FBI_INIT1, stride=0)
    set_fields(card, reg.ALPHA_MODE, blend=1, source_rgb=Blend.ONE, destination_rgb=Blend.ONE)
    draw(card, (0, 0, 8.5, 0, 0, 8.5), b=8)
    assert card.frame().color[0, :9].tolist() == [8, 7, 6, 5, 4, 3, 2, 1, 0]


def test_the_dac_answers_a_drivers_probe(card):
    card.set_init_enable(5)
    set_fields(card, reg.DAC_DATA, register=7, value=11)
    set_fields(card, reg.DAC_DATA, register=5, read=1)
    assert card.read(reg.FBI_INIT2.offset) == 0x79


def test_three_buffers_turn_and_status_follows(card):
    open_screen(card, triple_buffer=True)
    fronts = []
    for _ in range(3):
        set_fields(card, reg.SWAPBUFFER_CMD)
        fronts.append((card.read(reg.STATUS.offset) - 0x0FFFF07F) // 1024)
    assert fronts == [1, 2, 0]
