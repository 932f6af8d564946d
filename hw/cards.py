"""Every card, declared once. Other code asks what a card has, never which card it is."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntFlag, StrEnum, auto
from typing import NamedTuple, Self

MIB = 1 << 20
PAGE_BYTES = 4096
MAX_TMUS = 2
_LOWEST_GAMMA = 0.01


class MipRule(StrEnum):
    """How a pixel's mip level is chosen (the chip's reference, section 7.4)."""

    FOOTPRINT = "footprint"
    DOSBOX = "dosbox"


class Feature(IntFlag):
    """What a card has that the Voodoo Graphics lacks."""

    NONE = 0

    # These belong to the chip (the chip's reference, section 14).
    WIDE_SCREENS = auto()
    FINE_WEIGHTS = auto()
    FOG_DITHER = auto()
    FLOAT_Z = auto()
    CHROMA_RANGE = auto()
    TEXTURE_CHROMA = auto()
    MIRROR = auto()
    PALETTE_ALPHA = auto()
    WHOLE_CHAIN_TRILINEAR = auto()
    SHARED_TEXTURE_MEMORY = auto()
    UNPADDED_LEVELS = auto()
    FULL_GAMMA_TABLE = auto()


class Extension(IntFlag):
    """Glide 3's extensions, by the names that grGetString lists."""

    NONE = 0
    FOGALPHA = auto()
    CHROMARANGE = auto()
    TEXCHROMA = auto()
    TEXMIRROR = auto()
    TEXUMA = auto()
    PALETTE6666 = auto()
    FOGCOORD = auto()
    RESOLUTION = auto()


class DriverRule(IntFlag):
    """The ways in which the cards' Glide drivers differ. docs/reference/cards.md has the details."""

    NONE = 0
    PASSTHROUGH = auto()  # The picture can be hidden, to show that of the 2D card.
    SCAN_LINE = auto()  # VIDEO_POSITION gives the scan line.
    RAW_FIFO_STATUS = auto()  # FIFO_FULLNESS gives the status register.
    EXACT_PATTERNS = auto()  # In grQueryResolutions, a value outside its range matches nothing.
    SPARE_AUX_BUFFER = auto()  # A screen gets an aux buffer that it did not ask for, if one fits.
    SETUP_UNIT = auto()  # Primitives go through the triangle setup unit.
    PACKED_COLORS = auto()  # Glide 2 gives the setup unit colours as whole bytes.
    BAND_CLEARS = auto()  # A clear fills whole bands of rows without dither.
    TEXTURE_RGB_FACTOR = auto()  # That combine factor turns texturing on.
    UNDITHERED_TRILINEAR = auto()  # Blending between mip levels turns LOD dither off.
    SHARED_PALETTE = auto()  # A palette download reaches every TMU.
    DIRECT_LOCKS = auto()  # Read locks and plain 565 write locks point straight at memory.
    ONLY_2X2_DITHER = auto()  # Glide 3 never uses the 4x4 matrix.
    DEPTH_MASK_FIRST = auto()  # In Glide 3 the depth mask always counts, and overrides the alpha mask.
    EXCHANGED_SWIZZLE = auto()  # Glide 3 exchanges the arguments of grLfbWriteColorSwizzle.
    REPLACED_GAMMA = auto()  # A channel's gamma setting replaces the argument of grGammaCorrectionValue.
    SCALED_GAMMA = auto()  # A channel's gamma setting scales the arguments of the gamma calls.


class ScreenMode(NamedTuple):
    width: int
    height: int
    buffer_pages: int  # The distance between two buffers.
    rates: tuple[int, ...]  # The refresh rates that grQueryResolutions lists, in Hz.

    @property
    def resolution(self) -> int:
        """Glide's number for this size."""
        return _RESOLUTIONS.index((self.width, self.height))


class VideoFilter(NamedTuple):
    """The output filter that Glide turns on."""

    limits: tuple[int, int, int]  # The largest differences of red, green and blue that it smooths.
    box_below: int = 0  # A narrower screen gets a 2x2 box. Any other gets four taps along the row.


