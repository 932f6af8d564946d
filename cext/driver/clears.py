"""Clearing and swapping buffers (section 3; cards.md, section 5)."""

from .c import bint, cards, fields, gr, i32, native, pointer, sst, u32, void
from .card import has_rule
from .deferred import apply_state
from .render_state import argb
from .shadow_registers import has_bits, restore, send, shadow_of
from .state import Glide

BAND_ROWS = 32  # Each board holds this many rows of a band.


@native
def fill_rows(glide: pointer[Glide], mode: u32, first: u32, end: u32) -> void:
    if first < end:
        send(glide, sst.FBZ_MODE, mode)
        send(glide, sst.CLIP_LOW_HIGH, first << 16 | end)
        send(glide, sst.FASTFILL_CMD, 1)


@native
def fill_in_bands(glide: pointer[Glide], fills_aux: bint) -> void:
    """Fills whole bands as the Voodoo2's blitter does, and the rows above and below them as usual."""
    mode, clip = shadow_of(glide, sst.FBZ_MODE), shadow_of(glide, sst.CLIP_LOW_HIGH)
    bottom: u32 = min(clip & 0xFFFF, glide.screen.height)
    top: u32 = min(clip >> 16, bottom)
    if mode & sst.FBZ_MODE_FLIP_Y:
        top, bottom = glide.screen.height - bottom, glide.screen.height - top
        mode &= ~sst.FBZ_MODE_FLIP_Y
    band: u32 = BAND_ROWS * glide.card.boards
    first: u32 = min((top + band - 1) // band * band, bottom)
    end: u32 = max(bottom // band * band, first)
    plain = mode & ~(sst.FBZ_MODE_DITHER | sst.FBZ_MODE_ALPHA_PLANES)
    fill_rows(glide, mode, top, first)
    fill_rows(glide, fields.with_field(plain, sst.FBZ_MODE_WRITE_AUX, fills_aux), first, end)
    fill_rows(glide, mode, end, bottom)
    restore(glide, sst.FBZ_MODE)
    restore(glide, sst.CLIP_LOW_HIGH)


@native
def grBufferClear(glide: pointer[Glide], color: u32, alpha: u32, depth: u32) -> void:
    apply_state(glide)
    if has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_WRITE_COLOR):
        send(glide, sst.COLOR1, argb(glide, color))
    has_alpha_planes = has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_ALPHA_PLANES)
    has_depth = has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_DEPTH_TEST)
    fills_aux: bint = has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_WRITE_AUX) and (has_alpha_planes or has_depth)
    if fills_aux:
        fill = shadow_of(glide, sst.ZA_COLOR)
        if has_alpha_planes:
            fill = fields.with_field(fill, sst.ZA_COLOR_ALPHA, alpha)
        if has_depth:
            fill = fill & ~sst.ZA_COLOR_DEPTH | depth  # Glide 3 does not cut the depth to 16 bits.
        send(glide, sst.ZA_COLOR, fill)
    if has_rule(glide, cards.DRIVER_RULE_BAND_CLEARS) and shadow_of(glide, sst.CLIP_LEFT_RIGHT) == glide.screen.width:
        fill_in_bands(glide, fills_aux)
    else:
        send(glide, sst.FASTFILL_CMD, 1)
    restore(glide, sst.COLOR1)
    restore(glide, sst.ZA_COLOR)


@native
def grBufferSwap(glide: pointer[Glide], interval: i32) -> void:
    if glide.card.overrides_swap_interval:
        interval = glide.card.swap_interval_override
    glide.screen.swap_interval = max(interval, 0)
    glide.screen.swap_history = glide.screen.swap_history << 4 | min(glide.screen.swap_interval, 15)
    send(glide, sst.SWAPBUFFER_CMD, 2 * glide.screen.swap_interval - 1 if interval > 0 else 0)
    glide.screen.unfinished = False
    glide.status.events |= gr.EVENT_SWAP
