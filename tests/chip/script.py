"""A seeded list of things to do to a card, and the search for where a chip first parts from the model over one."""

import bisect
import copy
import functools
import random

import numpy as np
from chip.port import NativePort, PlainPort

from hw import CARDS, Chip, Feature
from hw import registers as reg
from hw.model import Model
from hw.model.memory import buffer_layout
from hw.model.state import ChipState
from hw.snapshot import SLOTS, STATE


@functools.cache
def noisy_memories(card):
    """A reset card with noise in its memories and tables. Some of the noise has few values, so that keys match."""
    generator, tmus = np.random.default_rng(0), card.tmus
    snapshot = Model(card=card).snapshot()
    for memory in snapshot.frame_memory, snapshot.texture_memory.view(np.uint16).reshape(-1):
        memory[:] = generator.integers(0, 2**16, len(memory), np.uint16)
        plain = memory.reshape(-1, 256)[::3]
        plain[:] = generator.choice(np.array([0, 0, 0xFFFF, 0x00FF, 0x8000], np.uint16), plain.shape)
    snapshot.state["palette"][:tmus, 1:] = generator.integers(0, 2**24, (tmus, 255))
    snapshot.state["tmu"][:tmus, reg.NCC_TABLE0.offset // 4 :][:, :24] = generator.integers(0, 2**31, (tmus, 24))
    snapshot.state["fbi"][reg.FOG_TABLE.offset // 4 :][:32] = generator.integers(0, 2**32, 32)
    return snapshot


def noisy_card(card):
    return noisy_memories(CARDS[card.name]).for_card(card)


class Script(random.Random):
    """The steps, and the source of the choices that make them. `area` is where drawing aims: x, y, width, height."""

    def __init__(self, name, card=CARDS["voodoo1"]):
        super().__init__(name)
        self.name, self.card = name, card
        self.is_wide = Feature.WIDE_SCREENS in card.features
        self.steps = []
        self.area = (0, 0, 64, 64)

    def do(self, action, *arguments):
        self.steps.append((action, arguments))

    def write(self, address, word):
        self.do("write", address, word & 0xFFFFFFFF)

    def set(self, register, to=0, **fields):
        self.write(register.offset | to, register.encode(**fields))

    def chance(self, probability):
        return self.random() < probability

    def word(self):
        return self.getrandbits(32)

    def scale(self, low, high):
        """From 2**low to 2**high, evenly over the exponents."""
        return 2 ** self.uniform(low, high)


def run(port, steps):
    """Returns what the steps read."""
    port.card.restore(noisy_card(port.card.card))
    read, saved = [], None
    for action, arguments in steps:
        if action == "save":
            saved = copy.deepcopy(port.card.snapshot())
        elif action == "restore":
            port.card.restore(saved)
        elif (result := getattr(port if hasattr(port, action) else port.card, action)(*arguments)) is not None:
            read.append(result)
    return read


def on_model(script, count=None):
    model = Model(card=script.card)
    return run(PlainPort(model), script.steps[:count]), model.snapshot()


def on_chip(script, threads, count=None):
    with Chip(card=script.card, threads=threads) as chip:
        return run(NativePort(chip), script.steps[:count]), chip.snapshot()


def _describe_word(snapshot, word):
    stride, distance, *_ = buffer_layout(ChipState(snapshot).fbi)
    if not (stride and distance):
        return f"word {word}"
    buffer = min(word // distance, 3)
    row, x = divmod(word - buffer * distance, stride)
    return f"buffer {buffer}, x {x}, row {row}"


def snapshot_difference(expected, actual):
    """None if the two are equal."""
    if not np.array_equal(expected.frame_memory, actual.frame_memory):
        words = np.flatnonzero(expected.frame_memory != actual.frame_memory)
        want, got = expected.frame_memory[words[0]], actual.frame_memory[words[0]]
        place = _describe_word(expected, words[0])
        return f"{len(words)} pixels differ, first at {place}: expected {want:#06x}, got {got:#06x}"
    if not np.array_equal(expected.texture_memory.view(np.uint64), actual.texture_memory.view(np.uint64)):
        tmu, byte = np.argwhere(expected.texture_memory != actual.texture_memory)[0]
        return f"the memory of TMU {tmu} differs, first at byte {byte:#x}"
    for name in STATE.names:
        want, got = np.atleast_1d(expected.state[name]), np.atleast_1d(actual.state[name])
        for index in np.argwhere(want != got).tolist():
            return f"{name}{index} differs: expected {want[*index]:#x}, got {got[*index]:#x}"
    return None


def difference(expected, actual):
    for want, got in zip(expected[0], actual[0], strict=True):
        if want != got:
            return f"a read differs: expected {want}, got {got}"
    return snapshot_difference(expected[1], actual[1])


def _describe_state(state):
    lines = [f"front {state['front']}, back {state['back']}, vertices in sixteenths {state['vertices'].tolist()}"]
    for index, slot in enumerate(SLOTS):
        lines.append(f"{slot}: " + ", ".join(f"{state[part][index]:#x}" for part in ("start", "step_x", "step_y")))
    for owner, words in ("", state["fbi"]), ("TMU 0 ", state["tmu"][0]), ("TMU 1 ", state["tmu"][1]):
        for register in reg.REGISTERS.values():
            if register.words == 1 and (word := int(words[register.offset // 4])):
                fields = " ".join(f"{name}={value}" for name, value in register.decode(word).items() if value)
                lines.append(f"{owner}{register.name} {word:#010x} {fields}")
    return "\n".join(lines)


def explain(script, threads):
    """Names the first step after which the chip and the model differ, the difference, and the state."""

    def difference_after(count):
        return difference(on_model(script, count), on_chip(script, threads, count))

    count = bisect.bisect(range(len(script.steps)), False, key=lambda count: difference_after(count) is not None)
    action, arguments = script.steps[max(count - 1, 0)]
    shown = ", ".join(f"{value:#x}" if isinstance(value, int) else f"{value!r:.200}" for value in arguments)
    return (
        f"{script.name} on {script.card} and {threads} threads, "
        f"after step {count} of {len(script.steps)}, {action}({shown}):\n"
        f"{difference_after(count) or 'the difference did not come again, so suspect a race'}\n"
        f"{_describe_state(on_model(script, count)[1].state)}"
    )
