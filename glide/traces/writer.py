"""Writing a command stream as a trace of any format."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Self

from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.errors import OutputError, UsageError
from glide.files import StrPath, abandon, atomic_write, refuse_if_recording, refuse_overwriting, reporting_write_errors
from glide.traces import vood
from glide.traces.byte_writer import ByteWriter, XzWriter
from glide.traces.calllog import CallLogWriter
from glide.traces.gtrace import GtraceWriter
from glide.traces.gtrace._triangle_runs import Packer
from glide.traces.interrupts import deferring_interrupts
from glide.traces.key_frames import DrawingWriter
from glide.traces.recording_file import recording_file
from glide.traces.registers import DriverTapWriter
from glide.traces.search import calls_with
from glide.traces.trace import CardState, CopiedRecords, FormatWriter, Header, Trace, TraceApi
from glide.traces.vood.writer import RegisterWriter
from hw.cards import VERSION_1_CARD, CardSpec

_FORMATS: dict[str, Callable[[ByteWriter, Header, bool], FormatWriter]] = {
    ".gtrace": GtraceWriter,
    ".jsonl": CallLogWriter,
    ".jsonl.xz": CallLogWriter,
    ".vood": DriverTapWriter,
    ".vood.xz": DriverTapWriter,
}
EXTENSIONS = tuple(_FORMATS)

_MAX_PENDING_BYTES = 64 << 10


def check_extension(path: StrPath, card: CardSpec | None = None) -> str:
    """Which of EXTENSIONS the name has, in either letter case.

    Raises UsageError if it has none, or if that format cannot hold a trace of `card`.
    """
    extension = next((extension for extension in EXTENSIONS if Path(path).name.lower().endswith(extension)), None)
    if extension is None:
        raise UsageError(f"{path}: a trace's name must end in {', '.join(EXTENSIONS[:-1])} or {EXTENSIONS[-1]}")
    if card and extension in vood.EXTENSIONS and (reason := vood.why_unsupported(card)):
        raise UsageError(f"{path}: {reason}. Write a .gtrace or a .jsonl instead.")
    return extension


def check_target(trace: Trace, path: StrPath) -> None:
    """Raise an error unless `trace`, or a part of it, may be written to `path`."""
    extension = check_extension(path, trace.card)
    refuse_overwriting(path, trace.name)
    refuse_if_recording(path)
    if trace.api is None and extension not in vood.EXTENSIONS:
        raise UsageError(f"{trace.name}: a register trace holds no Glide calls, so it cannot become a {extension}")


def is_orderly(exception_type: type[BaseException] | None) -> bool:
    """Whether a program that leaves a `with` block in this way has ended its recording, and has not crashed."""
    return exception_type is None or not issubclass(exception_type, Exception)


def _open_output(files: ExitStack, path: StrPath, *, live: bool = False) -> ByteWriter:
    with reporting_write_errors(path):
        file = files.enter_context(recording_file(path) if live else atomic_write(path))
    return XzWriter(file, str(path), live) if check_extension(path).endswith(".xz") else ByteWriter(file, str(path))


@contextmanager
def open_register_writer(path: StrPath, card: CardSpec) -> Iterator[RegisterWriter]:
    """A writer of bus accesses. Its file appears if the block ends without an error."""
    check_extension(path, card)
    with ExitStack() as files:
        output = _open_output(files, path)
        writer = files.enter_context(closing(RegisterWriter(output, card, name=output.name)))
        yield writer
        writer.finish()
        output.flush()


class TraceWriter:
    """Writes the format that the name's extension asks for. `card` is the card and mip rule that the trace names.

    If `api` is that of an open trace, the default is that trace's card, so a copy of its calls keeps their frames.
    Otherwise it is what a trace means if it names no card.

    For a .gtrace, the writer `draws` the calls to make key frames. A recorder has drawn them already, so it turns that
    off and calls `add_key_frame`.

    A `live` writer is for recording: the file grows under its own name, each frame reaches the operating system as
    soon as its swap is written, and compression is light. Leaving its `with` block by sys.exit or Ctrl-C ends the
    recording in good order. Any other writer's file appears only if the block ends normally.

    Only the process that made a writer can write with it.
    """

    def __init__(
        self,
        path: StrPath,
        api: int,
        title: str | None = None,
        *,
        card: CardSpec | None = None,
        live: bool = True,
        draws: bool = True,
    ) -> None:
        self._has_guessed_card = card is None and not isinstance(api, TraceApi)
        card = card or (api.card if isinstance(api, TraceApi) else VERSION_1_CARD)
        format_writer, header = _FORMATS[check_extension(path, card)], Header(api, title, card)
        self.path, self.api, self.card, self.live = path, api, card, live
        self.has_key_frames = format_writer is GtraceWriter
        self.closed = False
        self._process = os.getpid()
        self._has_failed = False
        self._pending = bytearray()  # A recording gathers small writes here, which Ctrl-C cannot cut in two.
        with reporting_write_errors(path), ExitStack() as files:
            self._output = _open_output(files, path, live=live)
            self._format = files.enter_context(closing(format_writer(self._output, header, live)))
            if draws and self.has_key_frames:
                self._format = files.enter_context(closing(DrawingWriter(self._format, header)))
            if live:
                self._output.flush()
            # A write to a pipe can wait for ever, so Ctrl-C must be able to end it.
            self._defers_interrupts = live and Path(path).is_file()
            self._files = files.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(complete=kind is None or (self.live and is_orderly(kind) and not self._has_failed))

    def write(self, records: Bytes) -> None:
        """Add whole records. A logged result comes straight after its call, with no `flush` between."""
        self._check_usable()
        if self._has_guessed_card and isinstance(records, CopiedRecords) and records.card != self.card:
            raise UsageError(
                f"{self.path}: these calls are for a {records.card}, but the new trace names a {self.card}. "
                "Give the writer card=trace.card"
            )
        view = memoryview(records).cast("B")
        frames_end = max((end for _, end in calls_with(view, self.api, Role.SWAP)), default=0) if self.live else 0
        if self.live and not frames_end and len(self._pending) + len(view) <= _MAX_PENDING_BYTES:
            self._pending += view
            return
        with self._uninterrupted(), self._writing():
            if frames_end:
                self._format.write(view[:frames_end])
                self._flush()
            if frames_end < len(view):
                self._format.write(view[frames_end:])

    def write_packed(self, packer: Packer) -> None:
        """For the recorder of a .gtrace: add what `packer` has gathered as one chunk, and hand that to the system.

        This is far quicker than `write`, which looks at every record several times.
        """
        self._check_usable()
        assert isinstance(self._format, GtraceWriter)
        with self._writing():
            self._format.write_packed(packer)
            self._flush()

    def add_key_frame(self, state: CardState) -> None:
        """Add what a `KeyFrameSource` gave for the swap that was written last."""
        self._check_usable()
        with self._uninterrupted(), self._writing():
            self._format.add_key_frame(state)
            self._flush()

    def fail(self, error: OSError) -> None:
        """Close the file as if writing to it had failed in this way, and raise OutputError."""
        with self._writing():
            raise error

    def flush(self) -> None:
        """Hand everything so far to the operating system."""
        self._check_usable()
        with self._uninterrupted(), self._writing():
            self._flush()

    def close(self, *, complete: bool = True) -> None:
        """End the file. If it is not `complete`, a recording keeps what it has, and any other file is dropped.

        An incomplete recording has no end mark, so a reader reports it as cut short.
        """
        with self._uninterrupted():
            if self.closed:
                return
            self.closed = True
            if os.getpid() != self._process:
                return
            if self._has_failed:
                if complete:
                    raise self._earlier_failure()
            elif complete:
                with self._writing():
                    self._format.finish()
                    self._output.flush()
                    self._files.close()
            else:
                if self.live:
                    with self._writing():
                        self._flush()
                abandon(self._files)

    def _check_usable(self) -> None:
        if os.getpid() != self._process:
            raise OutputError(f"{self.path}: a forked process cannot write to its parent's trace")
        if self._has_failed:
            raise self._earlier_failure()
        if self.closed:
            raise UsageError(f"{self.path}: the trace is already closed")

    def _earlier_failure(self) -> OutputError:
        return OutputError(f"{self.path}: the trace cannot be completed, because an earlier write to it failed")

    def _flush(self) -> None:
        self._format.flush()
        self._output.flush()

    def _uninterrupted(self) -> AbstractContextManager[None]:
        return deferring_interrupts() if self._defers_interrupts else nullcontext()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Pass on the pending records, then run the block. An error closes the file, which may now end mid-record."""
        try:
            if self._pending:
                records, self._pending = self._pending, bytearray()
                self._format.write(records)
            yield
        except BaseException:
            self._has_failed = True
            with reporting_write_errors(self.path), self._files:
                raise
