# module: glide.scene.assets._posing
"""Sampling a clip, and moving nodes and vertices by it (docs/reference/assets.md, "Animation").

A matrix is 3x4, by rows.
"""

from libc.math cimport NAN, acos, copysign, fabs, isnan, sin, sqrt
from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset

import numpy as np

cdef extern from *:
    """
    typedef float Row __attribute__((vector_size(16), aligned(4)));
    """
    # Four floats, which the compiler would not blend as one vector by itself.
    ctypedef float Row

# These agree with glide/scene/assets/rig.py.
cdef enum:
    NODE_VALUES = 10

cdef enum:
    STEP, LINEAR, SPHERICAL, CUBIC

cdef struct Channel:
    int32_t target
    int32_t width
    int32_t interpolation
    int32_t key_count
    int32_t first_time
    int32_t first_value

# Keys may overshoot without limit, and the drawing code needs finite numbers whose squares are finite too.
cdef const double MAX_COORDINATE = 1e15


cdef Py_ssize_t key_before(const float* times, Py_ssize_t count, double seconds) noexcept nogil:
    """The last key that is not later than `seconds`, or else the first."""
    cdef Py_ssize_t middle, low = 0, high = count
    while high - low > 1:
        middle = (low + high) // 2
        if times[middle] <= seconds:
            low = middle
        else:
            high = middle
    return low


cdef void blend_rotations(const float* a, const float* b, double t, double* out) noexcept nogil:
    """Turn at an even speed, the shorter way round."""
    cdef double cosine = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
    cdef double angle, of_a = 1 - t, of_b = t
    cdef int i
    if fabs(cosine) < 0.9995:
        angle = acos(fabs(cosine))
        of_a, of_b = sin(of_a * angle) / sin(angle), sin(of_b * angle) / sin(angle)
    for i in range(4):
        out[i] = of_a * a[i] + copysign(of_b, cosine) * b[i]


cdef void sample_channel(const Channel* channel, const float* keys, double seconds, double* out) noexcept nogil:
    cdef const float* times = keys + channel.first_time
    cdef Py_ssize_t i, width = channel.width, key = key_before(times, channel.key_count, seconds)
    cdef bint is_cubic = channel.interpolation == CUBIC
    cdef Py_ssize_t stride = 3 * width if is_cubic else width
    cdef const float* a = keys + channel.first_value + key * stride + (width if is_cubic else 0)
    if channel.interpolation == STEP or key == channel.key_count - 1 or seconds <= times[key]:
        for i in range(width):
            out[i] = a[i]
        return

    cdef const float* b = a + stride
    cdef double span = <double>times[key + 1] - times[key]
    cdef double t = (seconds - times[key]) / span
    if channel.interpolation == SPHERICAL:
        blend_rotations(a, b, t, out)
    elif is_cubic:
        for i in range(width):
            out[i] = (
                a[i] + t * t * (3 - 2 * t) * (<double>b[i] - a[i])
                + span * t * (1 - t) * ((1 - t) * a[i + width] - t * b[i - width])
            )
    else:
        for i in range(width):
            out[i] = a[i] + t * (<double>b[i] - a[i])


cdef bint fits(const Channel* channel, Py_ssize_t key_values, Py_ssize_t rig_values) noexcept nogil:
    cdef Py_ssize_t count = channel.key_count, width = channel.width
    return (
        min(channel.target, channel.first_time, channel.first_value) >= 0
        and min(count, width) > 0
        and (width == 4 or channel.interpolation != SPHERICAL)
        and channel.target + width <= rig_values
        and channel.first_time + count <= key_values
        and count * width <= (key_values - channel.first_value) // (3 if channel.interpolation == CUBIC else 1)
    )


def sample(const int32_t[:, ::1] channels, const float[::1] keys, double seconds, double[::1] values):
    """Overwrite the values that the channels animate. Before its first key and after its last, a channel holds."""
    cdef const Channel* channel
    cdef Py_ssize_t n
    if channels.shape[1] * sizeof(int32_t) != sizeof(Channel):
        raise ValueError("a channel has six fields")
    for n in range(channels.shape[0]):
        channel = <const Channel*>&channels[n, 0]
        if not fits(channel, keys.shape[0], values.shape[0]):
            raise ValueError("the clip does not belong to this rig")
        sample_channel(channel, &keys[0], seconds, &values[channel.target])


