"""Turning a true-colour image with holes into a paletted texture with a chroma key (docs/reference/scene.md §5)."""

import numpy as np
from PIL import Image

from glide import Texture, TextureFormat, fit_palette, nearest_color
from glide.scene.arrays import Array, Bytes
from glide.scene.rendering.allocation import Allocation
from glide.scene.rendering.passes import packed

MIN_SOLID_ALPHA = 128


def keyed_texture(image: Image.Image, allocation: Allocation, cutoff: int) -> tuple[Texture, int]:
    """Returns the texture of an RGBA image, and its key colour, which is entry 0 of its palette."""
    rgba = allocation.filled_by_alpha(np.asarray(image))
    is_solid = rgba[..., 3] >= cutoff
    solid = rgba[is_solid, :3] if is_solid.any() else np.zeros((1, 3), np.uint8)
    colors = fit_palette(solid, 255)
    indices = np.where(is_solid, nearest_color(rgba[..., :3], colors) + 1, 0)
    key = _key_color(colors, solid.mean(axis=0))
    texture = Texture.from_texels([indices], TextureFormat.P_8, np.concatenate([key[None], colors]))
    return texture, packed(tuple(key))


def _key_color(colors: Bytes, mean: Array) -> Bytes:
    """Choose a key that is not in `colors`. It is close to their mean, since filtering tints a hole's edge with it."""
    key = np.rint(mean).astype(int)
    # With one channel beyond their range, no filtered mix of them can equal the key and leave a pinhole.
    beyond = np.stack([colors.min(axis=0).astype(int) - 1, colors.max(axis=0).astype(int) + 1])
    moves = np.where((beyond >= 0) & (beyond <= 255), np.abs(beyond - key), 256)
    side, channel = np.unravel_index(moves.argmin(), moves.shape)
    if moves.min() < 256:
        key[channel] = beyond[side, channel]
    else:
        key[2] ^= 32  # This moves the key off the line of greys, on which most mixes lie.
    while (colors == key).all(axis=1).any():
        key[2] = (key[2] + 1) % 256
    return key.astype(np.uint8)
