"""Reading image files, which are untrusted, and writing PNG files."""

import io
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, PngImagePlugin, UnidentifiedImageError

from glide.errors import AssetError
from glide.files import StrPath, write_bytes

MAX_PIXELS = 8193 * 8193  # A heightmap has one sample more than cells.
MAX_SIDE = 65536
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "PCX", "DDS", "TGA")


@contextmanager
def opened_image(source: StrPath | io.BytesIO, name: str) -> Iterator[ImageFile.ImageFile]:
    """Open an image and read only its header. Damage that is found inside the block is an AssetError too."""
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


def read_image(path: StrPath) -> Image.Image:
    """Decode an image file, and turn it upright if it has an orientation."""
    with opened_image(path, str(path)) as image:
        return ImageOps.exif_transpose(image)


def encode_png(pixels: NDArray[np.uint8 | np.uint16], text: Mapping[str, str] | None = None) -> bytes:
    """`pixels` are grey, RGB or RGBA bytes, or 16-bit grey. `text` becomes the file's text chunks."""
    file, chunks = io.BytesIO(), PngImagePlugin.PngInfo()
    for key, value in (text or {}).items():
        chunks.add_text(key, value)
    # Dither leaves little for the slower levels of compression to find.
    Image.fromarray(pixels).save(file, "PNG", compress_level=1, pnginfo=chunks)
    return file.getvalue()


def write_png(path: StrPath, pixels: NDArray[np.uint8 | np.uint16]) -> None:
    """The file appears, or replaces an older one, only once it is whole."""
    write_bytes(path, encode_png(pixels))
