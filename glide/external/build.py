"""Compiling the player and the forwarding library, from the C sources that the package carries.

setup.py builds those of the package's own system into bin/. Any other target's are built when they are first needed.
"""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from glide.dropin import LIBDIR, build
from glide.errors import UsageError

NATIVE = "native"  # This is the target of the Linux that runs softglide. build.TARGETS has the others.
SOURCE, PREBUILT = Path(__file__).parent / "source", Path(__file__).parent / "bin"

_SHARED_SOURCES = ["library.c", "lfb_pointer.c", "textures.c", "text.c", "glide{api}/functions.c"]
_PLAYER_SOURCES = ["player.c", "arguments.c", "frame_buffer.c", "report.c", "glide{api}/play_calls.c"]
_FORWARDER_SOURCES = ["forwarder.c", "saved_blocks.c", "glide{api}/forward_calls.c"]
_FLAGS = ["-std=gnu11", "-O1", "-s", "-fno-strict-aliasing", "-Wall", "-DGLIDE_API={api}", "-I.", "-Iglide{api}"]


@dataclass(frozen=True)
class Toolchain:
    """How both programs are built for one target. In a flag, {api} stands for the version of Glide."""

    system: str  # The files in os/ start with this.
    suffix: str
    flags: Sequence[str]
    player_flags: Sequence[str]
    forwarder_flags: Sequence[str]
    forwarder_names: Mapping[int, Sequence[str]]


_LINUX = Toolchain(
    system="linux",
    suffix="",
    flags=["-pthread", "-ldl"],
    player_flags=[],
    forwarder_flags=["-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-Bsymbolic"],
    forwarder_names={api: names[0] for api, names in build.LINUX.libraries.items()},
)


def _windows(processor: str, prefix: str, flags: Sequence[str], glide2_dlls: Sequence[str]) -> Toolchain:
    """`prefix` is what the compiler puts before a C name."""
    return Toolchain(
        system="windows",
        suffix=".exe",
        flags=[*flags, "-ffreestanding", "-nostdlib", "-Wl,--no-insert-timestamp", "-lkernel32", "-luser32"],
        player_flags=[f"-Wl,--entry,{prefix}start_player"],
        forwarder_flags=[
            "-shared",
            f"-Wl,--entry,{prefix}start_forwarder{'@12' if prefix else ''}",
            f"glide{{api}}/forwarder-{processor}.def",
        ],
        forwarder_names={2: glide2_dlls, 3: ["glide3x.dll"]},
    )


# These are for Windows 98 on a Pentium. Libraries of later days expect a stack that is aligned to 16 bytes.
_WINDOWS_98 = ["-march=pentium", "-mincoming-stack-boundary=2", "-Wl,--disable-dynamicbase,--disable-nxcompat"]

_TOOLCHAINS = {
    NATIVE: _LINUX,
    "i686-linux": _LINUX,
    "i686-windows": _windows("i686", "_", _WINDOWS_98, ["glide2x.dll", "glide.dll"]),
    "x86_64-windows": _windows("x86_64", "", [], ["glide2x.dll"]),
}


def player_path(target: str, api: int) -> Path:
    return _folder(target) / _player_name(target, api)


def forwarder_folder(target: str) -> Path:
    """It has the forwarding libraries, under the names that programs load, and nothing else."""
    return _folder(target) / "forwarding"


def prebuild(libdir: Path, package: Path, target: str, compiler: Sequence[str]) -> None:
    """For setup.py: build a target into the package, unless it is up to date. `libdir` has Glide's headers."""
    folder, digest = package / PREBUILT.name / target, _digest(libdir, compiler)
    stamp = folder / "built-from"
    if not stamp.exists() or stamp.read_text() != digest:
        shutil.rmtree(folder, ignore_errors=True)
        _compile(libdir, folder, target, compiler)
        stamp.write_text(digest)


def _player_name(target: str, api: int) -> str:
    return f"player{api}{_TOOLCHAINS[target].suffix}"


def _folder(target: str) -> Path:
    if (PREBUILT / target / "built-from").exists():
        return PREBUILT / target
    return build.cached_folder(
        f"player-{target}", _digest(LIBDIR, []), lambda folder: _compile(LIBDIR, folder, target, _compiler(target))
    )


def _digest(libdir: Path, compiler: Sequence[str]) -> str:
    return build.source_digest(SOURCE, [build.source_digest(libdir / "include", compiler), Path(__file__).read_text()])


def _compiler(target: str) -> list[str]:
    if target != NATIVE:
        return build.find_compiler(target)
    command = shlex.split(os.environ.get("CC") or "cc")
    if not shutil.which(command[0]):
        raise UsageError(f"the player needs a C compiler, and there is no {command[0]}. On Debian: apt install gcc")
    return command


def _compile(libdir: Path, folder: Path, target: str, compiler: Sequence[str]) -> None:
    toolchain, forwarding = _TOOLCHAINS[target], folder.absolute() / "forwarding"
    forwarding.mkdir(parents=True, exist_ok=True)

    def command(api: int, part: str, words: Sequence[str], output: Path) -> list[str]:
        system = [f"os/{toolchain.system}.c", f"os/{toolchain.system}_{part}.c"]
        words = [*_FLAGS, *_SHARED_SOURCES, *system, *words, *toolchain.flags]
        headers = libdir.absolute() / f"include/glide{api}x"
        return [*compiler, f"-I{headers}", *(word.format(api=api) for word in words), "-o", str(output)]

    commands = []
    for api, names in toolchain.forwarder_names.items():
        player = folder.absolute() / _player_name(target, api)
        commands.append(command(api, "player", [*_PLAYER_SOURCES, *toolchain.player_flags], player))
        forwarder = [*_FORWARDER_SOURCES, *toolchain.forwarder_flags]
        commands.append(command(api, "forwarder", forwarder, forwarding / names[0]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda each: build.run_compiler(each, SOURCE), commands))
    for first, *others in toolchain.forwarder_names.values():
        for name in others:
            shutil.copy(forwarding / first, forwarding / name)