cdef void multiply(const double* a, const double* b, double* out) noexcept nogil:
    cdef int row, column
    for row in range(0, 12, 4):
        for column in range(4):
            out[row + column] = a[row] * b[column] + a[row + 1] * b[4 + column] + a[row + 2] * b[8 + column]
        out[row + 3] += a[row + 3]


cdef void compose(const double* values, double* out) noexcept nogil:
    """The matrix that scales, rotates and then translates. The quaternion may have any length."""
    cdef double x = values[3], y = values[4], z = values[5], w = values[6]
    cdef double square = x * x + y * y + z * z + w * w
    cdef double k = 2 / square if square else 0
    cdef double[9] rotation = [
        1 - k * (y * y + z * z), k * (x * y - z * w), k * (x * z + y * w),
        k * (x * y + z * w), 1 - k * (x * x + z * z), k * (y * z - x * w),
        k * (x * z - y * w), k * (y * z + x * w), 1 - k * (x * x + y * y),
    ]
    cdef int row, column
    for row in range(3):
        for column in range(3):
            out[4 * row + column] = rotation[3 * row + column] * values[7 + column]
        out[4 * row + 3] = values[row]


cdef bint are_matrices(const double[:, :, ::1] array, Py_ssize_t count) noexcept:
    return array.shape[0] == count and array.shape[1] == 3 and array.shape[2] == 4


def node_matrices(const int32_t[::1] parents, const double[:, :, ::1] matrices, const double[::1] values):
    """The matrix from each node's space to the model's."""
    cdef Py_ssize_t n, count = parents.shape[0]
    cdef double[12] composed
    cdef double[12] local
    if not are_matrices(matrices, count) or values.shape[0] < NODE_VALUES * count:
        raise ValueError("each node needs a matrix and its values")
    result = np.empty((count, 3, 4))
    cdef double[:, :, ::1] nodes = result
    for n in range(count):
        compose(&values[NODE_VALUES * n], composed)
        multiply(&matrices[n, 0, 0], composed, local)
        if parents[n] >= n:
            raise ValueError("a node must come after its parent")
        if parents[n] < 0:
            memcpy(&nodes[n, 0, 0], local, sizeof(local))
        else:
            multiply(&nodes[parents[n], 0, 0], local, &nodes[n, 0, 0])
    return result


def joint_matrices(const double[:, :, ::1] nodes, const int32_t[::1] joint_nodes, const double[:, :, ::1] offsets):
    cdef Py_ssize_t n, count = joint_nodes.shape[0]
    if not are_matrices(offsets, count) or not are_matrices(nodes, nodes.shape[0]):
        raise ValueError("each joint and each node needs a matrix")
    result = np.empty((count, 3, 4))
    cdef double[:, :, ::1] joints = result
    for n in range(count):
        if not 0 <= joint_nodes[n] < nodes.shape[0]:
            raise ValueError("a joint names a node that does not exist")
        multiply(&nodes[joint_nodes[n], 0, 0], &offsets[n, 0, 0], &joints[n, 0, 0])
    return result


cdef inline double dot(const double* a, const double* b) noexcept nogil:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


cdef inline void cross(const double* a, const double* b, double* out) noexcept nogil:
    out[0] = a[1] * b[2] - a[2] * b[1]
    out[1] = a[2] * b[0] - a[0] * b[2]
    out[2] = a[0] * b[1] - a[1] * b[0]


cdef inline void store_with_length(const double* vector, double signed_square, float* out) noexcept nogil:
    """The length is given as its square, with a sign that reverses the vector. A vector of no length becomes zero."""
    cdef double square = dot(vector, vector)
    cdef double factor = copysign(sqrt(fabs(signed_square) / square), signed_square) if square > 1e-200 else 0
    cdef int i
    for i in range(3):
        out[i] = <float>(vector[i] * factor)


