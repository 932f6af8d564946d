"""Makes a trace safe for a core with one TMU that ignores the chip field of register addresses, as SpinalVoodoo does.

Such a core takes a write that is meant for TMU 1 as its own. So TMU 0's value is written again before the next
triangle or download. On a card that heeds the field, the extra write changes nothing.
"""

import numpy as np
from numpy.typing import NDArray

from hw import ACCESS, AccessKind
from hw import registers as reg
from hw.accesses import Accesses, Mask, downloads, triangles

_CHIP_FIELD = 0xF * reg.TO_FBI
_TMU_OFFSETS = range(reg.TEXTURE_MODE.offset, reg.NCC_TABLE1.offset + 4 * reg.NCC_TABLE1.words, 4)
_PALETTE_OFFSETS = range(reg.NCC_TABLE0.offset + 16, reg.NCC_TABLE1.offset, 4)

# A register's offset and 0, or the offset and the top byte of a write that loads one palette entry.
_Slot = tuple[int, int]


def _is_register(accesses: Accesses) -> Mask:
    found: Mask = (accesses["kind"] == AccessKind.WRITE) & (accesses["address"] < reg.LFB_SPACE)
    return found


def _restore_parameters(accesses: Accesses) -> Accesses:
    """Where TMU 1's is the last write to one of a triangle's parameters, repeat that triangle's write before it.

    An earlier triangle's write cannot be repeated, because sub-pixel correction may have changed its value since.
    """
    address, is_register = accesses["address"], _is_register(accesses)
    offset = address & 0x3FC & ~np.uint32(reg.FLOAT_TWIN)
    is_parameter = is_register & (offset >= reg.STARTS.offset) & (offset < reg.TRIANGLE_CMD.offset)
    is_for_tmu1 = is_parameter & (address & _CHIP_FIELD == reg.TO_TMU1)
    # In the alternate map, which no driver here uses, an offset stands for another parameter.
    if not is_for_tmu1.any() or (address[is_register] & reg.ALTERNATE_MAP).any():
        return accesses
    keys = np.cumsum(triangles(accesses)) * reg.FLOAT_TWIN + offset

    def last_writes(mask: Mask) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        places = np.flatnonzero(mask)[::-1]
        found, first = np.unique(keys[places], return_index=True)
        return found, places[first]

    (tmu1_keys, tmu1_places), (own_keys, own_places) = map(last_writes, (is_for_tmu1, is_parameter & ~is_for_tmu1))
    _, in_tmu1, in_own = np.intersect1d(tmu1_keys, own_keys, assume_unique=True, return_indices=True)
    tmu1, own = tmu1_places[in_tmu1], own_places[in_own]
    is_overwritten = (own < tmu1) & (accesses["value"][own] != accesses["value"][tmu1])
    repeats = accesses[own[is_overwritten]]
    is_broadcast = repeats["address"] & _CHIP_FIELD == 0
    repeats["address"][is_broadcast] |= reg.TO_FBI | reg.TO_TMU0
    repeats["address"] &= ~np.uint32(reg.TO_TMU1)
    return np.insert(accesses, tmu1[is_overwritten] + 1, repeats)


class Tmu0Restorer:
    def __init__(self) -> None:
        self._values: dict[_Slot, int] = {}  # What TMU 0 holds.
        self._overwritten: set[_Slot] = set()  # Where a core that ignores the chip field holds something else.

    def apply(self, accesses: Accesses) -> Accesses:
        """The next accesses of the trace, with the extra writes among them."""
        return self._restore_registers(_restore_parameters(accesses))

    def _restore_registers(self, accesses: Accesses) -> Accesses:
        address = accesses["address"]
        is_tmu_register = (
            _is_register(accesses) & (address & 0x3FC >= _TMU_OFFSETS.start) & (address & 0x3FC < _TMU_OFFSETS.stop)
        )
        uses_tmu0 = triangles(accesses) | downloads(accesses) & (address >> 21 & 3 == 0)
        events = np.flatnonzero(is_tmu_register | uses_tmu0)
        # Of several uses with no register write between them, only the first can need anything.
        events = events[is_tmu_register[events] | np.append(True, is_tmu_register[events])[:-1]]

        places, extra = [], []
        for place, is_write, target, value in zip(
            *(part.tolist() for part in (events, is_tmu_register[events], address[events], accesses["value"][events])),
            strict=True,
        ):
            if is_write:
                self._note_write(target, value)
                continue
            for slot in sorted(self._overwritten):
                places.append(place)
                extra.append((AccessKind.WRITE, slot[0] | reg.TO_TMU0, self._value(slot), 0))
            self._overwritten.clear()
        return np.insert(accesses, places, np.array(extra, ACCESS)) if places else accesses

    def _note_write(self, address: int, value: int) -> None:
        slot = offset, _ = address & 0x3FC, 0
        if offset in _PALETTE_OFFSETS and value >> 31:
            slot = _PALETTE_OFFSETS.start + (offset - _PALETTE_OFFSETS.start) % 8, value >> 24
        if address & reg.TO_TMU0 or not address & _CHIP_FIELD:
            self._values[slot] = value
        if value == self._value(slot):
            self._overwritten.discard(slot)
        else:
            self._overwritten.add(slot)

    def _value(self, slot: _Slot) -> int:
        return self._values.get(slot, slot[1] << 24)  # Registers and palette entries start at zero.
