"""What one draw did to one pixel."""

from dataclasses import dataclass, field
from typing import Literal

from glide.inspect.stages import Stage
from glide.inspect.state import StateValue, place_of
from glide.traces import LoggedCall

TouchKind = Literal["triangle", "fill", "LFB write", "reset", "snapshot"]
MaskedBuffer = Literal["color", "aux"]


@dataclass
class Touch:
    """One triangle, fill or store that reached the pixel. A call can make several.

    `index` is the number of the call, or of a register trace's record. `color` and `aux` are the pixel's words
    afterwards. `drawn_at` is the x and row that were drawn. They differ from the pixel's own if the draw ran off the
    end of a row or of a buffer.

    `vertices` are as the chip got them, and `picture_vertices` count y from the top of the picture. `masked` has the
    writes that a mask stopped. `decided_by` is the part of the `state` that decided what became of the pixel.
    """

    kind: TouchKind
    frame: int
    index: int
    call: LoggedCall | None
    drawn_at: tuple[int, int]
    color: int = 0
    aux: int | None = None
    wrote_color: bool = False
    wrote_aux: bool = False
    vertices: list[tuple[float, float]] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    picture_vertices: list[tuple[float, float]] = field(default_factory=list)
    masked: list[MaskedBuffer] = field(default_factory=list)
    decided_by: list[StateValue] = field(default_factory=list)
    state: list[StateValue] = field(default_factory=list, repr=False)

    @property
    def line(self) -> int | None:
        return self.call.line if self.call else None

    @property
    def place(self) -> str:
        """Text such as "call 12, line 14" or "record 12"."""
        return place_of(self.index, self.line, is_call=self.call is not None)

    @property
    def rejected_by(self) -> str | None:
        """The name of the test that the pixel failed, if it failed one."""
        return next((stage.name for stage in self.stages if stage.rejects), None)
