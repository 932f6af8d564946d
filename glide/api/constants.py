"""Glide's constants (docs/reference/abi.md, section 2).

A member's C name is its enum's prefix and its own name. Where that would leave a name that starts with a digit, the
member repeats the prefix's last word: `Lod.LOD_256` is GR_LOD_256. An enum whose name ends in 3 is Glide 3's version.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

VERSIONS = (2, 3)

_Enum = TypeVar("_Enum", bound=type[IntEnum])


@dataclass(frozen=True)
class Spelling:
    """How the C headers write an enum. Members within `flags` may be ORed into the others."""

    c_type: str
    prefix: str
    versions: tuple[int, ...]
    flags: int

    def c_name(self, member: str) -> str:
        last_word = self.prefix.split("_")[-2]
        return self.prefix + member.removeprefix(f"{last_word}_")


SPELLINGS: dict[type[IntEnum], Spelling] = {}


def _in_c(c_type: str, prefix: str, only: int | None = None, flags: int = 0) -> Callable[[_Enum], _Enum]:
    def register(enum: _Enum) -> _Enum:
        SPELLINGS[enum] = Spelling(c_type, prefix, (only,) if only else VERSIONS, flags)
        return enum

    return register


@_in_c("GrChipID_t", "GR_")
class Tmu(IntEnum):
    """A texture unit. No card has more than the first two."""

    TMU0 = 0
    TMU1 = 1
    TMU2 = 2


@_in_c("GrCombineFunction_t", "GR_COMBINE_FUNCTION_")
class CombineFunction(IntEnum):
    """What a combine unit makes of its local and other inputs and its factor."""

    ZERO = NONE = 0
    LOCAL = 1
    LOCAL_ALPHA = 2
    SCALE_OTHER = BLEND_OTHER = 3
    SCALE_OTHER_ADD_LOCAL = 4
    SCALE_OTHER_ADD_LOCAL_ALPHA = 5
    SCALE_OTHER_MINUS_LOCAL = 6
    SCALE_OTHER_MINUS_LOCAL_ADD_LOCAL = BLEND = 7
    SCALE_OTHER_MINUS_LOCAL_ADD_LOCAL_ALPHA = 8
    SCALE_MINUS_LOCAL_ADD_LOCAL = BLEND_LOCAL = 9
    SCALE_MINUS_LOCAL_ADD_LOCAL_ALPHA = 16


@_in_c("GrCombineFactor_t", "GR_COMBINE_FACTOR_")
class CombineFactor(IntEnum):
    """What a combine unit scales by. The detail factor and the LOD fraction belong to the TMUs."""

    ZERO = NONE = 0
    LOCAL = 1
    OTHER_ALPHA = 2
    LOCAL_ALPHA = 3
    TEXTURE_ALPHA = DETAIL_FACTOR = 4
    TEXTURE_RGB = LOD_FRACTION = 5
    ONE = 8
    ONE_MINUS_LOCAL = 9
    ONE_MINUS_OTHER_ALPHA = 10
    ONE_MINUS_LOCAL_ALPHA = 11
    ONE_MINUS_TEXTURE_ALPHA = ONE_MINUS_DETAIL_FACTOR = 12
    ONE_MINUS_LOD_FRACTION = 13


@_in_c("GrCombineLocal_t", "GR_COMBINE_LOCAL_")
class CombineLocal(IntEnum):
    ITERATED = 0
    CONSTANT = NONE = 1
    DEPTH = 2


@_in_c("GrCombineOther_t", "GR_COMBINE_OTHER_")
class CombineOther(IntEnum):
    ITERATED = 0
    TEXTURE = 1
    CONSTANT = NONE = 2


@_in_c("GrAlphaSource_t", "GR_ALPHASOURCE_")
class AlphaSource(IntEnum):
    """A preset of the alpha combine unit."""

    CC_ALPHA = 0
    ITERATED_ALPHA = 1
    TEXTURE_ALPHA = 2
    TEXTURE_ALPHA_TIMES_ITERATED_ALPHA = 3


@_in_c("GrColorCombineFnc_t", "GR_COLORCOMBINE_")
class ColorCombine(IntEnum):
    """A preset of the colour combine unit. CC is the constant colour, and IT the iterated one."""

    ZERO = 0
    CCRGB = 1
    ITRGB = 2
    ITRGB_DELTA0 = 3
    DECAL_TEXTURE = 4
    TEXTURE_TIMES_CCRGB = 5
    TEXTURE_TIMES_ITRGB = 6
    TEXTURE_TIMES_ITRGB_DELTA0 = 7
    TEXTURE_TIMES_ITRGB_ADD_ALPHA = 8
    TEXTURE_TIMES_ALPHA = 9
    TEXTURE_TIMES_ALPHA_ADD_ITRGB = 10
    TEXTURE_ADD_ITRGB = 11
    TEXTURE_SUB_ITRGB = 12
    CCRGB_BLEND_ITRGB_ON_TEXALPHA = 13
    DIFF_SPEC_A = 14
    DIFF_SPEC_B = 15
    ONE = 16


@_in_c("GrTextureCombineFnc_t", "GR_TEXTURECOMBINE_")
class TextureCombine(IntEnum):
    """A preset of a TMU's combine units."""

    ZERO = 0
    DECAL = 1
    OTHER = 2
    ADD = 3
    MULTIPLY = 4
    SUBTRACT = 5
    DETAIL = 6
    DETAIL_OTHER = 7
    TRILINEAR_ODD = 8
    TRILINEAR_EVEN = 9
    ONE = 10


