# cython: infer_types=True
# The whole state of a chip.

from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t

from chip.scheduler cimport CALLER, Scheduler, finish
from chip.texture_cache cimport CachedTexture, TextureCache
from chip.texture_memory cimport Level, TextureMemory
from pixels.batch cimport Batch
from pixels.pipeline cimport Pipeline, Sampler, Target
from pixels.triangle cimport Parameters
from port cimport SLOT_COUNT, Port
from register_map cimport TEXTURE_MODE, TREX_INIT1, TREX_INIT1_SEND_CONFIGURATION


# In sixteenths of a pixel, less the chip's `vertex_shift`.
cdef struct Vertex:
    int16_t x
    int16_t y


cdef struct Registers:
    uint32_t fbi[256]
    uint32_t tmu[2][256]
    uint32_t palette[2][256]
    uint32_t gamma[256]
    uint32_t counters[5]
    uint32_t dac[8]
    uint32_t dac_latch
    uint32_t init_enable
    uint32_t front
    uint32_t back
    uint32_t width
    uint32_t height
    uint32_t other_padding


# hw.snapshot.STATE.
cdef struct SavedState:
    int64_t terms[3][SLOT_COUNT]
    int32_t vertices[6]
    Registers registers


# How much of a triangle's Parameters a pipeline reads.
cdef enum ParametersRead:
    UP_TO_Z, UP_TO_W, UP_TO_TMU0, ALL_PARAMETERS


# What a triangle's parameters may show, so that a simpler pipeline can draw it.
cdef enum:
    WHITE_VERTICES = 1
    OPAQUE_VERTICES = 2
    SAME_COORDINATES = 4  # Both TMUs have the same S, T and W.
    VARIANTS = 8


# The pipeline for triangles that have some of those traits, and what follows from it for their setup.
cdef struct Variant:
    Pipeline pipeline
    ParametersRead parameters_read
    Py_ssize_t triangle_bytes

    # A triangle within these bounds on y cannot share a word with another row, so bands may draw it.
    int32_t banded_top
    int32_t banded_bottom

    # The pipeline's copy in a command buffer, good for as long as that buffer is open.
    const Pipeline* queued
    uint64_t queued_in


# What triangles are drawn with until a register changes.
cdef struct DrawingState:
    bint is_current
    bint is_textured
    bint has_buffer
    Target target

    # A TMU that cannot reach the texture colour has a null texture.
    CachedTexture* textures[2]
    Sampler samplers[2]

    uint32_t useful_traits
    uint32_t traits  # Those of the latest triangle's variant.
    Variant* variant  # That variant, or null before the first triangle.
    uint32_t lowered  # Bit n is set if variant n is up to date.
    Variant variants[VARIANTS]


cdef struct LfbState:
    uint32_t lowered_for  # 0, or what chip/lfb.pxd built the pipeline for.
    Pipeline pipeline


# Where the level that was last downloaded to lies, until a register changes.
cdef struct DownloadState:
    uint32_t key  # 0, or the address bits that name the TMU and the level.
    Level level


cdef struct Tap:
    uint32_t* words  # hw.bus.ACCESS records.
    Py_ssize_t count
    Py_ssize_t capacity
    bint ran_out_of_memory


cdef struct Chip:
    Port port  # First, so that a Port* is a Chip*.
    int tmus
    uint32_t features
    bint uses_footprint
    int32_t vertex_shift
    uint32_t window_bytes
    uint32_t kept_bits[256]  # What a write stores of each register, by offset / 4.
    uint32_t present_slots
    uint16_t* frame_memory
    int32_t frame_words

    Vertex vertices[4]  # A, B, C, and room for a store of four.
    Parameters parameters
    Registers registers
    DrawingState drawing
    LfbState lfb
    DownloadState downloading
    uint32_t shortcuts  # Those of hw.shortcuts that lowering has taken.
    Tap tap
    uint64_t pixel_totals[5]  # These follow the counters, but never wrap and are never reset.
    Scheduler scheduler
    int texture_memories
    TextureMemory* texture_memory[2]  # Both are the same if the TMUs share one.
    TextureCache* texture_cache[2]


cdef inline uint32_t fbi(const Chip* chip, uint32_t offset) noexcept nogil:
    return chip.registers.fbi[offset >> 2]


cdef inline uint32_t texture_mode(const Chip* chip, int tmu) noexcept nogil:
    return chip.registers.tmu[tmu][TEXTURE_MODE >> 2]


cdef inline bint sends_configuration(const Chip* chip) noexcept nogil:
    return chip.registers.tmu[0][TREX_INIT1 >> 2] & TREX_INIT1_SEND_CONFIGURATION != 0


cdef inline bint has(const Chip* chip, uint32_t feature) noexcept nogil:
    return chip.features & feature != 0


cdef inline void invalidate_pipelines(Chip* chip) noexcept nogil:
    chip.drawing.is_current = False
    chip.lfb.lowered_for = chip.downloading.key = 0


cdef inline Batch* caller_batch(const Chip* chip) noexcept nogil:
    return &chip.scheduler.workers[CALLER].batch


cdef inline void collect_counters(Chip* chip) noexcept nogil:
    """Finish drawing, and move each thread's counts into the registers."""
    cdef uint32_t* counts
    finish(&chip.scheduler)
    for thread in range(chip.scheduler.threads):
        counts = <uint32_t*>&chip.scheduler.workers[thread].batch.counters
        for n in range(5):
            chip.registers.counters[n] = (chip.registers.counters[n] + counts[n]) & 0xFFFFFF
            chip.pixel_totals[n] += counts[n]
            counts[n] = 0
