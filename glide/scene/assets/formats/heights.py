"""Reading a grid of heights from an image or a raw file, and filling its voids (docs/reference/assets.md)."""

import io
import math
import warnings
from pathlib import PurePath
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from glide.errors import AssetError, GlideWarning
from glide.files import StrPath
from glide.images import IMAGE_SUFFIXES, MAX_PIXELS, MAX_SIDE, opened_image, read_rgb_16
from glide.scene import budget
from glide.scene.arrays import Array, Floats, Mask, floats
from glide.scene.assets.pictures import Picture

_RAW_TYPES = {".hgt": ("i2",), ".r16": ("u2",), ".r32": ("f4",), ".r8": ("u1",), ".raw": ("u2", "u1")}
HEIGHT_SUFFIXES = (*IMAGE_SUFFIXES, *_RAW_TYPES)

_USUAL_VOIDS = -32768, -32767, -9999
_MIN_HUGE = 1e30  # Files of floats mark a void with the largest or the smallest number that they can hold.
_OVERSHOOT = 0.01  # Resampling takes a few fractions a little past 0 and 1.
_TIFF_SIGNATURES = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"


class Heights(NamedTuple):
    levels: Array
    """The samples as the file gives them, with the top row first."""
    white: int
    """The level that stands for the full height."""


def read_heights(
    source: Picture | StrPath | Image.Image | Array,
    no_data: float | None = None,
    width: int | None = None,
    byte_order: Literal["little", "big"] = "little",
) -> Heights:
    """`no_data` marks voids, beside the marks that the file has. `width` and `byte_order` are for raw files."""
    picture = Picture.of(source)
    data, suffix = picture.source(), PurePath(picture.name).suffix.lower()
    if isinstance(data, bytes) and suffix in _RAW_TYPES:
        order = ">" if suffix == ".hgt" or byte_order == "big" else "<"
        dtypes = [np.dtype(order + kind) for kind in _RAW_TYPES[suffix]]
        samples, mark = _raw_levels(picture.name, data, dtypes, width)[..., None], None
    else:
        samples, mark = _image_samples(picture, data)

    levels = samples[..., 0] if samples.shape[2] == 1 else samples.sum(axis=-1, dtype=np.float32) / samples.shape[2]
    levels = floats(levels) if levels.dtype == np.float16 else levels
    voids = _voids(levels, [value for value in (mark, no_data) if value is not None])
    if voids.all():
        raise AssetError(f"{picture.name}: every sample is a void, and there are no heights")
    if voids.any():
        levels = _filled(floats(np.where(voids, 0, levels)), ~voids)
        message = f"{picture.name}: {voids.sum():,} voids are filled from the land around them"
        warnings.warn(message, GlideWarning, stacklevel=2)
    if samples.dtype.kind == "f" and levels.min() >= -_OVERSHOOT and levels.max() <= 1 + _OVERSHOOT:
        return Heights(levels, 1)
    return Heights(levels, 255 if samples.itemsize == 1 else 65535)


def _raw_levels(name: str, data: bytes, dtypes: list[np.dtype], width: int | None) -> Array:
    for dtype in dtypes:
        count = len(data) // dtype.itemsize
        side = width or math.isqrt(count)
        rows = count // side if width else side
        if min(side, rows) > 1 and side * rows * dtype.itemsize == len(data):
            if count > MAX_PIXELS or max(side, rows) > MAX_SIDE:
                raise AssetError(f"{name}: a grid may have {MAX_PIXELS:,} samples, and {MAX_SIDE:,} a side")
            return np.frombuffer(data, dtype).reshape(rows, side).astype(dtype.newbyteorder("="))
    shape = f"rows of {width:,}" if width else "a square of"
    advice = "" if width else ". If the grid is not square, give terrain.raw_width"
    raise AssetError(f"{name}: {len(data):,} bytes are not {shape} {8 * dtypes[0].itemsize}-bit samples{advice}")


def _image_samples(picture: Picture, data: bytes | Image.Image) -> tuple[Array, float | None]:
    """The samples as (row, column, band), and the value with which the file marks a void."""
    samples, mark = None, None
    if isinstance(data, bytes) and data.startswith(_TIFF_SIGNATURES):
        from glide.scene.assets.formats.tiff import read_tiff  # Importing its library takes some time.

        samples, mark = read_tiff(picture, data)
    elif isinstance(data, bytes):
        samples = _deep_color(picture, data)
    if samples is not None:
        return samples, mark
    image = picture.decoded()
    if image.mode in ("L", "F") or image.mode.startswith("I"):
        return np.asarray(image)[..., None], mark
    return np.asarray(image.convert("RGBA"))[..., :3], mark


def _deep_color(picture: Picture, data: bytes) -> Array | None:
    """The samples of a colour image of more than eight bits, which Pillow would cut to eight."""
    with opened_image(io.BytesIO(data), picture.name) as image:
        budget.spend_on_image(picture.key, picture.name, len(data), image.width * image.height)
        tile = image.tile[0] if image.format == "PPM" and image.mode == "RGB" else None
        if tile and isinstance(tile.args, tuple) and (white := int(tile.args[-1])) > 255:
            body, count = data[tile.offset :], 3 * image.width * image.height
            is_text = tile.codec_name == "ppm_plain"
            values = np.fromstring(body, np.int32, sep=" ")[:count] if is_text else np.frombuffer(body, ">u2", count)
            scaled: Array = np.rint(values.clip(0, white) * np.float32(65535 / white)).astype(np.uint16)
            return scaled.reshape(image.height, image.width, 3)
    return read_rgb_16(io.BytesIO(data), picture.name)


def _voids(levels: Array, marks: list[float]) -> Mask:
    voids = ~(np.abs(levels) < _MIN_HUGE) if levels.dtype.kind == "f" else np.zeros(levels.shape, bool)
    for mark in {*marks, *(() if levels.dtype.kind == "u" else _USUAL_VOIDS)}:
        if abs(mark) < _MIN_HUGE:
            voids |= levels == mark
    return voids


def _filled(levels: Floats, known: Mask) -> Floats:
    """Fill each void from a grid of half the size, whose own voids are filled in the same way."""
    if known.all():
        return levels
    padding = [(0, side % 2) for side in levels.shape]

    def sums_of_four(values: Array) -> Array:
        padded = np.pad(values, padding)
        return np.asarray(padded[::2, ::2] + padded[1::2, ::2] + padded[::2, 1::2] + padded[1::2, 1::2])

    counts = sums_of_four(known.astype(np.uint8))
    coarse = _filled(floats(sums_of_four(np.where(known, levels, 0)) / np.maximum(counts, 1)), counts > 0)
    doubled = Image.fromarray(coarse).resize((2 * coarse.shape[1], 2 * coarse.shape[0]), Image.Resampling.BILINEAR)
    return np.where(known, levels, np.asarray(doubled)[: levels.shape[0], : levels.shape[1]])
