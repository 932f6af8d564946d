"""What a card holds, with its registers seen as named fields (sections 3 and 13)."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from hw import registers as reg
from hw.cards import CardSpec, Feature
from hw.model.bits import Ints, unpack_argb, widen
from hw.registers import Register
from hw.snapshot import STATE, Snapshot, memory_bytes

COUNTERS = (reg.PIXELS_IN, reg.CHROMA_FAIL, reg.ZFUNC_FAIL, reg.AFUNC_FAIL, reg.PIXELS_OUT)

# The register at each offset that has one. A run of words is at all of its offsets.
REGISTER_AT = {
    register.offset + 4 * word: register for register in reg.REGISTERS.values() for word in range(register.words)
}

_RESET_VALUES = (
    (reg.FBI_INIT0, 0x00000410),
    (reg.FBI_INIT1, 0x00201102),
    (reg.FBI_INIT2, 0x80000040),
    (reg.FBI_INIT3, 0x001E4000),
    (reg.FBI_INIT4, 0x00000001),
)


class Fields:
    """A register's `word`, with an attribute for each of its fields."""

    def __init__(self, register: Register, word: int, features: Feature = ~Feature.NONE) -> None:
        vars(self).update(register.decode(word, features), word=word)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> int: ...


@lru_cache(maxsize=4096)
def _fields(offset: int, word: int, features: Feature) -> Fields:
    return Fields(REGISTER_AT[offset], word, features)


class RegisterFile:
    """The registers of the FBI or of one TMU, on a card with `features`."""

    def __init__(self, words: np.ndarray, features: Feature = Feature.NONE) -> None:
        self.words, self.features = words, features

    def __getitem__(self, register: Register) -> Fields:
        return _fields(register.offset, self.words.item(register.offset // 4), self.features)

    def store(self, offset: int, word: int) -> None:
        self.words[offset // 4] = word

    def color(self, register: Register) -> Ints:
        return unpack_argb(self[register].word)

    def table(self, register: Register) -> Ints:
        return self.words[register.offset // 4 :][: register.words].astype(np.int64)


class Tmu(RegisterFile):
    def __init__(self, snapshot: Snapshot, number: int) -> None:
        other_padding = Feature.UNPADDED_LEVELS if snapshot.state["other_padding"] else Feature.NONE
        super().__init__(snapshot.state["tmu"][number], snapshot.card.features ^ other_padding)
        self.number = number
        self.palette = snapshot.state["palette"][number]
        self.memory = snapshot.texture_memory[number % snapshot.card.texture_memories]


class ChipState:
    """A view of a snapshot: a change to either is a change to both."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.card = snapshot.card
        self.state = snapshot.state
        self.memory = snapshot.frame_memory
        self.fbi = RegisterFile(self.state["fbi"], self.card.features)
        self.tmus = [Tmu(snapshot, number) for number in range(self.card.tmus)]

    def count(self, counter: Register, pixels: int) -> None:
        counters, index = self.state["counters"], COUNTERS.index(counter)
        counters[index] = (int(counters[index]) + pixels) % 2**24


def reset_snapshot(card: CardSpec) -> Snapshot:
    state = np.zeros((), STATE)
    for register, word in _RESET_VALUES:
        state["fbi"][register.offset // 4] = word
    state["back"] = 1
    state["width"], state["height"] = 640, 480
    has_full_table = Feature.FULL_GAMMA_TABLE in card.features
    levels = range(256) if has_full_table else [*(widen(entry, 5) for entry in range(32)), 255]
    state["gamma"][: card.gamma_entries] = [0x010101 * level for level in levels]
    return Snapshot.over(card, state, np.zeros(memory_bytes(card), np.uint8))
