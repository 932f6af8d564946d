"""Reading TIFF files of more than eight bits a sample, of which Pillow refuses some and misreads others."""

import io
import logging
import math
from typing import NamedTuple

import numpy as np
import tifffile

from glide.errors import AssetError
from glide.images import MAX_PIXELS, MAX_SIDE
from glide.scene import budget
from glide.scene.arrays import Array
from glide.scene.assets.pictures import Picture

MAX_BYTES = 8 * MAX_PIXELS

# A damaged file gets one error of ours, and not the library's remarks as well.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class Raster(NamedTuple):
    samples: Array | None
    """An upright array of (row, column, band). It is None for a file that is to be read with Pillow."""
    no_data: float | None


def read_tiff(picture: Picture, data: bytes) -> Raster:
    try:
        with tifffile.TiffFile(io.BytesIO(data)) as file:
            page = file.pages.first
            mark = str(page.tags.valueof("GDAL_NODATA", "")).strip("\0 ").replace(",", ".")
            return Raster(_samples(picture, page, len(data)), float(mark) if mark else None)
    except AssetError:
        raise
    except Exception as error:  # The library has no exception of its own for most kinds of damage.
        raise AssetError(f"{picture.name}: the image is damaged: {error}") from error


def _samples(picture: Picture, page: tifffile.TiffPage, file_bytes: int) -> Array | None:
    if page.dtype in (np.uint8, np.bool_) or page.photometric == tifffile.PHOTOMETRIC.PALETTE:
        return None
    if page.dtype is None or page.dtype.kind not in "iuf":
        raise AssetError(f"{picture.name}: the samples are neither integers nor floats")
    pixels, values = page.imagelength * page.imagewidth, max(page.size, math.prod(page.chunks))
    if not 0 < pixels <= MAX_PIXELS or max(page.shaped) > MAX_SIDE or values * page.dtype.itemsize > MAX_BYTES:
        raise AssetError(f"{picture.name}: an image may have from 1 to {MAX_PIXELS:,} pixels, and {MAX_SIDE:,} a side")
    budget.spend_on_image(picture.key, picture.name, file_bytes, pixels)
    try:
        planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    except (ValueError, ImportError, NotImplementedError) as error:
        if "imagecodecs" not in str(error) and not isinstance(error, ImportError):
            raise
        # Pillow has the codecs that tifffile lacks, and reads the commonest layouts rightly.
        if page.parent.byteorder == "<" and page.samplesperpixel == 1 and page.dtype in ("u2", "i2", "i4", "f4"):
            return None
        raise AssetError(f"{picture.name}: this TIFF's compression needs: pip install imagecodecs") from error
    bands = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    bands = bands[..., : 3 if page.photometric == tifffile.PHOTOMETRIC.RGB else 1]
    return _upright(bands, int(page.tags.valueof("Orientation", 1)))


def _upright(samples: Array, orientation: int) -> Array:
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    return samples[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
