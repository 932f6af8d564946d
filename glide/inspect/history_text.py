"""A pixel's history as text, and the place where two histories part."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import numpy as np

from glide.inspect.calls import describe_call
from glide.inspect.history import PixelHistory
from glide.inspect.registers import enum_name
from glide.inspect.touches import Stage, Touch
from hw import registers as reg
from hw.frame import widen

_LABEL_WIDTH = 14
_SIGNS = {1: "<", 2: "==", 3: "<=", 4: ">", 5: "!=", 6: ">="}
_HAPPENINGS = {"reset": "zeroes the memory", "snapshot": "restores a snapshot"}


def _rgba(color: list[int]) -> str:
    return "rgba({}, {}, {}, {})".format(*color)


def _rgb565(word: int) -> str:
    return "{:#06x} rgb({}, {}, {})".format(word, *widen(np.array(word, np.uint16)))


def _words(color: int, aux: int | None) -> str:
    return f"color {_rgb565(color)}" + ("" if aux is None else f", aux {aux:#06x}")


def _comparison(function: int, new: str, old: str) -> str:
    if function in _SIGNS:
        return f"{new} {_SIGNS[function]} {old}"
    return f"{new} {reg.Compare(function).name} {old}"


def _texels(values: dict[str, Any]) -> Iterator[str]:
    yield f"{'bilinear' if values['bilinear'] else 'point'} -> {_rgba(values['color'])}"
    across, down = values["across"], values["down"]
    sides = range(2 if values["bilinear"] else 1)
    for j, i in ((j, i) for j in sides for i in sides):
        weight = (across if i else 16 - across) * (down if j else 16 - down)
        texel = f"texel ({values['columns'][i]}, {values['rows'][j]}) {values['words'][j][i]:#06x}"
        yield f"{texel} {_rgba(values['texels'][j][i])}" + (f" x {weight}/256" if values["bilinear"] else "")


def _tmu_details(name: str, v: dict[str, Any]) -> str:
    match name:
        case "inputs":
            return ", ".join(f"{label} {v[label.lower()] / 2**32:.7g}" for label in "STW")
        case "level":
            texture = f"level {v['level']}, {v['width']}x{v['height']} {enum_name(reg.TexelFormat, v['format'])}"
            return f"s {v['s'] / 2**18:.4f}, t {v['t'] / 2**18:.4f}, LOD {v['lod'] / 256:.3f} -> {texture}"
        case "filter":
            return "\n".join(_texels(v))
    return _details(name, v)


def _details(name: str, v: dict[str, Any]) -> str:
    match name:
        case "clip":
            return f"{v['left']} <= x < {v['right']} and {v['low']} <= y < {v['high']}"
        case "stipple":
            return f"bit {v['bit']} of {v['pattern']:#010x} set"
        case "inputs":
            return f"{_rgba(v['color'])}, z16 {v['z16']:#06x}, wf {v['wf']:#06x}"
        case "depth test":
            return _comparison(v["function"], f"{v['new']:#06x}", f"{v['old']:#06x}" if v["old"] >= 0 else "no buffer")
        case "chroma key":
            return "rgb({}, {}, {}) != rgb({}, {}, {})".format(*v["other"][:3], *v["key"][:3])
        case "alpha mask":
            return f"alpha {v['alpha']} % 2 == 1"
        case "combine":
            return f"other {_rgba(v['other'])}, local {_rgba(v['local'])} -> {_rgba(v['color'])}"
        case "alpha test":
            return _comparison(v["function"], str(v["new"]), str(v["old"]))
        case "fog":
            density = f"{v['density']}/255 of " if "density" in v else "adds "
            return "{}rgb({}, {}, {}) -> {}".format(density, *v["fog_color"][:3], _rgba(v["color"]))
        case "blend":
            source, destination = (enum_name(reg.Blend, v[f"{side}_factor"]) for side in ("source", "destination"))
            return f"{source}, {destination} over {_rgba(v['destination'])} -> {_rgba(v['color'])}"
        case "write color":
            return _rgb565(v["word"])
        case "write aux":
            return f"{v['word']:#06x}"
    return ""


def describe_stage(stage: Stage) -> str:
    unit, _, name = stage.name.partition(" ")
    text = _tmu_details(name, stage.values) if unit.startswith("tmu") else _details(stage.name, stage.values)
    if "passed" in stage.values:
        text = f"passed, {text}" if stage.values["passed"] else f"REJECTED, needs {text}"
    return f"  {stage.name:{_LABEL_WIDTH}}" + text.replace("\n", "\n    " + " " * _LABEL_WIDTH)


def _heading(touch: Touch, history: PixelHistory) -> Iterator[str]:
    frame = f"frame {touch.frame}, " if touch.frame != history.frame else ""
    what = describe_call(touch.call, brief=True) if touch.call else touch.kind
    yield f"{frame}{touch.place}: {what}"
    if touch.kind in _HAPPENINGS:
        yield f"  {_HAPPENINGS[touch.kind]}: {_words(touch.color, touch.aux)}"
    if touch.vertices:
        yield f"  {'triangle':{_LABEL_WIDTH}}" + " ".join(f"({x:.9g}, {y:.9g})" for x, y in touch.vertices)
    if touch.drawn_at != (history.x, history.y):
        yield f"  {'overflow':{_LABEL_WIDTH}}drawn at {touch.drawn_at}, which is the same word of memory"
    elif not touch.wrote_color and any(stage.name == "write color" for stage in touch.stages):
        yield f"  {'other buffer':{_LABEL_WIDTH}}the color goes to a buffer that this frame does not show"


def describe_touch(touch: Touch, history: PixelHistory) -> str:
    return "\n".join([*_heading(touch, history), *map(describe_stage, touch.stages)])


def describe_history(history: PixelHistory) -> str:
    title = f"Pixel ({history.x}, {history.y}) of {'' if history.finished else 'unfinished '}frame {history.frame}"
    touches = [describe_touch(touch, history) for touch in history.touches] or ["Nothing reaches it."]
    writer = history.last_write()
    end = f"ends as {_words(history.color, history.aux)}" + (f"; the color is from {writer.place}" if writer else "")
    return "\n\n".join([f"{title} starts as {_words(history.color_before, history.aux_before)}", *touches, f"It {end}"])


def describe_parting(a: PixelHistory, b: PixelHistory) -> str | None:
    """The first touch and stage at which two histories of a pixel differ, or None if they go and end alike."""
    starts = [_words(history.color_before, history.aux_before) for history in (a, b)]
    earlier = [f"They already differ when the history starts:\nA: {starts[0]}\nB: {starts[1]}"] * (len(set(starts)) > 1)
    for ours, theirs in zip_longest(a.touches, b.touches):
        if ours and theirs and _outcome(ours) == _outcome(theirs):
            continue
        stages = zip_longest(*(touch.stages if touch else [] for touch in (ours, theirs)))
        same = next((count for count, (first, second) in enumerate(stages) if first != second), 0)
        names = dict.fromkeys(touch.stages[same].name for touch in (ours, theirs) if touch and touch.stages[same:])
        where = " or ".join(names) or "a snapshot" if ours and theirs else "a draw that only one of them makes"
        sides = (_side(label, touch, history, same) for label, touch, history in (("A", ours, a), ("B", theirs, b)))
        return "\n\n".join([f"The values part at {where}.", *sides, *earlier])
    if earlier and (a.color, a.aux) != (b.color, b.aux):
        return f"The values part in an earlier frame. {earlier[0]}"
    return None


def _outcome(touch: Touch) -> object:
    return touch.stages or (touch.color, touch.aux)


def _side(label: str, touch: Touch | None, history: PixelHistory, first_stage: int) -> str:
    if touch is None:
        return f"{label}: nothing more reaches the pixel"
    return f"{label}: " + "\n".join([*_heading(touch, history), *map(describe_stage, touch.stages[first_stage:])])
