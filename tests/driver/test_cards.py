"""Screens, memory, queries and settings on each card (docs/reference/cards.md, sections 1 to 3 and 6)."""

import numpy as np
import pytest
from driver.drawing import (
    BLUE,
    GREEN,
    LATER_CARDS,
    RED,
    WHITE,
    back,
    draw_rectangle,
    open_screen,
    opened,
    started,
    texture,
    use_texture,
)
from driver.program import words

from glide.api import constants as gr
from glide.api.stream import TexInfo
from glide.driver import Event
from hw.cards import CARDS, MIB

RGB_565 = gr.TextureFormat.RGB_565


def get(program, name, count=1):
    return words(program.grGet(gr.Query[name], 4 * count, None))


def changed(name, **settings):
    return CARDS[name].with_settings(**settings)


@pytest.mark.parametrize("card", CARDS.values(), ids=CARDS)
def test_each_screen_has_the_number_of_its_resolution(card):
    names = [gr.Resolution(screen.resolution).name for screen in card.screens]
    assert names == [f"RESOLUTION_{screen.width}x{screen.height}" for screen in card.screens]


@pytest.mark.parametrize("api", [2, 3])
@pytest.mark.parametrize(
    ("card", "size", "color_buffers", "aux_buffers", "opens"),
    [
        ("voodoo1", "960x720", 2, 1, True),
        ("voodoo1", "1024x768", 2, 0, False),
        ("voodoo1-2mb", "640x480", 2, 1, True),
        ("voodoo1-2mb", "800x600", 2, 1, False),
        ("voodoo1-2mb", "800x600", 2, 0, True),
        ("voodoo1-2mb", "960x720", 2, 0, False),
        (changed("voodoo1", frame_mib=1), "640x480", 2, 0, False),
        ("voodoo2", "512x256", 2, 0, False),
        ("voodoo2", "800x600", 3, 1, True),
        ("voodoo2", "640x480", 0, 1, False),
        ("voodoo2", "640x480", 4, 0, False),
        ("voodoo2", "1024x768", 2, 0, True),
        ("voodoo2", "1024x768", 2, 1, False),
        ("voodoo2-sli", "1024x768", 3, 1, True),
        ("voodoo3", "400x300", 2, 1, True),
        ("voodoo3", "1600x1200", 2, 1, True),
        ("voodoo3", "1600x1200", 3, 1, False),
        ("voodoo3", "2048x1536", 2, 0, True),
        ("voodoo3", "2048x2048", 2, 0, False),
        ("voodoo3", "2048x2048", 1, 0, True),
    ],
)
def test_a_screen_opens_if_its_buffers_fit_and_is_drawn_to_its_edges(
    api, card, size, color_buffers, aux_buffers, opens
):
    program = started(card, api)
    assert open_screen(program, size, color_buffers, aux_buffers).reply.result == opens
    assert program.driver.is_open == opens
    if opens:
        width, height = map(int, size.split("x"))
        program.grBufferClear(0x0000FF, 0, 0)
        assert back(program).shape == (height, width)
        assert (back(program) == BLUE).all()


def test_a_triangle_reaches_the_last_pixel_of_the_largest_screen():
    program = opened("voodoo3", 3, "2048x2048", 1, 0)
    draw_rectangle(program, 2048, 2048)
    assert (back(program) == WHITE).all()


def test_the_listed_modes_are_those_that_fit():
    def buffers(name, width):
        return sorted({mode[3:] for mode in CARDS[name].listed_modes() if mode[0] == width})

    assert len(CARDS["voodoo1"].listed_modes()) == 64
    assert buffers("voodoo1-2mb", 640) == [(2, 0), (2, 1), (3, 0)]
    assert buffers("voodoo1-2mb", 800) == buffers("voodoo2", 960) == buffers("voodoo2", 1024) == [(2, 0)]
    assert buffers("voodoo2-sli", 1024) == [(2, 0), (2, 1), (3, 0), (3, 1)]


@pytest.mark.parametrize("api", [2, 3])
@pytest.mark.parametrize("card", LATER_CARDS)
def test_three_colour_buffers_take_turns_beside_the_depth_buffer(card, api):
    program = opened(card, api, "640x480", 3, 1)
    program.grDepthBufferMode(gr.DepthBufferMode.ZBUFFER)
    program.grDepthMask(True)
    for color in (0xFF0000, 0x00FF00, 0x0000FF):
        program.grBufferClear(color, 0, 0x1234)
        program.grBufferSwap(0)
    assert [program.chip.buffer(name)[-1, -1] for name in ("front", "back", "aux")] == [BLUE, RED, 0x1234]


