"""Compares the pixels of two sides' frames, on whichever buffers both have."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.compare.expansions import WIDENINGS, ChannelHistogram, ColorExpansion, displayed, fields, narrow
from glide.compare.frame_data import FrameData, Picture, Rgb, Words
from glide.compare.results import Difference, Pixel, Value
from glide.compare.rules import Region, Rules
from glide.compare.screenshots import byte_steps

Steps = NDArray[np.unsignedinteger[Any]]


class Plane(NamedTuple):
    """What one side has of a buffer: words, with or without an expansion that shows them, or a picture."""

    words: Words | None = None
    expansion: ColorExpansion | None = None
    picture: Rgb | None = None

    def value(self, x: int, y: int) -> Value:
        if self.words is None:
            assert self.picture is not None
            red, green, blue = self.picture[y, x].tolist()
            return Value(None, (red, green, blue))
        word = self.words[y, x : x + 1]
        return Value(word.item(), tuple(self.expansion.apply(word)[0].tolist()) if self.expansion else None)


@dataclass(frozen=True, eq=False)
class BufferDiff:
    """`steps` has how far off each pixel is, and 0 in the ignored regions. It is None if it would be 0 throughout."""

    buffer: str
    a: Plane
    b: Plane
    steps: Steps | None
    read_as: str | None = None

    @property
    def error(self) -> int:
        return 0 if self.steps is None else int(self.steps.sum())

    @property
    def count(self) -> int:
        return 0 if self.steps is None else int(np.count_nonzero(self.steps))

    def swapped(self) -> "BufferDiff":
        return replace(self, a=self.b, b=self.a)

    def measure(self, rules: Rules) -> Difference:
        if self.steps is None:
            return Difference(True, read_as=self.read_as)
        tolerance = rules.tolerance_of(self.buffer)
        wrong = self.steps > tolerance
        pixels, largest = int(np.count_nonzero(wrong)), int(self.steps.max())
        tolerated = self.count - pixels if tolerance else 0
        if not pixels:
            return Difference(True, 0, None, largest, None, tolerated, self.read_as)
        (top, bottom), (left, right) = (np.flatnonzero(wrong.any(axis=axis))[[0, -1]].tolist() for axis in (1, 0))
        bounds, x = Region(left, top, right - left + 1, bottom - top + 1), int(wrong[top].argmax())
        first = Pixel(x, top, self.a.value(x, top), self.b.value(x, top))
        return Difference(pixels <= rules.max_pixels, pixels, bounds, largest, first, tolerated, self.read_as)


def diff_frames(a: FrameData, b: FrameData, rules: Rules) -> list[BufferDiff]:
    """Both frames must have pixels, and the same size."""
    diffs = []
    color = None if a.color is None or b.color is None else diff_words("color", a.color, b.color, rules)
    if color:
        diffs.append(color)
    if a.aux is not None and b.aux is not None and "aux" in rules.buffers:
        diffs.append(diff_words("aux", a.aux, b.aux, rules))
    if color and a.gamma is not None and b.gamma is not None:
        diffs.append(_diff_displays(a, b, color, rules))
    elif picture := min(_picture_diffs(a, b, rules), key=lambda diff: diff.error, default=None):
        # Beside the colour buffers, a picture counts as the display, whichever of the two it shows.
        diffs.append(replace(picture, buffer="display") if color else picture)
    return [diff for diff in diffs if diff.buffer in rules.buffers]


def diff_words(buffer: str, a: Words, b: Words, rules: Rules) -> BufferDiff:
    if np.array_equal(a, b):
        return BufferDiff(buffer, Plane(a), Plane(b), None)
    steps = _distance(a, b) if buffer == "aux" else reduce(np.maximum, map(_distance, fields(a), fields(b)))
    return BufferDiff(buffer, Plane(a), Plane(b), _counted_steps(steps, rules))


def _distance(a: Words, b: Words) -> Words:
    return np.maximum(a, b) - np.minimum(a, b)


def _counted_steps(steps: Steps, rules: Rules, *pictures: Picture) -> Steps | None:
    """Add what the pictures lost when they were read, and clear the ignored regions."""
    for picture in pictures:
        if picture.lost_steps is not None:
            steps = steps + picture.lost_steps
    if (mask := rules.mask(steps.shape)) is not None:
        steps = steps * mask
    return steps if steps.max(initial=0) else None


def _diff_displays(a: FrameData, b: FrameData, color: BufferDiff, rules: Rules) -> BufferDiff:
    assert a.color is not None and a.gamma is not None and b.color is not None and b.gamma is not None  # noqa: PT018
    ours, theirs = displayed(a.gamma), displayed(b.gamma)
    planes = Plane(a.color, ours), Plane(b.color, theirs)
    if ours is theirs and (ours.is_lossless or color.steps is None):
        return BufferDiff("display", *planes, color.steps)
    steps = ChannelHistogram(a.color, theirs.apply(b.color)).steps(ours)
    return BufferDiff("display", *planes, _counted_steps(steps, rules))


def _picture_diffs(a: FrameData, b: FrameData, rules: Rules) -> Iterator[BufferDiff]:
    """Each way to compare a picture with the other side. The plainest comes first, and so wins a tie."""
    if a.picture and b.picture:
        if "display" in rules.buffers:
            steps = _counted_steps(byte_steps(a.picture.rgb, b.picture.rgb), rules, a.picture, b.picture)
            yield BufferDiff("display", Plane(picture=a.picture.rgb), Plane(picture=b.picture.rgb), steps)
            if a.picture.screen and b.picture.screen:
                return
        if "color" in rules.buffers:
            yield from _between_widenings(a.picture, b.picture, rules)
            yield from map(BufferDiff.swapped, _between_widenings(b.picture, a.picture, rules))
    yield from _against_color_buffer(a, b, rules)
    yield from map(BufferDiff.swapped, _against_color_buffer(b, a, rules))


def _between_widenings(a: Picture, b: Picture, rules: Rules) -> Iterator[BufferDiff]:
    """Only the known widenings are tried, or two close shades from a gamma table could pass for one colour."""
    words, mask = narrow(a.rgb), rules.mask(a.rgb.shape)
    if 0 in map(ChannelHistogram(words, a.rgb, mask).error, WIDENINGS):
        histogram = ChannelHistogram(words, b.rgb, mask)
        expansion = histogram.best(WIDENINGS)
        steps = _counted_steps(histogram.steps(expansion), rules, a, b)
        yield BufferDiff("color", Plane(words, expansion), Plane(picture=b.rgb), steps, expansion.name)


def _against_color_buffer(a: FrameData, b: FrameData, rules: Rules) -> Iterator[BufferDiff]:
    """Compare B's picture with A's colour buffer."""
    if a.color is None or not b.picture:
        return
    is_displayed = b.picture.screen and "display" in rules.buffers
    if b.color is not None and a.gamma is None and (is_displayed or not a.picture or not a.picture.screen):
        return  # It may be the display, through a gamma table that neither side has.
    histogram = ChannelHistogram(a.color, b.picture.rgb, rules.mask(a.color.shape))
    expansions = [] if a.gamma is None else [displayed(a.gamma)]
    if not (is_displayed and expansions):
        expansions = histogram.with_custom_widening([*expansions, *WIDENINGS])
    if expansions := [expansion for expansion in expansions if expansion.buffer in rules.buffers]:
        expansion = histogram.best(expansions)
        steps = _counted_steps(histogram.steps(expansion), rules, b.picture)
        planes = Plane(a.color, expansion), Plane(picture=b.picture.rgb)
        yield BufferDiff(expansion.buffer, *planes, steps, expansion.name)


def contradicts_itself(data: FrameData, rules: Rules) -> bool:
    """Whether a side has a colour buffer and a picture that no widening or gamma table could make of it."""
    if data.color is None or not data.picture or not {"color", "display"} <= set(rules.buffers):
        return False
    lost = _counted_steps(np.zeros(data.color.shape, np.uint8), rules, data.picture)
    histogram = ChannelHistogram(data.color, data.picture.rgb, rules.mask(data.color.shape))
    return lost is not None or not histogram.is_consistent()
