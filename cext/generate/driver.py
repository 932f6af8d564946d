"""Joins the modules of cext/driver into one compilation unit: their constants, their structs and their functions.

docs/architecture.md describes the dialect that they are written in. Anything outside it is refused, with its place.
"""

import ast
import runpy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from types import SimpleNamespace
from typing import NoReturn

from glide.api.constants import VERSIONS
from glide.api.table import calls_by_opcode

HERE = Path(__file__).parent
DRIVER = HERE.parent / "driver"
CONSTANTS = runpy.run_path(str(HERE / "constants.py"))
CARD_SPEC = runpy.run_path(str(HERE / "card_spec.py"))

NATIVE = "@cfunc\n@nogil\n@exceptval(check=False)"
POINTERS = ("pointer", "array_ptr")
ARITHMETIC = (ast.Constant, ast.Name, ast.Attribute, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load)

# A snapshot stores the members of this struct from this member on, and these structs in its slots.
ROOT, FIRST_STORED_MEMBER = "Glide", "started"
SLOT_STRUCTS = ("State", "Layout")
# The types that a snapshot can store, as NumPy spells them.
STORED_TYPES = {
    "u8": "|u1", "u16": "<u2", "u32": "<u4", "u64": "<u8", "i32": "<i4", "i64": "<i8", "bint": "<u4", "f32": "<f4",
    "f64": "<f8",
}  # fmt: skip


class DialectError(Exception):
    """The driver's source has something that would not be compiled as it reads."""


@dataclass
class Member:
    place: str
    name: str
    c_type: str
    length: int | None  # It is None unless the member is an array.
    stored_as: str
    default: float


