"""The card behind its bus."""

import functools
import importlib
import threading
import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Concatenate, Literal, ParamSpec, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hw import _chip, registers
from hw.bus import ACCESS
from hw.cards import CardSpec, MipRule, chip_card
from hw.frame import Frame
from hw.platform import around_fork, untouched_zeros
from hw.shortcuts import Shortcut
from hw.snapshot import STATE, Snapshot, memory_bytes
from hw.threads import MAX_THREADS, Workers, default_threads
from hw.timeline import MAX_TIMELINE_ENTRIES, TIMELINE_ENTRY

BufferName = Literal["front", "back", "aux"]
_BUFFERS = {"front": registers.Buffer.FRONT, "back": registers.Buffer.BACK, "aux": registers.Buffer.AUX}

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _fastest_device() -> type[_chip.Device]:
    if _chip.can_use_avx2():
        return cast(type[_chip.Device], importlib.import_module("hw._chip_avx2").Device)
    return _chip.Device


def _while_open(method: Callable[Concatenate["Chip", _P], _R]) -> Callable[Concatenate["Chip", _P], _R]:
    @functools.wraps(method)
    def locked(chip: "Chip", /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        with chip.lock:
            if chip.closed:
                raise ValueError("the chip is closed")
            return method(chip, *args, **kwargs)

    return locked


class Chip:
    """A card in its reset state. `card` and `mip_rule` name it, or `tmus` picks a Voodoo Graphics with so many TMUs.

    `threads` counts the caller's own, and never changes a result. Addresses are byte offsets into the window.
    Each method holds `lock`, so calls from several threads take turns. Whoever uses `port` must hold it too.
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
        self.lock = threading.RLock()
        self.closed = False
        self._device = _fastest_device()(self.card, self.threads)
        self._workers = Workers(self._device, self.threads - 1)
        weakref.finalize(self, self._workers.dismiss)
        _open_chips.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the worker threads and free the card's memory. Any other method then raises ValueError."""
        with self.lock:
            self.closed = True
            self._workers.close()
            self._device.release()

    @property
    @_while_open
    def port(self) -> object:
        """A capsule that holds the `Port` of cext/port.pxd, for a native driver."""
        return self._device.port()

    @_while_open
    def write(self, address: int, value: int) -> None:
        self._device.write(address, value)

    @_while_open
    def write16(self, address: int, value: int) -> None:
        """A 16-bit write. Only the linear frame buffer takes these."""
        self._device.write16(address, value)

    @_while_open
    def read(self, address: int) -> int:
        return self._device.read(address)

    @_while_open
    def write_words(self, address: int, words: ArrayLike) -> None:
        """Write each word in turn, at rising addresses."""
        self._device.write_words(address, np.ascontiguousarray(words, np.uint32).ravel())

    @_while_open
    def read_words(self, address: int, count: int) -> NDArray[np.uint32]:
        words = np.empty(count, np.uint32)
        self._device.read_words(address, words)
        return words

    @_while_open
    def set_init_enable(self, value: int) -> None:
        """Write the one register in PCI configuration space."""
        self._device.set_init_enable(value)

    @_while_open
    def play(self, accesses: NDArray[np.void]) -> None:
        """Make each access of an `ACCESS` array in turn."""
        self._device.play(np.ascontiguousarray(accesses, ACCESS).view(np.uint32))

    @_while_open
    def reset(self) -> None:
        self._device.reset()

    @_while_open
    def finish(self) -> None:
        """Wait until every pixel is drawn. Only timing needs this: whatever reads a result waits by itself."""
        self._device.finish()

    @_while_open
    def timeline(self, play: Callable[[], object]) -> NDArray[np.void]:
        """Call `play` with all drawing on this thread, and give the times of its parts. See `hw.timeline`."""
        entries = np.zeros(MAX_TIMELINE_ENTRIES, TIMELINE_ENTRY)
        with self._workers.paused():
            self._device.finish()
            self._device.start_timeline(entries.view(np.int64))
            try:
                self._device.finish()  # Nothing is left to draw, so this only notes the starting time.
                play()
                self._device.finish()
            finally:
                count = self._device.stop_timeline()
        if count > len(entries):
            raise ValueError(f"a timeline holds {len(entries):,} entries, and this one needs {count:,}")
        return entries[:count]

    @_while_open
    def start_tap(self, *, brief: bool = False) -> None:
        """Record every access from now on, for `drain_tap`.

        A `brief` tap costs little, but cannot be played back. It keeps only the vertices and the command of a triangle
        packet, and only the start and the length of a run of writes to memory.
        """
        self._device.set_tap(True, brief)

    @_while_open
    def stop_tap(self) -> None:
        self._device.set_tap(False)

    @_while_open
    def drain_tap(self) -> NDArray[np.void]:
        """The `ACCESS` array of what was recorded since the last call."""
        return np.frombuffer(self._device.drain_tap(), ACCESS)

    @property
    @_while_open
    def state(self) -> NDArray[np.void]:
        """A copy of everything but the memories, as a `STATE` array."""
        return np.frombuffer(self._device.state(), STATE).reshape(())

    @property
    @_while_open
    def shortcuts(self) -> Shortcut:
        """The short cuts that the kernels have taken so far. None of them changes a result."""
        return Shortcut(self._device.shortcuts())

    @property
    @_while_open
    def pixel_totals(self) -> list[int]:
        """What the five pixel counters have counted since this chip was made. These never wrap or start again."""
        return self._device.pixel_totals()

    @property
    @_while_open
    def size(self) -> tuple[int, int]:
        """The picture's width and height."""
        return self._device.size()

    @property
    @_while_open
    def gamma(self) -> NDArray[np.uint8]:
        """The gamma table: a row of red, green and blue for each entry."""
        return self.state["gamma"].view(np.uint8).reshape(-1, 4)[: self.card.gamma_entries, 2::-1].copy()

    @_while_open
    def buffer(self, name: BufferName) -> NDArray[np.uint16]:
        """A copy of the screen's part of a buffer, top row first. Pixels that do not exist are 0."""
        width, height = self.size
        pixels = np.empty((height, width), np.uint16)
        self.copy_rows(name, 0, pixels)
        return pixels

    @_while_open
    def copy_rows(self, name: BufferName, first_row: int, out: NDArray[np.uint16]) -> None:
        """Fill a (row, column) array from a buffer's left edge, with no register touched."""
        self._device.copy_rows(_BUFFERS[name], first_row, out)

    @_while_open
    def texture_bytes(self, memory: int, start: int, count: int) -> NDArray[np.uint8]:
        """A copy of part of one texture memory."""
        out = np.empty(count, np.uint8)
        self._device.texture_bytes(memory, start, out)
        return out

    @_while_open
    def frame(self, buffer: Literal["front", "back"] = "front") -> Frame:
        return Frame(self.buffer(buffer), self.buffer("aux"), self.gamma, card=self.card)

    @_while_open
    def snapshot(self, *, reuse: Snapshot | None = None) -> Snapshot:
        """Filling the memories of an earlier snapshot of this card is several times quicker, and changes that one."""
        if reuse:
            snapshot = replace(reuse, state=self.state)
        else:
            memories = np.frombuffer(untouched_zeros(memory_bytes(self.card)), np.uint8)
            snapshot = Snapshot.over(self.card, self.state, memories)
        self._device.copy_memories(snapshot.frame_memory, snapshot.texture_memory)
        return snapshot

    @_while_open
    def restore(self, snapshot: Snapshot) -> None:
        """Take on a saved state, but keep this chip's mip rule. The tap does not see this."""
        snapshot = snapshot.for_card(self.card)
        self._device.restore(snapshot.state.tobytes(), snapshot.frame_memory, snapshot.texture_memory)


_open_chips: weakref.WeakSet[Chip] = weakref.WeakSet()


def _close_interrupted_chips() -> None:
    """A chip that another thread was using at a fork is halfway through a call, and the child lacks that thread."""
    for chip in list(_open_chips):
        if chip.lock.acquire(blocking=False):
            chip.lock.release()
        else:
            chip.lock = threading.RLock()
            chip.close()


around_fork(after_in_child=_close_interrupted_chips)
