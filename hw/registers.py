"""Every register and field of the chip, declared once (docs/reference/chip.md, section 3).

The plain model, the dumps and the Cython constants all come from these tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cache

from hw.cards import Feature

# The three parts of the card's 16 MiB window.
LFB_SPACE = 0x400000
TEXTURE_SPACE = 0x800000
WINDOW_BYTES = 0x1000000

# A card with wide screens has a window twice as large. Its upper half is a linear frame buffer of 2048 pixels a side.
WIDE_LFB_SPACE = 0x1000000

# On such a card, the range of a vertex coordinate lies this many sixteenths higher, so that it includes 2048.
WIDE_VERTEX_SHIFT = 256

# Address bits that pick the chips for a register write. None of them means all.
TO_FBI = 1 << 10
TO_TMU0 = 1 << 11
TO_TMU1 = 1 << 12
ALTERNATE_MAP = 1 << 21

# A triangle register's floating-point twin lies this much higher.
FLOAT_TWIN = 0x80


class Owner(Enum):
    FBI = auto()
    TMU = auto()
    EACH = auto()
    COMMAND = auto()


class Compare(IntEnum):
    NEVER = 0
    LESS = 1
    EQUAL = 2
    LEQUAL = 3
    GREATER = 4
    NOTEQUAL = 5
    GEQUAL = 6
    ALWAYS = 7


class Buffer(IntEnum):
    FRONT = 0
    BACK = 1
    AUX = 2
    NONE = 3


class Other(IntEnum):
    ITERATED = 0
    TEXTURE = 1
    COLOR1 = 2
    ZERO = 3


class Local(IntEnum):
    ITERATED = 0
    COLOR0 = 1
    Z = 2
    W = 3


class Factor(IntEnum):
    """A combiner's factor. In a TMU, 4 is the detail factor and 5 the LOD fraction."""

    ZERO = 0
    LOCAL = 1
    OTHER_ALPHA = 2
    LOCAL_ALPHA = 3
    TEXTURE_ALPHA_OR_DETAIL = 4
    TEXTURE_RGB_OR_LOD = 5


class Blend(IntEnum):
    """A blend factor. COLOR is the other side's colour."""

    ZERO = 0
    SOURCE_ALPHA = 1
    COLOR = 2
    DESTINATION_ALPHA = 3
    ONE = 4
    ONE_MINUS_SOURCE_ALPHA = 5
    ONE_MINUS_COLOR = 6
    ONE_MINUS_DESTINATION_ALPHA = 7
    SATURATE_OR_UNFOGGED = 15


class FogSource(IntEnum):
    TABLE = 0
    ALPHA = 1
    Z = 2
    W = 3


class TexelFormat(IntEnum):
    RGB332 = 0
    YIQ422 = 1
    A8 = 2
    I8 = 3
    AI44 = 4
    P8 = 5
    P8_6666 = 6
    ARGB8332 = 8
    AYIQ8422 = 9
    RGB565 = 10
    ARGB1555 = 11
    ARGB4444 = 12
    AI88 = 13
    AP88 = 14


class LfbFormat(IntEnum):
    RGB565 = 0
    RGB555 = 1
    ARGB1555 = 2
    RGB888 = 4
    ARGB8888 = 5
    DEPTH_RGB565 = 12
    DEPTH_RGB555 = 13
    DEPTH_ARGB1555 = 14
    DEPTH = 15


class ChannelOrder(IntEnum):
    ARGB = 0
    ABGR = 1
    RGBA = 2
    BGRA = 3


@dataclass(frozen=True)
class Field:
    """On a card that lacks `feature`, only the lowest `base_width` bits of the field count."""

    name: str
    bit: int
    width: int = 1
    values: type[IntEnum] | None = None
    signed: bool = False
    feature: Feature = Feature.NONE
    base_width: int = 0

    @property
    def mask(self) -> int:
        return ((1 << self.width) - 1) << self.bit

    def width_on(self, features: Feature) -> int:
        return self.width if self.feature in features else self.base_width

    def decode(self, word: int, features: Feature = ~Feature.NONE) -> int:
        value = word >> self.bit & (1 << self.width_on(features)) - 1
        return value - (1 << self.width) if self.signed and value >> (self.width - 1) else value


