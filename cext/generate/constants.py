"""Turns the enums, opcodes and stream constants of glide/api into the Cython module `glide_constants`.

It also writes stubs for that module and for `register_map`, so that mypy checks each `gr.X` and `sst.X` of the driver.
"""

import re
import runpy
from collections.abc import Iterable, Iterator
from pathlib import Path

from glide.api import records
from glide.api.constants import SPELLINGS, VERSIONS
from glide.api.events import Cause, Event
from glide.api.table import calls_by_opcode, deferred_calls
from glide.api.vertices import PARAMETER_WORDS, PARAMETERS

MAX_SETTINGS = 64  # `Glide.pending` has a bit for each.


def constants() -> Iterator[tuple[str, int]]:
    """`Lod.LOD_256` is LOD_256, `Compare.LESS` is COMPARE_LESS, and a call's name is its opcode."""
    for enum, spelling in SPELLINGS.items():
        prefix = re.sub(r"(?<=.)([A-Z])", r"_\1", enum.__name__).upper()
        for name, member in enum.__members__.items():
            yield f"{prefix}_{spelling.c_name(name).removeprefix(spelling.prefix)}", member.value
    yield from {call.name: opcode for api in VERSIONS for opcode, call in calls_by_opcode(api).items()}.items()
    yield from ((name, value) for name, value in vars(records).items() if name.isupper())
    yield from ((f"EVENT_{name}", event.value) for name, event in Event.__members__.items())
    yield from ((f"CAUSE_{cause.name}", cause.value) for cause in Cause)
    yield from ((f"PARAM_{parameter.name}", index) for index, parameter in enumerate(PARAMETERS))
    yield "PARAM_COUNT", len(PARAMETERS)
    if len(deferred_calls()) > MAX_SETTINGS:
        raise ValueError(f"glide/api/table.py defers {len(deferred_calls())} calls, but the limit is {MAX_SETTINGS}")
    yield "SETTING_COUNT", len(deferred_calls())
    yield "SETTING_WORDS", max(call.fixed_words for call in deferred_calls())


def tables() -> dict[str, list[int]]:
    """Each is indexed by one of the PARAM_ constants."""
    return {
        "PARAM_NAMES": [parameter.value for parameter in PARAMETERS],
        "PARAM_WORDS": [PARAMETER_WORDS[parameter] for parameter in PARAMETERS],
    }


def c_constant(name: str, value: int) -> str:
    """A line of a `cdef extern from *` block. The value is pasted in, since C would limit an enum's to an int."""
    return f'    enum: {name} "({value}{"u" if value >> 31 > 0 else ""})"'


def stub(numbers: Iterable[str], arrays: Iterable[str]) -> str:
    lines = [*(f"{name}: int" for name in dict.fromkeys(numbers)), *(f"{name}: list[int]" for name in arrays)]
    return "\n".join([*lines, ""])


def sources() -> dict[str, str]:
    numbers = dict(constants())
    declarations = [
        "from libc.stdint cimport uint32_t",
        "cdef extern from * nogil:",
        '    """',
        *(
            f"    __attribute__((unused)) static const unsigned GLIDE_{name}[] = {{{', '.join(map(str, values))}}};"
            for name, values in tables().items()
        ),
        '    """',
        *(f'    const uint32_t {name} "GLIDE_{name}"[{len(values)}]' for name, values in tables().items()),
        *(c_constant(name, value) for name, value in numbers.items()),
    ]
    registers = runpy.run_path(str(Path(__file__).with_name("registers.py")))
    return {
        "glide_constants.pxd": "\n".join([*declarations, ""]),
        "glide_constants.pyi": stub(numbers, tables()),
        "register_map.pyi": stub(dict(registers["constants"]()), registers["tables"]()),
    }
