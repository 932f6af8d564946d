"""The driver names each kind of ignored call once, with its cause and its cure."""

import pytest
from driver.program import Program, vertex

from glide.api import constants as gr
from hw.cards import CARDS

R = gr.Resolution


def started(card="voodoo1", api=2):
    program = Program(api, card=card, opened=False)
    program.grGlideInit()
    return program


@pytest.mark.parametrize(
    ("card", "resolution", "color_buffers", "cause", "cure"),
    [
        ("voodoo1", R.RESOLUTION_1024x768, 2, "_1024x768 is not", "Use --card voodoo2-sli or --card voodoo3."),
        ("voodoo1", R.RESOLUTION_320x200, 2, "GR_RESOLUTION_320x200 is not a screen", "Use --card voodoo3."),
        ("voodoo1", R.RESOLUTION_640x480, 3, "color_buffers = 3 is", "Use --card voodoo2 or --card voodoo2-sli or"),
        ("voodoo1-2mb", R.RESOLUTION_800x600, 2, "needs more memory", "Use --card voodoo1 or --card voodoo2 or"),
        ("voodoo3", R.NONE, 2, "GR_RESOLUTION_NONE is not", "No card takes this call."),
        ("voodoo3", R.RESOLUTION_640x480, 4, "color_buffers = 4 is more than 3", "This is the program's mistake"),
        (CARDS["voodoo1"].with_settings(frame_mib=2), R.RESOLUTION_800x600, 2, "more memory", "unset SST_FBIMEM_SIZE."),
    ],
)
def test_a_refused_screen_names_the_cards_that_have_it(card, resolution, color_buffers, cause, cure):
    program = started(card)
    program.grSstWinOpen(0, resolution, 0, 0, 0, color_buffers, 1)
    (refusal,) = program.driver.refusals()
    assert (refusal.index, refusal.call.name) == (1, "grSstWinOpen")
    assert cause in refusal.cause
    assert cure in refusal.cure


def test_all_calls_without_a_screen_are_one_kind():
    program = started()
    program.open(R.RESOLUTION_1024x768)
    for _ in range(3):
        program.grDrawTriangle(*[vertex(0, 0)] * 3)
        program.grBufferSwap(0)
    (refusal,) = program.driver.refusals(1)
    assert refusal.count == 6
    assert str(refusal) == "grDrawTriangle: no screen is open. Nothing is drawn, because the screen was refused."
    assert program.driver.refusals(2) == []


def test_other_values_of_the_same_mistake_are_one_kind():
    program = Program()
    program.grCullMode(7)
    program.grCullMode(8)
    program.grDepthBufferFunction(9)
    assert [(each.cause, each.count) for each in program.driver.refusals()] == [
        ("grCullMode: mode = 7 is not a valid CullMode", 2),
        ("grDepthBufferFunction: function = 9 is not a valid Compare", 1),
    ]


@pytest.mark.parametrize(
    ("card", "api", "call", "first_card"),
    [
        ("voodoo1-2mb", 2, ("grTexDownloadTable", 1, gr.TextureTable.PALETTE, bytes(1024)), "voodoo1"),
        ("voodoo1", 3, ("grChromaRangeModeExt", 1), "voodoo2"),
        ("voodoo1", 3, ("grTexDownloadTable", gr.TextureTable3.PALETTE_6666_EXT, bytes(1024)), "voodoo2"),
        ("voodoo2", 2, ("grLfbWriteRegion", 0, 1500, 0, 0, 1, 1, 2, b"ab"), "voodoo3"),
    ],
)
def test_a_call_that_the_card_lacks_names_the_cards_that_take_it(card, api, call, first_card):
    program = started(card, api)
    program.open(R.RESOLUTION_640x480)
    getattr(program, call[0])(*call[1:])
    (refusal,) = program.driver.refusals()
    assert refusal.cure.split()[:3] in (["Use", "--card", first_card], ["Use", "--card", f"{first_card}."])
