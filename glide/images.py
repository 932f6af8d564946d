"""Image files, which come from strangers as traces do."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from glide.errors import AssetError
from glide.files import StrPath

MAX_PIXELS = 8193 * 8193  # A heightmap has one sample more than cells.
MAX_SIDE = 65536
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "PCX", "DDS", "TGA")


@contextmanager
def opened_image(source: StrPath | io.BytesIO, name: str) -> Iterator[ImageFile.ImageFile]:
    """An image of which only the header has been read. Damage that the block comes upon is an AssetError too."""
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
    """An image file, decoded, and upright if it says which way is up."""
    with opened_image(path, str(path)) as image:
        return ImageOps.exif_transpose(image)
