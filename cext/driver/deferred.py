"""Glide 2 applies a setting at once, but Glide 3 defers it until something is drawn (Glide 3, section 3).

The API table gives their groups and their order. `setting_index` turns an opcode into a place in that order.
"""

from .c import (
    apply_setting,
    array_ptr,
    bint,
    declare,
    gr,
    libc,
    lowest_bit,
    native,
    pointer,
    setting_group,
    setting_index,
    sizeof,
    u32,
    u64,
    void,
)
from .drawing_state import Setting
from .parameter_list import choose_parameters
from .shadow_registers import release_writes
from .state import Glide


@native
def defer(glide: pointer[Glide], opcode: u32, words: array_ptr[u32], count: u32) -> void:
    libc.memcpy(glide.state.settings[setting_index(opcode)].words, words, 4 * count)
    glide.pending |= setting_group(opcode)


@native
def apply_or_defer(glide: pointer[Glide], opcode: u32, a: u32, b: u32 = 0, c: u32 = 0, d: u32 = 0) -> void:
    """Make a setting's call as the program would."""
    setting = declare(Setting)
    libc.memset(setting.words, 0, sizeof(Setting))
    setting.words[0], setting.words[1], setting.words[2], setting.words[3] = a, b, c, d
    if glide.api == 2:
        apply_setting(glide, setting_index(opcode), setting.words)
    else:
        defer(glide, opcode, setting.words, gr.SETTING_WORDS)


@native
def apply_pending(glide: pointer[Glide]) -> void:
    pending: u64 = glide.pending
    glide.pending = 0
    glide.holding_writes = True
    while pending:
        index = lowest_bit(pending)
        if index < gr.SETTING_COUNT:
            apply_setting(glide, index, glide.state.settings[index].words)
        pending &= pending - 1
    release_writes(glide)


@native
def is_up_to_date(glide: pointer[Glide]) -> bint:
    return glide.pending | glide.parameters.stale == 0


@native
def apply_state(glide: pointer[Glide]) -> void:
    """Bring the registers and the parameter list up to date."""
    if glide.pending:
        apply_pending(glide)
    if glide.parameters.stale:
        choose_parameters(glide)


@native
def grDisableAllEffects(glide: pointer[Glide]) -> void:
    apply_or_defer(glide, gr.grAlphaBlendFunction, gr.BLEND_ONE, gr.BLEND_ZERO, gr.BLEND_ONE, gr.BLEND_ZERO)
    apply_or_defer(glide, gr.grAlphaTestFunction, gr.COMPARE_ALWAYS)
    apply_or_defer(glide, gr.grChromakeyMode, gr.CHROMAKEY_MODE_DISABLE)
    apply_or_defer(glide, gr.grDepthBiasLevel, 0)
    apply_or_defer(glide, gr.grDepthBufferMode, gr.DEPTH_BUFFER_MODE_DISABLE)
    apply_or_defer(glide, gr.grFogMode, gr.FOG_MODE_DISABLE)
