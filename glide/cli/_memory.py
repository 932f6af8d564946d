"""Living under `ulimit -v`, which counts address space that is reserved and never used."""

import os
import resource
import threading
from contextlib import suppress

_M_ARENA_MAX = -8  # From glibc's malloc.h.
_BYTES_A_JOB = 256 << 20


def _cap() -> int | None:
    cap, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if cap == resource.RLIM_INFINITY else cap


def reserve_less() -> None:
    """Call this before NumPy is imported or a thread is started."""
    if _cap():
        import ctypes

        threading.stack_size(1 << 20)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # It takes tens of MiB for each CPU.
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)  # And glibc 64 MiB for each thread.


def jobs_that_fit(wanted: int) -> int:
    """How many traces can be played at once."""
    cap = _cap()
    return max(1, min(wanted, cap // _BYTES_A_JOB - 1)) if cap else wanted
