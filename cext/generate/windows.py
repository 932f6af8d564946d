"""The lists of names that the DLLs export, as .def files for GNU ld.

3dfx's names have the form _grFoo@8. The 64-bit DLLs have those too, since DOSBox-X asks for them, beside plain ones.
"""

from typing import NamedTuple

from glide.api import table


class Export(NamedTuple):
    name: str
    words: int
    function: str


# cext/dropin/os/windows/calls.c has a function for each of these.
WRAPPED = {"grSstWinOpen", "grSstOpen", "grSstWinClose", "grGlideShutdown", "grBufferSwap", "pciGetErrorString"}

# 3dfx's DLLs also export the library through which they reach the card. A program that imports a name needs it to load.
PCI_WORDS = {
    "Close": 0, "DeviceExists": 1, "FindCard": 3, "FindCardMulti": 4, "FindFreeMTRR": 1, "FindMTRRMatch": 4,
    "GetConfigData": 5, "GetErrorCode": 0, "GetErrorString": 0, "LinearRangeSetPermission": 3, "MapCard": 5,
    "MapCardMulti": 6, "MapPhysicalToLinear": 3, "Open": 0, "OutputDebugString": 1, "SetConfigData": 5, "SetMTRR": 4,
    "SetPassThroughBase": 2, "UnmapPhysical": 2,
}  # fmt: skip
PCI_CALLS = {f"pci{name}": words for name, words in PCI_WORDS.items()}

# The version of Glide that each DLL has, and the calls that it ignores, with the number of words that each takes.
DLLS = {
    "glide": (2, {"grSplash": 0}),
    "glide2x": (2, PCI_CALLS),
    "glide3x": (3, PCI_CALLS | {"grCheckForRoom": 1, "grSstConfigPipeline": 3}),
}

# Programs find the others through grGetProcAddress alone.
EXPORTED_EXTENSIONS = {"grSetNumPendingBuffers"}

# These are not Glide's, and have no decoration. The number is that of their words if they are stdcall.
OWN_EXPORTS = {"softglideShowMessageW": 4, "softglideBecomeRecorder": None}


def exports(dll: str) -> list[Export]:
    api, ignored = DLLS[dll]
    found = {
        call.name: Export(call.name, len(call.params), call.name)
        for call in table.calls(api).values()
        if call.linkage.name in ("DECLARED", "UNDECLARED") or call.name in EXPORTED_EXTENSIONS
    }
    found |= {name: Export(name, words, f"ignore_{words}") for name, words in ignored.items()}
    return [each._replace(function=f"windows_{name}") if name in WRAPPED else each for name, each in found.items()]


def definition(dll: str, processor: str) -> str:
    """In a line `A = B == C`, programs link to A, the function is B, and the name in the DLL is C."""
    if processor == "i686":
        lines = [f"{name}@{4 * n} = {function}@{4 * n} == _{name}@{4 * n}" for name, n, function in exports(dll)]
        lines += [name if n is None else f"{name} = {name}@{4 * n}" for name, n in OWN_EXPORTS.items()]
    else:
        lines = [f"{name} = {function}" for name, _, function in exports(dll)]
        lines += [f"_{name}@{4 * n} = {function}" for name, n, function in exports(dll)]
        lines += OWN_EXPORTS
    return "\n    ".join([f"; Generated.\nLIBRARY {dll}.dll\nEXPORTS", *lines]) + "\n"


def sources() -> dict[str, str]:
    return {f"windows/{dll}-{cpu}.def": definition(dll, cpu) for dll in DLLS for cpu in ("i686", "x86_64")}
