"""Finds the first draw and stage at which two histories of a pixel differ."""

from itertools import zip_longest

from glide.inspect.history import PixelHistory, describe_words
from glide.inspect.touches import Touch


def describe_difference(a: PixelHistory, b: PixelHistory) -> str | None:
    """Returns None if the histories have the same stages and the same end."""
    start_a, start_b = (describe_words(history.color_before, history.aux_before) for history in (a, b))
    starts = f"They already differ when the history starts:\nA: {start_a}\nB: {start_b}" if start_a != start_b else ""
    for touch_a, touch_b in zip_longest(a.touches, b.touches):
        if not (touch_a and touch_b and _effect(touch_a) == _effect(touch_b)):
            return "\n\n".join(filter(None, [*_different_touches(a, touch_a, b, touch_b), starts]))
    if (a.color, a.aux) == (b.color, b.aux):
        return None
    if starts:
        return f"The values part in an earlier frame. {starts}"
    end_a, end_b = (describe_words(history.color, history.aux) for history in (a, b))
    return f"The same draws reach the pixel, but in different buffers. It ends as:\nA: {end_a}\nB: {end_b}"


def _effect(touch: Touch) -> object:
    return _essentials(touch) or (touch.color, touch.aux)


def _essentials(touch: Touch) -> list[object]:
    return [(stage.name, stage.values.essentials()) for stage in touch.stages]


def _different_touches(a: PixelHistory, touch_a: Touch | None, b: PixelHistory, touch_b: Touch | None) -> list[str]:
    where, first = "a draw that only one of them makes", 0
    if touch_a and touch_b:
        pairs = enumerate(zip_longest(_essentials(touch_a), _essentials(touch_b)))
        first = next((position for position, (stage_a, stage_b) in pairs if stage_a != stage_b), 0)
        names = dict.fromkeys(touch.stages[first].name for touch in (touch_a, touch_b) if touch.stages[first:])
        where = " or ".join(names) or "a snapshot"
    sides = (
        f"{label}: {history.describe_touch(touch, first) if touch else 'nothing more reaches the pixel'}"
        for label, history, touch in (("A", a, touch_a), ("B", b, touch_b))
    )
    return [f"The values part at {where}.", *sides]
