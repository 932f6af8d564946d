"""What the Voodoo2 and the Voodoo3 add (section 14 of the chip's reference), asked of the model and of the chip."""

import numpy as np
import pytest
from chip.cards import draw, fill, open_screen, set_fields

from hw import Chip
from hw import registers as reg
from hw.model import Model

SHOW_THE_SAMPLE = {"rgb_zero_other": 1, "rgb_add_local": 1, "alpha_zero_other": 1, "alpha_add_local": 1}


@pytest.fixture(params=[Model, Chip], ids=["model", "chip"])
def new_card(request):
    return lambda name: open_screen(request.param(card=name))


def show_texture_alpha(card, **mode):
    """The alpha planes keep all 8 bits of a sample's alpha."""
    set_fields(card, reg.FBZ_MODE, write_aux=1, write_color=1, alpha_planes=1)
    set_fields(card, reg.FBZ_COLOR_PATH, other_rgb=reg.Other.TEXTURE, other_alpha=reg.Other.TEXTURE, texturing=1)
    set_fields(
        card, reg.TEXTURE_MODE, **{"format": reg.TexelFormat.A8, "packed_downloads": 1} | mode, **SHOW_THE_SAMPLE
    )


def download(card, level, row, texels, tmu=0):
    card.write(reg.TEXTURE_SPACE + (tmu << 21 | level << 17 | row << 9), int.from_bytes(bytes(texels), "little"))


def set_size(card, width, height):
    set_fields(card, reg.VIDEO_DIMENSIONS, width=width, height=height)
    for register in reg.H_SYNC, reg.V_SYNC:
        card.write(register.offset, 1)


def test_a_triangle_and_a_store_reach_the_last_pixel_of_the_largest_screen(new_card):
    card = new_card("voodoo3")
    set_fields(card, reg.BUFFER_LAYOUT, stride=32, buffer_pages=2048, single_buffer=1)
    set_size(card, 2048, 2048)
    draw(card, (2044, 2044, 2048, 2044, 2048, 2048), r=255)
    card.write16(reg.WIDE_LFB_SPACE + 2 * (2048 * 2047 + 2044), 0x1234)
    color = card.frame().color
    assert color[2044:, 2047].tolist() == [0xF800] * 4
    assert color[2047, 2044] == card.read(reg.WIDE_LFB_SPACE + 2 * (2048 * 2047 + 2044)) == 0x1234
    assert np.count_nonzero(color) == 4 + 3 + 2 + 1 + 1


def test_three_colour_buffers_leave_room_for_an_aux_buffer(new_card):
    card = open_screen(new_card("voodoo2"), triple_buffer=True)
    set_fields(card, reg.FBZ_MODE, write_color=1, write_aux=1)
    set_fields(card, reg.ZA_COLOR, depth=77)
    for color in 0xFF0000, 0x00FF00, 0x0000FF:
        fill(card, color, 2, 2)
        set_fields(card, reg.SWAPBUFFER_CMD)
    assert card.snapshot().frame_memory[: 4 * 150 * 2048 : 150 * 2048].tolist() == [0xF800, 0x07E0, 0x001F, 77]


@pytest.mark.parametrize(("name", "sample"), [("voodoo1", 10 + (190 * 5 >> 4)), ("voodoo2", 10 + (190 * 91 >> 8))])
def test_bilinear_weights_have_eight_bits(new_card, name, sample):
    card = new_card(name)
    show_texture_alpha(card, bilinear_magnify=1)
    download(card, 0, 0, [10, 200])
    draw(card, s0=0.5 + 91 / 256, t0=0.5)
    assert card.frame().aux[0, 0] == sample


@pytest.mark.parametrize(("name", "dithers"), [("voodoo1", False), ("voodoo2", True)])
def test_fog_dither_rounds_a_share_of_the_pixels_up(new_card, name, dithers):
    # W = 0.3 gives entry 7 and a fraction of 51, so the rise is 12 · 51 >> 6 = 9 sixteenths. Thresholds from 7 add 1.
    card = new_card(name)
    card.write(reg.FOG_TABLE.offset + 4 * 3, reg.FOG_TABLE.encode(odd_level=7, odd_slope=12))
    set_fields(card, reg.FOG_COLOR, blue=255)
    set_fields(card, reg.FOG_MODE, enable=1, dither=1)
    draw(card, w=0.3)
    matrix = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])
    assert np.array_equal(card.frame().color[:4, :4], (matrix >= 7) & dithers)


@pytest.mark.parametrize(("name", "depth"), [("voodoo1", 0x1000), ("voodoo2", 0x2000)])
def test_float_z_takes_the_depth_from_z(new_card, name, depth):
    card = new_card(name)
    set_fields(card, reg.FBZ_MODE, write_aux=1, w_buffer=1, float_z=1)
    draw(card, w=0.5, z=0.25 * 65536)
    assert card.frame().aux[0, 0] == depth


