"""The extensions CHROMARANGE and TEXCHROMA (cards.md, sections 7.1 and 7.2)."""

from .c import bint, fields, gr, native, pointer, sst, u32, void
from .deferred import apply_or_defer
from .render_state import argb, chroma_range_fields
from .shadow_registers import restore_tmu_chroma, set_field, tmu_state
from .state import Glide


@native
def grChromaRangeModeExt(glide: pointer[Glide], mode: u32) -> void:
    enable: bint = mode == gr.CHROMA_RANGE_MODE_ENABLE_EXT
    set_field(glide, sst.CHROMA_RANGE, sst.CHROMA_RANGE_ENABLE, enable)
    if enable:
        set_field(glide, sst.FBZ_MODE, sst.FBZ_MODE_CHROMA_KEY, True)


@native
def grChromaRangeExt(glide: pointer[Glide], low: u32, high: u32, match: u32) -> void:
    """The deferred grChromakeyValue writes the upper limit along with the lower one."""
    glide.state.chroma_high, glide.state.chroma_match = high, match
    apply_or_defer(glide, gr.grChromakeyValue, low)


@native
def grTexChromaModeExt(glide: pointer[Glide], tmu: u32, mode: u32) -> void:
    state = tmu_state(glide, tmu)
    enable: bint = mode == gr.TEXTURE_CHROMAKEY_MODE_TEXCHROMA_ENABLE_EXT
    state.chroma_range = fields.with_field(state.chroma_range, sst.TEX_CHROMA_RANGE_ENABLE, enable)
    restore_tmu_chroma(glide, tmu)


@native
def grTexChromaRangeExt(glide: pointer[Glide], tmu: u32, low: u32, high: u32, match: u32) -> void:
    state = tmu_state(glide, tmu)
    state.chroma_key = argb(glide, low)
    state.chroma_range = state.chroma_range & sst.TEX_CHROMA_RANGE_ENABLE | chroma_range_fields(glide, high, match)
    restore_tmu_chroma(glide, tmu)
