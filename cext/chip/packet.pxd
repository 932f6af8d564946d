# cython: infer_types=True
# A triangle packet, spelt out as the register writes that it stands for.

from libc.stdint cimport uint32_t

from chip.words cimport word_at
from port cimport SLOT_COUNT, SLOT_S0, SLOT_W, Port, TrianglePacket
cimport register_map as r


ctypedef void (*Write)(Port*, uint32_t address, uint32_t value) noexcept nogil


cdef inline uint32_t float_word(const float* values, int index) noexcept nogil:
    return word_at(values, index) if values[index] == values[index] else 0x7FC00000


cdef inline uint32_t start_address(int slot) noexcept nogil:
    cdef int tmu = (slot - SLOT_S0) // 3
    if slot >= SLOT_S0:
        return r.TO_TMU0 << tmu | r.FLOAT_TWIN + r.STARTS + 4 * (5 + (slot - SLOT_S0) % 3)
    return r.TO_FBI | r.FLOAT_TWIN + r.STARTS + 4 * (7 if slot == SLOT_W else slot)


cdef inline void write_packet(Port* port, const TrianglePacket* packet, Write write) noexcept nogil:
    for n in range(6):
        write(port, r.FLOAT_TWIN + r.VERTICES + 4 * n, float_word(packet.vertices, n))
    for slot in range(<int>SLOT_COUNT):
        if packet.slots >> slot & 1:
            write(port, start_address(slot), float_word(packet.start, slot))
            write(port, start_address(slot) + r.STEPS_X - r.STARTS, float_word(packet.step_x, slot))
            write(port, start_address(slot) + r.STEPS_Y - r.STARTS, float_word(packet.step_y, slot))
    write(port, r.FTRIANGLE_CMD, packet.command)
