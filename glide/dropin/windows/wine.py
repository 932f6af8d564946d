"""A host under Wine, for a device on Linux. cext/dropin/os/windows/launch_linux.c says how the two meet."""

import mmap
import os
import select
import sys
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from glide.dropin.windows.host import Host
from glide.errors import UsageError

assert sys.platform == "linux"

# The first three are the link's descriptors, as cext/dropin/os/linux.c expects them.
_DEVICE_WAKEUP, _MEMORY, _HOST_WAKEUP, _REAL_STDERR = 3, 4, 5, 9
_CONNECT_SECONDS = 30


class WineHost(Host):
    def __init__(self) -> None:
        with suppress(PermissionError):  # Wine may have done this.
            os.setsid()  # The device must outlive a Ctrl-C, to finish the recording.
        for descriptor in _DEVICE_WAKEUP, _MEMORY, _HOST_WAKEUP:  # Keep these numbers from being given out.
            os.dup2(sys.stdin.fileno(), descriptor)

    def connect(self) -> None:
        from_host, hosts_writer = os.pipe()
        hosts_reader, to_host = os.pipe()
        memory = os.memfd_create("softglide")
        os.fchmod(memory, 0o600)
        for descriptor, number in (from_host, _DEVICE_WAKEUP), (memory, _MEMORY), (to_host, _HOST_WAKEUP):
            os.dup2(descriptor, number, inheritable=False)
        os.set_blocking(_HOST_WAKEUP, False)
        print(f"\n@ready {os.getpid()}", file=sys.stderr, flush=True)
        if not select.select([from_host], [], [], _CONNECT_SECONDS)[0]:
            raise UsageError("the program could not open the device's files in /proc. Is it in a sandbox?")
        with suppress(OSError):  # Wine was started without one.
            os.dup2(_REAL_STDERR, sys.stderr.fileno())
        # Only now that the host has its own ends can ours go. A pipe then ends when either process does.
        for descriptor in from_host, hosts_writer, hosts_reader, to_host, memory:
            os.close(descriptor)

    def map(self, offset: int, size: int) -> memoryview:
        return memoryview(mmap.mmap(_MEMORY, size, offset=offset))

    def own_path(self, path: str) -> str:
        return linux_path(path)


def linux_path(path: str) -> str:
    windows_path = PureWindowsPath(path)
    if not windows_path.drive.endswith(":"):
        return path.replace("\\", "/")
    prefix = Path(os.environ.get("WINEPREFIX") or Path.home() / ".wine")
    drive = prefix / "dosdevices" / windows_path.drive[-2:].lower()
    if not drive.is_dir():
        raise UsageError(f"{path}: Wine has no drive {windows_path.drive}")
    return str(drive.resolve().joinpath(*windows_path.parts[1:]))
