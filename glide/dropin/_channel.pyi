from enum import IntEnum

SOCKET_FD: int
FIRST_FREE_FD: int

class Topic(IntEnum):
    NOTHING = ...
    RESULT = ...
    STATE_SLOT = ...
    LAYOUT_SLOT = ...
    TEXTURE = ...
    SNAPSHOT = ...

class Channel:
    """The device's end of the memory and the socket that its library handed it."""

    pixels: memoryview  # (buffer, row, column)

    @property
    def host_said_goodbye(self) -> bool: ...
    def wait(self, timeout_ms: int) -> bool:
        """Sleep until the host wants something; with -1, however long that takes. False once the host has ended."""

    def question(self) -> tuple[int, int, int, int, int] | None:
        """Its topic and subject, and the buffer, first row and end row wanted in `pixels`."""

    def take(self) -> memoryview:
        """The whole calls that wait to be played. Release all of them before taking more."""

    def release(self, size: int) -> None: ...
    def answer(self, result: int, output: bytes, card: tuple[int, int, int, int, bool, bool]) -> None:
        """`card` is the screen's width and height, lfbMode, fbzMode, and whether a read and a write lock are held."""

    def post_error(self, message: str, fatal: bool) -> None: ...
