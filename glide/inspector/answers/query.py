"""The parameters of a question. None of them names a file."""

from typing import Annotated, Any, Literal

import msgspec

from glide.inspector.inspection import Letter

Json = dict[str, Any]
Number = Annotated[int, msgspec.Meta(ge=0, lt=1 << 53)]


class Query(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """`frame` is A's number for it. `call` is an index on `side`, and None stands for the end of the frame."""

    side: Letter = "a"
    frame: Number = 0
    call: Number | None = None
    buffer: Literal["display", "color", "aux", "overdraw"] = "display"
    dim: bool = False
    x: Number = 0
    y: Number = 0
    text: str = ""
    first: Number = 0
    count: Annotated[int, msgspec.Meta(ge=0, le=1000)] = 0
    costs_seen: Number = 0
    differences_seen: Number = 0
