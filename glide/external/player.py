"""Plays a trace on an external library, in a process of its own."""

import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from glide.errors import LibraryError, TraceError, UsageError
from glide.external.build import player_path
from glide.external.library import WrongVersionError, find_library, player_environment
from glide.external.output import FrameFiles, Message, PlayerOutput
from glide.external.protocol import DEFAULT_TIMEOUT, MAX_TIMEOUT, Activity
from glide.external.script import EVERY_FRAME, Script
from glide.files import StrPath
from glide.text import counted
from glide.traces import CallTrace, ReplayedFrame, open_trace
from glide.traces.player import Listener
from hw import Chip
from hw.cards import CardSpec, MipRule

_POLL_SECONDS = 0.005
_GRACE_SECONDS = 60  # The player stops a hang itself. This is for one that cannot, and for Wine to start.
_FRAMES_AHEAD = 2
_UNUSABLE = "the library cannot be used"


def open_calls(
    path: StrPath, card: CardSpec | str | None, mip_rule: MipRule | str | None
) -> tuple[CallTrace, CardSpec]:
    """A trace that a library can play, and the card that it is to be played as."""
    with ExitStack() as on_failure:
        trace = open_trace(path)
        on_failure.push(trace)
        if trace.api is None:
            raise UsageError(f"{trace.name}: a register trace holds no Glide calls, so no library can play it")
        spec = trace.choose_card(card, mip_rule)
        on_failure.pop_all()
    return trace, spec


