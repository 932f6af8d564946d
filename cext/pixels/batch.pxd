# cython: infer_types=True
# One thread's pixels in flight. Each stage is a short loop over all of them, so its constants stay in registers, its
# branches are predictable, and the choice of stages is made once for hundreds of pixels.

from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

from pixels.pipeline cimport PLANE_COUNT, Operand, Pipeline
from pixels.triangle cimport Triangle
from vector.lanes cimport U16, U32, load_quads, select, store_quads, total, u16


# A chunk is eight lanes: two quads of the same triangle. A full batch and its scratch stay in the first-level cache.
cdef enum:
    CHUNKS = 32
    QUADS = 2 * CHUNKS
    PIXELS = 8 * CHUNKS


# Four pixels side by side. Some may be dead.
cdef struct Quad:
    int32_t x  # From the triangle's origin.
    int32_t y
    uint32_t word  # From the start of a buffer.
    uint32_t dither_phase  # 4 · (y mod 4) + x mod 4, on the screen.


# In register order.
cdef struct Counters:
    uint32_t pixels_in
    uint32_t chroma_fail
    uint32_t depth_fail
    uint32_t alpha_fail
    uint32_t pixels_out


cdef enum:
    MATRIX_4X4, MATRIX_2X2


cdef struct Batch:
    const Pipeline* pipeline
    const Triangle* triangle

    # Chunks from `first` on belong to `triangle`, and are still to meet the stages that read it.
    Py_ssize_t first
    Py_ssize_t count

    Counters counters
    uint32_t rotating_stipple

    # Both have room for the chunk that coverage may write past the end.
    Quad quads[QUADS + 2]
    U16 alive[CHUNKS + 1]

    U16 planes[PLANE_COUNT][CHUNKS]

    # Scratch of the texture stages.
    U32 w_bits[CHUNKS]
    U32 reciprocal[CHUNKS]
    U16 logarithm[CHUNKS]
    U32 index[CHUNKS]

    # A quad's dither thresholds, by matrix and phase.
    uint16_t thresholds[2][16][4]
    uint64_t reciprocal_table[512]


cdef inline U16* channel_of(Batch* batch, Operand operand, int channel) noexcept nogil:
    return batch.planes[operand.plane + operand.stride * channel]


cdef inline U16 load_chunk(const uint16_t* buffer, const Quad* quads) noexcept nogil:
    return load_quads(buffer + quads[0].word, buffer + quads[1].word)


cdef inline void store_chunk(uint16_t* buffer, const Quad* quads, U16 alive, U16 pixels, U16 old) noexcept nogil:
    # Dead lanes are rewritten, so a quad must never reach into another thread's row.
    store_quads(buffer + quads[0].word, buffer + quads[1].word, select(alive, pixels, old))


cdef inline uint32_t count_alive(const Batch* batch) noexcept nogil:
    tally: U16 = u16(0)
    for i in range(batch.count):
        tally -= batch.alive[i]
    return total(tally)
