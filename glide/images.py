"""Reading image files, which are untrusted, and writing PNG files.

Pillow is imported only when it is needed, because a replay that writes no picture should start quickly.
"""

import io
import re
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from glide.errors import AssetError
from glide.files import StrPath, write_bytes

if TYPE_CHECKING:
    from PIL import Image, ImageFile

MAX_PIXELS = 8193 * 8193  # A heightmap has one sample more than cells.
MAX_SIDE = 65536

_SUFFIXES = {
    "PNG": (".png", ".apng"),
    "JPEG": (".jpg", ".jpeg"),
    "WEBP": (".webp",),
    "BMP": (".bmp",),
    "GIF": (".gif",),
    "TIFF": (".tif", ".tiff"),
    "PPM": (".ppm", ".pgm", ".pnm"),
    "PCX": (".pcx",),
    "DDS": (".dds",),
    "TGA": (".tga",),
}
FORMATS = tuple(_SUFFIXES)
IMAGE_SUFFIXES = tuple(suffix for suffixes in _SUFFIXES.values() for suffix in suffixes)

_OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


@contextmanager
def opened_image(source: StrPath | io.BytesIO, name: str) -> Iterator["ImageFile.ImageFile"]:
    """Open an image and read only its header. Damage that is found inside the block is an AssetError too."""
    from PIL import Image, UnidentifiedImageError

    too_large = f"{name}: the image is larger than the limit of {MAX_PIXELS:,} pixels"
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise AssetError(too_large)
            if max(image.size) > MAX_SIDE:
                raise AssetError(f"{name}: a side of the image is longer than the limit of {MAX_SIDE:,} pixels")
            yield image
    except Image.DecompressionBombError as error:
        raise AssetError(too_large) from error
    except UnidentifiedImageError as error:
        raise AssetError(f"{name}: not an image in one of {', '.join(FORMATS)}") from error
    except (OSError, ValueError, SyntaxError, EOFError, NotImplementedError) as error:
        cause = getattr(error, "strerror", None)
        problem = f"cannot read: {cause}" if cause else f"the image is damaged: {error}"
        raise AssetError(f"{name}: {problem}") from error


def read_image(path: StrPath) -> "Image.Image":
    """Decode an image file, and turn it upright if it has an orientation."""
    from PIL import ImageOps

    with opened_image(path, str(path)) as image:
        return ImageOps.exif_transpose(image)


def read_rgb_16(source: StrPath | io.BytesIO, name: str) -> NDArray[np.uint16] | None:
    """The upright RGB of a PNG, TIFF or PPM with several 16-bit channels. Returns None for any other image.

    Pillow keeps only the high byte of each sample. So the file is decoded twice, once in the wrong byte order.
    """
    from PIL import ImageOps

    halves = []
    for is_low in False, True:
        with opened_image(source, name) as image:
            if not image.tile or not (mode := _16_bit_raw_mode(image.tile[0])):
                return None
            channels = [0, 1, 2]
            if mode == "LA;16B":
                mode, channels = "RGBA", [int(is_low)] * 3
            elif is_low:
                mode = mode[:-1] + _OTHER_BYTE_ORDER[mode[-1]]
            image.tile = [_with_raw_mode(tile, mode) for tile in image.tile]
            halves.append(np.asarray(ImageOps.exif_transpose(image))[..., channels].astype(np.uint16))
    return halves[0] * np.uint16(256) + halves[1]


def _16_bit_raw_mode(tile: "ImageFile._Tile") -> str | None:
    if tile.codec_name == "ppm":
        return "RGB;16B" if tile.args == ("RGB", 0xFFFF) else None
    mode = str(tile.args[0] if isinstance(tile.args, tuple) and tile.args else tile.args)
    return mode if re.fullmatch("RGB[AX]?;16[BLN]|LA;16B", mode) else None


def _with_raw_mode(tile: "ImageFile._Tile", mode: str) -> "ImageFile._Tile":
    if tile.codec_name == "ppm":
        return tile._replace(codec_name="raw", args=mode)
    return tile._replace(args=(mode, *tile.args[1:]) if isinstance(tile.args, tuple) else mode)


def encode_png(pixels: NDArray[np.uint8 | np.uint16], text: Mapping[str, str] | None = None) -> bytes:
    """`pixels` are grey, RGB or RGBA bytes, or 16-bit grey. `text` becomes the file's text chunks."""
    from PIL import Image, PngImagePlugin

    file, chunks = io.BytesIO(), PngImagePlugin.PngInfo()
    for key, value in (text or {}).items():
        chunks.add_text(key, value)
    # Dither leaves little for the slower levels of compression to find.
    Image.fromarray(pixels).save(file, "PNG", compress_level=1, pnginfo=chunks)
    return file.getvalue()


def write_png(path: StrPath, pixels: NDArray[np.uint8 | np.uint16]) -> None:
    """The file appears, or replaces an older one, only once it is whole."""
    write_bytes(path, encode_png(pixels))
