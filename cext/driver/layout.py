"""Glide 3's vertex layout and coordinate spaces (Glide 3, sections 4.1 and 5)."""

from .c import HALF, address, bint, f32, gr, i32, i64, lengths, libc, native, pointer, sizeof, u32, void
from .outcome import ignore
from .state import (
    PARAM_A,
    PARAM_COUNT,
    PARAM_PARGB,
    PARAM_Q,
    PARAM_Q0,
    PARAM_Q1,
    PARAM_RGB,
    PARAM_ST0,
    PARAM_ST1,
    PARAM_W,
    PARAM_XY,
    PARAM_Z,
    Axis,
    Glide,
    Layout,
)


@native
def has(glide: pointer[Glide], parameter: u32) -> bint:
    return glide.state.layout.enabled >> parameter & 1


@native
def has_color(glide: pointer[Glide]) -> bint:
    return has(glide, PARAM_PARGB if glide.state.layout.packed else PARAM_RGB)


@native
def has_alpha(glide: pointer[Glide]) -> bint:
    return has(glide, PARAM_PARGB if glide.state.layout.packed else PARAM_A)


@native
def parameter_words(parameter: u32) -> u32:
    if parameter == PARAM_RGB:
        return 3
    return 2 if parameter in (PARAM_XY, PARAM_ST0, PARAM_ST1) else 1


@native
def layout_changed(glide: pointer[Glide]) -> void:
    reading = address(glide.reading)
    reading.parameters = glide.state.layout.enabled | 1 << PARAM_XY | (1 << PARAM_W if glide.state.clip_space else 0)
    reading.size = reading.word_count = 0
    for parameter in range(PARAM_COUNT):
        if reading.parameters >> parameter & 1:
            offset: i64 = glide.state.layout.offsets[parameter]
            reading.size = max(reading.size, offset + 4 * parameter_words(parameter))
            for word in range(parameter_words(parameter)):
                reading.word_offsets[reading.word_count] = offset + 4 * word
                reading.word_places[reading.word_count] = 3 * parameter + word
                reading.word_count += 1
    glide.parameters.stale = True


@native
def reset_layout(glide: pointer[Glide]) -> void:
    libc.memset(address(glide.state.layout), 0, sizeof(Layout))
    layout_changed(glide)


@native
def parameter_named(name: u32) -> u32:
    """PARAM_COUNT for those that this card has no use for."""
    if name == gr.VERTEX_PARAMETER_XY:
        return PARAM_XY
    if name == gr.VERTEX_PARAMETER_Z:
        return PARAM_Z
    if name == gr.VERTEX_PARAMETER_W:
        return PARAM_W
    if name == gr.VERTEX_PARAMETER_Q:
        return PARAM_Q
    if name == gr.VERTEX_PARAMETER_A:
        return PARAM_A
    if name == gr.VERTEX_PARAMETER_RGB:
        return PARAM_RGB
    if name == gr.VERTEX_PARAMETER_PARGB:
        return PARAM_PARGB
    if name in (gr.VERTEX_PARAMETER_ST0, gr.VERTEX_PARAMETER_ST1):
        return PARAM_ST0 if name == gr.VERTEX_PARAMETER_ST0 else PARAM_ST1
    if name in (gr.VERTEX_PARAMETER_Q0, gr.VERTEX_PARAMETER_Q1):
        return PARAM_Q0 if name == gr.VERTEX_PARAMETER_Q0 else PARAM_Q1
    return PARAM_COUNT


@native
def grVertexLayout(glide: pointer[Glide], name: u32, offset: u32, mode: u32) -> void:
    parameter = parameter_named(name)
    if parameter == PARAM_COUNT:
        return
    layout = address(glide.state.layout)
    if offset <= lengths.MAX_VERTEX_OFFSET:
        layout.offsets[parameter] = offset
    elif mode:
        ignore(glide, "offset", "is not from 0 to 65535")
        return
    layout.enabled = layout.enabled & ~(1 << parameter) | (mode != 0) << parameter
    if mode and parameter in (PARAM_RGB, PARAM_A, PARAM_PARGB):
        layout.packed = parameter == PARAM_PARGB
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
