"""Lists what differs between two cards, in the terms of the data sheet."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from glide.compare.results import Setting
from glide.inspect.registers import enum_name
from hw import Chip
from hw import registers as reg
from hw.cards import CardSpec

# The offsets of the FBI's registers that bear on a draw.
_DRAWING = range(reg.FBZ_COLOR_PATH.offset, reg.FOG_TABLE.offset + 1)


def different_specs(a: CardSpec, b: CardSpec) -> Iterator[Setting]:
    for name, in_a, in_b in ("card", a.title, b.title), ("mip rule", a.mip_rule.value, b.mip_rule.value):
        if in_a != in_b:
            yield Setting(name, in_a, in_b)


def different_registers(a: NDArray[np.void], b: NDArray[np.void], tmus: int) -> Iterator[Setting]:
    """Compares the registers that bear on a draw, in two `STATE` arrays. `tmus` is how many TMUs both cards have."""
    if a["width"] != b["width"] or a["height"] != b["height"]:
        yield Setting("screen", f"{a['width']}x{a['height']}", f"{b['width']}x{b['height']}")
    for register in reg.REGISTERS.values():
        if register.owner == reg.Owner.FBI and register.offset in _DRAWING:
            yield from _register("", register, a["fbi"], b["fbi"])
        elif register.owner == reg.Owner.TMU:
            for tmu in range(tmus):
                yield from _register(f"TMU {tmu} ", register, a["tmu"][tmu], b["tmu"][tmu])
    for tmu in range(tmus):
        yield from _first_difference(f"TMU {tmu} palette[{{}}]", a["palette"][tmu], b["palette"][tmu])


def different_textures(a: Chip, b: Chip) -> Iterator[Setting]:
    """Compares as much of each texture memory as both cards have."""
    is_shared = a.card.texture_memories < a.card.tmus
    for tmu, (in_a, in_b) in enumerate(zip(a.snapshot().texture_memory, b.snapshot().texture_memory, strict=False)):
        owner = "texture" if is_shared else f"TMU {tmu}"
        yield from _first_difference(f"{owner} memory at {{:#x}}", in_a[: len(in_b)], in_b[: len(in_a)])


def _register(unit: str, register: reg.Register, a: NDArray[np.uint32], b: NDArray[np.uint32]) -> Iterator[Setting]:
    words = slice(register.offset // 4, register.offset // 4 + register.words)
    if register.words > 1 or not register.fields:
        yield from _first_difference(unit + register.name + "[{}]" * (register.words > 1), a[words], b[words])
        return
    for field in register.fields:
        values = [field.decode(side[words].item()) for side in (a, b)]
        if values[0] != values[1]:
            in_a, in_b = (enum_name(field.values, value) if field.values else str(value) for value in values)
            yield Setting(f"{unit}{register.name}.{field.name}", in_a, in_b)


def _first_difference(
    name: str, a: NDArray[np.uint32 | np.uint8], b: NDArray[np.uint32 | np.uint8]
) -> Iterator[Setting]:
    """`name` has a place for the index of the first item that differs."""
    if len(places := np.flatnonzero(a != b)):
        at, digits = int(places[0]), 2 + 2 * a.itemsize
        more = f", and {len(places) - 1:,} more" * (len(places) > 1)
        yield Setting(name.format(at) + more, f"{a[at]:#0{digits}x}", f"{b[at]:#0{digits}x}")
