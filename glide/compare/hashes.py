"""Compares a frame with a baseline's hashes."""

from glide.compare.expansions import DISPLAYED, WIDENINGS, ChannelHistogram, narrow
from glide.compare.frame_data import FrameData, Picture, digest
from glide.compare.results import Difference
from glide.compare.rules import Rules
from glide.compare.screenshots import possible_originals

_DIFFERENT = Difference(False, pixels=None, largest=None)


def compare_hashes(hashes: dict[str, str], data: FrameData, rules: Rules) -> dict[str, Difference]:
    wanted = {name: value for name, value in hashes.items() if name in rules.buffers}
    own = dict(data.hashes)
    for name in wanted:
        if (pixels := getattr(data, name)) is not None:
            own[name] = digest(pixels)
    found = {name: Difference(True) if own[name] == wanted[name] else _DIFFERENT for name in wanted if name in own}
    # Beside a colour buffer, a picture counts as the display, whichever of the two it shows.
    buffers = [name for name in ("display", "color") if name in wanted and name not in found]
    if data.picture and buffers:
        buffer, difference = _match_picture(wanted, data.picture) or (buffers[0], _DIFFERENT)
        found[buffer if buffer in buffers else "display"] = difference
    return found


def _match_picture(hashes: dict[str, str], picture: Picture) -> tuple[str, Difference] | None:
    for original in possible_originals(picture):
        if hashes.get("display") == digest(original.rgb):
            return "display", Difference(True, read_as=DISPLAYED)
        if picture.screen and "display" in hashes:
            continue
        words = narrow(original.rgb)
        if hashes.get("color") == digest(words):
            histogram = ChannelHistogram(words, original.rgb)
            expansion = histogram.best(histogram.with_custom_widening(WIDENINGS))
            if not histogram.error(expansion):
                return "color", Difference(True, read_as=expansion.name)
    return None
