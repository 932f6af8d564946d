"""Comparing frame buffers, and explaining how they differ. See docs/comparing.md."""

from glide.compare.baseline import write_baseline
from glide.compare.comparison import Comparison, compare
from glide.compare.discovery import find_traces
from glide.compare.results import Difference, Divergence, FrameComparison
from glide.compare.rules import Region, Rules
from glide.compare.suite import Check, Outcome, check, check_all

__all__ = [
    "Check",
    "Comparison",
    "Difference",
    "Divergence",
    "FrameComparison",
    "Outcome",
    "Region",
    "Rules",
    "check",
    "check_all",
    "compare",
    "find_traces",
    "write_baseline",
]
