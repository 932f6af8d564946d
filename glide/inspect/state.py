"""The drawing state in Glide's terms, with the call that set each value."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache

from glide.api import constants as gr
from glide.api.stream import StreamError
from glide.api.table import calls, calls_by_opcode
from glide.inspect.calls import describe_call
from glide.inspect.state_items import FBI_ITEMS, TMU_ITEMS, StateItem, checksum
from glide.traces import LoggedCall
from glide.traces.player import VertexLayout
from glide.traces.setters import LastCall
from glide.traces.trace import decode_call
from hw import registers as reg
from hw.model.state import ChipState

_SETS_EVERYTHING = "grSstWinOpen grSstOpen grGlideSetState snapshot"
_GAMMA_CALLS = "grGammaCorrectionValue guGammaCorrectionRGB grLoadGammaTable grSstWinOpen grSstOpen snapshot"
_LAYOUT_CALLS = "grVertexLayout grGlideSetVertexLayout grGlideSetState snapshot"


@dataclass(frozen=True)
class TraceCall:
    """A call of a trace, numbered from 0, or a register trace's record, which is numbered from 1 and has no `name`."""

    index: int
    line: int | None
    name: str | None
    text: str

    @property
    def place(self) -> str:
        return place_of(self.index, self.line, is_call=self.name is not None)


@dataclass(frozen=True)
class Setter(TraceCall):
    """The call that set a value."""

    frame: int


@dataclass(frozen=True)
class StateValue:
    """`set_by` is the last call that gave the value, even if it changed nothing. It now bears on the `stages`."""

    group: str
    name: str
    value: str
    set_by: Setter | None
    stages: tuple[str, ...] = field(default=(), repr=False)

    @property
    def title(self) -> str:
        """A name that no other value has."""
        return f"{self.group} {self.name}" if self.group.startswith("TMU") else self.name

    def describe_setter(self, frame: int) -> str:
        """Text such as "set by grFogMode at call 12". It names the call's frame if that is not `frame`."""
        if not (setter := self.set_by):
            return "never set"
        earlier = "" if setter.frame == frame else f" in frame {setter.frame}"
        return f"set by {setter.name or setter.text} at {setter.place}{earlier}"


def place_of(index: int, line: int | None, *, is_call: bool) -> str:
    """Text such as "call 12, line 14" or "record 12"."""
    return f"call {index}" + (f", line {line}" if line else "") if is_call else f"record {index}"


class StateReader:
    """Joins values to their setters. `api` is None for a register trace, whose values are given in Glide 2's terms."""

    def __init__(self, api: int | None, last_calls: Iterable[LastCall]) -> None:
        self._api, self._last = api, {(call.code, call.unit): call for call in last_calls}

    def chip_values(self, chip: ChipState) -> Iterator[StateValue]:
        for tmu in None, *chip.tmus:
            for item in TMU_ITEMS if tmu else FBI_ITEMS:
                if item.feature in chip.card.features:
                    number = tmu.number if tmu else None
                    group, prefix = (f"TMU {number}", f"tmu{number} ") if tmu else (item.group, "")
                    names = item.stages.split(",") if item.has_effect(tmu or chip.fbi) else []
                    stages = tuple(prefix + stage for stage in names)
                    value = item.read(tmu or chip.fbi, self._api or 2)
                    yield StateValue(group, item.name, value, self._setter(item, number), stages)
        gamma = self._last_call(_GAMMA_CALLS) if self._api else self._last_write([reg.CLUT_DATA], 0)
        yield StateValue("Display", "gamma table", checksum(chip.state["gamma"]), gamma)

    def driver_values(self, cull_mode: int, layout: VertexLayout) -> Iterator[StateValue]:
        """The state that never reaches the chip."""
        culling = self._last_call(f"grCullMode {_SETS_EVERYTHING}")
        yield StateValue("Geometry", "cull mode", gr.spell(gr.CullMode, cull_mode), culling, ("coverage",))
        if self._api == 3:
            text = ", ".join(f"{gr.spell(gr.VertexParameter, name)} at {offset}" for name, offset in layout.items())
            yield StateValue(
                "Geometry", "vertex layout", text or "empty", self._last_call(_LAYOUT_CALLS), ("coverage",)
            )

    def _setter(self, item: StateItem, tmu: int | None) -> Setter | None:
        if self._api:
            return self._last_call(f"{item.calls} {_SETS_EVERYTHING}", tmu or 0)
        return self._last_write(item.registers, 0 if tmu is None else 1 + tmu)

    def _last_write(self, registers: Iterable[reg.Register], unit: int) -> Setter | None:
        writes = [
            Setter(write.number, None, None, register.name, write.frame)
            for register in registers
            for word in range(register.words)
            if (write := self._last.get((register.offset + 4 * word, unit)))
        ]
        return max(writes, key=lambda write: write.index, default=None)

    def _last_call(self, names: str, tmu: int = 0) -> Setter | None:
        api = self._api or 2
        found = [self._last[key] for key in _keys(api, names, tmu) if key in self._last]
        if not found:
            return None
        last = max(found, key=lambda call: call.number)
        name = calls_by_opcode(api)[last.code].name
        return Setter(last.number, last.line, name, _describe(api, last.record) or name, last.frame)


@cache
def _keys(api: int, names: str, tmu: int) -> list[tuple[int, int]]:
    """The opcode and the unit of each of those calls that this version of Glide has."""
    known = (calls(api)[name] for name in names.split() if name in calls(api))
    return [(call.opcode or 0, tmu if call.params and call.params[0].names_tmu else 0) for call in known]


@lru_cache(maxsize=1024)
def _describe(api: int, record: bytes) -> str | None:
    with suppress(StreamError, ValueError):  # A long call is not kept, and a key frame may hold any bytes.
        return describe_call(LoggedCall(0, None, *decode_call(api, record), record))
    return None
