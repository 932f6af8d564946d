"""The record of one step through a frame."""

from dataclasses import dataclass, field
from typing import Literal

from glide.traces import LoggedCall, PlayedCall
from glide.traces.player import VertexLayout
from hw.accesses import Accesses, lfb_writes, triangles

DrawKind = Literal["call", "triangle", "fill", "LFB row", "snapshot"]


@dataclass(frozen=True)
class Draw:
    """A draw that has just been made. Only a whole call has `call`; a part of one has just its call's `index`."""

    index: int
    frame: int
    kind: DrawKind
    call: LoggedCall | None = None
    vertex_layout: VertexLayout = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The name of the call, or a few words for a draw on the bus."""
        if self.call:
            return self.call.call.name
        return "the last of a row of LFB writes" if self.kind == "LFB row" else self.kind


def draw_of_access(access: Accesses, frame: int) -> Draw:
    """`access` is an array of one, which ends a draw."""
    kind: DrawKind = "triangle" if triangles(access).item() else "LFB row" if lfb_writes(access).item() else "fill"
    return Draw(access["tag"].item(), frame, kind)


def draw_of_call(played: PlayedCall) -> Draw:
    if played.call is None:
        return draw_of_access(played.accesses[-1:], played.frame)
    return Draw(played.index, played.frame, "call", played.call, played.vertex_layout)
