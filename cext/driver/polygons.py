"""Glide 2's polygons (sections 5.2 and 6.3), each a fan round its first vertex."""

from .antialias import fade_edge
from .c import NULL, address, cast, i32, i64, lengths, native, pointer, run_of, sizeof, u32, void
from .outcome import holds, ignore
from .state import DRAWN, EMPTY, Blob, Glide, Polygon, Vertex
from .triangles import continue_plane, draw_triangle


@native
def listed(glide: pointer[Glide], count: i32, vertices: Blob) -> Polygon:
    """It has no vertices if the call is refused."""
    whole = holds(glide, vertices, lengths.array_bytes(count, sizeof(Vertex)))
    return Polygon(cast(run_of[Vertex], vertices.data), NULL, count if whole else 0)


@native
def indexed(glide: pointer[Glide], count: i32, indices: Blob, vertices: Blob) -> Polygon:
    polygon = Polygon(cast(run_of[Vertex], vertices.data), cast(run_of[u32], indices.data), 0)
    if count > 0 and holds(glide, indices, lengths.array_bytes(count, 4)):
        needed = lengths.indexed_bytes(count, cast(run_of[i32], indices.data))
        if needed == 0:
            ignore(glide, "indices", "has a negative index")
        elif holds(glide, vertices, needed):
            polygon.count = count
    return polygon


@native
def corner(polygon: Polygon, i: i64) -> pointer[Vertex]:
    return address(polygon.vertices[i if polygon.indices == NULL else polygon.indices[i]])


@native
def draw_fan(glide: pointer[Glide], polygon: Polygon) -> void:
    for i in range(2, polygon.count):
        draw_triangle(glide, corner(polygon, 0), corner(polygon, i - 1), corner(polygon, i))


@native
def draw_planar_fan(glide: pointer[Glide], polygon: Polygon) -> void:
    fate: u32 = EMPTY
    for i in range(2, polygon.count):
        if fate == EMPTY:
            fate = draw_triangle(glide, corner(polygon, 0), corner(polygon, i - 1), corner(polygon, i))
        elif fate == DRAWN:
            continue_plane(glide, corner(polygon, 0), corner(polygon, i - 1), corner(polygon, i))


@native
def draw_smooth_fan(glide: pointer[Glide], polygon: Polygon) -> void:
    for i in range(2, polygon.count):
        a, b, c = corner(polygon, 0), corner(polygon, i - 1), corner(polygon, i)
        if draw_triangle(glide, a, b, c) != DRAWN:
            continue
        # As in 3dfx's driver, a polygon of three vertices goes without its last strip.
        if i == 2:
            fade_edge(glide, a, b, c)
        elif i == polygon.count - 1:
            fade_edge(glide, c, a, b)
        fade_edge(glide, b, c, a)


@native
def grDrawPolygon(glide: pointer[Glide], count: i32, indices: Blob, vertices: Blob) -> void:
    draw_fan(glide, indexed(glide, count, indices, vertices))


@native
def grDrawPolygonVertexList(glide: pointer[Glide], count: i32, vertices: Blob) -> void:
    draw_fan(glide, listed(glide, count, vertices))


@native
def grDrawPlanarPolygon(glide: pointer[Glide], count: i32, indices: Blob, vertices: Blob) -> void:
    draw_planar_fan(glide, indexed(glide, count, indices, vertices))


@native
def grDrawPlanarPolygonVertexList(glide: pointer[Glide], count: i32, vertices: Blob) -> void:
    draw_planar_fan(glide, listed(glide, count, vertices))


@native
def grAADrawPolygon(glide: pointer[Glide], count: i32, indices: Blob, vertices: Blob) -> void:
    draw_smooth_fan(glide, indexed(glide, count, indices, vertices))


@native
def grAADrawPolygonVertexList(glide: pointer[Glide], count: i32, vertices: Blob) -> void:
    draw_smooth_fan(glide, listed(glide, count, vertices))
