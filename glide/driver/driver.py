"""The driver as Python sees it."""

from collections.abc import Iterator
from typing import NamedTuple

from glide.api import stream
from glide.api.constants import Refresh, VertexParameter
from glide.api.events import Event
from glide.api.schema import Call
from glide.api.stream import Bytes, Reply
from glide.api.table import calls_by_opcode
from glide.api.vertices import PARAMETERS
from glide.driver._core import Core
from glide.driver.events import BadRecord, Stop, describe_mismatch
from glide.driver.members import DriverMemory, Members, members_of, scrubbed
from glide.driver.refusals import Refusal, name_argument, refusals_of
from glide.driver.snapshot import decode_driver, encode_driver, encode_snapshot, restore_snapshot
from hw import Chip

# These are plain integers, because arithmetic on flags would cost more than most calls do.
_REPLY, _MISMATCH, _RESTORE = Event.REPLY.value, Event.MISMATCH.value, Event.RESTORE.value
_IGNORED_OR_ERROR = (Event.IGNORED | Event.ERROR).value
_BAD_RECORD = Event.BAD_RECORD.value
_NO_LIMIT = 1 << 62
_FRAMES_AND_MISMATCHES = Event.SWAP | Event.MISMATCH


class Lock(NamedTuple):
    buffer: int
    write_mode: int
    origin: int
    pixel_pipeline: bool
    stores_plain_pixels: bool  # Storing a pixel that the buffer holds would leave it as it is, but for dither.


class LfbStatus(NamedTuple):
    """What a load or a store through the linear frame buffer would do now, whether or not a lock is held."""

    width: int  # Both sizes are 0 while no screen is open.
    height: int
    side: int  # A row of the linear frame buffer has this many pixels.
    lfb_mode: int
    pixel_bytes: int
    stores_plain_pixels: int
    store_buffer: int
    load_buffer: int
    has_read_lock: int
    has_write_lock: int
    lock_pixel_bytes: int  # The write lock was granted for pixels of this size.
    is_glide_2_1: int


