# module: glide.scene.rendering.classic._lighting
"""Light at polygon corners (docs/reference/scene.md §1). geometry/lights.py describes the tables of lights."""

from libc.float cimport FLT_MIN
from libc.math cimport sqrtf
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

import numpy as np

cdef struct RadialLight:
    float[3] position
    float radius
    float[3] color
    float cutoff

cdef struct PhotometricLight:
    float[3] position
    float[3] direction
    float[3] color
    float range, cone_edge, cone_slope, is_directional


cdef inline float dot(const float* a, const float* b) noexcept nogil:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


cdef inline float truncate(float x) noexcept nogil:
    """Keep seven fraction bits, as the source's tables of square roots do (§2)."""
    cdef uint32_t bits
    memcpy(&bits, &x, 4)
    bits &= 0xFFFF0000u
    memcpy(&x, &bits, 4)
    return x


def global_light(
    const float[:, ::1] normals, const float[::1] base, const float[::1] color, const float[::1] direction
):
    """`base`, plus `color` on the normals that face a light which travels along `direction`."""
    if normals.shape[1] != 3 or base.shape[0] != 3 or color.shape[0] != 3 or direction.shape[0] != 3:
        raise ValueError("normals, colours and directions have three values")
    result = np.empty((normals.shape[0], 3), np.float32)
    cdef float[:, ::1] light = result
    cdef Py_ssize_t i, k
    cdef float facing
    for i in range(normals.shape[0]):
        facing = -dot(&direction[0], &normals[i, 0])
        facing = facing if facing > 0 else 0
        for k in range(3):
            light[i, k] = base[k] + color[k] * facing
    return result


cdef void add_radial(
    const RadialLight* light, const float* place, const float* positions, const float* normals, Py_ssize_t count,
    float* total
) noexcept nogil:
    """`place` is the light's position in the space of the vertices."""
    cdef float r = light.radius, two = 2
    cdef float numerator = (two * r + r * r + r) / <float>256, reach = light.cutoff * light.cutoff
    cdef float[3] away
    cdef float squared, root, distance, reciprocal, cosine, share
    cdef Py_ssize_t i, k
    for i in range(count):
        for k in range(3):
            away[k] = positions[3 * i + k] - place[k]
        squared = dot(away, away)
        if not (FLT_MIN <= squared <= reach):
            continue
        root = sqrtf(truncate(squared))
        distance, reciprocal = truncate(root), truncate(<float>1 / root)
        for k in range(3):
            away[k] *= reciprocal
        cosine = -dot(away, normals + 3 * i)
        if cosine > 0:
            share = numerator / (two * distance + squared + distance) * cosine
            for k in range(3):
                total[3 * i + k] += light.color[k] * share


def radial_light(
    const float[:, ::1] lights,
    const float[:, :, ::1] positions,
    const float[:, :, ::1] normals,
    const float[:, ::1] matrix,
    const float[:, ::1] origins,
    const float[::1] radii,
):
    """The sum of the lights that each instance admits, as (instance, vertex, RGB). The instances share `matrix`."""
    cdef Py_ssize_t n, number, k, instances = positions.shape[0], count = positions.shape[1]
    if lights.shape[1] * sizeof(float) != sizeof(RadialLight) or matrix.shape[0] != 3 or matrix.shape[1] != 3:
        raise ValueError("the table of lights or the matrix has the wrong shape")
    if normals.shape[1] != count or not instances == normals.shape[0] == origins.shape[0] == radii.shape[0]:
        raise ValueError("each vertex needs a normal, and each instance an origin and a radius")
    if positions.shape[2] != 3 or normals.shape[2] != 3 or origins.shape[1] != 3:
        raise ValueError("a vector has three values")
    result = np.zeros((instances, count, 3), np.float32)
    cdef float[:, :, ::1] total = result
    cdef const RadialLight* light
    cdef float[3] offset, place
    with nogil:
        for n in range(instances if count else 0):
            for number in range(lights.shape[0]):
                light = <const RadialLight*>&lights[number, 0]
                for k in range(3):
                    offset[k] = light.position[k] - origins[n, k]
                if not dot(offset, offset) - radii[n] * radii[n] <= light.radius * light.radius:
                    continue
                for k in range(3):
                    place[k] = matrix[0, k] * offset[0] + matrix[1, k] * offset[1] + matrix[2, k] * offset[2]
                add_radial(light, place, &positions[n, 0, 0], &normals[n, 0, 0], count, &total[n, 0, 0])
    return result


cdef inline float irradiance(const PhotometricLight* light, const float* position, const float* normal) noexcept nogil:
    """The share of a light's colour that falls on a point, by the formulas of KHR_lights_punctual."""
    cdef float[3] away
    cdef Py_ssize_t k
    if light.is_directional:
        return -dot(light.direction, normal)
    for k in range(3):
        away[k] = position[k] - light.position[k]
    cdef float squared = dot(away, away)
    cdef float nearness = squared / (light.range * light.range)
    if not (squared >= FLT_MIN and nearness < 1):
        return 0
    cdef float distance = sqrtf(squared)
    cdef float cone = min(max((dot(away, light.direction) / distance - light.cone_edge) * light.cone_slope, 0), 1)
    return -dot(away, normal) / distance * (1 - nearness * nearness) * cone * cone / squared


def photometric_light(const float[:, ::1] lights, const float[:, ::1] positions, const float[:, ::1] normals):
    """The linear light at each vertex. Positions and unit normals are in the world."""
    cdef Py_ssize_t i, number, k
    if lights.shape[1] * sizeof(float) != sizeof(PhotometricLight):
        raise ValueError("the table of lights has the wrong shape")
    if positions.shape[1] != 3 or normals.shape[1] != 3 or normals.shape[0] != positions.shape[0]:
        raise ValueError("each vertex needs a position and a normal")
    result = np.zeros((positions.shape[0], 3), np.float32)
    cdef float[:, ::1] total = result
    cdef const PhotometricLight* light
    cdef float share
    with nogil:
        for number in range(lights.shape[0]):
            light = <const PhotometricLight*>&lights[number, 0]
            for i in range(positions.shape[0]):
                share = irradiance(light, &positions[i, 0], &normals[i, 0])
                for k in range(3 if share > 0 else 0):
                    total[i, k] = min(total[i, k] + light.color[k] * share, 1)
    return result


def tinted(const float[:, ::1] light, const float[:, ::1] tint):
    """Light that is clamped, and then multiplied by a tint in 256ths. `tint` has one row, or one for each vertex."""
    cdef Py_ssize_t i, k, step = tint.shape[0] > 1
    if light.shape[1] != 3 or tint.shape[1] != 3 or tint.shape[0] not in (1, light.shape[0]):
        raise ValueError("a tint has one colour, or one for each vertex")
    result = np.empty((light.shape[0], 3), np.float32)
    cdef float[:, ::1] colors = result
    for i in range(light.shape[0]):
        for k in range(3):
            colors[i, k] = min(max(light[i, k], <float>0), <float>255) * tint[i * step, k] / <float>256
    return result
