"""Any accesses leave the chip whole, and where it is cheap to tell, just as they leave the plain model.

An input is a byte for the card and the mip rule, and then the steps of a tests/chip script.
"""

import functools
import io
import struct
import time
import zlib
from contextlib import suppress

import numpy as np
from chip import script as scripts
from chip.port import NativePort, Triangle
from chip.suites import CARDS_AND_RULES, SUITES, card_for, make_script

from hw import Chip
from hw import registers as reg
from hw.snapshot import SLOTS, STATE, Snapshot, memory_bytes

# Each step's numbers. A run's items or a triangle's planes follow them.
STEPS = {
    "write": "II",
    "write16": "IH",
    "read": "I",
    "write_words": "IH",
    "write_halves": "IH",
    "read_words": "IB",
    "triangle": "6fH",
    "set_init_enable": "I",
    "reset": "",
    "save": "",
    "restore": "",
    "damage": "HI",
}
ACTIONS = list(STEPS)
ITEMS = {"write_words": "I", "write_halves": "H"}
MOST_SNAPSHOTS = 2
CHEAP_SECONDS = 0.1
STATE_BYTES = sum(STATE[name].itemsize for name in STATE.names)


def encode_step(action, arguments):
    tail = b""
    if action in ITEMS:
        address, items = arguments
        arguments, tail = (address, len(items)), np.array(items, ITEMS[action]).tobytes()
    elif action == "triangle":
        packet = arguments[0].packet()
        numbers, (slots, _) = np.frombuffer(packet[:-8], "<f4"), struct.unpack("<2I", packet[-8:])
        planes = numbers[:-6].reshape(3, -1).T[[bool(slots >> n & 1) for n in range(len(SLOTS))]]
        arguments, tail = (*numbers[-6:], slots), planes.tobytes()
    elif action == "read_words":
        arguments = arguments[0], min(arguments[1], 255)
    return struct.pack(f"<B{STEPS[action]}", ACTIONS.index(action), *arguments) + tail


def decode(data):
    file, steps = io.BytesIO(data[1:]), []

    def take(form):
        return struct.unpack(f"<{form}", file.read(struct.calcsize(f"<{form}")))

    with suppress(struct.error):
        while True:
            action = ACTIONS[take("B")[0] % len(ACTIONS)]
            arguments = take(STEPS[action])
            if action in ITEMS:
                arguments = arguments[0], take(f"{arguments[1] % 1024}{ITEMS[action]}")
            elif action == "triangle":
                planes = {slot: take("3f") for n, slot in enumerate(SLOTS) if arguments[6] >> n & 1}
                arguments = (Triangle(arguments[:6], planes),)
            steps.append((action, arguments))
    return steps


def with_few_snapshots(steps):
    snapshots, has_saved = 0, False
    for action, arguments in steps:
        if action in ("save", "restore", "damage", "reset"):
            snapshots += 1
            if snapshots > MOST_SNAPSHOTS or (action == "restore" and not has_saved):
                continue
            has_saved |= action == "save"
        yield action, arguments


class DamagingPort(NativePort):
    def __init__(self, chip):
        super().__init__(chip)
        self.file = bytearray(scripts.noisy_card(chip.card).to_bytes())
        self.state_start = len(self.file) - memory_bytes(chip.card) - STATE_BYTES

    def damage(self, word, value):
        """Take on a snapshot in which one word is as a hostile file would have it."""
        self.file[self.state_start : self.state_start + STATE_BYTES] = self.card.state.tobytes()[:STATE_BYTES]
        struct.pack_into("<I", self.file, self.state_start + 4 * word % STATE_BYTES, value)
        with suppress(ValueError):
            self.card.restore(Snapshot.from_bytes(self.file))


@functools.cache
def port_with(card):
    return DamagingPort(Chip(card=card, threads=1))


def play(data):
    script = scripts.Script("the input", CARDS_AND_RULES[sum(data[:1]) % len(CARDS_AND_RULES)])
    script.steps = list(with_few_snapshots(decode(data)))
    port, start = port_with(script.card), time.process_time()
    read = scripts.run(port, script.steps)
    port.card.frame()
    is_cheap = time.process_time() - start < CHEAP_SECONDS
    if is_cheap and zlib.crc32(data) % 32 == 0 and all(action != "damage" for action, _ in script.steps):
        expected = scripts.on_model(script)
        assert not scripts.difference(expected, (read, port.card.snapshot())), scripts.explain(script, 1)
        assert not scripts.difference(expected, scripts.on_chip(script, 3)), scripts.explain(script, 3)


def encode(steps):
    return b"".join(encode_step(*step) for step in steps)


def seeds():
    for suite in SUITES:
        for seed in range(4):
            script = make_script(suite, seed, card_for(suite, seed))
            yield bytes([CARDS_AND_RULES.index(script.card)]) + encode(script.steps)[:3000]


def mutate(data, choices):
    """Drop some steps, flip a bit of a write, or add a step."""
    steps = decode(data)
    at = choices.randrange(len(steps) + 1)
    writes = [n for n, (action, _) in enumerate(steps) if action == "write"]
    word = choices.getrandbits(choices.choice([2, 10, 32]))
    match choices.randrange(10):
        case 0 | 1:
            del steps[at : at + choices.randrange(1, 60)]
        case 2 | 3 | 4 | 5 if writes:
            for n in choices.choices(writes, k=4):
                address, value = steps[n][1]
                steps[n] = "write", (address, value ^ 1 << choices.randrange(32))
        case 6:
            steps.insert(at, ("damage", (choices.getrandbits(16), word)))
        case _:
            steps.insert(at, ("write", (choices.choice(list(reg.REGISTERS.values())).offset, word)))
    return data[:1] + encode(steps)
