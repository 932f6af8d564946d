"""SpinalVoodoo's register traces and state files, as streams of bus accesses (docs/formats/vood.md)."""

from glide.traces.vood.layout import COMMANDS, EXTENSIONS, MAGIC, STATE_MAGIC, why_unsupported
from glide.traces.vood.reader import AccessRun, RegisterReader

__all__ = ["COMMANDS", "EXTENSIONS", "MAGIC", "STATE_MAGIC", "AccessRun", "RegisterReader", "why_unsupported"]
