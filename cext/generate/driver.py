"""Makes the driver's compilation unit from cext/driver: its C types, and its modules joined into one."""

import ast
from pathlib import Path

MODULES = sorted(path for path in Path("cext/driver").glob("*.py") if path.stem != "__init__")
NATIVE = "@cfunc\n@nogil\n@exceptval(check=False)"


def c_member(member: ast.AnnAssign) -> str:
    name, kind = ast.unparse(member.target), member.annotation
    if not isinstance(kind, ast.Subscript):
        return f"{ast.unparse(kind)} {name}"
    if isinstance(member.value, ast.Call):
        return f"{ast.unparse(kind.slice)} {name}[{ast.unparse(member.value.args[0])}]"
    return f"{ast.unparse(kind.slice)}* {name}"


def sources() -> dict[str, str]:
    numbers, structs, functions = [], [], []
    for path in MODULES:
        source = path.read_text()
        for node in ast.parse(source).body:
            match node:
                case ast.Assign(targets=[ast.Name(name)], value=value):
                    # Not an enum, whose members C would limit to int.
                    number = ast.literal_eval(value)
                    numbers.append(f'    enum: {name} "({number}{"u" if number >> 31 > 0 else ""})"')
                case ast.ClassDef(name=name, body=body):
                    members = [f"    {c_member(member)}" for member in body if isinstance(member, ast.AnnAssign)]
                    structs.append("\n".join([f"cdef struct {name}:", *members]))
                case ast.FunctionDef(lineno=line, decorator_list=decorators):
                    text = "\n".join(source.splitlines()[decorators[0].lineno - 1 : node.end_lineno])
                    functions.append(f"# {path}:{line}\n{text.replace('@native', NATIVE)}")
    return {
        "driver_types.pxi": "\n".join(["cdef extern from *:", *numbers, *structs, ""]),
        "driver_modules.pxi": "\n\n".join(functions) + "\n",
    }
