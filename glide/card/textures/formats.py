"""Where each texture format keeps its channels, and conversion between RGBA bytes and texels."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.api.constants import TextureFormat
from glide.card.arrays import describe
from glide.card.textures.palette import nearest_color
from glide.errors import UsageError

Texels = NDArray[np.uint8] | NDArray[np.uint16]


class TexelLayout(NamedTuple):
    """The widths of a texel's fields, from the top bit down. A code names a colour of a palette or an NCC table."""

    alpha: int = 0
    red: int = 0
    green: int = 0
    blue: int = 0
    intensity: int = 0
    code: int = 0

    @property
    def dtype(self) -> type[np.uint8] | type[np.uint16]:
        return np.uint8 if sum(self) == 8 else np.uint16


LAYOUTS = {
    TextureFormat.RGB_332: TexelLayout(red=3, green=3, blue=2),
    TextureFormat.YIQ_422: TexelLayout(code=8),
    TextureFormat.ALPHA_8: TexelLayout(alpha=8),
    TextureFormat.INTENSITY_8: TexelLayout(intensity=8),
    TextureFormat.ALPHA_INTENSITY_44: TexelLayout(alpha=4, intensity=4),
    TextureFormat.P_8: TexelLayout(code=8),
    TextureFormat.ARGB_8332: TexelLayout(alpha=8, red=3, green=3, blue=2),
    TextureFormat.AYIQ_8422: TexelLayout(alpha=8, code=8),
    TextureFormat.RGB_565: TexelLayout(red=5, green=6, blue=5),
    TextureFormat.ARGB_1555: TexelLayout(alpha=1, red=5, green=5, blue=5),
    TextureFormat.ARGB_4444: TexelLayout(alpha=4, red=4, green=4, blue=4),
    TextureFormat.ALPHA_INTENSITY_88: TexelLayout(alpha=8, intensity=8),
    TextureFormat.AP_88: TexelLayout(alpha=8, code=8),
}
PALETTE_FORMATS = (TextureFormat.P_8, TextureFormat.AP_88)
NCC_FORMATS = (TextureFormat.YIQ_422, TextureFormat.AYIQ_8422)

_LUMA = np.array([77, 150, 29])  # These are the weights of ITU-R BT.601, in 256ths.


def as_format(format: TextureFormat | str, where: str) -> TextureFormat:
    for known in LAYOUTS:
        if format.upper() == known.name if isinstance(format, str) else format == known:
            return known
    names = ", ".join(known.name for known in LAYOUTS)
    raise UsageError(f"{where} must be one of {names}, not {describe(format)}")


def best_format(rgba: NDArray[np.uint8], indexed: bool) -> TextureFormat:
    """The format that loses least of a picture. `indexed` says that its source had a palette."""
    alpha = rgba[..., 3]
    opaque = (alpha == 255).all()
    if indexed:
        return TextureFormat.P_8 if opaque else TextureFormat.AP_88
    if (rgba[..., :2] == rgba[..., 1:3]).all():
        return TextureFormat.INTENSITY_8 if opaque else TextureFormat.ALPHA_INTENSITY_88
    if opaque:
        return TextureFormat.RGB_565
    return TextureFormat.ARGB_1555 if np.isin(alpha, (0, 255)).all() else TextureFormat.ARGB_4444


def encode(rgba: NDArray[np.uint8], format: TextureFormat, colors: NDArray[np.uint8] | None) -> Texels:
    """The nearest texel to each pixel. `colors` are the 256 that a palette or NCC format can name."""
    layout = LAYOUTS[format]
    rgb = rgba[..., :3]
    channels = {"red": rgb[..., 0], "green": rgb[..., 1], "blue": rgb[..., 2], "alpha": rgba[..., 3]}
    if layout.intensity:
        channels["intensity"] = (rgb @ _LUMA + 128) >> 8
    if colors is not None:
        channels["code"] = nearest_color(rgba[..., : colors.shape[1]], colors)
    texels = np.zeros(rgba.shape[:-1], np.uint16)
    for name, bits in layout._asdict().items():
        if bits:
            texels = texels << bits | _nearest_fields(bits)[channels[name]]
    return texels.astype(np.uint8) if layout.dtype is np.uint8 else texels


def decode(texels: Texels, format: TextureFormat, colors: NDArray[np.uint8] | None) -> NDArray[np.uint8]:
    """The RGBA that a TMU sees in each texel."""
    layout = LAYOUTS[format]
    fields, shift = {}, sum(layout)
    for name, bits in layout._asdict().items():
        if bits:
            shift -= bits
            fields[name] = _widened(bits)[texels >> shift & (1 << bits) - 1]
    rgba = np.empty((*texels.shape, 4), np.uint8)
    rgba[..., 3] = fields.get("alpha", 255)
    if colors is not None:
        rgba[..., : colors.shape[1]] = colors[fields["code"]]
    elif layout.red:
        rgba[..., :3] = np.stack([fields["red"], fields["green"], fields["blue"]], axis=-1)
    else:
        rgba[..., :3] = fields["intensity" if layout.intensity else "alpha"][..., None]
    return rgba


def round_to_bits(channels: NDArray[np.uint8], bits: int) -> NDArray[np.uint8]:
    """The nearest bytes that a TMU can make from fields of so many bits."""
    return _widened(bits)[_nearest_fields(bits)[channels]]


@cache
def _widened(bits: int) -> NDArray[np.uint8]:
    """The byte for each value of a field, which is made by repeating its bits."""
    return np.array([int((f"{value:0{bits}b}" * 8)[:8], 2) for value in range(1 << bits)], np.uint8)


@cache
def _nearest_fields(bits: int) -> NDArray[np.uint8]:
    """For each byte, the value of a field that widens most nearly to it."""
    fields: NDArray[np.intp] = np.abs(np.arange(256)[:, None] - _widened(bits)).argmin(axis=1)
    return fields.astype(np.uint8)
