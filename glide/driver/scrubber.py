"""Removes from a recording the program's memory that no card would read (docs/formats/stream.md)."""

import threading
from dataclasses import replace

from glide.api.stream import Bytes, StreamError
from glide.driver._core import Core, ScrubberCore
from glide.driver.members import members_of, scrubbed
from glide.driver.snapshot import decode_driver, encode_driver, join_blobs, split_blobs
from hw.cards import CARDS, CardSpec


class Scrubber:
    """A filter that every record of one recording passes through, from its first call or from a snapshot.

    It follows the calls with a driver of its own for each card, so the result replays on any card as the original
    would. It needs no chip.
    """

    def __init__(self, api: int, card: CardSpec) -> None:
        self._api, self._card = api, card
        self._core, self._lock = ScrubberCore(), threading.RLock()
        self._others = [row for row in CARDS.values() if replace(row, mip_rule=card.mip_rule) != card]
        self._core.follow([Core(api, each, None, False) for each in (card, *self._others)])

    def scrub(self, records: Bytes) -> bytes:
        """The same whole records, with zeros in place of what is not read. It runs without the GIL.

        A snapshot is rewritten, and `keptVertex` records may be added. Raises StreamError for a malformed record.
        """
        with self._lock:
            try:
                pieces = self._core.scrub(records, lambda start, end: self._snapshot(memoryview(records)[start:end]))
            except ValueError as error:
                raise StreamError(str(error)) from None
        return b"".join(pieces)

    def note_key_frame(self) -> None:
        """A replay may start here, from a scrubbed state. A strip that goes on then needs its vertices again."""
        with self._lock:
            self._core.forget_strip()

    def _snapshot(self, payload: Bytes) -> bytes:
        from glide.driver.snapshot_translation import driver_on  # It imports the model, which few runs need.

        chip_blob, driver_blob = split_blobs(self._api, payload)
        memory = decode_driver(self._api, driver_blob)
        core = Core(self._api, self._card, None, False)
        memory.load_into(core)
        others = (driver_on(self._api, core, card) for card in self._others)
        self._core.follow([core, *filter(None, others)])
        return join_blobs(self._api, chip_blob, encode_driver(self._api, scrubbed(members_of(memory))))
