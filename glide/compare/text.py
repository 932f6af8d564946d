"""A comparison, for a person to read."""

from glide.compare.explanations import explanations
from glide.compare.results import ComparisonResult
from glide.compare.table import frame_table, listed
from glide.text import columns


def describe(comparison: ComparisonResult) -> str:
    sides = columns([("A", comparison.a.name, comparison.a.kind), ("B", comparison.b.name, comparison.b.kind)])
    parts = [sides, frame_table(comparison), *explanations(comparison), [verdict(comparison)]]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def verdict(comparison: ComparisonResult) -> str:
    frames, different = comparison.frames, comparison.different
    everything = f"frame {frames[0].frame}" if len(frames) == 1 else f"{len(frames):,} frames"
    if different:
        return f"Different: {everything if len(frames) == 1 else f'{len(different):,} of {everything}'}."
    if comparison.problems:
        return (
            f"Different, although {everything} {'is' if len(frames) == 1 else 'are'} equal." if frames else "Different."
        )
    names = listed(list(dict.fromkeys(name for frame in frames for name in frame.buffers)))
    allowed = any(difference.largest for frame in frames for difference in frame.buffers.values())
    leeway = ", outside the ignored regions" * bool(comparison.rules.ignore) + ", within the tolerance" * allowed
    return f"Equal: {everything}, in {names}{leeway}."
