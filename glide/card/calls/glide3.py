"""Glide 3's own calls that hand back more than a number, or that only concern the host."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from glide.api import table
from glide.api.constants import Query, Resolution
from glide.api.schema import Linkage
from glide.card.arrays import describe
from glide.card.calls.generated import Calls3
from glide.card.calls.structures import GrResolution, GrState
from glide.driver import utilities
from glide.errors import UsageError

_ANY_MODE = GrResolution()

# How many numbers each query gives, where that is not one.
_QUERY_WORDS: dict[int, int] = {
    Query.BITS_RGBA: 4,
    Query.FIFO_FULLNESS: 2,
    Query.SWAP_HISTORY: 0,
    Query.VIDEO_POSITION: 2,
    Query.VIEWPORT: 4,
    Query.WDEPTH_MIN_MAX: 2,
    Query.ZDEPTH_MIN_MAX: 2,
}


class Glide3(Calls3):
    """Glide 3.01 on a card of its own, as a C program finds it: nothing is started and no screen is open.

    `threads` is how many draw, and never changes a picture. `record` names a trace to write.
    """

    api = 3

    def grGet(self, name: Query | int) -> tuple[int, ...]:
        """Read a limit, a count or a piece of state. Most are one number."""
        words = _QUERY_WORDS.get(name, 1) if isinstance(name, int | np.integer) else 1
        return tuple(self._output(np.int32, "grGet", name, 4 * words, None).tolist())

    def grGlideGetVertexLayout(self) -> GrState:
        """Save the vertex layout."""
        return self._save("grGlideGetVertexLayout")

    def grGlideSetVertexLayout(self, layout: GrState) -> None:
        """Bring back a saved vertex layout."""
        slot = self._slot(layout, "grGlideGetVertexLayout", "grGlideSetVertexLayout: layout")
        self._call("grGlideSetVertexLayout", slot)

    def grQueryResolutions(self, pattern: GrResolution = _ANY_MODE) -> list[GrResolution]:
        """List the modes that match a pattern."""
        if not isinstance(pattern, GrResolution):
            raise UsageError(f"grQueryResolutions: pattern must be a GrResolution, not {describe(pattern)}")
        return [GrResolution(*mode) for mode in utilities.query_resolutions(*pattern)]

    def guQueryResolutionXYExt(self, resolution: Resolution | int) -> tuple[int, int]:
        """Give a resolution's width and height."""
        try:
            return utilities.resolution_size(resolution)
        except ValueError as error:
            raise UsageError(f"guQueryResolutionXYExt: resolution: {error}") from None

    def grGetProcAddress(self, name: str) -> Callable[..., Any] | None:
        """Find an extension by name. Each is also an ordinary method."""
        call = table.calls(self.api).get(name)
        return getattr(self, name) if call and call.linkage is Linkage.PROC_ADDRESS else None

    def grGetRegistryOrEnvironmentStringExt(self, name: str) -> str | None:
        """Read an environment variable."""
        return os.environ.get(name)