def test_with_one_colour_buffer_a_swap_keeps_the_picture():
    program = opened("voodoo2", 2, "640x480", 1, 0)
    program.grBufferClear(0x00FF00, 0, 0)
    for _ in range(2):
        assert Event.SWAP in program.grBufferSwap(0).events
        assert (program.chip.buffer("front") == GREEN).all()


@pytest.mark.parametrize(
    ("card", "size", "has_aux"),
    [("voodoo2", "640x480", True), ("voodoo2", "1024x768", False), ("voodoo3", "640x480", False)],
)
def test_a_voodoo2_gives_a_spare_aux_buffer_if_it_fits(card, size, has_aux):
    program = opened(card, 3, size, 2, 0)
    program.grDepthBufferMode(gr.DepthBufferMode.ZBUFFER)  # No depth is less than the buffer's 0.
    draw_rectangle(program, 4, 4)
    assert back(program)[0, 0] == (0 if has_aux else WHITE)


@pytest.mark.parametrize(
    ("card", "board"),
    [
        ("voodoo1", [4, 2, 2, 0, 1, 4, 1, 4]),
        ("voodoo1-2mb", [2, 2, 1, 0, 1, 2]),
        ("voodoo2", [4, 0x104, 2, 0, 4, 4, 4, 4]),
        (changed("voodoo2", tmus=1, frame_mib=2, texture_mib=2), [2, 0x84, 1, 0, 4, 2]),
        ("voodoo2-sli", [4, 0x104, 2, 1, 4, 4, 4, 4]),
        ("voodoo3", [12, 0x11002, 2, 0, 0x11002, 2, 0x11002, 2]),
    ],
)
def test_glide_2_describes_the_board(card, board):
    assert words(started(card, 2).grSstQueryHardware(None)) == [1, gr.SstType.VOODOO, *board]


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("NUM_TMU", [2, 1, 2, 2, 2]),
        ("NUM_FB", [1, 1, 1, 2, 1]),
        ("MEMORY_FB", [4 * MIB, 2 * MIB, 4 * MIB, 4 * MIB, 10 * MIB]),
        ("MEMORY_TMU", [4 * MIB, 2 * MIB, 4 * MIB, 4 * MIB, 2 * MIB]),
        ("MEMORY_UMA", [0, 0, 0, 0, 16 * MIB]),
        ("REVISION_FB", [2, 2, 0x104, 0x104, 0x11100]),
        ("REVISION_TMU", [1, 1, 4, 4, 0x11100]),
        ("TEXTURE_ALIGN", [8, 8, 8, 8, 16]),
        ("GAMMA_TABLE_ENTRIES", [32, 32, 32, 32, 256]),
        ("SUPPORTS_PASSTHRU", [1, 1, 1, 1, 0]),
        ("NUM_SWAP_HISTORY_BUFFER", [0, 0, 8, 8, 8]),
    ],
)
def test_glide_3_describes_the_board(name, answers):
    assert [get(started(card), name)[0] for card in ("voodoo1", "voodoo1-2mb", *LATER_CARDS)] == answers


@pytest.mark.parametrize(
    ("card", "hardware", "version", "extensions"),
    [
        ("voodoo1-2mb", "Voodoo Graphics", "3.01.0001", "FOGALPHA "),
        ("voodoo2-sli", "Voodoo2", "3.01", "CHROMARANGE TEXCHROMA TEXMIRROR PALETTE6666 FOGCOORD RESOLUTION"),
        (
            "voodoo3",
            "Voodoo3 (tm)",
            "3.10.00.0435",
            " CHROMARANGE TEXCHROMA TEXMIRROR TEXUMA PALETTE6666 FOGCOORD RESOLUTION ",
        ),
    ],
)
def test_each_card_has_its_own_strings(card, hardware, version, extensions):
    program = started(card)
    found = [program.grGetString(gr.StringQuery[name]).reply.result for name in ("HARDWARE", "VERSION", "EXTENSION")]
    assert found == [hardware, version, extensions]


def test_the_voodoo3_has_no_scan_line_no_passthrough_and_a_raw_fifo_status():
    program = opened("voodoo3")
    program.grDisable(gr.Feature.PASSTHRU)
    assert program.driver.is_shown
    assert [get(program, "VIDEO_POSITION", 2), get(program, "FIFO_FULLNESS", 2)] == [[0, 0], [31, 0x0FFFF07F]]


