# cython: infer_types=True
# The fill command (chip reference, 8.1).

from libc.stdint cimport int32_t, uint32_t

from chip.layout cimport banded_range, color_buffer_named, target_in, words_from
from chip.command_buffer cimport Command, CommandBuffer, add_command
from chip.scheduler cimport buffer_with_room, finish
from chip.state cimport Chip, caller_batch, fbi
from chip.words cimport word_at
from fields cimport field
from pixels.batch cimport Rgb
from pixels.dither cimport dithered_565, truncated_565
from pixels.fill cimport Fill, fill_rows
from pixels.pipeline cimport Target
cimport register_map as r
from vector.lanes cimport bytes_of, splat_i32x4, splat_u8, split, u16x16


cdef inline uint32_t clip_area(const Chip* chip) noexcept nogil:
    cdef Target clip = target_in(chip, NULL, False, True)
    return max(0, clip.right - clip.left) * max(0, clip.bottom - clip.top)


cdef inline void choose_fill_values(const Chip* chip, Fill* fill) noexcept nogil:
    cdef uint32_t mode = fbi(chip, r.FBZ_MODE), za = fbi(chip, r.ZA_COLOR), rgb = fbi(chip, r.COLOR1)
    thresholds = caller_batch(chip).thresholds[field(mode, r.FBZ_MODE_DITHER_2X2)][0]
    cdef Rgb color = Rgb(splat_u8(rgb >> 16), splat_u8(rgb >> 8), splat_u8(rgb))
    for y in range(4):
        threshold = bytes_of(splat_i32x4(word_at(thresholds[4 * (fill.target.left & 3) + y], 0)))
        pixels: u16x16 = dithered_565(color, threshold) if mode & r.FBZ_MODE_DITHER else truncated_565(color)
        fill.colors[y] = split(pixels).first
    fill.aux_value = field(za, r.ZA_COLOR_ALPHA) if mode & r.FBZ_MODE_ALPHA_PLANES else field(za, r.ZA_COLOR_DEPTH)


cdef inline void fast_fill(Chip* chip) noexcept nogil:
    cdef uint32_t mode = fbi(chip, r.FBZ_MODE)
    cdef Fill fill
    cdef Target* target = &fill.target
    cdef CommandBuffer* buffer
    cdef int32_t banded_top, banded_bottom
    target[0] = target_in(chip, NULL, mode & r.FBZ_MODE_FLIP_Y, True)
    if mode & r.FBZ_MODE_WRITE_COLOR:
        target.color = color_buffer_named(chip, field(mode, r.FBZ_MODE_DRAW_BUFFER))
        caller_batch(chip).counters.pixels_out += clip_area(chip)
    if not mode & r.FBZ_MODE_WRITE_AUX:
        target.aux = NULL
    if target.top >= target.bottom or target.left >= target.right:
        return
    fill.color_words, fill.aux_words = words_from(chip, target.color), words_from(chip, target.aux)
    choose_fill_values(chip, &fill)

    banded_top, banded_bottom = banded_range(chip, target)
    if target.top < banded_top or target.bottom > banded_bottom or target.right > target.stride:
        finish(&chip.scheduler)
        fill_rows(&fill, target.top, target.bottom)
        return
    buffer = buffer_with_room(&chip.scheduler)
    # Filling a pixel takes a small part of the time that drawing one does.
    header = Command(NULL, target.top, target.bottom, (target.right - target.left) >> 4)
    (<Fill*>add_command(buffer, header, target, sizeof(Fill)))[0] = fill
