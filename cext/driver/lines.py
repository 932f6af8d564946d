"""Points and lines (sections 5.3 and 5.4; cards.md, section 4.2)."""

from .c import (
    HALF,
    ONE,
    SNAP_BIAS,
    TrianglePacket,
    address,
    bint,
    cards,
    cast,
    declare,
    f32,
    libm,
    native,
    pointer,
    port,
    sst,
    u32,
    void,
)
from .card import has_rule
from .deferred import apply_state
from .floats import canonical_bits
from .geometry import Point, Vertex
from .gradients import draw_corners, submit
from .parameter_list import restart
from .setup_unit import set_up_triangle
from .shadow_registers import send
from .state import Glide


@native
def offset_position(vertex: pointer[Vertex], x: f32, y: f32) -> Point:
    return Point(vertex.x + x, vertex.y + y)


@native
def set_up_pixel(glide: pointer[Glide], vertex: pointer[Vertex], x_12_4: u32, y_12_4: u32) -> void:
    sixteen: f32 = 16
    x, y = cast(f32, x_12_4 & 0xFFFF) / sixteen, cast(f32, y_12_4 & 0xFFFF) / sixteen
    set_up_triangle(glide, vertex, Point(x, y), vertex, Point(x + HALF, y), vertex, Point(x + HALF, y + HALF))


@native
def draw_pixel(glide: pointer[Glide], vertex: pointer[Vertex], x_12_4: u32, y_12_4: u32) -> void:
    """Draws a small triangle that starts at the pixel's centre and covers no other pixel."""
    glide.counts.points += 1
    if has_rule(glide, cards.DRIVER_RULE_SETUP_UNIT):
        set_up_pixel(glide, vertex, x_12_4, y_12_4)
        return
    send(glide, sst.VERTICES, x_12_4)
    send(glide, sst.VERTICES + 4, y_12_4)
    send(glide, sst.VERTICES + 8, x_12_4 + 8)
    send(glide, sst.VERTICES + 12, y_12_4)
    send(glide, sst.VERTICES + 16, x_12_4 + 8)
    send(glide, sst.VERTICES + 20, y_12_4 + 8)
    restart(glide, vertex)
    glide.triangles += 1
    send(glide, sst.TRIANGLE_CMD, 1)


@native
def pixel_center(coordinate: f32) -> u32:
    return (canonical_bits(coordinate + SNAP_BIAS if coordinate < SNAP_BIAS else coordinate) & ~15) + 8


@native
def grDrawPoint(glide: pointer[Glide], vertex: pointer[Vertex]) -> void:
    apply_state(glide)
    draw_pixel(glide, vertex, pixel_center(vertex.x), pixel_center(vertex.y))


@native
def line_packet(
    glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], scale: f32, wide: bint
) -> TrianglePacket:
    """Returns a packet whose parameters change along one axis only."""
    packet = declare(TrianglePacket)
    packet.slots = glide.parameters.slots
    for slot in range(port.SLOT_COUNT):
        source = glide.parameters.sources[slot]
        packet.start[slot] = a.values[source]
        step = (b.values[source] - a.values[source]) * scale
        packet.step_x[slot] = step if wide else 0
        packet.step_y[slot] = 0 if wide else step
    return packet


@native
def grDrawLine(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex]) -> void:
    apply_state(glide)
    glide.counts.lines += 1
    if canonical_bits(b.y - a.y) >> 31:
        a, b = b, a
    dx, dy = b.x - a.x, b.y - a.y
    if dx == 0 and dy == 0:
        return
    wide: bint = libm.fabsf(dx) >= dy
    x: f32 = 0 if wide else HALF
    y: f32 = HALF if wide else 0
    a_minus, a_plus = offset_position(a, -x, -y), offset_position(a, x, y)
    b_minus, b_plus = offset_position(b, -x, -y), offset_position(b, x, y)
    if has_rule(glide, cards.DRIVER_RULE_SETUP_UNIT):
        set_up_triangle(glide, b, b_minus, a, a_minus, b, b_plus)
        set_up_triangle(glide, a, a_minus, b, b_plus, a, a_plus)
        return
    packet = line_packet(glide, a, b, ONE / (dx if wide else dy), wide)
    sign = dx if wide else -ONE
    submit(glide, address(packet), a_minus, b_minus, b_plus, canonical_bits(sign))
    draw_corners(glide, a_minus, a_plus, b_plus, -sign)
