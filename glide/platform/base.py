"""The interface to the operating system. A system with a module of its own overrides what it can do better."""

import os
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path


class System(ABC):
    """The methods that have a body do what Python can do on any system."""

    # The signals that ask a process to end, and those that a terminal sends to all of its foreground processes.
    stop_signals: tuple[signal.Signals, ...] = (signal.SIGINT, signal.SIGTERM)
    keyboard_signals: tuple[signal.Signals, ...] = (signal.SIGINT,)
    # A signal with no meaning of its own, which a user can send to control a process.
    user_signal: signal.Signals | None = None

    def open_file(self, path: str | os.PathLike[str], flags: int) -> int:
        """Like `os.open`, and fit to be the `opener` of `open`.

        The file is binary, each append lands whole at its end, and it can be renamed or removed while it is open.
        """
        return os.open(path, flags, 0o666)

    def replace(self, source: Path, target: Path) -> None:
        """Rename a file over another, even a read-only one. Close both first."""
        source.replace(target)

    def remove(self, path: Path) -> None:
        """Remove a file if it is there, even a read-only one."""
        path.unlink(missing_ok=True)

    @abstractmethod
    def try_lock(self, descriptor: int, *, shared: bool = False) -> bool:
        """Take an advisory lock on an open file or folder. Returns False if another holder prevents that.

        The lock lasts until every copy of the descriptor is closed, and a forked child has a copy. Another descriptor
        of the same process counts as another holder. On a file system with no locks, this always succeeds.
        """

    @abstractmethod
    def lock(self, descriptor: int, *, shared: bool = False) -> None:
        """Like `try_lock`, but wait for the other holders. A lock that the descriptor has already is given up."""

    @abstractmethod
    def open_folder(self, path: Path) -> int:
        """A descriptor by which the folder can be locked. The caller closes it."""

    @abstractmethod
    def after_fork_in_child(self, callback: Callable[[], object]) -> None:
        """Have `callback` run in the child of every later fork. It cannot be removed."""

    @abstractmethod
    def watch_signals(self) -> Callable[[], int]:
        """Returns a function that waits for the next signal that has a Python handler, and gives its number.

        Another thread can wait there while the main thread is in native code.
        """

    def prepare_output(self) -> None:  # noqa: B027
        """For a command: make its output bear any text, and raise BrokenPipeError if its reader has gone."""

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

    def close_host_files(self) -> None:  # noqa: B027
        """For a device: close the files that it has inherited, except for the standard streams and its link."""

    def peer_process(self, socket_descriptor: int) -> int | None:
        """The ID of the process that made this socket pair, if the system can tell."""
        return None

    def watch_peer(self, socket_descriptor: int) -> Callable[[], bool | None]:
        """Watch the process that made this socket pair.

        Returns a function to call after the process has ended. It gives True if the process exited, False if it was
        killed, and None if the system cannot tell.
        """
        return lambda: None

    @abstractmethod
    def library_path_variable(self) -> str:
        """The environment variable that lists the folders in which programs look for shared libraries."""
