"""Clearing and swapping buffers (section 3; cards.md, section 5)."""

from .c import fields, gr, i32, native, pointer, sst, u32, void
from .deferred import apply_state
from .render_state import argb
from .shadow_registers import has_bits, restore, send, shadow_of
from .state import Glide


@native
def grBufferClear(glide: pointer[Glide], color: u32, alpha: u32, depth: u32) -> void:
    apply_state(glide)
    if has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_WRITE_COLOR):
        send(glide, sst.COLOR1, argb(glide, color))
    has_alpha_planes = has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_ALPHA_PLANES)
    has_depth = has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_DEPTH_TEST)
    if has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_WRITE_AUX) and (has_alpha_planes or has_depth):
        fill = shadow_of(glide, sst.ZA_COLOR)
        if has_alpha_planes:
            fill = fields.with_field(fill, sst.ZA_COLOR_ALPHA, alpha)
        if has_depth:
            fill = fill & ~sst.ZA_COLOR_DEPTH | depth  # Glide 3 does not cut it to 16 bits.
        send(glide, sst.ZA_COLOR, fill)
    send(glide, sst.FASTFILL_CMD, 1)
    restore(glide, sst.COLOR1)
    restore(glide, sst.ZA_COLOR)


@native
def grBufferSwap(glide: pointer[Glide], interval: i32) -> void:
    glide.screen.swap_interval = max(interval, 0)
    send(glide, sst.SWAPBUFFER_CMD, 2 * glide.screen.swap_interval - 1 if interval > 0 else 0)
    glide.screen.unfinished = False
    glide.status.events |= gr.EVENT_SWAP
