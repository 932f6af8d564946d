"""Culls, counts and draws a triangle (section 5.1). Every triangle of both versions of Glide comes through here."""

from .c import address, bint, bits_of, cards, f32, float_of, gr, inline, native, pointer, rarely, u32, void
from .card import has_rule
from .deferred import apply_state, is_up_to_date
from .floats import canonical_bits
from .geometry import CULLED, DRAWN, EMPTY, Vertex
from .gradients import draw_corners, position, send_triangle, sort_corners
from .parameter_list import restart
from .setup_unit import set_up_triangle
from .state import Glide


@native
@inline
def cull_result(glide: pointer[Glide], area: f32, mirrored: bint) -> u32:
    if area == 0:
        return EMPTY
    negative = bits_of(area) >> 31 ^ mirrored
    return CULLED if glide.state.cull_mode == gr.CULL_MODE_POSITIVE - negative else DRAWN


@native
@inline
def accept_triangle(glide: pointer[Glide], area: f32, mirrored: bint) -> u32:
    """Culls and counts a triangle, and applies state if it is to be drawn."""
    glide.counts.triangles_in += 1
    result = cull_result(glide, area, mirrored)
    if result == DRAWN:
        glide.counts.triangles_out += 1
        if rarely(not is_up_to_date(glide)):
            apply_state(glide)
    return result


@native
def draw_with_setup_unit(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> u32:
    area = (a.x - b.x) * (b.y - c.y) - (b.x - c.x) * (a.y - b.y)
    result = accept_triangle(glide, float_of(canonical_bits(area)), False)
    if result == DRAWN:
        set_up_triangle(glide, a, position(a), b, position(b), c, position(c))
    return result


@native
def draw_triangle(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> u32:
    if has_rule(glide, cards.DRIVER_RULE_SETUP_UNIT):
        return draw_with_setup_unit(glide, a, b, c)
    t = sort_corners(a, b, c)
    result = accept_triangle(glide, t.area, t.mirrored)
    if result == DRAWN:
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