@pytest.mark.parametrize(
    ("card", "history"),
    [("voodoo2", [15, 0, 2]), ("voodoo2-sli", [1, 1, 1]), (changed("voodoo2-sli", swap_interval=3), [3, 3, 3])],
)
def test_the_swap_history_has_the_intervals_that_were_used(card, history):
    program = opened(card)
    for interval in (2, 0, 99):
        program.grBufferSwap(interval)
    assert get(program, "SWAP_HISTORY", 8) == [*history, 0, 0, 0, 0, 0]


def test_a_call_on_a_missing_tmu_is_ignored():
    program = opened("voodoo1-2mb")
    stop, writes = program.writes_of("grTexDownloadMipMap", 1, 0, 3, texture([[[RED]]]))
    assert (stop.message, len(writes)) == ("grTexDownloadMipMap: tmu = GR_TMU1 is not a TMU of this card", 0)
    assert [program.grTexMaxAddress(tmu).reply.result for tmu in (0, 1)] == [2 * MIB - 8, 0]


@pytest.mark.parametrize("card", CARDS)
def test_a_texture_at_the_highest_address_leaves_the_lowest_alone(card):
    program = opened(card)
    first, last = texture([np.full((2, 2), RED)]), texture([np.full((2, 2), GREEN)])
    top = program.grTexMaxAddress(0).reply.result
    use_texture(program, first)
    use_texture(program, last, address=top)
    if CARDS[card].tmus > 1:
        program.grTexDownloadMipMap(1, 0, 3, texture([np.full((2, 2), BLUE)]))
    for address, color in [(top, GREEN), (0, RED)]:
        program.grTexSource(0, address, 3, first)
        draw_rectangle(program, 2, 2, st=(256, 256))
        assert (back(program)[:2, :2] == color).all()


def test_the_texture_manager_stops_at_the_end_of_a_small_memory():
    program = opened(changed("voodoo1", texture_mib=1), 2)
    arguments = 0, 3, 256, 256, RGB_565, 0, 0, 0, 3, 0, 0, 0, 0, 0.0, False
    handles = [program.guTexAllocateMemory(*arguments).reply.result for _ in range(9)]
    assert handles == [*range(8), gr.GR_NULL_MIPMAP_HANDLE]


@pytest.mark.parametrize(
    ("size", "frame_bytes", "glide2_share", "glide3_share"),
    [
        ("640x480", 1851392, 7331840, 6940672),
        ("800x600", 3039232, 6737920, 6346752),
        ("1024x768", 4726784, 5894144, 5502976),
        ("1280x1024", 7872512, 4321280, 3930112),
        ("1600x1200", 11681792, 2416640, 2097152),
    ],
)
def test_the_voodoo3_s_textures_get_what_the_screen_leaves(size, frame_bytes, glide2_share, glide3_share):
    glide2, glide3 = opened("voodoo3", 2, size), opened("voodoo3", 3, size)
    assert get(glide3, "MEMORY_FB") + get(glide3, "MEMORY_TMU") == [frame_bytes, glide3_share]
    assert glide2.grTexMaxAddress(1).reply.result + 16 == glide2.guTexMemQueryAvail(1).reply.result == glide2_share


def test_the_voodoo3_packs_levels_and_lets_them_cross_two_mib():
    program = opened("voodoo3", 2)
    thin = TexInfo(gr.Lod.LOD_1, gr.Lod.LOD_16, 0, RGB_565, bytes(2 * 47))  # 16x2, 8x1, 4x1, 2x1 and 1x1.
    sizes = [program.grTexTextureMemRequired(gr.LevelMask[mask], thin).reply.result for mask in ("BOTH", "EVEN", "ODD")]
    assert sizes == [96, 96, 48]
    assert program.grTexDownloadMipMap(0, 2 * MIB - 16, 3, thin).events == Event.NONE


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("aspect", range(-3, 4))
def test_the_smallest_levels_of_any_shape_are_sampled_where_they_were_loaded(card, aspect):
    program = opened(card)
    for level in range(4):
        texels = (1 << level) * max(1 << level >> abs(aspect), 1)
        info = TexInfo(level, level, aspect, RGB_565, np.full(texels, 0x1111 * (level + 1), "<u2").tobytes())
        use_texture(program, info, address=256)
        draw_rectangle(program, 8, 8, st=(256, 256))
        assert (back(program)[:8, :8] == 0x1111 * (level + 1)).all()


def test_the_voodoo3_keeps_apart_the_textures_that_an_earlier_card_would():
    program = opened("voodoo3")
    use_texture(program, texture([np.full((2, 2), RED)]))
    program.grTexDownloadMipMap(0, 8, 3, texture([np.full((2, 2), GREEN)]))
    draw_rectangle(program, 2, 2, st=(256, 256))
    assert (back(program)[:2, :2] == RED).all()


