"""Turns a trace into a script for the player (docs/formats/script.md).

Our own driver follows the trace as it is read. So the player gets only sound records, and is told what it would
otherwise need a driver to know, such as where a frame ends.
"""

import sys
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from glide.api import constants as gr
from glide.api import stream
from glide.api.records import PACKED_NCC_START
from glide.api.schema import Call, Role
from glide.api.stream import Bytes
from glide.api.table import calls, calls_by_opcode
from glide.driver import BadRecord, Driver, Event, Stop
from glide.errors import TraceError
from glide.external.protocol import VERSION, Activity, Directive
from glide.external.rebuild import SAMPLING_CALLS, Rebuild
from glide.external.rebuild_vertices import restarting_strip
from glide.external.records import applying_settings, arguments_of, call_record, directive, whole_ncc_table
from glide.text import counted
from glide.traces import Batch, CallTrace, ReplayedFrame
from glide.traces.search import call_from, calls_named
from glide.traces.unfinished import ColorBuffer, drawn_buffer
from hw import Chip, registers

_LEFT_OUT = Event.IGNORED | Event.ERROR
_EVERY_EVENT = _LEFT_OUT | Event.SWAP | Event.REPLY | Event.MISMATCH | Event.SCREEN | Event.RESTORE
_NCC_TABLE_BYTES = 112

EVERY_FRAME = range(sys.maxsize)

# These answers depend on time, or are the library's own affair. The player checks itself that screens and locks are
# granted, and that textures are allocated.
_UNCOMPARED_CALLS = {
    "grSstStatus", "grSstVRetraceOn", "grSstVideoLine", "grSstIsBusy", "grBufferNumPending",
    "grSstWinOpen", "grSstOpen", "grLfbLock", "guTexAllocateMemory",
}  # fmt: skip
_UNCOMPARED_QUERIES = {
    gr.Query.FIFO_FULLNESS, gr.Query.IS_BUSY, gr.Query.PENDING_BUFFERSWAPS, gr.Query.SWAP_HISTORY,
    gr.Query.VIDEO_POSITION, gr.Query.GLIDE_STATE_SIZE, gr.Query.GLIDE_VERTEXLAYOUT_SIZE,
}  # fmt: skip

Part = Bytes | ReplayedFrame


@cache
def _calls_to_stop_at(api: int, is_rebuilt: bool, has_pointer: bool) -> frozenset[str]:
    """Every other call goes into the script as it is, unless the driver ignores it."""
    roles = Role.SWAP, Role.OPEN, Role.CLOSE, Role.RESTORE
    names = {
        call.name
        for call in calls(api).values()
        if call.replies or call.syncs or call.role in roles or _table_position(call) is not None
    }
    names |= {"keptVertex", *(SAMPLING_CALLS if is_rebuilt else ()), *(() if has_pointer else ["lfbStore"])}
    return frozenset(name for name in names if name in calls(api) and not calls(api)[name].host_only)


def _table_position(call: Call) -> int | None:
    """Which argument may be an NCC table."""
    names = [param.name for param in call.params]
    return names.index("table") if call.role is Role.DOWNLOAD and "table" in names else None


