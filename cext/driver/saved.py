"""Saved states and vertex layouts (section 2; Glide 3, sections 4.1 and 9). They stay here, in numbered slots."""

from .c import address, load_slot, native, pointer, save_slot, sizeof, u32, void
from .combine import load_flat_iterators
from .copies import restore_all
from .deferred import apply_state
from .layout import layout_changed
from .outcome import ignore
from .state import LAYOUT_SLOT, STATE_SLOT, Glide, Layout, State


@native
def grGlideGetState(glide: pointer[Glide], slot: u32) -> void:
    if glide.screen.is_open:
        apply_state(glide)
    save_slot(glide, STATE_SLOT, slot, address(glide.state), sizeof(State))


@native
def grGlideSetState(glide: pointer[Glide], slot: u32) -> void:
    if not load_slot(glide, STATE_SLOT, slot, address(glide.state), sizeof(State)):
        ignore(glide, "state", "was never saved")
        return
    glide.pending = 0
    layout_changed(glide)
    restore_all(glide)
    if glide.state.flat:
        load_flat_iterators(glide)


@native
def grGlideGetVertexLayout(glide: pointer[Glide], slot: u32) -> void:
    save_slot(glide, LAYOUT_SLOT, slot, address(glide.state.layout), sizeof(Layout))


@native
def grGlideSetVertexLayout(glide: pointer[Glide], slot: u32) -> void:
    if load_slot(glide, LAYOUT_SLOT, slot, address(glide.state.layout), sizeof(Layout)):
        layout_changed(glide)
    else:
        ignore(glide, "layout", "was never saved")
