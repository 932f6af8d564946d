"""Glide's structures, declared once (docs/reference/abi.md, section 3).

The C headers and the Python API's classes follow from these declarations.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from glide.api.constants import NUMBERS


@dataclass(frozen=True)
class Member:
    """`c_type` is the name of a C type, or a structure with no name that is declared in place."""

    name: str
    c_type: "str | Structure"
    shape: tuple[int, ...] = ()  # The lengths of an array.

    @property
    def is_pointer(self) -> bool:
        return isinstance(self.c_type, str) and self.c_type.endswith("*")


@dataclass(frozen=True)
class Structure:
    name: str
    members: tuple[Member, ...]
    is_union: bool = False
    aliases: tuple[str, ...] = ()  # Other names that the header gives to the same type.

    @property
    def member_names(self) -> tuple[str, ...]:
        return tuple(member.name for member in self.members)


def _members(c_type: str | Structure, names: str, *shape: int | float) -> tuple[Member, ...]:
    """This gives a tuple, so that a list of members is a sum."""
    return tuple(Member(name, c_type, tuple(map(int, shape))) for name in names.split())


# fmt: off
def _common(api: int) -> Iterator[Structure]:
    log2 = "Log2" if api == 3 else ""
    yield Structure("GrTexInfo",
        _members("GrLOD_t", f"smallLod{log2} largeLod{log2}") + _members("GrAspectRatio_t", f"aspectRatio{log2}")
        + _members("GrTextureFormat_t", "format") + _members("void *", "data"))
    yield Structure("GrLfbInfo_t",
        _members("int", "size") + _members("void *", "lfbPtr") + _members("FxU32", "strideInBytes")
        + _members("GrLfbWriteMode_t", "writeMode") + _members("GrOriginLocation_t", "origin"))
    yield Structure("GuNccTable",
        _members("FxU8", "yRGB", 16) + _members("FxI16", "iRGB qRGB", 4, 3) + _members("FxU32", "packed_data", 12))
    yield Structure("GuTexPalette", _members("FxU32", "data", 256))
    yield Structure("GuTexTable",
        _members("GuNccTable", "nccTable") + _members("GuTexPalette", "palette"), is_union=True)
    yield Structure("Gu3dfHeader",
        _members("FxU32", "width height") + _members("int", "small_lod large_lod")
        + _members("GrAspectRatio_t", "aspect_ratio") + _members("GrTextureFormat_t", "format"))
    yield Structure("Gu3dfInfo",
        _members("Gu3dfHeader", "header") + _members("GuTexTable", "table") + _members("void *", "data")
        + _members("FxU32", "mem_required"))
    yield Structure("GrSstPerfStats_t", _members("FxU32", "pixelsIn chromaFail zFuncFail aFuncFail pixelsOut"))


def _glide2() -> Iterator[Structure]:
    numbers = NUMBERS[2]
    yield Structure("GrTmuVertex", _members("float", "sow tow oow"))
    yield Structure("GrVertex",
        _members("float", "x y z r g b ooz a oow") + _members("GrTmuVertex", "tmuvtx", numbers["GLIDE_NUM_TMU"]))
    yield Structure("GrState", _members("char", "pad", numbers["GLIDE_STATE_PAD_SIZE"]))
    yield Structure("GrTMUConfig_t", _members("int", "tmuRev tmuRam"))
    yield Structure("GrVoodooConfig_t",
        _members("int", "fbRam fbiRev nTexelfx") + _members("FxBool", "sliDetect")
        + _members("GrTMUConfig_t", "tmuConfig", numbers["GLIDE_NUM_TMU"]), aliases=("GrVoodoo2Config_t",))
    yield Structure("GrSst96Config_t", _members("int", "fbRam nTexelfx") + _members("GrTMUConfig_t", "tmuConfig"))
    yield Structure("GrAT3DConfig_t", _members("int", "rev"))
    config = Structure("",
        _members("GrVoodooConfig_t", "VoodooConfig") + _members("GrSst96Config_t", "SST96Config")
        + _members("GrAT3DConfig_t", "AT3DConfig") + _members("GrVoodoo2Config_t", "Voodoo2Config"), is_union=True)
    board = Structure("", _members("GrSstType", "type") + _members(config, "sstBoard"))
    yield Structure("GrHwConfiguration", _members("int", "num_sst") + _members(board, "SSTs", numbers["MAX_NUM_SST"]))
    yield Structure("GrMipMapInfo",
        _members("int", "sst") + _members("FxBool", "valid") + _members("int", "width height")
        + _members("GrAspectRatio_t", "aspect_ratio") + _members("void *", "data")
        + _members("GrTextureFormat_t", "format") + _members("GrMipMapMode_t", "mipmap_mode")
        + _members("GrTextureFilterMode_t", "magfilter_mode minfilter_mode")
        + _members("GrTextureClampMode_t", "s_clamp_mode t_clamp_mode")
        + _members("FxU32", "tLOD tTextureMode lod_bias") + _members("GrLOD_t", "lod_min lod_max")
        + _members("int", "tmu") + _members("FxU32", "odd_even_mask tmu_base_address")
        + _members("FxBool", "trilinear") + _members("GuNccTable", "ncc_table"))
    yield Structure("GrMPState",
        _members("GrMipMapId_t", "mmid", numbers["GLIDE_NUM_VIRTUAL_TMU"])
        + _members("GrMPTextureCombineFnc_t", "tc_fnc"))


def _glide3() -> Iterator[Structure]:
    yield Structure("GrResolution",
        _members("GrScreenResolution_t", "resolution") + _members("GrScreenRefresh_t", "refresh")
        + _members("int", "numColorBuffers numAuxBuffers"), aliases=("GlideResolution",))
# fmt: on


@cache
def structures(api: int) -> dict[str, Structure]:
    """The structures of Glide 2 or Glide 3, by name. Each comes after those that it contains."""
    return {structure.name: structure for structure in (*_common(api), *(_glide2() if api == 2 else _glide3()))}
