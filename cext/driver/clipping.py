"""The helpers that clip against the float clip window (section 7)."""

from .antialias import grAADrawTriangle
from .arguments import Blob
from .c import NULL, address, array_ptr, bint, cast, declare, f32, i32, libc, native, pointer, port, sizeof, void
from .geometry import Polygon, Vertex
from .polygons import draw_aa_fan, draw_fan, polygon_from_list
from .state import Glide
from .status import reject
from .triangles import draw_triangle


@native
def coordinate_of(vertex: pointer[Vertex], in_y: bint) -> f32:
    return vertex.y if in_y else vertex.x


@native
def is_inside(vertex: pointer[Vertex], in_y: bint, limit: f32, below: bint) -> bint:
    return coordinate_of(vertex, in_y) < limit if below else coordinate_of(vertex, in_y) > limit


@native
def crossing(s: pointer[Vertex], e: pointer[Vertex], in_y: bint, limit: f32) -> Vertex:
    t = (limit - coordinate_of(s, in_y)) / (coordinate_of(e, in_y) - coordinate_of(s, in_y))
    vertex = declare(Vertex)
    vertex.x = s.x + t * (e.x - s.x) if in_y else limit
    vertex.y = limit if in_y else s.y + t * (e.y - s.y)
    vertex.z = 0
    for slot in range(port.SLOT_COUNT):
        vertex.values[slot] = s.values[slot] + t * (e.values[slot] - s.values[slot])
    return vertex


@native
def clip_to_edge(glide: pointer[Glide], polygon: Polygon, in_y: bint, limit: f32, below: bint) -> Polygon:
    """Returns a new polygon, whose vertices the caller must free."""
    # In the worst case every second vertex is cut off, and two crossings replace it.
    capacity = max(polygon.count + (polygon.count >> 1), 1)
    kept = Polygon(cast(array_ptr[Vertex], libc.malloc(capacity * sizeof(Vertex))), NULL, 0)
    if kept.vertices == NULL:
        reject(glide, "there is no memory to clip the polygon")
        return kept
    for i in range(polygon.count):
        s, e = address(polygon.vertices[(i if i else polygon.count) - 1]), address(polygon.vertices[i])
        if is_inside(s, in_y, limit, below) != is_inside(e, in_y, limit, below):
            kept.vertices[kept.count] = crossing(s, e, in_y, limit)
            kept.count += 1
        if is_inside(e, in_y, limit, below):
            kept.vertices[kept.count] = polygon.vertices[i]
            kept.count += 1
    return kept


@native
def clip_further(glide: pointer[Glide], polygon: Polygon, in_y: bint, limit: f32, below: bint) -> Polygon:
    kept = clip_to_edge(glide, polygon, in_y, limit, below)
    libc.free(polygon.vertices)
    return kept


@native
def draw_clipped(glide: pointer[Glide], polygon: Polygon, antialiased: bint) -> void:
    polygon = clip_to_edge(glide, polygon, False, glide.state.clip_high.x, True)
    polygon = clip_further(glide, polygon, True, glide.state.clip_high.y, True)
    polygon = clip_further(glide, polygon, False, glide.state.clip_low.x, False)
    polygon = clip_further(glide, polygon, True, glide.state.clip_low.y, False)
    to_sixteenths: f32 = 524288
    for i in range(polygon.count):
        polygon.vertices[i].x = polygon.vertices[i].x + to_sixteenths - to_sixteenths
        polygon.vertices[i].y = polygon.vertices[i].y + to_sixteenths - to_sixteenths
    if antialiased:
        draw_aa_fan(glide, polygon)
    else:
        draw_fan(glide, polygon)
    libc.free(polygon.vertices)


@native
def is_in_window(glide: pointer[Glide], vertex: pointer[Vertex]) -> bint:
    low, high = glide.state.clip_low, glide.state.clip_high
    return low.x <= vertex.x < high.x and low.y <= vertex.y < high.y


@native
def draw_if_outside(
    glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex], antialiased: bint
) -> bint:
    if is_in_window(glide, a) and is_in_window(glide, b) and is_in_window(glide, c):
        return False
    libc.memcpy(glide.corners, a, sizeof(Vertex))
    libc.memcpy(glide.corners + 1, b, sizeof(Vertex))
    libc.memcpy(glide.corners + 2, c, sizeof(Vertex))
    corners = glide.corners  # Cython's struct constructor would copy an array, so give it a pointer.
    draw_clipped(glide, Polygon(corners, NULL, 3), antialiased)
    return True


@native
def guDrawTriangleWithClip(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> void:
    if not draw_if_outside(glide, a, b, c, False):
        draw_triangle(glide, a, b, c)


@native
def guAADrawTriangleWithClip(glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex]) -> void:
    if not draw_if_outside(glide, a, b, c, True):
        grAADrawTriangle(glide, a, b, c, True, True, True)


@native
def guDrawPolygonVertexListWithClip(glide: pointer[Glide], count: i32, vertices: Blob) -> void:
    draw_clipped(glide, polygon_from_list(glide, count, vertices), False)
