"""Turns a Glide 3 vertex into a Glide 2 one (Glide 3, section 5). Values that the layout lacks are never sent."""

from .c import FULL, ONE, SNAP_BIAS, address, bint, f32, inline, load_f32, native, pointer, port, run_of, u8, u32, void
from .layout import has
from .state import (
    PARAM_A,
    PARAM_PARGB,
    PARAM_Q,
    PARAM_Q0,
    PARAM_RGB,
    PARAM_ST0,
    PARAM_W,
    PARAM_XY,
    PARAM_Z,
    TMU_COUNT,
    Axis,
    Glide,
    Vertex,
)


@native
def to_window(value: f32, r: f32, axis: Axis) -> f32:
    return value * r * axis.half + axis.center


@native
@inline
def read_color(glide: pointer[Glide], data: run_of[u8], offsets: run_of[u32], values: run_of[f32], clip: bint) -> void:
    values[port.SLOT_A] = FULL  # Anti-aliasing reads it in any case.
    if glide.state.layout.packed:
        if has(glide, PARAM_PARGB):
            bgra = data + offsets[PARAM_PARGB]
            for channel in range(3):
                values[port.SLOT_R + channel] = bgra[2 - channel]
            values[port.SLOT_A] = bgra[3]
        return
    if has(glide, PARAM_RGB):
        for channel in range(3):
            value: f32 = load_f32(data + offsets[PARAM_RGB] + 4 * channel)
            values[port.SLOT_R + channel] = value * FULL if clip else value
    if has(glide, PARAM_A):
        value = load_f32(data + offsets[PARAM_A])
        values[port.SLOT_A] = value * FULL if clip else value


@native
@inline
def read_in_space(
    glide: pointer[Glide], data: run_of[u8], offsets: run_of[u32], bias: f32, vertex: pointer[Vertex], clip: bint
) -> void:
    values = vertex.values
    r = ONE / load_f32(data + offsets[PARAM_W]) if clip else ONE
    x, y = load_f32(data + offsets[PARAM_XY]), load_f32(data + offsets[PARAM_XY] + 4)
    vertex.x = (to_window(x, r, glide.state.viewport_x) if clip else x) + bias
    vertex.y = (to_window(y, r, glide.state.viewport_y) if clip else y) + bias
    read_color(glide, data, offsets, values, clip)
    if has(glide, PARAM_Z):
        z = load_f32(data + offsets[PARAM_Z])
        values[port.SLOT_Z] = to_window(z, r, glide.state.depth_range) if clip else z
    values[port.SLOT_W] = load_f32(data + offsets[PARAM_Q]) * r if has(glide, PARAM_Q) else r
    for tmu in range(TMU_COUNT):
        if has(glide, PARAM_ST0 + 2 * tmu):
            st = data + offsets[PARAM_ST0 + 2 * tmu]
            s, t = load_f32(st), load_f32(st + 4)
            values[port.SLOT_S0 + 3 * tmu] = s * r * glide.state.tmus[tmu].scale_s if clip else s
            values[port.SLOT_T0 + 3 * tmu] = t * r * glide.state.tmus[tmu].scale_t if clip else t
        if has(glide, PARAM_Q0 + 2 * tmu):
            values[port.SLOT_W0 + 3 * tmu] = load_f32(data + offsets[PARAM_Q0 + 2 * tmu]) * r


@native
def read_vertex(
    glide: pointer[Glide], data: run_of[u8], offsets: run_of[u32], bias: f32, vertex: pointer[Vertex]
) -> void:
    # With a constant for the space, the compiler makes a copy for each that tests it nowhere.
    if glide.state.clip_space:
        read_in_space(glide, data, offsets, bias, vertex, True)
    else:
        read_in_space(glide, data, offsets, bias, vertex, False)


@native
def converted(glide: pointer[Glide], corner_index: u32, data: run_of[u8]) -> pointer[Vertex]:
    """The program's vertex, in one of the three scratch corners."""
    vertex = address(glide.corners[corner_index])
    read_vertex(glide, data, glide.state.layout.offsets, SNAP_BIAS, vertex)
    return vertex
