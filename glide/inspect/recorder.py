"""Plays each draw that may reach a pixel on the plain model, and records what every stage makes of it."""

from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glide.inspect.history import PixelHistory
from glide.inspect.reach import Reach, positions_of
from glide.inspect.stages import Clip, Existence, Report, Stage, WriteAux, WriteColor, typed_stages
from glide.inspect.state import StateReader, StateValue
from glide.inspect.stepper import BusStepper, Watcher
from glide.inspect.target import Target, words_at
from glide.inspect.textures import sampled_tmus
from glide.inspect.touches import MaskedBuffer, Touch, TouchKind
from glide.traces import Traffic
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask
from hw.model import Model, Pixels, commands, lfb, memory, parameters, pipeline
from hw.model.coverage import cover
from hw.model.state import ChipState

_Point = tuple[int, int]

# What these stages are set to says little about a pixel that they let through.
_MINOR_STAGES = ("clip", "write color", "write aux")


@dataclass
class _Fragment:
    """One pixel of one draw, with the addresses of its two words."""

    color_address: int
    aux_address: int
    reports: list[Report] = field(default_factory=list)


class _FragmentObserver:
    """Collects the model's reports on the pixels that lie at some addresses, by x and row."""

    def __init__(self, addresses: list[int]) -> None:
        self.fragments: dict[tuple[int, int], _Fragment] = {}
        self._addresses = addresses

    def __call__(self, stage: str, pixels: Pixels, values: dict[str, ArrayLike]) -> None:
        for at, fragment in self.note(pixels):
            fragment.reports.append((stage, {name: _item(value, at) for name, value in values.items()}))

    def note(self, pixels: Pixels) -> list[tuple[int, _Fragment]]:
        """The fragment of each of these pixels that lies at one of the addresses, with its position among them."""
        wanted, found = np.zeros(len(pixels), bool), []
        for address in self._addresses:
            wanted |= (pixels.color_address == address) | (pixels.aux_address == address)
        for at in np.flatnonzero(wanted).tolist():
            new = _Fragment(int(pixels.color_address[at]), int(pixels.aux_address[at]))
            found.append((at, self.fragments.setdefault((int(pixels.x[at]), int(pixels.row[at])), new)))
        return found


def _item(value: ArrayLike, at: int) -> Any:
    """The model reports one number for all pixels, or an array with an entry for each."""
    array = np.asarray(value)
    return (array[at] if array.ndim else array).tolist()


class HistoryRecorder(Watcher):
    """It need not be shown the calls that `reach` rules out."""

    def __init__(self, target: Target, start: Snapshot, reach: Reach) -> None:
        self._target, self._reach = target, reach
        self._touches: list[Touch] = []
        self._color, self._aux = self._words_before = words_at(start, target.addresses)
        self._addresses = [address for address in target.addresses if address != memory.ABSENT]
        self._positions = cache(partial(positions_of, target.addresses))

    def history(self) -> PixelHistory:
        x, y, frame, finished, _, words, _ = self._target
        return PixelHistory(x, y, frame, finished, *words, *self._words_before, self._touches)

    def pick(self, traffic: Traffic) -> Mask:
        picked: Mask = self._reach.pick(traffic.accesses) | (traffic.accesses["kind"] == AccessKind.RESET)
        return picked

    def visit(self, stepper: BusStepper, access: Accesses) -> None:
        access_kind, address, _, index = access.item()
        if access_kind == AccessKind.RESET:
            self._replace_memory(stepper, "reset", index, (0, self._aux and 0))
            return
        kind, chip = _kind_of_draw(address), stepper.registers
        reached = _reached(chip, kind, address, self._positions(memory.buffer_layout(chip.fbi)).tolist())
        if not reached:
            return

        observer = _FragmentObserver(self._addresses)
        self._draw(stepper.scratch_snapshot(), kind, access, reached, observer)
        tmus, state = sampled_tmus(chip), list(StateReader(stepper.api, stepper.last_calls(index)).chip_values(chip))
        for position, fragment in observer.fragments.items():
            stages = [stage for stage in typed_stages(fragment.reports, chip.card) if _is_worth_showing(stage, tmus)]
            touch = Touch(kind, stepper.frame, index, stepper.call(index), position, stages=stages, state=state)
            if kind == "triangle":
                corners, flip = chip.state["vertices"].reshape(3, 2) / 16, chip.fbi[reg.FBZ_MODE].flip_y
                touch.vertices = [(x, y) for x, y in corners.tolist()]
                height = memory.buffer_layout(chip.fbi).y_origin + 1
                touch.picture_vertices = [(x, height - y if flip else y) for x, y in touch.vertices]
            self._apply_writes(touch, fragment)
            touch.masked = _masked(touch, chip, has_aux=self._aux is not None)
            touch.decided_by = _deciding(touch, state)
            is_aimed_here = fragment.color_address == self._target.addresses[0] and position == self._target[:2]
            if touch.wrote_color or touch.wrote_aux or is_aimed_here:
                self._touches.append(touch)

    def _draw(
        self, before: Snapshot, kind: TouchKind, access: Accesses, reached: list[_Point], observer: _FragmentObserver
    ) -> None:
        """Make the draw on the model, and leave out as many of its pixels as cannot matter."""
        chip = ChipState(before)
        mode = chip.fbi[reg.FBZ_MODE]
        buffer, (x, y) = memory.color_buffer(mode.draw_buffer), np.array(reached).T
        is_alone = reached == [(self._target.x, int(memory.row_of(chip, np.array(self._target.y), mode.flip_y)))]
        if kind == "triangle" and is_alone and (mode.stipple_pattern or not mode.stipple):
            if chip.fbi[reg.FBZ_COLOR_PATH].subpixel:
                parameters.correct_to_pixel_center(chip, commands.is_textured(chip.fbi))
            if buffer != reg.Buffer.NONE:
                pipeline.run(chip, commands.TrianglePixels(chip, buffer, x, y, mode.flip_y, observer))
        elif kind == "fill":
            observer.note(Pixels(chip, buffer, x, y, mode.flip_y, None))  # A fill with both masks off reports nothing.
            for row in sorted(set(y.tolist())):
                chip.fbi.store(reg.CLIP_LOW_HIGH.offset, row << 16 | row + 1)
                commands.fill(chip, observer)
        else:
            model = Model(card=chip.card, observer=observer)
            model.restore(before)
            model.play(access)

    def visit_snapshot(self, stepper: BusStepper, snapshot: Snapshot, index: int) -> None:
        self._replace_memory(stepper, "snapshot", index, words_at(snapshot, self._target.addresses))

    def _replace_memory(self, stepper: BusStepper, kind: TouchKind, index: int, words: tuple[int, int | None]) -> None:
        self._color, self._aux = words
        position, call = self._target[:2], stepper.call(index)
        self._touches.append(Touch(kind, stepper.frame, index, call, position, *words, True, self._aux is not None))

    def _apply_writes(self, touch: Touch, fragment: _Fragment) -> None:
        """Either write can land on either word, because a draw can run off one buffer into another."""
        for _, values in touch.stages:
            if isinstance(values, WriteColor | WriteAux):
                address = fragment.color_address if isinstance(values, WriteColor) else fragment.aux_address
                if address == self._target.addresses[0] != memory.ABSENT:
                    self._color, touch.wrote_color = values.word, True
                if address == self._target.addresses[1] != memory.ABSENT:
                    self._aux, touch.wrote_aux = values.word, True
        touch.color, touch.aux = self._color, self._aux


