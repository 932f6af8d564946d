"""Every card, declared once. Other code asks what a card has, never which card it is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntFlag, StrEnum, auto
from typing import NamedTuple, Self

MIB = 1 << 20
MAX_TMUS = 2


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


class ScreenMode(NamedTuple):
    """`buffer_pages` is the distance between two buffers, in units of 4096 bytes."""

    width: int
    height: int
    buffer_pages: int


@dataclass(frozen=True, kw_only=True)
class CardSpec:
    """Everything that decides a frame's bits: a row of the table, the settings that change it, and the mip rule."""

    name: str
    tmus: int
    boards: int = 1
    frame_mib: int  # On each board.
    texture_mib: int  # For each TMU, or for all of them if they share it.
    screens: tuple[ScreenMode, ...]
    texture_bank_bytes: int = 2 * MIB  # A texture may not cross a multiple of this.
    gamma: float = 1.7  # Glide loads this when it opens a screen.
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
    def settings(self) -> dict[str, int | float]:
        """The values of SETTINGS in which this card differs from its row."""
        row = CARDS[self.name]
        return {name: getattr(self, name) for name in SETTINGS if getattr(self, name) != getattr(row, name)}

    def with_settings(self, **settings: object) -> Self:
        """Raises ValueError for a setting that this card cannot have."""
        row = CARDS[self.name]
        for name, value in settings.items():
            if name not in SETTINGS:
                raise ValueError(f"a card has no setting {name!r}. Its settings are {', '.join(SETTINGS)}")
            if name == "gamma":
                if type(value) not in (int, float) or not 0 < value <= 20:  # type: ignore[operator]
                    raise ValueError(f"a card's gamma must be above 0 and at most 20, not {value!r}")
                continue
            sizes = [1 << power for power in range(getattr(row, name).bit_length())]
            if type(value) is not int or value not in sizes:
                raise ValueError(f"{name} of {self.name} must be {' or '.join(map(str, sizes))}, not {value!r}")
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
SETTINGS = ("tmus", "frame_mib", "texture_mib", "gamma")


_VOODOO1_SCREENS = (
    ScreenMode(512, 256, 64),
    ScreenMode(512, 384, 96),
    ScreenMode(640, 400, 150),
    ScreenMode(640, 480, 150),
    ScreenMode(800, 600, 247),
    ScreenMode(856, 480, 210),
    ScreenMode(960, 720, 338),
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

_VOODOO2 = CardSpec(
    name="voodoo2", tmus=2, frame_mib=4, texture_mib=4, screens=_VOODOO1_SCREENS, gamma=1.3, features=_VOODOO2_FEATURES
)

CARDS = {
    card.name: card
    for card in (
        CardSpec(name="voodoo1", tmus=2, frame_mib=4, texture_mib=4, screens=_VOODOO1_SCREENS),
        CardSpec(name="voodoo1-2mb", tmus=1, frame_mib=2, texture_mib=2, screens=_VOODOO1_SCREENS),
        _VOODOO2,
        replace(_VOODOO2, name="voodoo2-sli", boards=2),
        replace(_VOODOO2, name="voodoo3", frame_mib=16, texture_mib=16, features=_VOODOO3_FEATURES),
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
