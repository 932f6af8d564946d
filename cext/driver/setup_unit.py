"""The later cards' triangle setup unit (cards.md, section 4.1). It sends the chip the usual triangle packet."""

from .c import (
    FULL,
    address,
    bits_of,
    cards,
    cast,
    declare,
    f32,
    i32,
    inline,
    libc,
    libm,
    native,
    pointer,
    port,
    sizeof,
    u32,
    void,
)
from .card import has_rule
from .geometry import Point, Vertex
from .gradients import send_triangle, sort_corners
from .state import Glide


@native
@inline
def cut_to_sixteenths(coordinate: f32) -> f32:
    sixteen: f32 = 16
    scaled = coordinate * sixteen
    # A float32 of 2**23 or more has no fraction, and may not fit an integer.
    return cast(f32, cast(i32, scaled)) / sixteen if libm.fabsf(scaled) < 1 << 23 else coordinate


@native
@inline
def packed_channel(value: f32, fraction_bits: u32) -> f32:
    """Rounds to the nearest multiple of 2**-fraction_bits, and then down to a whole number."""
    limited: f32 = min(value, FULL) if value > 0 else 0
    return bits_of(limited + cast(f32, 1 << 23 - fraction_bits)) >> fraction_bits & 0xFF


@native
@inline
def load_corner(glide: pointer[Glide], corner: pointer[Vertex], vertex: pointer[Vertex], at: Point) -> void:
    libc.memcpy(corner.values, vertex.values, sizeof(corner.values))
    corner.x, corner.y = cut_to_sixteenths(at.x), cut_to_sixteenths(at.y)
    if glide.api == 2 and has_rule(glide, cards.DRIVER_RULE_PACKED_COLORS):
        corner.values[port.SLOT_R] = packed_channel(vertex.values[port.SLOT_R], 8)
        corner.values[port.SLOT_G] = packed_channel(vertex.values[port.SLOT_G], 8)
        corner.values[port.SLOT_B] = packed_channel(vertex.values[port.SLOT_B], 0)
        corner.values[port.SLOT_A] = packed_channel(vertex.values[port.SLOT_A], 8)


@native
def set_up_triangle(
    glide: pointer[Glide],
    a: pointer[Vertex],
    a_at: Point,
    b: pointer[Vertex],
    b_at: Point,
    c: pointer[Vertex],
    c_at: Point,
) -> void:
    """Draws a triangle that has the parameters of three vertices, at the three positions."""
    first = declare(Vertex)
    second = declare(Vertex)
    third = declare(Vertex)
    load_corner(glide, address(first), a, a_at)
    load_corner(glide, address(second), b, b_at)
    load_corner(glide, address(third), c, c_at)
    t = sort_corners(address(first), address(second), address(third))
    if t.area != 0:
        send_triangle(glide, address(t))