class LibraryPlayer:
    """`library` is a file, or a folder that has one for the trace's version of Glide.

    `on_difference` is given the name of a call and a message, for each result that is not the trace's. `on_note` is
    told of what was left out, and of errors that the library reports as harmless. A library that has not returned from
    a call after `timeout` seconds counts as hung.
    """

    def __init__(
        self,
        path: StrPath,
        library: StrPath,
        *,
        on_difference: Callable[[str, str], None],
        on_note: Listener,
        card: CardSpec | str | None = None,
        mip_rule: MipRule | str | None = None,
        threads: int | None = None,
        timeout: int | None = None,
        wanted: range = EVERY_FRAME,
        reads_aux: bool = True,
    ) -> None:
        self._on_difference, self._on_note = on_difference, on_note
        self._timeout = DEFAULT_TIMEOUT if timeout is None else timeout
        if not 1 <= self._timeout <= MAX_TIMEOUT:
            raise UsageError(f"the timeout must be from 1 to {MAX_TIMEOUT:,} seconds, not {timeout}")
        self._wanted = wanted
        self._own_frames: queue.Queue[ReplayedFrame] = queue.Queue(_FRAMES_AHEAD)
        self._is_stopping = threading.Event()
        self._fault: BaseException | None = None
        with ExitStack() as stack:
            self.trace, self.card = open_calls(path, card, mip_rule)
            stack.push(self.trace)
            self.library = find_library(library, self.trace.api)
            command = self.library.command(player_path(self.library.target, self.trace.api))
            chip = stack.enter_context(Chip(card=self.card, threads=threads))
            self._script = Script(self.trace, chip, wanted=wanted, reads_aux=reads_aux)
            stack.callback(self._script.close)
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="softglide-", ignore_cleanup_errors=True))
            self._output = PlayerOutput(Path(folder))
            self._process = self._start([*command, str(self.library.path), "-", folder, str(self._timeout)])
            self._feeder = threading.Thread(target=self._feed, name="script", daemon=True)
            self._feeder.start()
            stack.callback(self._stop)
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def frame_number(self) -> int:
        """The number of finished frames, once `frames` has ended."""
        return self._script.frame_number

    @property
    def has_unfinished_frame(self) -> bool:
        return self._script.has_unfinished_frame

    @property
    def about(self) -> str | None:
        """What the library says of itself. It is known once the first frame has been played."""
        return self._output.about

    def close(self) -> None:
        self._resources.close()

    def frames(self, *, unfinished: bool = False) -> Iterator[ReplayedFrame]:
        """Yield each wanted frame as the library drew it. No call reads the gamma table, so that is the trace's.

        After the last frame that was finished, a crash or a hang raises LibraryError, and a bad trace TraceError.
        """
        for entry in self._entries():
            if isinstance(entry, Message):
                self._report(entry)
                continue
            frame = self._frame(entry)
            if frame.finished or unfinished:
                yield frame
        self._finish()

    def _start(self, command: list[str]) -> subprocess.Popen[bytes]:
        """What the library prints goes to standard error, since standard output is for results."""
        try:
            return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=2, env=player_environment(self.card))
        except OSError as error:
            cause = f"this machine cannot run the player for {self.library.target}: {error.strerror}"
            raise UsageError(f"{self.library.path}: {cause}") from error

    def _feed(self) -> None:
        pipe = self._process.stdin
        assert pipe
        try:
            for part in self._script.parts():
                if self._is_stopping.is_set():
                    break
                if isinstance(part, ReplayedFrame):
                    self._own_frames.put(part)
                    pipe.flush()
                else:
                    pipe.write(part)
        except OSError:
            pass  # The player has ended, and its log says why.
        except BaseException as error:
            self._fault = error
        finally:
            with suppress(OSError):
                pipe.close()

    def _stop(self) -> None:
        self._is_stopping.set()
        self._process.kill()
        self._process.wait()
        while self._feeder.is_alive():
            with suppress(queue.Empty):
                self._own_frames.get(timeout=_POLL_SECONDS)

    def _entries(self) -> Iterator[Message | FrameFiles]:
        seen, polls = None, 0
        while self._process.poll() is None:
            yield from self._output.read_on(is_last_time=False)
            progress = self._output.progress()
            is_alive = progress != seen or (progress is not None and progress.activity == Activity.OWN_WORK)
            seen, polls = progress, 0 if is_alive else polls + 1
            if polls * _POLL_SECONDS > self._timeout + _GRACE_SECONDS:
                self._output.stop = "the library hung" if progress else "the player never started"
                self._process.kill()
            time.sleep(_POLL_SECONDS)
        yield from self._output.read_on(is_last_time=True)

    def _report(self, message: Message) -> None:
        text = f"{self._script.place(message.index)}: {message.text}"
        if message.is_difference:
            self._on_difference(message.call, text)
        else:
            self._on_note(text)

    def _frame(self, files: FrameFiles) -> ReplayedFrame:
        own, buffers = self._own_frames.get(), {name: file.read() for name, file in files.buffers.items()}
        for file in files.buffers.values():
            file.path.unlink()
        return replace(own, color=buffers["color"], aux=buffers.get("aux"))

    def _finish(self) -> None:
        status = self._process.returncode
        self._stop()
        self._script.close()
        for note in self._script.notes():
            self._on_note(note)
        is_whole = self._output.has_ended and not status
        if self._fault and (is_whole or not isinstance(self._fault, TraceError)):
            raise self._fault
        if (stop := self._output.stop or "").startswith(_UNUSABLE):
            kind = WrongVersionError if "library, but the calls are" in stop else UsageError
            raise kind(f"{self.library.path}: {stop}")
        if not is_whole:
            cause = _describe_status(status) if self._output.exists else f"the player did not start (status {status})"
            raise LibraryError(self._output.failure(cause, self.trace.api, self._script.place, self.trace.name))
        wanted, count = self._wanted, self.frame_number + self.has_unfinished_frame
        if wanted and wanted != EVERY_FRAME and count <= (last := wanted[0 if wanted.stop >= sys.maxsize else -1]):
            raise UsageError(f"{self.trace.name}: the trace has no frame {last}: it has {counted(count, 'frame')}")


def _describe_status(status: int) -> str:
    if status >= 0:
        return f"the library ended the process with status {status}"
    return f"the library crashed: {signal.strsignal(-status) or 'signal'} (signal {-status})"
