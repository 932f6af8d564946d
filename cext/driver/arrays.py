"""Glide 3's vertex arrays, and the memory that lets a strip or fan continue (Glide 3, section 7)."""

from .c import (
    NULL,
    ONE,
    SNAP_BIAS,
    address,
    bint,
    bits_of,
    cast,
    declare,
    gr,
    i64,
    lengths,
    load_u32,
    native,
    pointer,
    run_of,
    u8,
    u32,
    void,
)
from .deferred import apply_state
from .outcome import holds, reject
from .primitives3 import draw_line3, draw_point3, draw_smooth_triangle3, draw_triangle3
from .state import PARAM_COUNT, PARAM_Q, PARAM_Q0, PARAM_Q1, PARAM_W, SMOOTH_TRIANGLES, Blob, Glide, Offsets, Vertex
from .triangles import draw_triangle
from .vertices import read_vertex

# With a stride of 0, a count alone could buy any amount of work.
MAX_REPEATS = 65536


@native
def remember(glide: pointer[Glide], which: u32, data: run_of[u8]) -> void:
    kept, reading = address(glide.strip.vertices[which]), address(glide.reading)
    kept.present = reading.parameters
    for i in range(reading.word_count):
        kept.words[reading.word_places[i]] = load_u32(data + reading.word_offsets[i])


@native
def recall(glide: pointer[Glide], which: u32, vertex: pointer[Vertex]) -> void:
    kept = address(glide.strip.vertices[which])
    offsets = declare(Offsets)
    for parameter in range(PARAM_COUNT):
        offsets.of[parameter] = 12 * parameter
        if not kept.present >> parameter & 1:
            words = kept.words + 3 * parameter
            words[0] = bits_of(ONE) if parameter in (PARAM_W, PARAM_Q, PARAM_Q0, PARAM_Q1) else 0
            words[1] = words[2] = 0
    read_vertex(glide, cast(run_of[u8], kept.words), offsets.of, SNAP_BIAS, vertex)


@native
def continue_strip(glide: pointer[Glide], data: run_of[u8], count: i64, stride: i64, is_fan: bint) -> void:
    """Each vertex is converted once. E and F are the two before V, and go into the memory only at the end."""
    strip = address(glide.strip)
    e, f, v = address(glide.corners[0]), address(glide.corners[1]), address(glide.corners[2])
    e_data: run_of[u8] = NULL
    f_data: run_of[u8] = NULL
    if strip.count >= 1:
        recall(glide, 0, e)
    if strip.count >= 2:
        recall(glide, 1, f)

    for k in range(count):
        v_data = data + k * stride
        read_vertex(glide, v_data, glide.state.layout.offsets, SNAP_BIAS, v)
        if strip.count == 0:
            e, v, e_data = v, e, v_data
            strip.count = 1
            continue
        if strip.count == 1:
            strip.count = 2
        elif is_fan:
            draw_triangle(glide, e, f, v)
        else:
            draw_triangle(glide, f if strip.odd else e, e if strip.odd else f, v)
            strip.odd = not strip.odd
            e, f, e_data = f, e, f_data
            if e_data == NULL:
                strip.vertices[0] = strip.vertices[1]
        f, v, f_data = v, f, v_data

    if e_data != NULL:
        remember(glide, 0, e_data)
    if f_data != NULL:
        remember(glide, 1, f_data)


@native
def draw_array(glide: pointer[Glide], primitive: u32, data: run_of[u8], count: i64, stride: i64) -> void:
    k: i64
    if primitive == gr.PRIMITIVE_TRIANGLES:
        for k in range(0, count - 2, 3):
            a = data + k * stride
            if glide.state.smooth & SMOOTH_TRIANGLES:
                draw_smooth_triangle3(glide, a, a + stride, a + 2 * stride)
            else:
                draw_triangle3(glide, a, a + stride, a + 2 * stride)
        return
    if primitive in (gr.PRIMITIVE_TRIANGLE_STRIP_CONTINUE, gr.PRIMITIVE_TRIANGLE_FAN_CONTINUE):
        continue_strip(glide, data, count, stride, primitive == gr.PRIMITIVE_TRIANGLE_FAN_CONTINUE)
        return

    apply_state(glide)
    if primitive == gr.PRIMITIVE_POINTS:
        for k in range(count):
            draw_point3(glide, data + k * stride)
    elif primitive == gr.PRIMITIVE_LINES:
        for k in range(0, count - 1, 2):
            draw_line3(glide, data + k * stride, data + (k + 1) * stride)
    elif primitive == gr.PRIMITIVE_LINE_STRIP:
        for k in range(count - 1):
            draw_line3(glide, data + k * stride, data + (k + 1) * stride)
    else:
        glide.strip.count = 0
        if primitive == gr.PRIMITIVE_TRIANGLE_STRIP:
            glide.strip.odd = False
        continue_strip(glide, data, count, stride, primitive != gr.PRIMITIVE_TRIANGLE_STRIP)


@native
def grDrawVertexArrayContiguous(glide: pointer[Glide], primitive: u32, count: u32, vertices: Blob, stride: u32) -> void:
    if stride == 0 and count > MAX_REPEATS:
        reject(glide, "an array whose stride is 0 may have 65536 vertices at most")
    elif count and holds(glide, vertices, lengths.strided_bytes(count, stride, glide.reading.size)):
        draw_array(glide, primitive, vertices.data, count, stride)


@native
def grDrawVertexArray(glide: pointer[Glide], primitive: u32, count: u32, each: u32, vertices: Blob) -> void:
    if count and holds(glide, Blob(vertices.data, each, "a vertex"), glide.reading.size):
        grDrawVertexArrayContiguous(glide, primitive, count, vertices, each)