class Variable(NamedTuple):
    """One of 3dfx's environment variables, and the SETTINGS that it sets."""

    name: str
    settings: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class DriverSpec:
    """What a card's Glide drivers answer, and how they behave."""

    hardware: str
    glide2_version: str
    glide3_version: str
    extension_list: str  # Its spaces matter: programs search it for a name with a space on each side.
    fbi_revision: int
    one_tmu_fbi_revision: int
    tmu_revision: int
    glide3_revision: int = 0  # If this is not 0, Glide 3 gives it for both chips.
    swap_history: int = 0  # The number of swaps that it remembers.
    texture_alignment: int = 8
    lfb_side: int = 1024  # A lock has this many rows, of this many pixels.
    reserved_bytes: int = 0  # A screen's buffers must leave this much of the frame buffer free.
    glide2_queue_bytes: int = 0  # The command queue takes this much from shared texture memory.
    glide3_queue_bytes: int = 0
    rules: DriverRule
    variables: tuple[Variable, ...]  # A later one overrides an earlier one.


@dataclass(frozen=True, kw_only=True)
class CardSpec:
    """Everything that decides a frame's bits: a row of the table, the settings that change it, and the mip rule."""

    name: str
    tmus: int
    boards: int = 1
    frame_mib: int  # On each board.
    texture_mib: int  # For each TMU, or for all of them if they share it.
    screens: tuple[ScreenMode, ...]
    driver: DriverSpec
    video_filter: VideoFilter
    texture_bank_bytes: int = 2 * MIB  # A texture may not cross a multiple of this.
    gamma: float = 1.7  # Glide loads this when it opens a screen.
    gamma_red: float = 0.0  # If this is not 0, it overrides the gamma of one channel.
    gamma_green: float = 0.0
    gamma_blue: float = 0.0
    swap_interval: int | None = None  # This overrides the argument of grBufferSwap.
    features: Feature = Feature.NONE
    mip_rule: MipRule = MipRule.FOOTPRINT

    def __str__(self) -> str:
        return f"{self.title} with mip rule {self.mip_rule}"

    @property
    def title(self) -> str:
        """The name, with any settings that differ from the row's."""
        settings = ", ".join(f"{name} {value}" for name, value in self.settings.items())
        return f"{self.name} ({settings})" if settings else self.name

    @property
    def frame_bytes(self) -> int:
        return self.boards * self.frame_mib * MIB

    @property
    def texture_bytes(self) -> int:
        return self.texture_mib * MIB

    @property
    def texture_memories(self) -> int:
        return 1 if Feature.SHARED_TEXTURE_MEMORY in self.features else self.tmus

    @property
    def max_side(self) -> int:
        """The most pixels that a side of a screen or of the linear frame buffer can have."""
        return 2048 if Feature.WIDE_SCREENS in self.features else 1024

    @property
    def gamma_entries(self) -> int:
        return 256 if Feature.FULL_GAMMA_TABLE in self.features else 33

    @property
    def extensions(self) -> Extension:
        return Extension(sum(Extension[name] for name in self.driver.extension_list.split()))

    @property
    def screen_pages(self) -> int:
        """The pages that all of a screen's buffers together may take."""
        return max(self.frame_bytes - self.driver.reserved_bytes, 0) // PAGE_BYTES

    @property
    def overrides_swap_interval(self) -> bool:
        """Two boards can only swap together, at a retrace."""
        return self.swap_interval is not None or self.boards > 1

    @property
    def swap_interval_override(self) -> int:
        return 1 if self.swap_interval is None else self.swap_interval

    def fits(self, screen: ScreenMode, color_buffers: int, aux_buffers: int) -> bool:
        return (color_buffers + aux_buffers) * screen.buffer_pages <= self.screen_pages

    def listed_modes(self) -> list[tuple[int, int, int, int, int]]:
        """The width, height, rate, colour buffers and aux buffers of each mode that grQueryResolutions lists."""
        return [
            (screen.width, screen.height, rate, color_buffers, aux_buffers)
            for screen in self.screens
            for rate, color_buffers, aux_buffers in itertools.product(screen.rates, (2, 3), (0, 1))
            if self.fits(screen, color_buffers, aux_buffers)
        ]

    @property
    def settings(self) -> dict[str, int | float]:
        """The values of SETTINGS in which this card differs from its row."""
        row = CARDS[self.name]
        return {name: getattr(self, name) for name in SETTINGS if getattr(self, name) != getattr(row, name)}

    def has_same_hardware(self, other: Self) -> bool:
        """Whether the cards differ at most in the mip rule and in settings that only the driver reads."""
        return all(getattr(self, name) == getattr(other, name) for name in ("name", *_HARDWARE_SETTINGS))

    def with_settings(self, **settings: object) -> Self:
        """Raises ValueError for a setting that this card cannot have."""
        row = CARDS[self.name]
        for name, value in settings.items():
            if name not in SETTINGS:
                raise ValueError(f"a card has no setting {name!r}. Its settings are {', '.join(SETTINGS)}")
            if name.startswith("gamma"):
                if type(value) not in (int, float) or not _LOWEST_GAMMA <= value <= 20:  # type: ignore[operator]
                    raise ValueError(f"a card's {name} must be from {_LOWEST_GAMMA} to 20, not {value!r:.40}")
            elif name == "swap_interval":
                if type(value) is not int or not 0 <= value <= 255:
                    raise ValueError(f"a card's swap_interval must be a whole number from 0 to 255, not {value!r:.40}")
            else:
                sizes = [1 << power for power in range(getattr(row, name).bit_length())]
                if type(value) is not int or value not in sizes:
                    choices = " or ".join(map(str, sizes))
                    raise ValueError(f"{name} of {self.name} must be {choices}, not {value!r:.40}")
        return replace(self, **settings)  # type: ignore[arg-type]

    def to_stored(self) -> dict[str, object]:
        """The keys that name this card in the header of a trace, a snapshot or a baseline."""
        stored: dict[str, object] = {"card": self.name, "mip_rule": self.mip_rule.value}
        return stored | ({"card_settings": self.settings} if self.settings else {})

    @staticmethod
    def from_stored(header: Mapping[str, object]) -> "CardSpec":
        """Reads those keys and ignores others. Raises ValueError.

        What a header leaves out means what it meant in version 1 of each format.
        """
        card = find_card(header.get("card", VERSION_1_CARD.name), header.get("mip_rule", VERSION_1_CARD.mip_rule))
        settings = header.get("card_settings", {})
        if not isinstance(settings, dict):
            raise ValueError(f"card_settings must be an object, not {settings!r:.40}")
        return card.with_settings(**settings)


