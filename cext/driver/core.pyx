# module: glide.driver._core
# cython: infer_types=True
"""The compiled driver: the modules beside this file as one unit, and the objects that own their memory."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize

include "c.pxi"
include "driver_types.pxi"
include "driver_modules.pxi"
include "driver_dispatch.pxi"
include "driver_scrub.pxi"
include "null_port.pxi"
include "watching_port.pxi"


cdef void save_slot(Glide* glide, u32 kind, u32 slot, void* source, u32 size) noexcept with gil:
    slots = <dict><void*>glide.slots
    if len(slots) < gr.MAX_SLOTS or (kind, slot) in slots:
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


cdef u8* aligned_start(const u8[::1] records) except NULL:
    if <size_t>&records[0] & 3:
        raise ValueError("records must lie at a multiple of 4 bytes in memory")
    return <u8*>&records[0]


cdef class Core:
    """One library's state. With no chip, its port does nothing. Its owner must keep other threads out."""

    cdef Glide glide
    cdef Port null_port
    cdef WatchingPort watching_port
    cdef object chip  # It owns the port.
    cdef readonly dict slots
    cdef readonly u32 events  # The latest run stopped for these.

    def __cinit__(self, u32 api, card, chip, bint strict):
        self.chip = chip
        self.slots = {}
        self.glide.api = api
        self.glide.strict = strict
        cards.fill_Card(&self.glide.card, card)
        self.glide.port = make_null_port(&self.null_port) if chip is None else port.port_in(chip.port)
        self.glide.slots = <u8*><void*>self.slots
        # The longest reply is the whole linear frame buffer, with a spare pixel at each end.
        self.glide.reply.out = <u8*>libc.malloc(2 * self.glide.card.max_side * self.glide.card.max_side + 8)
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
        if start & 3:
            raise ValueError("records must lie at a multiple of 4 bytes in memory")
        data = aligned_start(records)
        with nogil:
            last = run_records(&self.glide, data, size, start, limit, stop_at)
        self.events = self.glide.status.events
        return last.start, last.end, self.events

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

    @property
    def stores_plain_pixels(self):
        return stores_plain_pixels(&self.glide)

    @property
    def texture_memory(self):
        return tmu_bytes(&self.glide), self.glide.unified_textures

    @property
    def last_texture_span(self):
        cdef TextureSpan span = self.glide.texture_span
        return (span.tmu, span.start, span.end) if span.end and span.call_index == self.glide.index - 1 else None

    def status(self):
        cdef CallStatus* status = &self.glide.status
        return decoded(status.argument), decoded(status.reason), status.fatal, status.given, status.needed

    @property
    def refusal_count(self):
        return self.glide.refusal_count

    def refusals(self):
        cdef Refusal* kind
        found = []
        for number in range(self.glide.refusal_count):
            kind = &self.glide.refusals[number]
            found.append({
                "opcode": kind.opcode, "argument": decoded(kind.argument), "reason": decoded(kind.reason),
                "cause": kind.cause, "count": kind.count, "index": kind.index, "words": (<char*>kind.words)[:kind.size],
            })
        return found

    def lfb_status(self):
        """The members of LfbStatus."""
        cdef Glide* glide = &self.glide
        cdef Screen* screen = &glide.screen
        cdef u32 mode = store_mode(glide)
        cdef bint is_plain = stores_plain_pixels(glide) and not is_lfb_mode_pending(glide)
        return (
            screen.width if screen.is_open else 0, screen.height if screen.is_open else 0, glide.card.driver.lfb_side,
            shadow_of(glide, sst.LFB_MODE), lfb_step(mode), is_plain and store_buffer(glide) <= gr.BUFFER_AUXBUFFER,
            store_buffer(glide), min(lfb_field(glide, sst.LFB_MODE_READ_BUFFER), <u32>gr.BUFFER_AUXBUFFER),
            screen.locks[0].held, screen.locks[1].held, write_pixel_bytes(glide), screen.is_glide_2_1,
        )

    def take_changed_strips(self):
        if self.watching_port.chip == NULL:
            self.glide.port = make_watching_port(&self.watching_port, self.glide.port)
        return take_changes(&self.watching_port, self.glide.screen.height)

    def reply(self):
        return self.glide.reply.result, (<char*>self.glide.reply.out)[:self.glide.reply.size]

    def mipmap(self, u32 handle):
        cdef MipMap* mipmap = find_mipmap(&self.glide, handle)
        if mipmap == NULL:
            return None
        return dict(mipmap[0], ncc_table=(<char*>mipmap.ncc_table)[:lengths.NCC_TABLE_BYTES])

    cdef char* stored_start(self) noexcept:
        return <char*>&self.glide.started

    cdef Py_ssize_t stored_bytes(self) noexcept:
        return <char*>(&self.glide + 1) - self.stored_start()

    def save(self):
        """The members that a snapshot stores, as they lie in memory."""
        return self.stored_start()[:self.stored_bytes()]

    def load(self, bytes memory not None):
        if len(memory) != self.stored_bytes():
            raise ValueError(f"the driver's state has {self.stored_bytes()} bytes, not {len(memory)}")
        libc.memcpy(self.stored_start(), <char*>memory, len(memory))
        layout_changed(&self.glide)
        note_everything(&self.watching_port.port)

    def tmu_origin(self, u32 tmu):
        return tmu_origin(&self.glide, tmu)

    def take_over(self, Core source not None):
        """Go on from the state of another card's driver. This one must have opened the same screen."""
        cdef u32 free_bytes = self.glide.screen.free_bytes
        self.load(source.save())
        adapt_library(&self.glide, &source.glide, free_bytes)
        self.slots.update(source.slots)
        for kind, slot in source.slots:
            if kind == STATE_SLOT and load_slot(&self.glide, kind, slot, &self.glide.state, sizeof(State)):
                adapt_drawing_state(&self.glide, &source.glide)
                save_slot(&self.glide, kind, slot, &self.glide.state, sizeof(State))
        take_on_state(&self.glide, &source.glide)


