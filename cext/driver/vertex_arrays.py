"""Glide 3's vertex arrays, and the memory that lets a strip or fan continue (Glide 3, section 7)."""

from .arguments import Blob
from .c import (
    NULL,
    ONE,
    address,
    array_ptr,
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
    u8,
    u32,
    void,
)
from .deferred import apply_state
from .drawing_state import AA_TRIANGLES
from .geometry import Vertex
from .primitives3 import draw_aa_triangle3, draw_line3, draw_point3, draw_triangle3
from .state import Glide
from .status import check_blob_size, reject
from .triangles import draw_triangle
from .vertex_types import Offsets
from .vertices import read_vertex

# With a stride of 0, a short record could otherwise ask for any amount of work.
MAX_REPEATS = 65536


@native
def store_strip_vertex(glide: pointer[Glide], which: u32, data: array_ptr[u8]) -> void:
    stored, vertex_format = address(glide.strip.vertices[which]), address(glide.vertex_format)
    stored.present = vertex_format.parameters
    for i in range(vertex_format.word_count):
        stored.words[vertex_format.word_places[i]] = load_u32(data + vertex_format.word_offsets[i])


@native
def load_strip_vertex(glide: pointer[Glide], which: u32, vertex: pointer[Vertex]) -> void:
    stored = address(glide.strip.vertices[which])
    offsets = declare(Offsets)
    for parameter in range(gr.PARAM_COUNT):
        offsets.of[parameter] = 12 * parameter
        if not stored.present >> parameter & 1:
            words = stored.words + 3 * parameter
            words[0] = bits_of(ONE) if parameter in (gr.PARAM_W, gr.PARAM_Q, gr.PARAM_Q0, gr.PARAM_Q1) else 0
            words[1] = words[2] = 0
    read_vertex(glide, cast(array_ptr[u8], stored.words), offsets.of, glide.vertex_format.position_bias, vertex)


@native
def continue_strip(glide: pointer[Glide], data: array_ptr[u8], count: i64, stride: i64, is_fan: bint) -> void:
    """Converts each vertex once. E and F are the two vertices before V, and are stored only at the end of the call."""
    strip = address(glide.strip)
    e, f, v = address(glide.corners[0]), address(glide.corners[1]), address(glide.corners[2])
    e_data: array_ptr[u8] = NULL
    f_data: array_ptr[u8] = NULL
    if strip.count >= 1:
        load_strip_vertex(glide, 0, e)
    if strip.count >= 2:
        load_strip_vertex(glide, 1, f)

    for k in range(count):
        v_data = data + k * stride
        read_vertex(glide, v_data, glide.state.layout.offsets, glide.vertex_format.position_bias, v)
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
        store_strip_vertex(glide, 0, e_data)
    if f_data != NULL:
        store_strip_vertex(glide, 1, f_data)


@native
def draw_array(glide: pointer[Glide], primitive: u32, data: array_ptr[u8], count: i64, stride: i64) -> void:
    k: i64
    if primitive == gr.PRIMITIVE_TRIANGLES:
        for k in range(0, count - 2, 3):
            a = data + k * stride
            if glide.state.antialiasing & AA_TRIANGLES:
                draw_aa_triangle3(glide, a, a + stride, a + 2 * stride)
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
    elif count and check_blob_size(glide, vertices, lengths.strided_bytes(count, stride, glide.vertex_format.size)):
        draw_array(glide, primitive, vertices.data, count, stride)


@native
def grDrawVertexArray(glide: pointer[Glide], primitive: u32, count: u32, each: u32, vertices: Blob) -> void:
    if count and check_blob_size(glide, Blob(vertices.data, each, "a vertex"), glide.vertex_format.size):
        grDrawVertexArrayContiguous(glide, primitive, count, vertices, each)
