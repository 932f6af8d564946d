# cython: infer_types=True
# A run of drawing commands, sorted into the bands of rows that each one touches.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memset
from libcpp.atomic cimport atomic

from pixels.batch cimport Batch
from pixels.fill cimport Fill, fill_rows
from pixels.pipeline cimport Pipeline, Target
from pixels.raster cimport draw_rows, use_pipeline
from pixels.stages cimport flush
from pixels.triangle cimport Triangle


cdef enum:
    BAND_SHIFT = 4
    BANDS = 64
    BANDED_ROWS = BANDS << BAND_SHIFT

    # Small enough to be drawn while it is still in the cache.
    PARCEL_COMMANDS = 1024
    PARCEL_BYTES = 256 << 10
    ALIGNMENT = 16


# A Triangle follows it in the parcel, or a Fill if there is no pipeline.
cdef struct Command:
    const Pipeline* pipeline
    int32_t top
    int32_t bottom


cdef struct Parcel:
    uint8_t data[PARCEL_BYTES]
    uint16_t commands[BANDS][PARCEL_COMMANDS]  # Offsets into the data, in units of ALIGNMENT.
    uint16_t counts[BANDS]

    Py_ssize_t used_bytes
    Py_ssize_t command_count
    uint64_t touched_bands
    uint64_t cost  # Roughly, in pixels.

    atomic[uint64_t] number
    atomic[uint64_t] undrawn_bands


cdef inline void empty_parcel(Parcel* parcel) noexcept nogil:
    memset(parcel.counts, 0, sizeof(parcel.counts))
    parcel.used_bytes = parcel.command_count = parcel.touched_bands = parcel.cost = 0


cdef inline bint is_full(const Parcel* parcel) noexcept nogil:
    """One that is not has room for any command and its pipeline."""
    cdef Py_ssize_t largest = sizeof(Pipeline) + sizeof(Command) + sizeof(Triangle) + ALIGNMENT
    return parcel.command_count == PARCEL_COMMANDS or parcel.used_bytes > PARCEL_BYTES - largest


cdef inline void* reserve(Parcel* parcel, Py_ssize_t size) noexcept nogil:
    cdef void* space = parcel.data + parcel.used_bytes
    parcel.used_bytes += (size + ALIGNMENT - 1) & -ALIGNMENT
    return space


cdef inline void* add_command(
    Parcel* parcel, const Pipeline* pipeline, const Target* target, int32_t top, int32_t bottom, Py_ssize_t size
) noexcept nogil:
    """Queue a command for top ≤ y < bottom. Returns the space for its Triangle or Fill."""
    cdef int32_t first_row = target.y_origin + target.y_direction * top
    cdef int32_t last_row = target.y_origin + target.y_direction * (bottom - 1)
    cdef int first_band = min(first_row, last_row) >> BAND_SHIFT, last_band = max(first_row, last_row) >> BAND_SHIFT
    cdef uint16_t offset = <size_t>parcel.used_bytes // ALIGNMENT
    cdef Command* command = <Command*>reserve(parcel, sizeof(Command) + size)
    command[0] = Command(pipeline, top, bottom)

    # The first two bands take no branch: whether a small triangle crosses an edge is hard to predict.
    parcel.commands[first_band][parcel.counts[first_band]] = offset
    parcel.commands[last_band][parcel.counts[last_band]] = offset
    parcel.counts[first_band] += 1
    parcel.counts[last_band] += last_band != first_band
    for band in range(first_band + 1, last_band):
        parcel.commands[band][parcel.counts[band]] = offset
        parcel.counts[band] += 1
    parcel.touched_bands |= (<uint64_t>2 << last_band) - (<uint64_t>1 << first_band)
    parcel.command_count += 1
    return command + 1


cdef inline int32_t top_of_band(const Target* target, int band) noexcept nogil:
    """The smallest y in a band."""
    if target.y_direction > 0:
        return band << BAND_SHIFT
    return target.y_origin + 1 - ((band + 1) << BAND_SHIFT)


cdef inline void draw_band(Batch* batch, const Parcel* parcel, int band) noexcept nogil:
    cdef const Command* command
    cdef const Fill* fill
    cdef int32_t top
    for n in range(parcel.counts[band]):
        command = <const Command*>(parcel.data + parcel.commands[band][n] * ALIGNMENT)
        use_pipeline(batch, command.pipeline)
        if command.pipeline == NULL:
            fill = <const Fill*>(command + 1)
            top = top_of_band(&fill.target, band)
            fill_rows(fill, max(command.top, top), min(command.bottom, top + (1 << BAND_SHIFT)))
        else:
            top = top_of_band(&command.pipeline.target, band)
            draw_rows(
                batch, <const Triangle*>(command + 1), max(command.top, top), min(command.bottom, top + (1 << BAND_SHIFT))
            )
    flush(batch)