# A user may change these, as 3dfx's environment variables did. A count or a size can only go down.
_CHANNEL_GAMMAS = ("gamma_red", "gamma_green", "gamma_blue")
_HARDWARE_SETTINGS = ("tmus", "frame_mib", "texture_mib")
SETTINGS = (*_HARDWARE_SETTINGS, "gamma", *_CHANNEL_GAMMAS, "swap_interval")


def _variables(**settings: str) -> tuple[Variable, ...]:
    return tuple(Variable(name, (setting,)) for name, setting in settings.items())


def _channel_variables(prefix: str) -> tuple[Variable, ...]:
    names = (f"{prefix}_RGAMMA", f"{prefix}_GGAMMA", f"{prefix}_BGAMMA")
    return _variables(**dict(zip(names, _CHANNEL_GAMMAS, strict=True)))


_SWAP_VARIABLE = Variable("FX_GLIDE_SWAPINTERVAL", ("swap_interval",))


_VOODOO1_DRIVER = DriverSpec(
    hardware="Voodoo Graphics",
    glide2_version="2.46",
    glide3_version="3.01.0001",
    extension_list="FOGALPHA ",
    fbi_revision=2,
    one_tmu_fbi_revision=2,
    tmu_revision=1,
    rules=DriverRule.PASSTHROUGH | DriverRule.SCAN_LINE | DriverRule.REPLACED_GAMMA,
    variables=(
        *_variables(SST_FBIMEM_SIZE="frame_mib", SST_TMUMEM_SIZE="texture_mib"),
        *_channel_variables("SST"),
        Variable("SST_GAMMA", _CHANNEL_GAMMAS),
        _SWAP_VARIABLE,
    ),
)