@_in_c("GrAlphaBlendFnc_t", "GR_BLEND_")
class Blend(IntEnum):
    """A blend factor. Where two names share a value, the side that it is used on decides the meaning."""

    ZERO = 0
    SRC_ALPHA = 1
    SRC_COLOR = DST_COLOR = 2
    DST_ALPHA = 3
    ONE = 4
    ONE_MINUS_SRC_ALPHA = 5
    ONE_MINUS_SRC_COLOR = ONE_MINUS_DST_COLOR = 6
    ONE_MINUS_DST_ALPHA = 7
    RESERVED_8 = 8
    RESERVED_9 = 9
    RESERVED_A = 10
    RESERVED_B = 11
    RESERVED_C = 12
    RESERVED_D = 13
    RESERVED_E = 14
    ALPHA_SATURATE = PREFOG_COLOR = 15


@_in_c("GrCmpFnc_t", "GR_CMP_")
class Compare(IntEnum):
    NEVER = 0
    LESS = 1
    EQUAL = 2
    LEQUAL = 3
    GREATER = 4
    NOTEQUAL = 5
    GEQUAL = 6
    ALWAYS = 7


@_in_c("GrBuffer_t", "GR_BUFFER_")
class Buffer(IntEnum):
    FRONTBUFFER = 0
    BACKBUFFER = 1
    AUXBUFFER = 2
    DEPTHBUFFER = 3
    ALPHABUFFER = 4
    TRIPLEBUFFER = 5


@_in_c("GrChromakeyMode_t", "GR_CHROMAKEY_")
class ChromakeyMode(IntEnum):
    DISABLE = 0
    ENABLE = 1


@_in_c("GrColorFormat_t", "GR_COLORFORMAT_")
class ColorFormat(IntEnum):
    """The order of a packed colour's bytes, most significant first."""

    ARGB = 0
    ABGR = 1
    RGBA = 2
    BGRA = 3


@_in_c("GrCullMode_t", "GR_CULL_")
class CullMode(IntEnum):
    """The sign of the area of the triangles to drop."""

    DISABLE = 0
    NEGATIVE = 1
    POSITIVE = 2


@_in_c("GrDepthBufferMode_t", "GR_DEPTHBUFFER_")
class DepthBufferMode(IntEnum):
    DISABLE = 0
    ZBUFFER = 1
    WBUFFER = 2
    ZBUFFER_COMPARE_TO_BIAS = 3
    WBUFFER_COMPARE_TO_BIAS = 4


