"""The gamma table (section 3; Glide 3, section 9)."""

from .c import FULL, bint, cast, f32, f64, lengths, libm, native, pointer, sst, text, u32, void
from .copies import placed, send
from .outcome import holds, ignore
from .state import Blob, Glide

# The chip has one more, for the top of the last step. It is always white.
GAMMA_ENTRIES = 32


@native
def send_gamma_entry(glide: pointer[Glide], entry: u32, red: u32, green: u32, blue: u32) -> void:
    color = placed(sst.CLUT_DATA_RED, red) | placed(sst.CLUT_DATA_GREEN, green) | placed(sst.CLUT_DATA_BLUE, blue)
    send(glide, sst.CLUT_DATA, placed(sst.CLUT_DATA_ENTRY, entry) | color)


@native
def corrected(entry: u32, gamma: f64) -> u32:
    level = cast(f32, 8 * entry) / FULL
    return cast(u32, libm.pow(level, 1 / gamma) * 255 + 0.5)


@native
def is_gamma(glide: pointer[Glide], gamma: f32, argument: text) -> bint:
    return gamma > 0 or ignore(glide, argument, "is not above 0")


@native
def guGammaCorrectionRGB(glide: pointer[Glide], red: f32, green: f32, blue: f32) -> void:
    if is_gamma(glide, red, "red") and is_gamma(glide, green, "green") and is_gamma(glide, blue, "blue"):
        for entry in range(GAMMA_ENTRIES):
            send_gamma_entry(glide, entry, corrected(entry, red), corrected(entry, green), corrected(entry, blue))
        send_gamma_entry(glide, GAMMA_ENTRIES, 255, 255, 255)


@native
def grGammaCorrectionValue(glide: pointer[Glide], gamma: f32) -> void:
    if is_gamma(glide, gamma, "gamma"):
        guGammaCorrectionRGB(glide, gamma, gamma, gamma)


@native
def grLoadGammaTable(glide: pointer[Glide], count: u32, red: Blob, green: Blob, blue: Blob) -> void:
    size = lengths.array_bytes(count, 4)
    if not (holds(glide, red, size) and holds(glide, green, size) and holds(glide, blue, size)):
        return
    for entry in range(GAMMA_ENTRIES):
        low_byte = 4 * (entry if count <= GAMMA_ENTRIES else 8 * entry)
        if low_byte < size:
            send_gamma_entry(glide, entry, red.data[low_byte], green.data[low_byte], blue.data[low_byte])
    send_gamma_entry(glide, GAMMA_ENTRIES, 255, 255, 255)
