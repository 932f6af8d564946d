"""The worker threads that draw beside a chip's caller."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

from hw._chip import Device
from hw.platform import around_fork, usable_cpus

MAX_THREADS = 64


def default_threads() -> int:
    """One for each CPU that this process may run on. Past 8, the thread that feeds the others is the limit."""
    return min(usable_cpus(), 8)


class Workers:
    """Workers may stop at any moment, since the caller draws whatever they leave."""

    def __init__(self, device: Device, count: int) -> None:
        self._device = device
        self._count = count
        self._threads: list[threading.Thread] = []
        with _lock:
            _all_workers.add(self)
            self._start()

    def dismiss(self) -> None:
        """Tell the threads to end. The garbage collector calls this on any thread, so it neither locks nor waits."""
        self._count = 0
        self._device.set_stopping(True)

    def close(self) -> None:
        with _lock:
            self._count = 0
            self._stop()

    @contextmanager
    def paused(self) -> Iterator[None]:
        with _lock:
            self._stop()
            try:
                yield
            finally:
                self._start()

    def _start(self) -> None:
        self._device.set_stopping(False)
        for number in range(1, 1 + self._count):
            thread = threading.Thread(target=self._device.work, args=[number], name="softglide", daemon=True)
            try:
                thread.start()
            except RuntimeError:  # The system allows no more threads, and fewer draw the same frames.
                break
            self._threads.append(thread)
        self._device.set_stopping(not self._count)  # They may have been dismissed meanwhile.

    def _stop(self) -> None:
        self._device.set_stopping(True)
        while self._threads:
            self._threads[-1].join()  # It stays in the list until then, in case Ctrl-C interrupts the wait.
            self._threads.pop()


_all_workers: weakref.WeakSet[Workers] = weakref.WeakSet()
_lock = threading.RLock()


def _stop_for_fork() -> None:
    """A child has no threads, so none may be halfway through a band when it is made."""
    _lock.acquire()
    for workers in list(_all_workers):
        workers._stop()


def _start_after_fork() -> None:
    for workers in list(_all_workers):
        workers._start()
    _lock.release()


around_fork(before=_stop_for_fork, after_in_parent=_start_after_fork, after_in_child=_start_after_fork)
