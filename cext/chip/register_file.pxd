# cython: infer_types=True
# Writes and reads of register space (chip reference, sections 2, 3 and 11 to 13).

from libc.stdint cimport uint32_t
from libc.string cimport memset

from chip.fastfill cimport fast_fill
from chip.layout cimport buffer_layout, screen_coordinate
from chip.parameters cimport load_term, load_vertex
from chip.scheduler cimport finish
from chip.state cimport Chip, Registers, collect_counters, fbi, has, invalidate_pipelines
from chip.triangles cimport draw_triangle
from fields cimport field
from port cimport SLOT_A, SLOT_S0, SLOT_W
cimport register_map as r


cdef enum:
    TO_ALL = r.TO_FBI | r.TO_TMU0 | r.TO_TMU1
    CHIP_FIELD = 15 << 10

    # Where S and W come among a chip's eight parameters.
    PARAMETER_S = 5
    PARAMETER_W = 7

    # Bits of initEnable.
    ALLOWS_INIT_WRITES = 1
    SHOWS_DAC_LATCH = 4

    IDLE_STATUS = 0x0FFFF07F


cdef inline uint32_t gamma_entries(const Chip* chip) noexcept nogil:
    return 256 if has(chip, r.FEATURE_FULL_GAMMA_TABLE) else 33


cdef inline void choose_padding(Chip* chip) noexcept nogil:
    cdef bint is_padded = has(chip, r.FEATURE_UNPADDED_LEVELS) == (chip.registers.other_padding != 0)
    for tmu in range(chip.texture_memories):
        chip.texture_memory[tmu].least_side = 1 + is_padded


cdef inline void reset_registers(Chip* chip) noexcept nogil:
    cdef Registers* registers = &chip.registers
    memset(registers, 0, sizeof(Registers))
    choose_padding(chip)
    registers.fbi[r.FBI_INIT0 >> 2] = 0x00000410
    registers.fbi[r.FBI_INIT1 >> 2] = 0x00201102
    registers.fbi[r.FBI_INIT2 >> 2] = <uint32_t>0x80000040
    registers.fbi[r.FBI_INIT3 >> 2] = 0x001E4000
    registers.fbi[r.FBI_INIT4 >> 2] = 0x00000001
    registers.back, registers.width, registers.height = 1, 640, 480
    for entry in range(<int>gamma_entries(chip)):
        level = entry if has(chip, r.FEATURE_FULL_GAMMA_TABLE) else min(entry << 3 | entry >> 2, 255)
        registers.gamma[entry] = level * 0x010101
    for n in range(6):
        load_vertex(chip, n, 0, False)


cdef inline void reset_counters(Chip* chip) noexcept nogil:
    collect_counters(chip)
    memset(chip.registers.counters, 0, sizeof(chip.registers.counters))


cdef inline void write_triangle_register(Chip* chip, uint32_t address, uint32_t chips, uint32_t value) noexcept nogil:
    cdef bint is_float = address & r.FLOAT_TWIN != 0
    cdef int index = (address & (r.FLOAT_TWIN - 1)) >> 2, parameter, term
    if index < r.STARTS >> 2:
        if index >= r.VERTICES >> 2 and chips & r.TO_FBI:
            load_vertex(chip, index - (r.VERTICES >> 2), value, is_float)
        return
    index -= r.STARTS >> 2
    if address & r.ALTERNATE_MAP and fbi(chip, r.FBI_INIT3) & r.FBI_INIT3_ALTERNATE_MAP:
        parameter, term = index // 3, index % 3
    else:
        parameter, term = index % 8, index // 8
    if chips & r.TO_FBI and (parameter <= SLOT_A or parameter == PARAMETER_W):
        load_term(&chip.parameters, min(parameter, <int>SLOT_W), term, value, is_float)
    for tmu in range(chip.tmus):
        if chips & r.TO_TMU0 << tmu and parameter >= PARAMETER_S:
            load_term(&chip.parameters, SLOT_S0 + 3 * tmu + parameter - PARAMETER_S, term, value, is_float)


cdef inline void swap_buffers(Chip* chip) noexcept nogil:
    cdef uint32_t buffers = buffer_layout(chip).color_buffers
    chip.registers.front = (chip.registers.front + 1) % buffers
    chip.registers.back = (chip.registers.front + 1) % buffers
    invalidate_pipelines(chip)


cdef inline void write_dac(Registers* registers, uint32_t value) noexcept nogil:
    cdef uint32_t number = field(value, r.DAC_DATA_REGISTER), address = registers.dac[7]
    if not value & r.DAC_DATA_READ:
        registers.dac[number] = field(value, r.DAC_DATA_VALUE)
    elif number != 5:
        registers.dac_latch = registers.dac[number]
    else:
        registers.dac_latch = 0x55 if address == 1 else 0x71 if address == 7 else 0x79 if address == 11 else 0xFF


