"""Call logs: a command stream as JSON Lines (docs/formats/calls.md)."""

from glide.traces.calllog.reader import CallLog
from glide.traces.calllog.writer import CallLogWriter

__all__ = ["CallLog", "CallLogWriter"]
