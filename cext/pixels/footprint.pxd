# cython: infer_types=True
# The level of detail under the mip rule `footprint` (chip reference, 7.4).
#
# Apart from W, a pixel's footprint along x depends only on its row, and that along y only on its column. So each is
# tabulated once for a triangle, and a pixel takes the larger of two entries.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t

from pixels.batch cimport TABLE_ORIGIN, Batch, FootprintTable
from pixels.triangle cimport START, STEP_X, STEP_Y, Parameter64, TmuParameters
from vector.lanes cimport (
    bits_of_floats, counting_f32, f32x8, high_halves, i16x8, load_i16, load_quads, maximum, minimum, signed16, spread16,
    store, u16x8, unsigned16
)


cdef enum:
    # The top 16 bits of the squared length of one texel at W = 1.
    ONE_TEXEL = 17280


cdef inline float cross(int64_t a, int64_t b, int64_t c, int64_t d) noexcept nogil:
    return <float>((<double>a * <double>b - <double>c * <double>d) * 8.673617379884035e-19)  # 2**-60


cdef inline float numerator(const Parameter64* coordinate, const Parameter64* w, int step, int term) noexcept nogil:
    return cross(coordinate.terms[step], w.terms[term], coordinate.terms[term], w.terms[step])


cdef inline int32_t affine_footprint(const TmuParameters* parameters, int64_t w) noexcept nogil:
    """The table entry of every pixel of a triangle whose W is constant."""
    cdef float longest = 0, s, t
    for step in range(<int>STEP_X, STEP_Y + 1):
        s, t = cross(parameters.s.terms[step], w, 0, 0), cross(parameters.t.terms[step], w, 0, 0)
        longest = max(longest, s * s + t * t)
    return (<uint32_t*>&longest)[0] >> 16


cdef inline void start_table(FootprintTable* table, const TmuParameters* p, int step, int other) noexcept nogil:
    """Make an empty table of the footprint along the axis of `step`. It varies along that of `other`."""
    table.s, table.s_slope = numerator(&p.s, &p.w, step, START), numerator(&p.s, &p.w, step, other)
    table.t, table.t_slope = numerator(&p.t, &p.w, step, START), numerator(&p.t, &p.w, step, other)
    table.first = table.end = TABLE_ORIGIN


cdef inline int32_t fill_table(FootprintTable* table, int32_t first, int32_t end) noexcept nogil:
    """Fill eight entries at a time. Returns where it stopped."""
    cdef float s_start = table.s, t_start = table.t, s_slope = table.s_slope, t_slope = table.t_slope
    position: f32x8 = counting_f32() + <float>first
    while first < end:
        s: f32x8 = position * s_slope + s_start
        t: f32x8 = position * t_slope + t_start
        store(table.entries + TABLE_ORIGIN + first, high_halves(bits_of_floats(s * s + t * t)))
        position = position + 8.0
        first += 8
    return first


cdef inline void cover_range(FootprintTable* table, int32_t first, int32_t end) noexcept nogil:
    if table.first == table.end:
        table.first = table.end = first
    elif first < table.first:
        fill_table(table, first, table.first)
        table.first = first
    table.end = fill_table(table, table.end, end)


cdef inline void tabulate_footprints(Batch* batch, int tmu) noexcept nogil:
    """Make both tables cover the quads that the triangle has just added."""
    cdef FootprintTable* rows = &batch.footprints[tmu][0]
    cdef FootprintTable* columns = &batch.footprints[tmu][1]
    if not batch.has_footprints[tmu]:
        batch.has_footprints[tmu] = True
        start_table(rows, &batch.triangle.parameters.tmus[tmu], STEP_X, STEP_Y)
        start_table(columns, &batch.triangle.parameters.tmus[tmu], STEP_Y, STEP_X)

    # A chunk's quads are eight halves, with each y in lane 0 or 4 and each x in the next.
    low: i16x8 = load_i16(batch.quads + 2 * batch.first)
    high: i16x8 = low
    for i in range(batch.first + 1, batch.count):
        low, high = minimum(low, load_i16(batch.quads + 2 * i)), maximum(high, load_i16(batch.quads + 2 * i))
    cover_range(rows, min(low[0], low[4]), max(high[0], high[4]) + 1)
    cover_range(columns, min(low[1], low[5]), max(high[1], high[5]) + 4)


cdef inline u16x8 footprint_lanes(const Batch* batch, int tmu, Py_ssize_t chunk) noexcept nogil:
    cdef const uint16_t* rows = &batch.footprints[tmu][0].entries[TABLE_ORIGIN]
    cdef const uint16_t* columns = &batch.footprints[tmu][1].entries[TABLE_ORIGIN]
    first, second = batch.quads[2 * chunk], batch.quads[2 * chunk + 1]
    along_x: u16x8 = spread16(rows[first.y], rows[second.y])
    along_y: u16x8 = load_quads(columns + first.x, columns + second.x)
    return unsigned16(maximum(signed16(along_x), signed16(along_y)))
