# cython: infer_types=True
# Which pixels a triangle covers (chip reference, 5.3), and their way into a batch.

from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

from pixels.batch cimport Batch, Quad
from pixels.pipeline cimport Target
from pixels.triangle cimport Edges
from vector.lanes cimport (
    F32, I32, U16, ceiling, counting_f32, counting_u16, f32, i32, maximum, minimum, select, store, total, u16
)


cdef enum:
    SPAN_ROWS = 8


# The columns left ≤ x < right of eight rows.
cdef struct Spans:
    I32 left
    I32 right


cdef inline I32 snap(F32 x) noexcept nogil:
    return ceiling(x - 0.5)


cdef inline Spans find_spans(const Edges* edges, int32_t top, int32_t bottom) noexcept nogil:
    """The rows from `top` on. Those from `bottom` on are empty."""
    cdef Spans spans
    centre: F32 = counting_f32() + (<float>top + <float>0.5)
    below_first: F32 = centre - edges.y0
    long_side: F32 = below_first * edges.slope02 + edges.x0
    short_side: F32 = select(
        centre < edges.y1, below_first * edges.slope01 + edges.x0, (centre - edges.y1) * edges.slope12 + edges.x1
    )
    p: I32 = snap(long_side)
    q: I32 = snap(select(centre < <float>bottom, short_side, long_side))
    spans.left = minimum(p, q)
    spans.right = maximum(p, q)
    return spans


cdef inline uint32_t pixels_in(Spans spans) noexcept nogil:
    return total(spans.right - spans.left)


cdef inline uint32_t count_rows(const Edges* edges, int32_t top, int32_t bottom) noexcept nogil:
    """The pixels of rows that are counted but not drawn."""
    cdef uint32_t pixels = 0
    cdef int32_t y
    for y in range(top, bottom, 8):
        pixels += pixels_in(find_spans(edges, y, bottom))
    return pixels


cdef inline Spans clip_spans(Spans spans, const Target* target) noexcept nogil:
    spans.left = maximum(spans.left, i32(target.left))
    spans.right = maximum(minimum(spans.right, i32(target.right)), spans.left)
    return spans


cdef inline Quad quad_at(const Target* target, int32_t x, int32_t y, int32_t origin_x, int32_t origin_y) noexcept nogil:
    cdef Quad quad
    quad.x = x - origin_x
    quad.y = y - origin_y
    quad.word = (target.y_origin + target.y_direction * y) * target.stride + x
    quad.dither_phase = (y & 3) << 2 | x & 3
    return quad


cdef inline void write_quads(
    Batch* batch, Py_ssize_t at, Py_ssize_t count, Quad quad, int32_t skipped, int32_t width
) noexcept nogil:
    """A run of quads whose live pixels are the `width` after the first `skipped`."""
    # Quads go in twos, and at least two are written: the loop of a small triangle's row then never varies.
    cdef Py_ssize_t end = at + count
    column: U16 = counting_u16() - <uint16_t>skipped
    while True:
        store(<uint64_t*>batch.alive + at, column < <uint16_t>width)
        column += u16(8)
        for _ in range(2):
            batch.quads[at] = quad
            quad.x += 4
            quad.word += 4
            at += 1
        if at >= end:
            return


cdef inline void close_chunks(Batch* batch, Py_ssize_t quads) noexcept nogil:
    """End the batch at this many quads, with a dead copy of the last one if their number is odd."""
    batch.quads[quads] = batch.quads[quads - 1]
    (<uint64_t*>batch.alive)[quads] = 0
    batch.count = (quads + 1) >> 1
