"""Telling a host that was killed from one that left through _exit, as forked children do. Neither says goodbye."""

import fcntl
import os
import select
import socket
import struct
from contextlib import suppress

from glide.dropin._channel import SOCKET_FD

_CREDENTIALS = struct.Struct("3i")  # struct ucred: the process, the user and the group.

# From linux/pidfd.h, since Linux 6.15.
_PIDFD_GET_INFO = 0xC040FF0B
_PIDFD_INFO_EXIT = 1 << 3
_PIDFD_INFO = struct.Struct("Q52xi")  # The mask and the exit status.

_REAPING_MS = 500


class Host:
    def __init__(self) -> None:
        self._pidfd: int | None = None
        with suppress(OSError, AttributeError), socket.socket(fileno=os.dup(SOCKET_FD)) as end:
            pid, _, _ = _CREDENTIALS.unpack(end.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size))
            self._pidfd = os.pidfd_open(pid)

    def is_known_to_have_exited(self) -> bool:
        if self._pidfd is None:
            return False
        reaping = select.poll()  # The kernel tells only once the host's parent has waited for it.
        reaping.register(self._pidfd, select.POLLHUP)
        try:
            request = _PIDFD_INFO.pack(_PIDFD_INFO_EXIT, 0)
            fcntl.ioctl(self._pidfd, _PIDFD_GET_INFO, request)  # An older kernel fails here, without the wait.
            reaping.poll(_REAPING_MS)
            mask, status = _PIDFD_INFO.unpack(fcntl.ioctl(self._pidfd, _PIDFD_GET_INFO, request))
        except OSError:
            return False
        return bool(mask & _PIDFD_INFO_EXIT) and os.WIFEXITED(status)
