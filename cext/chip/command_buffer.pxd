# cython: infer_types=True
# A run of drawing commands, sorted into the bands of rows that each one touches.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memset
from libcpp.atomic cimport atomic

from pixels.pipeline cimport Pipeline, Target
from pixels.triangle cimport Triangle
from red_zones cimport RedZone


cdef extern from * nogil:
    void __builtin_prefetch(const void*)


cdef enum:
    CACHE_LINE = 64
    # A set of bands is the bits of one word. A band has 16 rows, or 32 on a screen that is taller than 1024.
    BANDS = 64
    LEAST_BAND_SHIFT = 4
    MAX_BAND_ROWS = 32
    MAX_STRIDE = 2048

    # A command buffer of small triangles is closed early, so that other threads can start on them while they are in the
    # cache. One of large triangles grows, so that more of them can hide one another (pixels/visibility.pxd).
    SMALL_TRIANGLE_COMMANDS = 1024
    LARGE_TRIANGLE_PIXELS = 256
    MAX_COMMANDS = 4096
    DATA_BYTES = 1 << 20
    ALIGNMENT = 16
    PALETTE_BYTES = 4 * 256

    # What a command costs apart from its pixels, in pixels.
    COMMAND_COST = 32


# A Triangle follows it in the command buffer, or a Fill if there is no pipeline.
cdef struct Command:
    const Pipeline* pipeline
    int16_t top
    int16_t bottom
    int32_t mean_width  # This is an estimate, for judging costs.


cdef struct CommandBuffer:
    uint16_t counts[BANDS]

    Py_ssize_t used_bytes
    Py_ssize_t command_count
    uint64_t touched_bands
    uint64_t cost  # This is an estimate, in pixels.

    atomic[uint64_t] number
    atomic[uint64_t] undrawn_bands

    char padding[80]  # This starts `data` on a new cache line.
    uint8_t data[DATA_BYTES]
    RedZone after_data
    uint16_t commands[BANDS][MAX_COMMANDS]  # Offsets into the data, in units of ALIGNMENT.
    RedZone after_commands


cdef inline void clear_buffer(CommandBuffer* buffer) noexcept nogil:
    memset(buffer.counts, 0, sizeof(buffer.counts))
    buffer.used_bytes = buffer.command_count = buffer.touched_bands = buffer.cost = 0


cdef inline bint has_large_triangles(const CommandBuffer* buffer) noexcept nogil:
    return buffer.cost >= LARGE_TRIANGLE_PIXELS * <uint64_t>buffer.command_count


cdef inline bint is_full(const CommandBuffer* buffer) noexcept nogil:
    """A buffer that is not full has room for any command and its pipeline."""
    cdef Py_ssize_t largest = sizeof(Pipeline) + 2 * PALETTE_BYTES + sizeof(Command) + sizeof(Triangle) + ALIGNMENT
    if buffer.used_bytes > DATA_BYTES - largest:
        return True
    return buffer.command_count >= SMALL_TRIANGLE_COMMANDS and (
        buffer.command_count == MAX_COMMANDS or not has_large_triangles(buffer)
    )


cdef inline void* reserve(CommandBuffer* buffer, Py_ssize_t size) noexcept nogil:
    cdef void* space = buffer.data + buffer.used_bytes
    buffer.used_bytes += (size + ALIGNMENT - 1) & -ALIGNMENT
    return space


cdef inline void* add_command(
    CommandBuffer* buffer, Command header, const Target* target, Py_ssize_t size
) noexcept nogil:
    """Queue a command. Returns the space for its Triangle or Fill."""
    cdef int32_t first_row = target.y_origin + target.y_direction * header.top
    cdef int32_t last_row = target.y_origin + target.y_direction * (header.bottom - 1)
    cdef int first_band = min(first_row, last_row) >> target.band_shift
    cdef int last_band = max(first_row, last_row) >> target.band_shift
    cdef uint16_t offset = <size_t>buffer.used_bytes // ALIGNMENT
    cdef Command* command = <Command*>reserve(buffer, sizeof(Command) + size)
    command[0] = header

    # The first two bands take no branch: whether a small triangle crosses an edge is hard to predict.
    buffer.commands[first_band][buffer.counts[first_band]] = offset
    buffer.commands[last_band][buffer.counts[last_band]] = offset
    buffer.counts[first_band] += 1
    buffer.counts[last_band] += last_band != first_band
    for band in range(first_band + 1, last_band):
        buffer.commands[band][buffer.counts[band]] = offset
        buffer.counts[band] += 1
    buffer.touched_bands |= (<uint64_t>2 << last_band) - (<uint64_t>1 << first_band)
    buffer.command_count += 1
    buffer.cost += COMMAND_COST + (header.bottom - header.top) * header.mean_width
    return command + 1


cdef inline const Command* command_in(const CommandBuffer* buffer, int band, int n) noexcept nogil:
    return <const Command*>(buffer.data + buffer.commands[band][n] * ALIGNMENT)


cdef inline void prefetch_command(const CommandBuffer* buffer, int band, int n, int lines) noexcept nogil:
    """Setup wrote it too long ago for the first-level cache. `n` may be just past the band's last command."""
    for line in range(lines):
        __builtin_prefetch(<const char*>command_in(buffer, band, n & MAX_COMMANDS - 1) + CACHE_LINE * line)


cdef inline (int32_t, int32_t) rows_in_band(const Command* command, const Target* target, int band) noexcept nogil:
    """The range of y that a command covers in a band."""
    cdef int32_t rows = 1 << target.band_shift
    cdef int32_t top = band * rows if target.y_direction > 0 else target.y_origin + 1 - (band + 1) * rows
    return max(command.top, top), min(command.bottom, top + rows)
