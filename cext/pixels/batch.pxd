# cython: infer_types=True
# One thread's pixels in flight. Each stage is a short loop over all of them, so its constants stay in registers, its
# branches are predictable, and the choice of stages is made once for hundreds of pixels.
#
# A quad is four pixels side by side, some of which may be dead. Stages on 16-bit values take a chunk at a time: two
# quads of the same triangle, which share no pixel unless the second is a dead copy of the first.
# Stages on bytes take a block of two chunks.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from pixels.pipeline cimport BYTE_PLANES, DEPTH_PLANES, Operand, Pipeline
from pixels.triangle cimport Parameter64, Triangle
from red_zones cimport RedZone
from vector.lanes cimport load_quads, select, splat_u16, store_quads, total, u16x8, u32x8, u8x16


# A full batch stays in the first-level cache.
cdef enum:
    BLOCKS = 32
    CHUNKS = 2 * BLOCKS
    QUADS = 2 * CHUNKS
    PIXELS = 4 * QUADS

    # Coverage stops here, which leaves a chunk for `start_new_block`.
    FULL_QUADS = QUADS - 2

    # Coverage writes up to eight quads at once, whether or not they are all wanted.
    QUAD_ROOM = QUADS + 8


cdef enum:
    PHASE_SHIFT = 28
    OFFSET_BITS = (1 << PHASE_SHIFT) - 1


# Coverage writes these as two words each.
cdef struct Quad:
    int16_t y  # From the triangle's origin.
    int16_t x
    # Its first pixel's distance in bytes from the start of a buffer, and above that its dither phase: 4 · x + y mod 4
    # on the screen, modulo 16.
    uint32_t place


# In register order. A pixel counts as out from when it joins a batch until a stage rejects it.
cdef struct Counters:
    uint32_t pixels_in
    uint32_t chroma_fail
    uint32_t depth_fail
    uint32_t alpha_fail
    uint32_t pixels_out


cdef enum:
    MATRIX_4X4, MATRIX_2X2


# Where W lies at every live pixel: from 2**-14 to 1, from 2**-16 to 1, from 2**-16 to 2**16, or anywhere.
cdef enum WRange:
    SHORT_W, W_BELOW_ONE, ORDINARY_W, ANY_W


# See pixels/visibility.pxd.
cdef enum Pass:
    ONLY_PASS, VISIBILITY_PASS, SHADING_PASS


# A quad that passed the depth test in the first of two passes, and waits for the second.
cdef struct DeferredQuad:
    uint64_t quad  # A Quad is copied more quickly as one word.
    uint64_t alive


# The whole parts of a pixel's iterators.
cdef struct ListedPixel:
    uint16_t color[3]
    uint16_t depth


cdef struct TmuLanes:
    u16x8 s[CHUNKS]
    u16x8 t[CHUNKS]
    u16x8 lod[CHUNKS]


# Where one TMU's samples lie, and their weights with 15 fraction bits.
cdef struct Samples:
    u32x8 offsets[CHUNKS]  # In bytes from `texels`.
    u16x8 across[CHUNKS]
    u16x8 down[CHUNKS]
    const uint32_t* texels
    uint32_t stride
    bint filters  # If not, every weight is 0.


cdef enum:
    # No pixel of a triangle is this far from its origin, nor is the end of eight entries that start at one.
    TABLE_ORIGIN = 4096 + 16


# See pixels/footprint.pxd. The footprint at a position is the length of (s, t) plus the position times the slopes.
cdef struct FootprintTable:
    float s
    float t
    float s_slope
    float t_slope
    int32_t first  # The positions from `first` up to `end` are filled.
    int32_t end
    uint16_t entries[2 * TABLE_ORIGIN]


cdef struct Batch:
    const Pipeline* pipeline
    const Triangle* triangle

    # Chunks from `first` on belong to `triangle`, and are still to meet the stages that read it.
    Py_ssize_t first
    Py_ssize_t count

    Counters counters
    uint32_t shortcuts  # Those of hw.shortcuts that the stages have taken.
    uint32_t rotating_stipple

    Pass drawing_pass
    uint16_t triangle_id
    uint16_t* visible_ids
    DeferredQuad* deferred  # The next free place.

    # The W that `w_bits` holds for those chunks, and the one that `reciprocal` holds. Either may be null.
    const Parameter64* normalized
    const Parameter64* inverted
    WRange w_range

    # Whether each TMU's `footprints` are those of `triangle`.
    bint has_footprints[2]

    # How many of those chunks' pixels failed the depth test.
    uint32_t hidden

    u16x8 alive[QUAD_ROOM >> 1]
    RedZone after_alive
    Quad quads[QUAD_ROOM]
    RedZone after_quads

    # A chunk's eight dither thresholds, by matrix, the second quad's phase and the first quad's.
    uint8_t thresholds[2][16][16][8]
    uint8_t pixel_thresholds[2][64]  # One pixel's, by matrix and phase. `look_up` wants a table of this size.

    u8x16 planes[BYTE_PLANES][BLOCKS + 1]  # A block may be stored from the last chunk on.
    RedZone after_planes
    u16x8 depths[DEPTH_PLANES][CHUNKS]
    TmuLanes tmus[2]
    RedZone after_tmus

    # Scratch of the texture stages.
    u32x8 w_bits[CHUNKS]
    u32x8 reciprocal[CHUNKS]
    u16x8 logarithm[CHUNKS]
    Samples samples[2]
    u16x8 level_weights[CHUNKS]
    uint32_t looked_up[2][2 * PIXELS]
    RedZone after_scratch

    # See pixels/small_triangles.pxd. A place is the pixel's word in a buffer times four, plus its y mod 4, so that its
    # low four bits are the dither phase.
    ListedPixel listed[PIXELS + 16]
    RedZone after_listed
    uint32_t listed_places[PIXELS]
    RedZone after_places
    uint16_t listed_colors[PIXELS]

    uint64_t reciprocal_table[512]
    FootprintTable footprints[2][2]  # For each TMU, one by row and one by column.


