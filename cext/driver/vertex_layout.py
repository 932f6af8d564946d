"""Glide 3's vertex layout and coordinate spaces (Glide 3, sections 4.1 and 5)."""

from .c import (
    HALF,
    SNAP_BIAS,
    address,
    bint,
    cards,
    f32,
    gr,
    i32,
    i64,
    lengths,
    libc,
    native,
    pointer,
    sizeof,
    u32,
    void,
)
from .card import has_extension, has_rule
from .state import Glide
from .status import ignore
from .vertex_types import Axis, Layout


@native
def has_parameter(glide: pointer[Glide], parameter: u32) -> bint:
    return glide.state.layout.enabled >> parameter & 1


@native
def has_color(glide: pointer[Glide]) -> bint:
    return has_parameter(glide, gr.PARAM_PARGB if glide.state.layout.packed else gr.PARAM_RGB)


@native
def has_alpha(glide: pointer[Glide]) -> bint:
    return has_parameter(glide, gr.PARAM_PARGB if glide.state.layout.packed else gr.PARAM_A)


@native
def parameter_words(parameter: u32) -> u32:
    if parameter == gr.PARAM_RGB:
        return 3
    return 2 if parameter in (gr.PARAM_XY, gr.PARAM_ST0, gr.PARAM_ST1) else 1


@native
def layout_changed(glide: pointer[Glide]) -> void:
    vertex_format = address(glide.vertex_format)
    vertex_format.parameters = (
        glide.state.layout.enabled | 1 << gr.PARAM_XY | (1 << gr.PARAM_W if glide.state.clip_space else 0)
    )
    vertex_format.size = vertex_format.word_count = 0
    for parameter in range(gr.PARAM_COUNT):
        if vertex_format.parameters >> parameter & 1:
            offset: i64 = glide.state.layout.offsets[parameter]
            vertex_format.size = max(vertex_format.size, offset + 4 * parameter_words(parameter))
            for word in range(parameter_words(parameter)):
                vertex_format.word_offsets[vertex_format.word_count] = offset + 4 * word
                vertex_format.word_places[vertex_format.word_count] = 3 * parameter + word
                vertex_format.word_count += 1
    vertex_format.position_bias = 0 if has_rule(glide, cards.DRIVER_RULE_SETUP_UNIT) else SNAP_BIAS
    glide.parameters.stale = True


@native
def reset_layout(glide: pointer[Glide]) -> void:
    libc.memset(address(glide.state.layout), 0, sizeof(Layout))
    layout_changed(glide)


@native
def parameter_index(glide: pointer[Glide], name: u32) -> u32:
    """Returns PARAM_COUNT for a parameter that this card does not use."""
    if name == gr.VERTEX_PARAMETER_XY:
        return gr.PARAM_XY
    if name == gr.VERTEX_PARAMETER_Z:
        return gr.PARAM_Z
    if name == gr.VERTEX_PARAMETER_W:
        return gr.PARAM_W
    if name == gr.VERTEX_PARAMETER_Q:
        return gr.PARAM_Q
    if name == gr.VERTEX_PARAMETER_A:
        return gr.PARAM_A
    if name == gr.VERTEX_PARAMETER_RGB:
        return gr.PARAM_RGB
    if name == gr.VERTEX_PARAMETER_PARGB:
        return gr.PARAM_PARGB
    if name in (gr.VERTEX_PARAMETER_ST0, gr.VERTEX_PARAMETER_ST1):
        return gr.PARAM_ST0 if name == gr.VERTEX_PARAMETER_ST0 else gr.PARAM_ST1
    if name in (gr.VERTEX_PARAMETER_Q0, gr.VERTEX_PARAMETER_Q1):
        return gr.PARAM_Q0 if name == gr.VERTEX_PARAMETER_Q0 else gr.PARAM_Q1
    if name == gr.VERTEX_PARAMETER_FOG_EXT and has_extension(glide, cards.EXTENSION_FOGCOORD):
        return gr.PARAM_FOG_EXT
    return gr.PARAM_COUNT


@native
def grVertexLayout(glide: pointer[Glide], name: u32, offset: u32, mode: u32) -> void:
    parameter = parameter_index(glide, name)
    if parameter == gr.PARAM_COUNT:
        return
    layout = address(glide.state.layout)
    if offset <= lengths.MAX_VERTEX_OFFSET:
        layout.offsets[parameter] = offset
    elif mode:
        ignore(glide, "offset", "is not from 0 to 65535")
        return
    layout.enabled = layout.enabled & ~(1 << parameter) | (mode != 0) << parameter
    if mode and parameter in (gr.PARAM_RGB, gr.PARAM_A, gr.PARAM_PARGB):
        layout.packed = parameter == gr.PARAM_PARGB
    layout_changed(glide)


@native
def grCoordinateSpace(glide: pointer[Glide], space: u32) -> void:
    glide.state.clip_space = space == gr.COORDINATE_SPACE_CLIP_COORDS
    layout_changed(glide)


@native
def viewport_axis(start: f32, size: f32) -> Axis:
    return Axis(size * HALF, start + size * HALF)


@native
def grViewport(glide: pointer[Glide], x: i32, y: i32, width: i32, height: i32) -> void:
    glide.state.viewport_x = viewport_axis(x, width)
    glide.state.viewport_y = viewport_axis(y, height)


@native
def grDepthRange(glide: pointer[Glide], near_z: f32, far_z: f32) -> void:
    deepest: f32 = 65535
    glide.state.depth_range = Axis((far_z - near_z) * HALF * deepest, (far_z + near_z) * HALF * deepest)
