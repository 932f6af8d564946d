"""Culls, counts and draws a triangle (section 5.1). Every triangle of both versions of Glide comes through here."""

from .c import address, bits_of, gr, inline, native, pointer, rarely, u32, void
from .deferred import apply_state, is_up_to_date
from .geometry import CULLED, DRAWN, EMPTY, SortedTriangle, Vertex
from .gradients import draw_corners, position, send_triangle, sort_corners
from .parameter_list import restart
from .state import Glide


@native
@inline
def cull_result(glide: pointer[Glide], t: pointer[SortedTriangle]) -> u32:
    if t.area == 0:
        return EMPTY
    negative = bits_of(t.area) >> 31 ^ t.mirrored
    return CULLED if glide.state.cull_mode == gr.CULL_MODE_POSITIVE - negative else DRAWN


@native
def draw_triangle(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> u32:
    t = sort_corners(a, b, c)
    glide.counts.triangles_in += 1
    result = cull_result(glide, address(t))
    if result == DRAWN:
        glide.counts.triangles_out += 1
        if rarely(not is_up_to_date(glide)):
            apply_state(glide)
        send_triangle(glide, address(t))
    return result


@native
def continue_plane(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> void:
    """Draws with the gradients of the previous triangle (section 5.2)."""
    t = sort_corners(a, b, c)
    glide.counts.triangles_in += 1
    if t.area != 0:
        glide.counts.triangles_out += 1
        restart(glide, t.a)
        draw_corners(glide, position(t.a), position(t.b), position(t.c), t.area)


@native
def grDrawTriangle(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> void:
    draw_triangle(glide, a, b, c)