class Script:
    """`chip` draws the frames that the library's are compared with.

    Only the `wanted` frames are read back, and the script ends after the last of them. `region` is the width and
    height to read back, if not the whole screen. The player logs `identity`, which shows that a log belongs to this
    script.
    """

    def __init__(
        self,
        trace: CallTrace,
        chip: Chip,
        *,
        wanted: range = EVERY_FRAME,
        reads_aux: bool = True,
        region: tuple[int, int] | None = None,
        identity: int = 0,
    ) -> None:
        self._trace, self._api, self._chip = trace, trace.api, chip
        self._driver = Driver(trace.api, chip)
        self._reads_aux, self._region, self._identity = reads_aux, region, identity
        self._parts: list[Part] = []
        self._after_closing: list[Part] | None = None  # These wait until it is known whether a screen opens again.
        self._batches_with_lines: list[Batch] = []
        self._batch = Batch(b"", 0)
        self._rebuild: Rebuild | None = None
        self._wanted, self._pixel_bytes = wanted, 2
        self.frame_number, self.has_unfinished_frame = 0, False  # These say how far the script has come.
        self._front_at_start: NDArray[np.uint16] | None = None
        self._has_screen = self._has_pointer = self._compares_result = False
        self._left_out = 0
        self._first_left_out = ""
        self._rebuild_notes: list[str] = []

    def parts(self) -> Iterator[Part]:
        """The script's bytes. After those that read a frame back comes our own frame.

        A bad trace raises TraceError, after a whole script of all that came before the fault.
        """
        yield directive(Directive.BEGIN, VERSION, self._api, self._identity)
        self._number()
        fault = None
        try:
            for batch in self._trace.batches():
                yield from self._follow(batch)
                if self._is_done:
                    break
        except TraceError as error:
            fault = error
        self._end()
        yield from self._take_parts()
        if fault:
            raise fault

    def close(self) -> None:
        if self._rebuild:
            self._rebuild_notes += self._rebuild.notes()
            self._rebuild.close()
        self._rebuild = None

    def place(self, index: int) -> str:
        """The start of a message about a call."""
        for batch in self._batches_with_lines:
            if 0 <= index - batch.first_index < len(batch.lines or ()):
                return self._trace.place(batch, index)
        return self._trace.place(Batch(b"", 0), index)

    def notes(self) -> list[str]:
        """Where the script is not the trace. Ask after `close`."""
        notes = [f"{self._trace.name}: {note}" for note in self._rebuild_notes]
        if self._left_out:
            lead = f"The library was not given {counted(self._left_out, 'call')} that this card ignores"
            notes.append(f"{lead}. The first: {self._first_left_out}")
        return notes

    @property
    def _is_done(self) -> bool:
        return not self._wanted or self.frame_number > self._wanted[-1]

    def _follow(self, batch: Batch) -> Iterator[Part]:
        self._batch, records = batch, memoryview(batch.records)
        if batch.lines is not None:
            self._batches_with_lines.append(batch._replace(records=b""))
        at = call_from(records, 0, 0)
        self._follow_logged_result(records[:at])
        while at < len(records) and not self._is_done:
            names = _calls_to_stop_at(self._api, self._rebuild is not None, self._has_pointer)
            rest = records[at:]
            start, end = next(calls_named(rest, self._api, names), (len(rest), len(rest)))
            self._follow_plain_calls(rest[:start])
            if start < end:
                call_end = start + next(stream.records(rest[start:end])).end
                self._follow_call(rest[start:call_end])
                self._follow_logged_result(rest[call_end:end])
            at += end
            yield from self._take_parts()

    def _run(self, records: Bytes, start: int = 0, stop_at: Event = _EVERY_EVENT) -> Stop:
        try:
            return self._driver.run(records, start, stop_at=stop_at)
        except BadRecord as error:
            self._add_calls(records[start : error.start])
            raise TraceError(f"{self._trace.place(self._batch, error.index)}: {error}") from error

    def _follow_plain_calls(self, records: memoryview) -> None:
        at = 0
        while at < len(records):
            stop = self._run(records, at, _LEFT_OUT)
            self._add_calls(records[at : stop.start if stop.events else stop.end])
            if stop.events:
                self._leave_out(stop)
            at = stop.end

    def _follow_call(self, record: memoryview) -> None:
        was_open, was_unfinished = self._driver.is_open, self._driver.unfinished
        stop = self._run(record)
        call = calls_by_opcode(self._api)[stream.HEADER.unpack_from(record)[0]]
        self._compares_result = False
        if stop.events & _LEFT_OUT:
            if self._api == 3 and call.name == "grLfbLock" and was_open:  # Even a refused lock applies settings.
                self._add_own(applying_settings())
            self._leave_out(stop)
            return
        if call.role is Role.RESTORE:
            self._restore()
        elif call.name == "keptVertex":
            self._add_own(restarting_strip(self._driver.members()))
            self._number()
        else:
            self._prepare_for(call, record, closes_unfinished=was_open and was_unfinished)
            self._add_call(call, record)
        if call.name == "guTexAllocateMemory" and stop.reply.result != gr.GR_NULL_MIPMAP_HANDLE:
            self._add(directive(Directive.NAME_TEXTURE, int(stop.reply.result or 0)))
        if call.role is Role.SWAP:
            self._read_frame("front", finished=True)
        if call.role in (Role.SWAP, Role.OPEN, Role.RESTORE) and not self._driver.unfinished:
            self._front_at_start = self._chip.buffer("front")
        self._tell_pixel_size()

    def _prepare_for(self, call: Call, record: Bytes, closes_unfinished: bool) -> None:
        if call.role is Role.OPEN:
            self._begin_screen()
        elif call.role is Role.CLOSE and closes_unfinished:
            self._after_closing = []
        elif call.name == "lfbStore":
            self._add_own(self._taking_pointer())
        elif self._rebuild and call.name in SAMPLING_CALLS:
            self._add_own(self._rebuild.before_sampling(call, record), is_mirrored=True)

    def _add_call(self, call: Call, record: Bytes) -> None:
        position = _table_position(call)
        args = arguments_of(call, record) if call.name == "grGet" or position is not None else []
        is_write_lock = call.name == "grLfbLock" and self._driver.write_lock is not None
        self._has_pointer |= is_write_lock or call.name in ("grLfbGetWritePtr", "lfbStore")
        is_uncompared = call.name == "grGet" and args[0] in _UNCOMPARED_QUERIES
        self._compares_result = not is_uncompared and call.name not in _UNCOMPARED_CALLS
        if position is not None and isinstance(table := args[position], bytes) and len(table) >= _NCC_TABLE_BYTES:
            kind = dict(zip((param.name for param in call.params), args, strict=True)).get("type")
            if kind in (None, gr.TextureTable.NCC0, gr.TextureTable.NCC1):
                args[position] = whole_ncc_table(table[PACKED_NCC_START:_NCC_TABLE_BYTES])
                record = stream.encode(call, args)
        self._add_calls(record)

    def _follow_logged_result(self, record: memoryview) -> None:
        if not record:
            return
        is_ours_too = Event.MISMATCH not in self._run(record).events
        if self._compares_result and not (is_ours_too and self._rebuild and self._rebuild.cannot_give(record)):
            self._add(record)

    def _leave_out(self, stop: Stop) -> None:
        self._first_left_out = self._first_left_out or f"{self._trace.place(self._batch, stop.index)}: {stop.message}"
        self._left_out += 1
        self._number()

    def _begin_screen(self) -> None:
        self.close()
        self._release_held_parts()
        self._has_screen, self._has_pointer = True, False
        self._add(directive(Directive.SCREEN, *self._chip.size, self._chip.card.driver.lfb_side))

    def _restore(self) -> None:
        self._begin_screen()
        self._rebuild = Rebuild(self._driver)
        is_first = self._driver.index == 1
        shutdown = b"" if is_first else call_record(self._api, "grGlideShutdown")
        try:
            self._add_own(shutdown + self._rebuild.calls(), is_mirrored=True)
        except ValueError as error:
            self._has_screen = False
            raise TraceError(f"{self.place(self._driver.index - 1)}: snapshot: {error}") from error
        self._has_pointer = self._driver.write_lock is not None
        self._number()

    def _taking_pointer(self) -> bytes:
        """Calls that get a pointer for stores, and leave the write mode as it is."""
        status = self._driver.lfb_status
        if status.is_glide_2_1:
            return call_record(self._api, "grLfbGetWritePtr", status.store_buffer)
        mode, write = registers.LFB_MODE.decode(status.lfb_mode), gr.Lock.WRITE_ONLY
        lock = write, status.store_buffer, mode["format"], mode["flip_y"], mode["pipeline"], None
        return call_record(self._api, "grLfbLock", *lock) + call_record(self._api, "grLfbUnlock", *lock[:2])

    def _tell_pixel_size(self) -> None:
        if (pixel_bytes := self._driver.lfb_status.pixel_bytes) != self._pixel_bytes:
            self._pixel_bytes = pixel_bytes
            self._add(directive(Directive.PIXEL_SIZE, pixel_bytes))

    def _read_frame(self, buffer: ColorBuffer, *, finished: bool) -> None:
        number, self.has_unfinished_frame = self.frame_number, not finished
        self.frame_number += finished
        if number not in self._wanted:
            return
        drawn, has_aux = self._chip.frame(buffer), self._driver.has_aux
        aux = drawn.aux if has_aux else None
        frame = ReplayedFrame(drawn.color, aux, drawn.gamma, number, finished, card=drawn.card)
        if self._rebuild:
            self._rebuild.check_frame(frame, buffer)
        source = gr.Buffer.FRONTBUFFER if buffer == "front" else gr.Buffer.BACKBUFFER
        is_flipped = registers.LFB_MODE.decode(self._driver.lfb_status.lfb_mode)["flip_y"]
        size = self._region or self._chip.size
        words = frame.number, finished, source, *size, has_aux and self._reads_aux, is_flipped
        self._parts += [directive(Directive.READ_FRAME, *words), frame]

    def _end(self) -> None:
        if self._has_screen and self._driver.unfinished and (self._driver.is_open or self._after_closing is not None):
            self._read_frame(drawn_buffer(self._chip, self._front_at_start), finished=False)
        self._release_held_parts()
        if self._driver.is_open:  # A real card would go on hiding the desktop.
            self._add(directive(Directive.NUMBER, self._driver.index, Activity.CLOSING))
            self._add(call_record(self._api, "grGlideShutdown"))
        self._add(directive(Directive.END))

    def _number(self) -> None:
        self._add(directive(Directive.NUMBER, self._driver.index, Activity.CALLING))

    def _add_own(self, records: bytes, *, is_mirrored: bool = False) -> None:
        """Add calls of our own. They have the number of the call that the driver has just run, which comes next."""
        if records:
            self._add(directive(Directive.NUMBER, self._driver.index - 1, Activity.REBUILDING))
            (self._add if is_mirrored else self._add_calls)(records)
            self._add(directive(Directive.NUMBER, self._driver.index - 1, Activity.CALLING))

    def _add_calls(self, records: Bytes) -> None:
        self._add(records)
        if self._rebuild:
            self._rebuild.follow(records)

    def _add(self, records: Bytes) -> None:
        if self._after_closing is None:
            self._parts.append(records)
        else:
            self._after_closing.append(bytes(records))

    def _release_held_parts(self) -> None:
        self._parts += self._after_closing or []
        self._after_closing = None

    def _take_parts(self) -> list[Part]:
        parts, self._parts = self._parts, []
        return parts
