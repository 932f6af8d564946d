"""The structures that have another shape in Python than in C, because of their pointers and unions.

The others are generated from glide/api/structures.py.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray

from glide.api.constants import Aspect, Aspect3, LfbWriteMode, Lod, Lod3, Origin, SstType, TextureFormat
from glide.card.calls.generated_structures import GrTMUConfig_t, Gu3dfHeader
from glide.card.textures.texture import Texture

# Glide 2 counts levels down from the largest, and shapes from the widest. Glide 3 gives their logarithms.
_LARGEST, _WIDEST = max(Lod3), max(Aspect3)


@dataclass(slots=True)
class GrTexInfo:
    """A Glide 2 texture's shape and format, and for a download its texels."""

    smallLod: Lod | int = Lod.LOD_256
    largeLod: Lod | int = Lod.LOD_256
    aspectRatio: Aspect | int = Aspect.ASPECT_1x1
    format: TextureFormat | int = TextureFormat.RGB_565
    data: Any = None

    @classmethod
    def of(cls, texture: Texture) -> Self:
        small, large, aspect, format, data = _log2_info(texture)
        return cls(Lod(_LARGEST - small), Lod(_LARGEST - large), Aspect(_WIDEST - aspect), format, data)


@dataclass(slots=True)
class GrTexInfo3:
    """A Glide 3 texture's shape and format, and for a download its texels."""

    smallLodLog2: Lod3 | int = Lod3.LOG2_256
    largeLodLog2: Lod3 | int = Lod3.LOG2_256
    aspectRatioLog2: Aspect3 | int = Aspect3.LOG2_1x1
    format: TextureFormat | int = TextureFormat.RGB_565
    data: Any = None

    @classmethod
    def of(cls, texture: Texture) -> Self:
        return cls(*_log2_info(texture))


def as_log2(small: int, large: int, aspect: int) -> tuple[Lod3, Lod3, Aspect3]:
    """A Glide 2 texture's shape in Glide 3's terms."""
    return Lod3(_LARGEST - small), Lod3(_LARGEST - large), Aspect3(_WIDEST - aspect)


def _log2_info(texture: Texture) -> tuple[Lod3, Lod3, Aspect3, TextureFormat, bytes]:
    across, down = texture.width.bit_length() - 1, texture.height.bit_length() - 1
    large = max(across, down)
    data = b"".join(level.tobytes() for level in texture.texels)
    return Lod3(large - len(texture.texels) + 1), Lod3(large), Aspect3(across - down), texture.format, data


@dataclass(frozen=True, eq=False)
class GrState:
    """A drawing state or a vertex layout that one card has saved."""

    owner: object
    getter: str
    slot: int


@dataclass(frozen=True, eq=False)
class GrLfbInfo_t:
    """A lock. `lfbPtr` is a (row, column) array of the screen's size, so only C would need `strideInBytes`."""

    lfbPtr: NDArray[Any]
    writeMode: LfbWriteMode
    origin: Origin
    strideInBytes: int


class GrVoodooConfig_t(NamedTuple):
    """One board. Memory is in MiB."""

    type: SstType
    fbRam: int
    fbiRev: int
    nTexelfx: int
    sliDetect: bool
    tmuConfig: tuple[GrTMUConfig_t, ...]


class GrHwConfiguration(NamedTuple):
    num_sst: int
    SSTs: tuple[GrVoodooConfig_t, ...] = ()


class Gu3dfInfo(NamedTuple):
    """A .3df file. `table` is its palette or NCC table, as `grTexDownloadTable` takes it."""

    header: Gu3dfHeader
    mem_required: int
    table: bytes | None = None
    data: bytes | None = None
