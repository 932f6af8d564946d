# module: hw._chip
# cython: infer_types=True
# distutils: language = c++
#
# This module owns a chip's memory, and is what hw.Chip calls.

cimport cython
from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from chip cimport bus, closed, tap
from chip.layout cimport buffer_layout, buffer_named, words_from
from chip.pages cimport copy_changed_pages
from chip.parameters cimport coordinate, get_term, load_vertex, set_term
from chip.command_buffer cimport CommandBuffer
from chip.register_file cimport choose_padding, reset_registers
from chip.scheduler cimport RING_BUFFERS, finish, prepare_scheduler, set_stopping, work
from chip.state cimport Chip, SavedState, collect_counters, has
from chip.texture_cache cimport TextureCache
from chip.texture_memory cimport TextureMemory
from chip.timeline cimport Timeline, TimelineEntry
from chip.two_passes cimport WorkerState
from port cimport SLOT_COUNT, SLOT_S1, Port
from red_zones cimport RED_ZONE_BYTES, allow, forbid
cimport register_map as r
from vector.lanes cimport cpu_has_avx2

from hw.cards import MipRule
from hw.platform import untouched_zeros
from hw.registers import kept_masks


cdef enum:
    # A quad's dead lanes may pass the last pixel of a block of memory.
    QUAD_SLACK_BYTES = 8

    # This is twice what 4 MiB of one-byte textures decode to. Only what is used becomes resident.
    LEAST_POOL_WORDS = 12 << 20


def can_use_avx2():
    return cpu_has_avx2()


cdef void* allocate(list blocks, size_t size) except NULL:
    """Zeros that start a page. They go back to the system as soon as `blocks` lets go of them."""
    cdef uint8_t[::1] block = untouched_zeros(size + QUAD_SLACK_BYTES + RED_ZONE_BYTES)
    blocks.append(block)
    forbid(&block[size + QUAD_SLACK_BYTES], RED_ZONE_BYTES)
    return &block[0]


cdef void free_blocks(list blocks) noexcept:
    cdef uint8_t[::1] block
    while blocks:
        block = blocks.pop()
        allow(&block[0], block.shape[0])


