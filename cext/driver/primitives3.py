"""Glide 3's single primitives (Glide 3, section 6): mostly Glide 2's, on converted vertices."""

from .antialias import grAADrawLine, grAADrawPoint, grAADrawTriangle
from .c import address, bint, f32, load_f32, native, pointer, run_of, u8, u32, void
from .copies import canonical_bits
from .deferred import apply_state
from .lines import grDrawLine, light_pixel
from .outcome import holds
from .state import DRAWN, PARAM_XY, SMOOTH_LINES, SMOOTH_POINTS, Blob, Glide, Vertex
from .triangles import draw_triangle, fate_of, sort_corners
from .vertices import converted, read_vertex


@native
def is_vertex(glide: pointer[Glide], blob: Blob) -> bint:
    return holds(glide, blob, glide.reading.size)


@native
def unrounded(glide: pointer[Glide], corner_index: u32, data: run_of[u8]) -> pointer[Vertex]:
    """A scratch corner with x and y as they were given."""
    vertex = address(glide.corners[corner_index])
    xy = data + glide.state.layout.offsets[PARAM_XY]
    vertex.x, vertex.y = load_f32(xy), load_f32(xy + 4)
    return vertex


@native
def draw_point3(glide: pointer[Glide], data: run_of[u8]) -> void:
    if glide.state.smooth & SMOOTH_POINTS:
        grAADrawPoint(glide, converted(glide, 0, data))
        return
    apply_state(glide)
    to_whole_pixels: f32 = 3 << 22
    vertex = address(glide.corners[0])
    read_vertex(glide, data, glide.state.layout.offsets, to_whole_pixels, vertex)
    light_pixel(glide, vertex, 16 * canonical_bits(vertex.x) + 8, 16 * canonical_bits(vertex.y) + 8)


@native
def draw_line3(glide: pointer[Glide], a: run_of[u8], b: run_of[u8]) -> void:
    if not glide.state.smooth & SMOOTH_LINES:
        grDrawLine(glide, converted(glide, 0, a), converted(glide, 1, b))
        return
    if not glide.state.clip_space and unrounded(glide, 1, b).y < unrounded(glide, 0, a).y:
        a, b = b, a
    grAADrawLine(glide, converted(glide, 0, a), converted(glide, 1, b))


@native
def draw_triangle3(glide: pointer[Glide], a: run_of[u8], b: run_of[u8], c: run_of[u8]) -> void:
    draw_triangle(glide, converted(glide, 0, a), converted(glide, 1, b), converted(glide, 2, c))


@native
def draw_smooth_triangle3(glide: pointer[Glide], a: run_of[u8], b: run_of[u8], c: run_of[u8]) -> void:
    """A triangle of an anti-aliased array."""
    if not glide.state.clip_space:
        as_given = sort_corners(unrounded(glide, 0, a), unrounded(glide, 1, b), unrounded(glide, 2, c))
        if fate_of(glide, address(as_given)) != DRAWN:
            return
    grAADrawTriangle(glide, converted(glide, 0, a), converted(glide, 1, b), converted(glide, 2, c), True, True, True)


@native
def grDrawPoint3(glide: pointer[Glide], a: Blob) -> void:
    if is_vertex(glide, a):
        draw_point3(glide, a.data)


@native
def grDrawLine3(glide: pointer[Glide], a: Blob, b: Blob) -> void:
    if is_vertex(glide, a) and is_vertex(glide, b):
        draw_line3(glide, a.data, b.data)


@native
def grDrawTriangle3(glide: pointer[Glide], a: Blob, b: Blob, c: Blob) -> void:
    if is_vertex(glide, a) and is_vertex(glide, b) and is_vertex(glide, c):
        draw_triangle3(glide, a.data, b.data, c.data)


@native
def grAADrawTriangle3(glide: pointer[Glide], a: Blob, b: Blob, c: Blob, ab: bint, bc: bint, ca: bint) -> void:
    if is_vertex(glide, a) and is_vertex(glide, b) and is_vertex(glide, c):
        grAADrawTriangle(
            glide, converted(glide, 0, a.data), converted(glide, 1, b.data), converted(glide, 2, c.data), ab, bc, ca
        )
