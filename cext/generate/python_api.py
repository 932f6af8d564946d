"""Turns the API table into typed Python: methods, structures, and a module of constants for each version.

They are written as files, and not made at import, so that editors and type checkers can read them. Calls that hand
back more than a number, or that only concern the host, are written by hand in glide/card/calls.
"""

import textwrap
from enum import IntEnum

from jinja2 import Environment

from glide.api import constants, table
from glide.api.schema import SLOTS, Call, Kind, Linkage, Param
from glide.api.structures import Member, structures

ANNOTATIONS = {
    Kind.BOOL: "bool | int",
    Kind.F32: "float",
    Kind.VERTEX: "Vertex",
    Kind.TEX_INFO: "TexInfo",
    Kind.TEXTURE: "TexInfo",
    Kind.BYTES: "Data",
    Kind.CURSOR: "Data",
    Kind.WORDS: "Data",
    Kind.VERTICES: "Vertices",
    Kind.POINTERS: "Iterable[Data]",
    Kind.UNUSED: "object",
}
RESULTS = {Kind.BOOL: "bool", Kind.F32: "float", Kind.STRING: "str"}

# These structures keep C's layout, as ctypes classes. Each has its docstring here.
C_STRUCTURES = {
    "GrTmuVertex": "One TMU's s/w, t/w and 1/w.",
    "GrVertex": "A Glide 2 vertex: pixels, colours from 0 to 255, depth from 0 to 65535 in `ooz`, and 1/w in `oow`.",
}
# These become named tuples, without their pointers. Each has its docstring here, and any default for its members.
TUPLES = {
    "GrSstPerfStats_t": ("The five pixel counters.", None),
    "GrTMUConfig_t": ("A TMU's revision, and its memory in MiB.", None),
    "Gu3dfHeader": ("The size, the levels and the format of a .3df file.", None),
    "GrMipMapInfo": (
        "A record of the texture manager. `lod_min` is the smallest level, and `lod_max` the largest.",
        None,
    ),
    "GrResolution": ("A screen mode, or a pattern in which the default, GR_QUERY_ANY, matches everything.", -1),
}
MEMBER_TYPES = {"float": "float", "GuNccTable": "bytes"}
# These are written by hand, in glide.card.calls.structures.
HANDWRITTEN = {
    2: ["GrTexInfo", "GrHwConfiguration", "GrLfbInfo_t", "GrState", "Gu3dfInfo"],
    3: ["GrTexInfo3", "GrLfbInfo_t", "GrState", "Gu3dfInfo"],
}

STRUCTURES = '''\
"""Glide's structures. Written by cext/generate/python_api.py from glide/api/structures.py: do not edit."""

import ctypes
from typing import NamedTuple
{% for name, summary in c_structures.items() %}


class {{ name }}(ctypes.Structure):
    """{{ summary }}"""

{% for member in declared[name].members %}
    {{ member.name }}: {{ member_annotation(member) }}
{% endfor %}

    __slots__ = ()
    _fields_ = (
{% for member in declared[name].members %}
        ("{{ member.name }}", {{ member_ctype(member) }}),
{% endfor %}
    )
{% endfor %}
{% for name, (summary, default) in tuples.items() %}


class {{ name }}(NamedTuple):
    """{{ summary }}"""

{% for member in declared[name].members if not member.is_pointer %}
    {{ member.name }}: {{ member_annotation(member) }}{{ "" if default is none else " = %s" % default }}
{% endfor %}
{% endfor %}
'''

CALLS = '''\
"""The Glide calls. Written by cext/generate/python_api.py from the API table: do not edit."""

from collections.abc import Iterable

from glide.api import constants as gr
from glide.card.calls.arguments import Data, TexInfo, Vertex, Vertices
from glide.card.calls.library import Library
{% for api, methods in methods_by_api.items() %}


class Calls{{ api }}(Library):
    """The calls of Glide {{ api }} that take and give plain values."""
{% for method in methods %}

{{ method }}
{% endfor %}
{% endfor %}
'''

