"""What only Linux has."""

import fcntl
import os
import select
import socket
import stat
import struct
from collections.abc import Callable
from contextlib import suppress

from glide.platform.posix import Posix

_M_ARENA_MAX = -8  # From glibc's malloc.h.
_CREDENTIALS = struct.Struct("3i")  # struct ucred: the process, the user and the group.

# From linux/pidfd.h, since Linux 6.15.
_PIDFD_GET_INFO = 0xC040FF0B
_PIDFD_INFO_EXIT = 1 << 3
_PIDFD_INFO = struct.Struct("Q52xi")  # The mask and the exit status.

_REAP_TIMEOUT_MS = 500
_LAST_PIPE_OF_LINK = 5  # A device has its link as descriptors 3 and 4, and under Wine also 5 (cext/dropin/os/linux.c).


class Linux(Posix):
    def reserve_less_memory(self) -> None:
        import ctypes

        super().reserve_less_memory()
        with suppress(AttributeError):  # Only glibc has mallopt. It reserves 64 MiB for each thread's arena.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)

    def has_display(self) -> bool:
        return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))

    def close_host_files(self) -> None:
        has_pipes = stat.S_ISFIFO(os.fstat(3).st_mode)
        os.closerange(_LAST_PIPE_OF_LINK + has_pipes, os.sysconf("SC_OPEN_MAX"))

    def peer_process(self, socket_descriptor: int) -> int | None:
        if not stat.S_ISSOCK(os.fstat(socket_descriptor).st_mode):  # A host under Wine has pipes.
            return None
        with suppress(OSError), socket.socket(fileno=os.dup(socket_descriptor)) as end:
            pid, _, _ = _CREDENTIALS.unpack(end.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size))
            return int(pid) or None
        return None

    def watch_peer(self, socket_descriptor: int) -> Callable[[], bool | None]:
        with suppress(OSError, AttributeError):
            if pid := self.peer_process(socket_descriptor):
                pidfd = os.pidfd_open(pid)
                return lambda: _has_exited(pidfd)
        return super().watch_peer(socket_descriptor)


def _has_exited(pidfd: int) -> bool | None:
    reaped = select.poll()  # The kernel has the status only after the process's parent has waited for it.
    reaped.register(pidfd, select.POLLHUP)
    try:
        request = _PIDFD_INFO.pack(_PIDFD_INFO_EXIT, 0)
        fcntl.ioctl(pidfd, _PIDFD_GET_INFO, request)  # An older kernel fails here, without the wait.
        reaped.poll(_REAP_TIMEOUT_MS)
        mask, status = _PIDFD_INFO.unpack(fcntl.ioctl(pidfd, _PIDFD_GET_INFO, request))
    except OSError:
        return None
    return os.WIFEXITED(status) if mask & _PIDFD_INFO_EXIT else None
