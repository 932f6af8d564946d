"""Telling a trace's format from its content."""

import codecs
import io
from pathlib import Path

from glide.errors import TraceError
from glide.files import StrPath
from glide.traces import gtrace, vood
from glide.traces.calllog import CallLog
from glide.traces.registers import RegisterTrace
from glide.traces.source import Source
from glide.traces.trace import CallTrace

CAPTURE_TRACE, CAPTURE_STATE = "trace.bin", "state.bin"


class NotATraceError(TraceError):
    """The file is of none of the formats, so it may be some other kind of file."""


def open_trace(path: StrPath) -> CallTrace | RegisterTrace:
    """A call log, a .gtrace or a register trace, plain or in xz; or a SpinalVoodoo capture's folder."""
    file_path, state = Path(path), None
    if file_path.is_dir():
        if not (file_path / CAPTURE_TRACE).exists():
            raise TraceError(f"{path}: this is a folder, and it has no {CAPTURE_TRACE} as a capture's would")
        state = file_path / CAPTURE_STATE if (file_path / CAPTURE_STATE).exists() else None
        file_path /= CAPTURE_TRACE
    file, name = io.BufferedReader(Source(file_path)), str(file_path)
    try:
        head = file.peek()
        if head.startswith(gtrace.MAGIC):
            return gtrace.NativeTrace(file, name)
        if head.startswith(vood.MAGIC):
            return RegisterTrace(file, name, state)
        if head and head.removeprefix(codecs.BOM_UTF8).lstrip()[:1] in b"{":
            return CallLog(file, name)
        if cause := file.raw.failure or _why_it_has_no_content(head):
            raise TraceError(f"{name}:1: {cause}")
        raise NotATraceError(
            f"{name}:1: not a trace: it starts with {repr(head[:12]).removeprefix('b')}. A call log is UTF-8 with a "
            "JSON object on each line, and this is no .gtrace or register trace either"
        )
    except BaseException:
        file.close()
        raise


def _why_it_has_no_content(head: bytes) -> str | None:
    if not head:
        return "the file is empty"
    if head.startswith(b"version https://git-lfs"):
        return "this is a Git LFS pointer, not the trace itself. Run: git lfs pull"
    return None
