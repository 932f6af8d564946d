"""The device's answers to the questions of its library (cext/dropin/channel.h)."""

import struct
from contextlib import suppress

import numpy as np

from glide.api.stream import Reply
from glide.api.structures import structures
from glide.driver import Driver, utilities
from glide.dropin._channel import MAX_OUTPUT_BYTES, Channel, Topic
from hw import registers
from hw.chip import BufferName

_BUFFERS: tuple[BufferName, ...] = ("front", "back", "aux")

_MIPMAP_MEMBERS = [member.name for member in structures(2)["GrMipMapInfo"].members if not member.is_pointer]


class Answers:
    def __init__(self, channel: Channel, driver: Driver) -> None:
        self.last_reply = Reply()
        self._channel, self._driver = channel, driver
        self._pixels = np.asarray(channel.pixels)
        self._slots: dict[tuple[bool, bytes | None], int] = {}
        self._contents: dict[int, tuple[bool, bytes | None]] = {}
        self._snapshot = b""

    def give(self, topic: int, arguments: list[int], buffer: int, first_row: int, end_row: int) -> None:
        status = self._card_status()
        width, end_row = status["width"], min(end_row, status["height"])
        has_rows = topic != Topic.WRITE_LOCK or bool(status["stores_plain_pixels"])
        if has_rows and first_row < end_row:
            rows = self._pixels[buffer, first_row * width : end_row * width].reshape(-1, width)
            self._driver.chip.copy_rows(_BUFFERS[buffer], first_row, rows)
        self._channel.answer(*self._result_and_output(topic, arguments), has_rows, status)

    def _card_status(self) -> dict[str, int]:
        driver, chip, write_lock = self._driver, self._driver.chip, self._driver.write_lock
        width, height = chip.size if driver.is_open else (0, 0)
        return {
            "width": width,
            "height": height,
            "lfb_mode": chip.read(registers.LFB_MODE.offset),
            "fbz_mode": chip.read(registers.FBZ_MODE.offset),
            "has_read_lock": driver.read_lock is not None,
            "has_write_lock": write_lock is not None,
            "stores_plain_pixels": write_lock is not None and write_lock.stores_plain_pixels,
            "texture_bank_bytes": chip.card.texture_bank_bytes,
        }

    def _result_and_output(self, topic: int, arguments: list[int]) -> tuple[int, bytes]:
        card, subject = self._driver.chip.card, arguments[0] & 0xFFFFFFFF
        match topic:
            case Topic.RESULT | Topic.WRITE_LOCK:
                return _as_word_and_bytes(self.last_reply)
            case Topic.STATE_SLOT | Topic.LAYOUT_SLOT:
                return self._first_slot_like(subject, is_layout=topic == Topic.LAYOUT_SLOT), b""
            case Topic.TEXTURE:
                return 0, self._mipmap_record(subject)
            case Topic.SNAPSHOT:
                return self._part_of_snapshot(subject)
            case Topic.VERSION:
                return 0, card.driver.glide2_version.encode()
            case Topic.EXTENSIONS:
                return 0, "".join(f"{name}\0" for name in utilities.extension_calls(card)).encode()
            case Topic.MODES:
                return 0, np.array(utilities.query_resolutions(*arguments, card=card), "<i4").tobytes()
            case Topic.MODE_SIZE:
                with suppress(ValueError):
                    return 0, struct.pack("<2I", *utilities.resolution_size(subject))
        return 0, b""

    def _part_of_snapshot(self, start: int) -> tuple[int, bytes]:
        snapshot = self._snapshot if start else self._driver.snapshot()
        end = start + MAX_OUTPUT_BYTES
        self._snapshot = snapshot if end < len(snapshot) else b""
        return len(snapshot), snapshot[start:end]

    def _first_slot_like(self, slot: int, *, is_layout: bool) -> int:
        if slot in self._contents:
            del self._slots[self._contents.pop(slot)]
        content = is_layout, self._driver.saved(slot, layout=is_layout)
        first = self._slots.setdefault(content, slot)
        self._contents[first] = content
        return first

    def _mipmap_record(self, handle: int) -> bytes:
        """Returns a GrMipMapInfo without its pointer, whose size the device does not know."""
        record = self._driver.mipmap_info(handle)
        if record is None:
            return b""
        values = (record[name] for name in _MIPMAP_MEMBERS)
        return b"".join(struct.pack("<I", value & 0xFFFFFFFF) if isinstance(value, int) else value for value in values)


def _as_word_and_bytes(reply: Reply) -> tuple[int, bytes]:
    result, output = reply
    if isinstance(result, str):
        return 0, result.encode()
    if isinstance(result, float):
        result = int.from_bytes(struct.pack("<f", result), "little")
    return result or 0, output or b""
