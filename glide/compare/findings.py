"""Compares two shots of a frame, on whichever buffers both have."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.compare.readings import WIDENINGS, Pairing, Reading, displayed, fields, narrow
from glide.compare.results import Difference, Pixel, Value
from glide.compare.rules import Region, Rules
from glide.compare.shot import Rgb, Shot, Words, digest

_NOWHERE = np.empty(0, np.intp)
_BYTES_A_STEP = np.array([8, 4, 8], np.int16)


class Plane(NamedTuple):
    """What one side has of a buffer: words, with or without a reading that shows them, or a picture."""

    words: Words | None = None
    reading: Reading | None = None
    picture: Rgb | None = None

    def value(self, x: int, y: int) -> Value:
        if self.words is None:
            assert self.picture is not None
            red, green, blue = self.picture[y, x].tolist()
            return Value(None, (red, green, blue))
        word = self.words[y, x : x + 1]
        return Value(word.item(), tuple(self.reading.apply(word)[0].tolist()) if self.reading else None)


@dataclass(frozen=True, eq=False)
class Finding:
    """`where` has the flat indices of the pixels that differ outside the ignored regions, and `steps` by how much."""

    buffer: str
    a: Plane
    b: Plane
    where: NDArray[np.intp]
    steps: NDArray[np.unsignedinteger[Any]]
    read_as: str | None = None

    @property
    def error(self) -> int:
        return int(self.steps.sum())

    def swapped(self) -> "Finding":
        return replace(self, a=self.b, b=self.a)

    def measure(self, width: int, rules: Rules) -> Difference:
        tolerance = rules.tolerance_of(self.buffer)
        where = self.where[self.steps > tolerance] if tolerance else self.where
        largest, tolerated = int(self.steps.max(initial=0)), len(self.where) - len(where)
        if not len(where):
            return Difference(True, 0, None, largest, None, tolerated, self.read_as)
        top, x = divmod(int(where[0]), width)
        columns = where.astype(np.uint32) % np.uint32(width)
        left = int(columns.min())
        bounds = Region(left, top, int(columns.max()) - left + 1, int(where[-1]) // width - top + 1)
        first = Pixel(x, top, self.a.value(x, top), self.b.value(x, top))
        return Difference(len(where) <= rules.max_pixels, len(where), bounds, largest, first, tolerated, self.read_as)


def find(a: Shot, b: Shot, rules: Rules) -> list[Finding]:
    """For two shots that have pixels, and the same size."""
    findings = []
    color = None if a.color is None or b.color is None else word_finding("color", a.color, b.color, rules)
    if color:
        findings.append(color)
    if a.aux is not None and b.aux is not None and "aux" in rules.buffers:
        findings.append(word_finding("aux", a.aux, b.aux, rules))
    if color and a.gamma is not None and b.gamma is not None:
        findings.append(_display_finding(a, b, color, rules))
    elif picture := min(_picture_findings(a, b, rules), key=lambda finding: finding.error, default=None):
        # Where the colour buffers themselves are at hand, a picture of one says no more.
        findings += [picture] if not color or picture.buffer != "color" else []
    return [finding for finding in findings if finding.buffer in rules.buffers]


def word_finding(buffer: str, a: Words, b: Words, rules: Rules) -> Finding:
    where = _places(a != b, a.shape, rules)
    ours, theirs = a.take(where), b.take(where)
    if buffer == "aux":
        return Finding(buffer, Plane(a), Plane(b), where, _distance(ours, theirs))
    red, green, blue = map(_distance, fields(ours), fields(theirs))
    return Finding(buffer, Plane(a), Plane(b), where, np.maximum(np.maximum(red, green), blue))


def _distance(a: Words, b: Words) -> Words:
    return np.maximum(a, b) - np.minimum(a, b)


def _places(differs: NDArray[np.bool_], shape: tuple[int, ...], rules: Rules) -> NDArray[np.intp]:
    if not differs.any():
        return _NOWHERE
    heeded = rules.heeded(shape)
    return np.flatnonzero(differs if heeded is None else differs.ravel() & heeded)


def _display_finding(a: Shot, b: Shot, color: Finding, rules: Rules) -> Finding:
    assert a.color is not None and a.gamma is not None and b.color is not None and b.gamma is not None  # noqa: PT018
    ours, theirs = displayed(a.gamma), displayed(b.gamma)
    planes = Plane(a.color, ours), Plane(b.color, theirs)
    if ours is theirs and (ours.is_lossless or not len(color.where)):
        return Finding("display", *planes, color.where, color.steps)
    steps = Pairing(a.color, theirs.apply(b.color)).steps(ours)
    where = _places(steps != 0, a.color.shape, rules)
    return Finding("display", *planes, where, steps[where])


def _picture_findings(a: Shot, b: Shot, rules: Rules) -> Iterator[Finding]:
    """Each way to hold a picture against the other side. The plainest comes first, and so wins a tie."""
    if a.picture is not None and b.picture is not None:
        if "display" in rules.buffers:
            yield _byte_finding(a.picture, b.picture, rules)
        if "color" in rules.buffers and (a.color is None or b.color is None):
            yield from _between_widenings(a.picture, b.picture, rules)
            yield from map(Finding.swapped, _between_widenings(b.picture, a.picture, rules))
    yield from _against_buffer(a, b, rules)
    yield from map(Finding.swapped, _against_buffer(b, a, rules))


def _byte_finding(a: Rgb, b: Rgb, rules: Rules) -> Finding:
    steps = ((np.abs(a.astype(np.int16) - b) + _BYTES_A_STEP - 1) // _BYTES_A_STEP).astype(np.uint8)
    steps = np.maximum(np.maximum(steps[..., 0], steps[..., 1]), steps[..., 2]).ravel()
    where = _places(steps != 0, a.shape, rules)
    return Finding("display", Plane(picture=a), Plane(picture=b), where, steps[where])


def _between_widenings(a: Rgb, b: Rgb, rules: Rules) -> Iterator[Finding]:
    """Only the known widenings are tried, or two close shades from a gamma table could pass for one colour."""
    words, heeded = narrow(a), rules.heeded(a.shape)
    own = Pairing(words, a, heeded)
    if not own.error(own.best(WIDENINGS)):
        pairing = Pairing(words, b, heeded)
        yield _read(words, b, pairing, pairing.best(WIDENINGS), rules)


def _against_buffer(a: Shot, b: Shot, rules: Rules) -> Iterator[Finding]:
    if a.color is None or b.picture is None or (b.color is not None and a.gamma is None):
        return
    pairing = Pairing(a.color, b.picture, rules.heeded(a.color.shape))
    readings = [] if a.gamma is None else [displayed(a.gamma)]
    readings += [*WIDENINGS, pairing.own_widening()]
    if readings := [reading for reading in readings if reading.buffer in rules.buffers]:
        yield _read(a.color, b.picture, pairing, pairing.best(readings), rules)


def _read(words: Words, picture: Rgb, pairing: Pairing, reading: Reading, rules: Rules) -> Finding:
    steps = pairing.steps(reading)
    where = _places(steps != 0, words.shape, rules)
    return Finding(reading.buffer, Plane(words, reading), Plane(picture=picture), where, steps[where], reading.name)


def against_hashes(hashes: dict[str, str], shot: Shot, rules: Rules) -> dict[str, Difference]:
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
        pairing = Pairing(words, picture)
        reading = pairing.best([*WIDENINGS, pairing.own_widening()])
        if not pairing.error(reading):
            return "color", Difference(True, read_as=reading.name)
    return next((name for name in ("display", "color") if name in hashes), None), _verdict(False)


def _verdict(equal: bool) -> Difference:
    return Difference(True) if equal else Difference(False, pixels=None, largest=None)
