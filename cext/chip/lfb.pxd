# cython: infer_types=True
# The linear frame buffer (chip reference, section 9). Written pixels go through the same stages as a triangle's.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from chip.layout cimport buffer_named, color_buffer_named, end_of_row, target_in
from chip.lfb_formats cimport (
    CARRIES_ALPHA, CARRIES_COLOR, CARRIES_DEPTH, contents_of, decode_pixels, has_two_pixels, low_half_contents
)
from chip.lowering cimport FRAME_BUFFER_WRITE, lower_pipeline, start_pipeline
from chip.scheduler cimport finish
from chip.state cimport Chip, caller_batch, fbi
from chip.words cimport half_at, swizzled, word_at
from fields cimport field
from pixels.batch cimport PIXELS, Batch, close_chunks
from pixels.coverage cimport Point, start_of_row, write_row
from pixels.depth cimport bias_depth
from pixels.pipeline cimport ALPHA, ITERATED, Z16, Operand, Pipeline, Target
from pixels.stages cimport flush, test_depth_plane
from pixels.stipple cimport reject_stippled
cimport register_map as r


cdef enum:
    WITH_AUX = 8


cdef inline Point position_of(uint32_t address, uint32_t pixel) noexcept nogil:
    """Where pixel number `pixel` of the LFB at this address lies."""
    cdef int side_log2 = 10 + (address >= r.WIDE_LFB_SPACE)
    return Point(pixel & (1 << side_log2) - 1, pixel >> side_log2 & (1 << side_log2) - 1)


cdef inline Py_ssize_t pixels_to_end_of_row(uint32_t address, Point position) noexcept nogil:
    return (2048 if address >= r.WIDE_LFB_SPACE else 1024) - position.x


cdef inline Target writing_target(const Chip* chip) noexcept nogil:
    cdef uint32_t mode = fbi(chip, r.LFB_MODE), fbz_mode = fbi(chip, r.FBZ_MODE)
    color = color_buffer_named(chip, field(mode, r.LFB_MODE_WRITE_BUFFER))
    if mode & r.LFB_MODE_PIPELINE:
        return target_in(chip, color, fbz_mode & r.FBZ_MODE_FLIP_Y, fbz_mode & r.FBZ_MODE_CLIP)
    return target_in(chip, color, mode & r.LFB_MODE_FLIP_Y, False)


cdef inline void lower_direct_write(const Chip* chip, Pipeline* pipeline, Target target, int carried) noexcept nogil:
    cdef bint has_alpha_planes = fbi(chip, r.FBZ_MODE) & r.FBZ_MODE_ALPHA_PLANES != 0
    start_pipeline(chip, pipeline, target)
    pipeline.color, pipeline.writes_color = Operand(ITERATED, 1), carried & CARRIES_COLOR
    pipeline.aux_source = ITERATED + ALPHA if has_alpha_planes else Z16
    if target.aux != NULL:
        pipeline.writes_aux_late = carried & (CARRIES_ALPHA if has_alpha_planes else CARRIES_DEPTH) != 0


cdef inline const Pipeline* writing_pipeline(Chip* chip, Target target, int carried) noexcept nogil:
    cdef uint32_t key = carried | WITH_AUX * (target.aux != NULL)
    if chip.lfb.lowered_for != key:
        chip.lfb.lowered_for = key
        if fbi(chip, r.LFB_MODE) & r.LFB_MODE_PIPELINE:
            lower_pipeline(chip, &chip.lfb.pipeline, target, FRAME_BUFFER_WRITE, 0, True)
        else:
            lower_direct_write(chip, &chip.lfb.pipeline, target, carried)
    return &chip.lfb.pipeline


cdef inline void draw_pixels(
    Chip* chip, Target target, int carried, const uint32_t* pixels, int32_t left, int32_t right, int32_t y
) noexcept nogil:
    """Draw at most a batch of pixels, all of which exist."""
    cdef Batch* batch = caller_batch(chip)
    cdef Py_ssize_t quads = (right - left + 3) >> 2
    if left >= right:
        return
    batch.pipeline = writing_pipeline(chip, target, carried)
    batch.counters.pixels_out += right - left
    write_row(batch, 0, quads, &target, Point(0, 0), left, y, right)
    close_chunks(batch, quads)
    decode_pixels(chip, batch, pixels)
    if batch.pipeline.stippling:
        batch.rotating_stipple = fbi(chip, r.STIPPLE)
        reject_stippled(batch, 0, 0)
        chip.registers.fbi[r.STIPPLE >> 2] = batch.rotating_stipple
    if batch.pipeline.depth_bias:
        bias_depth(batch)
    if batch.pipeline.tests_depth:
        test_depth_plane(batch)
    flush(batch)


