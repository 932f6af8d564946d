"""Writing a command stream as a trace of any format."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.errors import UsageError
from glide.files import StrPath, abandon, atomic_write, refuse_overwriting, reporting_write_errors
from glide.traces.calllog import CallLogEncoder
from glide.traces.gtrace import NativeEncoder
from glide.traces.registers import RegisterEncoder
from glide.traces.search import calls_with
from glide.traces.sink import Sink, XzSink, growing_file
from glide.traces.trace import CallTrace, Encoder, Header, Trace
from hw.cards import VERSION_1_CARD, CardSpec

_ENCODERS: dict[str, Callable[[Sink, Header, bool], Encoder]] = {
    ".gtrace": NativeEncoder,
    ".jsonl": CallLogEncoder,
    ".jsonl.xz": CallLogEncoder,
    ".vood": RegisterEncoder,
    ".vood.xz": RegisterEncoder,
}
EXTENSIONS = tuple(_ENCODERS)


def check_extension(path: StrPath) -> str:
    """Which of EXTENSIONS the name has, in either letter case. Raises UsageError if none."""
    for extension in EXTENSIONS:
        if Path(path).name.lower().endswith(extension):
            return extension
    raise UsageError(f"{path}: a trace's name must end in {', '.join(EXTENSIONS[:-1])} or {EXTENSIONS[-1]}")


def check_target(trace: Trace, path: StrPath) -> None:
    """Raise an error unless `trace`, or a part of it, may be written to `path`."""
    extension = check_extension(path)
    refuse_overwriting(path, trace.name)
    if not isinstance(trace, CallTrace) and not extension.startswith(".vood"):
        raise UsageError(f"{trace.name}: a register trace holds no Glide calls, so it cannot become a {extension}")


def open_sink(files: ExitStack, path: StrPath, *, live: bool = False) -> Sink:
    with reporting_write_errors(path):
        file = files.enter_context(growing_file(Path(path)) if live else atomic_write(path))
    return XzSink(file, live) if check_extension(path).endswith(".xz") else Sink(file)


class TraceWriter:
    """Writes the format that the name's extension asks for.

    A `live` writer is for recording: the file grows under its own name, each frame reaches the operating system as
    soon as its swap is written, and compression is light. Otherwise the file appears only once it is complete.
    """

    def __init__(
        self, path: StrPath, api: int, title: str | None = None, *, card: CardSpec = VERSION_1_CARD, live: bool = True
    ) -> None:
        make_encoder = _ENCODERS[check_extension(path)]
        self.path, self.api, self.card, self.live = path, api, card, live
        self.closed = False
        with reporting_write_errors(path), ExitStack() as files:
            self._sink = open_sink(files, path, live=live)
            self._encoder = make_encoder(self._sink, Header(api, title, card), live)
            if live:
                self._sink.flush()
            self._files = files.pop_all()
        self._sound = True  # False after an interrupted write, when the file may end in half of something.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(complete=kind is None)

    def write(self, records: Bytes) -> None:
        """Add whole records. A logged result comes straight after its call, with no `flush` between."""
        view = memoryview(records).cast("B")
        frames_end = max((end for _, end in calls_with(view, self.api, Role.SWAP)), default=0) if self.live else 0
        if frames_end:
            self._attempt(self._encoder.write, view[:frames_end])
            self.flush()
        if frames_end < len(view):
            self._attempt(self._encoder.write, view[frames_end:])

    def flush(self) -> None:
        """Hand everything so far to the operating system."""
        self._attempt(self._encoder.flush)
        self._attempt(self._sink.flush)

    def close(self, *, complete: bool = True) -> None:
        """An incomplete recording keeps what it has, without the mark of a sound end. Any other file is dropped."""
        if self.closed:
            return
        self.closed = True
        complete &= self._sound
        with reporting_write_errors(self.path), self._files:
            if complete:
                self._encoder.finish()
                self._sink.flush()
                return
            if self.live and self._sound:
                self.flush()
            abandon(self._files)

    def _attempt(self, step: Callable[..., None], *arguments: Bytes) -> None:
        was_sound, self._sound = self._sound, False
        with reporting_write_errors(self.path):
            step(*arguments)
        self._sound = was_sound
