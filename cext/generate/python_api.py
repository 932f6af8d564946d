"""Turns the API table into typed Python: a method for each call, and a module of constants for each version.

Calls that hand back more than a number, or that only concern the host, are written out in glide/card/calls.
"""

import textwrap
from enum import IntEnum

from jinja2 import Environment

from glide.api import constants, table
from glide.api.schema import SLOTS, Call, Kind, Linkage, Param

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

# Each module's names for the structures of glide.card.calls.structures.
STRUCTURES = {
    2: ["GrTexInfo", "GrVertex", "GrTmuVertex", "GrHwConfiguration", "GrMipMapInfo", "GrSstPerfStats_t"],
    3: ["GrTexInfo3", "GrResolution"],
}

CALLS = '''\
"""The Glide calls. Written by cext/generate/python_api.py from the API table: do not edit."""

from collections.abc import Iterable

from glide.api import constants as gr
from glide.card.calls.arguments import Data, TexInfo, Vertex, Vertices
from glide.card.calls.common import CommonGlide
{% for class_name, base, summary, methods in classes %}


class {{ class_name }}({{ base }}):
    """{{ summary }}"""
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
    return not (call.host_only or call.linkage is Linkage.NONE or call.outputs or has_slot)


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
    run = f"self._call({', '.join([repr(call.name), *(param.name for param in call.params)])})"
    if call.result:
        result = RESULTS.get(call.result.kind, "int")
        body = f"return {result}({run}.result or {result}())"
    else:
        result, body = "None", run
    source = f"def {call.name}({parameters}) -> {result}:\n" + textwrap.indent(f"{docstring(call)}\n{body}", "    ")
    return textwrap.indent(source, "    ")


def classes() -> list[tuple[str, str, str, list[str]]]:
    two, three = ([method(call) for call in table.calls(api).values() if is_regular(call)] for api in (2, 3))
    return [
        ("Calls", "CommonGlide", "What both versions have alike.", [text for text in two if text in three]),
        ("Calls2", "Calls", "The rest of Glide 2.", [text for text in two if text not in three]),
        ("Calls3", "Calls", "The rest of Glide 3.", [text for text in three if text not in two]),
    ]


def header(api: int, environment: Environment) -> str:
    enums = [enum.__name__ for enum, spelling in constants.SPELLINGS.items() if api in spelling.versions]
    structures = [*STRUCTURES[api], "GrLfbInfo_t", "GrState", "Gu3dfInfo"]
    imports = [
        *(("glide.api.constants", name, name.removesuffix("3")) for name in enums),
        *(("glide.card.calls.structures", name, name.removesuffix("3")) for name in structures),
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
    return {
        "glide/card/calls/generated.py": environment.from_string(CALLS).render(classes=classes()),
        **{f"glide/glide{api}.py": header(api, environment) for api in constants.VERSIONS},
    }
