"""Turns the API table into the two dispatchers of the driver: one runs a record, and the other scrubs it."""

import ast
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from glide.api.constants import SPELLINGS, VERSIONS
from glide.api.schema import BLOBS, WORD_COUNTS, Call, Element, Kind, Param, Role
from glide.api.table import calls_by_opcode, deferred_calls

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

# The kinds of argument that a record copies from the program's memory.
POINTED_AT = BLOBS | {Kind.VERTEX, Kind.TEX_INFO}


def placed_params(call: Call) -> Iterator[tuple[Param, int, int]]:
    """Each parameter that a record holds, with the indices of its first and last words."""
    first = 0
    for param in call.params:
        if count := WORD_COUNTS[param.kind]:
            yield param, first, first + count - 1
            first += count


def argument(param: Param, first: int) -> str:
    return ARGUMENTS.get(param.kind, "words[{}]").format(first)


def arguments_by_name(call: Call) -> dict[str, list[str]]:
    """The one or two arguments that a handler gets for each parameter."""
    found = {}
    for param, first, last in placed_params(call):
        found[param.name] = [argument(param, first)] if param.kind not in BLOBS or first < last else []
        if param.kind in BLOBS:
            found[param.name].append(f"blob_{param.name}")
    return found


def arguments(call: Call) -> str:
    return ", ".join(["glide", *(part for parts in arguments_by_name(call).values() for part in parts)])


def is_allowed(param: Param, first: int) -> str:
    """The test of an enum argument."""
    flags = SPELLINGS[param.enum].flags
    values = {member.value & ~flags for member in param.enum} | ({-1} if param.optional else set())
    value = f"<i32>{argument(param, first)}" + (f" & ~{flags}" if flags else "")
    if max(values) - min(values) + 1 == len(values):
        return f"{min(values)} <= ({value}) <= {max(values)}"
    return f"({value}) in {tuple(sorted(values))}"


def is_on_card(call: Call) -> str:
    """The test of whether the card has the feature that a call needs."""
    return f"glide.card.extensions & {call.needs.value} == {call.needs.value}"


def is_one_vertex(param: Param) -> bool:
    return param.kind is Kind.VERTEX or (param.element is Element.VERTEX3 and not param.vertex_count)


def has_host_data(call: Call) -> bool:
    """Whether scrubbing can change the call's record. A snapshot is scrubbed in Python."""
    return call.role is not Role.RESTORE and any(param.kind in POINTED_AT or param.unread for param in call.params)


def read_rule(call: Call) -> str:
    """The call of cext/driver/reads.py that `call.reads` stands for, or nothing. Each blob must be in it."""
    named, rule, given = arguments_by_name(call), "", []
    if call.reads:
        match ast.parse(call.reads, mode="eval").body:
            case ast.Call(func=ast.Name(rule), args=args, keywords=[]):
                given = [ast.unparse(arg) for arg in args]
    missed = [p.name for p in call.params if p.kind in BLOBS and not is_one_vertex(p) and p.name not in given]
    if missed or bool(rule) != bool(call.reads) or not all(name in named or name.isdigit() for name in given):
        raise ValueError(
            f"glide/api/table.py: `reads` of {call.name} must call a function with parameters and numbers, and name "
            f"each blob. It is {call.reads!r}"
        )
    parts = ["scrubber", "glide", *(part for name in given for part in named.get(name, [name]))]
    return rule and f"{rule}({', '.join(parts)})"


def group_mask(call: Call) -> int:
    """The bits of `Glide.pending` that a deferred call sets."""
    return sum(1 << index for index, other in enumerate(deferred_calls()) if other.group == call.group)


def sources() -> dict[str, str]:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.globals |= globals() | {"VERSIONS": VERSIONS, "calls_by_opcode": calls_by_opcode}
    environment.tests["one_vertex"] = is_one_vertex
    return {f"driver_{name}.pxi": environment.get_template(f"{name}.pxi.j2").render() for name in ("dispatch", "scrub")}
