"""The native trace file: a command stream in compressed, checksummed chunks (docs/formats/gtrace.md)."""

from glide.traces.gtrace.layout import MAGIC
from glide.traces.gtrace.reader import NativeTrace
from glide.traces.gtrace.writer import NativeEncoder

__all__ = ["MAGIC", "NativeEncoder", "NativeTrace"]
