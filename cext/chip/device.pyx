# module: hw._chip
# cython: infer_types=True
# distutils: language = c++
#
# Owns a chip's memory, and gives hw.Chip its way in.

cimport cython
from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp, memcpy, memset

from chip cimport bus, tap
from chip.bands cimport Painter
from chip.layout cimport buffer_named, row_stride, words_from
from chip.parameters cimport coordinate, get_term, set_term
from chip.parcel cimport Parcel
from chip.register_file cimport reset_registers
from chip.scheduler cimport RING_PARCELS, finish, prepare_scheduler, set_stopping, work
from chip.state cimport Chip, SavedState, collect_counters
from chip.texture_cache cimport POOL_WORDS
from port cimport SLOT_COUNT, SLOT_S1, Port
from vector.lanes cimport cpu_has_avx2


cdef enum:
    CACHE_LINE = 128
    MAX_BLOCKS = 8
    PAGE_BYTES = 4096


def can_use_avx2():
    return cpu_has_avx2()


cdef void copy_changed_pages(void* target, const void* source, Py_ssize_t size) noexcept nogil:
    """Most of a card's memory is zeros, and a page of them that is never written takes no room."""
    for page in range(size // PAGE_BYTES):
        if memcmp(<char*>target + page * PAGE_BYTES, <const char*>source + page * PAGE_BYTES, PAGE_BYTES):
            memcpy(<char*>target + page * PAGE_BYTES, <const char*>source + page * PAGE_BYTES, PAGE_BYTES)


@cython.final
cdef class Device:
    cdef Chip* chip
    cdef Port* bus
    cdef void* blocks[MAX_BLOCKS]
    cdef int block_count

    def __cinit__(self, card, int threads):
        cdef int tmus = card.tmus
        cdef Chip* chip = <Chip*>self.allocate(sizeof(Chip))
        chip.tmus = tmus
        chip.present_slots = (1 << (SLOT_COUNT if tmus == 2 else SLOT_S1)) - 1
        chip.frame_memory, chip.frame_words = <uint16_t*>self.allocate(card.frame_bytes), card.frame_bytes // 2
        for tmu in range(tmus):
            chip.texture_memory[tmu].data = <uint8_t*>self.allocate(card.texture_bytes)
            chip.texture_memory[tmu].size = card.texture_bytes
            chip.texture_cache[tmu].pool = <uint32_t*>self.allocate(POOL_WORDS * sizeof(uint32_t))
        ring = <Parcel*>self.allocate(RING_PARCELS * sizeof(Parcel))
        prepare_scheduler(&chip.scheduler, ring, <Painter*>self.allocate(threads * sizeof(Painter)), threads)
        reset_registers(&chip.registers)
        bus.connect(&chip.port)
        self.chip, self.bus = chip, &chip.port

    def __dealloc__(self):
        if self.chip != NULL:
            free(self.chip.tap.words)
        for n in range(self.block_count):
            free(self.blocks[n])

    cdef void* allocate(self, size_t size) except NULL:
        """Aligned zeros, with slack at the end for a quad whose dead lanes pass the last pixel."""
        cdef void* block = calloc(size + 2 * CACHE_LINE, 1)
        if block == NULL:
            raise MemoryError
        self.blocks[self.block_count] = block
        self.block_count += 1
        return <char*>block + (-<size_t>block & (CACHE_LINE - 1))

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

    def set_tap(self, bint on):
        if on:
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
            saved.vertices[n] = coordinate(self.chip, n)[0]
        for term in range(3):
            for slot in range(<int>SLOT_COUNT):
                saved.terms[term][slot] = get_term(&self.chip.parameters, slot, term)
        return <bytearray>(<char*>&saved)[:sizeof(SavedState)]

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
                word = (first_row + row) * row_stride(self.chip)
                existing = max(0, min(width, words_from(self.chip, source) - word))
                if existing:
                    memcpy(&pixels[row, 0], source + word, 2 * existing)
                memset(&pixels[row, 0] + existing, 0, 2 * (width - existing))

    cdef check_memories(self, const uint16_t[::1] frame_memory, const uint8_t[:, ::1] texture_memory):
        sizes = frame_memory.shape[0], texture_memory.shape[0], texture_memory.shape[1]
        if sizes != (self.chip.frame_words, self.chip.tmus, self.chip.texture_memory[0].size):
            raise ValueError("the snapshot's memories do not have this card's sizes")

    def copy_memories(self, uint16_t[::1] frame_memory, uint8_t[:, ::1] texture_memory):
        self.check_memories(frame_memory, texture_memory)
        self.finish()
        copy_changed_pages(&frame_memory[0], self.chip.frame_memory, 2 * self.chip.frame_words)
        for tmu in range(texture_memory.shape[0]):
            copy_changed_pages(&texture_memory[tmu, 0], self.chip.texture_memory[tmu].data, texture_memory.shape[1])

    def restore(self, const uint8_t[::1] state, const uint16_t[::1] frame_memory, const uint8_t[:, ::1] texture_memory):
        cdef Chip* chip = self.chip
        cdef SavedState saved
        self.check_memories(frame_memory, texture_memory)
        if state.shape[0] != sizeof(SavedState):
            raise ValueError("the snapshot's state does not have this card's size")
        memcpy(&saved, &state[0], state.shape[0])
        if max(saved.registers.front, saved.registers.back) > 2:
            raise ValueError("the snapshot names a buffer that no card has")

        bus.forget_everything(chip)
        chip.registers = saved.registers
        for n in range(6):
            coordinate(chip, n)[0] = saved.vertices[n]
        for term in range(3):
            for slot in range(<int>SLOT_COUNT):
                set_term(&chip.parameters, slot, term, saved.terms[term][slot])
        copy_changed_pages(chip.frame_memory, &frame_memory[0], 2 * chip.frame_words)
        for tmu in range(chip.tmus):
            copy_changed_pages(chip.texture_memory[tmu].data, &texture_memory[tmu, 0], texture_memory.shape[1])
            chip.texture_memory[tmu].clock += 1
