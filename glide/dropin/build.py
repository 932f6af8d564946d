"""Compiling the drop-in libraries, from the C sources that the package carries in lib/source.

setup.py builds those of the package's own system, and `glide libdir --target` builds the others when first asked.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from glide.errors import UsageError
from glide.files import reporting_write_errors
from glide.platform import system

_COMPILE_FLAGS = ["-std=gnu11", "-O3", "-fno-strict-aliasing", "-Wall"]
_PROBE = b"#include <stdio.h>\nint main(void) { return puts(0); }\n"


@dataclass(frozen=True)
class Platform:
    """How libraries are built for one operating system.

    `libraries` gives each version's libraries, and each library has one or more file names. All are copies, since a
    wheel cannot hold symbolic links. In a link flag, {name} stands for the first name, {stem} for that without its
    suffix, and {folder} for where it goes.
    """

    sources: Sequence[str]  # These files implement os/os.h for a library,
    device_sources: Sequence[str]  # and these for a device.
    libraries: Mapping[int, Sequence[Sequence[str]]]
    compile_flags: Sequence[str]
    link_flags: Sequence[str]

    @property
    def file_names(self) -> list[str]:
        return [name for libraries in self.libraries.values() for names in libraries for name in names]


@dataclass(frozen=True)
class Target:
    platform: Platform
    compilers: Sequence[str]  # The first of these commands that works is used.
    package: str  # This Debian package has the first compiler.


LINUX = Platform(
    sources=["os/linux.c"],
    device_sources=["os/linux.c"],
    libraries={
        2: [["libglide.so.2", "libglide2x.so", "libglide.so", "libglide2x.so.0"]],
        3: [["libglide3.so.3", "libglide3x.so", "libglide3.so"]],
    },
    compile_flags=["-fPIC", "-fvisibility=hidden"],
    # -Bsymbolic keeps the two libraries, which export the same names, apart in one process.
    link_flags=["-shared", "-Wl,-Bsymbolic", "-Wl,-soname,{name}", "-pthread", "-ldl"],
)


def _windows(processor: str, glide2_dlls: Sequence[str], *compile_flags: str) -> Platform:
    return Platform(
        sources=["os/windows/*.c"],
        device_sources=["os/windows/link.c", "os/windows/device/join.c"],
        libraries={2: [[name] for name in glide2_dlls], 3: [["glide3x.dll"]]},
        compile_flags=["-D_WIN32_WINNT=0x0601", "-Wno-attributes", *compile_flags],
        link_flags=[
            *("-shared", "-static", "-s", "-Wl,--no-insert-timestamp", "-lgdi32"),
            *(f"os/windows/{{stem}}-{processor}.def", "-Wl,--out-implib,{folder}/lib{stem}.a"),
        ],
    )


# Old compilers align the stack to 4 bytes. With SSE, floats do not pass through the x87, whose state is the game's.
WINDOWS_32 = _windows("i686", ["glide2x.dll", "glide.dll"], "-mincoming-stack-boundary=2", "-msse2", "-mfpmath=sse")
WINDOWS_64 = _windows("x86_64", ["glide2x.dll"])

TARGETS = {
    "i686-linux": Target(LINUX, ["i686-linux-gnu-gcc", "gcc -m32"], "gcc-i686-linux-gnu"),
    "i686-windows": Target(WINDOWS_32, ["i686-w64-mingw32-gcc"], "gcc-mingw-w64-i686"),
    "x86_64-windows": Target(WINDOWS_64, ["x86_64-w64-mingw32-gcc"], "gcc-mingw-w64-x86-64"),
}
WINDOWS_TARGETS = ["i686-windows", "x86_64-windows"]


def cached_folder(name: str, key: str, build: Callable[[Path], None]) -> Path:
    """A folder of the user's cache. If it is not there yet, `build` fills an empty one, which then gets the name."""
    folder = system.cache_folder() / "softglide" / f"{name}-{key[:16]}"
    if folder.is_dir():
        return folder
    with reporting_write_errors(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            build(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # Otherwise another process has just built the same.
                    raise
    return folder


def source_digest(libdir: Path, settings: Sequence[str]) -> str:
    """A hash that changes with the sources in `libdir`, with `settings` and with this file."""
    digest = hashlib.sha256(os.fsencode("\0".join(settings)) + Path(__file__).read_bytes())
    for path in sorted([*libdir.rglob("*.[ch]"), *libdir.rglob("*.def")]):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def compile_libraries(libdir: Path, folder: Path, platform: Platform, compiler: Sequence[str]) -> None:
    """Compile the sources in `libdir`, and put the libraries of both versions of Glide in `folder`."""
    source = libdir / "source"
    for api, libraries in platform.libraries.items():
        files = [path for pattern in ["*.c", f"glide{api}/*.c", *platform.sources] for path in source.glob(pattern)]
        flags = [*_COMPILE_FLAGS, *platform.compile_flags, f"-DGLIDE_API={api}"]
        flags += ["-I.", f"-Iglide{api}", f"-I../include/glide{api}x"]
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = {f"{scratch}/{number}.o": path.relative_to(source) for number, path in enumerate(sorted(files))}
            commands = [[*compiler, *flags, "-c", str(path), "-o", output] for output, path in objects.items()]
            list(pool.map(lambda command: run_compiler(command, source), commands))
            for names in libraries:
                library = Path(scratch, names[0])
                fields = {"name": library.name, "stem": library.stem, "folder": folder.absolute()}
                link_flags = [flag.format(**fields) for flag in platform.link_flags]
                run_compiler([*compiler, *objects, *link_flags, "-o", str(library)], source)
                for name in names:
                    (folder / name).unlink(missing_ok=True)  # A program that is running keeps the old file.
                    shutil.copy(library, folder / name)


def run_compiler(command: Sequence[str], folder: Path) -> None:
    """The compiler's messages go to standard error, because `glide libdir` must print only the folder."""
    if subprocess.run(command, cwd=folder, stdout=2).returncode:
        raise UsageError(f"the compiler failed in {folder}: {shlex.join(command)}")


def find_compiler(name: str, chosen: str | None = None) -> list[str]:
    """The command that compiles for one of TARGETS. `chosen` is the user's."""
    target = TARGETS[name]
    for text in [chosen] if chosen else target.compilers:
        try:
            program, *flags = shlex.split(text.replace(os.sep, "/"))
        except ValueError:
            break
        if (path := shutil.which(program)) and _can_build_programs([path, *flags]):
            return [str(Path(path).absolute()), *flags]
    if chosen:
        raise UsageError(f"the compiler {chosen!r} cannot build a C program")
    raise UsageError(
        f"the libraries for {name} need a C compiler for it. On Debian or Ubuntu: apt install {target.package}"
    )


def _can_build_programs(compiler: Sequence[str]) -> bool:
    """A compiler can be there without the target's C library."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [*compiler, "-xc", "-", "-o", f"{scratch}/probe"]
        return subprocess.run(command, input=_PROBE, capture_output=True).returncode == 0
