"""Glide 2's polygons (sections 5.2 and 6.3). Each is a fan of triangles around its first vertex."""

from .antialias import draw_edge_fringe
from .arguments import Blob
from .c import NULL, address, array_ptr, cards, cast, i32, i64, lengths, native, pointer, sizeof, u32, void
from .card import has_rule
from .geometry import DRAWN, EMPTY, Polygon, Vertex
from .state import Glide
from .status import check_blob_size, ignore
from .triangles import continue_plane, draw_triangle


@native
def polygon_from_list(glide: pointer[Glide], count: i32, vertices: Blob) -> Polygon:
    """The polygon has no vertices if the call is refused."""
    is_complete = check_blob_size(glide, vertices, lengths.array_bytes(count, sizeof(Vertex)))
    return Polygon(cast(array_ptr[Vertex], vertices.data), NULL, count if is_complete else 0)


@native
def polygon_from_indices(glide: pointer[Glide], count: i32, indices: Blob, vertices: Blob) -> Polygon:
    polygon = Polygon(cast(array_ptr[Vertex], vertices.data), cast(array_ptr[u32], indices.data), 0)
    if count > 0 and check_blob_size(glide, indices, lengths.array_bytes(count, 4)):
        needed = lengths.indexed_bytes(count, cast(array_ptr[i32], indices.data))
        if needed == 0:
            ignore(glide, "indices", "has a negative index")
        elif check_blob_size(glide, vertices, needed):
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
    if has_rule(glide, cards.DRIVER_RULE_SETUP_UNIT):
        draw_fan(glide, polygon)
        return
    result: u32 = EMPTY
    for i in range(2, polygon.count):
        if result == EMPTY:
            result = draw_triangle(glide, corner(polygon, 0), corner(polygon, i - 1), corner(polygon, i))
        elif result == DRAWN:
            continue_plane(glide, corner(polygon, 0), corner(polygon, i - 1), corner(polygon, i))


@native
def draw_aa_fan(glide: pointer[Glide], polygon: Polygon) -> void:
    for i in range(2, polygon.count):
        a, b, c = corner(polygon, 0), corner(polygon, i - 1), corner(polygon, i)
        if draw_triangle(glide, a, b, c) != DRAWN:
            continue
        # As in 3dfx's driver, a polygon of three vertices gets no fringe on its last edge.
        if i == 2:
            draw_edge_fringe(glide, a, b, c)
        elif i == polygon.count - 1:
            draw_edge_fringe(glide, c, a, b)
        draw_edge_fringe(glide, b, c, a)


@native
def grDrawPolygon(glide: pointer[Glide], count: i32, indices: Blob, vertices: Blob) -> void:
    draw_fan(glide, polygon_from_indices(glide, count, indices, vertices))


@native
def grDrawPolygonVertexList(glide: pointer[Glide], count: i32, vertices: Blob) -> void:
    draw_fan(glide, polygon_from_list(glide, count, vertices))


@native
def grDrawPlanarPolygon(glide: pointer[Glide], count: i32, indices: Blob, vertices: Blob) -> void:
    draw_planar_fan(glide, polygon_from_indices(glide, count, indices, vertices))


@native
def grDrawPlanarPolygonVertexList(glide: pointer[Glide], count: i32, vertices: Blob) -> void:
    draw_planar_fan(glide, polygon_from_list(glide, count, vertices))


@native
def grAADrawPolygon(glide: pointer[Glide], count: i32, indices: Blob, vertices: Blob) -> void:
    draw_aa_fan(glide, polygon_from_indices(glide, count, indices, vertices))


@native
def grAADrawPolygonVertexList(glide: pointer[Glide], count: i32, vertices: Blob) -> void:
    draw_aa_fan(glide, polygon_from_list(glide, count, vertices))
