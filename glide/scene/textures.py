"""Fitting images to the card, and choosing their formats and palettes (docs/reference/scene.md §5)."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from glide import Texture, TextureFormat, fit_palette, nearest_color
from glide.scene.arrays import Array, Bytes, Floats, floats
from glide.scene.description import Textures
from glide.scene.painter import packed
from glide.scene.pictures import Picture, palette_of

MAX_SIDE = 256
MAX_ASPECT = 8
LEAST_SOLID_ALPHA = 128


class Sheet(NamedTuple):
    """An image on the card."""

    texture: Texture
    scale: Floats
    """Glide's s and t at the image's far corner."""
    key: int | None = None
    """The colour of its holes, if it has any."""


class Allocation(NamedTuple):
    """The room that an image gets. Pairs are (width, height)."""

    size: tuple[int, int]
    strides: tuple[int, int]
    padded: bool
    scale: Floats

    @classmethod
    def of(cls, image_size: tuple[int, int], settings: Textures) -> "Allocation":
        image = np.array(image_size)
        powers = 1 << np.ceil(np.log2(image)).astype(int)
        sides = np.minimum(powers, MAX_SIDE)
        sides //= np.select([sides == 256, sides == 128], [settings.stride_256, settings.stride_128], 1).astype(int)
        strides, longer = powers // sides, sides.max()
        sides = np.maximum(sides, longer // MAX_ASPECT)
        padded = settings.fit == "pad"
        scale = floats(256 * (image // strides) / (longer * image)) * image if padded else 256 * sides / longer
        return cls(tuple(sides.tolist()), tuple(strides.tolist()), padded, floats(scale))

    def filled(self, pixels: Bytes, *, indexed: bool = False) -> Bytes:
        width, height = self.size
        if self.padded:
            kept = pixels[:: self.strides[1], :: self.strides[0]]
            return np.pad(kept, [(0, height - kept.shape[0]), (0, width - kept.shape[1])] + [(0, 0)] * (kept.ndim - 2))
        if indexed:
            return np.asarray(Image.fromarray(pixels).resize(self.size, Image.Resampling.NEAREST))
        return area_averaged(pixels, self.size)


def area_averaged(pixels: Bytes, size: tuple[int, int]) -> Bytes:
    """Resize by the share of each pixel that a texel covers. Pillow's box filter takes a pixel whole or not at all."""
    values: Array = pixels
    for count in reversed(size):
        if count != len(values):
            edges = np.arange(count + 1) * len(values) / count
            rows = []
            for low, high in pairwise(edges):
                first, last = int(low), int(np.ceil(high))
                shares = np.diff(np.arange(first, last + 1).clip(low, high)) / (high - low)
                rows.append(np.tensordot(floats(shares), values[first:last], 1))
            values = np.stack(rows)
        values = values.swapaxes(0, 1)
    return np.floor(values + np.float32(0.5)).astype(np.uint8)