@dataclass(frozen=True)
class Register:
    """One register, or a run of `words` of them. A card that lacks `feature` ignores writes to it."""

    name: str
    offset: int
    owner: Owner = Owner.FBI
    fields: Sequence[Field] = ()
    words: int = 1
    readable: bool = False
    writable: bool = True
    kept_bits: int = 32
    feature: Feature = Feature.NONE

    def kept_mask(self, features: Feature) -> int:
        """The bits that a write stores on a card: the lowest `kept_bits`, and the fields that its features add."""
        if self.feature not in features:
            return 0
        return (1 << self.kept_bits) - 1 | sum(field.mask for field in self.fields if field.width_on(features))

    def decode(self, word: int, features: Feature = ~Feature.NONE) -> dict[str, int]:
        """Each field's value, by name. A field that a card with `features` lacks is 0."""
        return {field.name: field.decode(word, features) for field in self.fields}

    def encode(self, **values: int) -> int:
        """The word that holds these fields, and zero elsewhere."""
        fields = {field.name: field for field in self.fields}
        return sum((value << fields[name].bit) & fields[name].mask for name, value in values.items())


def _combiner(prefix: str, bit: int) -> list[Field]:
    return [
        Field(f"{prefix}zero_other", bit),
        Field(f"{prefix}subtract_local", bit + 1),
        Field(f"{prefix}factor", bit + 2, width=3, values=Factor),
        Field(f"{prefix}reverse_blend", bit + 5),
        Field(f"{prefix}add_local", bit + 6),
        Field(f"{prefix}add_local_alpha", bit + 7),
        Field(f"{prefix}invert", bit + 8),
    ]


def _coordinate(name: str, bit: int) -> Field:
    return Field(name, bit, width=12, feature=Feature.WIDE_SCREENS, base_width=10)


_RGB = [Field("blue", 0, width=8), Field("green", 8, width=8), Field("red", 16, width=8)]
_ARGB = [*_RGB, Field("alpha", 24, width=8)]
_BASE = [Field("address", 0, width=21, feature=Feature.WIDE_SCREENS, base_width=19)]
_CHROMA_RANGE = [
    *_RGB,
    Field("invert_blue", 24),
    Field("invert_green", 25),
    Field("invert_red", 26),
    Field("any_channel", 27),
    Field("enable", 28),
]

# fmt: off
STATUS = Register("status", 0x000, readable=True, writable=False)

# Ax, Ay, Bx, By, Cx, Cy; then R, G, B, Z, A, S, T, W three times over.
VERTICES = Register("vertex", 0x008, words=6)
STARTS = Register("start", 0x020, Owner.EACH, words=8)
STEPS_X = Register("stepX", 0x040, Owner.EACH, words=8)
STEPS_Y = Register("stepY", 0x060, Owner.EACH, words=8)

TRIANGLE_CMD = Register("triangleCMD", 0x080, Owner.COMMAND)
FTRIANGLE_CMD = Register("ftriangleCMD", 0x100, Owner.COMMAND)

