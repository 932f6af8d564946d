"""Saved states and vertex layouts (section 2; Glide 3, sections 4.1 and 9). The driver keeps them, by number."""

from .c import address, load_slot, native, pointer, save_slot, sizeof, u32, void
from .combine import load_flat_iterators
from .deferred import apply_state
from .drawing_state import State
from .shadow_registers import restore_all
from .state import Glide
from .status import ignore
from .vertex_layout import layout_changed
from .vertex_types import Layout

# These are the two kinds of saved value.
STATE_SLOT = 0
LAYOUT_SLOT = 1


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
