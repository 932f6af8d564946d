"""Settings, which Glide 2 applies at once and Glide 3 only records (Glide 3, section 3).

The API table gives their groups and their order. `setting_index` turns an opcode into a place in that order.
"""

from .c import (
    apply_setting,
    bint,
    declare,
    gr,
    libc,
    lowest_bit,
    native,
    pointer,
    run_of,
    setting_group,
    setting_index,
    u32,
    u64,
    void,
)
from .copies import release_writes
from .parameters import choose_parameters
from .state import Glide, Setting


@native
def defer(glide: pointer[Glide], opcode: u32, words: run_of[u32], count: u32) -> void:
    libc.memcpy(glide.state.settings[setting_index(opcode)].words, words, 4 * count)
    glide.pending |= setting_group(opcode)


@native
def request(glide: pointer[Glide], opcode: u32, a: u32, b: u32 = 0, c: u32 = 0, d: u32 = 0) -> void:
    """Make a setting's call as the program would."""
    setting = declare(Setting)
    setting.words[0], setting.words[1], setting.words[2], setting.words[3], setting.words[4] = a, b, c, d, 0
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
    request(glide, gr.grAlphaBlendFunction, gr.BLEND_ONE, gr.BLEND_ZERO, gr.BLEND_ONE, gr.BLEND_ZERO)
    request(glide, gr.grAlphaTestFunction, gr.COMPARE_ALWAYS)
    request(glide, gr.grChromakeyMode, gr.CHROMAKEY_MODE_DISABLE)
    request(glide, gr.grDepthBiasLevel, 0)
    request(glide, gr.grDepthBufferMode, gr.DEPTH_BUFFER_MODE_DISABLE)
    request(glide, gr.grFogMode, gr.FOG_MODE_DISABLE)
