"""Call logs: a command stream as JSON Lines (docs/formats/calls.md)."""

from glide.traces.calllog.reader import CallLog
from glide.traces.calllog.writer import CallLogEncoder

__all__ = ["CallLog", "CallLogEncoder"]
