"""The questions that a library asks its device (cext/dropin/channel.h)."""

import struct

import numpy as np

from glide.api.stream import Reply
from glide.driver import Driver
from glide.dropin._channel import Channel, Topic
from hw import registers
from hw.chip import BufferName

_BUFFERS: tuple[BufferName, ...] = ("front", "back", "aux")

# GrMipMapInfo in order, without its pointer and its table.
_MIPMAP_WORDS = (
    "sst", "valid", "width", "height", "aspect_ratio", "format", "mipmap_mode", "magfilter_mode", "minfilter_mode",
    "s_clamp_mode", "t_clamp_mode", "tLOD", "tTextureMode", "lod_bias", "lod_min", "lod_max", "tmu", "odd_even_mask",
    "tmu_base_address", "trilinear",
)  # fmt: skip


class Answers:
    def __init__(self, channel: Channel, driver: Driver) -> None:
        self.last_reply = Reply()
        self._channel, self._driver = channel, driver
        self._pixels = np.asarray(channel.pixels)
        self._slots: dict[tuple[bool, bytes | None], int] = {}
        self._contents: dict[int, tuple[bool, bytes | None]] = {}

    def give(self, topic: int, subject: int, buffer: int, first_row: int, end_row: int) -> None:
        driver, chip = self._driver, self._driver.chip
        width, height = chip.size if driver.is_open else (0, 0)
        if first_row < min(end_row, height):
            chip.copy_rows(_BUFFERS[buffer], first_row, self._pixels[buffer, first_row : min(end_row, height), :width])
        modes = chip.read(registers.LFB_MODE.offset), chip.read(registers.FBZ_MODE.offset)
        locks = driver.read_lock is not None, driver.write_lock is not None
        self._channel.answer(*self._about(topic, subject), (width, height, *modes, *locks))

    def _about(self, topic: int, subject: int) -> tuple[int, bytes]:
        match topic:
            case Topic.RESULT:
                return _as_word_and_bytes(self.last_reply)
            case Topic.STATE_SLOT | Topic.LAYOUT_SLOT:
                return self._first_slot_like(subject, is_layout=topic == Topic.LAYOUT_SLOT), b""
            case Topic.TEXTURE:
                return 0, self._mipmap_record(subject)
            case Topic.SNAPSHOT:
                return 0, self._driver.snapshot()
        return 0, b""

    def _first_slot_like(self, slot: int, *, is_layout: bool) -> int:
        if slot in self._contents:
            del self._slots[self._contents.pop(slot)]
        content = is_layout, self._driver.saved(slot, layout=is_layout)
        first = self._slots.setdefault(content, slot)
        self._contents[first] = content
        return first

    def _mipmap_record(self, handle: int) -> bytes:
        record = self._driver.mipmap_info(handle)
        if record is None:
            return b""
        return np.array([record[name] for name in _MIPMAP_WORDS]).astype("<u4").tobytes() + bytes(record["ncc_table"])


def _as_word_and_bytes(reply: Reply) -> tuple[int, bytes]:
    result, output = reply
    if isinstance(result, str):
        return 0, result.encode()
    if isinstance(result, float):
        result = int.from_bytes(struct.pack("<f", result), "little")
    return result or 0, output or b""
