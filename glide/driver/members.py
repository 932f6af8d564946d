"""The driver's lasting state as arrays that are named for their members, which is how a snapshot stores it.

A name is a path such as `state.tmus.mask`. Its array has an axis for each C array on that path. The members of the
saved states start with `saved_states.`, and have a first axis that runs over the slots, whose numbers are in
`saved_states` itself. The same holds for `saved_layouts`.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.api.records import MAX_SLOTS, PACKED_NCC_START
from glide.api.table import deferred_calls
from glide.driver._core import Core, stored_structs

Members = dict[str, NDArray[Any]]

# The name and the struct of each kind of slot, in the order of the driver's numbers for them.
SLOT_KINDS = (("saved_states", "State"), ("saved_layouts", "Layout"))

_STRUCTS = stored_structs()


class DriverMemory(NamedTuple):
    """The state in the layout of this build."""

    stored: bytes
    slots: dict[tuple[int, int], bytes]

    def load_into(self, core: Core) -> None:
        core.load(self.stored)
        core.slots.clear()
        core.slots.update(self.slots)


class _Place(NamedTuple):
    name: str
    dtype: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    default: float


def setting_names() -> list[str]:
    """The calls that the settings, and the bits of `pending`, stand for in this build."""
    return [call.name for call in deferred_calls()]


def members_of(memory: DriverMemory) -> Members:
    members = {place.name: view[0] for place, view in _views("Glide", memory.stored, 1)}
    for kind, (prefix, struct) in enumerate(SLOT_KINDS):
        numbers = sorted(number for key, number in memory.slots if key == kind)
        if numbers:
            saved = b"".join(memory.slots[kind, number] for number in numbers)
            members[prefix] = np.array(numbers, "<u4")
            members |= {f"{prefix}.{place.name}": view for place, view in _views(struct, saved, len(numbers))}
    return members


def scrubbed(members: Members) -> Members:
    """Without the program's bytes that no card has read. A strip's kept vertices are recorded later, if it goes on."""
    tables = members["manager.mipmaps.ncc_table"].copy()
    tables[:, :PACKED_NCC_START] = 0
    vertices = np.zeros_like(members["strip.vertices.words"])
    return members | {"manager.mipmaps.ncc_table": tables, "strip.vertices.words": vertices}


def memory_of(members: Members, settings: Sequence[str]) -> DriverMemory:
    """A missing member gets its default. Raises ValueError for one that does not fit, or that this driver lacks."""
    rest = _with_present_settings(members, settings)
    numbers = [rest.pop(prefix, np.empty(0, "<u4")) for prefix, _ in SLOT_KINDS]
    if any(each.ndim != 1 or each.dtype != "<u4" for each in numbers) or sum(map(len, numbers)) > MAX_SLOTS:
        raise ValueError("its saved states are damaged")
    slots: dict[tuple[int, int], bytes] = {}
    for kind, (prefix, struct) in enumerate(SLOT_KINDS):
        saved, size = _filled(struct, rest, f"{prefix}.", len(numbers[kind])), _STRUCTS[struct][0]
        slots |= {
            (kind, number): saved[at * size : (at + 1) * size] for at, number in enumerate(numbers[kind].tolist())
        }
    rest = {name: value[np.newaxis] for name, value in rest.items()}
    stored = _filled("Glide", rest, "", 1)
    if rest:
        raise ValueError(f"it has the member {next(iter(rest))!r:.60}, which this version of the driver lacks")
    return DriverMemory(stored, slots)


def _with_present_settings(members: Members, stored: Sequence[str]) -> Members:
    """Move each deferred setting from the place that it had when it was stored to the one that it has now."""
    present = setting_names()
    if unknown := [name for name in stored if name not in present]:
        raise ValueError(f"it has a setting for {unknown[0]!r:.60}, which this version of the driver lacks")
    places, moved = [present.index(name) for name in stored], dict(members)
    for name in members.keys() & {"state.settings.words", "saved_states.settings.words"}:
        old = members[name]
        if old.ndim < 2 or old.shape[-2] != len(places) or not old.size:
            raise ValueError(f"its member {name} does not have one row for each setting")
        moved[name] = np.zeros((*old.shape[:-2], len(present), old.shape[-1]), old.dtype)
        moved[name][..., places, :] = old
    if (pending := members.get("pending")) is not None and pending.ndim == 0 and pending.dtype.kind == "u":
        moved["pending"] = np.array(sum({(int(pending) >> old & 1) << new for old, new in enumerate(places)}), "<u8")
    return moved


def _filled(struct: str, members: Members, prefix: str, count: int) -> bytes:
    """Make `count` structs, and remove their members from `members`. A stored array may be shorter than its place."""
    memory = bytearray(count * _STRUCTS[struct][0])
    for place, view in _views(struct, memory, count) if count else ():
        if place.default:
            view[...] = place.default
        if (value := members.pop(prefix + place.name, None)) is None:
            continue
        fits = value.ndim == view.ndim and len(value) == count and all(np.less_equal(value.shape, view.shape))
        if not fits or value.dtype.kind != view.dtype.kind or value.itemsize > view.itemsize:
            raise ValueError(f"its member {prefix}{place.name} has a type or a size that this driver cannot hold")
        view[tuple(map(slice, value.shape))] = value
    return bytes(memory)


def _views(struct: str, memory: bytes | bytearray, count: int) -> Iterator[tuple[_Place, NDArray[Any]]]:
    for place in _places(struct):
        shape, strides = (count, *place.shape), (_STRUCTS[struct][0], *place.strides)
        yield place, np.ndarray(shape, place.dtype, memory, place.offset, strides)


@cache
def _places(struct: str) -> list[_Place]:
    """Where each number, or array of numbers, lies in a struct and in the structs that it contains."""
    found = []
    for name, kind, length, offset, default in _STRUCTS[struct][1]:
        size = _STRUCTS[kind][0] if kind in _STRUCTS else np.dtype(kind).itemsize
        shape, strides = ((), ()) if length is None else ((length,), (size,))
        if kind not in _STRUCTS:
            found.append(_Place(name, kind, offset, shape, strides, default))
            continue
        for inner in _places(kind):
            moved = inner._replace(name=f"{name}.{inner.name}", offset=offset + inner.offset)
            found.append(moved._replace(shape=shape + inner.shape, strides=strides + inner.strides))
    return found