def gamma_of(program):
    """The table's colour for the level 64."""
    table = program.chip.gamma
    return table[64 if len(table) == 256 else 8].tolist()


def corrected(*gammas):
    return [int((64 / 255) ** (1 / gamma) * 255 + 0.5) for gamma in gammas]


@pytest.mark.parametrize(
    ("card", "on_opening", "after_asking_for_2"),
    [
        ("voodoo1-2mb", (1.7, 1.7, 1.7), (2, 2, 2)),
        ("voodoo2", (1.3, 1.3, 1.3), (2, 2, 2)),
        ("voodoo3", (1.3, 1.3, 1.3), (2, 2, 2)),
        (changed("voodoo1", gamma=1.0), (1, 1, 1), (2, 2, 2)),
        (changed("voodoo1", gamma_red=2.6), (2.6, 1.7, 1.7), (2.6, 2, 2)),
        (changed("voodoo2", gamma_green=2.6), (1.3, 2.6, 1.3), (2, 4, 2)),
        (changed("voodoo3", gamma_blue=2.6), (1.3, 1.3, 2.6), (2, 2, 2)),
    ],
)
def test_gamma_follows_the_card_and_its_settings(card, on_opening, after_asking_for_2):
    program = opened(card, 2)
    assert gamma_of(program) == corrected(*on_opening)
    program.grGammaCorrectionValue(2)
    assert gamma_of(program) == corrected(*after_asking_for_2)


def test_the_voodoo3_takes_a_gamma_table_entry_for_entry():
    program = opened("voodoo3")
    ramp = np.arange(256, dtype="<u4")
    program.grLoadGammaTable(256, ramp, 255 - ramp, ramp // 2)
    assert program.chip.gamma.tolist() == [[i, 255 - i, i // 2] for i in range(256)]


@pytest.mark.parametrize(("card", "stride"), [("voodoo2", 2048), ("voodoo3", 4096)])
def test_a_lock_s_stride_is_that_of_the_card(card, stride):
    program = opened(card)
    assert words(program.grLfbLock(gr.Lock.READ_ONLY, 1, 0, 0, False, None))[0] == stride
    assert (
        words(program.grLfbLock(gr.Lock.WRITE_ONLY, 1, gr.LfbWriteMode.LFBWRITEMODE_8888, 0, False, None))[0]
        == 2 * stride
    )


def test_a_region_reaches_the_far_corner_of_a_wide_screen():
    program = opened("voodoo3", 3, "1600x1200")
    pixels = np.array([0xFF0000, 0x0000FF], "<u4")
    program.grLfbWriteRegion(1, 1598, 1199, gr.LfbWriteMode.LFBWRITEMODE_888, 2, 1, False, 8, pixels)
    assert back(program)[1199, 1598:].tolist() == [RED, BLUE]
    assert program.grLfbReadRegion(1, 1599, 1199, 1, 1, 2, None).reply.out == b"\x1f\0"


@pytest.mark.parametrize(("card", "is_direct"), [("voodoo2", False), ("voodoo3", True)])
def test_the_voodoo3_s_plain_locks_point_straight_at_memory(card, is_direct):
    program = opened(card)
    program.grLfbWriteColorFormat(gr.ColorFormat.ABGR)
    program.grLfbLock(gr.Lock.WRITE_ONLY, 1, gr.LfbWriteMode.LFBWRITEMODE_565, gr.Origin.UPPER_LEFT, False, None)
    assert program.driver.write_lock.stores_plain_pixels == is_direct
    program.lfbWrite(0, 0, np.array([RED], "<u2").tobytes())
    assert back(program)[0, 0] == (RED if is_direct else BLUE)
    program.grLfbLock(gr.Lock.READ_ONLY, 1, 0, gr.Origin.LOWER_LEFT, False, None)
    assert any(program.lfbRead(0, 0, 1).reply.out) == is_direct


def test_a_direct_store_is_not_dithered():
    program = opened("voodoo3", 2)
    program.grDitherMode(gr.DitherMode.DITHER_4x4)
    pixels = np.repeat(np.arange(32, dtype="<u2") * 0x0841, 4) * np.ones((4, 1), "<u2")
    program.grLfbWriteRegion(1, 0, 0, gr.LfbWriteMode.LFBWRITEMODE_565, 128, 4, 256, pixels)
    assert (back(program)[:4, :128] == pixels).all()
