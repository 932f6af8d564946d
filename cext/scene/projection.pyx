# module: glide.scene.projection._projection
"""Transform, cull, clip, project and fan, with any number of attributes carried along (docs/reference/scene.md §4).

A corner is a row of floats: x, y and z in the space where the view is |x| <= z and |y| <= z, then its attributes.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

import numpy as np

cdef enum:
    X, Y, Z, FIRST_ATTRIBUTE

cdef enum:  # The planes, in the order in which they clip.
    NEAR, FAR, LEFT, RIGHT, TOP, BOTTOM, PLANES

cdef enum:
    SCREEN_X = 0  # Columns of a GrVertex.
    SCREEN_Y = 1
    OOW = 8
    VERTEX_COLUMNS = 15
    # Six planes give a triangle at most nine corners, but rounding can leave a sliver slightly concave.
    MAX_CORNERS = 16

cdef enum:  # These costs are in drawn pixels.
    TRIANGLE_COST = 32
    ROW_COST = 4

cdef float SNAP = 786432  # Near 3 * 2**18, floats are 1/16 apart.

cdef struct Channel:  # One column of an attribute, and where it goes.
    const float* values
    Py_ssize_t stride
    Py_ssize_t column
    bint perspective


cdef Py_ssize_t clip_polygon(
    const float* corners, const double* distances, Py_ssize_t count, Py_ssize_t width, float* kept, bint* is_new
) noexcept nogil:
    """Clip a polygon to where the distance is not negative. Returns how many corners were written to `kept`."""
    cdef Py_ssize_t here, there, inside, outside, k, total = 0
    cdef double t, start
    for here in range(count):
        there = here + 1 if here + 1 < count else 0
        if distances[here] >= 0 and total < MAX_CORNERS:
            memcpy(kept + total * width, corners + here * width, width * sizeof(float))
            is_new[total] = False
            total += 1
        # Interpolate from the inside end, so that the two faces on an edge get the same point.
        inside, outside = (here, there) if distances[here] > 0 else (there, here)
        if distances[inside] > 0 > distances[outside] and total < MAX_CORNERS:
            t = distances[inside] / (distances[inside] - distances[outside])
            for k in range(width):
                start = corners[inside * width + k]
                kept[total * width + k] = <float>(start + t * (corners[outside * width + k] - start))
            is_new[total] = True
            total += 1
    return total


cdef inline bint faces_away(const float* a, const float* b, const float* c, double handedness) noexcept nogil:
    cdef double ux = <double>b[X] - a[X], uy = <double>b[Y] - a[Y], uz = <double>b[Z] - a[Z]
    cdef double vx = <double>c[X] - a[X], vy = <double>c[Y] - a[Y], vz = <double>c[Z] - a[Z]
    return handedness * (a[X] * (uy * vz - uz * vy) + a[Y] * (uz * vx - ux * vz) + a[Z] * (ux * vy - uy * vx)) > 0


cdef inline float snap(double coordinate) noexcept nogil:
    cdef float shifted = <float>coordinate + SNAP
    return shifted - SNAP


@cython.final
cdef class Projector:
    """Projects meshes onto the screen, one at a time."""

    cdef float near, far
    cdef double half_width, half_height
    cdef const float[::1] blank
    cdef list arrays  # This keeps alive the arrays that the channels point into.
    cdef uint8_t[::1] channel_memory
    cdef Channel* channels
    cdef Py_ssize_t channel_count

    cdef float[:, ::1] points
    cdef uint8_t[::1] outside  # For each point, a bit for each plane that it is outside of.
    cdef int32_t[::1] emitted  # For each point, its row in `vertices`, or -1.
    cdef float[:, ::1] polygons  # The clipper alternates between these two buffers.

    cdef float[:, ::1] vertices
    cdef int32_t[:, ::1] fans
    cdef int32_t[::1] sources  # For each row of `fans`, the triangle that it is a piece of.
    cdef Py_ssize_t vertex_count, fan_count

    def __init__(self, float near, float far, double width, double height, const float[::1] blank):
        if blank.shape[0] < VERTEX_COLUMNS:
            raise ValueError("the blank vertex is shorter than a GrVertex")
        self.near, self.far = near, far
        self.half_width, self.half_height = width / 2, height / 2
        self.blank = blank
        self.channel_memory = np.empty(blank.shape[0] * sizeof(Channel), np.uint8)
        self.channels = <Channel*>&self.channel_memory[0]
        self.polygons = np.empty((2, MAX_CORNERS * (FIRST_ATTRIBUTE + blank.shape[0])), np.float32)

    def run(
        self,
        const float[:, ::1] positions,
        const int32_t[:, ::1] triangles,
        const double[:, ::1] matrix,
        double handedness,
        list attributes,
    ):
        """Returns the vertices, their triangles and the source of each. See `View.project_side`."""
        cdef Py_ssize_t count = positions.shape[0], crossing
        if positions.shape[1] != 3 or triangles.shape[1] != 3 or matrix.shape[0] != 3 or matrix.shape[1] != 4:
            raise ValueError("positions and triangles must have three columns, and the matrix must be 3x4")
        self.find_channels(attributes, count)
        self.points = np.empty((count, 3), np.float32)
        self.outside = np.empty(count, np.uint8)
        self.emitted = np.empty(count, np.int32)
        with nogil:
            self.transform(positions, matrix)
            crossing = self.count_crossing(triangles)
        if crossing < 0:
            raise ValueError("a triangle names a vertex that does not exist")

        self.vertices = vertices = np.empty((count + MAX_CORNERS * crossing, self.blank.shape[0]), np.float32)
        self.fans = fans = np.empty((triangles.shape[0] + MAX_CORNERS * crossing, 3), np.int32)
        self.sources = sources = np.empty(self.fans.shape[0], np.int32)
        self.vertex_count = self.fan_count = 0
        with nogil:
            self.emit_triangles(triangles, handedness)
        return vertices[:self.vertex_count], fans[:self.fan_count], sources[:self.fan_count]

    cdef find_channels(self, list attributes, Py_ssize_t count):
        cdef const float[:, ::1] values
        cdef Py_ssize_t k, column
        cdef bint perspective
        self.arrays = attributes
        self.channel_count = 0
        for values, column, perspective in attributes:
            if values.shape[0] != count:
                raise ValueError(f"an attribute has {values.shape[0]} rows for {count} positions")
            if column < 0 or max(column, self.channel_count) + values.shape[1] > self.blank.shape[0]:
                raise ValueError("an attribute does not fit in the vertex")
            for k in range(values.shape[1] if count else 0):
                self.channels[self.channel_count] = Channel(&values[0, k], values.shape[1], column + k, perspective)
                self.channel_count += 1

    cdef void transform(self, const float[:, ::1] positions, const double[:, ::1] matrix) noexcept nogil:
        cdef Py_ssize_t i, axis
        cdef double[3][4] m
        cdef float[3] p
        cdef float near = self.near, far = self.far
        memcpy(m, &matrix[0, 0], sizeof(m))
        for i in range(positions.shape[0]):
            for axis in range(3):
                p[axis] = <float>(
                    m[axis][X] * positions[i, X] + m[axis][Y] * positions[i, Y] + m[axis][Z] * positions[i, Z]
                    + m[axis][3]
                )
                self.points[i, axis] = p[axis]
            self.emitted[i] = -1
            # Each test is written so that a NaN is outside.
            self.outside[i] = (
                (not p[Z] >= near) << NEAR | (not p[Z] <= far) << FAR
                | (not p[X] >= -p[Z]) << LEFT | (not p[X] <= p[Z]) << RIGHT
                | (not p[Y] >= -p[Z]) << TOP | (not p[Y] <= p[Z]) << BOTTOM
            )

    cdef Py_ssize_t count_crossing(self, const int32_t[:, ::1] triangles) noexcept nogil:
        """How many triangles need clipping, or -1 if an index is out of range."""
        cdef Py_ssize_t i, total = 0
        cdef size_t a, b, c, count = self.points.shape[0]
        for i in range(triangles.shape[0]):
            a, b, c = triangles[i, 0], triangles[i, 1], triangles[i, 2]
            if max(a, b, c) >= count:
                return -1
            if self.outside[a] | self.outside[b] | self.outside[c]:
                total += not self.outside[a] & self.outside[b] & self.outside[c]
        return total

    cdef void emit_triangles(self, const int32_t[:, ::1] triangles, double handedness) noexcept nogil:
        cdef Py_ssize_t i, a, b, c
        if not triangles.shape[0]:
            return
        cdef const uint8_t* outside = &self.outside[0]
        cdef const float* points = &self.points[0, 0]
        cdef int32_t* fan
        for i in range(triangles.shape[0]):
            a, b, c = triangles[i, 0], triangles[i, 1], triangles[i, 2]
            if outside[a] & outside[b] & outside[c]:
                continue
            if faces_away(points + 3 * a, points + 3 * b, points + 3 * c, handedness):
                continue
            if outside[a] | outside[b] | outside[c]:
                self.emit_clipped(&triangles[i, 0], i)
                continue
            fan = &self.fans[self.fan_count, 0]
            fan[0], fan[1], fan[2] = self.shared_vertex(a), self.shared_vertex(b), self.shared_vertex(c)
            self.sources[self.fan_count] = i
            self.fan_count += 1

    cdef inline int32_t shared_vertex(self, Py_ssize_t point) noexcept nogil:
        """A point that needs no clipping is projected once, however many triangles use it."""
        if self.emitted[point] < 0:
            self.gather(point, &self.polygons[0, 0])
            self.emitted[point] = self.emit_vertex(&self.polygons[0, 0])
        return self.emitted[point]

    cdef void emit_clipped(self, const int32_t* triangle, Py_ssize_t source) noexcept nogil:
        cdef Py_ssize_t k, count = 3, width = FIRST_ATTRIBUTE + self.channel_count
        cdef float* corners = &self.polygons[0, 0]
        cdef float* spare = &self.polygons[1, 0]
        cdef double[MAX_CORNERS] distances
        cdef bint[MAX_CORNERS] is_new
        cdef int plane
        for k in range(3):
            self.gather(triangle[k], corners + k * width)
        for plane in range(PLANES):
            for k in range(count):
                distances[k] = self.distance(corners + k * width, plane)
            count = clip_polygon(corners, distances, count, width, spare, is_new)
            corners, spare = spare, corners
            for k in range(count):
                if is_new[k]:
                    corners[k * width + Z] = self.depth_on(corners + k * width, plane)
        if count < 3:
            return
        cdef Py_ssize_t first = self.vertex_count
        for k in range(count):
            self.emit_vertex(corners + k * width)
        for k in range(1, count - 1):
            self.fans[self.fan_count, 0] = first
            self.fans[self.fan_count, 1] = first + k
            self.fans[self.fan_count, 2] = first + k + 1
            self.sources[self.fan_count] = source
            self.fan_count += 1

    cdef inline float depth_on(self, const float* corner, int plane) noexcept nogil:
        """The z at which a corner would lie on a plane."""
        if plane == NEAR:
            return self.near
        if plane == FAR:
            return self.far
        cdef float across = corner[X] if plane <= RIGHT else corner[Y]
        return -across if plane == LEFT or plane == TOP else across

    cdef inline double distance(self, const float* corner, int plane) noexcept nogil:
        cdef double beyond = <double>corner[Z] - self.depth_on(corner, plane)
        return -beyond if plane == FAR else beyond

    cdef inline void gather(self, Py_ssize_t point, float* corner) noexcept nogil:
        cdef Py_ssize_t k
        cdef const Channel* channels = self.channels
        memcpy(corner, &self.points[point, 0], 3 * sizeof(float))
        for k in range(self.channel_count):
            corner[FIRST_ATTRIBUTE + k] = channels[k].values[point * channels[k].stride]

    cdef inline Py_ssize_t emit_vertex(self, const float* corner) noexcept nogil:
        cdef float* vertex = &self.vertices[self.vertex_count, 0]
        cdef float value, w = <float>1 / corner[Z]
        cdef Py_ssize_t k
        cdef const Channel* channels = self.channels
        memcpy(vertex, &self.blank[0], VERTEX_COLUMNS * sizeof(float))  # A constant size makes this a few moves.
        for k in range(VERTEX_COLUMNS, self.blank.shape[0]):
            vertex[k] = self.blank[k]
        vertex[SCREEN_X] = snap(self.half_width + self.half_width * corner[X] * w)
        vertex[SCREEN_Y] = snap(self.half_height + self.half_height * corner[Y] * w)
        vertex[OOW] = w
        for k in range(self.channel_count):
            value = corner[FIRST_ATTRIBUTE + k]
            vertex[channels[k].column] = value * w if channels[k].perspective else value
        self.vertex_count += 1
        return self.vertex_count - 1


def clip_triangles(const float[:, :, ::1] triangles, const double[:, ::1] planes):
    """Clip (triangle, corner, value) to where no plane has a negative dot product, and return the pieces."""
    cdef Py_ssize_t i, plane, k, column, count, total = 0, width = triangles.shape[2]
    if triangles.shape[1] != 3 or not width or planes.shape[1] != width:
        raise ValueError("triangles must have three corners, and planes as many values as a corner")
    cdef Py_ssize_t most = min(3 + planes.shape[0], MAX_CORNERS)
    result = np.empty((triangles.shape[0] * (most - 2), 3, width), np.float32)
    cdef float[:, :, ::1] pieces = result
    cdef float[:, ::1] polygons = np.empty((2, MAX_CORNERS * width), np.float32)
    cdef float* corners = &polygons[0, 0]
    cdef float* spare = &polygons[1, 0]
    cdef double[MAX_CORNERS] distances
    cdef bint[MAX_CORNERS] is_new
    with nogil:
        for i in range(triangles.shape[0]):
            memcpy(corners, &triangles[i, 0, 0], 3 * width * sizeof(float))
            count = 3
            for plane in range(planes.shape[0]):
                for k in range(count):
                    distances[k] = 0
                    for column in range(width):
                        distances[k] += planes[plane, column] * corners[k * width + column]
                count = clip_polygon(corners, distances, count, width, spare, is_new)
                corners, spare = spare, corners
            for k in range(1, min(count, most) - 1):
                memcpy(&pieces[total, 0, 0], corners, width * sizeof(float))
                memcpy(&pieces[total, 1, 0], corners + k * width, 2 * width * sizeof(float))
                total += 1
    return result[:total]


def drawing_cost(const float[:, :] vertices, const int32_t[:, :] triangles):
    """Estimate the cost of drawing projected triangles, in pixels. Even a sliver has a cost for each row."""
    cdef Py_ssize_t i
    cdef size_t a, b, c
    cdef float ux, uy, vx, vy
    cdef double total = 0
    if triangles.shape[1] != 3 or vertices.shape[1] <= SCREEN_Y:
        raise ValueError("triangles must have three corners, and vertices an x and a y")
    for i in range(triangles.shape[0]):
        a, b, c = triangles[i, 0], triangles[i, 1], triangles[i, 2]
        if max(a, b, c) >= <size_t>vertices.shape[0]:
            raise ValueError("a triangle names a vertex that does not exist")
        ux, uy = vertices[b, SCREEN_X] - vertices[a, SCREEN_X], vertices[b, SCREEN_Y] - vertices[a, SCREEN_Y]
        vx, vy = vertices[c, SCREEN_X] - vertices[a, SCREEN_X], vertices[c, SCREEN_Y] - vertices[a, SCREEN_Y]
        total += TRIANGLE_COST + ROW_COST * max(abs(uy), abs(vy)) + abs(ux * vy - uy * vx) / 2
    return total