HEADER = '''\
"""What glide.h declares for Glide {{ api }}. Written by cext/generate/python_api.py from the API table: do not edit."""

from typing import Final

{% for module, name, alias in imports %}
from {{ module }} import {{ name }} as {{ alias }}
{% endfor %}

{% for name, value in values.items() %}
{{ name }}: Final = {{ value }}
{% endfor %}

__all__ = [
{% for name in imports | map(attribute=2) | list + values | list %}
    "{{ name }}",
{% endfor %}
]
'''


def is_regular(call: Call) -> bool:
    has_slot = any(param.kind in SLOTS for param in call.params)
    return not (call.host_only or call.linkage is Linkage.NONE or call.outputs or has_slot or call.gives_pointer)


def annotation(param: Param) -> str:
    if param.enum:
        return f"gr.{param.enum.__name__} | int"
    if param.kind is Kind.BYTES and param.optional:
        return "Data | None"
    return ANNOTATIONS.get(param.kind, "int")


def docstring(call: Call) -> str:
    """The call's summary, then the constants that its parameters take."""
    users: dict[type[IntEnum], list[str]] = {}
    for param in call.params:
        if param.enum:
            users.setdefault(param.enum, []).append(f"`{param.name}`")
    choices = [f"- {', '.join(names)}: {', '.join(constants.c_names(enum))}" for enum, names in users.items()]
    lines = [line for choice in choices for line in textwrap.wrap(choice, 112, subsequent_indent="  ")]
    return "\n".join([f'"""{call.summary}', "", *lines, '"""']) if lines else f'"""{call.summary}"""'


def method(call: Call) -> str:
    parameters = ", ".join(["self", *(f"{param.name}: {annotation(param)}" for param in call.params)])
    run = f"self._session.call({', '.join([repr(call.name), *(param.name for param in call.params)])})"
    if call.result:
        result = RESULTS.get(call.result.kind, "int")
        body = f"return {result}({run}.result or {result}())"
    else:
        result, body = "None", run
    source = f"def {call.name}({parameters}) -> {result}:\n" + textwrap.indent(f"{docstring(call)}\n{body}", "    ")
    return textwrap.indent(source, "    ")


def member_annotation(member: Member) -> str:
    return f'"ctypes.Array[{member.c_type}]"' if member.shape else MEMBER_TYPES.get(str(member.c_type), "int")


def member_ctype(member: Member) -> str:
    element = member.c_type if member.c_type in C_STRUCTURES else f"ctypes.c_{member.c_type}"
    return " * ".join(map(str, [element, *reversed(member.shape)]))


def header(api: int, environment: Environment) -> str:
    enums = [enum.__name__ for enum, spelling in constants.SPELLINGS.items() if api in spelling.versions]
    generated = [name for name in (*C_STRUCTURES, *TUPLES) if name in structures(api)]
    imports = [
        *(("glide.api.constants", name, name.removesuffix("3")) for name in enums),
        *(("glide.card.calls.structures", name, name.removesuffix("3")) for name in HANDWRITTEN[api]),
        *(("glide.card.calls.generated_structures", name, name) for name in generated),
        ("glide.card.textures.ncc", "GuNccTable", "GuNccTable"),
        (f"glide.card.calls.glide{api}", f"Glide{api}", f"Glide{api}"),
    ]
    values = {
        name: f"{type(value).__name__.removesuffix('3')}.{value.name}" if isinstance(value, IntEnum) else repr(value)
        for name, value in constants.c_constants(api).items()
    }
    return environment.from_string(HEADER).render(api=api, imports=imports, values=values)


def sources() -> dict[str, str]:
    environment = Environment(trim_blocks=True, keep_trailing_newline=True)
    methods_by_api = {
        api: [method(call) for call in table.calls(api).values() if is_regular(call)] for api in constants.VERSIONS
    }
    return {
        "glide/card/calls/generated.py": environment.from_string(CALLS).render(methods_by_api=methods_by_api),
        "glide/card/calls/generated_structures.py": environment.from_string(STRUCTURES).render(
            declared=structures(2) | structures(3),
            c_structures=C_STRUCTURES,
            tuples=TUPLES,
            member_annotation=member_annotation,
            member_ctype=member_ctype,
        ),
        **{f"glide/glide{api}.py": header(api, environment) for api in constants.VERSIONS},
    }
