# module: glide.scene.projection._projection
"""Transform, cull, clip, project and fan, with any number of attributes carried along (docs/reference/scene.md §4).

A corner is a row of floats: x, y and z in the space where the view is |x| <= z and |y| <= z, then its attributes.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

import numpy as np

cdef object empty = np.empty, ndarray = np.ndarray, FLOAT32 = np.dtype(np.float32), INT32 = np.dtype(np.int32)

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
    MAX_COLUMNS = 48
    CUBE_FACES = 6
    MAX_PIECES = 5  # Four planes cut a triangle to a fan of at most this many.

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
    cdef float[VERTEX_COLUMNS] blank
    cdef Channel[MAX_COLUMNS] channels
    cdef Py_ssize_t channel_count, columns
    cdef float[2][MAX_CORNERS * (FIRST_ATTRIBUTE + MAX_COLUMNS)] polygons  # The clipper alternates between these.

    # These three share one allocation, which is kept from each mesh to the next.
    cdef float* points
    cdef int32_t* emitted  # For each point, its row in `vertices`, or -1.
    cdef uint8_t* outside  # For each point, a bit for each plane that it is outside of.
    cdef Py_ssize_t point_count, capacity

    cdef float* vertices
    cdef int32_t* fans
    cdef int32_t* sources  # For each triangle of `fans`, the triangle that it is a piece of.
    cdef Py_ssize_t vertex_count, fan_count

    def __init__(self, float near, float far, double width, double height, const float[::1] blank):
        if blank.shape[0] != VERTEX_COLUMNS:
            raise ValueError("the blank vertex is not a GrVertex")
        self.near, self.far = near, far
        self.half_width, self.half_height = width / 2, height / 2
        memcpy(self.blank, &blank[0], sizeof(self.blank))

    def __dealloc__(self):
        free(self.points)

    def run(
        self,
        const float[:, ::1] positions,
        const int32_t[:, ::1] triangles,
        const double[:, ::1] matrix,
        double handedness,
        dict attributes,
    ):
        """Returns the vertices, their triangles and the source of each. See `View.project_side`."""
        cdef Py_ssize_t count = positions.shape[0], crossing
        if positions.shape[1] != 3 or triangles.shape[1] != 3 or matrix.shape[0] != 3 or matrix.shape[1] != 4:
            raise ValueError("positions and triangles must have three columns, and the matrix must be 3x4")
        self.find_channels(attributes, count)
        self.reserve(count)
        self.transform(positions, matrix)
        crossing = self.count_crossing(triangles)
        if crossing < 0:
            raise ValueError("a triangle names a vertex that does not exist")

        # The results share one array, since making an array costs as much as projecting a small mesh.
        cdef Py_ssize_t floats = (count + MAX_CORNERS * crossing) * self.columns
        cdef Py_ssize_t most = triangles.shape[0] + MAX_CORNERS * crossing
        memory = empty(floats + 4 * most + 1, INT32)
        cdef int32_t[::1] words = memory
        self.vertices, self.fans, self.sources = <float*>&words[0], &words[floats], &words[floats + 3 * most]
        self.vertex_count = self.fan_count = 0
        self.emit_triangles(triangles, handedness)
        return (
            ndarray((self.vertex_count, self.columns), FLOAT32, memory),
            ndarray((self.fan_count, 3), INT32, memory, 4 * floats),
            ndarray(self.fan_count, INT32, memory, 4 * (floats + 3 * most)),
        )

    cdef reserve(self, Py_ssize_t count):
        if count > self.capacity:
            free(self.points)
            self.capacity = 0
            self.points = <float*>malloc(count * (3 * sizeof(float) + sizeof(int32_t) + sizeof(uint8_t)))
            if not self.points:
                raise MemoryError
            self.capacity = count
            self.emitted = <int32_t*>(self.points + 3 * count)
            self.outside = <uint8_t*>(self.emitted + count)
        self.point_count = count

    cdef find_channels(self, dict attributes, Py_ssize_t count):
        cdef const float[:, ::1] values
        cdef Py_ssize_t k, column
        cdef bint perspective
        self.channel_count, self.columns = 0, VERTEX_COLUMNS
        for slot, values in attributes.items():
            column, perspective = slot[0], slot[1]
            if values.shape[0] != count:
                raise ValueError(f"an attribute has {values.shape[0]} rows for {count} positions")
            if column < 0 or max(column, self.channel_count) + values.shape[1] > MAX_COLUMNS:
                raise ValueError("an attribute does not fit in the vertex")
            self.columns = max(self.columns, column + values.shape[1])
            for k in range(values.shape[1] if count else 0):
                self.channels[self.channel_count] = Channel(&values[0, k], values.shape[1], column + k, perspective)
                self.channel_count += 1

    cdef void transform(self, const float[:, ::1] positions, const double[:, ::1] matrix) noexcept nogil:
        cdef Py_ssize_t i, axis
        cdef double[3][4] m
        cdef float[3] p
        cdef float near = self.near, far = self.far
        cdef float* points = self.points
        cdef int32_t* emitted = self.emitted
        cdef uint8_t* outside = self.outside
        memcpy(m, &matrix[0, 0], sizeof(m))
        for i in range(positions.shape[0]):
            for axis in range(3):
                p[axis] = <float>(
                    m[axis][X] * positions[i, X] + m[axis][Y] * positions[i, Y] + m[axis][Z] * positions[i, Z]
                    + m[axis][3]
                )
                points[3 * i + axis] = p[axis]
            emitted[i] = -1
            # Each test is written so that a NaN is outside.
            outside[i] = (
                (not p[Z] >= near) << NEAR | (not p[Z] <= far) << FAR
                | (not p[X] >= -p[Z]) << LEFT | (not p[X] <= p[Z]) << RIGHT
                | (not p[Y] >= -p[Z]) << TOP | (not p[Y] <= p[Z]) << BOTTOM
            )

    cdef Py_ssize_t count_crossing(self, const int32_t[:, ::1] triangles) noexcept nogil:
        """How many triangles need clipping, or -1 if an index is out of range."""
        cdef Py_ssize_t i, total = 0
        cdef size_t a, b, c, count = self.point_count
        for i in range(triangles.shape[0]):
            a, b, c = triangles[i, 0], triangles[i, 1], triangles[i, 2]
            if max(a, b, c) >= count:
                return -1
            if self.outside[a] | self.outside[b] | self.outside[c]:
                total += not self.outside[a] & self.outside[b] & self.outside[c]
        return total

    cdef void emit_triangles(self, const int32_t[:, ::1] triangles, double handedness) noexcept nogil:
        cdef Py_ssize_t i, a, b, c
        cdef const uint8_t* outside = self.outside
        cdef const float* points = self.points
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
            fan = self.fans + 3 * self.fan_count
            fan[0], fan[1], fan[2] = self.shared_vertex(a), self.shared_vertex(b), self.shared_vertex(c)
            self.sources[self.fan_count] = i
            self.fan_count += 1

    cdef inline int32_t shared_vertex(self, Py_ssize_t point) noexcept nogil:
        """A point that needs no clipping is projected once, however many triangles use it."""
        if self.emitted[point] < 0:
            self.gather(point, self.polygons[0])
            self.emitted[point] = self.emit_vertex(self.polygons[0])
        return self.emitted[point]

    cdef void emit_clipped(self, const int32_t* triangle, Py_ssize_t source) noexcept nogil:
        cdef Py_ssize_t k, count = 3, width = FIRST_ATTRIBUTE + self.channel_count
        cdef float* corners = self.polygons[0]
        cdef float* spare = self.polygons[1]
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
            self.fans[3 * self.fan_count] = first
            self.fans[3 * self.fan_count + 1] = first + k
            self.fans[3 * self.fan_count + 2] = first + k + 1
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
        memcpy(corner, self.points + 3 * point, 3 * sizeof(float))
        for k in range(self.channel_count):
            corner[FIRST_ATTRIBUTE + k] = channels[k].values[point * channels[k].stride]

    cdef inline Py_ssize_t emit_vertex(self, const float* corner) noexcept nogil:
        cdef float* vertex = self.vertices + self.columns * self.vertex_count
        cdef float value, w = <float>1 / corner[Z]
        cdef Py_ssize_t k
        cdef const Channel* channels = self.channels
        memcpy(vertex, self.blank, VERTEX_COLUMNS * sizeof(float))  # A constant size makes this a few moves.
        for k in range(VERTEX_COLUMNS, self.columns):
            vertex[k] = 0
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


def drawing_cost(const float[:, ::1] vertices, const int32_t[:, ::1] triangles):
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


cdef inline int cube_face(const float* vector) noexcept nogil:
    """The face at which a vector points, in OpenGL's order. A tie goes to the earlier face."""
    cdef int face, best = 0
    cdef float reach, farthest = vector[0]
    for face in range(1, CUBE_FACES):
        reach = -vector[face >> 1] if face & 1 else vector[face >> 1]
        if reach > farthest:
            best, farthest = face, reach
    return best


