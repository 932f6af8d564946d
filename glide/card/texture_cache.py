"""Keeping textures and their tables on the TMUs."""

from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from glide.api.constants import LevelMask, NccTable
from glide.api.schema import Call, Role
from glide.card.calls.arguments import encoders
from glide.card.calls.session import Session
from glide.card.calls.structures import GrTexInfo, GrTexInfo3
from glide.card.textures.memory import TextureMemory
from glide.card.textures.texture import Table, Texture
from glide.driver import Driver
from glide.errors import UsageError
from hw.cards import CardSpec, DriverRule

# Even a small texture takes this much, which limits how many there are to keep track of.
_SMALLEST_BLOCK = 256
_BOTH = int(LevelMask.BOTH)


class TextureCache:
    """Knows what is in the TMUs, so that a texture or a table is downloaded only when it is not there.

    It hears of the program's own calls through `notice`. Its callers hold the chip's lock.
    """

    def __init__(self, api: int, card: CardSpec) -> None:
        self.shares_palette = api == 2 and DriverRule.SHARED_PALETTE in card.driver.rules
        """Whether a palette that is loaded into one TMU reaches all of them."""
        self._api, self._card = api, card
        self._layout: tuple[int, bool] | None = None
        self._memories: list[TextureMemory] = []
        self._shapes: WeakKeyDictionary[Texture, GrTexInfo | GrTexInfo3] = WeakKeyDictionary()
        # For each texture and TMU, where its block began when it was last bound, and the call that bound it.
        self._sources: WeakKeyDictionary[Texture, dict[int, tuple[int | None, bytes]]] = WeakKeyDictionary()
        self._tables: dict[tuple[int, bool], Table] = {}  # The key is a TMU, and whether the table is its NCC table.
        self._alpha_palette_is_latest: bool | None = None

    def bind(self, session: Session, texture: Texture, tmu: int, levels: int, table: Table | None) -> None:
        memory = self._memory_of(session.driver, tmu)
        try:
            address = self._make_resident(session, memory, texture, tmu, levels)
            if table:
                self._load_table(session, tmu, table)
        except BaseException:  # After an error or Ctrl-C it is not known what arrived.
            memory.evict_all()
            self.forget_tables()
            raise
        if texture.ncc:
            session.call("grTexNCCTable", *([tmu] if self._api == 2 else []), NccTable.NCC0)
        source = encoders(self._api)["grTexSource"].encode((tmu, address, levels, self._shapes[texture]))
        session.send(source)
        if self._api == 2 and levels == LevelMask.BOTH and table is texture.typed_table and not texture.ncc:
            self._sources.setdefault(texture, {})[tmu] = memory.find((texture, levels)), source

    def records_to_bind(self, texture: Texture, tmu: int) -> bytes | None:
        """The calls that bind a texture again where it still is, which the caller must make, or else None."""
        known = self._sources.get(texture)
        if known is None or tmu not in known:
            return None
        start, source = known[tmu]
        if self._memories[tmu].find((texture, _BOTH)) != start:
            return None
        table, key = texture.typed_table, (0 if self.shares_palette else tmu, False)
        if table is None or self._tables.get(key) == table:
            return source
        self._tables[key], self._alpha_palette_is_latest = table, False
        return _table_record(tmu, table) + source

    def notice(self, call: Call, driver: Driver) -> None:
        """Take account of a call that the program made itself."""
        if call.role is Role.OPEN:
            self.clear()
        if call.loads_table:
            self.forget_tables()
        if span := driver.last_texture_span:
            tmu, start, end = span
            self._memory_of(driver, tmu).reserve(start, end)

    def clear(self) -> None:
        """Forget everything, and keep no texture alive."""
        self._layout, self._memories = None, []
        self._sources.clear()
        self.forget_tables()

    def _memory_of(self, driver: Driver, tmu: int) -> TextureMemory:
        """Everything is forgotten when a screen is opened, or when the TMUs begin or cease to share their memory."""
        if (layout := driver.texture_memory) != self._layout:
            size, is_shared = layout
            shape = size, self._card.texture_bank_bytes, self._card.driver.texture_alignment
            memories = [TextureMemory(*shape) for _ in range(self._card.tmus)]
            self._memories, self._layout = memories[:1] * len(memories) if is_shared else memories, layout
        return self._memories[tmu]

    def _make_resident(self, session: Session, memory: TextureMemory, texture: Texture, tmu: int, levels: int) -> int:
        # Base addresses are rounded down, which puts a lone one-byte texel below the address that it was given.
        margin = self._card.driver.texture_alignment if texture.texels[0].nbytes == 1 else 0
        start = memory.find((texture, levels))
        if start is None:
            if not session.driver.is_open:
                raise UsageError("bind: no screen is open")
            info = (GrTexInfo if self._api == 2 else GrTexInfo3).of(texture)
            size = max(int(session.call("grTexTextureMemRequired", levels, info).result or 0), _SMALLEST_BLOCK)
            start = memory.place((texture, levels), size)
            if start is None:
                raise UsageError(f"bind: texture needs {size} bytes, but the program's own downloads fill TMU {tmu}")
            _call_unnoticed(session, "grTexDownloadMipMap", tmu, start + margin, levels, info)
            info.data = None
            self._shapes[texture] = info
        return start + margin

    def _load_table(self, session: Session, tmu: int, table: Table) -> None:
        is_ncc, has_alpha = table.is_ncc, table.has_alpha
        key = 0 if self.shares_palette and not is_ncc else tmu, is_ncc
        # Glide reads a palette as having alpha if the latest table of any TMU was of that kind.
        if self._tables.get(key) != table or (not is_ncc and has_alpha != self._alpha_palette_is_latest):
            name = "grTexDownloadTable" if self._api == 2 else "grTexDownloadTableExt"
            _call_unnoticed(session, name, tmu, int(table.kind), table.data)
            self._tables[key], self._alpha_palette_is_latest = table, has_alpha

    def forget_tables(self) -> None:
        self._tables.clear()
        self._alpha_palette_is_latest = None


@lru_cache(maxsize=256)
def _table_record(tmu: int, table: Table) -> bytes:
    return encoders(2)["grTexDownloadTable"].encode((tmu, int(table.kind), table.data))


def _call_unnoticed(session: Session, name: str, *args: Any) -> None:
    session.send(encoders(session.api)[name].encode(args))
