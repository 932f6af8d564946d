"""The entries of `Chip.timeline`. Each marks the end of a piece of work that began at the entry before it."""

import numpy as np

TIMELINE_ENTRY = np.dtype([("nanoseconds", np.int64), ("buffer", np.int64), ("band", np.int64)])
MAX_TIMELINE_ENTRIES = 1 << 20

# An entry with a band says that this band of the command buffer was drawn. These mark the caller's own work.
PUBLISHED = -1  # The caller handed the buffer over.
AWAITED = -2  # The caller cannot go on until a range of buffers is drawn, of which this is the last.
AWAITED_FROM = -3  # This is the first buffer of the range that the next entry ends.
