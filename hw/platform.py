"""What the chip needs from the operating system."""

import mmap
import os
import sys
from collections.abc import Callable


def untouched_zeros(size: int) -> mmap.mmap:
    """Writable memory whose pages take no room until they are written."""
    try:
        if sys.platform == "win32":
            return mmap.mmap(-1, size)
        return mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    except OSError as error:
        raise MemoryError(f"cannot reserve {size} bytes") from error


def usable_cpus() -> int:
    """How many CPUs this process may run on."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def around_fork(**hooks: Callable[[], None]) -> None:
    """Register the hooks of `os.register_at_fork`, on a system that can fork."""
    if sys.platform != "win32":
        os.register_at_fork(**hooks)
