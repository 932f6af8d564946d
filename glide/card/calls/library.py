"""What Glide 2 and Glide 3 have in common, apart from the calls that are generated from the API table."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import TracebackType
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from glide.api.constants import Buffer, LfbWriteMode, Lock, Origin
from glide.card.arrays import describe
from glide.card.calls.arguments import as_integer
from glide.card.calls.generated_structures import Gu3dfHeader
from glide.card.calls.session import Session
from glide.card.calls.structures import GrLfbInfo_t, GrState, Gu3dfInfo, as_log2
from glide.card.textures.three_df import open_3df
from glide.driver.environment import live_card
from glide.driver.texture_file import Texture3df
from glide.errors import UsageError
from glide.files import StrPath
from hw.cards import CardSpec, MipRule
from hw.chip import Chip
from hw.frame import Frame
from hw.threads import MAX_THREADS

__all__ = ["Frame", "Library", "start_recording", "start_session"]


def start_session(
    where: str, api: int, card: CardSpec | str | None, mip_rule: MipRule | str | None, threads: int | None
) -> Session:
    """Check a constructor's arguments, and load Glide on a new card. `where` is the name of the class."""
    if threads is not None:
        threads = as_integer(f"{where}: threads", range(1, MAX_THREADS + 1), None, threads)
    try:
        spec = live_card(card, mip_rule)
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None
    return Session(api, spec, threads)


def start_recording(session: Session, path: StrPath, title: str | None, live: bool) -> AbstractContextManager[object]:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"record: path must be a file's name, not {describe(path)}")
    if not isinstance(title, str | None):
        raise UsageError(f"record: title must be text, not {describe(title)}")
    return session.record(path, title, live)


class Library:
    """A card of its own, with Glide loaded but not started.

    Where C passes a pointer for a call to fill, Python leaves it out and gets the value back.
    """

    api: ClassVar[int]

    def __init__(
        self,
        *,
        card: CardSpec | str | None = None,
        mip_rule: MipRule | str | None = None,
        threads: int | None = None,
        record: StrPath | None = None,
        title: str | None = None,
    ) -> None:
        self._session = start_session(type(self).__name__, self.api, card, mip_rule, threads)
        with self._session.closing_on_error():
            self._session.end_opening()
            if record is not None:
                self.record(record, title=title)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._session.close(kind)

    def close(self) -> None:
        """End any recording and the drawing threads, and free the card's memory. The last picture can still be read."""
        self._session.close()

    @property
    def chip(self) -> Chip:
        """The card as the bus sees it. What is done to it directly is not recorded."""
        return self._session.chip

    @property
    def spec(self) -> CardSpec:
        """Which card this is, what it has, and its mip rule."""
        return self._session.card

    @property
    def frame(self) -> Frame:
        """A copy of what the monitor shows now. In a notebook, it shows itself."""
        return self._session.frame()

    def _repr_png_(self) -> bytes | None:
        with self.chip.lock:
            return self.frame._repr_png_() if self._session.is_closed or self._session.driver.is_open else None

    def record(self, path: StrPath, *, title: str | None = None, live: bool = True) -> AbstractContextManager[object]:
        """Write every call from now on as a trace, until the `with` block ends or the card is closed.

        The extension picks the format. The trace stands alone, however much was drawn before it. A `live` recording
        keeps its finished frames if the program dies. Otherwise the file is smaller, and appears only when it is whole.
        """
        return start_recording(self._session, path, title, live)

    def grErrorSetCallback(self, callback: Callable[[str, bool], object] | None) -> None:
        """Choose the function that hears the errors after which Glide carries on. With None, they are warnings."""
        if not (callback is None or callable(callback)):
            raise UsageError(f"grErrorSetCallback: callback must be a function, not {describe(callback)}")
        self._session.on_error = callback

    def grSstVidMode(self, board: int, timings: object) -> None:
        """Do nothing."""

    def grGlideGetState(self) -> GrState:
        """Save the drawing state."""
        return self._session.save("grGlideGetState")

    def grGlideSetState(self, state: GrState) -> None:
        """Bring back a saved drawing state."""
        slot = self._session.slot_of(state, "grGlideGetState", "grGlideSetState: state")
        self._session.call("grGlideSetState", slot)

    def saved_state(self) -> AbstractContextManager[None]:
        """Undo the changes that a block makes to the drawing state. Tables and texture memory are no part of that."""
        return self._session.saved_state()

    def guFogGenerateExp(self, density: float) -> NDArray[np.uint8]:
        """Make a table of exponential fog."""
        return self._session.output(np.uint8, "guFogGenerateExp", None, density)

    def guFogGenerateExp2(self, density: float) -> NDArray[np.uint8]:
        """Make a table of squared exponential fog."""
        return self._session.output(np.uint8, "guFogGenerateExp2", None, density)

    def guFogGenerateLinear(self, near_w: float, far_w: float) -> NDArray[np.uint8]:
        """Make a table of linear fog."""
        return self._session.output(np.uint8, "guFogGenerateLinear", None, near_w, far_w)

    def grLfbLock(
        self,
        type: Lock | int,
        buffer: Buffer | int,
        write_mode: LfbWriteMode | int,
        origin: Origin | int,
        pixel_pipeline: bool | int,
    ) -> GrLfbInfo_t:
        """Take an array that stands for a buffer until `grLfbUnlock`, for reading or for writing."""
        return self._session.lock(type, buffer, write_mode, origin, pixel_pipeline)

    def grLfbReadRegion(self, buffer: Buffer | int, x: int, y: int, width: int, height: int) -> NDArray[np.uint16]:
        """Copy a rectangle of 16-bit pixels out of a buffer, as a (row, column) array."""
        stride = 2 * self.spec.driver.lfb_side  # Any stride will do, since the rows come back without padding.
        pixels = self._session.output(np.uint16, "grLfbReadRegion", buffer, x, y, width, height, stride, None)
        return pixels.reshape(height, width)

    def gu3dfGetInfo(self, path: StrPath) -> Gu3dfInfo:
        """Read the header of a .3df file."""
        return self._file_info(open_3df(path, header_only=True))

    def gu3dfLoad(self, path: StrPath) -> Gu3dfInfo:
        """Read the header, table and texels of a .3df file."""
        return self._file_info(open_3df(path))

    def _file_info(self, file: Texture3df) -> Gu3dfInfo:
        shape: tuple[int, int, int] = file.small_lod, file.large_lod, file.aspect
        if self.api == 3:
            shape = as_log2(*shape)
        header = Gu3dfHeader(file.width, file.height, *shape, file.format)
        return Gu3dfInfo(header, file.mem_required, file.table, file.data)
