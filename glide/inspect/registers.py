"""Bus accesses and register states as text, with the names of fields and their values."""

import struct
import textwrap
from collections.abc import Iterator
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.cards import DEFAULT_CARD, CardSpec, Feature
from hw.model.bits import bits, signed
from hw.model.parameters import PARAMETERS, vertex_value
from hw.model.state import COUNTERS, REGISTER_AT

_CHIPS = ((reg.TO_FBI, "fbi"), (reg.TO_TMU0, "tmu0"), (reg.TO_TMU1, "tmu1"), (reg.TO_TMU1 << 1, "tmu2"))
_FRACTION_BITS = {"s": 18, "t": 18, "w": 30}  # The other parameters have 12.
_NAME_WIDTH = 18

# These registers are no part of the state, or say nothing about drawing.
_UNLISTED = (reg.CLUT_DATA, reg.DAC_DATA, reg.MAX_RGB_DELTA, reg.TREX_INIT0, reg.BACK_PORCH, reg.H_SYNC, reg.V_SYNC)


def enum_name(enum: type[IntEnum], value: int) -> str:
    return enum(value).name if value in list(enum) else str(value)


def float32_text(value: float) -> str:
    """The shortest text that reads back as the same 32-bit float."""
    return str(np.float32(value)).removesuffix(".0")


def describe_fields(register: reg.Register, word: int, features: Feature) -> str:
    """A one-bit field appears by its name alone if it is on, and not at all if it is off."""
    parts = []
    # A word that is all numbers, such as a colour, is listed in the order that its hex digits read.
    all_numbers = all(field.width > 1 and not field.values for field in register.fields)
    for field in register.fields[:: -1 if all_numbers else 1]:
        value = field.decode(word, features)
        if field.values:
            parts.append(f"{field.name}={enum_name(field.values, value)}")
        elif field.width > 1:
            parts.append(f"{field.name}={value:#x}" if field.width >= 16 else f"{field.name}={value}")
        elif value:
            parts.append(field.name)
    return " ".join(parts)


def _triangle_register(offset: int, alternate: bool, word: int, card: CardSpec) -> tuple[str, str]:
    is_float, offset = offset >= reg.FLOAT_TWIN, offset % reg.FLOAT_TWIN
    if offset < reg.STARTS.offset:
        corner, axis = divmod((offset - reg.VERTICES.offset) // 4, 2)
        name, fixed = f"vertex{'ABC'[corner]}{'xy'[axis]}", vertex_value(word, False, card) / 16
    else:
        index = (offset - reg.STARTS.offset) // 4
        number, part = divmod(index, 3) if alternate else (index % 8, index // 8)
        parameter = PARAMETERS[number]
        name = ("start{}", "d{}dX", "d{}dY")[part].format(parameter.upper())
        fixed = signed(word, 24 if parameter in "rgba" else 32) / 2 ** _FRACTION_BITS.get(parameter, 12)
    if is_float:
        return f"f{name}", float32_text(struct.unpack("<f", word.to_bytes(4, "little"))[0])
    return name, f"{fixed:.10g}"


def _register_write(address: int, word: int, alternate_map: bool, card: CardSpec) -> tuple[str, str]:
    offset, features = address & 0x3FC, card.features
    register = REGISTER_AT.get(offset)
    if offset < reg.FTRIANGLE_CMD.offset and offset % reg.FLOAT_TWIN >= reg.VERTICES.offset:
        return _triangle_register(offset, alternate_map and bool(address & reg.ALTERNATE_MAP), word, card)
    if register is None or register.feature not in features:
        return f"{offset:#05x}", "no such register"
    index = (offset - register.offset) // 4
    if register is reg.NCC_TABLE0 and index >= 4 and word >> 31:
        return f"palette[{2 * bits(word, 30, 24) + index % 2}]", describe_fields(reg.FOG_COLOR, word, features)
    return register.name + (f"[{index}]" if register.words > 1 else ""), describe_fields(register, word, features)


def describe_access(
    kind: int, address: int, value: int, *, card: CardSpec = DEFAULT_CARD, alternate_map: bool = True
) -> str:
    """One line of text. `alternate_map` is whether fbiInit3 allows that register map. 3dfx's drivers allow it."""
    if kind == AccessKind.RESET:
        return "reset"
    address %= reg.WINDOW_BYTES * (2 if Feature.WIDE_SCREENS in card.features else 1)
    if kind == AccessKind.INIT_ENABLE:
        name, meaning = "initEnable", ""
    elif address >= reg.WIDE_LFB_SPACE:
        name, meaning = "wide LFB", f"offset={address - reg.WIDE_LFB_SPACE:#08x}"
    elif address >= reg.TEXTURE_SPACE:
        name = f"tmu{bits(address, 22, 21)} texels"
        meaning = f"level={bits(address, 20, 17)} row={bits(address, 16, 9)} word={bits(address, 8, 2)}"
    elif address >= reg.LFB_SPACE:
        name, meaning = "LFB", f"offset={address - reg.LFB_SPACE:#08x}"
    else:
        name, meaning = _register_write(address, value, alternate_map, card)
        if chips := "+".join(chip for bit, chip in _CHIPS if address & bit):
            name = f"{chips} {name}"
    word = f"{value:#06x}" if kind == AccessKind.WRITE_16 else f"{value:#010x}"
    return f"{name:{_NAME_WIDTH}} {word:>10}  {meaning}".rstrip()


def _register_lines(words: NDArray[np.uint32], owner: reg.Owner, features: Feature) -> Iterator[str]:
    for register in reg.REGISTERS.values():
        is_listed = register.writable and register.words == 1 and register not in _UNLISTED
        if is_listed and register.owner == owner and register.feature in features:
            word = int(words[register.offset // 4])
            head = f"  {register.name:{_NAME_WIDTH - 2}}{word:#010x}  "
            fields = textwrap.wrap(describe_fields(register, word, features), 120 - len(head))
            yield (head + f"\n{' ' * len(head)}".join(fields)).rstrip()


def describe_state(snapshot: Snapshot) -> str:
    """The registers of the FBI and of each TMU."""
    state, features = snapshot.state, snapshot.card.features
    counters = ", ".join(f"{c.name} {count:,}" for c, count in zip(COUNTERS, state["counters"].tolist(), strict=True))
    lines = [f"FBI: {state['width']}x{state['height']}, front buffer {state['front']}, back buffer {state['back']}"]
    lines += [*_register_lines(state["fbi"], reg.Owner.FBI, features), f"  {'counters':{_NAME_WIDTH - 2}}{counters}"]
    for tmu in range(snapshot.card.tmus):
        lines += [f"TMU {tmu}", *_register_lines(state["tmu"][tmu], reg.Owner.TMU, features)]
    return "\n".join(lines)
