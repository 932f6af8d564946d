"""Bus accesses as data: what the tap records, and what a chip or the plain model plays back."""

from enum import IntEnum

import numpy as np


class AccessKind(IntEnum):
    WRITE = 0
    WRITE_16 = 1
    INIT_ENABLE = 2
    RESET = 3
    # Only a brief tap records these two. The value is the number of writes at rising addresses.
    RUN = 4
    RUN_16 = 5


# Reads change nothing, so they are not recorded. A triangle packet appears as the writes that it stands for.
ACCESS = np.dtype([("kind", "<u4"), ("address", "<u4"), ("value", "<u4"), ("tag", "<u4")])
