from collections.abc import Callable
from typing import Any

from glide.api.stream import Bytes
from hw import Chip
from hw.cards import CardSpec

def stored_structs() -> dict[str, tuple[int, list[tuple[str, str, int | None, int, float]]]]:
    """Each struct's size, and the stored name, type, array length, offset and default of each of its members."""

class Core:
    index: int
    opcode: int
    events: int
    triangles: int
    screen: dict[str, Any]
    layout: dict[str, Any]
    stores_plain_pixels: bool
    texture_memory: tuple[int, bool]
    last_texture_span: tuple[int, int, int] | None
    slots: dict[tuple[int, int], bytes]
    def __init__(self, api: int, card: CardSpec, chip: Chip | None, strict: bool) -> None: ...
    def run(self, records: Bytes, start: int, limit: int, stop_at: int) -> tuple[int, int, int]: ...
    def status(self) -> tuple[str | None, str | None, bool, int, int]: ...
    def reply(self) -> tuple[int, bytes]: ...
    def mipmap(self, handle: int) -> dict[str, Any] | None: ...
    def save(self) -> bytes: ...
    def load(self, memory: bytes) -> None: ...

class ScrubberCore:
    def follow(self, cores: list[Core]) -> None: ...
    def scrub(self, records: Bytes, scrub_snapshot: Callable[[int, int], bytes]) -> list[bytes]: ...
