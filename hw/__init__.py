"""The Voodoo Graphics card as the bus sees it: registers, memory and display. It knows nothing of Glide."""

from hw.bus import ACCESS, AccessKind
from hw.chip import Chip
from hw.frame import Frame
from hw.snapshot import Snapshot

__all__ = ["ACCESS", "AccessKind", "Chip", "Frame", "Snapshot"]
