# cython: infer_types=True
# A TMU's texture coordinates and raw level of detail at each pixel (chip reference, 7.4).
#
# Coordinates leave here in sixteenths of a texel of level 0. They are clamped already, and the sampler wraps them.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

from pixels.batch cimport Batch, TmuLanes
from pixels.iterators cimport Iterator64, iterator64, offset64, top_words
from pixels.pipeline cimport Sampler
from pixels.reciprocal cimport Reciprocal, invert_w, reciprocal_of
from pixels.triangle cimport START, STEP_X, STEP_Y, TmuParameters, Wide, wide_at
from vector.lanes cimport (
    U16, U32, apart, doubled_high_product, high_halves, high_halves_of_sum, low_halves, minimum, saturated_halves,
    signed16, signed32, specialised, spread32, spread64, u16, unsigned16
)


cdef enum:
    # Far outside the LOD's range, yet safe to add to in 16 bits.
    LOD_BOUND = 16384


cdef inline int headroom(bint clamps) noexcept nogil:
    """A coordinate that wraps is computed four times too large, which puts its sixteenths in the top half of a lane."""
    return 0 if clamps else 2


cdef inline U16 in_sixteenths(U32 coordinate, bint clamps, uint16_t limit) noexcept nogil:
    if clamps:
        return minimum(saturated_halves(signed32(coordinate) >> 14), u16(limit))
    return high_halves(coordinate)


cdef inline int64_t squared_length(const TmuParameters* parameters, int term) noexcept nogil:
    cdef int64_t s = <int64_t>parameters.s.terms[term] >> 14, t = <int64_t>parameters.t.terms[term] >> 14
    return s * s + t * t


cdef inline int32_t base_lod(
    const Batch* batch, const Sampler* sampler, const TmuParameters* parameters
) noexcept nogil:
    cdef int64_t longer = max(squared_length(parameters, STEP_X), squared_length(parameters, STEP_Y))
    cdef int32_t doubled = 3072 - reciprocal_of(batch.reciprocal_table, longer >> 16).logarithm
    return ((doubled + (doubled < 0)) >> 1) + sampler.lod_bias


cdef inline uint16_t bounded(int32_t lod) noexcept nogil:
    return max(-LOD_BOUND, min(lod, <int32_t>LOD_BOUND))


cdef inline specialised map_linearly(
    Batch* batch, int tmu, Reciprocal reciprocal, bint clamps_s, bint clamps_t
) noexcept nogil:
    """With one reciprocal for the whole triangle, s32(rcp · S >> 29) is the top word of another iterator."""
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef const TmuParameters* parameters = &batch.triangle.parameters.tmus[tmu]
    cdef TmuLanes* lanes = &batch.tmus[tmu]
    cdef uint16_t s_limit = sampler.s.limit, t_limit = sampler.t.limit
    s = iterator64(&parameters.s, <uint64_t>reciprocal.value << (3 + headroom(clamps_s)))
    t = iterator64(&parameters.t, <uint64_t>reciprocal.value << (3 + headroom(clamps_t)))
    for i in range(batch.first, batch.count):
        s_lanes: U16 = in_sixteenths(top_words(&s, batch, i), clamps_s, s_limit)
        lanes.t[i] = in_sixteenths(top_words(&t, batch, i), clamps_t, t_limit)
        lanes.s[i] = s_lanes
    if sampler.lod_varies:
        lod = u16(bounded(base_lod(batch, sampler, parameters) + reciprocal.logarithm))
        for i in range(batch.first, batch.count):
            lanes.lod[i] = lod


# S or T times four, as high · 2**32 + low with `low` signed.
cdef struct Numerator:
    Iterator64 high
    U32 low_ramp


cdef inline Numerator numerator_of(const Wide* parameter, bint clamps) noexcept nogil:
    cdef Numerator numerator
    cdef uint64_t factor = 4 << headroom(clamps)
    numerator.high = iterator64(parameter, factor)
    numerator.low_ramp = low_halves(numerator.high.ramp)
    numerator.high.ramp = numerator.high.ramp + <uint64_t>0x80000000
    return numerator