_LATER_RULES = (
    DriverRule.SETUP_UNIT | DriverRule.TEXTURE_RGB_FACTOR | DriverRule.UNDITHERED_TRILINEAR | DriverRule.SHARED_PALETTE
)

_VOODOO2_DRIVER = DriverSpec(
    hardware="Voodoo2",
    glide2_version="2.53",
    glide3_version="3.01",
    extension_list="CHROMARANGE TEXCHROMA TEXMIRROR PALETTE6666 FOGCOORD RESOLUTION",
    fbi_revision=0x104,
    one_tmu_fbi_revision=0x84,
    tmu_revision=4,
    swap_history=8,
    rules=_LATER_RULES
    | DriverRule.PASSTHROUGH
    | DriverRule.SCAN_LINE
    | DriverRule.SPARE_AUX_BUFFER
    | DriverRule.PACKED_COLORS
    | DriverRule.BAND_CLEARS
    | DriverRule.SCALED_GAMMA,
    variables=(
        *_variables(SSTV2_FBI_MEMSIZE="frame_mib", SSTV2_TMU_MEMSIZE="texture_mib", SSTV2_NUM_TMUS="tmus"),
        *_channel_variables("SSTV2"),
        Variable("SSTV2_GAMMA", _CHANNEL_GAMMAS),
        _SWAP_VARIABLE,
    ),
)

_VOODOO3_DRIVER = DriverSpec(
    hardware="Voodoo3 (tm)",
    glide2_version="2.60.00.0415",
    glide3_version="3.10.00.0435",
    extension_list=" CHROMARANGE TEXCHROMA TEXMIRROR TEXUMA PALETTE6666 FOGCOORD RESOLUTION ",
    fbi_revision=0x11002,
    one_tmu_fbi_revision=0x11002,
    tmu_revision=0x11002,
    glide3_revision=0x11100,
    swap_history=8,
    texture_alignment=16,
    lfb_side=2048,
    reserved_bytes=2 * MIB + 0x10000,
    glide2_queue_bytes=0x40000,
    glide3_queue_bytes=0xFF000,
    rules=_LATER_RULES
    | DriverRule.RAW_FIFO_STATUS
    | DriverRule.EXACT_PATTERNS
    | DriverRule.DIRECT_LOCKS
    | DriverRule.ONLY_2X2_DITHER
    | DriverRule.DEPTH_MASK_FIRST
    | DriverRule.EXCHANGED_SWIZZLE,
    variables=(
        *_variables(FX_GLIDE_FBRAM="frame_mib", FX_GLIDE_TMU_MEMSIZE="texture_mib", FX_GLIDE_NUM_TMU="tmus"),
        *_channel_variables("SSTH3"),
        _SWAP_VARIABLE,
    ),
)

# These are in the order of Glide's GR_RESOLUTION constants.
_RESOLUTIONS = (
    (320, 200), (320, 240), (400, 256), (512, 384), (640, 200), (640, 350), (640, 400), (640, 480),
    (800, 600), (960, 720), (856, 480), (512, 256), (1024, 768), (1280, 1024), (1600, 1200), (400, 300),
    (1152, 864), (1280, 960), (1600, 1024), (1792, 1344), (1856, 1392), (1920, 1440), (2048, 1536), (2048, 2048),
)  # fmt: skip

_VOODOO1_SCREENS = (
    ScreenMode(512, 256, 64, ()),
    ScreenMode(512, 384, 96, (60, 72, 75, 85, 120)),
    ScreenMode(640, 400, 150, (70, 75, 85, 120)),
    ScreenMode(640, 480, 150, (60, 75, 85, 120)),
    ScreenMode(800, 600, 247, (60, 75, 85)),
    ScreenMode(856, 480, 210, ()),
    ScreenMode(960, 720, 338, ()),
)

_VOODOO2_SCREENS = (
    ScreenMode(512, 384, 96, (60, 72, 75, 85, 120)),
    ScreenMode(640, 400, 130, (70, 75, 85, 120)),
    ScreenMode(640, 480, 150, (60, 75, 85, 120)),
    ScreenMode(800, 600, 247, (60, 75, 85, 120)),
    ScreenMode(856, 480, 210, (60,)),
    ScreenMode(960, 720, 345, (60, 75, 85)),
    ScreenMode(1024, 768, 384, (60, 75, 85)),
)