@_in_c("GrDitherMode_t", "GR_DITHER_")
class DitherMode(IntEnum):
    DISABLE = 0
    DITHER_2x2 = 1
    DITHER_4x4 = 2


@_in_c("GrOriginLocation_t", "GR_ORIGIN_")
class Origin(IntEnum):
    UPPER_LEFT = 0
    LOWER_LEFT = 1
    ANY = 255


@_in_c("GrSmoothingMode_t", "GR_SMOOTHING_")
class SmoothingMode(IntEnum):
    DISABLE = 0
    ENABLE = 1


@_in_c("GrLock_t", "GR_LFB_", flags=0x10)
class Lock(IntEnum):
    """A kind of lock, ORed with IDLE or NOIDLE."""

    READ_ONLY = 0
    WRITE_ONLY = 1
    IDLE = 0
    NOIDLE = 16


@_in_c("GrLfbBypassMode_t", "GR_LFBBYPASS_")
class LfbBypassMode(IntEnum):
    DISABLE = 0
    ENABLE = 1


@_in_c("GrLfbWriteMode_t", "GR_LFBWRITEMODE_")
class LfbWriteMode(IntEnum):
    LFBWRITEMODE_565 = 0
    LFBWRITEMODE_555 = 1
    LFBWRITEMODE_1555 = 2
    RESERVED1 = 3
    LFBWRITEMODE_888 = 4
    LFBWRITEMODE_8888 = 5
    RESERVED2 = 6
    RESERVED3 = 7
    RESERVED4 = 8
    RESERVED5 = 9
    RESERVED6 = 10
    RESERVED7 = 11
    LFBWRITEMODE_565_DEPTH = 12
    LFBWRITEMODE_555_DEPTH = 13
    LFBWRITEMODE_1555_DEPTH = 14
    ZA16 = 15
    ANY = 255


@_in_c("GrLfbSrcFmt_t", "GR_LFB_SRC_FMT_")
class LfbSourceFormat(IntEnum):
    FMT_565 = 0
    FMT_555 = 1
    FMT_1555 = 2
    FMT_888 = 4
    FMT_8888 = 5
    FMT_565_DEPTH = 12
    FMT_555_DEPTH = 13
    FMT_1555_DEPTH = 14
    ZA16 = 15
    RLE16 = 128


@_in_c("GrMipMapMode_t", "GR_MIPMAP_")
class MipMapMode(IntEnum):
    DISABLE = 0
    NEAREST = 1
    NEAREST_DITHER = 2


@_in_c("FxU32", "GR_MIPMAPLEVELMASK_")
class LevelMask(IntEnum):
    """Which levels a TMU holds. The even ones are those of size 256, 64, 16, 4 and 1."""

    EVEN = 1
    ODD = 2
    BOTH = 3


@_in_c("GrTextureClampMode_t", "GR_TEXTURECLAMP_", only=2)
class TextureClamp(IntEnum):
    WRAP = 0
    CLAMP = 1


@_in_c("GrTextureClampMode_t", "GR_TEXTURECLAMP_", only=3)
class TextureClamp3(IntEnum):
    """A card without the extension TEXMIRROR wraps in place of mirroring."""

    WRAP = 0
    CLAMP = 1
    MIRROR_EXT = 2


@_in_c("GrTextureFilterMode_t", "GR_TEXTUREFILTER_")
class TextureFilter(IntEnum):
    POINT_SAMPLED = 0
    BILINEAR = 1


@_in_c("GrTextureFormat_t", "GR_TEXFMT_")
class TextureFormat(IntEnum):
    """A texel takes one byte in the first eight formats, and two in the rest."""

    RGB_332 = TEXFMT_8BIT = 0
    YIQ_422 = 1
    ALPHA_8 = 2
    INTENSITY_8 = 3
    ALPHA_INTENSITY_44 = 4
    P_8 = 5
    RSVD0 = 6
    RSVD1 = 7
    ARGB_8332 = TEXFMT_16BIT = 8
    AYIQ_8422 = 9
    RGB_565 = 10
    ARGB_1555 = 11
    ARGB_4444 = 12
    ALPHA_INTENSITY_88 = 13
    AP_88 = 14
    RSVD2 = 15


