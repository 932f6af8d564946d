"""How a device reaches the DLL that started it."""

from abc import ABC, abstractmethod


class Host(ABC):
    @abstractmethod
    def connect(self) -> None:
        """Tell the DLL that the device is ready. Until then, standard error is a log that the DLL shows on failure."""

    @abstractmethod
    def map(self, offset: int, size: int) -> memoryview:
        """A part of the shared memory."""

    def own_path(self, path: str) -> str:
        """The device's name for a path of the host."""
        return path

    def announce_picture(self) -> None:  # noqa: B027
        """Wake the DLL's painting thread, unless it polls."""
