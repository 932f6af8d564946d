"""The plain model, with the same methods as `hw.Chip` (section 2)."""

import copy
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hw import registers as reg
from hw.bus import AccessKind
from hw.cards import CardSpec, Feature, MipRule, chip_card
from hw.frame import Frame
from hw.model import lfb, memory, register_space, texels
from hw.model.bits import RGB, unpack_argb
from hw.model.pixels import Observer
from hw.model.state import ChipState, reset_snapshot
from hw.registers import Buffer
from hw.snapshot import Snapshot


def _is_lfb(address: int) -> bool:
    return reg.LFB_SPACE <= address < reg.TEXTURE_SPACE or address >= reg.WIDE_LFB_SPACE


class Model:
    """A card in its reset state. `observer`, if set, is told what each stage does to each pixel."""

    def __init__(
        self,
        tmus: int | None = None,
        observer: Observer | None = None,
        *,
        card: CardSpec | str | None = None,
        mip_rule: MipRule | str | None = None,
    ) -> None:
        self.card = chip_card(tmus, card, mip_rule)
        self.observer = observer
        self._window_bytes = reg.WINDOW_BYTES * (2 if Feature.WIDE_SCREENS in self.card.features else 1)
        self.reset()

    def write(self, address: int, value: int) -> None:
        address %= self._window_bytes
        if _is_lfb(address):
            lfb.write(self.chip, address, value, lfb.BOTH, self.observer)
        elif address >= reg.TEXTURE_SPACE:
            texels.download(self.chip, address, value)
        else:
            register_space.write(self.chip, address, value, self.observer)

    def write16(self, address: int, value: int) -> None:
        address %= self._window_bytes
        if _is_lfb(address):
            word, present = (value << 16, lfb.HIGH) if address & 2 else (value, lfb.LOW)
            lfb.write(self.chip, address, word & present, present, self.observer)

    def read(self, address: int) -> int:
        address %= self._window_bytes
        if _is_lfb(address):
            return lfb.read(self.chip, address)
        return 0xFFFFFFFF if address >= reg.TEXTURE_SPACE else register_space.read(self.chip, address)

    def set_init_enable(self, value: int) -> None:
        self.chip.state["init_enable"] = value

    def play(self, accesses: NDArray[np.void]) -> None:
        """Make each access of an `ACCESS` array in turn."""
        for kind, address, value, _tag in accesses.tolist():
            match kind:
                case AccessKind.WRITE:
                    self.write(address, value)
                case AccessKind.WRITE_16:
                    self.write16(address, value)
                case AccessKind.INIT_ENABLE:
                    self.set_init_enable(value)
                case AccessKind.RESET:
                    self.reset()

    def reset(self) -> None:
        self._adopt(reset_snapshot(self.card))

    def frame(self, buffer: Literal["front", "back"] = "front") -> Frame:
        gamma = unpack_argb(self.chip.state["gamma"][: self.card.gamma_entries])[RGB].astype(np.uint8)
        return Frame(self._screen(Buffer[buffer.upper()]), self._screen(Buffer.AUX), gamma, card=self.card)

    def snapshot(self) -> Snapshot:
        return copy.deepcopy(self._contents)

    def restore(self, snapshot: Snapshot) -> None:
        self._adopt(copy.deepcopy(snapshot.for_card(self.card)))

    def _adopt(self, contents: Snapshot) -> None:
        self._contents = contents
        self.chip = ChipState(contents)

    def _screen(self, buffer: Buffer) -> NDArray[np.uint16]:
        """The screen's part of a buffer. Pixels that do not exist are 0."""
        x, row = np.arange(int(self.chip.state["width"])), np.arange(int(self.chip.state["height"]))[:, None]
        words = memory.load(self.chip, memory.locate(self.chip, buffer, x, row))
        return np.where(words == memory.ABSENT, 0, words).astype(np.uint16)