@pytest.mark.parametrize(
    ("name", "options", "drawn"),
    [
        ("voodoo1", {}, [1, 1, 1, 1, 1]),
        ("voodoo2", {}, [1, 0, 0, 0, 1]),
        ("voodoo2", {"invert_red": 1}, [0, 1, 1, 1, 0]),
        ("voodoo2", {"any_channel": 1}, [0, 0, 0, 0, 0]),
        ("voodoo2", {"any_channel": 1, "invert_green": 1, "invert_blue": 1}, [1, 0, 0, 0, 1]),
    ],
)
def test_a_chroma_range_includes_both_limits(new_card, name, options, drawn):
    card = new_card(name)
    set_fields(card, reg.FBZ_MODE, write_color=1, chroma_key=1)
    set_fields(card, reg.CHROMA_KEY, red=100)
    set_fields(card, reg.CHROMA_RANGE, enable=1, red=102, green=255, blue=255, **options)
    draw(card, r=(99, 1, 0), g=50)
    assert (card.frame().color[0, :5] != 0).tolist() == drawn


@pytest.mark.parametrize(("name", "sample"), [("voodoo1", 150), ("voodoo2", 100)])
def test_a_texel_in_the_chroma_range_is_zero_before_filtering(new_card, name, sample):
    card = new_card(name)
    show_texture_alpha(card, bilinear_magnify=1)
    download(card, 0, 0, [100, 200])
    set_fields(card, reg.TEX_CHROMA_KEY, red=90, green=90, blue=90)
    set_fields(card, reg.TEX_CHROMA_RANGE, enable=1, red=110, green=110, blue=110)
    draw(card, s0=1, t0=0.5)
    assert card.frame().aux[0, 0] == sample


@pytest.mark.parametrize(
    ("name", "row"), [("voodoo1", [3, 4, 1, 2] * 3), ("voodoo2", [2, 1, 1, 2, 3, 4, 4, 3, 2, 1, 1, 2])]
)
def test_every_second_repeat_of_a_mirrored_texture_runs_backwards(new_card, name, row):
    card = new_card(name)
    show_texture_alpha(card)
    set_fields(card, reg.T_LOD, min=24, max=24, mirror_s=1)
    download(card, 6, 0, [1, 2, 3, 4])
    draw(card, s0=(-1.5 * 64, 64, 0))
    assert card.frame().aux[0, :12].tolist() == row


@pytest.mark.parametrize(("name", "alpha", "color"), [("voodoo1", 0, 0), ("voodoo2", 0b10000110, 0xF81F)])
def test_a_palette_entry_can_hold_alpha(new_card, name, alpha, color):
    card = new_card(name)
    show_texture_alpha(card, format=reg.TexelFormat.P8_6666)
    card.write(reg.NCC_TABLE0.offset + 16, 1 << 31 | 0b100001_111111_000000_111111)
    draw(card)
    assert (card.frame().aux[0, 0], card.frame().color[0, 0]) == (alpha, color)


@pytest.mark.parametrize(("name", "odd", "level"), [("voodoo1", 1, 2), ("voodoo2", 0, 2), ("voodoo2", 1, 3)])
def test_trilinear_takes_one_parity_of_a_whole_chain(new_card, name, odd, level):
    card = new_card(name)
    show_texture_alpha(card, trilinear=1)
    set_fields(card, reg.T_LOD, max=32, odd=odd)
    for number in range(9):
        download(card, number, 0, [number] * 4)
    draw(card, s0=(0, 5, 0))
    assert card.frame().aux[0, 0] == level


@pytest.mark.parametrize(("name", "sample"), [("voodoo2", 0), ("voodoo3", 42)])
def test_both_tmus_of_a_voodoo3_share_one_memory(new_card, name, sample):
    card = new_card(name)
    show_texture_alpha(card)
    set_fields(card, reg.TEX_BASE, address=(15 << 20) // 8)
    download(card, 0, 0, [42], tmu=1)
    draw(card)
    assert card.frame().aux[0, 0] == sample


@pytest.mark.parametrize(("name", "sizes"), [("voodoo2", [16, 8, 4]), ("voodoo3", [8, 4, 2])])
def test_a_voodoo3_does_not_pad_narrow_levels(new_card, name, sizes):
    card = new_card(name)
    show_texture_alpha(card)
    set_fields(card, reg.T_LOD, aspect=3, s_is_wider=1)
    for level in range(5, 9):
        download(card, level, 0, [level])
    assert np.diff(np.flatnonzero(card.snapshot().texture_memory[0])).tolist() == sizes


def test_a_voodoo3_has_a_gamma_entry_for_each_level(new_card):
    card = new_card("voodoo3")
    card.write16(reg.LFB_SPACE, 0x8410)
    assert card.frame().display[0, 0].tolist() == [132, 130, 132]
    set_fields(card, reg.FBI_INIT1, video_reset=0)
    set_fields(card, reg.CLUT_DATA, entry=132, red=1, green=2, blue=3)
    assert card.frame().display[0, 0].tolist() == [1, 130, 3]
