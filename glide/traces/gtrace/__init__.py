"""The native trace file: a command stream in compressed, checksummed chunks (docs/formats/gtrace.md)."""

from glide.traces.gtrace.layout import MAGIC
from glide.traces.gtrace.reader import GtraceFile
from glide.traces.gtrace.writer import GtraceWriter

__all__ = ["MAGIC", "GtraceFile", "GtraceWriter"]