cdef inline void transform_normal(const double* matrix, const double* normal, double square, float* out) noexcept nogil:
    # The cofactors are the inverse transpose times the determinant, and exist for a singular matrix too.
    cdef double[9] cofactors
    cross(matrix + 4, matrix + 8, cofactors)
    cross(matrix + 8, matrix, &cofactors[3])
    cross(matrix, matrix + 4, &cofactors[6])
    cdef double[3] turned = [dot(cofactors, normal), dot(&cofactors[3], normal), dot(&cofactors[6], normal)]
    store_with_length(turned, -square if dot(matrix, cofactors) < 0 else square, out)


cdef inline float limited(double coordinate) noexcept nogil:
    return <float>min(max(coordinate, -MAX_COORDINATE), MAX_COORDINATE)


def skin(
    const float[:, ::1] positions,
    const float[:, ::1] normals,
    const int32_t[:, ::1] joints,
    const float[:, ::1] weights,
    const float[:, :, ::1] morphs,
    const double[::1] amounts,
    const float[:, :, ::1] matrices,
):
    """Morph each vertex and move it by its joints. A normal keeps its length, but one of zero becomes NaN."""
    cdef Py_ssize_t n, k, i, count = positions.shape[0], influences = joints.shape[1], targets = amounts.shape[0]
    if not (
        count == normals.shape[0] == joints.shape[0] == weights.shape[0] == morphs.shape[0]
        and positions.shape[1] == normals.shape[1] == 3
        and weights.shape[1] == influences
        and morphs.shape[1] == targets
        and morphs.shape[2] == 6
        and matrices.shape[1] * matrices.shape[2] == 12
    ):
        raise ValueError("the arrays of the binding do not agree")
    result = np.empty((count, 3), np.float32), np.empty((count, 3), np.float32)
    cdef float[:, ::1] moved = result[0], turned = result[1]
    # Vertex animation has a target for each frame, of which only one or two count at a time.
    cdef const Py_ssize_t[::1] active = np.asarray(amounts).nonzero()[0]
    cdef double[6] vertex
    cdef double[12] matrix
    cdef Row[3] blended
    cdef const Row* joint
    cdef float weight
    cdef double square
    for n in range(count):
        for i in range(3):
            vertex[i], vertex[3 + i] = positions[n, i], normals[n, i]
        square = dot(&vertex[3], &vertex[3])
        for k in range(active.shape[0]):
            for i in range(6):
                vertex[i] += amounts[active[k]] * morphs[n, active[k], i]

        memset(blended, 0, sizeof(blended))
        for k in range(influences):
            weight = weights[n, k]
            if weight:
                if not 0 <= joints[n, k] < matrices.shape[0]:
                    raise ValueError("a vertex names a joint that does not exist")
                joint = <const Row*>&matrices[joints[n, k], 0, 0]
                for i in range(3):
                    blended[i] += weight * joint[i]
        for i in range(12):
            matrix[i] = (<float*>blended)[i]

        for i in range(3):
            moved[n, i] = limited(dot(&matrix[4 * i], vertex) + matrix[4 * i + 3])
        if square:
            transform_normal(matrix, &vertex[3], square, &turned[n, 0])
        else:
            turned[n, 0] = turned[n, 1] = turned[n, 2] = NAN
    return result


def fill_face_normals(const float[:, ::1] positions, const int32_t[:, ::1] triangles, float[:, ::1] normals):
    """Give each corner whose normal is NaN the normal of its face."""
    cdef Py_ssize_t n, corner, i
    cdef const int32_t* triangle
    cdef double[3] first, second, normal
    if not positions.shape[1] == triangles.shape[1] == normals.shape[1] == 3 or len(positions) != len(normals):
        raise ValueError("the arrays of the surface do not agree")
    for n in range(triangles.shape[0]):
        triangle = &triangles[n, 0]
        for corner in range(3):
            if not 0 <= triangle[corner] < positions.shape[0]:
                raise ValueError("a face names a vertex that does not exist")
        if not isnan(normals[triangle[0], 0] + normals[triangle[1], 0] + normals[triangle[2], 0]):
            continue
        for i in range(3):
            first[i] = positions[triangle[1], i] - positions[triangle[0], i]
            second[i] = positions[triangle[2], i] - positions[triangle[0], i]
        cross(first, second, normal)
        for corner in range(3):
            if isnan(normals[triangle[corner], 0]):
                store_with_length(normal, 1, &normals[triangle[corner], 0])
