# cython: infer_types=True
# A TMU's texture coordinates and raw level of detail at each pixel (chip reference, 7.4).
#
# Coordinates leave here in sixteenths of a texel of level 0, already wrapped or clamped to the texture.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

from pixels.batch cimport Batch
from pixels.iterators cimport wide_lanes
from pixels.pipeline cimport LOD, S_SIXTEENTHS, T_SIXTEENTHS, Axis, Sampler, tmu_plane
from pixels.reciprocal cimport Reciprocal, look_up_reciprocals, normalize_w, reciprocal_of
from pixels.triangle cimport START, STEP_X, STEP_Y, TmuParameters, Wide, wide_at
from vector.lanes cimport (
    U16, U32, high_halves, high_product, low_halves, minimum, ramp64, saturated_halves, signed16, signed32, u16,
    unsigned16
)


cdef enum:
    # With this shift, s32(rcp · S >> 29) is the top word of a 64-bit product.
    PRODUCT_SHIFT = 3
    # Far outside the LOD's range, yet safe to add to in 16 bits.
    LOD_BOUND = 16384


cdef inline U16 onto_texture(U32 coordinate_14_18, Axis axis) noexcept nogil:
    if axis.clamps:
        return minimum(saturated_halves(signed32(coordinate_14_18) >> 14), u16(axis.limit))
    return high_halves(coordinate_14_18 << 2) & axis.limit


cdef inline Wide times(Wide parameter, uint64_t factor) noexcept nogil:
    for term in range(3):
        parameter.terms[term] *= factor
    return parameter


cdef inline int64_t squared_length(const TmuParameters* parameters, int term) noexcept nogil:
    cdef int64_t s = <int64_t>parameters.s.terms[term] >> 14, t = <int64_t>parameters.t.terms[term] >> 14
    return s * s + t * t


cdef inline int32_t base_lod(const Batch* batch, const Sampler* sampler, const TmuParameters* parameters) noexcept nogil:
    if not sampler.lod_varies:
        return 0
    cdef int64_t longer = max(squared_length(parameters, STEP_X), squared_length(parameters, STEP_Y))
    cdef int32_t doubled = 3072 - reciprocal_of(batch.reciprocal_table, longer >> 16).logarithm
    return ((doubled + (doubled < 0)) >> 1) + sampler.lod_bias


cdef inline uint16_t bounded(int32_t lod) noexcept nogil:
    return max(-LOD_BOUND, min(lod, <int32_t>LOD_BOUND))


cdef inline void iterate_linear(Batch* batch, Wide parameter, Axis axis, U16* plane) noexcept nogil:
    ramp = ramp64(parameter.terms[STEP_X])
    for i in range(batch.first, batch.count):
        plane[i] = onto_texture(high_halves(wide_lanes(&parameter, ramp, &batch.quads[2 * i])), axis)


cdef inline void iterate_projected(Batch* batch, Wide parameter, Axis axis, U16* plane) noexcept nogil:
    ramp = ramp64(parameter.terms[STEP_X])
    for i in range(batch.first, batch.count):
        value = wide_lanes(&parameter, ramp, &batch.quads[2 * i])
        reciprocal = batch.reciprocal[i]
        plane[i] = onto_texture(high_product(low_halves(value), reciprocal) + high_halves(value) * reciprocal, axis)


cdef inline void zero_behind_eye(Batch* batch, int tmu) noexcept nogil:
    cdef Wide w = batch.triangle.parameters.tmus[tmu].w
    ramp = ramp64(w.terms[STEP_X])
    for i in range(batch.first, batch.count):
        top: U16 = high_halves(high_halves(wide_lanes(&w, ramp, &batch.quads[2 * i])))
        ahead: U16 = ~unsigned16(signed16(top) >> 15)
        batch.planes[tmu_plane(tmu, S_SIXTEENTHS)][i] &= ahead
        batch.planes[tmu_plane(tmu, T_SIXTEENTHS)][i] &= ahead


