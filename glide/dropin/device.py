"""The device: the process in which a drop-in library's calls are played. It lives exactly as long as its host."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from glide.api import stream
from glide.driver import BadRecord, Driver, Event, Stop
from glide.dropin._channel import LIBRARY_VERSION, Channel
from glide.dropin.answers import Answers
from glide.dropin.device_registry import DeviceStatus, RunPosition
from glide.dropin.monitor import Monitor
from glide.dropin.output_paths import claim_folder
from glide.dropin.outputs import Output, Pictures
from glide.dropin.recorder import Recorder
from glide.dropin.settings import Settings
from glide.dropin.window_process import WindowProcess
from glide.errors import GlideError, UsageError
from glide.platform import system
from glide.window.live import LiveOptions, LiveWindow
from hw import Chip

_STOP_AT = Event.SWAP | Event.REPLY | Event.ERROR | Event.SCREEN | Event.RESTORE
_CALLS_PER_TURN = 2048  # After this many calls, their room in the ring goes back to the host.
_WINDOW_IDLE_MS, _RECORDER_IDLE_MS = 10, 100

WindowOpener = Callable[[Settings], LiveWindow | None]


class Device:
    """`open_window` is for a library that shows the picture itself. It is then used whatever the settings say."""

    def __init__(
        self,
        driver: Driver,
        channel: Channel,
        settings: Settings,
        status: DeviceStatus,
        open_window: WindowOpener | None = None,
    ) -> None:
        self._driver, self._channel, self._settings, self._status = driver, channel, settings, status
        self._has_host_exited = system.watch_peer(channel.wakeup_handle)
        self._answers = Answers(channel, driver)
        self._outputs: list[Output] = []
        self._open_window = open_window
        self._window: LiveWindow | None = None
        self._recorder: Recorder | None = None
        self._has_played = self._is_told_to_end = False
        self._timeout_ms, self._refusals_seen = -1, 0

    def serve(self) -> None:
        try:
            self._serve_while_host_lives()
        except stream.StreamError as error:
            _warn(f"the program has overwritten the memory that it shares with the device: {error}")
            self._status.note_failure()
            complete = False
        else:
            complete = self._channel.host_closed_cleanly or (
                not self._is_told_to_end and self._host_left_through_exit()
            )
        self._tell_outputs(lambda output: output.close(complete=complete))

    def end_soon(self) -> None:
        """For a signal handler. The outputs are closed as if the host had been killed."""
        self._is_told_to_end = True
        self._status.note_failure()

    def _host_left_through_exit(self) -> bool:
        """A host that calls _exit, as forked children do, closes the channel no more cleanly than a killed one."""
        has_exited = self._has_host_exited()
        return not self._driver.is_open if has_exited is None else has_exited

    def _serve_while_host_lives(self) -> None:
        host_lives = True
        while host_lives and not self._is_told_to_end:
            host_lives = self._channel.wait(self._timeout_ms)
            question = self._channel.question()  # This comes first, so that we see all calls before it.
            self._play(self._channel.take())
            self._name_refusals()
            if question:
                self._tell_outputs(lambda output: output.before_answer())
                self._answers.give(*question)
            self._tell_outputs(lambda output: output.idle())

    def _play(self, records: memoryview) -> None:
        if records and not self._has_played:  # A program that only asks which card this is gets no files.
            self._has_played = True
            self._open_outputs()
        start = pause = 0
        while start < len(records):
            if start >= pause:
                pause = min((output.next_pause(records, start) for output in self._outputs), default=len(records))
            try:
                stop = self._driver.run(records[:pause], start, stop_at=_STOP_AT, limit=_CALLS_PER_TURN)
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

    def _name_refusals(self) -> None:
        for refusal in self._driver.refusals(self._refusals_seen):
            self._refusals_seen += 1
            if self._status.note_refusal(str(refusal)):
                _warn(str(refusal))

    def _open_outputs(self) -> None:
        settings = self._settings = self._settings.for_device(is_recorder=self._channel.is_recorder)
        is_other_library = settings.is_forwarded and not self._channel.is_recorder
        position = RunPosition() if is_other_library else self._status.note_first_call()
        if settings.record:
            self._open(lambda: self._new_recorder(position))
        if out := settings.out:
            self._open(lambda: self._pictures(claim_folder(out, position)))
        if self._open_window or settings.wants_window:
            self._open(self._monitor, is_required=settings.needs_window)

    def _new_recorder(self, position: RunPosition) -> Output:
        self._recorder = Recorder(self._driver, self._settings, self._status, position, self._say)
        self._timeout_ms = _RECORDER_IDLE_MS
        return self._recorder

    def _pictures(self, folder: Path) -> Output:
        self._status.note_output(folder)
        return Pictures(self._driver, folder, _warn, filter=self._settings.filter)

    def _monitor(self) -> Output:
        self._window = (self._open_window or self._desktop_window)(self._settings)
        if self._window is None:
            return Output()
        self._timeout_ms = _WINDOW_IDLE_MS
        return Monitor(
            self._driver, self._window, self._settings, on_record_key=self._toggle_recording, on_notice=self._say
        )

    def _desktop_window(self, settings: Settings) -> LiveWindow:
        host = system.peer_process(self._channel.wakeup_handle)
        title = f"softglide (Glide {self._driver.api})"
        options = LiveOptions(title, settings.fullscreen, settings.smooth, settings.filter, host)
        return WindowProcess(options, _warn, self._status.note_failure if settings.needs_window else lambda: None)

    def _toggle_recording(self) -> None:
        if self._recorder and self._recorder in self._outputs:
            self._recorder.toggle()
        elif self._settings.record:
            self._say("recording has stopped, because its file could not be written")
        else:
            self._say("to record, start the program with --record FILE --paused")

    def _say(self, text: str) -> None:
        """A player in full screen cannot see the terminal."""
        _warn(text)
        if self._window:
            self._window.say(text)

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
                    output.abandon()


def _warn(error: Exception | str) -> None:
    with suppress(OSError):
        print(f"glide: {error}", file=sys.stderr)


def main(api: int, library_version: str, open_window: WindowOpener | None = None) -> None:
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
        device = Device(Driver(api, chip), Channel(), settings, status, open_window)
        for number in system.stop_signals:  # At a logout the device must still write the frames that it is holding.
            signal.signal(number, lambda *_: device.end_soon())
        device.serve()
    status.note_finished()
    os._exit(0)  # The host is waiting, and every file is closed.
