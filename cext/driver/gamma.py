"""The gamma table (section 3; Glide 3, section 9)."""

from .arguments import Blob
from .c import FULL, bint, cast, f32, f64, lengths, libm, native, pointer, sst, text, u32, void
from .shadow_registers import field_bits, send
from .state import Glide
from .status import check_blob_size, ignore

# The chip has one more entry, for the top of the last step. It is always white.
GAMMA_ENTRIES = 32


@native
def send_gamma_entry(glide: pointer[Glide], entry: u32, red: u32, green: u32, blue: u32) -> void:
    color = (
        field_bits(sst.CLUT_DATA_RED, red)
        | field_bits(sst.CLUT_DATA_GREEN, green)
        | field_bits(sst.CLUT_DATA_BLUE, blue)
    )
    send(glide, sst.CLUT_DATA, field_bits(sst.CLUT_DATA_ENTRY, entry) | color)


@native
def gamma_level(entry: u32, gamma: f64) -> u32:
    level = cast(f32, 8 * entry) / FULL
    return cast(u32, libm.pow(level, 1 / gamma) * 255 + 0.5)


@native
def check_gamma(glide: pointer[Glide], gamma: f32, argument: text) -> bint:
    return gamma > 0 or ignore(glide, argument, "is not above 0")


@native
def guGammaCorrectionRGB(glide: pointer[Glide], red: f32, green: f32, blue: f32) -> void:
    if check_gamma(glide, red, "red") and check_gamma(glide, green, "green") and check_gamma(glide, blue, "blue"):
        for entry in range(GAMMA_ENTRIES):
            send_gamma_entry(glide, entry, gamma_level(entry, red), gamma_level(entry, green), gamma_level(entry, blue))
        send_gamma_entry(glide, GAMMA_ENTRIES, 255, 255, 255)


@native
def grGammaCorrectionValue(glide: pointer[Glide], gamma: f32) -> void:
    if check_gamma(glide, gamma, "gamma"):
        guGammaCorrectionRGB(glide, gamma, gamma, gamma)


@native
def grLoadGammaTable(glide: pointer[Glide], count: u32, red: Blob, green: Blob, blue: Blob) -> void:
    size = lengths.array_bytes(count, 4)
    if not (
        check_blob_size(glide, red, size) and check_blob_size(glide, green, size) and check_blob_size(glide, blue, size)
    ):
        return
    for entry in range(GAMMA_ENTRIES):
        low_byte = 4 * (entry if count <= GAMMA_ENTRIES else 8 * entry)
        if low_byte < size:
            send_gamma_entry(glide, entry, red.data[low_byte], green.data[low_byte], blue.data[low_byte])
    send_gamma_entry(glide, GAMMA_ENTRIES, 255, 255, 255)