cdef inline void map_linearly(Batch* batch, int tmu, Reciprocal reciprocal) noexcept nogil:
    """With one reciprocal for the whole triangle, the product is itself an iterator."""
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef const TmuParameters* parameters = &batch.triangle.parameters.tmus[tmu]
    cdef uint64_t factor = <uint64_t>reciprocal.value << PRODUCT_SHIFT
    iterate_linear(batch, times(parameters.s, factor), sampler.s, batch.planes[tmu_plane(tmu, S_SIXTEENTHS)])
    iterate_linear(batch, times(parameters.t, factor), sampler.t, batch.planes[tmu_plane(tmu, T_SIXTEENTHS)])
    if sampler.lod_varies:
        lod = u16(bounded(base_lod(batch, sampler, parameters) + reciprocal.logarithm))
        for i in range(batch.first, batch.count):
            batch.planes[tmu_plane(tmu, LOD)][i] = lod


cdef inline void map_in_perspective(Batch* batch, int tmu) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef const TmuParameters* parameters = &batch.triangle.parameters.tmus[tmu]
    cdef uint64_t factor = 1 << PRODUCT_SHIFT
    iterate_projected(batch, times(parameters.s, factor), sampler.s, batch.planes[tmu_plane(tmu, S_SIXTEENTHS)])
    iterate_projected(batch, times(parameters.t, factor), sampler.t, batch.planes[tmu_plane(tmu, T_SIXTEENTHS)])
    if sampler.lod_varies:
        base = u16(bounded(base_lod(batch, sampler, parameters)))
        for i in range(batch.first, batch.count):
            batch.planes[tmu_plane(tmu, LOD)][i] = base + batch.logarithm[i]


cdef inline void map_with_any_w(Batch* batch, int tmu) noexcept nogil:
    """Perspective for a W that is negative, tiny or huge: the reciprocal then needs more than a 32-bit lane."""
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef TmuParameters parameters = batch.triangle.parameters.tmus[tmu]
    cdef int32_t base = base_lod(batch, sampler, &parameters), x, y
    cdef uint16_t* lod = <uint16_t*>batch.planes[tmu_plane(tmu, LOD)]
    cdef U32 s, t
    for i in range(batch.first, batch.count):
        for lane in range(8):
            x, y = batch.quads[2 * i + (lane >> 2)].x + (lane & 3), batch.quads[2 * i + (lane >> 2)].y
            reciprocal = reciprocal_of(batch.reciprocal_table, wide_at(&parameters.w, x, y))
            (<uint32_t*>&s)[lane] = wide_at(&parameters.s, x, y) * reciprocal.value >> 29
            (<uint32_t*>&t)[lane] = wide_at(&parameters.t, x, y) * reciprocal.value >> 29
            lod[8 * i + lane] = bounded(base + reciprocal.logarithm)
        batch.planes[tmu_plane(tmu, S_SIXTEENTHS)][i] = onto_texture(s, sampler.s)
        batch.planes[tmu_plane(tmu, T_SIXTEENTHS)][i] = onto_texture(t, sampler.t)


cdef inline bint is_same(const Wide* a, const Wide* b) noexcept nogil:
    return not (a.terms[0] ^ b.terms[0] | a.terms[1] ^ b.terms[1] | a.terms[2] ^ b.terms[2])


cdef inline const Wide* map_texture(Batch* batch, int tmu, const Wide* inverted) noexcept nogil:
    """`inverted` is the W whose reciprocals the batch holds, or null. Returns the same for afterwards."""
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef const Wide* w = &batch.triangle.parameters.tmus[tmu].w
    cdef bint is_constant = not (w.terms[STEP_X] | w.terms[STEP_Y])
    cdef bint may_be_negative = not is_constant or <int64_t>w.terms[START] < 0
    if not sampler.perspective:
        map_linearly(batch, tmu, Reciprocal(1 << 15, 0))
    elif is_constant:
        map_linearly(batch, tmu, reciprocal_of(batch.reciprocal_table, w.terms[START]))
    elif inverted != NULL and is_same(inverted, w):
        map_in_perspective(batch, tmu)
        return w
    elif normalize_w(batch, w[0]):
        look_up_reciprocals(batch)
        map_in_perspective(batch, tmu)
        return w
    else:
        map_with_any_w(batch, tmu)
    if sampler.zero_behind_eye and may_be_negative:
        zero_behind_eye(batch, tmu)
    return inverted
