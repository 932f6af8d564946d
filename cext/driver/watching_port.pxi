# A port that passes everything on to the chip's, and notes which rows of the screen may have changed.

cdef struct WatchingPort:
    Port port  # It is first, so that a Port* is a WatchingPort*.
    Port* chip
    u32 fbz_mode
    u32 lfb_mode
    i32 height
    u64 changed  # It has a bit for each of the screen's strips (cext/lengths.h).


cdef inline Port* pass_on(Port* target) noexcept nogil:
    cdef Port* chip = (<WatchingPort*>target).chip
    chip.tag = target.tag
    return chip


cdef inline void note_everything(Port* target) noexcept nogil:
    (<WatchingPort*>target).changed = ~<u64>0


cdef void note_rows(WatchingPort* watch, i32 top, i32 bottom, bint is_flipped) noexcept nogil:
    """A pixel past the end of a row lies in the next, so one more row counts on each side."""
    if is_flipped:
        top, bottom = watch.height - 1 - bottom, watch.height - 1 - top
    cdef i32 rows = lengths.strip_rows(watch.height)
    for strip in range(max(top - 1, 0) // rows, min(max(bottom + 1, 0), watch.height - 1) // rows + 1):
        watch.changed |= <u64>1 << strip


cdef void note_stores(WatchingPort* watch, u32 place, i64 size) noexcept nogil:
    cdef bint is_wide = place >= sst.WIDE_LFB_SPACE
    cdef i64 start = place - (sst.WIDE_LFB_SPACE if is_wide else sst.LFB_SPACE)
    cdef i64 row_bytes = (2048 if is_wide else 1024) * lfb_step(fields.field(watch.lfb_mode, sst.LFB_MODE_FORMAT))
    cdef i32 top = start // row_bytes, bottom = (start + size) // row_bytes
    if bottom > watch.height:  # Such rows lie in another buffer.
        note_everything(&watch.port)
    elif watch.lfb_mode & sst.LFB_MODE_PIPELINE:
        note_rows(watch, top, bottom, watch.fbz_mode & sst.FBZ_MODE_FLIP_Y)
    else:
        note_rows(watch, top, bottom, watch.lfb_mode & sst.LFB_MODE_FLIP_Y)


cdef inline void note_run(Port* target, u32 place, i64 size) noexcept nogil:
    if sst.LFB_SPACE <= place < sst.TEXTURE_SPACE or place >= sst.WIDE_LFB_SPACE:
        note_stores(<WatchingPort*>target, place, size)


cdef void watch_write(Port* target, u32 place, u32 value) noexcept nogil:
    cdef WatchingPort* watch = <WatchingPort*>target
    cdef u32 offset = place & 0x3FC
    if place >= sst.LFB_SPACE:
        note_run(target, place, 4)
    elif offset in (sst.TRIANGLE_CMD, sst.FTRIANGLE_CMD, sst.FASTFILL_CMD, sst.SWAPBUFFER_CMD):
        note_everything(target)
    elif sst.FBI_INIT4 <= offset <= sst.BUFFER_LAYOUT and offset != sst.CLUT_DATA:
        note_everything(target)
    pass_on(target).write(watch.chip, place, value)
    if place < sst.LFB_SPACE and offset in (sst.FBZ_MODE, sst.LFB_MODE):
        read_modes(watch)


cdef void watch_triangle(Port* target, const TrianglePacket* packet) noexcept nogil:
    cdef WatchingPort* watch = <WatchingPort*>target
    cdef f32 a = packet.vertices[1], b = packet.vertices[3], c = packet.vertices[5]
    # Larger coordinates wrap round in the chip, and a pixel that is not clipped can land anywhere.
    if -2000 < a < 2000 and -2000 < b < 2000 and -2000 < c < 2000 and watch.fbz_mode & sst.FBZ_MODE_CLIP:
        note_rows(watch, <i32>min(a, b, c), <i32>max(a, b, c), watch.fbz_mode & sst.FBZ_MODE_FLIP_Y)
    else:
        note_everything(target)
    pass_on(target).triangle(watch.chip, packet)


cdef void watch_words(Port* target, u32 place, const void* words, Py_ssize_t count) noexcept nogil:
    note_run(target, place, 4 * count)
    pass_on(target).write_words(pass_on(target), place, words, count)


cdef void watch_halves(Port* target, u32 place, const void* halves, Py_ssize_t count) noexcept nogil:
    note_run(target, place, 2 * count)
    pass_on(target).write_halves(pass_on(target), place, halves, count)


cdef void watch_reset(Port* target) noexcept nogil:
    note_everything(target)
    pass_on(target).reset(pass_on(target))


cdef u32 pass_read(Port* target, u32 place) noexcept nogil:
    return pass_on(target).read(pass_on(target), place)


cdef void pass_rows(Port* target, u32 place, const void* words, Py_ssize_t row_words, Py_ssize_t rows) noexcept nogil:
    pass_on(target).write_rows(pass_on(target), place, words, row_words, rows)


cdef void pass_read_words(Port* target, u32 place, void* words, Py_ssize_t count) noexcept nogil:
    pass_on(target).read_words(pass_on(target), place, words, count)


cdef void pass_init_enable(Port* target, u32 value) noexcept nogil:
    pass_on(target).set_init_enable(pass_on(target), value)


cdef void pass_finish(Port* target) noexcept nogil:
    pass_on(target).finish(pass_on(target))


cdef void read_modes(WatchingPort* watch) noexcept nogil:
    watch.fbz_mode = watch.chip.read(watch.chip, sst.FBZ_MODE)
    watch.lfb_mode = watch.chip.read(watch.chip, sst.LFB_MODE)


cdef Port* make_watching_port(WatchingPort* watch, Port* chip) noexcept:
    cdef Port* target = &watch.port
    watch.chip = chip
    target.write, target.read, target.triangle = watch_write, pass_read, watch_triangle
    target.write_words, target.write_halves, target.read_words = watch_words, watch_halves, pass_read_words
    target.write_rows = pass_rows
    target.set_init_enable, target.reset, target.finish = pass_init_enable, watch_reset, pass_finish
    note_everything(target)
    return target


cdef u64 take_changes(WatchingPort* watch, u32 height) noexcept:
    """Whatever changes the height or replaces the registers has also changed everything."""
    cdef u64 changed = watch.changed
    watch.changed, watch.height = 0, max(height, <u32>1)
    read_modes(watch)
    return changed
