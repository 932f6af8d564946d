"""Turns the API table into the drop-in libraries' headers, encoders and exports."""

from pathlib import Path
from typing import Any

import jinja2

from glide.api import constants, records, schema, table, vertices
from glide.api.structures import structures
from hw.cards import CARDS, DEFAULT_CARD

NATIVE = Path("cext")

# Programs include these too, though glide.h has all that they declare.
FORWARDING_HEADERS = ["glideutl.h", "sst1vid.h"]
HEADERS = {2: ["3dfx.h", "glidesys.h", "glide.h"], 3: ["3dfx.h", "glidesys.h", "glide.h", "g3ext.h"]}

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(NATIVE / "generate/templates/library"),
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)


def call_kind(call: schema.Call) -> str:
    """The call's `enum call_kind` (cext/dropin/aperture.h)."""
    if call.role.name in ("DRAW", "CLEAR", "OPEN", "SWAP"):
        return f"{call.role.name}S"
    if call.syncs or call.role in (schema.Role.STORE, schema.Role.CLOSE):
        return "SYNCS"
    return "ASKS" if call.replies else "SETS_STATE"


def template_values(api: int) -> dict[str, Any]:
    enums = {enum: spelling.c_type for enum, spelling in constants.SPELLINGS.items() if api in spelling.versions}
    typedefs = {name: "FxU32" if table.is_unsigned(enum) else "FxI32" for enum, name in enums.items()}
    groups = [{name: member.value for name, member in constants.c_names(enum).items()} for enum in enums]
    return {
        "api": api,
        "version": DEFAULT_CARD.driver.glide2_version if api == 2 else DEFAULT_CARD.driver.glide3_version,
        "call_kind": call_kind,
        "calls": table.calls(api).values(),
        "structures": structures(api).values(),
        "typedefs": {name: underlying for name, underlying in typedefs.items() if name.startswith("Gr")},
        "constants": [*groups, constants.NUMBERS[api]],
        **{name: getattr(schema, name) for name in ("SCALARS", "SLOTS", "BLOBS", "OUTPUTS")},
    }


def constants_header() -> str:
    """The numbers that the libraries share with the stream, the API table and the table of cards."""
    words = {parameter: vertices.PARAMETER_WORDS[parameter] for parameter in vertices.PARAMETERS}
    numbers = {
        **{name: getattr(records, name) for name in ("HEADER_BYTES", "MAX_PAYLOAD_BYTES", "NULL_SIZE", "MAX_SLOTS")},
        "MAX_SCREEN_SIDE": max(card.max_side for card in CARDS.values()),
        "SAVED_STATE_BYTES": table.calls(3)["grGlideGetState"].params[0].length,
        "SAVED_LAYOUT_BYTES": table.calls(3)["grGlideGetVertexLayout"].params[0].length,
        "MAX_VERTEX_WORDS": sum(words.values()),
        "VERTEX_PARAMETERS": ", ".join(f"{{{parameter.value}, {count}}}" for parameter, count in words.items()),
    }
    lines = [f"#define {name} {value}" for name, value in numbers.items()]
    return "\n".join(["/* Generated. */", "#pragma once", *lines, ""])


def generated_files(api: int) -> dict[str, str]:
    """The keys are paths in the folder that `glide libdir` prints."""
    include, source = f"include/glide{api}x", f"source/glide{api}"
    templates = {
        **{f"{include}/{name}": name for name in HEADERS[api]},
        **{f"{source}/{name}": name for name in ("exports.h", "calls.h", "calls.c")},
        f"pkgconfig/glide{api}x.pc": "glide.pc",
    }
    values = template_values(api)
    files = {path: TEMPLATES.get_template(f"{name}.j2").render(values) for path, name in templates.items()}
    return files | {f"{include}/{name}": '#include "glide.h"\n' for name in FORWARDING_HEADERS}


def library_files(generated: Path) -> dict[str, str]:
    """Every text file of that folder. The sources are there so that an installed package can build for any target."""
    copies = {path.relative_to(NATIVE / "dropin"): path for path in NATIVE.glob("dropin/**/*.[ch]")}
    copies |= {path.relative_to(NATIVE): path for path in [*NATIVE.glob("utilities/*.h"), NATIVE / "lengths.h"]}
    copies |= {Path(name): generated / name for name in ("register_map.h", "library_constants.h")}
    files = {f"source/{name.as_posix()}": path.read_text() for name, path in copies.items()}
    return files | generated_files(2) | generated_files(3)


def sources() -> dict[str, str]:
    """The Python modules that share code with the libraries need these."""
    headers = {f"dropin/{path}": text for path, text in generated_files(2).items() if path.startswith("include/")}
    return headers | {"library_constants.h": constants_header()}
