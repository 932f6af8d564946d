"""A host on Windows, for a device on Windows. The device has inherited the link's handles."""

import ctypes
import io
import msvcrt
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from ctypes.wintypes import DWORD, HANDLE
from pathlib import Path

from glide.dropin.libraries import CONSOLE_VARIABLE
from glide.dropin.windows.host import Host
from glide.platform import system

assert sys.platform == "win32"

_FILE_MAP_WRITE = 2

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.MapViewOfFile.argtypes = HANDLE, DWORD, DWORD, DWORD, ctypes.c_size_t
_kernel32.MapViewOfFile.restype = ctypes.c_void_p
_kernel32.GetCurrentProcess.restype = HANDLE


class NativeHost(Host):
    def __init__(self, arguments: Sequence[str]) -> None:
        os.environ["GLIDE_LINK_HANDLES"] = " ".join(arguments[:5])  # For cext/dropin/os/windows/device/join.c.
        handles = [HANDLE(int(argument)) for argument in arguments]
        self._memory, _, self._host_wakeup, self._host, _, self._picture_event, self._host_stderr = handles
        _allow_all_processors()

    def connect(self) -> None:
        if self._host_stderr.value:
            descriptor = msvcrt.open_osfhandle(self._host_stderr.value, os.O_NOINHERIT)
            sys.stderr = os.fdopen(descriptor, "w", buffering=1, encoding="utf-8", errors="backslashreplace")
        else:
            processes = [_kernel32.GetProcessId(self._host), int(os.environ.get(CONSOLE_VARIABLE, "0"))]
            sys.stderr = _Messages([process for process in processes if process])
        _kernel32.SetEvent(self._host_wakeup)

    def map(self, offset: int, size: int) -> memoryview:
        if not (address := _kernel32.MapViewOfFile(self._memory, _FILE_MAP_WRITE, 0, offset, size)):
            raise ctypes.WinError(ctypes.get_last_error())
        return memoryview((ctypes.c_uint8 * size).from_address(address)).cast("B")

    def announce_picture(self) -> None:
        _kernel32.SetEvent(self._picture_event)


class _Messages(io.TextIOBase):
    """Writes to the console of one of these processes, or else to a log file.

    The device is attached to a console only while it writes, since closing one ends all of its processes.
    """

    def __init__(self, processes: Sequence[int]) -> None:
        self._processes = processes
        self._has_logged = False

    def write(self, text: str) -> int:
        _kernel32.FreeConsole()
        if any(_kernel32.AttachConsole(process) for process in self._processes):
            with suppress(OSError), Path("CONOUT$").open("w", encoding="utf-8", errors="replace") as console:
                console.write(text)
            _kernel32.FreeConsole()
            return len(text)
        log = system.cache_folder() / "softglide" / "device.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a" if self._has_logged else "w", encoding="utf-8", errors="backslashreplace") as file:
            self._has_logged = True
            return file.write(text)


def _allow_all_processors() -> None:
    """Many old games confine themselves to one processor, and their children inherit that."""
    process, allowed, everything = HANDLE(_kernel32.GetCurrentProcess()), ctypes.c_size_t(), ctypes.c_size_t()
    _kernel32.GetProcessAffinityMask(process, ctypes.byref(allowed), ctypes.byref(everything))
    if allowed.value != everything.value:
        _kernel32.SetProcessAffinityMask(process, everything)
