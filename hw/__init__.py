"""A Voodoo card as the bus sees it: registers, memory and display. It knows nothing of Glide.

PYTEST_DONT_REWRITE: pytest would otherwise warn of this package if it was imported first.
"""

from hw.bus import ACCESS, AccessKind
from hw.cards import CARDS, CardSpec, Feature, MipRule, find_card
from hw.chip import Chip
from hw.frame import Frame
from hw.snapshot import Snapshot

__all__ = ["ACCESS", "CARDS", "AccessKind", "CardSpec", "Chip", "Feature", "Frame", "MipRule", "Snapshot", "find_card"]