# A page holds a tile of 64 by 32 pixels.
_VOODOO3_SCREENS = tuple(
    ScreenMode(width, height, math.ceil(width / 64) * math.ceil(height / 32), (60, 70, 72, 75, 80, 85, 90, 100, 120))
    for width, height in _RESOLUTIONS
)

_VOODOO2_FEATURES = (
    Feature.WIDE_SCREENS
    | Feature.FINE_WEIGHTS
    | Feature.FOG_DITHER
    | Feature.FLOAT_Z
    | Feature.CHROMA_RANGE
    | Feature.TEXTURE_CHROMA
    | Feature.MIRROR
    | Feature.PALETTE_ALPHA
    | Feature.WHOLE_CHAIN_TRILINEAR
)
_VOODOO3_FEATURES = (
    _VOODOO2_FEATURES | Feature.SHARED_TEXTURE_MEMORY | Feature.UNPADDED_LEVELS | Feature.FULL_GAMMA_TABLE
)

_VOODOO1 = CardSpec(
    name="voodoo1",
    tmus=2,
    frame_mib=4,
    texture_mib=4,
    screens=_VOODOO1_SCREENS,
    driver=_VOODOO1_DRIVER,
    video_filter=VideoFilter((8, 4, 8)),
)
_VOODOO2 = CardSpec(
    name="voodoo2",
    tmus=2,
    frame_mib=4,
    texture_mib=4,
    screens=_VOODOO2_SCREENS,
    driver=_VOODOO2_DRIVER,
    video_filter=_VOODOO1.video_filter,
    gamma=1.3,
    features=_VOODOO2_FEATURES,
)
_VOODOO3 = CardSpec(
    name="voodoo3",
    tmus=2,
    frame_mib=16,
    texture_mib=16,
    screens=_VOODOO3_SCREENS,
    driver=_VOODOO3_DRIVER,
    video_filter=VideoFilter((16, 8, 16), box_below=1024),
    texture_bank_bytes=16 * MIB,
    gamma=1.3,
    features=_VOODOO3_FEATURES,
)

CARDS = {
    card.name: card
    for card in (
        _VOODOO1,
        replace(_VOODOO1, name="voodoo1-2mb", tmus=1, frame_mib=2, texture_mib=2),
        _VOODOO2,
        replace(_VOODOO2, name="voodoo2-sli", boards=2),
        _VOODOO3,
    )
}

DEFAULT_CARD = CARDS["voodoo1"]

# What a file means if it names no card and no mip rule.
VERSION_1_CARD = replace(CARDS["voodoo1"], mip_rule=MipRule.DOSBOX)


def find_card(card: object = None, mip_rule: object = None, *, base: CardSpec = DEFAULT_CARD) -> CardSpec:
    """The card that a name or a CardSpec and a mip rule ask for. Either may be None, to keep that of `base`.

    Raises ValueError, with the choices, for an unknown name.
    """
    if card is None:
        found = base
    elif isinstance(card, CardSpec):
        found = card
    elif isinstance(card, str) and card in CARDS:
        found = base if card == base.name else replace(CARDS[card], mip_rule=base.mip_rule)
    else:
        raise ValueError(f"the card must be one of {', '.join(CARDS)}, not {card!r:.40}")
    if mip_rule is None:
        return found
    if mip_rule not in list(MipRule):
        raise ValueError(f"the mip rule must be one of {', '.join(MipRule)}, not {mip_rule!r:.40}")
    return replace(found, mip_rule=MipRule(str(mip_rule)))


def chip_card(tmus: int | None, card: CardSpec | str | None, mip_rule: MipRule | str | None) -> CardSpec:
    """The card of a chip or a model. `tmus` alone picks the first row that has so many."""
    if tmus is not None and card is None:
        card = next((row for row in CARDS.values() if row.tmus == tmus), None)
        if card is None:
            raise ValueError(f"a card has 1 or 2 TMUs, not {tmus}")
    found = find_card(card, mip_rule)
    return found if tmus is None else found.with_settings(tmus=tmus)
