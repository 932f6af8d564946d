"""Turns hw/registers.py into constants for Cython: an offset for each register and a mask for each field."""

import re
from collections.abc import Iterator
from enum import IntEnum

from hw import registers
from hw.cards import Feature
from hw.shortcuts import Shortcut

# Each becomes a table of truth values, indexed by offset / 4.
QUALITIES = {
    "IS_READABLE": lambda register: register.readable,
    "IS_STORED_IN_FBI": lambda register: register.writable and register.owner is registers.Owner.FBI,
    "IS_STORED_IN_TMU": lambda register: register.owner is registers.Owner.TMU,
}


def constants() -> Iterator[tuple[str, int]]:
    for name, value in vars(registers).items():
        if name.isupper() and isinstance(value, int):
            yield name, value
        elif isinstance(value, type) and issubclass(value, IntEnum):
            prefix = re.sub(r"(?<=.)([A-Z])", r"_\1", name).upper()
            yield from ((f"{prefix}_{member.name}", member.value) for member in value)
    yield from ((f"FEATURE_{feature.name}", feature.value) for feature in Feature)
    yield from ((f"SHORTCUT_{shortcut.name}", shortcut.value) for shortcut in Shortcut)
    for name, register in registers.REGISTERS.items():
        yield name, register.offset
        yield from ((f"{name}_{field.name.upper()}", field.mask) for field in register.fields)
    yield from ((f"COMBINER_{field.name.upper()}", field.mask) for field in registers.COMBINER_FIELDS)


def tables() -> dict[str, list[int]]:
    """One number for each of the 256 register offsets."""
    found = {name: [0] * 256 for name in QUALITIES}
    for register in registers.REGISTERS.values():
        for index in range(register.offset // 4, register.offset // 4 + register.words):
            for name, has_quality in QUALITIES.items():
                found[name][index] = int(has_quality(register))
    return found


def sources() -> dict[str, str]:
    header = ["#pragma once", "#include <stdint.h>"]
    declarations = ["from libc.stdint cimport uint32_t", 'cdef extern from "register_map.h" nogil:']
    for name, value in constants():
        header.append(f"#define SST_{name} {value:#x}")
        declarations.append(f'    enum: {name} "SST_{name}"')
    for name, values in tables().items():
        header.append(f"static const uint32_t SST_{name}[256] = {{{', '.join(map(hex, values))}}};")
        declarations.append(f'    const uint32_t {name} "SST_{name}"[256]')
    return {"register_map.h": "\n".join(header) + "\n", "register_map.pxd": "\n".join(declarations) + "\n"}
