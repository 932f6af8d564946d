# cython: infer_types=True
# Which pixels a triangle covers (chip reference, 5.3), and the quads that carry them into a batch.

from libc.stdint cimport int16_t, int32_t, uint16_t, uint32_t, uint64_t

from pixels.batch cimport PHASE_SHIFT, Batch
from pixels.pipeline cimport Target
from pixels.triangle cimport LONG_EDGE, LOWER_EDGE, UPPER_EDGE, Edges
from vector.lanes cimport (
    alternating, ceiling, counting_f32, counting_u16, counting_u32, f32x4, f32x8, few_lanes_of, first_lanes_of_quads,
    four_floats, i16x8, interleaved, joined, lane_of, maximum, minimum, select, signed16, splat_i16, store,
    store_interleaved, swapped_quads, total, u16x8, u32x8, unsigned16
)


cdef enum:
    SPAN_ROWS = 8
    FEW_ROWS = 4


# The columns left ≤ x < right of eight rows.
cdef struct Spans:
    i16x8 left
    i16x8 right


# A triangle's origin.
cdef struct Point:
    int32_t x
    int32_t y


cdef inline f32x8 edge_at(const Edges* edges, int edge, f32x8 y) noexcept nogil:
    return (y - lane_of(edges.y, edge)) * edges.slope[edge] + lane_of(edges.x, edge)


cdef inline i16x8 snap(f32x8 x) noexcept nogil:
    return ceiling(x - 0.5)


cdef inline Spans spans_between(i16x8 p, i16x8 q, int32_t rows) noexcept nogil:
    return Spans(minimum(p, q), select(signed16(counting_u16()) < <int16_t>rows, maximum(p, q), minimum(p, q)))


cdef inline Spans find_spans(const Edges* edges, int32_t top, int32_t bottom) noexcept nogil:
    """Find the spans of eight rows from `top` on. Those from `bottom` on are empty."""
    y: f32x8 = counting_f32() + (<float>top + <float>0.5)
    upper: f32x8 = edge_at(edges, UPPER_EDGE, y)
    short_edge: f32x8 = select(y < lane_of(edges.y, LOWER_EDGE), upper, edge_at(edges, LOWER_EDGE, y))
    return spans_between(snap(edge_at(edges, LONG_EDGE, y)), snap(short_edge), bottom - top)


cdef inline f32x4 edge_at_few(const Edges* edges, int edge, f32x4 y) noexcept nogil:
    return (y - few_lanes_of(edges.y, edge)) * edges.slope[edge] + few_lanes_of(edges.x, edge)


cdef inline Spans find_few_spans(const Edges* edges, int32_t top, int32_t bottom) noexcept nogil:
    """Do the same with half the work, for at most FEW_ROWS rows. Both ends of a span then fit in one vector."""
    y: f32x4 = four_floats(0.5, 1.5, 2.5, 3.5) + <float>top
    upper: f32x4 = edge_at_few(edges, UPPER_EDGE, y)
    short_edge: f32x4 = select(y < few_lanes_of(edges.y, LOWER_EDGE), upper, edge_at_few(edges, LOWER_EDGE, y))
    ends: i16x8 = snap(joined(edge_at_few(edges, LONG_EDGE, y), short_edge))
    return spans_between(ends, swapped_quads(ends), bottom - top)


cdef inline u16x8 widths_of(Spans spans) noexcept nogil:
    return unsigned16(spans.right - spans.left)


cdef inline uint32_t count_rows(const Edges* edges, int32_t top, int32_t bottom) noexcept nogil:
    """The pixels of rows that are counted but not drawn."""
    cdef uint32_t pixels = 0
    while top < bottom:
        pixels += total(widths_of(find_spans(edges, top, bottom)))
        top += SPAN_ROWS
    return pixels


cdef inline Spans clip_spans(Spans spans, const Target* target) noexcept nogil:
    spans.left = maximum(spans.left, splat_i16(target.left))
    spans.right = maximum(minimum(spans.right, splat_i16(target.right)), spans.left)
    return spans


