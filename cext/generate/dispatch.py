"""Turns the API table into the driver's dispatcher, and Glide's enums and opcodes into constants for Cython."""

import re
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from glide.api.constants import SPELLINGS, VERSIONS
from glide.api.schema import BLOBS, WORD_COUNTS, Call, Kind, Param, Role
from glide.api.table import calls_by_opcode

DRIVER = Path("cext/driver")
HANDLERS = {name for path in DRIVER.glob("*.py") for name in re.findall(r"^def (\w+)", path.read_text(), re.M)}
TMU_COUNT = 2

# How a handler gets each kind of argument from the record's words. A blob follows, if the kind has one.
ARGUMENTS = {
    Kind.U8: "<u8>words[{}]",
    Kind.U16: "<u16>words[{}]",
    Kind.I16: "<int16_t>words[{}]",
    Kind.BOOL: "words[{}] != 0",
    Kind.F32: "float_of(words[{}])",
    Kind.VERTEX: "<Vertex*>&words[{}]",
    Kind.TEX_INFO: "<TexInfo*>&words[{}]",
    Kind.TEXTURE: "<TexInfo*>&words[{}]",
}


def constants() -> Iterator[tuple[str, int]]:
    """`Lod.LOD_256` is LOD_256, `Compare.LESS` is COMPARE_LESS, and a call's name is its opcode."""
    for enum, spelling in SPELLINGS.items():
        prefix = re.sub(r"(?<=.)([A-Z])", r"_\1", enum.__name__).upper()
        for name, member in enum.__members__.items():
            yield f"{prefix}_{spelling.c_name(name).removeprefix(spelling.prefix)}", member.value
    yield from {call.name: opcode for api in VERSIONS for opcode, call in calls_by_opcode(api).items()}.items()


def placed_params(call: Call) -> Iterator[tuple[Param, int, int]]:
    """Each parameter that a record holds, with the indices of its first and last words."""
    first = 0
    for param in call.params:
        if count := WORD_COUNTS[param.kind]:
            yield param, first, first + count - 1
            first += count


def argument(param: Param, first: int) -> str:
    return ARGUMENTS.get(param.kind, "words[{}]").format(first)


def arguments(call: Call) -> str:
    found = ["glide"]
    for param, first, last in placed_params(call):
        if param.kind not in BLOBS or first < last:
            found.append(argument(param, first))
        if param.kind in BLOBS:
            found.append(f"blob_{param.name}")
    return ", ".join(found)


def is_allowed(param: Param, first: int) -> str:
    """The test of an enum argument."""
    enum: type[IntEnum] = param.enum
    flags = SPELLINGS[enum].flags
    values = {member.value & ~flags for member in enum} | ({-1} if param.optional else set())
    if param.name == "tmu":
        values = set(range(TMU_COUNT))
    value = f"<i32>{argument(param, first)}" + (f" & ~{flags}" if flags else "")
    if max(values) - min(values) + 1 == len(values):
        return f"{min(values)} <= ({value}) <= {max(values)}"
    return f"({value}) in {tuple(sorted(values))}"


def handler(call: Call, api: int) -> str | None:
    if call.inert:
        return None
    return f"{call.name}3" if api == 3 and f"{call.name}3" in HANDLERS else call.name


def sources() -> dict[str, str]:
    settings = {opcode: call for opcode, call in calls_by_opcode(3).items() if call.group}
    groups = {
        opcode: sum(1 << other - min(settings) for other in settings if settings[other].group == call.group)
        for opcode, call in settings.items()
    }
    environment = Environment(trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    dispatcher = environment.from_string((DRIVER / "dispatch.pxi.j2").read_text()).render(
        globals() | {"Role": Role, "settings": settings, "groups": groups}
    )
    names = [f'    enum: {name} "({value})"' for name, value in constants()]
    return {"driver_dispatch.pxi": dispatcher, "glide_constants.pxd": "\n".join(["cdef extern from *:", *names, ""])}
