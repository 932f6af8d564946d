"""What Linux and macOS have in common."""

import errno
import fcntl
import os
import resource
import signal
from collections.abc import Callable
from pathlib import Path

from glide.platform.base import System

# Some network file systems have no locks. Files must still be written there.
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP)


class Posix(System):
    stop_signals = (*System.stop_signals, signal.SIGHUP)
    keyboard_signals = (*System.keyboard_signals, signal.SIGQUIT)
    user_signal = signal.SIGUSR1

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

    def watch_signals(self) -> Callable[[], int]:
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        return lambda: os.read(reader, 1)[0]

    def is_in_foreground(self) -> bool:
        try:
            with Path("/dev/tty").open("rb", buffering=0) as terminal:
                return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
        except OSError:
            return False

    def address_space_limit(self) -> int | None:
        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        return None if limit == resource.RLIM_INFINITY else limit

    def cache_folder(self) -> Path:
        folder = Path(os.environ.get("XDG_CACHE_HOME", ""))
        return folder if folder.is_absolute() else super().cache_folder()

    def library_path_variable(self) -> str:
        return "LD_LIBRARY_PATH"


def _flock(descriptor: int, shared: bool, flags: int) -> None:
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | flags)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