class Unit:
    """What the modules define. They share one namespace, so a name may be defined only once."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.numbers: dict[str, int] = {}
        self.structs: dict[str, list[Member]] = {}
        self.functions: dict[str, str] = {}
        self.places: dict[str, str] = {}
        self._namespaces = {
            "gr": SimpleNamespace(**dict(CONSTANTS["constants"]())),
            "cards": SimpleNamespace(**dict(CARD_SPEC["constants"]())),
        }
        self._unread = {path.stem: path for path in paths}
        self._path = Path()
        while self._unread:
            self._read(next(iter(self._unread)))

    def _read(self, module: str) -> None:
        if module not in self._unread:
            return
        path = self._unread.pop(module)
        source = path.read_text(encoding="utf-8")
        tree = ast.parse(source, str(path))
        for node in tree.body:  # A constant may be made of those that the module imports.
            if isinstance(node, ast.ImportFrom):
                self._read(node.module or "")
        self._path = path
        for node in tree.body[ast.get_docstring(tree) is not None :]:
            self._take(node, source)

    def _take(self, node: ast.stmt, source: str) -> None:
        match node:
            case ast.ImportFrom(level=1, module=str(), names=names):
                if any(name.asname or name.name == "*" for name in names):
                    self._refuse(node, "imports are dropped, so they cannot use `as` or `*`")
            case ast.Import() | ast.ImportFrom():
                self._refuse(node, "an import must read `from .module import names`")
            case ast.Assign(targets=[ast.Name(name)], value=value):
                self._define(node, name)
                self.numbers[name] = self._integer(value)
            case ast.AnnAssign():
                self._refuse(node, "a constant is written `NAME = integer`, with no type")
            case ast.ClassDef(name=name, bases=[ast.Name("Struct")], keywords=[], decorator_list=[], body=body):
                self._define(node, name)
                self.structs[name] = [self._member(line) for line in body[ast.get_docstring(node) is not None :]]
            case ast.ClassDef():
                self._refuse(node, "a class must derive from Struct alone, and have no decorator")
            case ast.FunctionDef(name=name):
                self._define(node, name)
                self.functions[name] = self._function(node, source)
            case _:
                self._refuse(node, "a module can hold only imports, integer constants, structs and functions")

    def _function(self, node: ast.FunctionDef, source: str) -> str:
        decorators = [ast.unparse(decorator) for decorator in node.decorator_list]
        if decorators not in (["native"], ["native", "inline"]):
            self._refuse(node, "a function needs the decorator @native, and may have @inline after it")
        arguments = node.args
        if arguments.vararg or arguments.kwarg or arguments.kwonlyargs or arguments.posonlyargs:
            self._refuse(node, "a function can have only plain parameters")
        if node.returns is None or not all(argument.annotation for argument in arguments.args):
            self._refuse(node, "each parameter and the result need a type")
        lines = source.splitlines()[node.decorator_list[0].lineno : node.end_lineno]
        return "\n".join([f"# {self._path.name}:{node.lineno}", NATIVE, *lines])

    def _member(self, node: ast.stmt) -> Member:
        if not (isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)):
            self._refuse(node, "a struct can hold only members, each written `name: type`")
        name, kind, length = node.target.id, node.annotation, None
        match node.value:
            case None:
                keywords = []
            case ast.Call(func=ast.Name("member"), args=[], keywords=keywords):
                pass
            case ast.Call(func=ast.Name("array"), args=[size], keywords=keywords) if isinstance(kind, ast.Subscript):
                kind, length = kind.slice, self._integer(size)
            case _:
                self._refuse(node, "a member's value can only be `member(...)`, or `array(length, ...)` for an array")
        member = Member(self._place(node), name, self._c_type(kind), length, name, 0)
        for keyword in keywords:
            match keyword:
                case ast.keyword("stored_as", ast.Constant(str(stored_as))):
                    member.stored_as = stored_as
                case ast.keyword("default", ast.Constant(float(default))):
                    member.default = default
                case ast.keyword("default", value):
                    member.default = self._integer(value)
                case _:
                    self._refuse(node, 'a member takes only `stored_as="name"` and `default=number`')
        return member

    def _c_type(self, node: ast.expr) -> str:
        if isinstance(node, ast.Subscript) and ast.unparse(node.value) in POINTERS:
            return f"{self._c_type(node.slice)}*"
        if not isinstance(node, ast.Name | ast.Attribute):
            self._refuse(node, f"a member's type must be a name, {POINTERS[0]}[type] or {POINTERS[1]}[type]")
        return ast.unparse(node)

    def _integer(self, node: ast.expr) -> int:
        reason = f"`{ast.unparse(node)}` must be an integer, made of literals, earlier constants, `gr.X` and `cards.X`"
        if not all(isinstance(part, ARITHMETIC) for part in ast.walk(node)):
            self._refuse(node, reason)
        try:
            value = eval(ast.unparse(node), {"__builtins__": {}}, self.numbers | self._namespaces)
        except (NameError, AttributeError, TypeError, ValueError, ArithmeticError):
            self._refuse(node, reason)
        if not isinstance(value, int):
            self._refuse(node, reason)
        return int(value)

    def _define(self, node: ast.stmt, name: str) -> None:
        if name in self.places:
            self._refuse(node, f"{name} is already defined at {self.places[name]}, and all modules share their names")
        self.places[name] = self._place(node)

    def _place(self, node: ast.stmt | ast.expr) -> str:
        return f"{self._path}:{node.lineno}"

    def _refuse(self, node: ast.stmt | ast.expr, reason: str) -> NoReturn:
        raise DialectError(f"{self._place(node)}: {reason}") from None


def check_handlers(unit: Unit) -> None:
    """The dispatcher calls the functions that the API table names, so these two must agree."""
    for call in (call for api in VERSIONS for call in calls_by_opcode(api).values() if not call.inert):
        if call.handler not in unit.functions:
            raise DialectError(f"glide/api/table.py: {call.name} needs a function {call.handler} in cext/driver")
        if call.api == 3 and not call.own_handler and (place := unit.places.get(f"{call.name}3")):
            raise DialectError(f"{place}: no call reaches this function, since {call.name} lacks `own_handler=True`")


def struct_declarations(unit: Unit) -> Iterator[str]:
    """C needs each struct to come after those that it contains."""
    contained = {name: {m.c_type for m in members} & unit.structs.keys() for name, members in unit.structs.items()}
    try:
        order = list(TopologicalSorter({name: sorted(inner) for name, inner in contained.items()}).static_order())
    except CycleError as error:
        raise DialectError(f"{unit.places[error.args[1][0]]}: this struct contains itself") from None
    for name in order:
        yield f"cdef struct {name}:"
        yield from (f"    {m.c_type} {m.name}{'' if m.length is None else f'[{m.length}]'}" for m in unit.structs[name])


def stored_structs(unit: Unit) -> dict[str, list[Member]]:
    """The members that a snapshot stores, for each struct that it reaches."""
    root = unit.structs[ROOT]
    found = {ROOT: root[[member.name for member in root].index(FIRST_STORED_MEMBER) :]}
    found |= {name: unit.structs[name] for name in SLOT_STRUCTS}
    waiting = list(found.values())
    while waiting:
        names = set()
        for member in waiting.pop():
            if member.stored_as in names:
                raise DialectError(f"{member.place}: another member is already stored as {member.stored_as}")
            names.add(member.stored_as)
            if member.c_type in unit.structs:
                waiting.append(found.setdefault(member.c_type, unit.structs[member.c_type]))
            elif member.c_type not in STORED_TYPES:
                raise DialectError(f"{member.place}: a snapshot stores this member, but cannot hold a {member.c_type}")
    return found


def stored_layouts(unit: Unit) -> Iterator[str]:
    """A function that tells glide/driver/members.py where the compiler has put each stored member."""
    structs = stored_structs(unit)
    yield "def stored_structs():"
    yield from (f"    cdef {name} a_{name}" for name in structs)
    yield "    return {"
    for name, members in structs.items():
        base = f"<char*>&a_{name}.{members[0].name}" if name == ROOT else f"<char*>&a_{name}"
        yield f'        "{name}": (<char*>(&a_{name} + 1) - {base}, ['
        for member in members:
            kind = STORED_TYPES.get(member.c_type, member.c_type)
            offset = f"<char*>&a_{name}.{member.name} - {base}"
            yield f'            ("{member.stored_as}", "{kind}", {member.length}, {offset}, {member.default}),'
        yield "        ]),"
    yield "    }"


def sources() -> dict[str, str]:
    unit = Unit(sorted(path for path in DRIVER.glob("*.py") if path.stem != "__init__"))
    check_handlers(unit)
    numbers = [CONSTANTS["c_constant"](name, value) for name, value in unit.numbers.items()]
    return {
        "driver_types.pxi": "\n".join(
            ["cdef extern from *:", *numbers, *struct_declarations(unit), *stored_layouts(unit), ""]
        ),
        "driver_modules.pxi": "\n\n".join(unit.functions.values()) + "\n",
    }
