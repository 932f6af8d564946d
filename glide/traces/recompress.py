"""Compresses a finished recording thoroughly, in place. While it was recorded, there was time for little."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from glide.errors import TraceError
from glide.files import StrPath, atomic_write
from glide.progress import Progress, ignore_progress
from glide.traces.byte_reader import ByteReader
from glide.traces.byte_writer import ByteWriter, XzWriter
from glide.traces.formats import open_trace
from glide.traces.gtrace import GtraceFile, GtraceWriter
from glide.traces.search import count_calls
from glide.traces.trace import NEVER_CLOSED, CardState, Header

_BLOCK_BYTES = 1 << 20
_ZSTD_LEVEL = 3  # A player is waiting. This takes a third of the time of `convert`'s level, for a few percent more.


def recompress(path: StrPath, *, on_progress: Progress = ignore_progress) -> None:
    """Make a .gtrace or an .xz about as small as `convert` would, without drawing it again.

    Its calls and its key frames stay, and so does the lack of an end mark. Any other file is left as it is. So is one
    that is damaged, or that ends in the middle of a write, because no byte of it may be lost.
    """
    name = Path(path).name.lower()
    if not Path(path).is_file() or not name.endswith((".gtrace", ".xz")):
        return
    with suppress(TraceError), atomic_write(path) as file:
        (_rewrite_xz if name.endswith(".xz") else _rewrite_gtrace)(Path(path), file, on_progress)


def _rewrite_xz(path: Path, file: BinaryIO, on_progress: Progress) -> None:
    output = XzWriter(file, str(path), live=False)
    with ByteReader(path) as source:
        while block := source.read(_BLOCK_BYTES):
            output.write(block)
            on_progress(source.progress, "")
        if source.failure:
            raise TraceError(source.failure)
    output.flush()


def _rewrite_gtrace(path: Path, file: BinaryIO, on_progress: Progress) -> None:
    with open_trace(path) as trace, open_trace(path) as same_trace:
        if not isinstance(trace, GtraceFile) or not isinstance(same_trace, GtraceFile):
            raise TraceError(f"{path}: it is no .gtrace")
        header, states = Header(trace.api, trace.title, trace.card), _states(same_trace)
        with closing(GtraceWriter(ByteWriter(file, str(path)), header, live=False, level=_ZSTD_LEVEL)) as writer:
            due = next(states, None)
            try:
                for batch in trace.batches():
                    writer.write(batch.records)
                    if due and due[0] <= (calls := batch.first_index + count_calls(batch.records)):
                        if due[0] == calls:
                            writer.add_key_frame(due[1])
                        due = next(states, None)
                    on_progress(trace.progress, "")
            except TraceError as error:
                if not str(error).endswith(NEVER_CLOSED):
                    raise
                writer.flush()
            else:
                writer.finish()


def _states(trace: GtraceFile) -> Iterator[tuple[int, CardState]]:
    """Each sound key frame and lead-in, with the number of calls before it."""
    key_frames = trace.key_frames
    for entry in key_frames.entries if key_frames else ():
        assert key_frames
        with suppress(ValueError):
            key = key_frames.load(entry)
            if key.lead_in:
                yield key.lead_in[1].calls, key.lead_in[0]
            yield entry.call, key.state
