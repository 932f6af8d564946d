"""The events that the driver reports as it runs a command stream."""

from enum import IntEnum, IntFlag


class Event(IntFlag):
    """What running a record can cause. One record may cause several events."""

    NONE = 0
    SWAP = 1  # A frame is finished.
    REPLY = 2  # The call has a result or outputs, even if it was ignored.
    IGNORED = 4  # The call changed nothing, because an argument was bad or no screen was open.
    ERROR = 8  # Glide reports an error to the program's callback.
    MISMATCH = 16  # An EXPECT record differs from the reply of the call before it.
    SCREEN = 32  # A screen was opened, closed, shown or hidden.
    RESTORE = 64  # A snapshot was restored.
    BAD_RECORD = 128  # The record is malformed. Python sees this as the exception BadRecord.


class Cause(IntEnum):
    """Where the fault lies when a call is ignored."""

    PROGRAM = 0
    CARD = 1  # The card lacks something that another may have.
    NO_SCREEN = 2
    TRACE = 3  # The recording lacks something.
