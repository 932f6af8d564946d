"""Plays each draw that may reach a pixel on the plain model, and records what every stage makes of it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glide.inspect.history import PixelHistory
from glide.inspect.stages import Clip, Existence, Report, Stage, WriteAux, WriteColor, typed_stages
from glide.inspect.stepper import BusStepper, Watcher
from glide.inspect.target import ReachTest, Target, words_at
from glide.inspect.textures import sampled_tmus
from glide.inspect.touches import Touch, TouchKind
from glide.traces import Traffic
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, draws, lfb_writes
from hw.model import Model, Pixels, memory

# Every row of every buffer starts at a multiple of this many words.
_ROW_ALIGNMENT = 64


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
        wanted = np.zeros(len(pixels), bool)
        for address in self._addresses:
            wanted |= (pixels.color_address == address) | (pixels.aux_address == address)
        for at in np.flatnonzero(wanted).tolist():
            new = _Fragment(int(pixels.color_address[at]), int(pixels.aux_address[at]))
            fragment = self.fragments.setdefault((int(pixels.x[at]), int(pixels.row[at])), new)
            fragment.reports.append((stage, {name: _item(value, at) for name, value in values.items()}))


def _item(value: ArrayLike, at: int) -> Any:
    """The model reports one number for all pixels, or an array with an entry for each."""
    array = np.asarray(value)
    return (array[at] if array.ndim else array).tolist()


class HistoryRecorder(Watcher):
    def __init__(self, target: Target, start: Snapshot) -> None:
        self._target = target
        self._touches: list[Touch] = []
        self._color, self._aux = self._words_before = words_at(start, target.addresses)
        self._addresses = [address for address in target.addresses if address != memory.ABSENT]
        self._reach = ReachTest(self._addresses)

    def history(self) -> PixelHistory:
        x, y, frame, finished, _, words = self._target
        return PixelHistory(x, y, frame, finished, *words, *self._words_before, self._touches)

    def pick(self, traffic: Traffic) -> Mask:
        # An LFB write can reach the pixel only if their columns are equal modulo the alignment of rows.
        accesses, column = traffic.accesses, self._target.x % _ROW_ALIGNMENT
        word = accesses["address"] >> 2
        in_column = (word % _ROW_ALIGNMENT == column) | (word % (_ROW_ALIGNMENT // 2) == column // 2)
        picked: Mask = draws(accesses) & (in_column | ~lfb_writes(accesses)) | (accesses["kind"] == AccessKind.RESET)
        return picked

    def visit(self, stepper: BusStepper, access: Accesses) -> None:
        access_kind, address, _, index = access.item()
        if access_kind == AccessKind.RESET:
            self._replace_memory(stepper, "reset", index, (0, self._aux and 0))
            return
        kind, chip = _kind_of_draw(address), stepper.registers
        if not self._reach.may_reach(chip, kind, address):
            return

        observer = _FragmentObserver(self._addresses)
        model = Model(card=chip.card, observer=observer)
        model.restore(stepper.chip.snapshot())
        model.play(access)
        tmus = sampled_tmus(chip)
        for position, fragment in observer.fragments.items():
            stages = [stage for stage in typed_stages(fragment.reports, chip.card) if _is_worth_showing(stage, tmus)]
            touch = Touch(kind, stepper.frame, index, stepper.call(index), position, stages=stages)
            if kind == "triangle":
                touch.vertices = [(x / 16, y / 16) for x, y in chip.state["vertices"].reshape(3, 2).tolist()]
            self._apply_writes(touch, fragment)
            is_aimed_here = fragment.color_address == self._target.addresses[0] and position == self._target[:2]
            if touch.wrote_color or touch.wrote_aux or is_aimed_here:
                self._touches.append(touch)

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


def _is_worth_showing(stage: Stage, tmus: list[int]) -> bool:
    """Leaves out the tests of position that were passed, and the TMUs whose samples go nowhere."""
    if isinstance(stage.values, Clip | Existence):
        return stage.rejects
    return stage.tmu is None or stage.tmu in tmus
