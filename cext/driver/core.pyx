# module: glide.driver._core
# cython: infer_types=True
"""The compiled driver: the modules beside this file as one unit, and the object that owns their memory."""

include "c.pxi"
include "driver_types.pxi"
include "driver_modules.pxi"
include "driver_dispatch.pxi"

# The whole linear frame buffer, and the pixel that pairs up with each end of a run.
cdef enum:
    REPLY_BYTES = 2 * lengths.LFB_SIDE * lengths.LFB_SIDE + 8

MAX_SLOTS = 65536
SLOT_BYTES = (sizeof(State), sizeof(Layout))


cdef void save_slot(Glide* glide, u32 kind, u32 slot, void* source, u32 size) noexcept with gil:
    slots = <dict><void*>glide.slots
    if len(slots) < MAX_SLOTS or (kind, slot) in slots:
        slots[kind, slot] = (<char*>source)[:size]
    else:
        reject(glide, "there may be 65536 slots of saved state at most")


cdef bint load_slot(Glide* glide, u32 kind, u32 slot, void* target, u32 size) noexcept with gil:
    cdef bytes saved = (<dict><void*>glide.slots).get((kind, slot), b"")
    if len(saved) != size:
        return False
    libc.memcpy(target, <char*>saved, size)
    return True


cdef str decoded(text phrase):
    return None if phrase == NULL else phrase.decode()


cdef class Core:
    cdef Glide glide
    cdef object chip  # It owns the port.
    cdef bint running
    cdef readonly dict slots

    def __cinit__(self, u32 api, chip, bint strict):
        self.chip = chip
        self.slots = {}
        self.glide.api = api
        self.glide.strict = strict
        self.glide.port = port.port_in(chip.port)
        self.glide.slots = <u8*><void*>self.slots
        self.glide.reply.out = <u8*>libc.malloc(REPLY_BYTES)
        if self.glide.reply.out == NULL:
            raise MemoryError
        load_library(&self.glide)

    def __dealloc__(self):
        libc.free(self.glide.reply.out)

    def run(self, const u8[::1] records, i64 start, i64 limit, u32 stop_at):
        cdef i64 size = records.shape[0]
        if not 0 <= start <= size:
            raise ValueError(f"a stream of {size} bytes has no record at {start}")
        if start == size:
            return start, start, 0
        if <size_t>&records[start] & 3:
            raise ValueError("records must lie at a multiple of 4 bytes in memory")
        if self.running:
            raise RuntimeError("a driver can run on only one thread at a time")
        self.running = True
        with nogil:
            last = run_records(&self.glide, <u8*>&records[0], size, start, limit, stop_at)
        self.running = False
        return last.start, last.end, self.glide.outcome.events

    @property
    def index(self):
        return self.glide.index

    @index.setter
    def index(self, i64 index):
        self.glide.reply.index += index - self.glide.index
        self.glide.index = index

    @property
    def opcode(self):
        return self.glide.opcode

    @property
    def triangles(self):
        return self.glide.triangles

    @property
    def screen(self):
        return self.glide.screen

    @property
    def layout(self):
        return self.glide.state.layout

    def outcome(self):
        cdef Outcome* outcome = &self.glide.outcome
        return decoded(outcome.argument), decoded(outcome.reason), outcome.fatal, outcome.given, outcome.needed

    def reply(self):
        return self.glide.reply.result, (<char*>self.glide.reply.out)[:self.glide.reply.size]

    def mipmap(self, u32 handle):
        cdef MipMap* mipmap = find_mipmap(&self.glide, handle)
        if mipmap == NULL:
            return None
        return dict(mipmap[0], ncc_table=(<char*>mipmap.ncc_table)[:lengths.NCC_TABLE_BYTES])

    cdef char* memory(self) noexcept:
        return <char*>&self.glide.started

    @property
    def memory_bytes(self):
        return <char*>(&self.glide.manager + 1) - self.memory()

    def save(self):
        return self.memory()[:self.memory_bytes]

    def load(self, bytes memory not None):
        if len(memory) != self.memory_bytes:
            raise ValueError(f"the driver's state has {self.memory_bytes} bytes, not {len(memory)}")
        libc.memcpy(self.memory(), <char*>memory, len(memory))
        layout_changed(&self.glide)