def clip_by_cube_face(
    const float[:, :, ::1] triangles, Py_ssize_t column, const double[:, :, ::1] planes, bint keep_unclipped
):
    """Sort (triangle, corner, value) by the cube face at which the vector in three values from `column` points.

    A triangle that sees several faces is clipped by each face's four `planes`. The last value of each corner becomes
    the number of its face. With `keep_unclipped`, those triangles follow once more, whole, with the number 6.
    """
    cdef Py_ssize_t i, k, plane, count, mixed = 0, total = 0, width = triangles.shape[2]
    if triangles.shape[1] != 3 or not 0 <= column <= width - 3 or width > MAX_COLUMNS:
        raise ValueError("triangles must have three corners, each with a vector")
    if planes.shape[0] != CUBE_FACES or planes.shape[1] != 4 or planes.shape[2] != 3:
        raise ValueError("each face has four planes")
    cdef uint8_t[::1] faces = np.empty(triangles.shape[0], np.uint8)
    cdef int face
    for i in range(triangles.shape[0]):
        face = cube_face(&triangles[i, 0, column])
        if face != cube_face(&triangles[i, 1, column]) or face != cube_face(&triangles[i, 2, column]):
            face = CUBE_FACES
            mixed += 1
        faces[i] = face

    result = np.empty((triangles.shape[0] + CUBE_FACES * MAX_PIECES * mixed, 3, width), np.float32)
    cdef float[:, :, ::1] pieces = result
    cdef float[2][MAX_CORNERS * MAX_COLUMNS] polygons
    cdef float* corners
    cdef float* spare
    cdef const float* vector
    cdef double[MAX_CORNERS] distances
    cdef bint[MAX_CORNERS] is_new
    cdef Py_ssize_t first
    for face in range(CUBE_FACES + keep_unclipped):
        first = total
        for i in range(triangles.shape[0]):
            if faces[i] == face:
                memcpy(&pieces[total, 0, 0], &triangles[i, 0, 0], 3 * width * sizeof(float))
                total += 1
        for i in range(triangles.shape[0] if face < CUBE_FACES else 0):
            if faces[i] != CUBE_FACES:
                continue
            corners, spare, count = polygons[0], polygons[1], 3
            memcpy(corners, &triangles[i, 0, 0], 3 * width * sizeof(float))
            for plane in range(4):
                for k in range(count):
                    vector = corners + k * width + column
                    distances[k] = (
                        planes[face, plane, X] * vector[X] + planes[face, plane, Y] * vector[Y]
                        + planes[face, plane, Z] * vector[Z]
                    )
                count = clip_polygon(corners, distances, count, width, spare, is_new)
                corners, spare = spare, corners
            for k in range(1, min(count, MAX_PIECES + 2) - 1):
                memcpy(&pieces[total, 0, 0], corners, width * sizeof(float))
                memcpy(&pieces[total, 1, 0], corners + k * width, 2 * width * sizeof(float))
                total += 1
        for i in range(first, total):
            pieces[i, 0, width - 1] = pieces[i, 1, width - 1] = pieces[i, 2, width - 1] = face
    return result[:total]