class Driver:
    """One Glide library, as it is when loaded, over one chip. The chip says which card it drives.

    Threads take turns, by the chip's lock. Once the chip is closed, `run`, `snapshot` and `restore` raise ValueError.

    A `strict` driver also ignores a call that would report a fatal error, and one with a value outside its enum, even
    where the reference gives that value a meaning such as "off".
    """

    def __init__(self, api: int, chip: Chip, *, strict: bool = False) -> None:
        self.api = api
        self.chip = chip
        self._calls = calls_by_opcode(api)
        self._core = Core(api, chip.card, chip, strict)

    def run(
        self, records: Bytes, start: int = 0, *, stop_at: Event = _FRAMES_AND_MISMATCHES, limit: int | None = None
    ) -> Stop:
        """Run records from byte `start`, without the GIL, until one causes an event of `stop_at`.

        It also returns after `limit` calls, and before a record that the buffer holds only part of.
        Raises BadRecord.
        """
        core = self._core
        with self.chip.lock:
            self._require_open_chip()
            last_index = core.index + (_NO_LIMIT if limit is None else limit)
            while True:
                start, end, events = core.run(records, start, last_index - core.index, stop_at)
                if not events:
                    return Stop(end)
                if events & _BAD_RECORD:
                    raise self._bad_record(records, start, end)
                if events & _RESTORE:
                    self._restore(_payload(records, start, end), start)
                    if not stop_at & Event.RESTORE:
                        start = end
                        continue
                return self._stop(records, start, end, events)

    def play(self, records: Bytes, *, stop_at: Event = _FRAMES_AND_MISMATCHES) -> Iterator[Stop]:
        """Run a buffer of whole records, and pause at each event of `stop_at`."""
        stop = self.run(records, stop_at=stop_at)
        while stop.events:
            yield stop
            stop = self.run(records, stop.end, stop_at=stop_at)
        if stop.end < len(records):
            raise BadRecord("the stream ends inside a record", self.index, stop.end)

    def snapshot(self) -> bytes:
        """The record that brings any driver of this version, and its chip, to the present state."""
        with self.chip.lock:
            return encode_snapshot(self.api, self._core, self.chip)

    def members(self) -> Members:
        """The driver's state, by the names under which a snapshot stores it."""
        with self.chip.lock:
            return members_of(DriverMemory(self._core.save(), self._core.slots))

    def restore(self, snapshot: Bytes) -> None:
        """Run such a record without counting it as a call."""
        with self.chip.lock:
            self._require_open_chip()
            self._restore(_payload(snapshot, 0, len(snapshot)), 0)

    def own_state(self, *, scrub: bool = False) -> bytes:
        """The driver's half of a snapshot. `scrub` leaves out what a recording may not hold."""
        members = self.members()
        return encode_driver(self.api, scrubbed(members) if scrub else members)

    def restore_own_state(self, state: bytes) -> None:
        """Raises ValueError, with nothing changed, if the state cannot be restored."""
        with self.chip.lock:
            decode_driver(self.api, state).load_into(self._core)

    @property
    def index(self) -> int:
        """The number of the next call, from 0, which is the port's tag while it runs. EXPECT is not counted."""
        return self._core.index

    @index.setter
    def index(self, index: int) -> None:
        with self.chip.lock:
            self._core.index = index

    @property
    def last_events(self) -> Event:
        """The events that the latest `run` stopped for, even if an interrupt kept it from returning them."""
        return Event(self._core.events)

    @property
    def is_open(self) -> bool:
        return bool(self._core.screen["is_open"])

    @property
    def is_shown(self) -> bool:
        """Whether a screen is open, and has not been hidden by grSstControl or grDisable."""
        return self.is_open and not self._core.screen["hidden"]

    @property
    def has_aux(self) -> bool:
        """Whether the latest screen was opened with an aux buffer."""
        return bool(self._core.screen["has_aux"])

    @property
    def unfinished(self) -> bool:
        """Whether a call has drawn, cleared or stored since the last swap or opening."""
        return bool(self._core.screen["unfinished"])

    @property
    def refresh_hz(self) -> int:
        """The refresh rate of the latest screen."""
        refresh = Refresh(min(self._core.screen["refresh"], Refresh.REFRESH_120Hz))
        return int(refresh.name.removeprefix("REFRESH_").removesuffix("Hz"))

    @property
    def swap_interval(self) -> int:
        """The interval that the latest swap asked for."""
        return int(self._core.screen["swap_interval"])

    @property
    def triangles(self) -> int:
        """How many triangles the chip has been given, including those that make up points, lines and edges."""
        return self._core.triangles

    @property
    def read_lock(self) -> Lock | None:
        return self._lock(0)

    @property
    def write_lock(self) -> Lock | None:
        return self._lock(1)

    @property
    def texture_memory(self) -> tuple[int, bool]:
        """The bytes that each TMU can address, and whether the TMUs share those addresses."""
        return self._core.texture_memory

    @property
    def last_texture_span(self) -> tuple[int, int, int] | None:
        """The TMU, start and end of the texture memory that the latest call loaded or allocated, if it did."""
        return self._core.last_texture_span

    @property
    def vertex_layout(self) -> dict[VertexParameter, int]:
        """The byte offset of each enabled parameter of a Glide 3 vertex."""
        layout = self._core.layout
        return {name: layout["offsets"][at] for at, name in enumerate(PARAMETERS) if layout["enabled"] >> at & 1}

    @property
    def lfb_status(self) -> LfbStatus:
        return LfbStatus._make(self._core.lfb_status())

    def take_changed_strips(self) -> int:
        """A bit for each strip of rows (cext/lengths.h) in which any buffer may have changed since the last time.

        The first call gives all of them, and starts the watching, which costs each later triangle a little.
        """
        with self.chip.lock:
            return self._core.take_changed_strips()

    def refusals(self, start: int = 0) -> list[Refusal]:
        """Each kind of call that was ignored so far, from kind number `start`. It is quick if there is none."""
        if start >= self._core.refusal_count:
            return []
        with self.chip.lock:
            return refusals_of(self.api, self._core, self.chip.card, start)

    def saved(self, slot: int, *, layout: bool = False) -> bytes | None:
        """What a slot of saved state, or of vertex layout, holds. Equal states give equal bytes."""
        return self._core.slots.get((int(layout), slot))

    def mipmap_info(self, handle: int) -> dict[str, int | bytes] | None:
        """A record of the texture manager, by the names of GrMipMapInfo's members. It has no `data`."""
        mipmap = self._core.mipmap(handle & 0xFFFFFFFF)
        if mipmap is None:
            return None
        chain = mipmap["chain"]
        return {
            "sst": 0,
            "valid": 1,
            "width": mipmap["width"],
            "height": mipmap["height"],
            "aspect_ratio": chain["aspect"],
            "format": chain["format"],
            "mipmap_mode": mipmap["mipmap_mode"],
            "magfilter_mode": mipmap["mag_filter"],
            "minfilter_mode": mipmap["min_filter"],
            "s_clamp_mode": mipmap["s_clamp"],
            "t_clamp_mode": mipmap["t_clamp"],
            "tLOD": mipmap["t_lod"],
            "tTextureMode": mipmap["texture_mode"],
            "lod_bias": mipmap["lod_bias"],
            "lod_min": chain["small"],
            "lod_max": chain["large"],
            "tmu": mipmap["tmu"],
            "odd_even_mask": chain["mask"],
            "tmu_base_address": mipmap["base_address"],
            "trilinear": int(mipmap["trilinear"]),
            "ncc_table": mipmap["ncc_table"],
        }

    def _lock(self, kind: int) -> Lock | None:
        lock = self._core.screen["locks"][kind]
        if not lock["held"]:
            return None
        is_plain = bool(kind) and self._core.stores_plain_pixels
        return Lock(lock["buffer"], lock["write_mode"], lock["origin"], lock["pipeline"], is_plain)

    def _require_open_chip(self) -> None:
        if self.chip.closed:
            raise ValueError("the chip is closed")

    def _restore(self, payload: Bytes, start: int) -> None:
        try:
            restore_snapshot(self.api, self._core, self.chip, payload)
        except ValueError as error:
            raise BadRecord(f"snapshot: {error}", self.index - 1, start) from None

    def _stop(self, records: Bytes, start: int, end: int, events: int) -> Stop:
        core = self._core
        call = self._calls[core.opcode]
        stop = Stop(end, Event(events), start, core.index - 1, call)
        if events & (_REPLY | _MISMATCH):
            stop.reply = self._reply(call)
        if events & _MISMATCH:
            stop.expected = stream.decode_expect(call, _payload(records, start, end))
            stop.message = describe_mismatch(call, stop.reply, stop.expected)
        if events & _IGNORED_OR_ERROR:
            stop.argument, reason, stop.fatal, _, _ = core.status()
            subject = name_argument(call, stop.argument, _payload(records, start, end))
            stop.message = f"{call.name}: {subject}{reason}"
        return stop

    def _reply(self, call: Call) -> Reply:
        result, out = self._core.reply()
        return stream.make_reply(call, result if call.result else None, out or None)

    def _bad_record(self, records: Bytes, start: int, end: int) -> BadRecord:
        argument, reason, _, given, needed = self._core.status()
        if needed:
            reason = f"{argument} has {given} bytes, but the call reads {needed}"
        if start == end:
            return BadRecord(str(reason), self.index, start)
        call = self._calls.get(self._core.opcode)
        subject = call.name if call else f"opcode {self._core.opcode}"
        return BadRecord(f"{subject}: {reason}", max(self.index - 1, 0), start)


def _payload(records: Bytes, start: int, end: int) -> memoryview:
    return memoryview(records)[start + stream.HEADER.size : end]
