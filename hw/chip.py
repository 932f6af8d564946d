"""The card behind its bus."""

import importlib
import weakref
from typing import Literal, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hw import _chip, registers
from hw.bus import ACCESS
from hw.cards import CardSpec, MipRule, chip_card
from hw.frame import Frame
from hw.platform import untouched_zeros
from hw.snapshot import STATE, Snapshot, memory_bytes
from hw.threads import MAX_THREADS, Helpers, default_threads

BufferName = Literal["front", "back", "aux"]
_BUFFERS = {"front": registers.Buffer.FRONT, "back": registers.Buffer.BACK, "aux": registers.Buffer.AUX}


def _fastest_device() -> type[_chip.Device]:
    if _chip.can_use_avx2():
        return cast(type[_chip.Device], importlib.import_module("hw._chip_avx2").Device)
    return _chip.Device


class Chip:
    """A card in its reset state. `card` and `mip_rule` name it, or `tmus` picks a Voodoo Graphics with so many TMUs.

    `threads` counts the caller's own, and never changes a result. Addresses are byte offsets into the 16 MiB window.
    Use a chip from one thread at a time.
    """

    def __init__(
        self,
        tmus: int | None = None,
        threads: int | None = None,
        *,
        card: CardSpec | str | None = None,
        mip_rule: MipRule | str | None = None,
    ) -> None:
        self.card = chip_card(tmus, card, mip_rule)
        if threads is not None and not 1 <= threads <= MAX_THREADS:
            raise ValueError(f"threads must be from 1 to {MAX_THREADS}, not {threads}")
        self.threads = threads or default_threads()
        self._device = _fastest_device()(self.card, self.threads)
        self._helpers = Helpers(self._device, self.threads - 1)
        weakref.finalize(self, self._helpers.dismiss)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the worker threads. The chip still works afterwards, on the caller's thread alone."""
        self._helpers.close()

    @property
    def port(self) -> object:
        """A capsule that holds the `Port` of cext/port.pxd, for a native driver."""
        return self._device.port()

    def write(self, address: int, value: int) -> None:
        self._device.write(address, value)

    def write16(self, address: int, value: int) -> None:
        """A 16-bit write. Only the linear frame buffer takes these."""
        self._device.write16(address, value)

    def read(self, address: int) -> int:
        return self._device.read(address)

    def write_words(self, address: int, words: ArrayLike) -> None:
        """Write each word in turn, at rising addresses."""
        self._device.write_words(address, np.ascontiguousarray(words, np.uint32).ravel())

    def read_words(self, address: int, count: int) -> NDArray[np.uint32]:
        words = np.empty(count, np.uint32)
        self._device.read_words(address, words)
        return words

    def set_init_enable(self, value: int) -> None:
        """Write the one register in PCI configuration space."""
        self._device.set_init_enable(value)

    def play(self, accesses: NDArray[np.void]) -> None:
        """Make each access of an `ACCESS` array in turn."""
        self._device.play(np.ascontiguousarray(accesses, ACCESS).view(np.uint32))

    def reset(self) -> None:
        self._device.reset()

    def finish(self) -> None:
        """Wait until every pixel is drawn. Only timing needs this: whatever reads a result waits by itself."""
        self._device.finish()

    def start_tap(self) -> None:
        """Record every access from now on, for `drain_tap`."""
        self._device.set_tap(True)

    def stop_tap(self) -> None:
        self._device.set_tap(False)

    def drain_tap(self) -> NDArray[np.void]:
        """The `ACCESS` array of what was recorded since the last call."""
        return np.frombuffer(self._device.drain_tap(), ACCESS)

    @property
    def state(self) -> NDArray[np.void]:
        """A copy of everything but the memories, as a `STATE` array."""
        return np.frombuffer(self._device.state(), STATE).reshape(())

    @property
    def size(self) -> tuple[int, int]:
        """The picture's width and height."""
        return self._device.size()

    @property
    def gamma(self) -> NDArray[np.uint8]:
        """The gamma table: a row of red, green and blue for each entry."""
        return self.state["gamma"].view(np.uint8).reshape(-1, 4)[: self.card.gamma_entries, 2::-1].copy()

    def buffer(self, name: BufferName) -> NDArray[np.uint16]:
        """A copy of the screen's part of a buffer, top row first. Pixels that do not exist are 0."""
        width, height = self.size
        pixels = np.empty((height, width), np.uint16)
        self.copy_rows(name, 0, pixels)
        return pixels

    def copy_rows(self, name: BufferName, first_row: int, out: NDArray[np.uint16]) -> None:
        """Fill a (row, column) array from a buffer's left edge, with no register touched."""
        self._device.copy_rows(_BUFFERS[name], first_row, out)

    def frame(self, buffer: Literal["front", "back"] = "front") -> Frame:
        return Frame(self.buffer(buffer), self.buffer("aux"), self.gamma)

    def snapshot(self) -> Snapshot:
        memories = np.frombuffer(untouched_zeros(memory_bytes(self.card)), np.uint8)
        snapshot = Snapshot.over(self.card, self.state, memories)
        self._device.copy_memories(snapshot.frame_memory, snapshot.texture_memory)
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        """Take on a saved state, but keep this chip's mip rule. The tap does not see this."""
        snapshot = snapshot.for_card(self.card)
        self._device.restore(snapshot.state.tobytes(), snapshot.frame_memory, snapshot.texture_memory)
