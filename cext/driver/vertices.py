"""Turns a Glide 3 vertex into a Glide 2 one (Glide 3, section 5). Values that the layout lacks are never sent."""

from .c import (
    FULL,
    ONE,
    address,
    array_ptr,
    bint,
    cards,
    cast,
    f32,
    gr,
    inline,
    load_f32,
    native,
    pointer,
    port,
    rarely,
    sst,
    u8,
    u32,
    void,
)
from .card import has_rule
from .deferred import apply_state
from .geometry import Vertex
from .shadow_registers import has_bits
from .state import Glide
from .vertex_layout import has_parameter
from .vertex_types import Axis


@native
def to_window(value: f32, r: f32, axis: Axis) -> f32:
    return value * r * axis.half + axis.center


@native
@inline
def read_color(
    glide: pointer[Glide], data: array_ptr[u8], offsets: array_ptr[u32], values: array_ptr[f32], clip: bint
) -> void:
    values[port.SLOT_A] = FULL  # Anti-aliasing reads alpha even if the layout has none.
    if glide.state.layout.packed:
        if has_parameter(glide, gr.PARAM_PARGB):
            bgra = data + offsets[gr.PARAM_PARGB]
            for channel in range(3):
                values[port.SLOT_R + channel] = bgra[2 - channel]
            values[port.SLOT_A] = bgra[3]
        return
    if has_parameter(glide, gr.PARAM_RGB):
        for channel in range(3):
            value: f32 = load_f32(data + offsets[gr.PARAM_RGB] + 4 * channel)
            values[port.SLOT_R + channel] = value * FULL if clip else value
    if has_parameter(glide, gr.PARAM_A):
        value = load_f32(data + offsets[gr.PARAM_A])
        values[port.SLOT_A] = value * FULL if clip else value


@native
def insert_fog_coordinate(glide: pointer[Glide], values: array_ptr[f32], fog: f32) -> void:
    """The fog coordinate takes the FBI's W, so the TMUs and the W-buffer get that value elsewhere (cards.md, 7.5)."""
    apply_state(glide)
    q = values[port.SLOT_W]
    values[port.SLOT_W] = fog
    if not has_parameter(glide, gr.PARAM_Q0):
        values[port.SLOT_W0] = q
    if not has_parameter(glide, gr.PARAM_Q1):
        values[port.SLOT_W1] = values[port.SLOT_W0] if glide.state.tmus[0].used else q
    if has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_FLOAT_Z):
        values[port.SLOT_Z] = q * cast(f32, 1 << 16)


@native
@inline
def read_values(
    glide: pointer[Glide], data: array_ptr[u8], offsets: array_ptr[u32], r: f32, values: array_ptr[f32], clip: bint
) -> void:
    read_color(glide, data, offsets, values, clip)
    if has_parameter(glide, gr.PARAM_Z):
        z = load_f32(data + offsets[gr.PARAM_Z])
        values[port.SLOT_Z] = to_window(z, r, glide.state.depth_range) if clip else z
    values[port.SLOT_W] = load_f32(data + offsets[gr.PARAM_Q]) * r if has_parameter(glide, gr.PARAM_Q) else r
    for tmu in range(cards.MAX_TMUS):
        if has_parameter(glide, gr.PARAM_ST0 + 2 * tmu):
            st = data + offsets[gr.PARAM_ST0 + 2 * tmu]
            s, t = load_f32(st), load_f32(st + 4)
            values[port.SLOT_S0 + 3 * tmu] = s * r * glide.state.tmus[tmu].scale_s if clip else s
            values[port.SLOT_T0 + 3 * tmu] = t * r * glide.state.tmus[tmu].scale_t if clip else t
        if has_parameter(glide, gr.PARAM_Q0 + 2 * tmu):
            values[port.SLOT_W0 + 3 * tmu] = load_f32(data + offsets[gr.PARAM_Q0 + 2 * tmu]) * r


@native
@inline
def read_in_space(
    glide: pointer[Glide], data: array_ptr[u8], offsets: array_ptr[u32], bias: f32, vertex: pointer[Vertex], clip: bint
) -> void:
    r = ONE / load_f32(data + offsets[gr.PARAM_W]) if clip else ONE
    x, y = load_f32(data + offsets[gr.PARAM_XY]), load_f32(data + offsets[gr.PARAM_XY] + 4)
    vertex.x = (to_window(x, r, glide.state.viewport_x) if clip else x) + bias
    vertex.y = (to_window(y, r, glide.state.viewport_y) if clip else y) + bias
    read_values(glide, data, offsets, r, vertex.values, clip)
    if rarely(has_parameter(glide, gr.PARAM_FOG_EXT)):
        insert_fog_coordinate(glide, vertex.values, load_f32(data + offsets[gr.PARAM_FOG_EXT]) * r)


@native
def read_vertex(
    glide: pointer[Glide], data: array_ptr[u8], offsets: array_ptr[u32], bias: f32, vertex: pointer[Vertex]
) -> void:
    # Passing the space as a constant lets the compiler make a version for each, with no tests inside.
    if glide.state.clip_space:
        read_in_space(glide, data, offsets, bias, vertex, True)
    else:
        read_in_space(glide, data, offsets, bias, vertex, False)


@native
def convert_vertex(glide: pointer[Glide], corner_index: u32, data: array_ptr[u8]) -> pointer[Vertex]:
    """Converts the program's vertex into one of the three scratch vertices, and returns that."""
    vertex = address(glide.corners[corner_index])
    read_vertex(glide, data, glide.state.layout.offsets, glide.vertex_format.position_bias, vertex)
    return vertex


@native
@inline
def read_position(glide: pointer[Glide], corner_index: u32, data: array_ptr[u8]) -> pointer[Vertex]:
    """Returns a scratch vertex with only x and y, as the program gave them."""
    vertex = address(glide.corners[corner_index])
    xy = data + glide.state.layout.offsets[gr.PARAM_XY]
    vertex.x, vertex.y = load_f32(xy), load_f32(xy + 4)
    return vertex


@native
def can_cull_first(glide: pointer[Glide]) -> bint:
    """Whether the next two functions do all that `convert_vertex` does, so that the second can wait for culling."""
    is_plain = not glide.state.clip_space and not has_parameter(glide, gr.PARAM_FOG_EXT)
    return is_plain and not has_rule(glide, cards.DRIVER_RULE_SETUP_UNIT)


@native
@inline
def place_vertex(glide: pointer[Glide], corner_index: u32, data: array_ptr[u8]) -> pointer[Vertex]:
    vertex, bias = read_position(glide, corner_index, data), glide.vertex_format.position_bias
    vertex.x, vertex.y = vertex.x + bias, vertex.y + bias
    return vertex


@native
@inline
def read_corner_values(glide: pointer[Glide], a: array_ptr[u8], b: array_ptr[u8], c: array_ptr[u8]) -> void:
    offsets = glide.state.layout.offsets
    read_values(glide, a, offsets, ONE, glide.corners[0].values, False)
    read_values(glide, b, offsets, ONE, glide.corners[1].values, False)
    read_values(glide, c, offsets, ONE, glide.corners[2].values, False)