FBZ_COLOR_PATH = Register("fbzColorPath", 0x104, readable=True, kept_bits=28, fields=[
    Field("other_rgb", 0, width=2, values=Other),
    Field("other_alpha", 2, width=2, values=Other),
    Field("local_rgb", 4, values=Local),
    Field("local_alpha", 5, width=2, values=Local),
    Field("local_override", 7),
    *_combiner("rgb_", 8),
    *_combiner("alpha_", 17),
    Field("subpixel", 26),
    Field("texturing", 27),
])
FOG_MODE = Register("fogMode", 0x108, readable=True, kept_bits=6, fields=[
    Field("enable", 0),
    Field("zero_fog", 1),
    Field("zero_color", 2),
    Field("source", 3, width=2, values=FogSource),
    Field("constant", 5),
    Field("dither", 6, feature=Feature.FOG_DITHER),
])
ALPHA_MODE = Register("alphaMode", 0x10C, readable=True, fields=[
    Field("test", 0),
    Field("function", 1, width=3, values=Compare),
    Field("blend", 4),
    Field("source_rgb", 8, width=4, values=Blend),
    Field("destination_rgb", 12, width=4, values=Blend),
    Field("source_alpha", 16, width=4, values=Blend),
    Field("destination_alpha", 20, width=4, values=Blend),
    Field("reference", 24, width=8),
])
FBZ_MODE = Register("fbzMode", 0x110, readable=True, kept_bits=21, fields=[
    Field("clip", 0),
    Field("chroma_key", 1),
    Field("stipple", 2),
    Field("w_buffer", 3),
    Field("depth_test", 4),
    Field("depth_function", 5, width=3, values=Compare),
    Field("dither", 8),
    Field("write_color", 9),
    Field("write_aux", 10),
    Field("dither_2x2", 11),
    Field("stipple_pattern", 12),
    Field("alpha_mask", 13),
    Field("draw_buffer", 14, width=2, values=Buffer),
    Field("depth_bias", 16),
    Field("flip_y", 17),
    Field("alpha_planes", 18),
    Field("dither_subtract", 19),
    Field("constant_depth", 20),
    Field("float_z", 21, feature=Feature.FLOAT_Z),
])
LFB_MODE = Register("lfbMode", 0x114, readable=True, fields=[
    Field("format", 0, width=4, values=LfbFormat),
    Field("write_buffer", 4, width=2, values=Buffer),
    Field("read_buffer", 6, width=2, values=Buffer),
    Field("pipeline", 8),
    Field("channel_order", 9, width=2, values=ChannelOrder),
    Field("write_swap_halves", 11),
    Field("write_reverse_bytes", 12),
    Field("flip_y", 13),
    Field("read_swap_halves", 15),
    Field("read_reverse_bytes", 16),
])
CLIP_LEFT_RIGHT = Register("clipLeftRight", 0x118, readable=True, fields=[
    _coordinate("right", 0),
    _coordinate("left", 16),
])
CLIP_LOW_HIGH = Register("clipLowYHighY", 0x11C, readable=True, fields=[
    _coordinate("high", 0),
    _coordinate("low", 16),
])

NOP_CMD = Register("nopCMD", 0x120, Owner.COMMAND, fields=[Field("reset_counters", 0)])
FASTFILL_CMD = Register("fastfillCMD", 0x124, Owner.COMMAND)
SWAPBUFFER_CMD = Register("swapbufferCMD", 0x128, Owner.COMMAND)

FOG_COLOR = Register("fogColor", 0x12C, fields=_RGB)
ZA_COLOR = Register("zaColor", 0x130, fields=[Field("depth", 0, width=16), Field("alpha", 24, width=8)])
CHROMA_KEY = Register("chromaKey", 0x134, fields=_RGB)
CHROMA_RANGE = Register("chromaRange", 0x138, fields=_CHROMA_RANGE, feature=Feature.CHROMA_RANGE)
STIPPLE = Register("stipple", 0x140, readable=True)
COLOR0 = Register("color0", 0x144, readable=True, fields=_ARGB)
COLOR1 = Register("color1", 0x148, readable=True, fields=_ARGB)

PIXELS_IN = Register("fbiPixelsIn", 0x14C, readable=True, writable=False)
CHROMA_FAIL = Register("fbiChromaFail", 0x150, readable=True, writable=False)
ZFUNC_FAIL = Register("fbiZfuncFail", 0x154, readable=True, writable=False)
AFUNC_FAIL = Register("fbiAfuncFail", 0x158, readable=True, writable=False)
PIXELS_OUT = Register("fbiPixelsOut", 0x15C, readable=True, writable=False)

FOG_TABLE = Register("fogTable", 0x160, words=32, fields=[
    Field("even_slope", 0, width=8),
    Field("even_level", 8, width=8),
    Field("odd_slope", 16, width=8),
    Field("odd_level", 24, width=8),
])

