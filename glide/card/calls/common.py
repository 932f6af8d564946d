"""The calls of both versions that hand back more than a number, or that only concern the host."""

import itertools
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glide.api.constants import Aspect3, Buffer, LfbWriteMode, Lock, Lod3, Origin
from glide.card.arrays import describe
from glide.card.calls.library import Library
from glide.card.calls.structures import GrLfbInfo_t, GrState, Gu3dfHeader, Gu3dfInfo
from glide.card.textures.three_df import open_3df
from glide.driver.texture_file import Texture3df
from glide.errors import UsageError
from glide.files import StrPath


class CommonGlide(Library):
    """Where C passes a pointer for a call to fill, Python leaves it out and gets the value back."""

    def grErrorSetCallback(self, callback: Callable[[str, bool], object] | None) -> None:
        """Choose the function that hears the errors after which Glide carries on. With None, they are warnings."""
        if not (callback is None or callable(callback)):
            raise UsageError(f"grErrorSetCallback: callback must be a function, not {describe(callback)}")
        self._on_error = callback

    def grSstVidMode(self, board: int, timings: object) -> None:
        """Do nothing."""

    def grGlideGetState(self) -> GrState:
        """Save the drawing state."""
        return self._save("grGlideGetState")

    def grGlideSetState(self, state: GrState) -> None:
        """Bring back a saved drawing state."""
        self._call("grGlideSetState", self._slot(state, "grGlideGetState", "grGlideSetState: state"))

    @contextmanager
    def saved_state(self) -> Iterator[None]:
        """Undo the changes that a block makes to the drawing state. Tables and texture memory are no part of that."""
        state = self.grGlideGetState()
        try:
            yield
        finally:
            self.grGlideSetState(state)

    def guFogGenerateExp(self, density: float) -> NDArray[np.uint8]:
        """Make a table of exponential fog."""
        return self._output(np.uint8, "guFogGenerateExp", None, density)

    def guFogGenerateExp2(self, density: float) -> NDArray[np.uint8]:
        """Make a table of squared exponential fog."""
        return self._output(np.uint8, "guFogGenerateExp2", None, density)

    def guFogGenerateLinear(self, near_w: float, far_w: float) -> NDArray[np.uint8]:
        """Make a table of linear fog."""
        return self._output(np.uint8, "guFogGenerateLinear", None, near_w, far_w)

    def grLfbLock(
        self,
        type: Lock | int,
        buffer: Buffer | int,
        write_mode: LfbWriteMode | int,
        origin: Origin | int,
        pixel_pipeline: bool | int,
    ) -> GrLfbInfo_t:
        """Take an array that stands for a buffer until `grLfbUnlock`, for reading or for writing."""
        _, mode, _ = self._output(np.int32, "grLfbLock", type, buffer, write_mode, origin, pixel_pipeline, None)
        writing = type & Lock.WRITE_ONLY
        lock = self._driver.write_lock if writing else self._driver.read_lock
        assert lock
        pixels = self._locks.for_writing(lock) if writing else self._locks.for_reading(lock)
        self._locked = self._locks.refresh()
        return GrLfbInfo_t(pixels, LfbWriteMode(mode), Origin(origin))

    def grLfbReadRegion(self, buffer: Buffer | int, x: int, y: int, width: int, height: int) -> NDArray[np.uint16]:
        """Copy a rectangle of 16-bit pixels out of a buffer, as a (row, column) array."""
        stride = 2048  # Any will do, since the rows come back without padding.
        return self._output(np.uint16, "grLfbReadRegion", buffer, x, y, width, height, stride, None).reshape(
            height, width
        )

    def gu3dfGetInfo(self, path: StrPath) -> Gu3dfInfo:
        """Read the header of a .3df file."""
        return self._file_info(open_3df(path, header_only=True))

    def gu3dfLoad(self, path: StrPath) -> Gu3dfInfo:
        """Read the header, table and texels of a .3df file."""
        return self._file_info(open_3df(path))

    def _file_info(self, file: Texture3df) -> Gu3dfInfo:
        shape: tuple[int, int, int] = file.small_lod, file.large_lod, file.aspect
        if self.api == 3:
            shape = Lod3(8 - file.small_lod), Lod3(8 - file.large_lod), Aspect3(3 - file.aspect)
        header = Gu3dfHeader(file.width, file.height, *shape, file.format)
        return Gu3dfInfo(header, file.mem_required, file.table, file.data)

    def _output(self, dtype: type[np.generic], name: str, *args: Any) -> NDArray[Any]:
        return np.frombuffer(self._call(name, *args).out or b"", dtype).copy()

    @cached_property
    def _slots(self) -> tuple[list[int], Iterator[int]]:
        """The slots whose states have been thrown away, and those never used."""
        return [], itertools.count()

    def _save(self, getter: str) -> GrState:
        spare, fresh = self._slots
        state = GrState(self._driver, getter, spare.pop() if spare else next(fresh))
        weakref.finalize(state, spare.append, state.slot)
        self._call(getter, state.slot)
        return state

    def _slot(self, state: GrState, getter: str, where: str) -> int:
        if not (isinstance(state, GrState) and state.owner is self._driver and state.getter == getter):
            raise UsageError(f"{where} must be what this card's {getter} gave, not {describe(state)}")
        return state.slot
