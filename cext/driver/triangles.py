"""Triangle setup (section 5.1): the path that every triangle of both versions takes."""

from .c import (
    ONE,
    TrianglePacket,
    address,
    bits_of,
    cast,
    declare,
    f32,
    f32x4,
    float_of,
    gather_lanes,
    gr,
    i32,
    i64,
    inline,
    lanes_of,
    load_lanes,
    native,
    pick,
    pointer,
    port,
    rarely,
    run_of,
    store_lanes,
    u32,
    void,
)
from .copies import canonical_bits
from .deferred import apply_state, is_up_to_date
from .parameters import restart
from .state import CULLED, DRAWN, EMPTY, Glide, Point, Sorted, Vertex


@native
def height_key(y_bits: u32) -> i32:
    """An integer in the order of y, with -0 below +0."""
    return y_bits ^ cast(u32, cast(i32, y_bits) >> 31) >> 1


@native
@inline
def sort_by_keys(
    a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex], key_a: i32, key_b: i32, key_c: i32
) -> Sorted:
    """The six rows of the specification's table, without a branch: the order of a mesh's corners is a coin toss."""
    a_above_b: i32 = key_a < key_b
    upper, lower = pick(a_above_b, a, b), pick(a_above_b, b, a)
    c_first: i32 = key_c <= min(key_a, key_b)
    c_last: i32 = cast(i64, key_c) + a_above_b > max(key_a, key_b)

    t = declare(Sorted)
    t.a = cast(pointer[Vertex], pick(c_first, c, upper))
    t.b = cast(pointer[Vertex], pick(c_first, upper, pick(c_last, lower, c)))
    t.c = cast(pointer[Vertex], pick(c_last, c, lower))
    t.mirrored = a_above_b ^ (c_first | c_last)
    t.x1, t.x2 = t.a.x - t.b.x, t.b.x - t.c.x
    t.y1, t.y2 = t.a.y - t.b.y, t.b.y - t.c.y
    t.area = t.x1 * t.y2 - t.x2 * t.y1
    return t


@native
@inline
def sort_corners(a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> Sorted:
    t = sort_by_keys(a, b, c, height_key(bits_of(a.y)), height_key(bits_of(b.y)), height_key(bits_of(c.y)))
    if rarely(t.area != t.area):
        key_a, key_b = height_key(canonical_bits(a.y)), height_key(canonical_bits(b.y))
        t = sort_by_keys(a, b, c, key_a, key_b, height_key(canonical_bits(c.y)))
        t.area = float_of(canonical_bits(t.area))
    return t


@native
@inline
def fate_of(glide: pointer[Glide], t: pointer[Sorted]) -> u32:
    if t.area == 0:
        return EMPTY
    negative = bits_of(t.area) >> 31 ^ t.mirrored
    return CULLED if glide.state.cull_mode == gr.CULL_MODE_POSITIVE - negative else DRAWN


@native
def position(vertex: pointer[Vertex]) -> Point:
    return Point(vertex.x, vertex.y)


@native
@inline
def submit(glide: pointer[Glide], packet: pointer[TrianglePacket], a: Point, b: Point, c: Point, sign: u32) -> void:
    packet.vertices[0], packet.vertices[1] = a.x, a.y
    packet.vertices[2], packet.vertices[3] = b.x, b.y
    packet.vertices[4], packet.vertices[5] = c.x, c.y
    packet.command = sign
    glide.triangles += 1
    glide.port.triangle(glide.port, packet)


@native
def draw_corners(glide: pointer[Glide], a: Point, b: Point, c: Point, sign: f32) -> void:
    """Draw with whatever the iterators hold."""
    glide.bare_packet.slots = 0
    submit(glide, address(glide.bare_packet), a, b, c, canonical_bits(sign))


@native
@inline
def find_gradients(
    packet: pointer[TrianglePacket], first: u32, t: pointer[Sorted], a: f32x4, b: f32x4, c: f32x4
) -> void:
    """Four slots at once. Those outside the parameter list may come to anything."""
    k = ONE / t.area
    p1: f32x4 = a - b
    p2: f32x4 = b - c
    store_lanes(packet.start + first, a)
    store_lanes(packet.step_x + first, p1 * (t.y2 * k) - p2 * (t.y1 * k))
    store_lanes(packet.step_y + first, p2 * (t.x1 * k) - p1 * (t.x2 * k))


@native
@inline
def share_with_tmus(slots: run_of[f32]) -> void:
    w, s, t = slots[port.SLOT_W], slots[port.SLOT_S0], slots[port.SLOT_T0]
    store_lanes(slots + port.SLOT_W0, lanes_of(w, s, t, w))


@native
@inline
def send_triangle(glide: pointer[Glide], t: pointer[Sorted]) -> void:
    packet = declare(TrianglePacket)
    packet.slots = glide.parameters.slots
    for first in range(0, port.SLOT_W0, 4):
        a, b, c = load_lanes(t.a.values + first), load_lanes(t.b.values + first), load_lanes(t.c.values + first)
        find_gradients(address(packet), first, t, a, b, c)
    # Only the last four slots can take another's value, and mostly they all do.
    if glide.parameters.tmus_differ:
        at = glide.parameters.sources + port.SLOT_W0
        d, e, f = gather_lanes(t.a.values, at), gather_lanes(t.b.values, at), gather_lanes(t.c.values, at)
        find_gradients(address(packet), port.SLOT_W0, t, d, e, f)
    elif packet.slots >> port.SLOT_W0:
        share_with_tmus(packet.start)
        share_with_tmus(packet.step_x)
        share_with_tmus(packet.step_y)
    submit(glide, address(packet), position(t.a), position(t.b), position(t.c), bits_of(t.area))


@native
def draw_triangle(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> u32:
    t = sort_corners(a, b, c)
    glide.counts.triangles_in += 1
    fate = fate_of(glide, address(t))
    if fate == DRAWN:
        glide.counts.triangles_out += 1
        if rarely(not is_up_to_date(glide)):
            apply_state(glide)
        send_triangle(glide, address(t))
    return fate


@native
def continue_plane(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> void:
    """Draw with the gradients of the triangle before (section 5.2)."""
    t = sort_corners(a, b, c)
    glide.counts.triangles_in += 1
    if t.area != 0:
        glide.counts.triangles_out += 1
        restart(glide, t.a)
        draw_corners(glide, position(t.a), position(t.b), position(t.c), t.area)


@native
def grDrawTriangle(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> void:
    draw_triangle(glide, a, b, c)
