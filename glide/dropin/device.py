"""The device: the process in which a drop-in library's calls are played. It lives exactly as long as its host."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress

from glide.api import stream
from glide.driver import BadRecord, Driver, Event, Stop
from glide.dropin._channel import FIRST_FREE_FD, Channel
from glide.dropin.answers import Answers
from glide.dropin.host import Host
from glide.dropin.names import claim_folder, claim_trace
from glide.dropin.outputs import Output, Pictures, Recording
from glide.dropin.roll import Attendance
from glide.dropin.settings import Settings
from glide.errors import GlideError
from hw import Chip

_STOP_AT = Event.SWAP | Event.REPLY | Event.ERROR | Event.SCREEN | Event.RESTORE
_CALLS_A_TURN = 2048  # So that the host gets room in the ring back while the rest is being played.
_IDLE_MS = 10


class Device:
    def __init__(self, driver: Driver, channel: Channel, attendance: Attendance) -> None:
        self._driver, self._attendance = driver, attendance
        self._channel, self._host = channel, Host()
        self._answers = Answers(self._channel, driver)
        self._outputs: list[Output] = []
        self._timeout_ms = -1

    def open_outputs(self, settings: Settings) -> None:
        driver, is_first = self._driver, self._attendance.is_first
        if record := settings.record:
            self._open(lambda: Recording(driver, claim_trace(record, may_replace=is_first)))
        if out := settings.out:
            self._open(lambda: Pictures(driver, claim_folder(out, may_replace=is_first)))
        if settings.wants_window(os.environ):
            self._open(self._monitor, is_required=bool(settings.window))

    def serve(self) -> None:
        try:
            self._serve_while_host_lives()
        except stream.StreamError as error:
            _warn(f"the program has overwritten the memory that it shares with the device: {error}")
            self._attendance.note_failure()
            complete = False
        else:
            has_left = self._channel.host_said_goodbye or not self._driver.is_open
            complete = has_left or self._host.is_known_to_have_exited()
        self._tell_outputs(lambda output: output.close(complete=complete))

    def _serve_while_host_lives(self) -> None:
        host_lives = True
        while host_lives:
            host_lives = self._channel.wait(self._timeout_ms)
            question = self._channel.question()  # Before the calls, so that none that it is about is missed.
            self._play(self._channel.take())
            if question:
                self._answers.give(*question)
            self._tell_outputs(lambda output: output.idle())

    def _play(self, records: memoryview) -> None:
        start = 0
        while start < len(records):
            try:
                stop = self._driver.run(records, start, stop_at=_STOP_AT, limit=_CALLS_A_TURN)
                end = stop.end
            except BadRecord as error:  # Left out of the recording, which would otherwise stop here.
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

    def _monitor(self) -> Output:
        from glide.dropin.monitor import Monitor

        monitor = Monitor(self._driver)
        self._timeout_ms = _IDLE_MS
        return monitor

    def _open(self, make: Callable[[], Output], *, is_required: bool = True) -> None:
        try:
            self._outputs.append(make())
        except GlideError as error:
            _warn(error)
            if is_required:
                self._attendance.note_failure()

    def _tell_outputs(self, tell: Callable[[Output], None]) -> None:
        """One that fails, as on a full disk, is given up. The host runs on."""
        for output in self._outputs:
            try:
                tell(output)
            except (GlideError, OSError) as error:
                _warn(error)
                self._attendance.note_failure()
                self._outputs = [other for other in self._outputs if other is not output]
                with suppress(GlideError, OSError):
                    output.close(complete=False)


def _warn(error: Exception | str) -> None:
    with suppress(OSError):
        print(f"glide: {error}", file=sys.stderr)


def main(api: int) -> None:
    os.closerange(FIRST_FREE_FD, os.sysconf("SC_OPEN_MAX"))  # The host's pipes must close when the host closes them.
    attendance = Attendance()
    try:
        settings = Settings.from_environment(os.environ)
    except GlideError as error:
        _warn(error)
        sys.exit(2)
    with Chip(threads=settings.threads) as chip:
        device = Device(Driver(api, chip), Channel(), attendance)
        device.open_outputs(settings)
        device.serve()
    attendance.note_finished()
    os._exit(0)  # The host is waiting, and every file is closed.
