"""The interface to the operating system. A system with a module of its own overrides what it can do better."""

import os
import signal
import socket
import threading
from collections.abc import Callable
from pathlib import Path


class System:
    """What Python can do on any system. That is enough for everything but the drop-in libraries' device."""

    # The signals that ask a process to end, and those that a terminal sends to all of its foreground processes.
    stop_signals: tuple[signal.Signals, ...] = (signal.SIGINT, signal.SIGTERM)
    keyboard_signals: tuple[signal.Signals, ...] = (signal.SIGINT,)

    def try_lock(self, descriptor: int, *, shared: bool = False) -> bool:
        """Take an advisory lock on an open file or folder. Returns False if another holder prevents that.

        The lock lasts until every copy of the descriptor is closed, and a forked child has a copy. Another descriptor
        of the same process counts as another holder. Where there are no locks, this always succeeds.
        """
        return True

    def lock(self, descriptor: int, *, shared: bool = False) -> None:
        """Like `try_lock`, but wait for the other holders."""

    def open_folder(self, path: Path) -> int:
        """A descriptor by which the folder can be locked. The caller closes it."""
        return os.open(os.devnull, os.O_RDONLY)

    def after_fork_in_child(self, callback: Callable[[], object]) -> None:
        """Have `callback` run in the child of every later fork. It cannot be removed."""

    def watch_signals(self) -> Callable[[], int]:
        """Returns a function that waits for the next signal that has a Python handler, and gives its number.

        Another thread can wait there while the main thread is in native code.
        """
        reader, writer = socket.socketpair()
        writer.setblocking(False)
        signal.set_wakeup_fd(writer.detach(), warn_on_full_buffer=False)
        return lambda: reader.recv(1)[0]

    def is_in_foreground(self) -> bool:
        """Whether this process gets the keyboard's signals from a terminal."""
        return True

    def address_space_limit(self) -> int | None:
        """The bytes that this process may reserve, used or not, if there is a limit."""
        return None

    def reserve_less_memory(self) -> None:
        """Make threads reserve little address space. Call this before NumPy is imported or a thread is started."""
        threading.stack_size(1 << 20)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # OpenBLAS reserves tens of MiB for each CPU.

    def has_display(self) -> bool:
        """Whether a window could be seen."""
        return True

    def cache_folder(self) -> Path:
        """The user's folder for files that can be made again."""
        return Path.home() / ".cache"

    def close_host_files(self) -> None:
        """For a device: close the files that it has inherited, except for the standard streams and its link."""

    def watch_peer(self, socket_descriptor: int) -> Callable[[], bool | None]:
        """Watch the process that made this socket pair.

        Returns a function to call after the process has ended. It gives True if the process exited, False if it was
        killed, and None if the system cannot tell.
        """
        return lambda: None

    def library_path_variable(self) -> str:
        """The environment variable that lists the folders in which programs look for shared libraries."""
        return "PATH"
