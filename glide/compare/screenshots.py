"""Pictures as people bring them: in any mode, with 16 bits a channel, or scaled by a whole number."""

from collections.abc import Iterator
from functools import reduce
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from glide.compare.expansions import FIELD_BITS
from glide.compare.frame_data import Picture, Rgb, Size, Words
from glide.errors import AssetError, UsageError
from glide.images import opened_image, read_rgb_16
from glide.traces.pictures import is_filtered, screen_of

MAX_SIDE = 4096

_BYTES_PER_STEP = np.array([256 >> bits for bits in FIELD_BITS], np.int16)
_MAX_GUESSED_SCALE = 8


def read_screenshot(path: Path) -> Picture | Words:
    """16-bit grey is an aux buffer, and anything else is a picture."""
    with opened_image(path, str(path)) as image:
        if max(image.size) > MAX_SIDE:
            raise AssetError(f"{path}: it is {image.width}x{image.height}, and a side may be at most {MAX_SIDE}")
        # A camera's JPEG may carry a preview as a second image.
        if getattr(image, "is_animated", False) and image.format != "MPO":
            raise AssetError(f"{path}: it holds several pictures. Save each frame as a file, and compare their folder")
        upright = ImageOps.exif_transpose(image)
    pixels = pixels_of(upright, str(path))
    if isinstance(pixels, Picture) and (samples := read_rgb_16(path, str(path))) is not None:
        return _from_16_bits(samples, pixels.screen)
    return pixels


def pixels_of(image: Image.Image, name: str) -> Picture | Words:
    """Alpha is left out, because emulators leave anything there."""
    if is_filtered(image.info):
        raise UsageError(f"{name}: this picture was written with --filter, so it is not an exact frame")
    if image.mode[0] not in "IF":
        return Picture(np.asarray(image.convert("RGBA"))[..., :3], screen_of(image.info))
    values = np.asarray(image)
    if image.mode == "F" or values.min(initial=0) < 0 or values.max(initial=0) > 0xFFFF:
        raise AssetError(f"{name}: a grey image must have whole numbers of 8 bits, or of 16 for an aux buffer")
    return values.astype(np.uint16)


def _from_16_bits(samples: Words, screen: Size | None) -> Picture:
    """The low bytes must all follow one rule. A pixel that breaks the best-fitting rule is off by part of a step."""
    high = (samples >> 8).astype(np.uint8)
    wrong = min(((samples != expected).any(axis=-1) for expected in _16_bit_forms(high)), key=np.count_nonzero)
    return Picture(high, screen, wrong.astype(np.uint8) if wrong.any() else None)


def _16_bit_forms(high: Rgb) -> Iterator[Words]:
    """Each way to make 16-bit samples with these high bytes: from a byte, or straight from an RGB565 field."""
    byte = np.arange(256)[:, None].repeat(3, axis=1)
    bits = np.array(FIELD_BITS)
    field, top = byte >> 8 - bits, (1 << bits) - 1
    repeated = sum(field << 16 >> bits * times for times in range(1, 5))
    for table in byte * 257, byte << 8, np.rint(field * 0xFFFF / top), field * 0xFFFF // top, repeated:
        yield np.asarray(table, np.uint16)[high, np.arange(3)]


def byte_steps(a: Rgb, b: Rgb) -> NDArray[np.uint8]:
    """For each pixel, the most steps of RGB565 by which a channel differs. Part of a step counts as one."""
    steps = ((np.abs(a.astype(np.int16) - b) + _BYTES_PER_STEP - 1) // _BYTES_PER_STEP).astype(np.uint8)
    return np.asarray(reduce(np.maximum, np.moveaxis(steps, -1, 0)))


def scaled_down(picture: Picture, size: Size) -> Picture | None:
    """The picture at `size`, or None unless it is larger by a whole number across and down."""
    (width, height), (large_width, large_height) = size, picture.size
    if picture.size == size or not (width and height and large_width and large_height):
        return None
    if large_width % width or large_height % height or picture.screen not in (None, size):
        return None
    across, down = large_width // width, large_height // height
    blocks = picture.rgb.reshape(height, down, width, across, 3)
    darkest, lightest = (_over_blocks(pick, blocks) for pick in (np.minimum, np.maximum))
    lost = byte_steps(darkest, lightest)
    if picture.lost_steps is not None:
        lost += _over_blocks(np.maximum, picture.lost_steps.reshape(height, down, width, across))
    return Picture(blocks[:, 0, :, 0], picture.screen, lost if lost.any() else None)


def _over_blocks(pick: np.ufunc, blocks: NDArray[np.uint8]) -> NDArray[np.uint8]:
    rows = reduce(pick, blocks.swapaxes(0, 1))
    return np.asarray(reduce(pick, np.moveaxis(rows, 2, 0)))


def possible_originals(picture: Picture) -> Iterator[Picture]:
    """The picture, and each smaller one of which it is an exact enlargement. Hashes do not tell a frame's size."""
    if picture.lost_steps is not None:
        return
    if picture.screen in (None, picture.size):
        yield picture
    across, down = (_repeats(rows) for rows in (picture.rgb.swapaxes(0, 1), picture.rgb))
    for x, y in list(product(across, down))[1:]:
        smaller = Picture(picture.rgb[::y, ::x], picture.screen)
        if picture.screen in (None, smaller.size):
            yield smaller


def _repeats(rows: Rgb) -> list[int]:
    """The numbers n for which the rows come in groups of n equal ones. The first is 1."""
    changes = np.flatnonzero((rows[1:] != rows[:-1]).any(axis=(1, 2))) + 1
    return [n for n in range(1, _MAX_GUESSED_SCALE + 1) if not len(rows) % n and not (changes % n).any()]