cdef inline void write_gamma(Chip* chip, uint32_t value) noexcept nogil:
    cdef uint32_t entry = field(value, r.CLUT_DATA_ENTRY) & (255 if has(chip, r.FEATURE_FULL_GAMMA_TABLE) else 63)
    if entry < gamma_entries(chip) and not fbi(chip, r.FBI_INIT1) & r.FBI_INIT1_VIDEO_RESET:
        chip.registers.gamma[entry] = value & 0xFFFFFF


cdef inline void update_display_size(Chip* chip) noexcept nogil:
    if fbi(chip, r.VIDEO_DIMENSIONS) and fbi(chip, r.H_SYNC) and fbi(chip, r.V_SYNC):
        chip.registers.width = (screen_coordinate(chip, r.VIDEO_DIMENSIONS, r.VIDEO_DIMENSIONS_WIDTH) + 1) & ~1
        chip.registers.height = (screen_coordinate(chip, r.VIDEO_DIMENSIONS, r.VIDEO_DIMENSIONS_HEIGHT) + 1) & ~1


cdef inline void store_register(Chip* chip, uint32_t* register, uint32_t value) noexcept nogil:
    if register[0] != value:
        register[0] = value
        invalidate_pipelines(chip)


cdef inline void write_init_register(Chip* chip, uint32_t offset, uint32_t value) noexcept nogil:
    if not chip.registers.init_enable & ALLOWS_INIT_WRITES:
        return
    # Bands keep rows apart only under one layout.
    finish(&chip.scheduler)
    chip.registers.fbi[offset >> 2] = value
    invalidate_pipelines(chip)
    if offset == r.FBI_INIT0 and value & r.FBI_INIT0_RESET_COUNTERS:
        reset_counters(chip)
    if offset in (r.FBI_INIT2, r.BUFFER_LAYOUT):
        chip.registers.front %= buffer_layout(chip).color_buffers
        chip.registers.back %= buffer_layout(chip).color_buffers


cdef inline void write_fbi_register(Chip* chip, uint32_t offset, uint32_t value) noexcept nogil:
    value &= chip.kept_bits[offset >> 2]
    if offset in (r.FBI_INIT4, r.BUFFER_LAYOUT) or r.FBI_INIT0 <= offset <= r.FBI_INIT3:
        write_init_register(chip, offset, value)
    elif offset == r.CLUT_DATA:
        write_gamma(chip, value)
    elif offset == r.DAC_DATA:
        write_dac(&chip.registers, value)
    else:
        store_register(chip, &chip.registers.fbi[offset >> 2], value)
        if offset in (r.VIDEO_DIMENSIONS, r.H_SYNC, r.V_SYNC):
            update_display_size(chip)


cdef inline void write_tmu_register(Chip* chip, int tmu, uint32_t offset, uint32_t value) noexcept nogil:
    cdef int ncc_word = (<int>offset - r.NCC_TABLE0) >> 2
    if value >> 31 and 4 <= ncc_word < 12:
        store_register(chip, &chip.registers.palette[tmu][value >> 23 & 0xFE | ncc_word & 1], value & 0xFFFFFF)
    else:
        store_register(chip, &chip.registers.tmu[tmu][offset >> 2], value & chip.kept_bits[offset >> 2])


cdef inline void write_register(Chip* chip, uint32_t address, uint32_t value) noexcept nogil:
    cdef uint32_t offset = address & 0x3FC, chips = address & CHIP_FIELD or TO_ALL
    if offset in (r.TRIANGLE_CMD, r.FTRIANGLE_CMD):
        draw_triangle(chip)
    elif offset < r.FTRIANGLE_CMD:
        write_triangle_register(chip, address, chips, value)
    elif r.IS_STORED_IN_TMU[offset >> 2]:
        for tmu in range(chip.tmus):
            if chips & r.TO_TMU0 << tmu:
                write_tmu_register(chip, tmu, offset, value)
    elif r.IS_STORED_IN_FBI[offset >> 2]:
        if chips & r.TO_FBI:
            write_fbi_register(chip, offset, value)
    elif offset == r.FASTFILL_CMD:
        fast_fill(chip)
    elif offset == r.SWAPBUFFER_CMD:
        swap_buffers(chip)
    elif offset == r.NOP_CMD and value & r.NOP_CMD_RESET_COUNTERS:
        reset_counters(chip)


cdef inline uint32_t read_register(Chip* chip, uint32_t address) noexcept nogil:
    cdef uint32_t offset = address & 0x3FC
    if offset == r.STATUS:
        return IDLE_STATUS + 1024 * chip.registers.front
    if r.PIXELS_IN <= offset <= r.PIXELS_OUT:
        collect_counters(chip)
        return chip.registers.counters[(offset - r.PIXELS_IN) >> 2]
    if offset == r.FBI_INIT2 and chip.registers.init_enable & SHOWS_DAC_LATCH:
        return chip.registers.dac_latch
    return fbi(chip, offset) if r.IS_READABLE[offset >> 2] else ~<uint32_t>0
