# cython: infer_types=True
# The port's entries: decoding the address window (chip reference, section 2).

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from chip.lfb cimport read_lfb_words, write_lfb_halves, write_lfb_words
from chip.packet cimport write_packet
from chip.pages cimport copy_changed_pages
from chip.parameters cimport load_ordinary_packet
from chip.register_file cimport read_register, reset_registers, write_register
from chip.scheduler cimport finish, share_open_buffer
from chip.state cimport Chip, DownloadState, collect_counters, invalidate_pipelines
from chip.texture_cache cimport empty_cache
from chip.texture_memory cimport LEVELS, ROW_SHIFT, download, download_whole_rows, locate_level
from chip.triangles cimport draw_triangle
from chip.words cimport word_at
from port cimport Port, TrianglePacket
from register_map cimport LFB_SPACE, TEXTURE_SPACE, WIDE_LFB_SPACE
from vector.lanes cimport void_noinline


cdef inline bint is_lfb(uint32_t address) noexcept nogil:
    return LFB_SPACE <= address < TEXTURE_SPACE or address >= WIDE_LFB_SPACE


cdef inline bint start_download(Chip* chip, uint32_t address) noexcept nogil:
    """False if the address names no level of any TMU."""
    cdef int tmu = address >> 21 & 3, level = address >> 17 & 15
    if tmu >= chip.tmus or level >= LEVELS:
        return False
    if chip.downloading.key != address >> 17:
        located = locate_level(chip.texture_memory[tmu], chip.registers.tmu[tmu], level)
        chip.downloading = DownloadState(address >> 17, located)
        # A download takes long enough for other threads to draw what came before it.
        share_open_buffer(&chip.scheduler)
    chip.drawing.is_current = False
    return True


cdef inline Py_ssize_t write_texture_words(
    Chip* chip, uint32_t address, const void* words, Py_ssize_t count
) noexcept nogil:
    """Write some of the words, and return how many."""
    cdef int tmu = address >> 21 & 3
    cdef uint32_t row_end = (address | (1 << ROW_SHIFT) - 1) + 1
    count = min(count, <Py_ssize_t>(row_end - address) >> 2)
    if start_download(chip, address):
        download(chip.texture_memory[tmu], chip.registers.tmu[tmu], chip.downloading.level, address, words, count)
    return count


cdef inline void write_words(Port* port, uint32_t address, const void* words, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t done
    while count > 0:
        address &= (<Chip*>port).window_bytes - 4
        if is_lfb(address):
            done = write_lfb_words(<Chip*>port, address, words, count)
        elif address >= TEXTURE_SPACE:
            done = write_texture_words(<Chip*>port, address, words, count)
        else:
            write_register(<Chip*>port, address, word_at(words, 0))
            done = 1
        address, words, count = address + 4 * done, <const uint8_t*>words + 4 * done, count - done


cdef inline void write_each_row(
    Port* port, uint32_t address, const void* words, Py_ssize_t row_words, Py_ssize_t rows
) noexcept nogil:
    for row in range(rows):
        port.write_words(port, address + (row << ROW_SHIFT), <const uint8_t*>words + 4 * row * row_words, row_words)


cdef inline void write_rows(
    Port* port, uint32_t address, const void* words, Py_ssize_t row_words, Py_ssize_t rows
) noexcept nogil:
    cdef Chip* chip = <Chip*>port
    cdef int tmu = address >> 21 & 3
    if not (
        TEXTURE_SPACE <= address < WIDE_LFB_SPACE and start_download(chip, address) and download_whole_rows(
            chip.texture_memory[tmu], chip.registers.tmu[tmu], chip.downloading.level, address, words, row_words, rows
        )
    ):
        write_each_row(port, address, words, row_words, rows)


cdef inline void write(Port* port, uint32_t address, uint32_t value) noexcept nogil:
    if address < LFB_SPACE:
        write_register(<Chip*>port, address, value)
    else:
        write_words(port, address, &value, 1)


cdef inline void write_halves(Port* port, uint32_t address, const void* halves, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t done
    while count > 0:
        address &= (<Chip*>port).window_bytes - 2
        done = write_lfb_halves(<Chip*>port, address, halves, count) if is_lfb(address) else 1
        address, halves, count = address + 2 * done, <const uint8_t*>halves + 2 * done, count - done


cdef inline void read_words(Port* port, uint32_t address, void* words, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t done
    cdef uint32_t word
    while count > 0:
        address &= (<Chip*>port).window_bytes - 4
        if is_lfb(address):
            done = read_lfb_words(<Chip*>port, address, words, count)
        else:
            word, done = read_register(<Chip*>port, address) if address < LFB_SPACE else ~<uint32_t>0, 1
            memcpy(words, &word, 4)
        address, words, count = address + 4 * done, <uint8_t*>words + 4 * done, count - done


cdef inline uint32_t read(Port* port, uint32_t address) noexcept nogil:
    cdef uint32_t word = 0
    read_words(port, address, &word, 1)
    return word


cdef inline void_noinline triangle(Port* port, const TrianglePacket* packet) noexcept nogil:
    if load_ordinary_packet(<Chip*>port, packet):
        draw_triangle(<Chip*>port)
    else:
        write_packet(port, packet, port.write)


cdef inline void set_init_enable(Port* port, uint32_t value) noexcept nogil:
    (<Chip*>port).registers.init_enable = value


cdef inline void invalidate_everything(Chip* chip) noexcept nogil:
    """Prepare for the registers and memories to be replaced."""
    collect_counters(chip)
    invalidate_pipelines(chip)
    for tmu in range(chip.tmus):
        empty_cache(chip.texture_cache[tmu])


cdef inline void reset(Port* port) noexcept nogil:
    cdef Chip* chip = <Chip*>port
    invalidate_everything(chip)
    reset_registers(chip)
    memset(<void*>&chip.parameters, 0, sizeof(chip.parameters))
    copy_changed_pages(chip.frame_memory, NULL, 2 * chip.frame_words)
    for tmu in range(chip.texture_memories):
        # Until the clock first ticks, the memory holds only zeros.
        if chip.texture_memory[tmu].clock:
            copy_changed_pages(chip.texture_memory[tmu].data, NULL, chip.texture_memory[tmu].size)


cdef inline void finish_drawing(Port* port) noexcept nogil:
    finish(&(<Chip*>port).scheduler)


cdef inline void connect(Port* port) noexcept nogil:
    port[0] = Port(
        port.tag, write, read, triangle, write_words, write_halves, write_rows, read_words, set_init_enable, reset,
        finish_drawing,
    )
