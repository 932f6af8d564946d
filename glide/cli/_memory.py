"""Working under `ulimit -v`, which also counts address space that is reserved and never used."""

from glide.platform import system

_BYTES_PER_JOB = 256 << 20


def jobs_that_fit(wanted: int) -> int:
    """How many traces can be played at once."""
    limit = system.address_space_limit()
    return max(1, min(wanted, limit // _BYTES_PER_JOB - 1)) if limit else wanted
