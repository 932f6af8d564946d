"""Glide 2's own calls that hand back more than a number, or that only concern the host."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.api.constants import SstType
from glide.card.arrays import as_integers
from glide.card.calls.arguments import as_integer
from glide.card.calls.generated import Calls2
from glide.card.calls.generated_structures import GrMipMapInfo, GrSstPerfStats_t, GrTMUConfig_t
from glide.card.calls.structures import GrHwConfiguration, GrVoodooConfig_t
from glide.driver import utilities
from glide.errors import UsageError


class Glide2(Calls2):
    """Glide 2 on a card of its own, as a C program finds it: nothing is started and no screen is open.

    `card` and `mip_rule` choose the card. `threads` is the number of threads that draw, and never changes a picture.
    `record` names a trace to write.
    """

    api = 2

    def grGlideGetVersion(self) -> str:
        """Give the library's version."""
        return self.spec.driver.glide2_version

    def grSstQueryBoards(self) -> GrHwConfiguration:
        """Count the boards."""
        return GrHwConfiguration(num_sst=1)

    def grSstQueryHardware(self) -> GrHwConfiguration:
        """Describe the board."""
        words = self._session.output(np.int32, "grSstQueryHardware", None).tolist()
        count, kind, ram, revision, tmus, sli = words[:6]
        units = tuple(GrTMUConfig_t(*words[6 + 2 * tmu : 8 + 2 * tmu]) for tmu in range(tmus))
        return GrHwConfiguration(count, (GrVoodooConfig_t(SstType(kind), ram, revision, tmus, bool(sli), units),))

    def grSstPerfStats(self) -> GrSstPerfStats_t:
        """Read the five pixel counters."""
        return GrSstPerfStats_t(*self._session.output(np.uint32, "grSstPerfStats", None).tolist())

    def grTriStats(self) -> tuple[int, int]:
        """Count the triangles given, and those drawn."""
        processed, drawn = self._session.output(np.uint32, "grTriStats", None, None).tolist()
        return processed, drawn

    def guTexGetMipMapInfo(self, handle: int) -> GrMipMapInfo:
        """A copy of a texture's record."""
        handle = as_integer("guTexGetMipMapInfo: handle", range(1 << 32), None, handle)
        with self.chip.lock:
            record = self._session.driver.mipmap_info(handle)
        if record is None:
            raise UsageError(f"guTexGetMipMapInfo: handle {handle} is not one that guTexAllocateMemory gave")
        return GrMipMapInfo._make(record[name] for name in GrMipMapInfo._fields)

    def guTexCreateColorMipMap(self) -> NDArray[np.uint16]:
        """Make an RGB565 chain from 256x256 down, with one colour in each level."""
        return utilities.color_mipmap()

    def guEncodeRLE16(self, source: ArrayLike) -> NDArray[np.uint32]:
        """Code 16-bit pixels as a word for each run, with its length in the upper half."""
        return utilities.encode_rle16(as_integers(source, np.uint16, "guEncodeRLE16: source"))

    def guEndianSwapBytes(self, value: int) -> int:
        """Exchange the bytes of a 16-bit number."""
        high, low = divmod(as_integer("guEndianSwapBytes: value", range(1 << 16), None, value), 1 << 8)
        return low << 8 | high

    def guEndianSwapWords(self, value: int) -> int:
        """Exchange the halves of a 32-bit number."""
        high, low = divmod(as_integer("guEndianSwapWords: value", range(1 << 32), None, value), 1 << 16)
        return low << 16 | high

    def guMovieSetName(self, name: str) -> None:
        """Report an error, as Glide does. To keep what is drawn, use `record`."""
        self._session.report("guMovieSetName: Glide cannot record movies")

    def guMovieStart(self) -> None:
        """Report an error, as Glide does. To keep what is drawn, use `record`."""
        self._session.report("guMovieStart: Glide cannot record movies")

    def guMovieStop(self) -> None:
        """Report an error, as Glide does."""
        self._session.report("guMovieStop: Glide cannot record movies")
