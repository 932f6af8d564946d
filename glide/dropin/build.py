"""Compiling the drop-in libraries, from the C sources that the package carries in lib/source.

setup.py builds them for the machine itself, and `glide libdir --target` builds them for another when first asked.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from glide.dropin import LIBDIR
from glide.errors import UsageError
from glide.files import reporting_write_errors
from glide.platform import system

_COMPILE_FLAGS = ["-std=gnu11", "-O3", "-fno-strict-aliasing", "-Wall"]
_PROBE = "#include <stdio.h>\nint main(void) { return puts(0); }\n"


@dataclass(frozen=True)
class Platform:
    """How libraries are built for one operating system.

    `file_names` has the names of each version's library. All are copies, since a wheel cannot hold symbolic links.
    In a link flag, {name} stands for the first name, and {api} for the version.
    """

    source: str  # The file that implements os/os.h.
    file_names: Mapping[int, Sequence[str]]
    compile_flags: Sequence[str]
    link_flags: Sequence[str]


@dataclass(frozen=True)
class Target:
    platform: Platform
    compilers: Sequence[str]  # The first of these commands that works is used.
    package: str  # This Debian package has the first compiler.


LINUX = Platform(
    source="os/linux.c",
    file_names={
        2: ["libglide.so.2", "libglide2x.so", "libglide.so", "libglide2x.so.0"],
        3: ["libglide3.so.3", "libglide3x.so", "libglide3.so"],
    },
    compile_flags=["-fPIC", "-fvisibility=hidden"],
    # -Bsymbolic keeps the two libraries, which export the same names, apart in one process.
    link_flags=["-shared", "-Wl,-Bsymbolic", "-Wl,-soname,{name}", "-pthread", "-ldl"],
)

# The keys are values of sys.platform.
PLATFORMS = {"linux": LINUX}
TARGETS = {"i686-linux": Target(LINUX, ["i686-linux-gnu-gcc", "gcc -m32"], "gcc-i686-linux-gnu")}


def target_libdir(name: str, compiler: str | None = None) -> Path:
    """The folder with the libraries for one of TARGETS. If the user's cache lacks it, it is built."""
    target = TARGETS[name]
    key = source_digest(LIBDIR, [str(LIBDIR), compiler or "", repr(target)])
    folder = system.cache_folder() / "softglide" / f"{name}-{key[:16]}"
    if folder.is_dir():
        return folder
    command = _find_compiler(name, compiler)
    with reporting_write_errors(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "lib")
            for part in "include", "pkgconfig":
                shutil.copytree(LIBDIR / part, draft / part)
            # A library starts the script beside it, and this one passes on to the package's own.
            (draft / "glide-device").write_text(f'exec /bin/sh {shlex.quote(str(LIBDIR / "glide-device"))} "$@"\n')
            compile_libraries(LIBDIR, draft, target.platform, command)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # Otherwise another process has just built the same.
                    raise
    return folder


def source_digest(libdir: Path, settings: Sequence[str]) -> str:
    """A hash that changes with the sources in `libdir`, with `settings` and with this file."""
    digest = hashlib.sha256(os.fsencode("\0".join(settings)) + Path(__file__).read_bytes())
    for path in sorted(libdir.rglob("*.[ch]")):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def compile_libraries(libdir: Path, folder: Path, platform: Platform, compiler: Sequence[str]) -> None:
    """Compile the sources in `libdir`, and put the libraries of both versions of Glide in `folder`."""
    source = libdir / "source"
    for api, names in platform.file_names.items():
        files = [*source.glob("*.c"), *source.glob(f"glide{api}/*.c"), source / platform.source]
        flags = [*_COMPILE_FLAGS, *platform.compile_flags, f"-DGLIDE_API={api}"]
        flags += ["-I.", f"-Iglide{api}", f"-I../include/glide{api}x"]
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = {f"{scratch}/{number}.o": path.relative_to(source) for number, path in enumerate(sorted(files))}
            commands = [[*compiler, *flags, "-c", str(path), "-o", output] for output, path in objects.items()]
            list(pool.map(lambda command: _run(command, source), commands))
            library = f"{scratch}/{names[0]}"
            link_flags = [flag.format(name=names[0], api=api) for flag in platform.link_flags]
            _run([*compiler, *objects, *link_flags, "-o", library], source)
            for name in names:
                (folder / name).unlink(missing_ok=True)  # A program that is running keeps the old file.
                shutil.copy(library, folder / name)


def _run(command: Sequence[str], folder: Path) -> None:
    """The compiler's messages go to standard error, because `glide libdir` must print only the folder."""
    if subprocess.run(command, cwd=folder, stdout=2).returncode:
        raise UsageError(f"the compiler failed in {folder}: {shlex.join(command)}")


def _find_compiler(name: str, chosen: str | None) -> list[str]:
    target = TARGETS[name]
    for text in [chosen] if chosen else target.compilers:
        try:
            program, *flags = shlex.split(text)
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
        return subprocess.run(command, input=_PROBE, text=True, capture_output=True).returncode == 0
