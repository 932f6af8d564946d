# cython: infer_types=True
# Turns a TMU's registers into a Sampler (chip reference, 7.4), with its texture decoded and ready.

from libc.stdint cimport int32_t, uint32_t

from chip.decoded_texture cimport TextureSource, stride_of
from chip.state cimport Chip
from chip.texture_cache cimport CachedTexture, best_texture, texels_of
from chip.texture_memory cimport Level, is_stored, level_shape
from fields cimport field, signed_field
from pixels.pipeline cimport Axis, Sampler
from pixels.sampler cimport first_row
cimport register_map as r


cdef inline int32_t level_at(uint32_t t_lod, int32_t lod) noexcept nogil:
    return min((lod >> 8) + (not is_stored(t_lod, lod >> 8)), 8)


cdef inline void lower_level_of_detail(const uint32_t* registers, Sampler* sampler) noexcept nogil:
    cdef uint32_t mode = registers[r.TEXTURE_MODE >> 2], t_lod = registers[r.T_LOD >> 2]
    cdef uint32_t detail = registers[r.T_DETAIL >> 2]
    cdef int32_t low = 64 * field(t_lod, r.T_LOD_MIN), high = min(2048, 64 * <int32_t>field(t_lod, r.T_LOD_MAX))
    sampler.lod_min, sampler.lod_max, sampler.lod_varies = min(low, high), high, low < high
    sampler.lod_bias = 64 * signed_field(t_lod, r.T_LOD_BIAS)
    sampler.lod_dither = sampler.lod_varies and mode & r.TEXTURE_MODE_LOD_DITHER != 0
    sampler.split, sampler.odd = field(t_lod, r.T_LOD_SPLIT), field(t_lod, r.T_LOD_ODD)
    sampler.last_level = level_at(t_lod, high)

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
    cdef Level level0 = level_shape(registers, 0)
    sampler.perspective = field(mode, r.TEXTURE_MODE_PERSPECTIVE)
    sampler.zero_behind_eye = field(mode, r.TEXTURE_MODE_CLAMP_NEGATIVE_W)
    sampler.s = Axis(field(mode, r.TEXTURE_MODE_CLAMP_S), 16 * level0.width - 1)
    sampler.t = Axis(field(mode, r.TEXTURE_MODE_CLAMP_T), 16 * level0.height - 1)
    lower_level_of_detail(registers, sampler)

    cdef TextureSource source = TextureSource(
        registers, &chip.registers.palette[tmu][0], &chip.texture_memory[tmu],
        level_at(registers[r.T_LOD >> 2], sampler.lod_min), sampler.last_level, False,
    )
    cdef CachedTexture* texture = best_texture(&chip.texture_cache[tmu], &source, &chip.scheduler)
    sampler.texels, sampler.stride = texels_of(texture, &source), stride_of(&source)
    sampler.palette = source.palette if source.keeps_indices else NULL
    sampler.rows_left_out = first_row(level0.height, sampler.last_level, sampler.last_level)
    return texture
