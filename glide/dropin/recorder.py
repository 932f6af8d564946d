"""Decides which frames of a running program are recorded. Each stretch of them is a *part*, with a file of its own."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from glide.driver import Driver, Event, Stop
from glide.dropin.device_registry import DeviceStatus, RunPosition
from glide.dropin.last_frames import LastFrames
from glide.dropin.output_paths import open_numbered_trace
from glide.dropin.outputs import Output
from glide.dropin.recording import start_recording, starting_records
from glide.dropin.settings import Settings
from glide.text import counted
from glide.traces.writer import TraceWriter

# A part starts and ends between two frames. A program that does not swap is given this long to do so.
_SWAP_PATIENCE_SECONDS = 1.0
_MAX_HELD_BYTES = 16 << 20


@dataclass
class _HeldStart:
    """The first calls of `--frames`. They wait until one draws, since a frame that never comes must replace no file."""

    records: bytes
    played: list[tuple[memoryview, Stop]] = field(default_factory=list)
    size: int = 0


class Recorder(Output):
    def __init__(
        self,
        driver: Driver,
        settings: Settings,
        status: DeviceStatus,
        position: RunPosition,
        on_notice: Callable[[str], None],
    ) -> None:
        assert settings.record
        self._driver, self._settings, self._status, self._position = driver, settings, status, position
        self._name, self._on_notice = settings.record, on_notice
        self._frame = 0  # This is the number of the frame that is being drawn.
        self._planned = settings.frames  # It becomes None once those frames are written, or the user has taken over.
        self._toggles, self._toggle_deadline = 0, 0.0
        self._files, self._has_failed = 0, False

        self._part: Output | None = None
        self._path, self._first_frame = self._name, 0
        self._held = _HeldStart(b"") if self._planned and 0 in self._planned else None
        self._last_frames = LastFrames(driver, settings.last, self._name) if settings.last else None
        if not (settings.paused or self._planned):
            self._start()

    def toggle(self) -> None:
        """Stop the part, or start one. With `--last`, write the frames that are held now."""
        if not self._toggles:
            self._toggle_deadline = time.monotonic() + _SWAP_PATIENCE_SECONDS
        self._toggles += 1

    def played(self, records: memoryview, stop: Stop) -> None:
        if self._part:
            self._part.played(records, stop)
        elif held := self._held:
            held.played.append((memoryview(bytes(records)), stop))
            held.size += len(records)
            if self._driver.unfinished or Event.SWAP in stop.events or held.size > _MAX_HELD_BYTES:
                self._start()
        if Event.SWAP not in stop.events:
            return
        self._frame += 1
        if self._planned and self._frame == self._planned.start:
            self._held = _HeldStart(starting_records(self._driver))
        elif self._planned and self._frame == self._planned.stop:
            self._planned = None
            self._stop(complete=True)
        self.idle()

    def before_answer(self) -> None:
        if self._part:
            self._part.before_answer()

    def idle(self) -> None:
        for _ in range(self._status.take_toggles()):
            self.toggle()
        while self._toggles and (not self._driver.unfinished or time.monotonic() > self._toggle_deadline):
            self._toggles -= 1
            self._planned = None
            self._serve_toggle()

    def abandon(self) -> None:
        self._has_failed = True
        super().abandon()

    def close(self, *, complete: bool) -> None:
        has_part = self._part is not None
        try:
            self._stop(complete=complete)
        finally:
            if self._last_frames:
                self._last_frames.close()
        if self._has_failed:
            return
        if has_part and self._last_frames:
            self._report_part()
        if (planned := self._planned) and not (has_part and planned.stop == sys.maxsize):
            outcome = f"{self._path} has only {self._frames_of_part()}" if has_part else "nothing was recorded"
            self._on_notice(f"the program ended after {counted(self._frame, 'frame')}, so {outcome}")
            if has_part:
                self._status.note_failure()

    def _serve_toggle(self) -> None:
        was_recording = self._part is not None
        if was_recording:
            self._stop(complete=True)
            self._report_part()
        if self._last_frames or not was_recording:
            self._start()
        if not was_recording:
            self._on_notice(f"recording to {self._path.name} from frame {self._frame}")

    def _start(self) -> None:
        # Only a device's first file may replace that of an earlier run.
        position = RunPosition(is_in_run=True) if self._files else self._position
        writer = open_numbered_trace(self._name, position, self._open_writer)
        self._path, self._first_frame = Path(writer.path), self._frame
        if not self._files:
            self._status.note_output(self._path)
        self._status.note_recording(self._path)
        self._files += 1
        if self._last_frames:
            self._part = self._last_frames.part(writer)
            return
        held, self._held = self._held or _HeldStart(starting_records(self._driver)), None
        self._part = start_recording(self._driver, writer, held.records)
        for records, stop in held.played:
            self._part.played(records, stop)

    def _open_writer(self, path: Path) -> TraceWriter:
        return TraceWriter(path, self._driver.api, card=self._settings.card, draws=False)

    def _stop(self, *, complete: bool) -> None:
        part, self._part = self._part, None
        if self._settings.last:
            self._first_frame = max(self._frame - self._settings.last, 0)
        if part:
            part.close(complete=complete)

    def _report_part(self) -> None:
        self._on_notice(f"{self._path.name} has {self._frames_of_part()}")

    def _frames_of_part(self) -> str:
        first, last = self._first_frame, self._frame - 1
        if first > last:
            return "no finished frame"
        return f"the program's frame {first}" if first == last else f"the program's frames {first} to {last}"
