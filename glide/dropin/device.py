"""The device: the process in which a drop-in library's calls are played. It lives exactly as long as its host."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from glide.api import stream
from glide.driver import BadRecord, Driver, Event, Stop
from glide.dropin._channel import LIBRARY_VERSION, Channel
from glide.dropin.answers import Answers
from glide.dropin.device_registry import DeviceStatus
from glide.dropin.output_paths import claim_folder, open_numbered_trace
from glide.dropin.outputs import Output, Pictures, Recording
from glide.dropin.settings import Settings
from glide.errors import GlideError, UsageError
from glide.platform import system
from glide.traces.writer import TraceWriter
from hw import Chip

_STOP_AT = Event.SWAP | Event.REPLY | Event.ERROR | Event.SCREEN | Event.RESTORE
_CALLS_PER_TURN = 2048  # After this many calls, their room in the ring goes back to the host.
_IDLE_MS = 10


class Device:
    def __init__(self, driver: Driver, channel: Channel, settings: Settings, status: DeviceStatus) -> None:
        self._driver, self._channel, self._settings, self._status = driver, channel, settings, status
        self._has_host_exited = system.watch_peer(channel.wakeup_handle)
        self._answers = Answers(channel, driver)
        self._outputs: list[Output] = []
        self._has_played = False
        self._timeout_ms = -1

    def serve(self) -> None:
        try:
            self._serve_while_host_lives()
        except stream.StreamError as error:
            _warn(f"the program has overwritten the memory that it shares with the device: {error}")
            self._status.note_failure()
            complete = False
        else:
            complete = self._channel.host_closed_cleanly or self._host_left_through_exit()
        self._tell_outputs(lambda output: output.close(complete=complete))

    def _host_left_through_exit(self) -> bool:
        """A host that calls _exit, as forked children do, closes the channel no more cleanly than a killed one."""
        has_exited = self._has_host_exited()
        return not self._driver.is_open if has_exited is None else has_exited

    def _serve_while_host_lives(self) -> None:
        host_lives = True
        while host_lives:
            host_lives = self._channel.wait(self._timeout_ms)
            question = self._channel.question()  # This comes first, so that we see all calls before it.
            self._play(self._channel.take())
            if question:
                self._answers.give(*question)
            self._tell_outputs(lambda output: output.idle())

    def _play(self, records: memoryview) -> None:
        if records and not self._has_played:  # A program that only asks which card this is gets no files.
            self._has_played = True
            self._open_outputs()
        start = 0
        while start < len(records):
            try:
                stop = self._driver.run(records, start, stop_at=_STOP_AT, limit=_CALLS_PER_TURN)
                end = stop.end
            except BadRecord as error:  # The record is not recorded, since a replay would stop at it.
                stop, end = Stop(error.start), error.start + next(stream.records(records[error.start :])).end
                self._answers.last_reply = stream.Reply()
                self._channel.post_error(str(error), False)
            if end == start:
                raise stream.StreamError("the stream ends inside a record")
            if stop.events:
                self._answers.last_reply = stop.reply
                if Event.ERROR in stop.events:
                    self._channel.post_error(stop.message, stop.fatal)
            self._tell_outputs(lambda output: output.played(records[start : stop.end], stop))  # noqa: B023
            self._channel.release(end - start)
            start = end

    def _open_outputs(self) -> None:
        driver, settings, position = self._driver, self._settings, self._status.note_first_call()
        if record := settings.record:
            self._open(lambda: Recording(driver, open_numbered_trace(record, position, self._trace_writer)))
        if out := settings.out:
            self._open(lambda: self._pictures(claim_folder(out, position)))
        if settings.wants_window:
            self._open(self._monitor, is_required=bool(settings.window))

    def _trace_writer(self, path: Path) -> TraceWriter:
        writer = TraceWriter(path, self._driver.api, card=self._settings.card)
        self._status.note_output(path)
        return writer

    def _pictures(self, folder: Path) -> Output:
        self._status.note_output(folder)
        return Pictures(self._driver, folder, _warn, filter=self._settings.filter)

    def _monitor(self) -> Output:
        from glide.dropin.monitor import Monitor

        monitor = Monitor(self._driver, filter=self._settings.filter)
        self._timeout_ms = _IDLE_MS
        return monitor

    def _open(self, make: Callable[[], Output], *, is_required: bool = True) -> None:
        try:
            self._outputs.append(make())
        except GlideError as error:
            _warn(error)
            if is_required:
                self._status.note_failure()

    def _tell_outputs(self, tell: Callable[[Output], None]) -> None:
        """An output that fails, as on a full disk, is closed and dropped. The host runs on."""
        for output in self._outputs:
            try:
                tell(output)
            except (GlideError, OSError) as error:
                _warn(error)
                self._status.note_failure()
                self._outputs = [other for other in self._outputs if other is not output]
                with suppress(GlideError, OSError):
                    output.close(complete=False)


def _warn(error: Exception | str) -> None:
    with suppress(OSError):
        print(f"glide: {error}", file=sys.stderr)


def main(api: int, library_version: str) -> None:
    system.close_host_files()  # The host's pipes must close when the host closes them.
    status = DeviceStatus()
    try:
        if library_version != LIBRARY_VERSION:
            raise UsageError("the Glide library is from another version of softglide. Use those of `glide libdir`.")
        settings = Settings.from_environment(os.environ)
    except GlideError as error:
        _warn(error)
        sys.exit(2)
    with Chip(card=settings.card, threads=settings.threads) as chip:
        device = Device(Driver(api, chip), Channel(), settings, status)
        device.serve()
    status.note_finished()
    os._exit(0)  # The host is waiting, and every file is closed.
