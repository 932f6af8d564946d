"""Writes to registers and reads of them (sections 2, 3, 11 and 12)."""

from hw import registers as reg
from hw.model import commands, memory
from hw.model.bits import bits
from hw.model.parameters import PARAMETERS, parameter_value, vertex_value
from hw.model.pixels import Observer
from hw.model.state import COUNTERS, REGISTER_AT, ChipState, Fields, Tmu
from hw.registers import Owner, Register
from hw.snapshot import SLOTS

_INIT_REGISTERS = (reg.FBI_INIT0, reg.FBI_INIT1, reg.FBI_INIT2, reg.FBI_INIT3, reg.FBI_INIT4, reg.BUFFER_LAYOUT)
_VIDEO_REGISTERS = (reg.H_SYNC, reg.V_SYNC, reg.VIDEO_DIMENSIONS)
_IDLE_STATUS = 0x0FFFF07F

# What the DAC's register 5 gives, by the contents of its register 7.
_DAC_PROBE = {1: 0x55, 7: 0x71, 11: 0x79}


def write(chip: ChipState, address: int, word: int, observer: Observer | None) -> None:
    offset = 4 * bits(address, 9, 2)
    to_all = bits(address, 13, 10) == 0
    to_fbi = to_all or bool(address & reg.TO_FBI)
    tmus = [tmu for tmu in chip.tmus if to_all or address & (reg.TO_TMU0 << tmu.number)]
    register = REGISTER_AT.get(offset)

    if register and register.owner == Owner.COMMAND:
        _command(chip, register, word, observer)
    elif offset < reg.FTRIANGLE_CMD.offset:
        alternate = bool(address & reg.ALTERNATE_MAP and chip.fbi[reg.FBI_INIT3].alternate_map)
        _write_triangle_register(chip, to_fbi, tmus, offset, alternate, word)
    elif register and register.owner == Owner.TMU:
        for tmu in tmus:
            _write_tmu(tmu, register, offset, word)
    elif register and register.writable and to_fbi:
        _write_fbi(chip, register, offset, word)


def _command(chip: ChipState, register: Register, word: int, observer: Observer | None) -> None:
    match register:
        case reg.TRIANGLE_CMD | reg.FTRIANGLE_CMD:
            commands.triangle(chip, observer)
        case reg.FASTFILL_CMD:
            commands.fill(chip, observer)
        case reg.SWAPBUFFER_CMD:
            commands.swap(chip)
        case reg.NOP_CMD if Fields(register, word).reset_counters:
            chip.state["counters"] = 0


def _write_triangle_register(
    chip: ChipState, to_fbi: bool, tmus: list[Tmu], offset: int, alternate: bool, word: int
) -> None:
    is_float, offset = offset >= reg.FLOAT_TWIN, offset % reg.FLOAT_TWIN
    if offset < reg.STARTS.offset:
        if to_fbi and offset >= reg.VERTICES.offset:
            chip.state["vertices"][(offset - reg.VERTICES.offset) // 4] = vertex_value(word, is_float, chip.card)
        return

    index = (offset - reg.STARTS.offset) // 4
    number, part = divmod(index, 3) if alternate else (index % 8, index // 8)
    parameter = PARAMETERS[number]
    slots = [parameter] * to_fbi + [f"{parameter}{tmu.number}" for tmu in tmus]
    values = chip.state[("start", "step_x", "step_y")[part]]
    for slot in set(slots) & set(SLOTS):
        values[SLOTS.index(slot)] = parameter_value(parameter, word, is_float)


def _write_tmu(tmu: Tmu, register: Register, offset: int, word: int) -> None:
    index = (offset - register.offset) // 4
    if register is reg.NCC_TABLE0 and index >= 4 and word >> 31:
        tmu.palette[2 * bits(word, 30, 24) + index % 2] = bits(word, 23, 0)
    else:
        tmu.store(offset, word & register.kept_mask(tmu.features))


def _write_fbi(chip: ChipState, register: Register, offset: int, word: int) -> None:
    if register is reg.CLUT_DATA:
        _write_gamma(chip, Fields(register, word, chip.card.features))
    elif register is reg.DAC_DATA:
        _write_dac(chip, Fields(register, word))
    elif register not in _INIT_REGISTERS or chip.state["init_enable"] & 1:
        chip.fbi.store(offset, word & register.kept_mask(chip.card.features))
        _act_on_store(chip, register)


def _act_on_store(chip: ChipState, register: Register) -> None:
    if register is reg.FBI_INIT0 and chip.fbi[register].reset_counters:
        chip.state["counters"] = 0
    elif register in (reg.FBI_INIT2, reg.BUFFER_LAYOUT):
        for name in "front", "back":
            chip.state[name] %= memory.buffer_layout(chip.fbi).color_buffers
    elif register in _VIDEO_REGISTERS and all(chip.fbi[video].word for video in _VIDEO_REGISTERS):
        size = chip.fbi[reg.VIDEO_DIMENSIONS]
        for name, side in ("width", size.width), ("height", size.height):
            chip.state[name] = min(side + side % 2, memory.MAX_COORDINATE)


def _write_gamma(chip: ChipState, data: Fields) -> None:
    if data.entry < chip.card.gamma_entries and not chip.fbi[reg.FBI_INIT1].video_reset:
        chip.state["gamma"][data.entry] = bits(data.word, 23, 0)


def _write_dac(chip: ChipState, data: Fields) -> None:
    dac = chip.state["dac"]
    if not data.read:
        dac[data.register] = data.value
    elif data.register == 5:
        chip.state["dac_latch"] = _DAC_PROBE.get(int(dac[7]), 0xFF)
    else:
        chip.state["dac_latch"] = dac[data.register]


def read(chip: ChipState, address: int) -> int:
    register = REGISTER_AT.get(4 * bits(address, 9, 2))
    if register is None or not register.readable:
        return 0xFFFFFFFF
    if register is reg.STATUS:
        return _IDLE_STATUS + 1024 * int(chip.state["front"])
    if register in COUNTERS:
        return int(chip.state["counters"][COUNTERS.index(register)])
    if register is reg.FBI_INIT2 and chip.state["init_enable"] & 4:
        return int(chip.state["dac_latch"])
    return chip.fbi[register].word
