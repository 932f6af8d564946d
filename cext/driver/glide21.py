"""The calls of Glide 2.1 that later versions dropped (section 14). It has no locks, so each sets a part of lfbMode."""

from .c import NULL, address, bint, gr, i32, native, pointer, sst, u32, void
from .lfb import end_overrides, send_overrides
from .screen import buffers_fit, find_screen_mode, grSstControl, grSstWinOpen
from .shadow_registers import set_field
from .state import Glide
from .status import ignore


@native
def set_lfb_field(glide: pointer[Glide], mask: u32, value: u32) -> void:
    """A Voodoo3's direct stores end here, since they belong to a lock."""
    lock = address(glide.screen.locks[gr.LOCK_WRITE_ONLY])
    if not lock.held:
        lock.write_mode = gr.LFB_WRITE_MODE_ANY
    set_field(glide, sst.LFB_MODE, mask, value)


@native
def grSstOpen(
    glide: pointer[Glide], resolution: u32, refresh: u32, color_format: u32, origin: u32, smoothing: u32, buffers: i32
) -> bint:
    mode = find_screen_mode(glide, resolution)
    has_aux: bint = buffers > 2 or (mode != NULL and buffers_fit(glide, mode, 3))
    if not grSstWinOpen(glide, 0, resolution, refresh, color_format, origin, 2, has_aux):
        return False
    glide.screen.is_glide_2_1 = True
    set_lfb_field(glide, sst.LFB_MODE_FORMAT, gr.LFB_WRITE_MODE_8888)
    set_lfb_field(glide, sst.LFB_MODE_PIPELINE, True)
    set_lfb_field(glide, sst.LFB_MODE_CHANNEL_ORDER, color_format)
    grLfbOrigin(glide, origin)
    return True


@native
def grSstPassthruMode(glide: pointer[Glide], mode: u32) -> void:
    grSstControl(glide, gr.CONTROL_DEACTIVATE if mode == gr.PASSTHRU_MODE_SHOW_VGA else gr.CONTROL_ACTIVATE)


@native
def choose_buffer(glide: pointer[Glide], mask: u32, buffer: u32) -> void:
    if buffer > gr.BUFFER_ALPHABUFFER:
        ignore(glide, "buffer", "is not the front, back or aux buffer")
    else:
        set_lfb_field(glide, mask, buffer if buffer < gr.BUFFER_AUXBUFFER else gr.BUFFER_AUXBUFFER)


@native
def grLfbGetReadPtr(glide: pointer[Glide], buffer: u32) -> void:
    choose_buffer(glide, sst.LFB_MODE_READ_BUFFER, buffer)


@native
def grLfbGetWritePtr(glide: pointer[Glide], buffer: u32) -> void:
    choose_buffer(glide, sst.LFB_MODE_WRITE_BUFFER, buffer)


@native
def grLfbWriteMode(glide: pointer[Glide], mode: u32) -> void:
    set_lfb_field(glide, sst.LFB_MODE_FORMAT, mode)


@native
def grLfbOrigin(glide: pointer[Glide], origin: u32) -> void:
    set_lfb_field(glide, sst.LFB_MODE_FLIP_Y, origin != 0)


@native
def grLfbBypassMode(glide: pointer[Glide], mode: u32) -> void:
    set_lfb_field(glide, sst.LFB_MODE_PIPELINE, mode != gr.LFB_BYPASS_MODE_ENABLE)


@native
def grLfbBegin(glide: pointer[Glide]) -> void:
    send_overrides(glide, False, False)


@native
def grLfbEnd(glide: pointer[Glide]) -> void:
    end_overrides(glide)
