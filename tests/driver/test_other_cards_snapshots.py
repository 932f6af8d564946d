"""A snapshot of one card goes on, on another, as if the calls before it had been made there."""

import itertools

import numpy as np
import pytest
from driver import interrupted
from driver.interrupted import records
from driver.program import Program, vertex

from glide.api import constants as gr
from glide.api.stream import TexInfo
from glide.driver import BadRecord, Scrubber
from hw.cards import CARDS, MIB
from hw.model import Model

RGB565 = gr.TextureFormat.RGB_565
PAIRS = list(itertools.permutations(["voodoo1", "voodoo2", "voodoo3"], 2))


def opened(card, resolution=gr.Resolution.RESOLUTION_512x384, color_buffers=2, api=2):
    program = Program(api, card=card, opened=False)
    program.grGlideInit()
    assert program.grSstWinOpen(0, resolution, 0, 0, 0, color_buffers, 1).reply.result
    return program


def moved(program, card):
    other = Program(program.driver.api, card=card, opened=False)
    other.driver.restore(program.driver.snapshot())
    return other


@pytest.mark.parametrize("api", [2, 3])
@pytest.mark.parametrize(("source", "card"), list(itertools.permutations(CARDS, 2)))
def test_a_program_carries_on_as_if_it_had_started_on_this_card(api, source, card):
    first, whole = (Program(api, card=name, opened=False) for name in (source, card))
    for program in first, whole:
        program.driver.run(interrupted.first_half(api))
    second = moved(first, card)
    assert np.array_equal(second.chip.buffer("back"), first.chip.buffer("back"))
    for program in second, whole:
        program.grClipWindow(0, 0, 512, 384)
        program.grBufferClear(0, 0, 0)  # The two cards drew the first half in their own ways.
        list(program.driver.play(interrupted.second_half(api)))
    assert second.chip.frame().hashes == whole.chip.frame().hashes


def draw_smallest_level(program, tmu, info):
    program.grTexSource(tmu, 4096, 3, info)
    program.grTexMipMapMode(tmu, gr.MipMapMode.NEAREST, False)
    program.grTexCombineFunction(tmu, gr.TextureCombine.DECAL)
    if tmu:
        program.grTexCombineFunction(0, gr.TextureCombine.OTHER)
    program.guColorCombineFunction(gr.ColorCombine.DECAL_TEXTURE)
    program.grDitherMode(gr.DitherMode.DISABLE)


FAR_TRIANGLE = vertex(0, 0, oow=1), vertex(8, 0, oow=1, sow0=8000, sow1=8000), vertex(0, 8, oow=1)


@pytest.mark.parametrize("tmu", [0, 1])
@pytest.mark.parametrize("when", ["selected", "saved", "loaded"])
@pytest.mark.parametrize(("source", "card"), PAIRS)
def test_the_smallest_level_of_a_narrow_texture_is_found_on_either_tmu(source, card, tmu, when):
    texels = np.array([0x001F] * (8 + 4 + 2) + [0xF800], "<u2").tobytes()
    info = TexInfo(gr.Lod.LOD_1, gr.Lod.LOD_8, gr.Aspect.ASPECT_8x1, RGB565, texels)
    program = opened(source)
    program.grTexDownloadMipMap(tmu, 4096, 3, info)
    if when != "loaded":
        draw_smallest_level(program, tmu, info)
    if when == "saved":
        program.grGlideGetState(5)
        program.grTexSource(tmu, 0, 3, info)
    program = moved(program, card)
    if when == "saved":
        program.grGlideSetState(5)
    if when == "loaded":
        draw_smallest_level(program, tmu, info)
    model = Model(card=program.chip.card)
    model.restore(program.chip.snapshot())
    model.play(program.writes_of("grDrawTriangle", *FAR_TRIANGLE)[1])
    assert program.chip.buffer("back")[1, 1] == model.frame("back").color[1, 1] == 0xF800


def test_the_next_screen_has_this_cards_own_padding():
    program = moved(opened("voodoo1"), "voodoo3")
    program.grSstWinOpen(0, gr.Resolution.RESOLUTION_512x384, 0, 0, 0, 2, 1)
    assert program.chip.state.tobytes() == opened("voodoo3").chip.state.tobytes()


def test_three_buffers_keep_their_order():
    program = opened("voodoo2", color_buffers=3)
    for color in 0xFF0000, 0x00FF00, 0x0000FF, 0xFFFFFF:
        program.grBufferClear(color, 0, 0)
        program.grBufferSwap(0)
    program, shown = moved(program, "voodoo3"), []
    for _ in range(3):
        shown.append(program.chip.buffer("front")[5, 5])
        program.grBufferSwap(0)
    assert shown == [0xFFFF, 0x07E0, 0x001F]


@pytest.mark.parametrize(("source", "card"), PAIRS)
def test_the_gamma_is_this_cards_unless_the_program_set_it(source, card):
    program = opened(source)
    assert np.array_equal(moved(program, card).chip.gamma, opened(card).chip.gamma)
    program.grGammaCorrectionValue(1.0)
    gamma = moved(program, card).chip.gamma
    assert gamma[len(gamma) // 2].tolist() == [128] * 3


def test_a_snapshot_with_no_screen_goes_on_anywhere():
    program = opened("voodoo3", gr.Resolution.RESOLUTION_1600x1200)
    program.grSstWinClose()
    assert moved(program, "voodoo1-2mb").open().reply.result


def with_texture(program, tmu, address):
    program.grTexDownloadMipMap(tmu, address, 3, TexInfo(gr.Lod.LOD_2, gr.Lod.LOD_2, 3, RGB565, b"\1" * 8))
    return program


@pytest.mark.parametrize(
    ("make", "card", "message"),
    [
        (lambda: opened("voodoo3", gr.Resolution.RESOLUTION_1024x768), "voodoo1", "has no screen of 1024x768"),
        (lambda: opened("voodoo1", gr.Resolution.RESOLUTION_800x600), "voodoo1-2mb", "cannot open 800x600 with 2 c"),
        (lambda: opened("voodoo2", color_buffers=3), "voodoo1", "cannot open 512x384 with 3 colour buffers"),
        (lambda: with_texture(opened("voodoo1"), 1, 0), "voodoo1-2mb", "has no TMU 1"),
        (lambda: with_texture(opened("voodoo3"), 0, 5 * MIB), "voodoo2", "4.00 MiB for .* TMU 0, which reach to 5.00"),
    ],
)
def test_a_snapshot_that_does_not_fit_is_refused_and_changes_nothing(make, card, message):
    program = opened(card)
    before = program.driver.snapshot()
    with pytest.raises(BadRecord, match=f"it is of a voodoo.*, and a {card} .*{message}"):
        program.driver.restore(make().driver.snapshot())
    assert program.driver.snapshot() == before


def test_a_recording_from_a_snapshot_keeps_what_another_card_would_read():
    start = opened("voodoo1-2mb").driver.snapshot()
    download = records(2, ("grTexDownloadMipMap", 1, 0, 3, TexInfo(gr.Lod.LOD_2, gr.Lod.LOD_2, 3, RGB565, b"texels!!")))
    assert b"texels!!" in Scrubber(2, CARDS["voodoo1-2mb"]).scrub(start + download)