def _kind_of_draw(address: int) -> TouchKind:
    if address & (reg.LFB_SPACE | reg.WIDE_LFB_SPACE):
        return "LFB write"
    return "fill" if address & 0x3FC == reg.FASTFILL_CMD.offset else "triangle"


def _reached(chip: ChipState, kind: TouchKind, address: int, positions: list[_Point]) -> list[_Point]:
    """The x and y of each position that the draw covers. `chip` is about to make its write to `address`."""
    origin = memory.buffer_layout(chip.fbi).y_origin
    flips = (0, 1) if kind == "LFB write" else (chip.fbi[reg.FBZ_MODE].flip_y,)
    points = [(x, origin - row if flip else row) for flip in flips for x, row in positions]
    if kind == "triangle":
        spans = cover(chip.state["vertices"].tolist())
        top = int(spans.y[0]) if len(spans.y) else 0
        return [
            (x, y) for x, y in points if 0 <= y - top < len(spans.y) and spans.left[y - top] <= x < spans.right[y - top]
        ]
    if kind == "fill":
        left, right, low, high = memory.clip_bounds(chip.fbi)
        return [(x, y) for x, y in points if left <= x < right and low <= y < high]
    # A write holds one pixel of four bytes, or two pixels of two bytes.
    (x2, y2), wide_pixel = lfb.position(address, 2), lfb.position(address, 4)
    return [point for point in points if point in (wide_pixel, (x2, y2), (x2 + 1, y2))]


def _masked(touch: Touch, chip: ChipState, has_aux: bool) -> list[MaskedBuffer]:
    """The writes that a mask stopped. A draw that uses no depth is not expected to write any."""
    mode = chip.fbi[reg.FBZ_MODE]
    if touch.rejected_by or (touch.kind == "LFB write" and not chip.fbi[reg.LFB_MODE].pipeline):
        return []
    masked: list[MaskedBuffer] = [] if mode.write_color else ["color"]
    if has_aux and not mode.write_aux and (mode.depth_test or mode.alpha_planes or touch.kind == "fill"):
        masked.append("aux")
    return masked


def _deciding(touch: Touch, state: list[StateValue]) -> list[StateValue]:
    """The state of the test that rejected the pixel, or else that of the masks and of the stages that it passed."""
    stages = {touch.rejected_by} if touch.rejected_by else {f"mask {buffer}" for buffer in touch.masked}
    if not touch.rejected_by and "color" not in touch.masked:
        stages |= {stage.name for stage in touch.stages if stage.name not in _MINOR_STAGES}
        if not touch.wrote_color and touch.kind != "LFB write":
            stages.add("other buffer")
    return [value for value in state if stages.intersection(value.stages)]


def _is_worth_showing(stage: Stage, tmus: list[int]) -> bool:
    """Leaves out the tests of position that were passed, and the TMUs whose samples go nowhere."""
    if isinstance(stage.values, Clip | Existence):
        return stage.rejects
    return stage.tmu is None or stage.tmu in tmus
