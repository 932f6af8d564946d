"""Sending many small draws and changes of state to a card at once, which saves most of the cost of each call."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glide.card import shading
from glide.card.calls.arguments import encoders
from glide.card.calls.session import Session
from glide.card.geometry import triangle_records
from glide.card.texture_cache import TextureCache
from glide.card.textures.texture import Texture
from glide.errors import UsageError

_FLUSH_BYTES = 24 << 10  # The other threads draw while more is collected, so they should not wait long.


class Batch:
    """Collects calls, and makes them in order. `Card.batch` documents it."""

    def __init__(self, session: Session, textures: TextureCache) -> None:
        self._session, self._textures = session, textures
        self._records: list[bytes] = []
        self._size = 0

    def call(self, name: str, *args: Any) -> None:
        """Add a Glide call that only sets state. Its arguments must be hashable."""
        self._records.append(_record(name, *args))

    def bind(self, texture: Texture, tmu: int = 0) -> None:
        if (records := self._textures.records_to_bind(texture, tmu)) is not None:
            self._records.append(records)
            return
        self.flush()  # A download may evict a texture that the waiting triangles use.
        shading.bind(self._session, self._textures, texture, tmu, None, shading.BOTH_LEVELS)

    def draw(self, vertices: Any, indices: NDArray[np.int32] | None = None) -> None:
        for records in triangle_records(vertices, indices):
            self._records.append(records)
            self._size += len(records)
            if self._size >= _FLUSH_BYTES:
                self.flush()

    def flush(self) -> None:
        """Make the calls that have been collected. Do this before any call on the card itself."""
        records, self._records, self._size = self._records, [], 0
        try:
            # A large batch of triangles is sent by itself, to save copying it.
            large = records.pop() if records and len(records[-1]) >= _FLUSH_BYTES else b""
            for part in filter(None, (b"".join(records), large)):
                self._session.send(part)
        except BaseException:  # After an error or Ctrl-C it is not known which palettes arrived.
            self._textures.forget_tables()
            raise


@lru_cache(maxsize=4096, typed=True)
def _record(name: str, *args: Any) -> bytes:
    encoder = encoders(2).get(name)
    if encoder is None or encoder.texture_call or encoder.call.replies or len(args) != len(encoder.converters):
        raise UsageError(f"batch: {name} with {len(args)} arguments is not a Glide 2 call that only sets state")
    return encoder.encode(args)