cdef inline void write_pixels(
    Chip* chip, int carried, const uint32_t* pixels, int32_t x, int32_t y, int32_t count
) noexcept nogil:
    """Write at most a batch of pixels. Each is one word, and seven more words may be read."""
    cdef Target target = writing_target(chip)
    cdef int32_t left = max(x, target.left), right = left, aux_end = left
    if not carried or field(fbi(chip, r.LFB_MODE), r.LFB_MODE_WRITE_BUFFER) > r.BUFFER_BACK:
        return
    if target.top <= y < target.bottom:
        right = max(left, min(x + count, target.right, end_of_row(chip, &target, target.color, y)))
        aux_end = max(left, min(right, end_of_row(chip, &target, target.aux, y)))
    finish(&chip.scheduler)
    if left < right:
        draw_pixels(chip, target, carried, pixels + (left - x), left, aux_end, y)
        target.aux = NULL
        draw_pixels(chip, target, carried, pixels + (aux_end - x), aux_end, right, y)
    if not fbi(chip, r.LFB_MODE) & r.LFB_MODE_PIPELINE:
        caller_batch(chip).counters.pixels_out += count - (right - left)


cdef inline uint32_t swizzled_for_writing(uint32_t mode, uint32_t word) noexcept nogil:
    return swizzled(word, mode & r.LFB_MODE_WRITE_REVERSE_BYTES, mode & r.LFB_MODE_WRITE_SWAP_HALVES)


cdef inline Py_ssize_t write_lfb_words(
    Chip* chip, uint32_t address, const void* words, Py_ssize_t count
) noexcept nogil:
    """Write some of the words, and return how many."""
    cdef uint32_t mode = fbi(chip, r.LFB_MODE), word
    cdef int lfb_format = field(mode, r.LFB_MODE_FORMAT), shift = has_two_pixels(lfb_format)
    cdef uint32_t pixels[PIXELS + 8]
    cdef Point first = position_of(address, (address >> 2) << shift)
    count = min(count, min(pixels_to_end_of_row(address, first), <Py_ssize_t>PIXELS) >> shift)
    for n in range(count):
        word = swizzled_for_writing(mode, word_at(words, n))
        if shift:
            pixels[2 * n], pixels[2 * n + 1] = (word & 0xFFFF) * 0x10001, (word >> 16) * 0x10001
        else:
            pixels[n] = word
    memset(pixels + (count << shift), 0, 8 * sizeof(uint32_t))
    write_pixels(chip, contents_of(lfb_format), pixels, first.x, first.y, count << shift)
    return count


cdef inline Py_ssize_t write_lfb_halves(
    Chip* chip, uint32_t address, const void* halves, Py_ssize_t count
) noexcept nogil:
    """Write some of the halves, and return how many."""
    cdef uint32_t mode = fbi(chip, r.LFB_MODE)
    cdef int lfb_format = field(mode, r.LFB_MODE_FORMAT), carried = contents_of(lfb_format)
    cdef bint changes_half = field(mode, r.LFB_MODE_WRITE_REVERSE_BYTES) ^ field(mode, r.LFB_MODE_WRITE_SWAP_HALVES)
    cdef uint32_t pixels[PIXELS + 8]
    cdef uint32_t half = address >> 1 ^ changes_half
    cdef Point first = position_of(address, half if has_two_pixels(lfb_format) else half >> 1)
    if has_two_pixels(lfb_format):
        count = 1 if changes_half else min(count, pixels_to_end_of_row(address, first), <Py_ssize_t>PIXELS)
        for n in range(count):
            pixels[n] = swizzled_for_writing(mode, half_at(halves, n) * <uint32_t>0x10001)
    else:
        carried &= ~low_half_contents(lfb_format) if half & 1 else low_half_contents(lfb_format)
        pixels[0] = swizzled_for_writing(mode, <uint32_t>half_at(halves, 0) << 8 * (address & 2))
        count = 1
    memset(pixels + count, 0, 8 * sizeof(uint32_t))
    write_pixels(chip, carried, pixels, first.x, first.y, count)
    return count


cdef inline Py_ssize_t read_lfb_words(Chip* chip, uint32_t address, void* words, Py_ssize_t count) noexcept nogil:
    """Read some of the words, and return how many."""
    cdef uint32_t mode = fbi(chip, r.LFB_MODE), word
    cdef Point first = position_of(address, address >> 1)
    cdef int32_t x = first.x, y = first.y
    cdef uint16_t* buffer = buffer_named(chip, field(mode, r.LFB_MODE_READ_BUFFER))
    cdef Target target = target_in(chip, buffer, mode & r.LFB_MODE_FLIP_Y, False)
    cdef Py_ssize_t existing = 0
    count = min(count, pixels_to_end_of_row(address, first) >> 1)
    if y < target.bottom:
        existing = max(0, min(count, <Py_ssize_t>(end_of_row(chip, &target, buffer, y) - x) >> 1))
    memset(<uint8_t*>words + 4 * existing, 0xFF, 4 * (count - existing))
    if existing:
        finish(&chip.scheduler)
        memcpy(words, buffer + start_of_row(&target, y) + x, 4 * existing)
    if mode & (r.LFB_MODE_READ_REVERSE_BYTES | r.LFB_MODE_READ_SWAP_HALVES):
        for n in range(existing):
            word = swizzled(word_at(words, n), mode & r.LFB_MODE_READ_REVERSE_BYTES, mode & r.LFB_MODE_READ_SWAP_HALVES)
            memcpy(<uint8_t*>words + 4 * n, &word, 4)
    return count
