"""What a comparison finds. A is the expected side, and B the actual one."""

import json
from dataclasses import dataclass, field

import msgspec

from glide.compare.rules import Region, Rules
from glide.inspect.state import TraceCall

# A frame's `problem` may begin with one of these.
ONLY_A, ONLY_B, SIZES_DIFFER = "only A has it", "only B has it", "the sizes differ"


@dataclass(frozen=True)
class Value:
    """A pixel: its 16 bits in a buffer, its bytes in a picture, or both."""

    word: int | None
    rgb: tuple[int, int, int] | None


@dataclass(frozen=True)
class Pixel:
    x: int
    y: int
    a: Value
    b: Value


@dataclass(frozen=True, slots=True)
class Difference:
    """How one buffer of a frame compares. Where a side has only hashes, so that nothing is counted, `pixels` is None.

    `largest` is in steps of an RGB565 field, or in units of the aux buffer. `tolerated` counts the further pixels that
    are within the tolerance. `read_as` says what a picture was found to show.
    """

    equal: bool
    pixels: int | None = 0
    bounds: Region | None = None
    largest: int | None = 0
    first: Pixel | None = None
    tolerated: int = 0
    read_as: str | None = None


@dataclass(frozen=True, slots=True)
class FrameComparison:
    """`frame` is A's number for it, and `frame_b` is B's. `problem` is any difference other than in pixels."""

    frame: int
    frame_b: int
    equal: bool
    buffers: dict[str, Difference] = field(default_factory=dict)
    problem: str | None = None
    size: tuple[int, int] | None = None
    finished: bool = True

    def first_pixel(self) -> tuple[str, Pixel] | None:
        """The first differing pixel of the first buffer that has one, with that buffer's name."""
        return next(((name, one.first) for name, one in self.buffers.items() if one.first and not one.equal), None)


@dataclass(frozen=True)
class Setting:
    """A register's field, or some other part of the card, as each side has it."""

    name: str
    a: str
    b: str


@dataclass(frozen=True)
class Divergence:
    """The draws after which two traces' buffers first differ. A side that has finished the frame has None.

    `settings` are what then differs between the two cards. `pixel` is the x and y of the first that differs.
    """

    frame: int
    a: TraceCall | None
    b: TraceCall | None
    settings: list[Setting]
    pixel: tuple[int, int] | None = None


@dataclass(frozen=True)
class Cause:
    """The calls that made the buffers diverge, each with its frame. A side with no such call has None.

    `what` is "draw" if the draws themselves differ. Otherwise it names a setting or a texel, which has the `values`.
    """

    what: str
    a: TraceCall | None
    b: TraceCall | None
    frame_a: int | None
    frame_b: int | None
    values: tuple[str, str] | None = None
    detail: str | None = None


@dataclass(frozen=True)
class CallDifference:
    """The first place at which two traces' calls are not the same. `detail` is for what their texts cannot show."""

    a: TraceCall | None
    b: TraceCall | None
    detail: str | None = None


@dataclass(frozen=True)
class LastWrite:
    """The draw of the trace on `side` that gave the first differing pixel its value in `frame`, if any did.

    `corners` are those of its triangle, if it was one.
    """

    side: str
    frame: int | None
    call: TraceCall | None
    corners: list[tuple[float, float]]


@dataclass(frozen=True)
class Input:
    """One side of a comparison."""

    name: str
    kind: str
    is_trace: bool
    card: str | None = None  # What drew the frames, if the side says so.


@dataclass
class ComparisonResult:
    """The explanations are of the first frame that differs.

    `problems` make the sides differ even if every frame is equal. `notes` are only for information.
    """

    equal: bool
    a: Input
    b: Input
    rules: Rules
    frames: list[FrameComparison]
    parting: Divergence | None = None
    first_different_call: CallDifference | None = None
    last_write: LastWrite | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cause: Cause | None = None

    @property
    def different(self) -> list[FrameComparison]:
        return [frame for frame in self.frames if not frame.equal]

    def __bool__(self) -> bool:
        """This lets a test say `assert compare(a, b)`."""
        return self.equal

    def to_json(self) -> str:
        return json.dumps(msgspec.to_builtins(self))
