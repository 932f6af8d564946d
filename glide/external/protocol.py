"""The numbers and names that Python shares with the C player (docs/formats/script.md)."""

from enum import IntEnum

VERSION = 1
MAX_TIMEOUT = 1_000_000
DEFAULT_TIMEOUT = 30  # A library that has not returned after so many seconds has hung.
LOG_NAME, PROGRESS_NAME = "player.log", "progress.bin"


class Directive(IntEnum):
    """The opcodes of a script's records that are not calls."""

    BEGIN = 0x10000
    NUMBER = 0x10001
    SCREEN = 0x10002
    READ_FRAME = 0x10003
    NAME_TEXTURE = 0x10004
    PIXEL_SIZE = 0x10005
    END = 0x10006


class Activity(IntEnum):
    """What the player is doing. The library runs during all but the first."""

    OWN_WORK = 0
    LOADING = 1
    CALLING = 2
    REBUILDING = 3
    READING = 4
    CLOSING = 5
