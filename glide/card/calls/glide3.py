"""Glide 3's own calls that hand back more than a number, or that only concern the host."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from glide.api.constants import Query, Resolution
from glide.card.arrays import describe
from glide.card.calls.arguments import as_integer
from glide.card.calls.generated import Calls3
from glide.card.calls.generated_structures import GrResolution
from glide.card.calls.structures import GrState
from glide.driver import utilities
from glide.errors import UsageError

_ANY_MODE = GrResolution()

# These queries give more than one number.
_QUERY_WORDS: dict[int, int] = {
    Query.BITS_RGBA: 4,
    Query.FIFO_FULLNESS: 2,
    Query.VIDEO_POSITION: 2,
    Query.VIEWPORT: 4,
    Query.WDEPTH_MIN_MAX: 2,
    Query.ZDEPTH_MIN_MAX: 2,
}


class Glide3(Calls3):
    """Glide 3 on a card of its own, as a C program finds it: nothing is started and no screen is open.

    It takes the same arguments as `Glide2`.
    """

    api = 3

    def grGet(self, name: Query | int) -> tuple[int, ...]:
        """Read a limit, a count or a piece of state. Most are one number."""
        query = as_integer("grGet: name", range(1 << 32), Query, name)
        words = _QUERY_WORDS.get(query, 1)
        if query == Query.SWAP_HISTORY:
            (words,) = self.grGet(Query.NUM_SWAP_HISTORY_BUFFER)
        return tuple(self._session.output(np.int32, "grGet", name, 4 * words, None).tolist())

    def grGlideGetVertexLayout(self) -> GrState:
        """Save the vertex layout."""
        return self._session.save("grGlideGetVertexLayout")

    def grGlideSetVertexLayout(self, layout: GrState) -> None:
        """Bring back a saved vertex layout."""
        slot = self._session.slot_of(layout, "grGlideGetVertexLayout", "grGlideSetVertexLayout: layout")
        self._session.call("grGlideSetVertexLayout", slot)

    def grQueryResolutions(self, pattern: GrResolution = _ANY_MODE) -> list[GrResolution]:
        """List the modes that match a pattern."""
        if not isinstance(pattern, GrResolution):
            raise UsageError(f"grQueryResolutions: pattern must be a GrResolution, not {describe(pattern)}")
        return [GrResolution(*mode) for mode in utilities.query_resolutions(*pattern, card=self.spec)]

    def guQueryResolutionXYExt(self, resolution: Resolution | int) -> tuple[int, int]:
        """Give a resolution's width and height."""
        try:
            return utilities.resolution_size(resolution)
        except ValueError as error:
            raise UsageError(f"guQueryResolutionXYExt: resolution: {error}") from None

    def grGetProcAddress(self, name: str) -> Callable[..., Any] | None:
        """Find one of this card's extensions by name. Each is also an ordinary method."""
        return getattr(self, name) if name in utilities.extension_calls(self.spec) else None

    def grGetRegistryOrEnvironmentStringExt(self, name: str) -> str | None:
        """Read an environment variable."""
        return os.environ.get(name)