@cython.final
@cython.no_gc
cdef class Device:
    cdef Chip* chip
    cdef Port* bus
    cdef list chip_block  # It holds the port, so it lasts as long as this object.
    cdef list blocks

    def __cinit__(self, card, int threads):
        self.chip_block, self.blocks = [], []
        cdef Chip* chip = <Chip*>allocate(self.chip_block, sizeof(Chip))
        self.chip, self.bus = chip, &chip.port
        chip.tmus, chip.features, chip.uses_footprint = card.tmus, card.features, card.mip_rule is MipRule.FOOTPRINT
        chip.present_slots = (1 << (SLOT_COUNT if chip.tmus == 2 else SLOT_S1)) - 1
        chip.vertex_shift = r.WIDE_VERTEX_SHIFT if has(chip, r.FEATURE_WIDE_SCREENS) else 0
        chip.window_bytes = r.WINDOW_BYTES << has(chip, r.FEATURE_WIDE_SCREENS)
        chip.kept_bits = kept_masks(card.features)
        chip.frame_memory, chip.frame_words = <uint16_t*>allocate(self.blocks, card.frame_bytes), card.frame_bytes // 2
        self.add_texture_memories(card.texture_memories, card.texture_bytes)
        ring = <CommandBuffer*>allocate(self.blocks, RING_BUFFERS * sizeof(CommandBuffer))
        workers = <WorkerState*>allocate(self.blocks, threads * sizeof(WorkerState))
        prepare_scheduler(&chip.scheduler, ring, workers, threads)
        reset_registers(chip)
        bus.connect(&chip.port)

    cdef add_texture_memories(self, int count, Py_ssize_t size):
        cdef Chip* chip = self.chip
        cdef TextureMemory* memory = NULL
        cdef TextureCache* cache
        chip.texture_memories = count
        for tmu in range(chip.tmus):
            if tmu < count:
                memory = <TextureMemory*>allocate(self.blocks, sizeof(TextureMemory))
                memory.data, memory.size = <uint8_t*>allocate(self.blocks, size), size
            cache = <TextureCache*>allocate(self.blocks, sizeof(TextureCache))
            cache.pool.capacity = max(<Py_ssize_t>LEAST_POOL_WORDS, 3 * size // 2)
            cache.pool.words = <uint32_t*>allocate(self.blocks, cache.pool.capacity * sizeof(uint32_t))
            chip.texture_memory[tmu], chip.texture_cache[tmu] = memory, cache

    def __dealloc__(self):
        if self.chip != NULL:
            self.release()

    cpdef void release(self) noexcept:
        """Free the card's memory. The workers must have ended, and only the port may be used afterwards."""
        closed.connect(self.bus)
        free(self.chip.tap.words)
        self.chip.tap.words = NULL
        free_blocks(self.blocks)

    def work(self, int thread):
        with nogil:
            work(&self.chip.scheduler, thread)

    def set_stopping(self, bint stopping):
        set_stopping(&self.chip.scheduler, stopping)

    def port(self):
        return PyCapsule_New(self.bus, b"hw.Port", NULL)

    def write(self, uint32_t address, uint32_t value):
        self.bus.write(self.bus, address, value)

    def write16(self, uint32_t address, uint16_t value):
        self.bus.write_halves(self.bus, address, &value, 1)

    def read(self, uint32_t address):
        return self.bus.read(self.bus, address)

    def write_words(self, uint32_t address, const uint32_t[::1] words):
        if words.shape[0]:
            with nogil:
                self.bus.write_words(self.bus, address, &words[0], words.shape[0])

    def read_words(self, uint32_t address, uint32_t[::1] words):
        if words.shape[0]:
            with nogil:
                self.bus.read_words(self.bus, address, &words[0], words.shape[0])

    def set_init_enable(self, uint32_t value):
        self.bus.set_init_enable(self.bus, value)

    def play(self, const uint32_t[::1] accesses):
        cdef Py_ssize_t n
        with nogil:
            for n in range(accesses.shape[0] // tap.ACCESS_WORDS):
                tap.play(self.bus, &accesses[n * tap.ACCESS_WORDS])

    def reset(self):
        with nogil:
            self.bus.reset(self.bus)

    def finish(self):
        with nogil:
            finish(&self.chip.scheduler)

    def start_timeline(self, int64_t[::1] entries):
        """The workers must have ended. `entries` must last until `stop_timeline`."""
        self.chip.scheduler.timeline = Timeline(<TimelineEntry*>&entries[0], entries.nbytes // sizeof(TimelineEntry), 0)

    def stop_timeline(self):
        self.chip.scheduler.timeline.entries = NULL
        return self.chip.scheduler.timeline.count

    def pixel_totals(self):
        self.finish()
        collect_counters(self.chip)
        return self.chip.pixel_totals

    def set_tap(self, bint on, bint brief=False):
        if brief:
            tap.connect_brief(self.bus)
        elif on:
            tap.connect(self.bus)
        else:
            bus.connect(self.bus)

    def drain_tap(self):
        cdef Py_ssize_t size = self.chip.tap.count * tap.ACCESS_WORDS * sizeof(uint32_t)
        self.chip.tap.count = 0
        if self.chip.tap.ran_out_of_memory:
            self.chip.tap.ran_out_of_memory = False
            raise MemoryError("the tap lost accesses")
        return <bytearray>(<char*>self.chip.tap.words)[:size] if size else bytearray()

    def state(self):
        cdef SavedState saved
        memset(&saved, 0, sizeof(saved))
        self.finish()
        collect_counters(self.chip)
        saved.registers = self.chip.registers
        for n in range(6):
            saved.vertices[n] = coordinate(self.chip, n)[0] + self.chip.vertex_shift
        for term in range(3):
            for slot in range(<int>SLOT_COUNT):
                saved.terms[term][slot] = get_term(&self.chip.parameters, slot, term)
        return <bytearray>(<char*>&saved)[:sizeof(SavedState)]

    def shortcuts(self):
        cdef uint32_t taken = self.chip.shortcuts
        self.finish()
        for thread in range(self.chip.scheduler.threads):
            taken |= self.chip.scheduler.workers[thread].batch.shortcuts
        for tmu in range(self.chip.tmus):
            taken |= r.SHORTCUT_NEW_TEXTURE_COPY * self.chip.texture_cache[tmu].has_moved_a_texture
        return taken

    def size(self):
        return self.chip.registers.width, self.chip.registers.height

    def copy_rows(self, int buffer, int32_t first_row, uint16_t[:, :] pixels):
        cdef const uint16_t* source = buffer_named(self.chip, buffer)
        cdef Py_ssize_t width = pixels.shape[1], word, existing
        if first_row < 0 or width > 1 and pixels.strides[1] != 2:
            raise ValueError("rows start at 0, and each must be contiguous")
        with nogil:
            finish(&self.chip.scheduler)
            for row in range(pixels.shape[0] if width else 0):
                word = (first_row + row) * buffer_layout(self.chip).stride
                existing = max(0, min(width, words_from(self.chip, source) - word))
                if existing:
                    memcpy(&pixels[row, 0], source + word, 2 * existing)
                memset(&pixels[row, 0] + existing, 0, 2 * (width - existing))

    cdef check_memories(self, const uint16_t[::1] frame_memory, const uint8_t[:, ::1] texture_memory):
        sizes = frame_memory.shape[0], texture_memory.shape[0], texture_memory.shape[1]
        if sizes != (self.chip.frame_words, self.chip.texture_memories, self.chip.texture_memory[0].size):
            raise ValueError("the snapshot's memories do not have this card's sizes")

    def copy_memories(self, uint16_t[::1] frame_memory, uint8_t[:, ::1] texture_memory):
        self.check_memories(frame_memory, texture_memory)
        self.finish()
        copy_changed_pages(&frame_memory[0], self.chip.frame_memory, 2 * self.chip.frame_words)
        for tmu in range(texture_memory.shape[0]):
            copy_changed_pages(&texture_memory[tmu, 0], self.chip.texture_memory[tmu].data, texture_memory.shape[1])

    def texture_bytes(self, int memory, Py_ssize_t start, uint8_t[::1] out):
        if not (0 <= memory < self.chip.texture_memories and 0 <= start <= self.chip.texture_memory[0].size - len(out)):
            raise ValueError(f"texture memory {memory} has no {len(out)} bytes at {start}")
        if len(out):
            memcpy(&out[0], self.chip.texture_memory[memory].data + start, len(out))

    def restore(self, const uint8_t[::1] state, const uint16_t[::1] frame_memory, const uint8_t[:, ::1] texture_memory):
        cdef Chip* chip = self.chip
        cdef SavedState saved
        self.check_memories(frame_memory, texture_memory)
        if state.shape[0] != sizeof(SavedState):
            raise ValueError("the snapshot's state does not have this card's size")
        memcpy(&saved, &state[0], state.shape[0])
        if max(saved.registers.front, saved.registers.back) > 2:
            raise ValueError("the snapshot names a buffer that no card has")

        bus.invalidate_everything(chip)
        chip.registers = saved.registers
        choose_padding(chip)
        for n in range(6):
            load_vertex(chip, n, saved.vertices[n], False)
        for term in range(3):
            for slot in range(<int>SLOT_COUNT):
                set_term(&chip.parameters, slot, term, saved.terms[term][slot])
        copy_changed_pages(chip.frame_memory, &frame_memory[0], 2 * chip.frame_words)
        for tmu in range(chip.texture_memories):
            copy_changed_pages(chip.texture_memory[tmu].data, &texture_memory[tmu, 0], texture_memory.shape[1])
            chip.texture_memory[tmu].clock += 1