@_in_c("GrTexTable_t", "GR_TEXTABLE_", only=2)
class TextureTable(IntEnum):
    NCC0 = 0
    NCC1 = 1
    PALETTE = 2


@_in_c("GrTexTable_t", "GR_TEXTABLE_", only=3)
class TextureTable3(IntEnum):
    NCC0 = 0
    NCC1 = 1
    PALETTE = 2
    PALETTE_6666_EXT = 3


@_in_c("GrNCCTable_t", "GR_NCCTABLE_")
class NccTable(IntEnum):
    NCC0 = 0
    NCC1 = 1


@_in_c("GrScreenResolution_t", "GR_RESOLUTION_")
class Resolution(IntEnum):
    RESOLUTION_320x200 = MIN = 0
    RESOLUTION_320x240 = 1
    RESOLUTION_400x256 = 2
    RESOLUTION_512x384 = 3
    RESOLUTION_640x200 = 4
    RESOLUTION_640x350 = 5
    RESOLUTION_640x400 = 6
    RESOLUTION_640x480 = 7
    RESOLUTION_800x600 = 8
    RESOLUTION_960x720 = 9
    RESOLUTION_856x480 = 10
    RESOLUTION_512x256 = 11
    RESOLUTION_1024x768 = 12
    RESOLUTION_1280x1024 = 13
    RESOLUTION_1600x1200 = MAX = 14
    RESOLUTION_400x300 = 15
    RESOLUTION_1152x864 = 16
    RESOLUTION_1280x960 = 17
    RESOLUTION_1600x1024 = 18
    RESOLUTION_1792x1344 = 19
    RESOLUTION_1856x1392 = 20
    RESOLUTION_1920x1440 = 21
    RESOLUTION_2048x1536 = 22
    RESOLUTION_2048x2048 = 23
    NONE = 255


@_in_c("GrScreenRefresh_t", "GR_REFRESH_")
class Refresh(IntEnum):
    REFRESH_60Hz = 0
    REFRESH_70Hz = 1
    REFRESH_72Hz = 2
    REFRESH_75Hz = 3
    REFRESH_80Hz = 4
    REFRESH_90Hz = 5
    REFRESH_100Hz = 6
    REFRESH_85Hz = 7
    REFRESH_120Hz = 8
    NONE = 255


@_in_c("GrLOD_t", "GR_LOD_", only=2)
class Lod(IntEnum):
    """A mip-map level, named by its longer side."""

    LOD_256 = 0
    LOD_128 = 1
    LOD_64 = 2
    LOD_32 = 3
    LOD_16 = 4
    LOD_8 = 5
    LOD_4 = 6
    LOD_2 = 7
    LOD_1 = 8


@_in_c("GrLOD_t", "GR_LOD_LOG2_", only=3)
class Lod3(IntEnum):
    """A mip-map level, named by its longer side."""

    LOG2_1 = 0
    LOG2_2 = 1
    LOG2_4 = 2
    LOG2_8 = 3
    LOG2_16 = 4
    LOG2_32 = 5
    LOG2_64 = 6
    LOG2_128 = 7
    LOG2_256 = 8


@_in_c("GrAspectRatio_t", "GR_ASPECT_", only=2)
class Aspect(IntEnum):
    """The ratio of a texture's width to its height."""

    ASPECT_8x1 = 0
    ASPECT_4x1 = 1
    ASPECT_2x1 = 2
    ASPECT_1x1 = 3
    ASPECT_1x2 = 4
    ASPECT_1x4 = 5
    ASPECT_1x8 = 6


