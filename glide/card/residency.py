"""Keeping textures and their tables on the TMUs."""

from typing import Any
from weakref import WeakKeyDictionary

from numpy.typing import ArrayLike

from glide.api import table
from glide.api.constants import VERSIONS, LevelMask, NccTable, TextureTable, Tmu
from glide.api.schema import Role
from glide.api.stream import Reply
from glide.card.arrays import describe
from glide.card.calls.arguments import as_integer, encoder
from glide.card.calls.generated import Calls
from glide.card.calls.structures import GrTexInfo, GrTexInfo3
from glide.card.textures.memory import MEMORY_BYTES, TextureMemory
from glide.card.textures.palette import as_palette, palette_words
from glide.card.textures.texture import Texture
from glide.errors import UsageError

_TMUS = range(2)

# Small textures take this much too, which limits how many there can be to keep track of.
_SMALLEST_BLOCK = 256
# Base addresses are rounded down, which puts a lone one-byte texel 4 bytes below its own.
_LONE_TEXEL_MARGIN = 8

# The calls by which a program can change texture memory or a table itself.
_WATCHED = {"guTexAllocateMemory", "guTexSource", "guMPDrawTriangle"} | {
    call.name for api in VERSIONS for call in table.calls(api).values() if call.role in (Role.OPEN, Role.DOWNLOAD)
}


class TextureResidency(Calls):
    """Knows what is in the TMUs, so that a texture is downloaded only when it is not there."""

    _memories: list[TextureMemory]
    _tables: dict[tuple[int, TextureTable], bytes]
    _shapes: WeakKeyDictionary[Texture, GrTexInfo | GrTexInfo3]

    def bind(
        self,
        texture: Texture,
        tmu: Tmu | int = 0,
        palette: ArrayLike | None = None,
        levels: LevelMask | int = LevelMask.BOTH,
    ) -> None:
        """Make a TMU sample a texture, with its own palette or the one given. Filters and combine units stay as set.

        The texture is downloaded unless it is still there. When memory is full, those that were bound longest ago
        make way. Memory that the program has used through Glide's own calls is left alone.
        """
        if not isinstance(texture, Texture):
            raise UsageError(f"bind: texture must be a glide.Texture, not {describe(texture)}")
        tmu = as_integer("bind: tmu", _TMUS, None, tmu)
        levels = as_integer("bind: levels", range(LevelMask.EVEN, LevelMask.BOTH + 1), LevelMask, levels)
        colors = texture.table
        if palette is not None:
            if texture.palette is None:
                raise UsageError(f"bind: palette is of no use for {texture.format.name}")
            colors = palette_words(as_palette(palette, "bind: palette")).tobytes()
        if not self._driver.is_open:
            raise UsageError("bind: no screen is open")

        address = self._make_resident(texture, tmu, levels)
        if colors:
            self._load_table(tmu, TextureTable.NCC0 if texture.ncc else TextureTable.PALETTE, colors)
        if texture.ncc:
            self._call("grTexNCCTable", *([tmu] if self.api == 2 else []), NccTable.NCC0)
        self.grTexSource(tmu, address, levels, self._shapes[texture])

    def _make_resident(self, texture: Texture, tmu: int, levels: int) -> int:
        memory = self._memories[tmu]
        margin = _LONE_TEXEL_MARGIN if texture.texels[0].nbytes == 1 else 0
        start = memory.find((texture, levels))
        if start is None:
            info = (GrTexInfo if self.api == 2 else GrTexInfo3).of(texture)
            size = max(self.grTexTextureMemRequired(levels, info), _SMALLEST_BLOCK)
            start = memory.place((texture, levels), size)
            if start is None:
                raise UsageError(f"bind: texture needs {size} bytes, but the program's own downloads fill TMU {tmu}")
            super()._call("grTexDownloadMipMap", tmu, start + margin, levels, info)
            info.data = None
            self._shapes[texture] = info
        return start + margin

    def _load_table(self, tmu: int, kind: TextureTable, data: bytes) -> None:
        if self._tables.get((tmu, kind)) != data:
            super()._call("grTexDownloadTable" if self.api == 2 else "grTexDownloadTableExt", tmu, int(kind), data)
            self._tables[tmu, kind] = data

    def _call(self, name: str, *args: Any) -> Reply:
        encode = encoder(self.api, name)
        reply = self._send(encode(args))
        if name in _WATCHED:
            self._notice(name, {param.name: arg for param, arg in zip(encode.call.params, args, strict=True)})
        return reply

    def _notice(self, name: str, args: dict[str, Any]) -> None:
        """Take account of a call that the program made itself."""
        if name == "grSstWinOpen":
            self._memories, self._tables, self._shapes = [TextureMemory() for _ in _TMUS], {}, WeakKeyDictionary()
        elif name == "guTexAllocateMemory":
            free = int(self._call("guTexMemQueryAvail", args["tmu"]).result or 0)
            self._memories[args["tmu"]].reserve(0, MEMORY_BYTES - free)
        elif "address" in args:
            if "info" in args:
                size = self.grTexTextureMemRequired(args["even_odd"], args["info"])
            else:  # Up to the end of this level, as if the TMU held every level.
                chain = (args[name] for name in ("this_lod", "large_lod", "aspect", "format"))
                size = int(self._call("grTexCalcMemRequired", *chain).result or 0)
            start = int(args["address"])
            self._memories[args["tmu"]].reserve(start, start + size)
        else:
            self._tables.clear()
