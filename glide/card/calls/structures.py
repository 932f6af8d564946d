"""Glide's structures, with the names that C gives their members."""

import ctypes
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray

from glide.api.constants import Aspect, Aspect3, LfbWriteMode, Lod, Lod3, Origin, SstType, TextureFormat
from glide.card.textures.texture import Texture


class GrTmuVertex(ctypes.Structure):
    """One TMU's s/w, t/w and 1/w."""

    sow: float
    tow: float
    oow: float

    __slots__ = ()
    _fields_ = tuple((name, ctypes.c_float) for name in ("sow", "tow", "oow"))


class GrVertex(ctypes.Structure):
    """A Glide 2 vertex: pixels, colours from 0 to 255, depth from 0 to 65535 in `ooz`, and 1/w. `z` is never read."""

    x: float
    y: float
    z: float
    r: float
    g: float
    b: float
    ooz: float
    a: float
    oow: float
    tmuvtx: "ctypes.Array[GrTmuVertex]"

    __slots__ = ()
    _fields_ = (
        *((name, ctypes.c_float) for name in ("x", "y", "z", "r", "g", "b", "ooz", "a", "oow")),
        ("tmuvtx", GrTmuVertex * 2),
    )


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
        return cls(Lod(8 - small), Lod(8 - large), Aspect(3 - aspect), format, data)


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
    """A lock. `lfbPtr` is a (row, column) array of the screen's size, so there is no stride to heed."""

    lfbPtr: NDArray[Any]
    writeMode: LfbWriteMode
    origin: Origin


class GrSstPerfStats_t(NamedTuple):
    pixelsIn: int
    chromaFail: int
    zFuncFail: int
    aFuncFail: int
    pixelsOut: int


class GrTMUConfig_t(NamedTuple):
    tmuRev: int
    tmuRam: int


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


class GrResolution(NamedTuple):
    """A screen mode, or a pattern in which the default, GR_QUERY_ANY, matches everything."""

    resolution: int = -1
    refresh: int = -1
    numColorBuffers: int = -1
    numAuxBuffers: int = -1


class Gu3dfHeader(NamedTuple):
    width: int
    height: int
    small_lod: int
    large_lod: int
    aspect_ratio: int
    format: TextureFormat


class Gu3dfInfo(NamedTuple):
    """A .3df file. `table` is its palette or NCC table, as `grTexDownloadTable` takes it."""

    header: Gu3dfHeader
    mem_required: int
    table: bytes | None = None
    data: bytes | None = None


class GrMipMapInfo(NamedTuple):
    """A copy of a record of the texture manager. `lod_min` is the smallest level and `lod_max` the largest."""

    sst: int
    valid: int
    width: int
    height: int
    aspect_ratio: int
    format: int
    mipmap_mode: int
    magfilter_mode: int
    minfilter_mode: int
    s_clamp_mode: int
    t_clamp_mode: int
    tLOD: int
    tTextureMode: int
    lod_bias: int
    lod_min: int
    lod_max: int
    tmu: int
    odd_even_mask: int
    tmu_base_address: int
    trilinear: int
    ncc_table: bytes