@_in_c("GrAspectRatio_t", "GR_ASPECT_LOG2_", only=3)
class Aspect3(IntEnum):
    """The ratio of a texture's width to its height."""

    LOG2_8x1 = 3
    LOG2_4x1 = 2
    LOG2_2x1 = 1
    LOG2_1x1 = 0
    LOG2_1x2 = -1
    LOG2_1x4 = -2
    LOG2_1x8 = -3


@_in_c("GrTexBaseRange_t", "GR_TEXBASE_", only=2)
class TextureBase(IntEnum):
    """The levels that one of the four base addresses serves."""

    TEXBASE_256 = 0
    TEXBASE_128 = 1
    TEXBASE_64 = 2
    TEXBASE_32_TO_1 = 3


@_in_c("GrTexBaseRange_t", "GR_TEXBASE_", only=3)
class TextureBase3(IntEnum):
    """The levels that one of the four base addresses serves."""

    TEXBASE_32_TO_1 = 0
    TEXBASE_64 = 1
    TEXBASE_128 = 2
    TEXBASE_256 = 3


@_in_c("GrFogMode_t", "GR_FOG_", only=2, flags=0x300)
class FogMode(IntEnum):
    """A source of fog, ORed with MULT2 and ADD2 as needed."""

    DISABLE = 0
    WITH_ITERATED_ALPHA = 1
    WITH_TABLE = 2
    WITH_ITERATED_Z = 3
    MULT2 = 0x100
    ADD2 = 0x200


@_in_c("GrFogMode_t", "GR_FOG_", only=3, flags=0x300)
class FogMode3(IntEnum):
    """A source of fog, ORed with MULT2 and ADD2 as needed."""

    DISABLE = 0
    WITH_TABLE_ON_FOGCOORD_EXT = 1
    WITH_TABLE_ON_Q = WITH_TABLE_ON_W = 2
    WITH_ITERATED_Z = 3
    WITH_ITERATED_ALPHA_EXT = 4
    MULT2 = 0x100
    ADD2 = 0x200


@_in_c("GrSstType", "GR_SSTTYPE_", only=2)
class SstType(IntEnum):
    VOODOO = 0
    SST96 = 1
    AT3D = 2
    Voodoo2 = 3


@_in_c("GrHint_t", "GR_HINT_", only=2)
class Hint(IntEnum):
    STWHINT = 0
    FIFOCHECKHINT = 1
    FPUPRECISION = 2
    ALLOW_MIPMAP_DITHER = 3
    LFB_WRITE = 4
    LFB_PROTECT = 5
    LFB_RESET = 6
    ENABLE_UMA = 0x10000000


@_in_c("GrSTWHint_t", "GR_STWHINT_", only=2)
class StwHint(IntEnum):
    """Bits that say which TMUs have coordinates of their own in a vertex."""

    W_DIFF_FBI = 1
    W_DIFF_TMU0 = 2
    ST_DIFF_TMU0 = 4
    W_DIFF_TMU1 = 8
    ST_DIFF_TMU1 = 16
    W_DIFF_TMU2 = 32
    ST_DIFF_TMU2 = 64


@_in_c("GrControl_t", "GR_CONTROL_", only=2)
class Control(IntEnum):
    ACTIVATE = 1
    DEACTIVATE = 2
    RESIZE = 3
    MOVE = 4


@_in_c("GrPassthruMode_t", "GR_PASSTHRU_", only=2)
class PassthruMode(IntEnum):
    SHOW_VGA = 0
    SHOW_SST1 = 1


@_in_c("GrMPTextureCombineFnc_t", "GR_MPTEXTURECOMBINE_", only=2)
class MultipassCombine(IntEnum):
    ADD = 0
    MULTIPLY = 1
    DETAIL0 = 2
    DETAIL1 = 3
    TRILINEAR0 = 4
    TRILINEAR1 = 5
    SUBTRACT = 6


