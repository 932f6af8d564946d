"""Sorts a triangle's corners, finds its gradients and sends it to the chip (section 5.1)."""

from .c import (
    ONE,
    TrianglePacket,
    address,
    array_ptr,
    bits_of,
    cast,
    declare,
    f32,
    f32x4,
    float_of,
    gather_lanes,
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
    store_lanes,
    u32,
    void,
)
from .floats import canonical_bits
from .geometry import Point, SortedTriangle, Vertex
from .state import Glide


@native
def height_key(y_bits: u32) -> i32:
    """Returns an integer that sorts as y does, with -0 below +0."""
    return y_bits ^ cast(u32, cast(i32, y_bits) >> 31) >> 1


@native
@inline
def sort_by_keys(
    a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex], key_a: i32, key_b: i32, key_c: i32
) -> SortedTriangle:
    """Follows the six rows of the specification's table. It has no branches, because they could not be predicted."""
    a_above_b: i32 = key_a < key_b
    upper, lower = pick(a_above_b, a, b), pick(a_above_b, b, a)
    c_first: i32 = key_c <= min(key_a, key_b)
    c_last: i32 = cast(i64, key_c) + a_above_b > max(key_a, key_b)

    t = declare(SortedTriangle)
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
def sort_corners(a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> SortedTriangle:
    t = sort_by_keys(a, b, c, height_key(bits_of(a.y)), height_key(bits_of(b.y)), height_key(bits_of(c.y)))
    if rarely(t.area != t.area):
        key_a, key_b = height_key(canonical_bits(a.y)), height_key(canonical_bits(b.y))
        t = sort_by_keys(a, b, c, key_a, key_b, height_key(canonical_bits(c.y)))
        t.area = float_of(canonical_bits(t.area))
    return t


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
    """Draws a triangle with the parameters that the chip already holds."""
    glide.positions_packet.slots = 0
    submit(glide, address(glide.positions_packet), a, b, c, canonical_bits(sign))


@native
@inline
def find_gradients(
    packet: pointer[TrianglePacket], first: u32, t: pointer[SortedTriangle], a: f32x4, b: f32x4, c: f32x4
) -> void:
    """Computes four slots at once. A slot outside the parameter list gets a value that nothing reads."""
    k = ONE / t.area
    p1: f32x4 = a - b
    p2: f32x4 = b - c
    store_lanes(packet.start + first, a)
    store_lanes(packet.step_x + first, p1 * (t.y2 * k) - p2 * (t.y1 * k))
    store_lanes(packet.step_y + first, p2 * (t.x1 * k) - p1 * (t.x2 * k))


@native
@inline
def share_with_tmus(slots: array_ptr[f32]) -> void:
    w, s, t = slots[port.SLOT_W], slots[port.SLOT_S0], slots[port.SLOT_T0]
    store_lanes(slots + port.SLOT_W0, lanes_of(w, s, t, w))


@native
@inline
def send_triangle(glide: pointer[Glide], t: pointer[SortedTriangle]) -> void:
    packet = declare(TrianglePacket)
    packet.slots = glide.parameters.slots
    for first in range(0, port.SLOT_W0, 4):
        a, b, c = load_lanes(t.a.values + first), load_lanes(t.b.values + first), load_lanes(t.c.values + first)
        find_gradients(address(packet), first, t, a, b, c)
    # Only the last four slots can share another slot's value, and usually all four do.
    if glide.parameters.has_tmu_values:
        at = glide.parameters.sources + port.SLOT_W0
        d, e, f = gather_lanes(t.a.values, at), gather_lanes(t.b.values, at), gather_lanes(t.c.values, at)
        find_gradients(address(packet), port.SLOT_W0, t, d, e, f)
    elif packet.slots >> port.SLOT_W0:
        share_with_tmus(packet.start)
        share_with_tmus(packet.step_x)
        share_with_tmus(packet.step_y)
    submit(glide, address(packet), position(t.a), position(t.b), position(t.c), bits_of(t.area))