cdef inline void use_triangle(Batch* batch, const Triangle* triangle) noexcept nogil:
    batch.triangle = triangle
    batch.has_footprints[0] = batch.has_footprints[1] = False


cdef inline Py_ssize_t blocks_in(const Batch* batch) noexcept nogil:
    return (batch.count + 1) >> 1


cdef inline u8x16* channel_of(Batch* batch, Operand operand, int channel) noexcept nogil:
    return batch.planes[operand.plane + operand.stride * channel]


# One block's colour.
cdef struct Rgb:
    u8x16 r
    u8x16 g
    u8x16 b


cdef inline Rgb rgb_at(Batch* batch, Operand operand, Py_ssize_t block) noexcept nogil:
    red, green, blue = channel_of(batch, operand, 0), channel_of(batch, operand, 1), channel_of(batch, operand, 2)
    return Rgb(red[block], green[block], blue[block])


cdef inline uint8_t* chunk_of(Batch* batch, int plane, Py_ssize_t chunk) noexcept nogil:
    return <uint8_t*>batch.planes[plane] + 8 * chunk


cdef inline u16x8* depth_plane(Batch* batch, int plane) noexcept nogil:
    return batch.depths[plane - BYTE_PLANES]


# Where a chunk lies in one buffer.
cdef struct ChunkAddress:
    uint16_t* first
    uint16_t* second


cdef inline uint16_t* pixels_of(Quad quad, uint16_t* buffer) noexcept nogil:
    return <uint16_t*>(<uint8_t*>buffer + (quad.place & OFFSET_BITS))


cdef inline ChunkAddress address_of(const Batch* batch, uint16_t* buffer, Py_ssize_t chunk) noexcept nogil:
    return ChunkAddress(pixels_of(batch.quads[2 * chunk], buffer), pixels_of(batch.quads[2 * chunk + 1], buffer))


cdef inline u16x8 load_chunk(ChunkAddress place) noexcept nogil:
    return load_quads(place.first, place.second)


cdef inline void store_chunk(ChunkAddress place, u16x8 alive, u16x8 pixels, u16x8 old) noexcept nogil:
    # Dead lanes are rewritten, so a quad must never reach into another thread's row.
    store_quads(place.first, place.second, select(alive, pixels, old))


cdef inline void update_chunk(const Batch* batch, uint16_t* buffer, Py_ssize_t chunk, u16x8 pixels) noexcept nogil:
    cdef ChunkAddress place = address_of(batch, buffer, chunk)
    store_chunk(place, batch.alive[chunk], pixels, load_chunk(place))


cdef inline Py_ssize_t whole_chunks(Batch* batch, Py_ssize_t quads) noexcept nogil:
    """The chunks that this many quads make, with a dead copy of the last one if their number is odd."""
    batch.quads[quads] = batch.quads[quads & ~1]
    (<uint64_t*>batch.alive)[quads] = 0
    return (quads + 1) >> 1


cdef inline void close_chunks(Batch* batch, Py_ssize_t quads) noexcept nogil:
    batch.count = whole_chunks(batch, quads)


cdef inline void put_dead_chunk(Batch* batch, Py_ssize_t chunk) noexcept nogil:
    batch.quads[2 * chunk] = batch.quads[2 * chunk + 1] = batch.quads[2 * chunk - 1]
    batch.alive[chunk] = splat_u16(0)


cdef inline void close_blocks(Batch* batch) noexcept nogil:
    """Put a dead chunk after the last, in case that one is only half a block."""
    put_dead_chunk(batch, batch.count)


cdef inline bint overlaps_within_block(const Batch* batch) noexcept nogil:
    """Whether the triangle's first chunk would share both a block and a word of memory with the chunk before it."""
    cdef const Quad* quads = &batch.quads[2 * batch.first]
    cdef bint overlaps = False
    if batch.first & 1:
        for pair in range(4):
            distance = (quads[pair & 1].place & OFFSET_BITS) - (quads[-1 - (pair >> 1)].place & OFFSET_BITS)
            overlaps |= <uint32_t>(distance + 6) <= 12
    return overlaps


cdef inline void start_new_block(Batch* batch) noexcept nogil:
    """Put a dead chunk before the triangle's first."""
    for i in range(batch.count, batch.first, -1):
        batch.quads[2 * i], batch.quads[2 * i + 1] = batch.quads[2 * i - 2], batch.quads[2 * i - 1]
        batch.alive[i] = batch.alive[i - 1]
    put_dead_chunk(batch, batch.first)
    batch.first, batch.count = batch.first + 1, batch.count + 1


cdef inline u16x8 keep_only(Batch* batch, Py_ssize_t chunk, u16x8 passing, u16x8& tally) noexcept nogil:
    """Reject a chunk's other pixels, and tally them. Returns those that are left."""
    rejected: u16x8 = batch.alive[chunk] & ~passing
    alive: u16x8 = batch.alive[chunk] & passing
    batch.alive[chunk] = alive
    tally -= rejected
    return alive


cdef inline uint32_t count_rejected(Batch* batch, uint32_t* counter, u16x8 tally) noexcept nogil:
    cdef uint32_t rejected = total(tally)
    counter[0] += rejected
    batch.counters.pixels_out -= rejected
    return rejected
