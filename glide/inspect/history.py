"""Pixel history: each draw that reached a pixel, and what each stage of the plain model made of it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.errors import TraceError, UsageError
from glide.files import StrPath
from glide.inspect.follow import Follower, Watcher, no_such_frame, open_quietly, refuse_pipe, seek_frame
from glide.inspect.textures import sampled_tmus
from glide.traces import LoggedCall, Reached
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, draws, lfb_writes, triangles
from hw.model import Model, Pixels, memory
from hw.model.bits import bits
from hw.model.card import Card, RegisterFile

TouchKind = Literal["triangle", "fill", "LFB write", "reset", "snapshot"]


class Stage(NamedTuple):
    """A stage's values for one pixel, as numbers and lists. A colour is red, green, blue and alpha."""

    name: str
    values: dict[str, Any]


@dataclass
class Touch:
    """One triangle, fill or store that reached the pixel. A call can make several.

    `index` numbers the call, or a register trace's record. `color` and `aux` are the pixel's words afterwards.
    `drawn_at` is the x and row that were drawn: not the pixel's own if the draw ran off a row's or a buffer's end.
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

    @property
    def line(self) -> int | None:
        return self.call.line if self.call else None

    @property
    def place(self) -> str:
        """As "call 12, line 14" or "record 12"."""
        if self.call is None:
            return f"record {self.index}"
        return f"call {self.index}" if self.line is None else f"call {self.index}, line {self.line}"

    @property
    def rejected_by(self) -> str | None:
        return next((stage.name for stage in self.stages if stage.values.get("passed") is False), None)


@dataclass
class PixelHistory:
    """`color` and `aux` are the frame's own pixel, at which the touches end. An absent aux pixel is None."""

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
        return next((touch for touch in reversed(self.touches) if getattr(touch, f"wrote_{buffer}")), None)

    def __str__(self) -> str:
        from glide.inspect.history_text import describe_history

        return describe_history(self)


class _Target(NamedTuple):
    """Where a pixel lies in frame-buffer memory when its frame is over, and what it then holds."""

    x: int
    y: int
    frame: int
    finished: bool
    addresses: tuple[int, int]
    words: tuple[int, int | None]


def _words_at(contents: Snapshot, addresses: tuple[int, int]) -> tuple[int, int | None]:
    color, aux = (None if address == memory.ABSENT else int(contents.frame_memory[address]) for address in addresses)
    return color or 0, aux


def _find_target(path: StrPath, x: int, y: int, frame: int) -> _Target:
    refuse_pipe(path)
    with open_quietly(path) as player:
        try:
            finished = seek_frame(player, frame) and player.advance() is Reached.FRAME
        except TraceError:
            # The frame in which a program crashed is worth looking at.
            if player.frame_number != frame or not player.has_unfinished_frame:
                raise
            finished = False
        if not finished and (player.frame_number != frame or not player.has_unfinished_frame):
            raise no_such_frame(player, frame)
        width, height = player.chip.size
        if not (0 <= x < width and 0 <= y < height):
            raise UsageError(f"{player.trace.name}: frame {frame} is {width}x{height}, so it has no pixel ({x}, {y})")

        contents = player.chip.snapshot()
        card, shown = Card(contents), reg.Buffer.FRONT if finished else reg.Buffer[player.drawn_buffer.upper()]
        color, aux = (
            memory.locate(card, buffer, np.array(x), np.array(y)).item() for buffer in (shown, reg.Buffer.AUX)
        )
        addresses = color, aux if player.has_aux else memory.ABSENT
        return _Target(x, y, frame, finished, addresses, _words_at(contents, addresses))


def _boxes(state: NDArray[np.void], kind: TouchKind, address: int) -> Iterator[tuple[int, int, int, int]]:
    """Bounds on a draw's x and y, inclusive: left, right, low and high."""
    if kind == "triangle":
        xs, ys = (state["vertices"].reshape(3, 2).T >> 4).tolist()
        yield min(xs) - 1, max(xs) + 1, min(ys), max(ys)
    elif kind == "fill":
        fbi = RegisterFile(state["fbi"])
        across, down = fbi[reg.CLIP_LEFT_RIGHT], fbi[reg.CLIP_LOW_HIGH]
        yield across.left, across.right, down.low, down.high
    else:
        yield bits(address, 11, 2), bits(address, 11, 2), bits(address, 21, 12), bits(address, 21, 12)
        yield 2 * bits(address, 10, 2), 2 * bits(address, 10, 2) + 1, bits(address, 20, 11), bits(address, 20, 11)


