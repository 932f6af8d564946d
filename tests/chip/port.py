"""The parts of cext/port.pxd that only a native driver reaches, through ctypes, and what they are defined to equal."""

import ctypes
from dataclasses import dataclass

import numpy as np

from hw import registers as reg
from hw.model.parameters import PARAMETERS
from hw.snapshot import SLOTS


def float_word(value):
    with np.errstate(over="ignore"):
        return 0x7FC00000 if np.isnan(value) else int(np.float32(value).view(np.uint32))


def slot_chip(slot):
    return reg.TO_TMU0 << int(slot[1]) if slot[1:] else reg.TO_FBI


@dataclass(frozen=True)
class Triangle:
    """Six coordinates in pixels, and the start, x step and y step of some slots."""

    vertices: tuple
    planes: dict

    def float_writes(self):
        for index, coordinate in enumerate(self.vertices):
            yield reg.VERTICES.offset + 4 * index + reg.FLOAT_TWIN, float_word(coordinate)
        for slot, plane in self.planes.items():
            for register, value in zip((reg.STARTS, reg.STEPS_X, reg.STEPS_Y), plane, strict=True):
                offset = register.offset + 4 * PARAMETERS.index(slot[0]) + reg.FLOAT_TWIN
                yield offset | slot_chip(slot), float_word(value)
        yield reg.FTRIANGLE_CMD.offset, 0

    def packet(self):
        # A slot that is not loaded holds something that would show.
        planes = [self.planes.get(slot, (77.0, 1.0, float("nan"))) for slot in SLOTS]
        floats = [plane[part] for part in range(3) for plane in planes] + list(self.vertices)
        slots = sum(1 << SLOTS.index(slot) for slot in self.planes)
        with np.errstate(over="ignore"):
            return np.array(floats, np.float32).tobytes() + np.array([slots, 0], np.uint32).tobytes()


_Run = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_uint32, ctypes.c_char_p, ctypes.c_ssize_t)


class _Port(ctypes.Structure):
    _fields_ = (
        ("tag", ctypes.c_uint32),
        ("write", ctypes.c_void_p),
        ("read", ctypes.c_void_p),
        ("triangle", ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)),
        ("write_words", _Run),
        ("write_halves", _Run),
        ("write_rows", ctypes.CFUNCTYPE(None, *_Run._argtypes_, ctypes.c_ssize_t)),
    )


_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class NativePort:
    def __init__(self, chip):
        self.card = chip
        self._address = _capsule_pointer(chip.port, b"hw.Port")
        self._port = _Port.from_address(self._address)

    def set_tag(self, tag):
        self._port.tag = tag

    def triangle(self, triangle):
        self._port.triangle(self._address, triangle.packet())

    def write_words(self, address, words):
        self.card.write_words(address, words)

    def write_halves(self, address, halves):
        self._port.write_halves(self._address, address, np.array(halves, np.uint16).tobytes(), len(halves))

    def write_rows(self, address, rows):
        self._port.write_rows(self._address, address, np.array(rows, np.uint32).tobytes(), len(rows[0]), len(rows))

    def read_words(self, address, count):
        return self.card.read_words(address, count).tolist()


class PlainPort:
    def __init__(self, model):
        self.card = model

    def triangle(self, triangle):
        for address, word in triangle.float_writes():
            self.card.write(address, word)

    def write_words(self, address, words):
        for index, word in enumerate(words):
            self.card.write(address + 4 * index, word)

    def write_halves(self, address, halves):
        for index, half in enumerate(halves):
            self.card.write16(address + 2 * index, half)

    def write_rows(self, address, rows):
        for index, words in enumerate(rows):
            self.write_words(address + 512 * index, words)

    def read_words(self, address, count):
        return [self.card.read(address + 4 * index) for index in range(count)]
