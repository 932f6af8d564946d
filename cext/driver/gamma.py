"""The gamma table (section 3; Glide 3, section 9; cards.md, sections 1 and 6)."""

from .arguments import Blob
from .c import FULL, address, bint, cards, cast, f32, f64, lengths, libm, native, pointer, sst, text, u32, void
from .card import has_feature, has_rule
from .shadow_registers import field_bits, send
from .state import Glide
from .status import check_blob_size, ignore


@native
def gamma_entries(glide: pointer[Glide]) -> u32:
    """Returns the number of entries that a program can set."""
    return 256 if has_feature(glide, cards.FEATURE_FULL_GAMMA_TABLE) else 32


@native
def send_gamma_entry(glide: pointer[Glide], entry: u32, red: u32, green: u32, blue: u32) -> void:
    color = (
        field_bits(sst.CLUT_DATA_RED, red)
        | field_bits(sst.CLUT_DATA_GREEN, green)
        | field_bits(sst.CLUT_DATA_BLUE, blue)
    )
    send(glide, sst.CLUT_DATA, field_bits(sst.CLUT_DATA_ENTRY, entry) | color)


@native
def finish_gamma_table(glide: pointer[Glide]) -> void:
    """A table that is interpolated has one more entry, for the top of its last step. That one is always white."""
    if glide.card.gamma_entries > gamma_entries(glide):
        send_gamma_entry(glide, gamma_entries(glide), 255, 255, 255)


@native
def gamma_level(level: u32, gamma: f64) -> u32:
    return cast(u32, libm.pow(cast(f32, level) / FULL, 1 / gamma) * 255 + 0.5)


@native
def load_gamma(glide: pointer[Glide], red: f32, green: f32, blue: f32) -> void:
    for entry in range(gamma_entries(glide)):
        level = entry * 256 // gamma_entries(glide)
        send_gamma_entry(glide, entry, gamma_level(level, red), gamma_level(level, green), gamma_level(level, blue))
    finish_gamma_table(glide)


@native
def setting_or(setting: f64, gamma: f64) -> f32:
    return setting if setting else gamma


@native
def load_gamma_settings(glide: pointer[Glide], gamma: f32) -> void:
    """Loads the card's setting for each channel that has one, and `gamma` for the others."""
    card = address(glide.card)
    load_gamma(
        glide,
        setting_or(card.gamma_red, gamma),
        setting_or(card.gamma_green, gamma),
        setting_or(card.gamma_blue, gamma),
    )


@native
def scaled_gamma(glide: pointer[Glide], gamma: f32, setting: f64) -> f32:
    if setting and has_rule(glide, cards.DRIVER_RULE_SCALED_GAMMA):
        return gamma * (setting / glide.card.gamma)
    return gamma


@native
def check_gamma(glide: pointer[Glide], gamma: f32, argument: text) -> bint:
    return gamma > 0 or ignore(glide, argument, "is not above 0")


@native
def guGammaCorrectionRGB(glide: pointer[Glide], red: f32, green: f32, blue: f32) -> void:
    if check_gamma(glide, red, "red") and check_gamma(glide, green, "green") and check_gamma(glide, blue, "blue"):
        red = scaled_gamma(glide, red, glide.card.gamma_red)
        green = scaled_gamma(glide, green, glide.card.gamma_green)
        load_gamma(glide, red, green, scaled_gamma(glide, blue, glide.card.gamma_blue))


@native
def grGammaCorrectionValue(glide: pointer[Glide], gamma: f32) -> void:
    if not check_gamma(glide, gamma, "gamma"):
        return
    if has_rule(glide, cards.DRIVER_RULE_REPLACED_GAMMA):
        load_gamma_settings(glide, gamma)
    else:
        guGammaCorrectionRGB(glide, gamma, gamma, gamma)


@native
def grLoadGammaTable(glide: pointer[Glide], count: u32, red: Blob, green: Blob, blue: Blob) -> void:
    size = lengths.array_bytes(count, 4)
    if not (
        check_blob_size(glide, red, size) and check_blob_size(glide, green, size) and check_blob_size(glide, blue, size)
    ):
        return
    entries = gamma_entries(glide)
    for entry in range(entries):
        low_byte = 4 * (entry if count <= entries else entry * 256 // entries)
        if low_byte < size:
            send_gamma_entry(glide, entry, red.data[low_byte], green.data[low_byte], blue.data[low_byte])
    finish_gamma_table(glide)