def mip_levels(pixels: Bytes) -> list[Bytes]:
    """A full chain, in which no channel is weighted by another: alpha here need not mean opacity."""
    levels = [pixels]
    while max(levels[-1].shape[:2]) > 1:
        height, width = levels[-1].shape[:2]
        levels.append(area_averaged(levels[-1], (max(width // 2, 1), max(height // 2, 1))))
    return levels


class TextureLibrary:
    """Makes each of a scene's textures once."""

    def __init__(self, settings: Textures, world_palette: Bytes | None = None) -> None:
        self._settings = settings
        self._world_palette = world_palette
        self._sheets: dict[object, Sheet] = {}

    def color(self, picture: Picture, *, keyed: bool | None = False, own_palette: bool = False) -> Sheet:
        """An image as colour. With `keyed` None, it has a key only if the image has transparent pixels."""
        request = picture, keyed, own_palette
        if request not in self._sheets:
            palette = None if own_palette else self._world_palette
            self._sheets[request] = color_sheet(picture.image(), self._settings, keyed, palette)
        return self._sheets[request]

    def opacity(self, picture: Picture) -> Sheet:
        image = picture.opacity()
        room = Allocation.of(image.size, self._settings)
        return Sheet(Texture.from_levels([room.filled(np.asarray(image))], TextureFormat.ALPHA_8), room.scale)

    def detail(self, picture: Picture) -> Sheet:
        rgba = picture.rgba()
        room = Allocation.of((rgba.shape[1], rgba.shape[0]), self._settings)
        is_grey = (rgba[..., :2] == rgba[..., 1:3]).all()
        format = TextureFormat.ALPHA_INTENSITY_88 if is_grey else TextureFormat.AP_88
        return Sheet(Texture.from_levels(mip_levels(room.filled(rgba)), format), room.scale)


def color_sheet(image: Image.Image, settings: Textures, keyed: bool | None, world_palette: Bytes | None) -> Sheet:
    room = Allocation.of(image.size, settings)
    holes = None
    if keyed is not False and image.has_transparency_data:
        holes = np.asarray(image.convert("RGBA").getchannel("A")) < LEAST_SOLID_ALPHA
        holes = holes if holes.any() else None

    if image.mode == "P":
        indices = np.asarray(image)
        palette = palette_of(image) if world_palette is None else world_palette
        # The key is a colour. If entry 0's would not cut just the holes that the file declares, a new one is found.
        if holes is None or world_palette is not None or (holes == (palette == palette[0]).all(axis=1)[indices]).all():
            texture = Texture.from_texels([room.filled(indices, indexed=True)], TextureFormat.P_8, palette)
            return Sheet(texture, room.scale, packed(tuple(palette[0])) if keyed or holes is not None else None)
    if holes is None:
        rgb = np.asarray(image.convert("RGBA") if image.has_transparency_data else image.convert("RGB"))[..., :3]
        return Sheet(Texture.from_levels([room.filled(rgb)], TextureFormat.RGB_565), room.scale)
    return _cut_out(image.convert("RGBA"), room)


def _cut_out(image: Image.Image, room: Allocation) -> Sheet:
    if room.padded or image.size == room.size:
        rgba = room.filled(np.asarray(image))
    else:  # Weighted by alpha, so that the colour under a hole does not bleed out of it.
        weighted = room.filled(np.asarray(image.convert("RGBa")))
        rgba = np.asarray(Image.frombytes("RGBa", room.size, weighted.tobytes()).convert("RGBA"))
    is_solid = rgba[..., 3] >= LEAST_SOLID_ALPHA
    solid = rgba[is_solid, :3] if is_solid.any() else np.zeros((1, 3), np.uint8)
    colors = fit_palette(solid, 255)
    indices = np.where(is_solid, nearest_color(rgba[..., :3], colors) + 1, 0)
    key = _key_color(colors, solid.mean(axis=0))
    texture = Texture.from_texels([indices], TextureFormat.P_8, np.concatenate([key[None], colors]))
    return Sheet(texture, room.scale, packed(tuple(key)))


def _key_color(colors: Bytes, mean: Array) -> Bytes:
    """A colour that is not in `colors`. Filtering tinges the edge of a hole with it, so it is close to their mean."""
    key = np.rint(mean).astype(int)
    # With one channel beyond their range, no filtered mix of them can equal the key and leave a pinhole.
    beyond = np.stack([colors.min(axis=0).astype(int) - 1, colors.max(axis=0).astype(int) + 1])
    moves = np.where((beyond >= 0) & (beyond <= 255), np.abs(beyond - key), 256)
    side, channel = np.unravel_index(moves.argmin(), moves.shape)
    if moves.min() < 256:
        key[channel] = beyond[side, channel]
    else:
        key[2] ^= 32  # Off the line of greys, along which most mixes lie.
    while (colors == key).all(axis=1).any():
        key[2] = (key[2] + 1) % 256
    return key.astype(np.uint8)
