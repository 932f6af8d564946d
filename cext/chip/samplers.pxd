# cython: infer_types=True
# Turns a TMU's registers into a Sampler (chip reference, 7.4), with its texture decoded and ready.

from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from bits cimport trailing_zeros
from chip.combiners cimport is_level_blend
from chip.decoded_texture cimport TextureSource, stride_of
from chip.state cimport Chip, has
from chip.texture_cache cimport CachedTexture, best_texture, texels_of
from chip.texture_memory cimport Level, level_shape
from fields cimport field, signed_field
from pixels.pipeline cimport CLAMP, MIRROR, WRAP, Axis, Sampler
from pixels.addressing cimport first_column
from pixels.lod cimport LodRange, level_at, takes_only_upstream
cimport register_map as r


cdef enum:
    RESERVED_FORMAT = 7


cdef inline Axis lower_axis(int32_t size, uint32_t clamps, uint32_t mirrors) noexcept nogil:
    return Axis(CLAMP if clamps else MIRROR if mirrors else WRAP, trailing_zeros(size), 256 * size - 1)


cdef inline void lower_level_of_detail(const Chip* chip, const uint32_t* registers, Sampler* sampler) noexcept nogil:
    cdef uint32_t mode = registers[r.TEXTURE_MODE >> 2], t_lod = registers[r.T_LOD >> 2]
    cdef uint32_t detail = registers[r.T_DETAIL >> 2]
    cdef int32_t low = 64 * field(t_lod, r.T_LOD_MIN), high = min(2048, 64 * <int32_t>field(t_lod, r.T_LOD_MAX))
    sampler.lod_min, sampler.lod_max, sampler.lod_varies = min(low, high), high, low < high
    sampler.lod_bias = 64 * signed_field(t_lod, r.T_LOD_BIAS)
    sampler.uses_footprint = chip.uses_footprint
    if sampler.lod_varies and mode & r.TEXTURE_MODE_LOD_DITHER:
        sampler.lod_dither = 12 if chip.uses_footprint else 15
    cdef bint alternates = mode & r.TEXTURE_MODE_TRILINEAR and has(chip, r.FEATURE_WHOLE_CHAIN_TRILINEAR)
    sampler.takes_one_parity, sampler.odd = field(t_lod, r.T_LOD_SPLIT) | alternates, field(t_lod, r.T_LOD_ODD)
    sampler.last_level = 8
    # A last level that the blend gives no weight is left out. It often lies past the texture, and would spoil its
    # bounds.
    cdef bint ends_unseen = sampler.lod_varies and is_level_blend(mode) and takes_only_upstream(
        LodRange(high, high), mode & r.TEXTURE_MODE_RGB_REVERSE_BLEND != 0
    )
    sampler.last_level = level_at(sampler, high - ends_unseen)

    sampler.bilinear_minified = field(mode, r.TEXTURE_MODE_BILINEAR_MINIFY)
    sampler.bilinear_magnified = field(mode, r.TEXTURE_MODE_BILINEAR_MAGNIFY)
    if low == high:
        sampler.bilinear_minified = sampler.bilinear_magnified
    elif low > high:
        sampler.bilinear_magnified = sampler.bilinear_minified

    sampler.detail_bias = 256 * signed_field(detail, r.T_DETAIL_BIAS)
    sampler.detail_max, sampler.detail_shift = field(detail, r.T_DETAIL_MAX), field(detail, r.T_DETAIL_SHIFT)


cdef inline CachedTexture* lower_sampler(Chip* chip, int tmu, Sampler* sampler) noexcept nogil:
    cdef const uint32_t* registers = chip.registers.tmu[tmu]
    cdef uint32_t mode = registers[r.TEXTURE_MODE >> 2]
    cdef uint32_t mirrors = registers[r.T_LOD >> 2] if has(chip, r.FEATURE_MIRROR) else 0
    cdef Level level0 = level_shape(registers, 0)
    memset(sampler, 0, sizeof(Sampler))
    sampler.perspective = field(mode, r.TEXTURE_MODE_PERSPECTIVE)
    sampler.zero_behind_eye = field(mode, r.TEXTURE_MODE_CLAMP_NEGATIVE_W)
    sampler.s = lower_axis(level0.width, mode & r.TEXTURE_MODE_CLAMP_S, mirrors & r.T_LOD_MIRROR_S)
    sampler.t = lower_axis(level0.height, mode & r.TEXTURE_MODE_CLAMP_T, mirrors & r.T_LOD_MIRROR_T)
    sampler.weight_bits = (0xFF if has(chip, r.FEATURE_FINE_WEIGHTS) else 0xF0) << 7
    lower_level_of_detail(chip, registers, sampler)

    cdef int texel_format = field(mode, r.TEXTURE_MODE_FORMAT)
    if texel_format == r.TEXEL_FORMAT_P8_6666 and not has(chip, r.FEATURE_PALETTE_ALPHA):
        texel_format = RESERVED_FORMAT
    cdef TextureSource source = TextureSource(
        registers, &chip.registers.palette[tmu][0], chip.texture_memory[tmu], sampler, texel_format,
        level_at(sampler, sampler.lod_min), sampler.last_level, False,
    )
    cdef CachedTexture* texture = best_texture(chip.texture_cache[tmu], &source, &chip.scheduler)
    sampler.texels, sampler.stride = texels_of(texture, &source), stride_of(&source)
    sampler.palette = source.palette if source.keeps_indices else NULL
    sampler.columns_left_out = first_column(level0.width, sampler.last_level, sampler.last_level)
    return texture


cdef inline bint is_same_axis(Axis a, Axis b) noexcept nogil:
    return a.mode == b.mode and (a.mode == WRAP or a.limit == b.limit)


cdef inline bint can_share_coordinates(const Sampler* first, const Sampler* second) noexcept nogil:
    """Whether the first sampler's coordinates and LOD serve the second, given the same parameters."""
    if second.lod_varies and not (
        first.lod_varies and first.lod_bias == second.lod_bias and first.lod_dither == second.lod_dither
    ):
        return False
    return (
        first.perspective == second.perspective and first.zero_behind_eye == second.zero_behind_eye
        and is_same_axis(first.s, second.s) and is_same_axis(first.t, second.t)
    )
