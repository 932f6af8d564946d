"""A pixel's history, with its text and its JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from glide.inspect.calls import describe_call
from glide.inspect.stage_text import describe_rgb565, describe_stage, labelled
from glide.inspect.stages import WriteColor
from glide.inspect.touches import Touch

_MEMORY_CHANGES = {"reset": "zeroes the memory", "snapshot": "restores a snapshot"}


@dataclass
class PixelHistory:
    """Each draw that reached a pixel, and what each stage of the plain model made of it.

    `color` and `aux` are the real frame's words, at which the touches end. Without an aux buffer, `aux` is None.
    """

    x: int
    y: int
    frame: int
    finished: bool
    color: int
    aux: int | None
    color_before: int
    aux_before: int | None
    touches: list[Touch]

    def last_write(self, buffer: Literal["color", "aux"] = "color") -> Touch | None:
        writes = (touch for touch in self.touches[::-1] if (touch.wrote_aux if buffer == "aux" else touch.wrote_color))
        return next(writes, None)

    def __str__(self) -> str:
        title = f"Pixel ({self.x}, {self.y}) of {'' if self.finished else 'unfinished '}frame {self.frame}"
        start = f"{title} starts as {describe_words(self.color_before, self.aux_before)}"
        touches = [self.describe_touch(touch) for touch in self.touches] or ["Nothing reaches it."]
        end = f"It ends as {describe_words(self.color, self.aux)}"
        if writer := self.last_write():
            end += f"; the color is from {writer.place}"
        return "\n\n".join([start, *touches, end])

    def describe_touch(self, touch: Touch, first_stage: int = 0) -> str:
        masks = (labelled(f"write {buffer}", "MASKED") for buffer in touch.masked)
        stages = map(describe_stage, touch.stages[first_stage:])
        return "\n".join([*self._heading(touch), *stages, *masks, *self._reasons(touch)])

    def to_json(self) -> str:
        return json.dumps(vars(self) | {"touches": [_touch_as_json(touch) for touch in self.touches]})

    def _heading(self, touch: Touch) -> Iterator[str]:
        frame = f"frame {touch.frame}, " if touch.frame != self.frame else ""
        yield f"{frame}{touch.place}: {describe_call(touch.call, brief=True) if touch.call else touch.kind}"
        if touch.kind in _MEMORY_CHANGES:
            yield f"  {_MEMORY_CHANGES[touch.kind]}: {describe_words(touch.color, touch.aux)}"
        if touch.vertices:
            yield labelled("triangle", " ".join(f"({x:.9g}, {y:.9g})" for x, y in touch.picture_vertices))
        if touch.drawn_at != (self.x, self.y):
            yield labelled("overflow", f"drawn at {touch.drawn_at}, which is the same word of memory")
        elif not touch.wrote_color and any(isinstance(stage.values, WriteColor) for stage in touch.stages):
            yield labelled("other buffer", "the color goes to a buffer that this frame does not show")

    def _reasons(self, touch: Touch) -> Iterator[str]:
        """The state that kept a write from the pixel. Of the draw that gave it its colour, all state that took part."""
        values = touch.decided_by
        if touch.wrote_color and touch is not self.last_write():
            values = [value for value in values if "mask aux" in value.stages]
        if values:
            lines = (f"{value.title} {value.value}, {value.describe_setter(touch.frame)}" for value in values)
            yield from (labelled("" if at else "decided by", line) for at, line in enumerate(lines))


def describe_words(color: int, aux: int | None) -> str:
    return f"color {describe_rgb565(color)}" + ("" if aux is None else f", aux {aux:#06x}")


def _touch_as_json(touch: Touch) -> dict[str, Any]:
    stages = [{"stage": stage.name, **stage.values} for stage in touch.stages]
    call = touch.call.call.name if touch.call else None
    reasons = [
        {"name": value.title, "value": value.value, "set_by": value.set_by and asdict(value.set_by)}
        for value in touch.decided_by
    ]
    plain = {name: value for name, value in vars(touch).items() if name != "state"}
    derived = {"line": touch.line, "rejected_by": touch.rejected_by, "decided_by": reasons}
    return plain | derived | {"call": call, "stages": stages}
