"""The figures of the frames that differ, as text."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from glide.compare.expansions import narrow
from glide.compare.results import (
    ComparisonResult,
    Difference,
    FrameComparison,
    Pixel,
    Value,
)
from glide.text import columns, counted


def spans(numbers: Iterable[int]) -> str:
    """Write rising numbers as ranges, such as "0-3, 7"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda item: item[1] - item[0])]
    texts = [str(run[0]) + (f"-{run[-1]}" if len(run) > 1 else "") for run in runs]
    return ", ".join(texts if len(texts) <= 8 else [*texts[:7], "…", texts[-1]])


def _value(value: Value, buffer: str, as_words: bool) -> str:
    if value.rgb and not as_words:
        return "#{:02x}{:02x}{:02x}".format(*value.rgb)
    word = _word(value)
    return f"{word:#06x}" + ("" if buffer == "aux" else f" ({word >> 11}, {word >> 5 & 63}, {word & 31})")


def _word(value: Value) -> int:
    if value.word is not None:
        return value.word
    return int(narrow(np.array(value.rgb, np.uint8)))


def pixel_values(pixel: Pixel, buffer: str) -> tuple[str, str]:
    """Both sides' values are shown as words, unless only the bytes can show the difference."""
    as_words = buffer != "display" and _word(pixel.a) != _word(pixel.b)
    return _value(pixel.a, buffer, as_words), _value(pixel.b, buffer, as_words)


def share(pixels: int, size: tuple[int, int]) -> str:
    percent = 100 * pixels / (size[0] * size[1])
    return "<0.01%" if percent < 0.01 else f"{percent:.2f}%" if percent < 10 else f"{percent:.1f}%"


def largest(difference: Difference, buffer: str) -> str:
    return f"{difference.largest:,}" if buffer == "aux" else counted(difference.largest or 0, "step")


def reported_buffers(frame: FrameComparison) -> dict[str, Difference]:
    """The buffers that differ. The display is left out if it only repeats the colour buffer's figures."""
    different = {name: difference for name, difference in frame.buffers.items() if not difference.equal}
    if "color" in different and "display" in different and different["color"].pixels == different["display"].pixels:
        del different["display"]
    return different


def summary(frame: FrameComparison) -> str | None:
    """The differences of a frame that have no figures. The table prints this once for a run of like frames."""
    names = [name for name, difference in frame.buffers.items() if difference.pixels is None]
    hashes = f"the {'hashes' if len(names) > 1 else 'hash'} of {listed(names)} {'differ' + 's' * (len(names) == 1)}"
    return "; ".join(filter(None, [frame.problem, hashes if names else None])) or None


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def frame_table(comparison: ComparisonResult) -> list[str]:
    rows: list[Sequence[str]] = []
    for sentence, run in groupby(comparison.different, summary):
        frames = list(run)
        if sentence:
            rows.append((spans(frame.frame for frame in frames), sentence))
        for frame in frames:
            label = f"{frame.frame}{'' if frame.finished else ' (unfinished)'}"
            for name, one in reported_buffers(frame).items():
                if one.first and one.pixels and frame.size:
                    figures = f"{one.pixels:,}", share(one.pixels, frame.size), str(one.bounds), largest(one, name)
                    first = f"({one.first.x}, {one.first.y})"
                    rows.append((label, name, *figures, first, *pixel_values(one.first, name)))
                    label = ""
    if all(len(row) == 2 for row in rows):
        return [f"Frame{'s' * (not numbers.isdigit())} {numbers}: {sentence}." for numbers, sentence in rows]
    return columns([("frame", "buffer", "pixels", "", "bounds", "largest", "first at", "A", "B"), *rows], (0, 2, 3))
