"""Why the driver ignored calls, and what the user can do about it."""

import struct
from dataclasses import dataclass

from glide.api import stream
from glide.api.constants import Resolution, spell
from glide.api.events import Cause, Event
from glide.api.schema import BLOBS, SCALARS, WORD_COUNTS, Call, Kind, Role
from glide.api.table import calls, calls_by_opcode
from glide.driver._core import Core
from hw.cards import CARDS, CardSpec


@dataclass(frozen=True)
class Refusal:
    """One kind of ignored call. `index`, `call` and the values in `cause` are those of its first instance."""

    index: int
    call: Call
    count: int
    cause: str
    cure: str

    def __str__(self) -> str:
        return f"{self.cause}. {self.cure}"


def refusals_of(api: int, core: Core, card: CardSpec, start: int) -> list[Refusal]:
    found = core.refusals()
    has_refused_screen = any(calls_by_opcode(api)[each["opcode"]].role is Role.OPEN for each in found)
    refusals = []
    for each in found[start:]:
        call = calls_by_opcode(api)[each["opcode"]]
        cause = f"{call.name}: {name_argument(call, each['argument'], each['words'])}{each['reason']}"
        match each["cause"]:
            case Cause.CARD:
                cure = _other_card(call, each["words"], card)
            case Cause.NO_SCREEN if has_refused_screen:
                cure = "Nothing is drawn, because the screen was refused."
            case Cause.NO_SCREEN:
                cure = "The program must open a screen first. Calls before that, or after it closes, have no effect."
            case Cause.TRACE:
                cure = "Record the program again."
            case _:
                cure = "This is the program's mistake. If the picture looks right, it does no harm."
        refusals.append(Refusal(each["index"], call, each["count"], cause, cure))
    return refusals


def name_argument(call: Call, name: str | None, words: stream.Bytes) -> str:
    """The start of a sentence about an argument, with its value if that is a number among the record's `words`."""
    at = 0
    for param in call.params:
        if param.name == name and param.kind in SCALARS and at + 4 <= len(words):
            value = stream.decode_scalar(param, words[at : at + 4])
            shown = f"{value:g}" if param.kind is Kind.F32 else spell(param.enum, value) if param.enum else value
            return f"{name} = {shown} "
        at += 4 * WORD_COUNTS[param.kind]
    return f"{name} " if name else ""


def _other_card(call: Call, words: bytes, card: CardSpec) -> str:
    names = [name for name, row in CARDS.items() if _takes(row, call, words)]
    if card.name in names:
        variables = [each.name for each in card.driver.variables if set(each.settings) & _sizes_set(card)]
        return f"This card is a {card.title}, and a plain {card.name} takes the call: unset {' and '.join(variables)}."
    if not names:
        return "No card takes this call. Choose another screen or other options in the program."
    return f"Use {' or '.join(f'--card {name}' for name in names)}."


def _sizes_set(card: CardSpec) -> set[str]:
    return card.settings.keys() & {"tmus", "frame_mib", "texture_mib"}


def _takes(card: CardSpec, call: Call, words: bytes) -> bool:
    """Tries the call on a driver without a chip. Blobs are left empty, since the card is checked before them."""
    fixed, at = bytearray(words.ljust(4 * call.fixed_words, b"\0")[: 4 * call.fixed_words]), 0
    for param in call.params:
        at += 4 * WORD_COUNTS[param.kind]
        if param.kind in BLOBS:
            struct.pack_into("<I", fixed, at - 4, 0)
    assert call.opcode is not None
    table, core = calls(call.api), Core(call.api, card, None, False)
    opening = stream.encode(table["grSstWinOpen"], [0, Resolution.RESOLUTION_640x480, 0, 0, 0, 2, 1])
    records = stream.encode(table["grGlideInit"], []) + opening + stream.record(call.opcode, bytes(fixed))
    core.run(records, 0, 3, Event.NONE)
    return not any(each["cause"] == Cause.CARD for each in core.refusals())
