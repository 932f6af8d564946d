"""Glide 3's single primitives (Glide 3, section 6). Most convert their vertices and then run Glide 2's code."""

from .antialias import grAADrawLine, grAADrawPoint, grAADrawTriangle
from .arguments import Blob
from .c import address, array_ptr, bint, cards, f32, native, pointer, u8, u32, void
from .card import has_rule
from .deferred import apply_state
from .drawing_state import AA_LINES, AA_POINTS
from .floats import canonical_bits
from .geometry import DRAWN
from .gradients import send_triangle, sort_corners
from .lines import draw_pixel, grDrawLine
from .state import Glide
from .status import check_blob_size
from .triangles import accept_triangle, cull_result, draw_triangle
from .vertices import can_cull_first, convert_vertex, place_vertex, read_corner_values, read_position, read_vertex


@native
def check_vertex_size(glide: pointer[Glide], blob: Blob) -> bint:
    return check_blob_size(glide, blob, glide.vertex_format.size)


@native
def draw_point3(glide: pointer[Glide], data: array_ptr[u8]) -> void:
    if glide.state.antialiasing & AA_POINTS:
        grAADrawPoint(glide, convert_vertex(glide, 0, data))
        return
    apply_state(glide)
    # Adding the bias rounds a position so that it keeps this many fraction bits, which are then cut off.
    fraction_bits: u32 = 10 if has_rule(glide, cards.DRIVER_RULE_SETUP_UNIT) else 0
    bias: f32 = 3 << 22 - fraction_bits
    vertex = address(glide.corners[0])
    read_vertex(glide, data, glide.state.layout.offsets, bias, vertex)
    column, row = canonical_bits(vertex.x) >> fraction_bits, canonical_bits(vertex.y) >> fraction_bits
    draw_pixel(glide, vertex, 16 * column + 8, 16 * row + 8)


@native
def draw_line3(glide: pointer[Glide], a: array_ptr[u8], b: array_ptr[u8]) -> void:
    if not glide.state.antialiasing & AA_LINES:
        grDrawLine(glide, convert_vertex(glide, 0, a), convert_vertex(glide, 1, b))
        return
    if not glide.state.clip_space and read_position(glide, 1, b).y < read_position(glide, 0, a).y:
        a, b = b, a
    grAADrawLine(glide, convert_vertex(glide, 0, a), convert_vertex(glide, 1, b))


@native
def draw_triangle3(glide: pointer[Glide], a: array_ptr[u8], b: array_ptr[u8], c: array_ptr[u8]) -> void:
    if not can_cull_first(glide):
        draw_triangle(glide, convert_vertex(glide, 0, a), convert_vertex(glide, 1, b), convert_vertex(glide, 2, c))
        return
    t = sort_corners(place_vertex(glide, 0, a), place_vertex(glide, 1, b), place_vertex(glide, 2, c))
    if accept_triangle(glide, t.area, t.mirrored) == DRAWN:
        read_corner_values(glide, a, b, c)
        send_triangle(glide, address(t))


@native
def draw_aa_triangle3(glide: pointer[Glide], a: array_ptr[u8], b: array_ptr[u8], c: array_ptr[u8]) -> void:
    """Draws one triangle of an anti-aliased array."""
    if not glide.state.clip_space:
        as_given = sort_corners(read_position(glide, 0, a), read_position(glide, 1, b), read_position(glide, 2, c))
        if cull_result(glide, as_given.area, as_given.mirrored) != DRAWN:
            return
    grAADrawTriangle(
        glide, convert_vertex(glide, 0, a), convert_vertex(glide, 1, b), convert_vertex(glide, 2, c), True, True, True
    )


@native
def grDrawPoint3(glide: pointer[Glide], a: Blob) -> void:
    if check_vertex_size(glide, a):
        draw_point3(glide, a.data)


@native
def grDrawLine3(glide: pointer[Glide], a: Blob, b: Blob) -> void:
    if check_vertex_size(glide, a) and check_vertex_size(glide, b):
        draw_line3(glide, a.data, b.data)


@native
def grDrawTriangle3(glide: pointer[Glide], a: Blob, b: Blob, c: Blob) -> void:
    if check_vertex_size(glide, a) and check_vertex_size(glide, b) and check_vertex_size(glide, c):
        draw_triangle3(glide, a.data, b.data, c.data)


@native
def grAADrawTriangle3(glide: pointer[Glide], a: Blob, b: Blob, c: Blob, ab: bint, bc: bint, ca: bint) -> void:
    if check_vertex_size(glide, a) and check_vertex_size(glide, b) and check_vertex_size(glide, c):
        grAADrawTriangle(
            glide,
            convert_vertex(glide, 0, a.data),
            convert_vertex(glide, 1, b.data),
            convert_vertex(glide, 2, c.data),
            ab,
            bc,
            ca,
        )
