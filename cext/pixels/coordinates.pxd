# cython: infer_types=True
# A TMU's texture coordinates and raw level of detail at each pixel (chip reference, 7.4).
#
# Coordinates leave here in 256ths of a texel of level 0, clamped or mirrored already. The sampler wraps them.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

from pixels.batch cimport Batch, TmuLanes
from pixels.footprint cimport ONE_TEXEL, affine_footprint, footprint_lanes, tabulate_footprints
from pixels.iterators cimport Iterator64, iterator64, offset64, top_words
from pixels.pipeline cimport CLAMP, WRAP, Axis, Sampler
from pixels.reciprocal cimport LOG_BIAS, Reciprocal, invert_w, reciprocal_of
from pixels.triangle cimport START, STEP_X, STEP_Y, Parameter64, TmuParameters, parameter_at
from vector.lanes cimport (
    doubled_high_product, halved_difference, high_halves, low_halves, minimum, saturated_shift10, shifted_halves,
    signed16, signed32, splat_u16, splat_u32, spread_words, u16x8, u32x8, unsigned16, void_inline, void_noinline
)


cdef enum:
    # Far outside the LOD's range, yet safe to add to in 16 bits.
    LOD_BOUND = 16384


cdef inline int headroom(Axis axis) noexcept nogil:
    """A coordinate that wraps is computed 64 times too large, which puts its 256ths in the top half of a lane."""
    return 6 if axis.mode == WRAP else 0


cdef inline u16x8 in_256ths(u32x8 coordinate, Axis axis) noexcept nogil:
    if axis.mode == WRAP:
        return high_halves(coordinate)
    if axis.mode == CLAMP:
        return minimum(saturated_shift10(signed32(coordinate)), splat_u16(axis.limit))
    runs_backwards: u16x8 = unsigned16(signed16(high_halves(coordinate << (13 - axis.size_log2))) >> 15)
    return shifted_halves(coordinate, 10) ^ runs_backwards


cdef inline int64_t squared_length(const TmuParameters* parameters, int term) noexcept nogil:
    cdef int64_t s = <int64_t>parameters.s.terms[term] >> 14, t = <int64_t>parameters.t.terms[term] >> 14
    return s * s + t * t


cdef inline int32_t dosbox_lod(const Batch* batch, int tmu) noexcept nogil:
    """The part of that rule's LOD that is the same for the whole triangle, with the bias."""
    cdef const TmuParameters* parameters = &batch.triangle.parameters.tmus[tmu]
    cdef int64_t longer = max(squared_length(parameters, STEP_X), squared_length(parameters, STEP_Y))
    cdef int32_t doubled = 3072 - reciprocal_of(batch.reciprocal_table, longer >> 16).logarithm
    return ((doubled + (doubled < 0)) >> 1) + batch.pipeline.samplers[tmu].lod_bias


cdef inline uint16_t bounded(int32_t lod) noexcept nogil:
    return max(-LOD_BOUND, min(lod, <int32_t>LOD_BOUND))


cdef inline int32_t affine_lod(const Batch* batch, int tmu, int64_t w, int32_t log_w) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    if sampler.uses_footprint:
        return affine_footprint(&batch.triangle.parameters.tmus[tmu], w) - ONE_TEXEL + sampler.lod_bias + 2 * log_w
    return dosbox_lod(batch, tmu) + log_w


cdef inline void_inline map_linearly(Batch* batch, int tmu, int64_t w, Axis s_axis, Axis t_axis) noexcept nogil:
    """With one reciprocal for the whole triangle, s32(rcp · S >> 29) is the top word of another iterator."""
    cdef const TmuParameters* parameters = &batch.triangle.parameters.tmus[tmu]
    cdef TmuLanes* lanes = &batch.tmus[tmu]
    cdef Reciprocal reciprocal = reciprocal_of(batch.reciprocal_table, w)
    s = iterator64(&parameters.s, <uint64_t>reciprocal.value << (3 + headroom(s_axis)))
    t = iterator64(&parameters.t, <uint64_t>reciprocal.value << (3 + headroom(t_axis)))
    for i in range(batch.first, batch.count):
        s_lanes: u16x8 = in_256ths(top_words(&s, batch, i), s_axis)
        lanes.t[i] = in_256ths(top_words(&t, batch, i), t_axis)
        lanes.s[i] = s_lanes
    if batch.pipeline.samplers[tmu].lod_varies:
        lod = splat_u16(bounded(affine_lod(batch, tmu, w, reciprocal.logarithm)))
        for i in range(batch.first, batch.count):
            lanes.lod[i] = lod


# S or T times eight. The ramp includes the start value, and is high · 2**32 - deficit.
cdef struct Numerator:
    Iterator64 iterator
    u32x8 high
    u32x8 deficit


cdef inline Numerator numerator_of(const Parameter64* parameter, Axis axis) noexcept nogil:
    cdef Numerator numerator
    numerator.iterator = iterator64(parameter, 8 << headroom(axis))
    numerator.high = high_halves(numerator.iterator.ramp + <uint64_t>0xFFFFFFFF)
    numerator.deficit = splat_u32(0) - low_halves(numerator.iterator.ramp)
    return numerator


