"""Builds libglide2x.so and libglide3x.so, with their headers, from the API table and the C beside this file.

setup.py calls this. Run it by itself to build for another target:

    python cext/dropin/build.py FOLDER --cc i686-linux-gnu-gcc
"""

import argparse
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any

import jinja2

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

# The first is the soname. All are copies, since a wheel cannot hold symbolic links.
FILE_NAMES = {
    2: ["libglide.so.2", "libglide2x.so", "libglide.so"],
    3: ["libglide3.so.3", "libglide3x.so", "libglide3.so"],
}
# Programs include these too, though glide.h has all that they declare.
FORWARDING_HEADERS = ["glidesys.h", "glideutl.h", "sst1vid.h"]

COMPILE_FLAGS = ["-std=gnu11", "-D_GNU_SOURCE", "-O3", "-fPIC", "-fvisibility=hidden", "-fno-strict-aliasing", "-Wall"]
# -Bsymbolic keeps the two libraries, which export the same names, apart in one process.
LINK_FLAGS = ["-shared", "-Wl,-Bsymbolic", "-pthread", "-ldl"]

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(HERE / "templates"), trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
)


def c_sources(api: int) -> list[Path]:
    return sorted([*HERE.glob("*.c"), *HERE.glob(f"glide{api}/*.c")])


def template_values(api: int) -> dict[str, Any]:
    from glide.api import constants, schema, table

    enums = {enum: spelling.c_type for enum, spelling in constants.SPELLINGS.items() if api in spelling.versions}
    typedefs = {name: "FxU32" if table.is_unsigned(enum) else "FxI32" for enum, name in enums.items()}
    groups = [{name: member.value for name, member in constants.c_names(enum).items()} for enum in enums]
    definitions = (re.findall(r"^\w[\w *]*?(\w+)\(", path.read_text(), re.MULTILINE) for path in c_sources(api))
    return {
        "api": api,
        "version": constants.VERSION_STRINGS[api],
        "calls": table.calls(api).values(),
        "typedefs": {name: underlying for name, underlying in typedefs.items() if name.startswith("Gr")},
        "constants": [*groups, constants.NUMBERS[api]],
        "hand_written": {name for names in definitions for name in names},
        **{name: getattr(schema, name) for name in ("SCALARS", "SLOTS", "BLOBS", "OUTPUTS")},
    }


def write(path: Path, text: str) -> Path:
    """Leaves an equal file untouched, so that nothing is rebuilt for it."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return path


def generate(api: int, folder: Path, work: Path) -> list[Path]:
    """Write the public files into `folder` and the private ones into `work`."""
    values = template_values(api)
    include = folder / "include" / f"glide{api}x"
    targets = {
        "3dfx.h": include / "3dfx.h",
        "glide.h": include / "glide.h",
        "glide.pc": folder / "pkgconfig" / f"glide{api}x.pc",
        **{name: work / name for name in ("exports.h", "calls.h", "calls.c")},
    }
    registers = runpy.run_path(str(HERE.parent / "generate/registers.py"))["sources"]()["register_map.h"]
    return [
        *(write(path, TEMPLATES.get_template(f"{name}.j2").render(values)) for name, path in targets.items()),
        *(write(include / name, '#include "glide.h"\n') for name in FORWARDING_HEADERS),
        write(work / "register_map.h", registers),
    ]


def build_library(api: int, folder: Path, work: Path, compiler: Sequence[str]) -> None:
    inputs = [*generate(api, folder, work), *c_sources(api), *HERE.glob("*.h"), HERE.parent / "lengths.h"]
    inputs += [Path(__file__), write(work / "compiler", shlex.join(compiler))]
    soname = FILE_NAMES[api][0]
    library = work / soname
    if not library.exists() or any(path.stat().st_mtime > library.stat().st_mtime for path in inputs):
        includes = [f"-I{path}" for path in (HERE, HERE.parent, work, folder / "include" / f"glide{api}x")]

        def compile_one(source: Path) -> str:
            output = str(work / f"{source.parent.name}-{source.stem}.o")
            flags = [*COMPILE_FLAGS, f"-DGLIDE_API={api}", *includes]
            subprocess.run([*compiler, *flags, "-c", source, "-o", output], check=True)
            return output

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_one, [work / "calls.c", *c_sources(api)]))
        subprocess.run([*compiler, *objects, *LINK_FLAGS, f"-Wl,-soname,{soname}", "-o", library], check=True)
    for name in FILE_NAMES[api]:
        (folder / name).unlink(missing_ok=True)  # A program that is running keeps the old one.
        shutil.copy(library, folder / name)


def build_libraries(folder: Path, work: Path, compiler: Sequence[str]) -> None:
    for api in FILE_NAMES:
        build_library(api, folder, work / f"glide{api}x", compiler)


def install_launcher(folder: Path, python: str = "") -> None:
    """`python` is the interpreter for the device, if that is known already."""
    shutil.copy(HERE / "glide-device", folder)
    python_name = f"python{sys.version_info.major}.{sys.version_info.minor}"
    write(folder / "glide-device.conf", f"python_name={python_name}\nbuilt_by={shlex.quote(python)}\n")


def import_tables_alone() -> None:
    """Let the tables be imported without their packages, which need the modules that are still to be built."""
    for package in ("glide", "hw"):
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(ROOT / package)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the drop-in libraries with another compiler.")
    parser.add_argument("folder", type=Path, help="where the libraries, headers and pkg-config files go")
    parser.add_argument("--cc", default="cc", help="the C compiler, with any flags, such as 'gcc -m32'")
    options = parser.parse_args()
    import_tables_alone()
    with tempfile.TemporaryDirectory() as scratch:
        build_libraries(options.folder, Path(scratch), shlex.split(options.cc))