@_in_c("int", "GR_VERTEX_", only=2)
class VertexField(IntEnum):
    """A field of GrVertex, as an index of floats."""

    X_OFFSET = 0
    Y_OFFSET = 1
    Z_OFFSET = 2
    R_OFFSET = 3
    G_OFFSET = 4
    B_OFFSET = 5
    OOZ_OFFSET = 6
    A_OFFSET = 7
    OOW_OFFSET = 8
    SOW_TMU0_OFFSET = 9
    TOW_TMU0_OFFSET = 10
    OOW_TMU0_OFFSET = 11
    SOW_TMU1_OFFSET = 12
    TOW_TMU1_OFFSET = 13
    OOW_TMU1_OFFSET = 14


@_in_c("GrEnableMode_t", "GR_", only=3)
class Feature(IntEnum):
    AA_ORDERED = 1
    ALLOW_MIPMAP_DITHER = 2
    PASSTHRU = 3
    SHAMELESS_PLUG = 4
    VIDEO_SMOOTHING = 5
    TEXTURE_UMA_EXT = 6
    AA_ORDERED_POINTS_OGL = 0x10001
    AA_ORDERED_LINES_OGL = 0x10002
    AA_ORDERED_TRIANGLES_OGL = 0x10003


@_in_c("GrCoordinateSpaceMode_t", "GR_", only=3)
class CoordinateSpace(IntEnum):
    WINDOW_COORDS = 0
    CLIP_COORDS = 1


@_in_c("FxU32", "GR_PARAM_", only=3)
class VertexParameter(IntEnum):
    XY = 1
    Z = 2
    W = 3
    Q = 4
    FOG_EXT = 5
    A = 0x10
    RGB = 0x20
    PARGB = 0x30
    ST0 = 0x40
    ST1 = 0x41
    ST2 = 0x42
    Q0 = 0x50
    Q1 = 0x51
    Q2 = 0x52


@_in_c("FxU32", "GR_PARAM_", only=3)
class ParameterMode(IntEnum):
    DISABLE = 0
    ENABLE = 1


@_in_c("FxU32", "GR_", only=3)
class Primitive(IntEnum):
    POINTS = 0
    LINE_STRIP = 1
    LINES = 2
    POLYGON = 3
    TRIANGLE_STRIP = 4
    TRIANGLE_FAN = 5
    TRIANGLES = 6
    TRIANGLE_STRIP_CONTINUE = 7
    TRIANGLE_FAN_CONTINUE = 8


@_in_c("FxU32", "GR_", only=3)
class Query(IntEnum):
    """A name for grGet or grReset."""

    BITS_DEPTH = 1
    BITS_RGBA = 2
    FIFO_FULLNESS = 3
    FOG_TABLE_ENTRIES = 4
    GAMMA_TABLE_ENTRIES = 5
    GLIDE_STATE_SIZE = 6
    GLIDE_VERTEXLAYOUT_SIZE = 7
    IS_BUSY = 8
    LFB_PIXEL_PIPE = 9
    MAX_TEXTURE_SIZE = 10
    MAX_TEXTURE_ASPECT_RATIO = 11
    MEMORY_FB = 12
    MEMORY_TMU = 13
    MEMORY_UMA = 14
    NUM_BOARDS = 15
    NON_POWER_OF_TWO_TEXTURES = 16
    NUM_FB = 17
    NUM_SWAP_HISTORY_BUFFER = 18
    NUM_TMU = 19
    PENDING_BUFFERSWAPS = 20
    REVISION_FB = 21
    REVISION_TMU = 22
    STATS_LINES = 23
    STATS_PIXELS_AFUNC_FAIL = 24
    STATS_PIXELS_CHROMA_FAIL = 25
    STATS_PIXELS_DEPTHFUNC_FAIL = 26
    STATS_PIXELS_IN = 27
    STATS_PIXELS_OUT = 28
    STATS_PIXELS = 29
    STATS_POINTS = 30
    STATS_TRIANGLES_IN = 31
    STATS_TRIANGLES_OUT = 32
    STATS_TRIANGLES = 33
    SWAP_HISTORY = 34
    SUPPORTS_PASSTHRU = 35
    TEXTURE_ALIGN = 36
    VIDEO_POSITION = 37
    VIEWPORT = 38
    WDEPTH_MIN_MAX = 39
    ZDEPTH_MIN_MAX = 40
    VERTEX_PARAMETER = 41
    BITS_GAMMA = 42


