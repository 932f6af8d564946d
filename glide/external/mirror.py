"""A second card of our own, which is given only what the library is given.

It shows what an exact library would hold, and so what a rebuilt snapshot still lacks.
"""

from contextlib import suppress
from typing import Any

from glide.api.stream import Bytes
from glide.driver import BadRecord, Driver, Event
from glide.external.records import call_record
from hw import Chip
from hw.cards import CardSpec


class Mirror:
    def __init__(self, api: int, card: CardSpec, threads: int) -> None:
        self.api = api
        self.chip = Chip(card=card, threads=threads)
        self.driver = Driver(api, self.chip)
        self._made = bytearray()

    def call(self, name: str, *args: Any) -> None:
        """Make a call for the script. A snapshot is untrusted, so a call that the driver refuses is left out."""
        self.add(call_record(self.api, name, *args))

    def add(self, record: bytes) -> None:
        if self.try_record(record):
            self.keep(record)

    def keep(self, records: Bytes) -> None:
        """Put records in the script without running them."""
        self._made += records

    def try_record(self, record: Bytes) -> bool:
        """Run a call without keeping it. Returns whether the driver took it."""
        with suppress(BadRecord):
            return not self.driver.run(record, stop_at=Event.IGNORED | Event.ERROR).events
        return False

    def take(self) -> bytes:
        """What has been kept since the last time."""
        made, self._made = bytes(self._made), bytearray()
        return made
