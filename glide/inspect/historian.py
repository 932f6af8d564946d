"""Plays each draw that may reach a pixel on the plain model, and notes what every stage makes of it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.inspect.follow import Follower, Watcher
from glide.inspect.target import Target, may_reach, words_at
from glide.inspect.textures import sampled_tmus
from glide.inspect.touches import Stage, Touch, TouchKind
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, draws, lfb_writes, triangles
from hw.model import Model, Pixels, memory


class Historian(Watcher):
    def __init__(self, target: Target, start: Snapshot) -> None:
        self.touches: list[Touch] = []
        self.color, self.aux = words_at(start, target.addresses)
        self._target = target
        self._watched = [address for address in target.addresses if address != memory.ABSENT]
        self._model = Model(card=start.card, observer=self._observe)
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
        if not may_reach(state, kind, address, self._watched):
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
        self._replace_memory(follower, "snapshot", index, words_at(snapshot, self._target.addresses))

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