@_in_c("FxU32", "GR_", only=3)
class StringQuery(IntEnum):
    """A name for grGetString."""

    EXTENSION = 0xA0
    HARDWARE = 0xA1
    RENDERER = 0xA2
    VENDOR = 0xA3
    VERSION = 0xA4


@_in_c("GrChromaRangeMode_t", "GR_CHROMARANGE_", only=3)
class ChromaRangeMode(IntEnum):
    """The mode of grChromaRangeModeExt, in the extension CHROMARANGE."""

    DISABLE_EXT = RGB_ALL_EXT = 0
    ENABLE_EXT = 1


@_in_c("GrTexChromakeyMode_t", "GR_", only=3)
class TextureChromakeyMode(IntEnum):
    """The mode of grTexChromaModeExt, in the extension TEXCHROMA."""

    TEXCHROMA_DISABLE_EXT = TEXCHROMARANGE_RGB_ALL_EXT = 0
    TEXCHROMA_ENABLE_EXT = 1


@_in_c("GrStippleMode_t", "GR_STIPPLE_", only=3)
class StippleMode(IntEnum):
    DISABLE = 0
    PATTERN = 1
    ROTATE = 2


GR_NULL_MIPMAP_HANDLE = 0xFFFFFFFF

_COMMON_NUMBERS = {
    "FXFALSE": 0,
    "FXTRUE": 1,
    "GLIDE_NUM_TMU": 2,
    "GR_NULL_MIPMAP_HANDLE": GR_NULL_MIPMAP_HANDLE,
    "GR_LODBIAS_BILINEAR": 0.5,
    "GR_LODBIAS_TRILINEAR": 0.0,
}

# The constants that belong to no enum, by version.
NUMBERS: dict[int, dict[str, int | float]] = {
    2: _COMMON_NUMBERS
    | {
        "GR_FBI": 3,
        "MAX_NUM_SST": 4,
        "MAX_MIPMAPS_PER_SST": 1024,
        "GR_FOG_TABLE_SIZE": 64,
        "GLIDE_STATE_PAD_SIZE": 312,
        "GLIDE_NUM_VIRTUAL_TMU": 2,
        "GR_ZDEPTHVALUE_NEAREST": 65535,
        "GR_ZDEPTHVALUE_FARTHEST": 0,
        "GR_WDEPTHVALUE_NEAREST": 0,
        "GR_WDEPTHVALUE_FARTHEST": 65535,
        "GR_HINTTYPE_MIN": 0,
        "GR_HINTTYPE_MAX": 6,
    },
    3: _COMMON_NUMBERS
    | {
        "GR_FBI": 0,
        "GR_MODE_DISABLE": 0,
        "GR_MODE_ENABLE": 1,
        "GR_FLOAT": 0,
        "GR_U8": 1,
        "GR_QUERY_ANY": -1,
    },
}


def c_names(enum: type[IntEnum]) -> dict[str, IntEnum]:
    """An enum's members by their C names, aliases included."""
    return {SPELLINGS[enum].c_name(name): member for name, member in enum.__members__.items()}


def c_constants(api: int) -> dict[str, int | float]:
    """Every constant of one version's headers, by its C name."""
    enums = [enum for enum, spelling in SPELLINGS.items() if api in spelling.versions]
    return {name: member for enum in enums for name, member in c_names(enum).items()} | NUMBERS[api]


def spell(enum: type[IntEnum], value: int) -> str:
    """A value as a C programmer would write it: by name where it has one, with any flags ORed in."""
    spelling = SPELLINGS[enum]
    names = {member.value: spelling.c_name(member.name) for member in enum}
    plain = value & ~spelling.flags
    if plain not in names:
        return str(value)
    return " | ".join([names[plain], *(name for flag, name in names.items() if flag & value & spelling.flags)])