cdef class ScrubberCore:
    """The state of scrubbing.py. Its owner must keep other threads out."""

    cdef Scrubber scrubber
    cdef list cores

    def follow(self, list cores not None):
        """Go on with these drivers, as after a snapshot whose strip has been zeroed."""
        if not 1 <= len(cores) <= MAX_DRIVERS:
            raise ValueError(f"a scrubber has from 1 to {MAX_DRIVERS} drivers")
        libc.memset(&self.scrubber, 0, sizeof(Scrubber))
        self.cores = list(cores)
        for index, core in enumerate(self.cores):
            self.scrubber.drivers[index] = &(<Core?>core).glide
        self.scrubber.count = len(cores)
        self.scrubber.vertex.is_stale = True
        self.scrubber.is_lfb_mode_unknown = is_lfb_mode_pending(self.scrubber.drivers[0])

    def forget_strip(self):
        libc.memset(self.scrubber.replayed, 0, sizeof(self.scrubber.replayed))

    def scrub(self, const u8[::1] records, scrub_snapshot):
        """Give the scrubbed stream in pieces, or raise ValueError with the place of a malformed record."""
        cdef i64 size = records.shape[0], start = 0, taken = 0
        if size == 0:
            return []
        cdef bytes scrubbed = PyBytes_FromStringAndSize(NULL, size)
        source, pieces = aligned_start(records), []
        while start < size:
            self.scrubber.source, self.scrubber.target = source, <u8*>PyBytes_AS_STRING(scrubbed)
            with nogil:
                last = scrub_records(&self.scrubber, size, start)
            if self.scrubber.is_malformed:
                raise ValueError(f"the record at byte {last.start} is malformed, so it cannot be recorded")
            if last.start == size:
                break
            pieces.append(scrubbed[taken:last.start])
            if self.scrubber.inserted_words:
                pieces.append((<char*>self.scrubber.inserted)[:4 * self.scrubber.inserted_words])
                taken = last.start
            else:
                pieces.append(scrub_snapshot(last.start + gr.HEADER_BYTES, last.end))
                taken = last.end
            start = last.end
        return [*pieces, scrubbed[taken:]]
