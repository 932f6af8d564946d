"""Glide 2.1's calls, and stores that are made without a lock."""

import numpy as np
import pytest
from driver.program import Program

from glide.api import constants as gr
from glide.driver import Event
from hw import registers as reg
from hw.cards import CARDS

BACK, AUX, MODE = gr.Buffer.BACKBUFFER, gr.Buffer.AUXBUFFER, gr.LfbWriteMode
each_card = pytest.mark.parametrize("card", CARDS)


def opened(card=None, *, color_format=0, origin=0, resolution=gr.Resolution.RESOLUTION_640x480, buffers=2):
    program = Program(card=card, opened=False)
    program.grGlideInit()
    program.grSstOpen(resolution, 0, color_format, origin, 1, buffers)
    return program


def pixels(dtype, *values):
    return np.array(values, dtype).tobytes()


@each_card
def test_stores_start_as_8888_through_the_pipeline_in_the_screens_order(card):
    program = opened(card, color_format=gr.ColorFormat.ABGR, origin=gr.Origin.LOWER_LEFT)
    mode = reg.LFB_MODE.decode(program.register(reg.LFB_MODE))
    assert (mode["format"], mode["pipeline"], mode["channel_order"], mode["flip_y"]) == (5, 1, 1, 1)
    program.grLfbGetWritePtr(BACK)
    program.lfbStore(3, 0, pixels("<u4", 0xFF0000FF))
    assert program.chip.buffer("back")[479, 3] == 0xF800


@each_card
def test_each_call_sets_its_part_of_the_mode(card):
    program = opened(card)
    program.grLfbBypassMode(gr.LfbBypassMode.ENABLE)
    program.grLfbWriteMode(MODE.LFBWRITEMODE_555)
    program.grLfbOrigin(gr.Origin.LOWER_LEFT)
    program.grLfbGetWritePtr(BACK)
    program.grLfbGetReadPtr(BACK)
    program.lfbWrite(1, 2, pixels("<u2", 0x7C00))
    assert program.chip.buffer("back")[477, 1] == 0xF800
    assert program.lfbRead(1, 2, 1).reply.out == pixels("<u2", 0xF800)


@pytest.mark.parametrize("buffer", [BACK, AUX, gr.Buffer.DEPTHBUFFER])
def test_depths_are_stored_whichever_buffer_was_named(buffer):
    program = opened()
    program.grLfbBypassMode(gr.LfbBypassMode.ENABLE)
    program.grLfbWriteMode(MODE.ZA16)
    program.grLfbGetWritePtr(buffer)
    program.lfbStore(1, 2, pixels("<u2", 0x1234))
    assert (program.chip.buffer("aux")[2, 1], program.chip.buffer("front").any()) == (0x1234, False)


def test_the_constants_are_in_force_from_begin_to_end():
    program = opened()
    program.grDepthBufferMode(gr.DepthBufferMode.ZBUFFER)
    program.grDepthBiasLevel(5)
    program.grLfbConstantAlpha(9)
    program.grLfbConstantDepth(7)
    seen = []
    for call in program.grLfbBegin, program.grLfbEnd:
        call()
        seen.append((program.register(reg.ZA_COLOR), reg.FBZ_MODE.decode(program.register(reg.FBZ_MODE))["depth_bias"]))
    assert seen == [(0x09000007, 0), (5, 1)]


@pytest.mark.parametrize(("buffers", "is_open"), [(2, True), (3, False)])
def test_a_third_buffer_must_fit(buffers, is_open):
    program = opened("voodoo1-2mb", resolution=gr.Resolution.RESOLUTION_800x600, buffers=buffers)
    assert (program.driver.is_open, program.driver.has_aux) == (is_open, False)


def test_the_picture_is_hidden_and_shown():
    program = opened()
    assert [(program.grSstPassthruMode(mode), program.driver.is_shown)[1] for mode in (0, 1)] == [False, True]


@each_card
@pytest.mark.parametrize("api", [2, 3])
def test_a_store_after_the_unlock_has_the_locks_mode(card, api):
    program = Program(api, card=card, opened=False)
    program.grGlideInit()
    program.open(gr.Resolution.RESOLUTION_640x480)
    program.grLfbLock(gr.Lock.WRITE_ONLY, BACK, MODE.LFBWRITEMODE_8888, gr.Origin.LOWER_LEFT, False, None)
    program.grLfbUnlock(gr.Lock.WRITE_ONLY, BACK)
    program.lfbStore(3, 0, pixels("<u4", 0x00FF00))
    assert Event.IGNORED in program.lfbWrite(4, 0, pixels("<u4", 0x00FF00)).events  # Stored traces rely on this.
    assert program.chip.buffer("back")[479, 3:5].tolist() == [0x07E0, 0]