cdef inline U32 projected(const Numerator* numerator, const Batch* batch, Py_ssize_t chunk) noexcept nogil:
    """s32(rcp · S >> 29) without a 64-bit product: it is 2 · rcp · high + (rcp · low >> 31)."""
    cdef uint64_t first = offset64(&numerator.high, batch, 2 * chunk)
    cdef uint64_t second = offset64(&numerator.high, batch, 2 * chunk + 1)
    reciprocal: U32 = batch.reciprocal[chunk]
    high: U32 = high_halves_of_sum(spread64(first, second), numerator.high.ramp)
    low: U32 = spread32(first, second) + numerator.low_ramp
    return doubled_high_product(reciprocal, low) + (reciprocal + reciprocal) * high


cdef inline specialised map_in_perspective(Batch* batch, int tmu, bint clamps_s, bint clamps_t) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef const TmuParameters* parameters = &batch.triangle.parameters.tmus[tmu]
    cdef TmuLanes* lanes = &batch.tmus[tmu]
    cdef uint16_t s_limit = sampler.s.limit, t_limit = sampler.t.limit
    cdef bint lod_varies = sampler.lod_varies
    s, t = numerator_of(&parameters.s, clamps_s), numerator_of(&parameters.t, clamps_t)
    base = u16(bounded(base_lod(batch, sampler, parameters)) if lod_varies else 0)
    for i in range(batch.first, batch.count):
        s_lanes: U16 = in_sixteenths(projected(&s, batch, i), clamps_s, s_limit)
        lanes.t[i] = in_sixteenths(projected(&t, batch, i), clamps_t, t_limit)
        lanes.s[i] = s_lanes
        if lod_varies:
            lanes.lod[i] = base + batch.logarithm[i]


cdef inline apart map_with_any_w(Batch* batch, int tmu) noexcept nogil:
    """Perspective for a W that is negative, tiny or huge: the reciprocal then needs more than a 32-bit lane."""
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef TmuParameters parameters = batch.triangle.parameters.tmus[tmu]
    cdef TmuLanes* lanes = &batch.tmus[tmu]
    cdef int32_t base = base_lod(batch, sampler, &parameters), x, y
    cdef U32 s, t
    for i in range(batch.first, batch.count):
        for lane in range(8):
            x, y = batch.quads[2 * i + (lane >> 2)].x + (lane & 3), batch.quads[2 * i + (lane >> 2)].y
            reciprocal = reciprocal_of(batch.reciprocal_table, wide_at(&parameters.w, x, y))
            (<uint32_t*>&s)[lane] = wide_at(&parameters.s, x, y) * reciprocal.value >> 29
            (<uint32_t*>&t)[lane] = wide_at(&parameters.t, x, y) * reciprocal.value >> 29
            (<uint16_t*>&lanes.lod[i])[lane] = bounded(base + reciprocal.logarithm)
        lanes.s[i] = in_sixteenths(s << headroom(sampler.s.clamps), sampler.s.clamps, sampler.s.limit)
        lanes.t[i] = in_sixteenths(t << headroom(sampler.t.clamps), sampler.t.clamps, sampler.t.limit)


cdef inline apart zero_behind_eye(Batch* batch, int tmu) noexcept nogil:
    w = iterator64(&batch.triangle.parameters.tmus[tmu].w, 1)
    for i in range(batch.first, batch.count):
        ahead: U16 = ~unsigned16(signed16(high_halves(top_words(&w, batch, i))) >> 15)
        batch.tmus[tmu].s[i] &= ahead
        batch.tmus[tmu].t[i] &= ahead


cdef inline specialised map_coordinates(Batch* batch, int tmu, bint clamps_s, bint clamps_t) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef const Wide* w = &batch.triangle.parameters.tmus[tmu].w
    cdef bint is_constant = not (w.terms[STEP_X] | w.terms[STEP_Y])
    if is_constant or not sampler.perspective:
        reciprocal = reciprocal_of(batch.reciprocal_table, w.terms[START] if sampler.perspective else <int64_t>1 << 32)
        map_linearly(batch, tmu, reciprocal, clamps_s, clamps_t)
    elif invert_w(batch, w):
        map_in_perspective(batch, tmu, clamps_s, clamps_t)
        return
    else:
        map_with_any_w(batch, tmu)
    if sampler.zero_behind_eye and (not is_constant or <int64_t>w.terms[START] < 0):
        zero_behind_eye(batch, tmu)


cdef inline apart map_texture(Batch* batch, int tmu) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    if sampler.s.clamps or sampler.t.clamps:
        map_coordinates(batch, tmu, sampler.s.clamps, sampler.t.clamps)
    else:
        map_coordinates(batch, tmu, False, False)
