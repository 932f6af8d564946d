"""Where the drop-in libraries are, and how a program finds them and their device."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from glide.dropin import LIBDIR
from glide.dropin.build import TARGETS, WINDOWS_TARGETS, cached_folder, compile_libraries, find_compiler, source_digest
from glide.errors import UsageError
from glide.platform import system

# On Windows, this names the process on whose console a device may print, if its host has none.
CONSOLE_VARIABLE = "GLIDE_RUN_CONSOLE"

# In each DLL, room for settings begins with this line (cext/dropin/os/windows/settings.c).
_SETTINGS_MARK = b"; The softglide that this DLL came from\n"
_SETTINGS_BYTES = 4096


def own_libdir() -> Path:
    """The libraries for the programs of this system. On Windows, nearly all Glide programs are 32-bit."""
    if sys.platform == "win32":
        return target_libdir("i686-windows")
    _check_system()
    return LIBDIR


def library_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add to a program's environment, so that it finds the libraries and they find the device."""
    _check_system()
    variables, folders = device_variables(), [LIBDIR]
    if sys.platform == "win32":
        variables[CONSOLE_VARIABLE] = str(os.getpid())
        folders = [LIBDIR / name for name in WINDOWS_TARGETS]  # The loader passes over a DLL of the other word size.
    search_path = system.library_path_variable()
    return variables | {search_path: os.pathsep.join(filter(None, [*map(str, folders), environment.get(search_path)]))}


def device_variables() -> dict[str, str]:
    """With these, any copy of a library starts this installation's device."""
    script = LIBDIR.parent / "_start.py" if sys.platform == "win32" else LIBDIR / "glide-device"
    return {"GLIDE_DEVICE": str(script), "GLIDE_PYTHON": sys.executable}


def target_libdir(name: str, compiler: str | None = None) -> Path:
    """The folder with the libraries for one of TARGETS. If the user's cache lacks it, it is made."""
    _check_system()
    if sys.platform == "win32" and name not in WINDOWS_TARGETS:
        raise UsageError(f"the libraries for {name} need softglide on Linux")
    platform = TARGETS[name].platform

    def build(folder: Path) -> None:
        if (LIBDIR / name).is_dir() and not compiler:
            shutil.copytree(LIBDIR / name, folder, dirs_exist_ok=True)
        else:
            compile_libraries(LIBDIR, folder, platform, find_compiler(name, compiler))
        for part in "include", "pkgconfig":
            shutil.copytree(LIBDIR / part, folder / part)
        if name in WINDOWS_TARGETS:
            for dll in platform.file_names:
                _name_device(folder / dll)
        else:  # A library starts the script beside it, and this one passes on to the package's own.
            (folder / "glide-device").write_text(f'exec /bin/sh {shlex.quote(str(LIBDIR / "glide-device"))} "$@"\n')

    return cached_folder(name, source_digest(LIBDIR, [*device_variables().values(), compiler or "", name]), build)


def _name_device(dll: Path) -> None:
    """Write this installation's place into a DLL, so that a copy beside a game needs nothing else."""
    settings = _SETTINGS_MARK + os.fsencode("".join(f"{name}={value}\n" for name, value in device_variables().items()))
    if len(settings) >= _SETTINGS_BYTES:
        raise UsageError(f"{LIBDIR}: the path is too long for a DLL to hold")
    content = dll.read_bytes()
    start = content.index(_SETTINGS_MARK)
    dll.write_bytes(content[:start] + settings + content[start + len(settings) :])


def _check_system() -> None:
    if not LIBDIR.is_dir():
        raise UsageError("this installation has no drop-in libraries. They exist for Linux and Windows.")