FBI_INIT4 = Register("fbiInit4", 0x200, readable=True)
V_RETRACE = Register("vRetrace", 0x204, readable=True, writable=False)
BACK_PORCH = Register("backPorch", 0x208, readable=True)
VIDEO_DIMENSIONS = Register("videoDimensions", 0x20C, readable=True, fields=[
    _coordinate("width", 0),
    _coordinate("height", 16),
])
FBI_INIT0 = Register("fbiInit0", 0x210, readable=True, fields=[Field("reset_counters", 1)])
FBI_INIT1 = Register("fbiInit1", 0x214, readable=True, fields=[
    Field("stride", 4, width=4),
    Field("video_reset", 8),
])
FBI_INIT2 = Register("fbiInit2", 0x218, readable=True, fields=[
    Field("triple_buffer", 4),
    Field("buffer_pages", 11, width=9),
])
FBI_INIT3 = Register("fbiInit3", 0x21C, readable=True, fields=[
    Field("alternate_map", 0),
    Field("no_texturing", 6),
    Field("y_origin", 22, width=10),
])
H_SYNC = Register("hSync", 0x220)
V_SYNC = Register("vSync", 0x224)
CLUT_DATA = Register("clutData", 0x228, fields=[
    *_RGB,
    Field("entry", 24, width=8, feature=Feature.FULL_GAMMA_TABLE, base_width=6),
])
DAC_DATA = Register("dacData", 0x22C, fields=[
    Field("value", 0, width=8),
    Field("register", 8, width=3),
    Field("read", 11),
])
MAX_RGB_DELTA = Register("maxRgbDelta", 0x230)
BUFFER_LAYOUT = Register("bufferLayout", 0x244, feature=Feature.WIDE_SCREENS, fields=[
    Field("stride", 0, width=6),
    Field("buffer_pages", 6, width=12),
    Field("y_origin", 18, width=11),
    Field("triple_buffer", 29),
    Field("aux", 30),
    Field("single_buffer", 31),
])

TEXTURE_MODE = Register("textureMode", 0x300, Owner.TMU, fields=[
    Field("perspective", 0),
    Field("bilinear_minify", 1),
    Field("bilinear_magnify", 2),
    Field("clamp_negative_w", 3),
    Field("lod_dither", 4),
    Field("ncc_table", 5),
    Field("clamp_s", 6),
    Field("clamp_t", 7),
    Field("format", 8, width=4, values=TexelFormat),
    *_combiner("rgb_", 12),
    *_combiner("alpha_", 21),
    Field("trilinear", 30),
    Field("packed_downloads", 31),
])
T_LOD = Register("tLOD", 0x304, Owner.TMU, fields=[
    Field("min", 0, width=6),
    Field("max", 6, width=6),
    Field("bias", 12, width=6, signed=True),
    Field("odd", 18),
    Field("split", 19),
    Field("s_is_wider", 20),
    Field("aspect", 21, width=2),
    Field("multibase", 24),
    Field("reverse_bytes", 25),
    Field("swap_halves", 26),
    Field("mirror_s", 28, feature=Feature.MIRROR),
    Field("mirror_t", 29, feature=Feature.MIRROR),
])
T_DETAIL = Register("tDetail", 0x308, Owner.TMU, fields=[
    Field("max", 0, width=8),
    Field("bias", 8, width=6, signed=True),
    Field("shift", 14, width=3),
])
TEX_BASE = Register("texBaseAddr", 0x30C, Owner.TMU, fields=_BASE)
TEX_BASE_1 = Register("texBaseAddr_1", 0x310, Owner.TMU, fields=_BASE)
TEX_BASE_2 = Register("texBaseAddr_2", 0x314, Owner.TMU, fields=_BASE)
TEX_BASE_3_8 = Register("texBaseAddr_3_8", 0x318, Owner.TMU, fields=_BASE)
TREX_INIT0 = Register("trexInit0", 0x31C, Owner.TMU)
TREX_INIT1 = Register("trexInit1", 0x320, Owner.TMU, fields=[Field("send_configuration", 18)])
NCC_TABLE0 = Register("nccTable0", 0x324, Owner.TMU, words=12)
NCC_TABLE1 = Register("nccTable1", 0x354, Owner.TMU, words=12)
TEX_CHROMA_KEY = Register("texChromaKey", 0x384, Owner.TMU, fields=_RGB, feature=Feature.TEXTURE_CHROMA)
TEX_CHROMA_RANGE = Register("texChromaRange", 0x388, Owner.TMU, fields=_CHROMA_RANGE, feature=Feature.TEXTURE_CHROMA)
# fmt: on

# The nine bits that drive one combiner, wherever they lie.
COMBINER_FIELDS = _combiner("", 0)

REGISTERS = {name: value for name, value in globals().items() if isinstance(value, Register)}


@cache
def kept_masks(features: Feature) -> list[int]:
    """For each offset / 4, the bits that a write stores on a card with `features`."""
    masks = [0] * 256
    for register in REGISTERS.values():
        for word in range(register.words):
            masks[register.offset // 4 + word] = register.kept_mask(features)
    return masks