cdef inline u32x8 projected(const Numerator* numerator, const Batch* batch, Py_ssize_t chunk) noexcept nogil:
    """s32(rcp · S >> 29) in 32-bit lanes. With 8 S = high · 2**32 + 2 low, it is rcp · high + (rcp · low >> 31)."""
    cdef const Iterator64* iterator = &numerator.iterator
    offset = spread_words(offset64(iterator, batch, 2 * chunk), offset64(iterator, batch, 2 * chunk + 1))
    reciprocal: u32x8 = batch.reciprocal[chunk]
    low: u32x8 = halved_difference(offset.low, numerator.deficit)
    return doubled_high_product(reciprocal, low) + reciprocal * (offset.high + numerator.high)


cdef inline void_inline map_in_perspective(Batch* batch, int tmu, Axis s_axis, Axis t_axis) noexcept nogil:
    cdef const TmuParameters* parameters = &batch.triangle.parameters.tmus[tmu]
    cdef TmuLanes* lanes = &batch.tmus[tmu]
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef bint uses_dosbox = sampler.lod_varies and not sampler.uses_footprint
    s, t = numerator_of(&parameters.s, s_axis), numerator_of(&parameters.t, t_axis)
    base = splat_u16(bounded(dosbox_lod(batch, tmu)) + LOG_BIAS if uses_dosbox else 0)
    for i in range(batch.first, batch.count):
        s_lanes: u16x8 = in_256ths(projected(&s, batch, i), s_axis)
        lanes.t[i] = in_256ths(projected(&t, batch, i), t_axis)
        lanes.s[i] = s_lanes
        if uses_dosbox:
            lanes.lod[i] = base - batch.logarithm[i]
    if sampler.lod_varies and sampler.uses_footprint:
        tabulate_footprints(batch, tmu)
        base = splat_u16(sampler.lod_bias - ONE_TEXEL + 2 * LOG_BIAS)
        for i in range(batch.first, batch.count):
            lanes.lod[i] = footprint_lanes(batch, tmu, i) + base - batch.logarithm[i] - batch.logarithm[i]


cdef inline void_noinline map_with_any_w(Batch* batch, int tmu) noexcept nogil:
    """Map in perspective for a W that is negative, tiny or huge: the reciprocal then needs more than a 32-bit lane."""
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef TmuParameters parameters = batch.triangle.parameters.tmus[tmu]
    cdef TmuLanes* lanes = &batch.tmus[tmu]
    cdef int32_t base = sampler.lod_bias - ONE_TEXEL if sampler.uses_footprint else dosbox_lod(batch, tmu), x, y, lod
    cdef u32x8 s, t
    if sampler.uses_footprint:
        tabulate_footprints(batch, tmu)
    for i in range(batch.first, batch.count):
        footprints: u16x8 = footprint_lanes(batch, tmu, i) if sampler.uses_footprint else splat_u16(0)
        for lane in range(8):
            x, y = batch.quads[2 * i + (lane >> 2)].x + (lane & 3), batch.quads[2 * i + (lane >> 2)].y
            reciprocal = reciprocal_of(batch.reciprocal_table, parameter_at(&parameters.w, x, y))
            (<uint32_t*>&s)[lane] = parameter_at(&parameters.s, x, y) * reciprocal.value >> 29
            (<uint32_t*>&t)[lane] = parameter_at(&parameters.t, x, y) * reciprocal.value >> 29
            lod = base + footprints[lane] + reciprocal.logarithm * (1 + sampler.uses_footprint)
            (<uint16_t*>&lanes.lod[i])[lane] = bounded(lod)
        lanes.s[i] = in_256ths(s << headroom(sampler.s), sampler.s)
        lanes.t[i] = in_256ths(t << headroom(sampler.t), sampler.t)


cdef inline void_noinline zero_behind_eye(Batch* batch, int tmu) noexcept nogil:
    w = iterator64(&batch.triangle.parameters.tmus[tmu].w, 1)
    for i in range(batch.first, batch.count):
        ahead: u16x8 = ~unsigned16(signed16(high_halves(top_words(&w, batch, i))) >> 15)
        batch.tmus[tmu].s[i] &= ahead
        batch.tmus[tmu].t[i] &= ahead


cdef inline void_inline map_coordinates(Batch* batch, int tmu, Axis s_axis, Axis t_axis) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef const Parameter64* w = &batch.triangle.parameters.tmus[tmu].w
    cdef bint is_constant = not (w.terms[STEP_X] | w.terms[STEP_Y])
    if is_constant or not sampler.perspective:
        map_linearly(batch, tmu, w.terms[START] if sampler.perspective else <int64_t>1 << 32, s_axis, t_axis)
    elif invert_w(batch, w):
        map_in_perspective(batch, tmu, s_axis, t_axis)
        return
    else:
        map_with_any_w(batch, tmu)
    if sampler.zero_behind_eye and (not is_constant or <int64_t>w.terms[START] < 0):
        zero_behind_eye(batch, tmu)


cdef inline void_noinline map_texture(Batch* batch, int tmu) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    if sampler.s.mode != WRAP or sampler.t.mode != WRAP:
        map_coordinates(batch, tmu, sampler.s, sampler.t)
    else:
        map_coordinates(batch, tmu, Axis(WRAP, 0, 0), Axis(WRAP, 0, 0))
