"""Compares two shots of a frame, on whichever buffers both have."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.compare.expansions import WIDENINGS, ChannelHistogram, ColorExpansion, displayed, fields, narrow
from glide.compare.frame_data import FrameData, Rgb, Words, digest
from glide.compare.results import Difference, Pixel, Value
from glide.compare.rules import Region, Rules

Steps = NDArray[np.unsignedinteger[Any]]

_BYTES_A_STEP = np.array([8, 4, 8], np.int16)


class Plane(NamedTuple):
    """What one side has of a buffer: words, with or without a reading that shows them, or a picture."""

    words: Words | None = None
    reading: ColorExpansion | None = None
    picture: Rgb | None = None

    def value(self, x: int, y: int) -> Value:
        if self.words is None:
            assert self.picture is not None
            red, green, blue = self.picture[y, x].tolist()
            return Value(None, (red, green, blue))
        word = self.words[y, x : x + 1]
        return Value(word.item(), tuple(self.reading.apply(word)[0].tolist()) if self.reading else None)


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


def find(a: FrameData, b: FrameData, rules: Rules) -> list[BufferDiff]:
    """For two shots that have pixels, and the same size."""
    findings = []
    color = None if a.color is None or b.color is None else diff_words("color", a.color, b.color, rules)
    if color:
        findings.append(color)
    if a.aux is not None and b.aux is not None and "aux" in rules.buffers:
        findings.append(diff_words("aux", a.aux, b.aux, rules))
    if color and a.gamma is not None and b.gamma is not None:
        findings.append(_display_finding(a, b, color, rules))
    elif picture := min(_picture_findings(a, b, rules), key=lambda finding: finding.error, default=None):
        # Where the colour buffers themselves are at hand, a picture of one says no more.
        findings += [picture] if not color or picture.buffer != "color" else []
    return [finding for finding in findings if finding.buffer in rules.buffers]


def diff_words(buffer: str, a: Words, b: Words, rules: Rules) -> BufferDiff:
    if np.array_equal(a, b):
        return BufferDiff(buffer, Plane(a), Plane(b), None)
    steps = _distance(a, b) if buffer == "aux" else reduce(np.maximum, map(_distance, fields(a), fields(b)))
    return BufferDiff(buffer, Plane(a), Plane(b), _heeded(steps, rules))


def _distance(a: Words, b: Words) -> Words:
    return np.maximum(a, b) - np.minimum(a, b)


def _heeded(steps: Steps, rules: Rules) -> Steps | None:
    if (heeded := rules.heeded(steps.shape)) is not None:
        steps = steps * heeded
    return steps if steps.max(initial=0) else None


def _display_finding(a: FrameData, b: FrameData, color: BufferDiff, rules: Rules) -> BufferDiff:
    assert a.color is not None and a.gamma is not None and b.color is not None and b.gamma is not None  # noqa: PT018
    ours, theirs = displayed(a.gamma), displayed(b.gamma)
    planes = Plane(a.color, ours), Plane(b.color, theirs)
    if ours is theirs and (ours.is_lossless or color.steps is None):
        return BufferDiff("display", *planes, color.steps)
    return BufferDiff("display", *planes, _heeded(ChannelHistogram(a.color, theirs.apply(b.color)).steps(ours), rules))


def _picture_findings(a: FrameData, b: FrameData, rules: Rules) -> Iterator[BufferDiff]:
    """Each way to hold a picture against the other side. The plainest comes first, and so wins a tie."""
    if a.picture is not None and b.picture is not None:
        if "display" in rules.buffers:
            yield _byte_finding(a.picture, b.picture, rules)
        if "color" in rules.buffers and (a.color is None or b.color is None):
            yield from _between_widenings(a.picture, b.picture, rules)
            yield from map(BufferDiff.swapped, _between_widenings(b.picture, a.picture, rules))
    yield from _against_buffer(a, b, rules)
    yield from map(BufferDiff.swapped, _against_buffer(b, a, rules))


def _byte_finding(a: Rgb, b: Rgb, rules: Rules) -> BufferDiff:
    steps = ((np.abs(a.astype(np.int16) - b) + _BYTES_A_STEP - 1) // _BYTES_A_STEP).astype(np.uint8)
    worst = reduce(np.maximum, np.moveaxis(steps, -1, 0))
    return BufferDiff("display", Plane(picture=a), Plane(picture=b), _heeded(worst, rules))


def _between_widenings(a: Rgb, b: Rgb, rules: Rules) -> Iterator[BufferDiff]:
    """Only the known widenings are tried, or two close shades from a gamma table could pass for one colour."""
    words, heeded = narrow(a), rules.heeded(a.shape)
    own = ChannelHistogram(words, a, heeded)
    if not own.error(own.best(WIDENINGS)):
        pairing = ChannelHistogram(words, b, heeded)
        yield _read(words, b, pairing, pairing.best(WIDENINGS), rules)


def _against_buffer(a: FrameData, b: FrameData, rules: Rules) -> Iterator[BufferDiff]:
    if a.color is None or b.picture is None or (b.color is not None and a.gamma is None):
        return
    pairing = ChannelHistogram(a.color, b.picture, rules.heeded(a.color.shape))
    readings = [] if a.gamma is None else [displayed(a.gamma)]
    readings += [*WIDENINGS, pairing.own_widening()]
    if readings := [reading for reading in readings if reading.buffer in rules.buffers]:
        yield _read(a.color, b.picture, pairing, pairing.best(readings), rules)


def _read(words: Words, picture: Rgb, pairing: ChannelHistogram, reading: ColorExpansion, rules: Rules) -> BufferDiff:
    steps = _heeded(pairing.steps(reading), rules)
    return BufferDiff(reading.buffer, Plane(words, reading), Plane(picture=picture), steps, reading.name)


def against_hashes(hashes: dict[str, str], shot: FrameData, rules: Rules) -> dict[str, Difference]:
    """For a baseline's frame, and a shot of any kind."""
    wanted = {name: value for name, value in hashes.items() if name in rules.buffers}
    own = dict(shot.hashes)
    for name in wanted:
        if (pixels := getattr(shot, name)) is not None:
            own[name] = digest(pixels)
    found = {name: _verdict(own[name] == value) for name, value in wanted.items() if name in own}
    if shot.picture is not None:
        buffer, verdict = _picture_against_hashes(wanted, shot.picture)
        if buffer:
            found.setdefault(buffer, verdict)
    return found


def _picture_against_hashes(hashes: dict[str, str], picture: Rgb) -> tuple[str | None, Difference]:
    if hashes.get("display") == digest(picture):
        return "display", Difference(True, read_as="the displayed picture, through the gamma table")
    words = narrow(picture)
    if hashes.get("color") == digest(words):
        pairing = ChannelHistogram(words, picture)
        reading = pairing.best([*WIDENINGS, pairing.own_widening()])
        if not pairing.error(reading):
            return "color", Difference(True, read_as=reading.name)
    return next((name for name in ("display", "color") if name in hashes), None), _verdict(False)


def _verdict(equal: bool) -> Difference:
    return Difference(True) if equal else Difference(False, pixels=None, largest=None)
