"""Turns hw.cards.CardSpec into the Cython module `card_spec`: a C struct, a function that fills it, and constants.

The struct has a member for each field of CardSpec, and for each property that does not give text. A tuple
becomes an array and a count, whose name ends in `_count`. A field of any other type is for Python alone.
"""

import dataclasses
import re
from collections.abc import Iterator
from enum import Enum
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

from hw import cards

TEXT_BYTES = 256
C_TYPES = {bool: "bint", int: "uint32_t", float: "double"}


def constants() -> Iterator[tuple[str, int]]:
    """`Extension.TEXUMA` is EXTENSION_TEXUMA."""
    for name, value in vars(cards).items():
        if name.isupper() and type(value) is int:
            yield name, value
        elif isinstance(value, type) and issubclass(value, Enum) and issubclass(value, int):
            prefix = re.sub(r"(?<=.)([A-Z])", r"_\1", name).upper()
            yield from ((f"{prefix}_{key}", member.value) for key, member in value.__members__.items())
    yield "CARD_COUNT", len(cards.CARDS)


def is_held(kind: Any) -> bool:
    """Whether a C struct can hold a value of this type."""
    if get_origin(kind) is tuple:
        return get_args(kind)[1:] == (...,) and get_args(kind)[0] is not str and is_held(get_args(kind)[0])
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")
    return is_record or (isinstance(kind, type) and issubclass(kind, (str, *C_TYPES)))


def members(record: type) -> dict[str, Any]:
    """The type of each member of the struct for a dataclass or a named tuple."""
    properties = {
        name: get_type_hints(value.fget).get("return", NoneType)
        for name, value in vars(record).items()
        if isinstance(value, property)
    }
    kinds = get_type_hints(record) | {name: kind for name, kind in properties.items() if kind is not str}
    return {name: kind for name, kind in kinds.items() if is_held(kind)}


class Writer:
    def __init__(self) -> None:
        self.structs: dict[str, list[str]] = {}
        self.functions: dict[str, list[str]] = {}
        self.stubs: dict[str, list[str]] = {}

    def add(self, struct: str, record: type, examples: list[Any]) -> None:
        """An array has room for the longest tuple among the examples, which come from the table of cards."""
        declared, filled, stubbed = [], [], []
        for name, kind in members(record).items():
            values = [getattr(example, name) for example in examples]
            if get_origin(kind) is tuple:
                room = max([1, *map(len, values)])
                items = [item for value in values for item in value]
                c_type, python_type, store = self.element(get_args(kind)[0], items)
                declared += [f"{c_type} {name}[{room}]", f"uint32_t {name}_count"]
                filled += [
                    f"if len(source.{name}) > {room}:",
                    f'    raise ValueError("a card can have {room} {name} at most")',
                    f"target.{name}_count = len(source.{name})",
                    f"for i, item in enumerate(source.{name}):",
                    "    " + store.format(f"target.{name}[i]", "item"),
                ]
                stubbed += [f"{name}: list[{python_type}]", f"{name}_count: int"]
            elif isinstance(kind, type) and issubclass(kind, str):
                declared.append(f"char {name}[{TEXT_BYTES}]")
                filled.append(f"strncpy(target.{name}, source.{name}.encode(), {TEXT_BYTES - 1})")
                stubbed.append(f"{name}: str")
            else:
                c_type, python_type, store = self.element(kind, values)
                declared.append(f"{c_type} {name}")
                filled.append(store.format(f"target.{name}", f"source.{name}"))
                stubbed.append(f"{name}: {python_type}")
        self.structs[struct], self.functions[struct], self.stubs[struct] = declared, filled, stubbed

    def element(self, kind: Any, examples: list[Any]) -> tuple[str, str, str]:
        """The C type of a number or a struct, its type for mypy, and the statement that stores it."""
        for number, c_type in C_TYPES.items():
            if isinstance(kind, type) and issubclass(kind, number):
                return c_type, "float" if number is float else "int", "{} = {}"
        self.add(kind.__name__, kind, examples)
        return kind.__name__, kind.__name__, f"fill_{kind.__name__}(&{{}}, {{}})"


def blocks(heading: str, bodies: dict[str, list[str]]) -> list[str]:
    return ["\n    ".join([heading.format(name), *body]) for name, body in bodies.items()]


def sources() -> dict[str, str]:
    writer = Writer()
    writer.add("Card", cards.CardSpec, list(cards.CARDS.values()))
    declarations = [
        "from libc.stdint cimport uint32_t",
        "from libc.string cimport strncpy",
        "cdef extern from *:",
        *(f'    enum: {name} "({value})"' for name, value in constants()),
        *blocks("cdef struct {}:", writer.structs),
        *blocks("cdef inline int fill_{0}({0}* target, object source) except -1:", writer.functions),
    ]
    stub = [*(f"{name}: int" for name, _ in constants()), *blocks("class {}:", writer.stubs)]
    return {"card_spec.pxd": "\n".join([*declarations, ""]), "card_spec.pyi": "\n".join([*stub, ""])}
