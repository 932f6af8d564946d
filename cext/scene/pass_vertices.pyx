# module: glide.scene.rendering.baked._pass_vertices
"""The vertices of one pass of the baked path, from those of a projected surface (docs/reference/baked.md §2)."""

cimport cython
from libc.math cimport rint
from libc.stdint cimport int32_t

import numpy as np

cdef enum:  # The columns of a GrVertex.
    X, Y, Z, RED, GREEN, BLUE, OOZ, ALPHA, OOW, FIRST_TMU
    COLUMNS = FIRST_TMU + 6

cdef enum:
    S, T, W

cdef struct TmuMapping:  # How one TMU's coordinates are computed from a vertex.
    Py_ssize_t[3] columns
    double[3][3] matrix
    double[2] periods  # Of s and t, or 0 where the texture is clamped.
    bint has_own_w


cdef void write_coordinates(const TmuMapping* mapping, const float** corners, float* out) noexcept nogil:
    """Write s/w, t/w and 1/w for three corners, whose rows lie COLUMNS apart."""
    cdef double[3][3] stw
    cdef double shift, total, largest, scale = 1
    cdef Py_ssize_t corner, axis, k
    for corner in range(3):
        for axis in range(3):
            stw[corner][axis] = 0
            for k in range(3):
                stw[corner][axis] += mapping.matrix[axis][k] * corners[corner][mapping.columns[k]]

    # The card steps 1/w in fixed point, so its error in s grows with s: at 250 repeats a far floor is texels out.
    # Moving the triangle's coordinates toward 0 by whole repeats keeps that error small.
    total = stw[0][W] + stw[1][W] + stw[2][W]
    for axis in range(2):
        if mapping.periods[axis] > 0 and total > 0:
            shift = (stw[0][axis] + stw[1][axis] + stw[2][axis]) / total
            shift = mapping.periods[axis] * rint(shift / mapping.periods[axis])
            for corner in range(3):
                stw[corner][axis] -= shift * stw[corner][W]

    # The card's W has a limited range, and scaling s/w, t/w and 1/w alike changes no texel.
    largest = max(stw[0][W], stw[1][W], stw[2][W])
    if mapping.has_own_w and largest > 0:
        scale = 1 / largest
    for corner in range(3):
        for axis in range(3):
            out[corner * COLUMNS + axis] = <float>(scale * stw[corner][axis])


@cython.final
cdef class VertexBuilder:
    """Makes the vertices of one pass. `surface_pass` in surface_pass.py explains the arguments."""

    cdef float[3] color
    cdef Py_ssize_t[3] shades
    cdef bint is_shaded
    cdef Py_ssize_t opacity  # A column, or 0 for none.
    cdef float oow_scale, oow_offset
    cdef TmuMapping[2] mappings
    cdef Py_ssize_t tmu_count, last_column

    def __init__(self, color, shades, opacity, oow, mappings):
        if len(mappings) > 2:
            raise ValueError("there are two TMUs")
        columns = [OOW, opacity, *(shades or ())]
        self.color = color.tolist()
        self.opacity = opacity
        self.is_shaded = shades is not None
        self.shades = list(shades or (0, 0, 0))
        self.oow_scale, self.oow_offset = oow
        self.tmu_count = len(mappings)
        for tmu, (sources, matrix, periods, has_own_w) in enumerate(mappings):
            self.mappings[tmu].columns = sources
            self.mappings[tmu].matrix = matrix.tolist()
            self.mappings[tmu].periods = periods.tolist()
            self.mappings[tmu].has_own_w = has_own_w
            columns += sources
        if min(columns) < 0:
            raise ValueError("a column is negative")
        self.last_column = max(columns)

    def apply(self, const float[:, ::1] vertices, const int32_t[:, ::1] triangles):
        """Returns three new vertices for each triangle, and the triangles that they make."""
        cdef Py_ssize_t i, corner, tmu, count = triangles.shape[0]
        cdef const float* corners[3]
        if triangles.shape[1] != 3 or vertices.shape[1] <= self.last_column:
            raise ValueError("triangles must have three corners, and vertices every column that the pass reads")
        result = np.zeros((3 * count, COLUMNS), np.float32)
        cdef float[:, ::1] out = result
        for i in range(count):
            for corner in range(3):
                if not 0 <= triangles[i, corner] < vertices.shape[0]:
                    raise ValueError("a triangle names a vertex that does not exist")
                corners[corner] = &vertices[triangles[i, corner], 0]
                self.shade(corners[corner], &out[3 * i + corner, 0])
            for tmu in range(self.tmu_count):
                write_coordinates(&self.mappings[tmu], corners, &out[3 * i, FIRST_TMU + 3 * tmu])
        return result, np.arange(3 * count, dtype=np.int32).reshape(count, 3)

    cdef inline void shade(self, const float* vertex, float* out) noexcept nogil:
        cdef Py_ssize_t k
        out[X], out[Y] = vertex[X], vertex[Y]
        out[ALPHA] = 255 * vertex[self.opacity] if self.opacity else 255
        out[OOW] = vertex[OOW] * self.oow_scale + self.oow_offset
        for k in range(3):
            out[RED + k] = self.color[k] * vertex[self.shades[k]] if self.is_shaded else self.color[k]
