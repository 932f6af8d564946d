"""Adapts the state that another card's driver saved (cards.md, section 10)."""

from .c import address, cards, cast, gr, libc, native, pointer, sizeof, sst, u32, u64, void
from .card import has_extension, has_feature, has_rule
from .deferred import apply_pending
from .drawing_state import State, Tmu
from .lfb import lock_for_writing
from .memory_map import tmu_origin, unify_textures
from .screen import set_tmu_defaults
from .shadow_registers import (
    restore_all,
    set_field,
    set_register,
    set_tmu_bits,
    set_tmu_register,
    tmu_shadow,
    tmu_state,
)
from .state import Glide
from .texture_addresses import pads_levels
from .texture_types import NULL_HANDLE
from .trilinear import apply_odd_rule, choose_trilinear_levels, is_trilinear
from .vertex_layout import layout_changed


@native
def adapt_tmu(glide: pointer[Glide], source: pointer[Glide], tmu: u32) -> void:
    if tmu >= min(glide.card.tmus, source.card.tmus):
        libc.memset(tmu_state(glide, tmu), 0, sizeof(Tmu))
        if tmu < glide.card.tmus:
            set_tmu_defaults(glide, tmu)
        tmu_state(glide, tmu).handle = NULL_HANDLE
        return
    moved: u32 = (tmu_origin(glide, tmu) >> 3) - (tmu_origin(source, tmu) >> 3)
    register: u32
    for register in range(sst.TEX_BASE, sst.TEX_BASE_3_8 + 4, 4):
        set_tmu_register(glide, tmu, register, tmu_shadow(glide, tmu, register) + moved)
    if not has_extension(glide, cards.EXTENSION_TEXMIRROR):
        set_tmu_bits(glide, tmu, sst.T_LOD, sst.T_LOD_MIRROR_S | sst.T_LOD_MIRROR_T, 0)
    if is_trilinear(glide, tmu) and has_rule(glide, cards.DRIVER_RULE_UNDITHERED_TRILINEAR):
        set_tmu_bits(glide, tmu, sst.TEXTURE_MODE, sst.TEXTURE_MODE_LOD_DITHER, 0)
    if is_trilinear(glide, tmu) and has_feature(source, cards.FEATURE_WHOLE_CHAIN_TRILINEAR):
        apply_odd_rule(glide, tmu)


@native
def adapt_drawing_state(glide: pointer[Glide], source: pointer[Glide]) -> void:
    """Makes `glide.state`, which holds a state of the other card, what the same calls would have made it here."""
    set_field(glide, sst.FOG_MODE, sst.FOG_MODE_DITHER, has_feature(glide, cards.FEATURE_FOG_DITHER))
    if not has_extension(glide, cards.EXTENSION_FOGCOORD):
        glide.state.layout.enabled &= ~(1 << gr.PARAM_FOG_EXT)
        set_field(glide, sst.FBZ_MODE, sst.FBZ_MODE_FLOAT_Z, False)
    if not has_extension(glide, cards.EXTENSION_CHROMARANGE):
        set_register(glide, sst.CHROMA_RANGE, 0)
    if glide.api == 3:  # It keeps the arguments of its settings, so this card's rules can be applied to them.
        glide.pending = ~cast(u64, 0)
        apply_pending(glide)
    for tmu in range(cards.MAX_TMUS):
        adapt_tmu(glide, source, tmu)
    choose_trilinear_levels(glide)


@native
def adapt_library(glide: pointer[Glide], source: pointer[Glide], free_bytes: u32) -> void:
    """Adapts what lies outside the drawing state. `free_bytes` is what the same screen leaves on this card."""
    glide.screen.free_bytes = free_bytes
    glide.screen.hidden &= has_rule(glide, cards.DRIVER_RULE_PASSTHROUGH)
    if glide.screen.is_open and pads_levels(glide) != pads_levels(source):
        glide.screen.other_padding = not glide.screen.other_padding
    glide.has_alpha_palette &= has_extension(glide, cards.EXTENSION_PALETTE6666)
    unify_textures(glide, source.unified_textures)


@native
def take_on_state(glide: pointer[Glide], source: pointer[Glide]) -> void:
    """Makes the other driver's present drawing state this one's, and sends it to the chip."""
    libc.memcpy(address(glide.state), address(source.state), sizeof(State))
    glide.pending = source.pending
    if glide.screen.is_open:
        adapt_drawing_state(glide, source)
        restore_all(glide)
        lock = address(glide.screen.locks[gr.LOCK_WRITE_ONLY])
        if lock.held:  # A write lock overrides two registers.
            lock.held = False
            lock_for_writing(glide, lock.buffer, lock.write_mode, lock.origin, lock.pipeline, "write_mode")
    layout_changed(glide)
