"""Finding a library's file, and what it takes to run a program that loads it."""

import os
import shlex
import shutil
import struct
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from glide.dropin import build
from glide.dropin.libraries import device_variables
from glide.errors import UsageError
from glide.external.build import NATIVE
from glide.files import StrPath
from hw.cards import CardSpec

_ELF_MAGIC, _ELF_I386 = b"\x7fELF", 3
_PE_TARGETS = {0x14C: "i686-windows", 0x8664: "x86_64-windows"}
_HEAD_BYTES = 4096


class WrongVersionError(UsageError):
    """A library is for the other version of Glide."""


class Library(NamedTuple):
    path: Path
    target: str  # This is the system and the processor that it is for.

    @property
    def is_dll(self) -> bool:
        return self.target in _PE_TARGETS.values()

    def command(self, program: Path) -> list[str]:
        """What starts a program that was built for this library's target."""
        if not self.is_dll or sys.platform == "win32":
            return [str(program)]
        chosen = os.environ.get("WINE") or "wine"
        wine = [chosen] if shutil.which(chosen) else shlex.split(chosen)
        if not wine or not shutil.which(wine[0]):
            raise UsageError(f"{self.path}: a DLL needs Wine, and there is no {chosen}. Install it, or set WINE.")
        return [*wine, str(program)]


def find_library(path: StrPath, api: int) -> Library:
    """`path` is a library, or a folder that has one for this version of Glide under its usual name."""
    path = Path(path)
    if path.is_dir():
        usual = [
            name for system in (build.LINUX, build.WINDOWS_32) for names in system.libraries[api] for name in names
        ]
        present = {entry.name.lower(): entry for entry in path.iterdir()}
        if not (found := [present[name] for name in usual if name in present]):
            raise WrongVersionError(f"{path}: this folder has no Glide {api} library: none of {', '.join(usual)}")
        path = found[0]
    return identify_library(path)


def identify_library(path: Path) -> Library:
    head = _read_head(path)
    if head.startswith(_ELF_MAGIC) and sys.platform == "linux":
        if _elf_machine(head) == _elf_machine(_read_head(Path(sys.executable))):
            return Library(path.absolute(), NATIVE)
        if _elf_machine(head) == (1, _ELF_I386):
            return Library(path.absolute(), "i686-linux")
        raise UsageError(f"{path}: this library is for another processor")
    if head.startswith(_ELF_MAGIC):
        raise UsageError(f"{path}: a Linux library can be played only on Linux")
    start = int.from_bytes(head[0x3C:0x40], "little")
    if not head.startswith(b"MZ") or head[start : start + 4] != b"PE\0\0":
        raise UsageError(f"{path}: this is neither a Linux library nor a Windows DLL")
    if not (target := _PE_TARGETS.get(int.from_bytes(head[start + 4 : start + 6], "little"))):
        raise UsageError(f"{path}: this DLL is for a processor other than x86 and x86-64")
    return Library(path.absolute(), target)


def card_variables(card: CardSpec) -> dict[str, str]:
    """The variables that ask for a card, from our own libraries and from 3dfx's drivers."""
    variables = {"GLIDE_CARD": card.name, "GLIDE_MIP_RULE": card.mip_rule.value, "FX_GLIDE_NO_SPLASH": "1"}
    for name, (setting, *others) in card.driver.variables:
        if setting in card.settings and not others:
            sharers = card.tmus // card.texture_memories if setting == "texture_mib" else 1
            variables[name] = f"{card.settings[setting] / sharers:g}"
    return variables


def player_environment(card: CardSpec, environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    """The trace decides the card, whatever the user's variables say. The rest serves a library that wraps ours."""
    card_names = {variable.name for variable in card.driver.variables}
    defaults = {**device_variables(), "GLIDE_WINDOW": "0", "WINEDEBUG": "fixme-all"}
    return (
        defaults | {name: value for name, value in environment.items() if name not in card_names} | card_variables(card)
    )


def _read_head(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path}: a library must be a plain file")
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES)
    except OSError as error:
        raise UsageError(f"{path}: cannot read: {error.strerror}") from error


def _elf_machine(head: bytes) -> tuple[int, ...]:
    """The word size, where 1 means 32 bits, and the processor."""
    return struct.unpack_from("<4xB13xH", head.ljust(20))
