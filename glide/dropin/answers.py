"""The device's answers to the questions of its library (cext/dropin/channel.h)."""

import re
import struct
from contextlib import suppress

import numpy as np

from glide.api.stream import Reply
from glide.api.structures import structures
from glide.driver import Driver, LfbStatus, utilities
from glide.dropin._channel import MAX_OUTPUT_BYTES, Channel, Topic, Use
from hw.chip import BufferName

_BUFFERS: tuple[BufferName, ...] = ("front", "back", "aux")
_STRIPS = 64
_FOR_LOADS, _FOR_STORES = int(Use.FOR_LOADS), int(Use.FOR_STORES)
_RUN_OF_ONES = re.compile("1+")

_MIPMAP_MEMBERS = [member.name for member in structures(2)["GrMipMapInfo"].members if not member.is_pointer]


class Answers:
    def __init__(self, channel: Channel, driver: Driver) -> None:
        self.last_reply = Reply()
        self._channel, self._driver = channel, driver
        self._pixels = np.asarray(channel.pixels)
        self._slots: dict[tuple[bool, bytes | None], int] = {}
        self._contents: dict[int, tuple[bool, bytes | None]] = {}
        self._snapshot = b""
        self._stale_strips = [0] * len(_BUFFERS)  # These parts of the channel's pixels are out of date.

    def give(self, topic: int, arguments: list[int], uses: int) -> None:
        status, new_strips = self._driver.lfb_status, [0] * len(_BUFFERS)
        if uses & _FOR_STORES and status.stores_plain_pixels:
            new_strips[status.store_buffer] = self._update_pixels(status.store_buffer, status)
        if uses & _FOR_LOADS:
            new_strips[status.load_buffer] |= self._update_pixels(status.load_buffer, status)
        result, output = self._result_and_output(topic, arguments)
        self._channel.answer(result, output, new_strips, (*status, self._driver.chip.card.texture_bank_bytes))

    def _update_pixels(self, buffer: int, status: LfbStatus) -> int:
        """Returns the strips that were copied."""
        width, height = status.width, status.height
        if not height:
            return 0
        changed = self._driver.take_changed_strips()
        self._stale_strips = stale = [strips | changed for strips in self._stale_strips]
        copied, stale[buffer] = stale[buffer], 0
        pixels, rows = self._pixels[buffer, : height * width].reshape(height, width), -(-height // _STRIPS)
        for run in _RUN_OF_ONES.finditer(f"{copied:b}"[::-1]):
            first, end = run.span()
            self._driver.chip.copy_rows(_BUFFERS[buffer], first * rows, pixels[first * rows : end * rows])
        return copied

    def _result_and_output(self, topic: int, arguments: list[int]) -> tuple[int, bytes]:
        card, subject = self._driver.chip.card, arguments[0] & 0xFFFFFFFF
        match topic:
            case Topic.RESULT:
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