cdef inline uint32_t start_of_row(const Target* target, int32_t y) noexcept nogil:
    return (target.y_origin + target.y_direction * y) * target.stride


cdef inline uint64_t quad_at(const Target* target, Point origin, int32_t x, int32_t y) noexcept nogil:
    """Returns the bits of a Quad as one word."""
    cdef uint32_t position = <uint32_t>(x - origin.x) << 16 | (y - origin.y) & 0xFFFF
    cdef uint32_t place = <uint32_t>(x << 2 | y & 3) << PHASE_SHIFT | 2 * (start_of_row(target, y) + x)
    return <uint64_t>place << 32 | position


cdef inline void write_quads(Batch* batch, Py_ssize_t at, Py_ssize_t count, u32x8 first, int16_t width) noexcept nogil:
    """Write `count` quads side by side, of which `width` pixels are alive. `first` is the first one four times over."""
    # Quads go four at a time, and at least four are written: the loop of a small triangle's row then never varies.
    cdef Py_ssize_t end = at + count
    step: u32x8 = alternating(4 << 16, 4 * 2)
    quads: u32x8 = first + step * (counting_u32() >> 1)
    remaining: i16x8 = splat_i16(width)
    while True:
        store(batch.quads + at, quads)
        store(<uint64_t*>batch.alive + at, signed16(counting_u16()) < remaining)
        store(<uint64_t*>batch.alive + at + 2, signed16(counting_u16() + 8) < remaining)
        at += 4
        if at >= end:
            return
        quads = quads + step * 4
        remaining = remaining - 16


cdef inline void write_row(
    Batch* batch, Py_ssize_t at, Py_ssize_t count, const Target* target, Point origin, int32_t x, int32_t y,
    int32_t right,
) noexcept nogil:
    """Write `count` quads side by side from x on, whose pixels are alive up to before `right`."""
    write_quads(batch, at, count, alternating(quad_at(target, origin, x, y)), right - x)


cdef inline void skip_pixels(Batch* batch, Py_ssize_t quad, int32_t count) noexcept nogil:
    (<uint64_t*>batch.alive)[quad] &= ~<uint64_t>0 << 16 * count


cdef inline void store_first_quads(
    void* quads, const Target* target, Point origin, Spans spans, int32_t top
) noexcept nogil:
    x: u16x8 = unsigned16(spans.left)
    y: u16x8 = counting_u16() + <uint16_t>top
    cdef uint32_t row_bytes = 2 * target.y_direction * target.stride
    phases: u16x8 = (x << 2 | y & 3) << (PHASE_SHIFT - 16)
    places: u32x8 = interleaved(x + x, phases) + counting_u32() * row_bytes + 2 * start_of_row(target, top)
    store_interleaved(quads, interleaved(y - <uint16_t>origin.y, x - <uint16_t>origin.x), places)


cdef inline Py_ssize_t write_rows(
    Batch* batch, Py_ssize_t at, const Target* target, Point origin, Spans spans, int32_t top, int32_t rows
) noexcept nogil:
    """Write the quads of up to eight rows from place `at` on. Returns the place after them."""
    cdef uint64_t firsts[SPAN_ROWS]
    cdef uint16_t widths[SPAN_ROWS]
    store_first_quads(firsts, target, origin, spans, top)
    store(widths, widths_of(spans))
    for row in range(rows):
        count = (widths[row] + 3) >> 2
        write_quads(batch, at, count, alternating(firsts[row]), widths[row])
        at += count
    return at


cdef inline void write_column(
    Batch* batch, Py_ssize_t at, const Target* target, Point origin, Spans spans, int32_t top
) noexcept nogil:
    """Write one quad for each of eight rows, which is all that most small triangles need."""
    store_first_quads(batch.quads + at, target, origin, spans, top)
    for half in range(2):
        masks = first_lanes_of_quads(widths_of(spans), half)
        store(<uint64_t*>batch.alive + at + 4 * half, masks.first)
        store(<uint64_t*>batch.alive + at + 4 * half + 2, masks.second)