def _may_reach(state: NDArray[np.void], kind: TouchKind, address: int, words: list[int]) -> bool:
    """Whether a draw could touch any of these words of memory, in any buffer. The model is too slow to ask of all."""
    fbi = RegisterFile(state["fbi"])
    stride, distance = 64 * fbi[reg.FBI_INIT1].stride, 2048 * fbi[reg.FBI_INIT2].buffer_pages
    origin = fbi[reg.FBI_INIT3].y_origin
    flips = (0, 1) if kind == "LFB write" else (fbi[reg.FBZ_MODE].flip_y,)
    offsets = {word - number * distance for word in words for number in range(3)}
    for left, right, low, high in _boxes(state, kind, address):
        for first, last in ((origin - high, origin - low) if flip else (low, high) for flip in flips):
            for offset in offsets:
                # The lowest row in which the word's x is not left of the box gives it the smallest such x.
                row = min(last, (offset - max(left, 0)) // stride) if stride else last
                if row >= max(first, 0) and left <= offset - row * stride <= right:
                    return True
    return False


class _Historian(Watcher):
    def __init__(self, target: _Target, start: Snapshot) -> None:
        self.touches: list[Touch] = []
        self.color, self.aux = _words_at(start, target.addresses)
        self._target = target
        self._watched = [address for address in target.addresses if address != memory.ABSENT]
        self._model = Model(start.tmus, self._observe)
        # Of the draw under way, by x and row.
        self._stages: dict[tuple[int, int], list[Stage]] = {}
        self._aimed_here = False

    def pick(self, accesses: Accesses) -> Mask:
        # Rows and buffers start at multiples of 64 words, so only a store in the same column of 64 can be this one.
        address, column = accesses["address"], self._target.x % 64
        in_column = (address >> 2 & 63 == column) | (address >> 2 & 31 == column // 2)
        picked: Mask = draws(accesses) & (in_column | ~lfb_writes(accesses)) | (accesses["kind"] == AccessKind.RESET)
        return picked

    def visit(self, follower: Follower, access: Accesses) -> None:
        access_kind, address, _, index = access.item()
        if access_kind == AccessKind.RESET:
            self._replace_memory(follower, "reset", index, (0, self.aux and 0))
            return
        kind: TouchKind = "fill" if address & 0x3FC == reg.FASTFILL_CMD.offset else "triangle"
        if address & reg.LFB_SPACE:
            kind = "LFB write"
        state = follower.card.state
        if not _may_reach(state, kind, address, self._watched):
            return

        self._stages, self._aimed_here = {}, False
        self._model.restore(follower.card.snapshot())
        self._model.play(access)
        for position, stages in self._stages.items():
            touch = Touch(kind, follower.frame, index, follower.call(index), position, stages=_tidied(stages, state))
            if triangles(access).item():
                touch.vertices = [(x / 16, y / 16) for x, y in state["vertices"].reshape(3, 2).tolist()]
            self._apply_writes(touch)
            if touch.wrote_color or touch.wrote_aux or (self._aimed_here and position == self._target[:2]):
                self.touches.append(touch)

    def note_restore(self, follower: Follower, snapshot: Snapshot, index: int) -> None:
        self._replace_memory(follower, "snapshot", index, _words_at(snapshot, self._target.addresses))

    def _replace_memory(self, follower: Follower, kind: TouchKind, index: int, words: tuple[int, int | None]) -> None:
        self.color, self.aux = words
        here, call = self._target[:2], follower.call(index)
        self.touches.append(Touch(kind, follower.frame, index, call, here, *words, True, self.aux is not None))

    def _observe(self, stage: str, pixels: Pixels, values: dict[str, ArrayLike]) -> None:
        ours = np.zeros(len(pixels), bool)
        for address in self._watched:
            ours |= (pixels.color_address == address) | (pixels.aux_address == address)
        for at in np.flatnonzero(ours):
            own = {name: (array[at] if (array := np.asarray(v)).ndim else array).tolist() for name, v in values.items()}
            self._stages.setdefault((int(pixels.x[at]), int(pixels.row[at])), []).append(Stage(stage, own))
            self._aimed_here |= pixels.color_address[at] == self._target.addresses[0]

    def _apply_writes(self, touch: Touch) -> None:
        for stage in touch.stages:
            address = stage.values.pop("address", None)
            if address in self._watched and address == self._target.addresses[0]:
                self.color, touch.wrote_color = stage.values["word"], True
            if address in self._watched and address == self._target.addresses[1]:
                self.aux, touch.wrote_aux = stage.values["word"], True
        touch.color, touch.aux = self.color, self.aux


def _tidied(stages: list[Stage], state: NDArray[np.void]) -> list[Stage]:
    """Without the TMUs whose samples go nowhere, and the tests of position that were passed."""
    unused = {f"tmu{number}" for number in (0, 1) if number not in sampled_tmus(state, 2)}

    def matters(stage: Stage) -> bool:
        if stage.name in ("clip", "existence"):
            return not stage.values["passed"]
        return stage.name.split()[0] not in unused

    return [stage for stage in stages if matters(stage)]


def _follow(path: StrPath, target: _Target, since: int) -> PixelHistory:
    with open_quietly(path) as player:
        seek_frame(player, since)
        historian = _Historian(target, player.chip.snapshot())
        before = historian.color, historian.aux
        follower = Follower(player, historian)
        with suppress(TraceError):  # The first pass has raised any that matters.
            while player.frame_number <= target.frame and follower.advance() is Reached.FRAME:
                pass
    return PixelHistory(target.x, target.y, target.frame, target.finished, *target.words, *before, historian.touches)


def pixel_history(path: StrPath, x: int, y: int, frame: int = 0, *, since: int | None = None) -> PixelHistory:
    """What happened to a pixel during a frame, or from the start of frame `since` on. `y` counts from the top.

    The frame after a trace's last swap counts too, if anything was drawn in it.
    """
    if since is not None and since > frame:
        raise UsageError(f"the history of frame {frame} cannot start at frame {since}, which is later")
    return _follow(path, _find_target(path, x, y, frame), frame if since is None else since)


def last_write(
    path: StrPath, x: int, y: int, frame: int = 0, buffer: Literal["color", "aux"] = "color"
) -> Touch | None:
    """The draw that gave a frame's pixel its value, even if that was in an earlier frame."""
    target, reach = _find_target(path, x, y, frame), 0
    while not (touch := _follow(path, target, max(frame - reach, 0)).last_write(buffer)) and reach < frame:
        reach = 8 * reach + 2
    return touch
