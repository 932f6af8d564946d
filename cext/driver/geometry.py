"""The structures of vertices, triangles and polygons, in window coordinates."""

from .c import Struct, array, array_ptr, bint, f32, i64, pointer, u32

# These are the results of culling a triangle.
EMPTY = 0
CULLED = 1
DRAWN = 2


class Point(Struct):
    x: f32
    y: f32


class Vertex(Struct):
    """A GrVertex. Its fields from `r` on are in the order of the port's slots."""

    x: f32
    y: f32
    z: f32
    values: array_ptr[f32] = array(12)


class SortedTriangle(Struct):
    """A triangle's corners from top to bottom, and the differences between them."""

    a: pointer[Vertex]
    b: pointer[Vertex]
    c: pointer[Vertex]
    x1: f32
    x2: f32
    y1: f32
    y2: f32
    area: f32
    mirrored: bint


class Polygon(Struct):
    vertices: array_ptr[Vertex]
    indices: array_ptr[u32]  # This is null for a plain list of vertices.
    count: i64


class ParameterList(Struct):
    """The values that primitives send to the chip. It is derived from the drawing state."""

    stale: bint
    slots: u32  # It has a bit for each slot that is sent.
    has_tmu_values: bint  # A TMU has values of its own, beyond TMU 0's S and T.
    sources: array_ptr[u32] = array(12)  # This is the index of each slot's value in a vertex.
