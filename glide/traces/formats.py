"""Telling a trace's format from its content."""

import codecs
import io
from pathlib import Path

from glide.errors import TraceError
from glide.files import StrPath
from glide.traces import gtrace, vood
from glide.traces.byte_reader import ByteReader
from glide.traces.calllog import CallLog
from glide.traces.registers import RegisterTrace
from glide.traces.trace import CallTrace
from glide.traces.vood.capture import CAPTURE_TRACE, find_capture_file


class NotATraceError(TraceError):
    """The file is of none of the formats, so it may be some other kind of file."""


def open_trace(path: StrPath) -> CallTrace | RegisterTrace:
    """Open a call log, a .gtrace or a register trace, plain or in xz, or the folder of a SpinalVoodoo capture."""
    file_path = find_capture_file(Path(path), CAPTURE_TRACE) if Path(path).is_dir() else Path(path)
    if file_path is None:
        raise TraceError(f"{path}: this is a folder, and it has no {CAPTURE_TRACE} as a capture's would")
    file, name = io.BufferedReader(ByteReader(file_path)), str(file_path)
    try:
        head = file.peek()
        if head.startswith(gtrace.MAGIC):
            return gtrace.GtraceFile(file, name)
        if head.startswith(vood.MAGIC):
            return RegisterTrace(file, name)
        if head and head.removeprefix(codecs.BOM_UTF8).lstrip()[:1] in b"{":
            return CallLog(file, name)
        if head.startswith(vood.STATE_MAGIC):
            raise NotATraceError(f"{name}: this is a capture's state file, not a trace. Give the trace beside it.")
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
