"""The Linux side of `base.System`."""

import errno
import fcntl
import os
import resource
import select
import signal
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from glide.platform.base import System

_M_ARENA_MAX = -8  # From glibc's malloc.h.
_CREDENTIALS = struct.Struct("3i")  # struct ucred: the process, the user and the group.

# From linux/pidfd.h, since Linux 6.15.
_PIDFD_GET_INFO = 0xC040FF0B
_PIDFD_INFO_EXIT = 1 << 3
_PIDFD_INFO = struct.Struct("Q52xi")  # The mask and the exit status.

_REAP_TIMEOUT_MS = 500
_FIRST_HOST_DESCRIPTOR = 5  # cext/dropin/os/linux.c gives a device its link as descriptors 3 and 4.

# Some network file systems have no locks. Files must still be written there.
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


class Linux(System):
    stop_signals = (*System.stop_signals, signal.SIGHUP)
    keyboard_signals = (*System.keyboard_signals, signal.SIGQUIT)

    def try_lock(self, descriptor: int, *, shared: bool = False) -> bool:
        try:
            _flock(descriptor, shared, fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def lock(self, descriptor: int, *, shared: bool = False) -> None:
        _flock(descriptor, shared, 0)

    def open_folder(self, path: Path) -> int:
        return os.open(path, os.O_RDONLY | os.O_DIRECTORY)

    def after_fork_in_child(self, callback: Callable[[], object]) -> None:
        os.register_at_fork(after_in_child=callback)

    def is_in_foreground(self) -> bool:
        try:
            with Path("/dev/tty").open("rb", buffering=0) as terminal:
                return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
        except OSError:
            return False

    def address_space_limit(self) -> int | None:
        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        return None if limit == resource.RLIM_INFINITY else limit

    def reserve_less_memory(self) -> None:
        import ctypes

        super().reserve_less_memory()
        with suppress(AttributeError):  # Only glibc has mallopt. It reserves 64 MiB for each thread's arena.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)

    def has_display(self) -> bool:
        return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))

    def cache_folder(self) -> Path:
        folder = Path(os.environ.get("XDG_CACHE_HOME", ""))
        return folder if folder.is_absolute() else super().cache_folder()

    def close_host_files(self) -> None:
        os.closerange(_FIRST_HOST_DESCRIPTOR, os.sysconf("SC_OPEN_MAX"))

    def watch_peer(self, socket_descriptor: int) -> Callable[[], bool | None]:
        with suppress(OSError, AttributeError), socket.socket(fileno=os.dup(socket_descriptor)) as end:
            pid, _, _ = _CREDENTIALS.unpack(end.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size))
            pidfd = os.pidfd_open(pid)
            return lambda: _has_exited(pidfd)
        return super().watch_peer(socket_descriptor)

    def library_path_variable(self) -> str:
        return "LD_LIBRARY_PATH"


def _flock(descriptor: int, shared: bool, flags: int) -> None:
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | flags)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise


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
