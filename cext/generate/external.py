"""Turns the API table into the parts of the player and of the forwarding library that differ from call to call."""

import runpy
from pathlib import Path

import jinja2

from glide.api import records, schema, table
from glide.external import protocol
from hw.cards import CARDS

NATIVE = Path("cext")
SOURCE = "glide/external/source"

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader([NATIVE / "generate/templates/external", NATIVE / "generate/templates/library"]),
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)

# The player makes these calls through a function of its own, whose name starts with "play_".
PLAYED_BY_HAND = {"grLfbLock", "grLfbUnlock", "grLfbGetReadPtr", "grLfbGetWritePtr", "lfbWrite", "lfbStore", "lfbRead"}

# The forwarding library defines these exports in forwarder.c.
FORWARDED_BY_HAND = {
    "grLfbLock", "grLfbUnlock", "grSstWinOpen", "grGetProcAddress", "grGetString", "grGet", "grSstQueryHardware",
    "grTexMaxAddress", "guTexMemQueryAvail", "grSstOpen", "grLfbGetReadPtr", "grLfbGetWritePtr", "guFbWriteRegion",
}  # fmt: skip


def c_type(param: schema.Param) -> str:
    """Another library may take handles of a pointer's size. Floats are passed on as they are (functions.h)."""
    return {schema.Kind.HANDLE: "uintptr_t", schema.Kind.F32: "Float"}.get(param.kind, param.c_type)


def protocol_header() -> str:
    numbers = {
        "SCRIPT_VERSION": protocol.VERSION,
        "LOG_NAME": f'"{protocol.LOG_NAME}"',
        "PROGRESS_NAME": f'"{protocol.PROGRESS_NAME}"',
        **{f"DIRECTIVE_{member.name}": member.value for member in protocol.Directive},
        **{f"ACTIVITY_{member.name}": member.value for member in protocol.Activity},
        **{name: getattr(records, name) for name in ("EXPECT", "MAX_PAYLOAD_BYTES", "NULL_SIZE", "MAX_SLOTS")},
    }
    lines = [f"#define {name} {value}" for name, value in numbers.items()]
    return "\n".join(["/* Generated. */", "#pragma once", *lines, ""])


def unrecorded_exports(api: int) -> dict[str, int]:
    """The further names of 3dfx's DLLs, with the words that each takes. The forwarding DLL only passes them on."""
    dlls = runpy.run_path(str(NATIVE / "generate/windows.py"))["DLLS"].values()
    return {name: words for version, names in dlls if version == api for name, words in names.items()}


def generated_files(api: int) -> dict[str, str]:
    calls = table.calls(api).values()
    values = {
        **vars(schema),
        "calls": calls,
        "functions": [call for call in calls if call.linkage is not schema.Linkage.NONE],
        "c_type": c_type,
        "PLAYED_BY_HAND": PLAYED_BY_HAND,
        "FORWARDED_BY_HAND": FORWARDED_BY_HAND,
        "unrecorded": unrecorded_exports(api),
        "screens": {screen.resolution: screen for card in CARDS.values() for screen in card.screens},
    }
    names = "functions.h", "functions.c", "play_calls.c", "forward_calls.h", "forward_calls.c"
    files = {f"glide{api}/{name}": TEMPLATES.get_template(f"{name}.j2").render(values) for name in names}
    exports = TEMPLATES.get_template("forwarder.def.j2")
    return files | {f"glide{api}/forwarder-{cpu}.def": exports.render(values, cpu=cpu) for cpu in ("i686", "x86_64")}


def sources() -> dict[str, str]:
    """The package carries all of the C, so that it can be built for any target."""
    folder = NATIVE / "external"
    files = {path.relative_to(folder).as_posix(): path.read_text() for path in folder.glob("**/*.[ch]")}
    files |= {"lengths.h": (NATIVE / "lengths.h").read_text(), "protocol.h": protocol_header()}
    return {f"{SOURCE}/{name}": text for name, text in (files | generated_files(2) | generated_files(3)).items()}
