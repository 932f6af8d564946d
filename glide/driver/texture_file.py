"""3dfx's .3df texture files (glide2.md, section 11)."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from glide.api.constants import Aspect, Lod, TextureFormat
from glide.errors import AssetError, counted
from glide.files import StrPath

_MAX_HEADER_BYTES = 99
_NUMBER = rb"([+-]\d{1,8}+|\d{1,9}+)"
# Just what the libraries' sscanf takes, in cext/dropin/texture_file.c.
_WORDS = [b"3df", b"v", rb"\S++", rb"(\S++)", b"lod", b"range:", *[_NUMBER] * 2, b"aspect", b"ratio:", *[_NUMBER] * 2]
_HEADER = re.compile(rb"\s*".join(_WORDS))
_FORMATS = {
    "rgb332": TextureFormat.RGB_332,
    "yiq": TextureFormat.YIQ_422,
    "a8": TextureFormat.ALPHA_8,
    "i8": TextureFormat.INTENSITY_8,
    "ai44": TextureFormat.ALPHA_INTENSITY_44,
    "p8": TextureFormat.P_8,
    "argb8332": TextureFormat.ARGB_8332,
    "ayiq8422": TextureFormat.AYIQ_8422,
    "rgb565": TextureFormat.RGB_565,
    "argb1555": TextureFormat.ARGB_1555,
    "argb4444": TextureFormat.ARGB_4444,
    "ai88": TextureFormat.ALPHA_INTENSITY_88,
    "ap88": TextureFormat.AP_88,
}


@dataclass(frozen=True)
class Texture3df:
    """Levels and the aspect ratio have Glide 2's numbers. `table` is a GuNccTable's or a GuTexPalette's bytes."""

    width: int
    height: int
    small_lod: Lod
    large_lod: Lod
    aspect: Aspect
    format: TextureFormat
    mem_required: int
    table: bytes | None = None
    data: bytes | None = None


def read_3df(path: StrPath, *, header_only: bool = False) -> Texture3df:
    """gu3dfLoad, or with `header_only` gu3dfGetInfo. Raises AssetError if the file is unsound."""
    with Path(path).open("rb") as file:
        try:
            texture = _read_header(file)
            return texture if header_only else _read_body(file, texture)
        except ValueError as error:
            raise AssetError(f"{path}: {error}") from None


def _read_header(file: BinaryIO) -> Texture3df:
    header = b"".join(file.readline(_MAX_HEADER_BYTES) for _ in range(4))
    words = _HEADER.match(header.partition(b"\0")[0])
    if not words or len(header) > _MAX_HEADER_BYTES or header.count(b"\n") != 4:
        raise ValueError("it does not start with the four lines of a .3df header")
    name = words[1].decode(errors="replace").lower()
    smallest, largest, across, down = map(int, words.groups()[1:])
    small, large = (Lod.__members__.get(f"LOD_{side}") for side in (smallest, largest))
    aspect = Aspect.__members__.get(f"ASPECT_{across}x{down}")
    if name not in _FORMATS:
        raise ValueError(f"its format {name!r} is none of {', '.join(_FORMATS)}")
    if small is None or large is None or smallest > largest:
        raise ValueError(f"its lod range {smallest} {largest} is not two rising powers of two up to 256")
    if aspect is None:
        raise ValueError(f"its aspect ratio {across} {down} is not 1 to 1, 2, 4 or 8, either way round")
    sides = (256 >> level for level in range(large, small + 1))
    texels = sum(side * max(side // (across * down), 1) for side in sides)
    texel_format = _FORMATS[name]
    size = texels * _texel_bytes(texel_format)
    return Texture3df(largest // down, largest // across, small, large, aspect, texel_format, size)


def _read_body(file: BinaryIO, header: Texture3df) -> Texture3df:
    table = None
    if header.format in (TextureFormat.YIQ_422, TextureFormat.AYIQ_8422):
        table = _ncc_table(_read_numbers(file, 2, 80))
    elif header.format in (TextureFormat.P_8, TextureFormat.AP_88):
        table = _read_numbers(file, 4, 1024).tobytes()
    data = _read_numbers(file, _texel_bytes(header.format), header.mem_required).tobytes()
    return replace(header, table=table, data=data)


def _texel_bytes(texel_format: TextureFormat) -> int:
    return 2 if texel_format >= TextureFormat.TEXFMT_16BIT else 1


def _read_numbers(file: BinaryIO, each: int, size: int) -> NDArray[np.unsignedinteger]:
    data = file.read(size)
    if len(data) < size:
        raise ValueError(f"it ends at least {counted(size - len(data), 'byte')} early")
    return np.frombuffer(data, f">u{each}").astype(f"<u{each}")


def _ncc_table(numbers: NDArray[np.unsignedinteger]) -> bytes:
    lumas = numbers[:16].astype(np.uint8).tobytes()
    chromas = numbers[16:].reshape(8, 3) & 0x1FF
    packed = np.asarray(chromas @ [1 << 18, 1 << 9, 1], "<u4")
    return lumas + chromas.tobytes() + lumas + packed.tobytes()
