"""Textures that are computed at load, so that the card only has to multiply them (docs/reference/baked.md §2).

Mip levels are made first and converted afterwards. Values run from 0 to 1, with channels on the last axis.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from msgspec.structs import replace

from glide import Texture, TextureFormat, fit_palette, fitting
from glide.scene.arrays import Array, Bytes, unit
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import Textures
from glide.scene.rendering.allocation import Allocation
from glide.scene.rendering.baked.materials import FLAT_RELIEF, RELIEF_GAIN, RELIEF_WEIGHTS
from glide.scene.rendering.cubes import texel_directions

RELIEF_SCALE = 0.525
"""A relief stores a factor of 1 as this. The blend doubles it, and the excess over a half restores the blend's loss."""

TREE_MIN_LIGHT = 0.02
LOBE_SIDE = 128
LOBE_DIRECTION = np.array([-0.14, 0.5, -0.9])  # Z is negated, as in every cube lookup.

Cube = dict[int, Texture]
"""A texture for each face. Black faces are left out, since they need not be drawn."""

Chain = Sequence[Array]
Tint = tuple[int, int, int]
P = ParamSpec("P")
T = TypeVar("T")


def to_bytes(values: Array) -> Bytes:
    return np.asarray(np.rint(255 * values.clip(0, 1)), np.uint8)


def textures_of(chains: Sequence[Sequence[Bytes]]) -> list[Texture]:
    """Convert mip chains of grey or RGB, with or without alpha, to the format that loses least, with one palette."""
    channels = chains[0][0].shape[-1]
    colors = np.concatenate([level[..., :3].reshape(-1, min(channels, 3)) for chain in chains for level in chain])
    has_alpha = channels % 2 == 0
    if channels < 3 or (colors[:, :2] == colors[:, 1:]).all():
        grey = TextureFormat.ALPHA_INTENSITY_88 if has_alpha else TextureFormat.INTENSITY_8
        return [Texture.from_levels(chain, grey) for chain in chains]

    palette = fit_palette(colors[:: len(colors) // 30_000 | 1]) if len(chains) > 1 else None
    format = TextureFormat.AP_88 if has_alpha else TextureFormat.P_8
    choices = [[Texture.from_levels(chain, format, palette) for chain in chains]]
    if not has_alpha:
        choices.insert(0, [Texture.from_levels(chain, TextureFormat.RGB_565) for chain in chains])

    def loss(textures: list[Texture]) -> int:
        pairs = zip(textures, chains, strict=True)
        return sum(int(np.square(t.decode()[..., :3] - chain[0][..., :3].astype(int)).sum()) for t, chain in pairs)

    return min(choices, key=loss)


def _mip_levels(pixels: Bytes) -> list[Bytes]:
    """Alpha need not mean opacity here, so it does not weight the colours."""
    return fitting.mip_levels(pixels, weight_by_alpha=False)


def _texture(chain: Chain) -> Texture:
    return textures_of([[to_bytes(level) for level in chain]])[0]


def _cached(method: Callable[Concatenate["TextureBaker", P], T]) -> Callable[Concatenate["TextureBaker", P], T]:
    @wraps(method)
    def cached(self: "TextureBaker", /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = method.__name__, args, tuple(kwargs.items())
        if key not in self.cache:
            self.cache[key] = method(self, *args, **kwargs)
        result: T = self.cache[key]
        return result

    return cached


class TextureBaker:
    """Makes each of a scene's baked textures once."""

    def __init__(self, settings: Textures) -> None:
        self._settings = replace(settings, fit="resample")
        self.cache: dict[Hashable, Any] = {}

    @_cached
    def pixels(self, picture: Picture) -> Bytes:
        """The picture as RGBA, resized to a shape that the card takes."""
        rgba = picture.rgba()
        return Allocation.of((rgba.shape[1], rgba.shape[0]), self._settings).filled(rgba)

    @_cached
    def diffuse(self, picture: Picture, tint: Tint, with_alpha: bool) -> Texture:
        scale = np.array([*tint, 255]) / 255
        return _texture([(level * scale)[..., : 3 + with_alpha] for level in self._chain(picture)])

    @_cached
    def glass(self, picture: Picture, tint: Tint, alpha: int) -> Texture:
        levels = [level * np.array([*tint, alpha]) / 255 for level in self._chain(picture)]
        return _texture([np.dstack([v[..., :3] * np.sqrt(v[..., 3:]), v[..., 3] ** 2]) for v in levels])

    @_cached
    def lightmap(self, picture: Picture, min_light: float) -> Texture:
        return _texture([np.maximum(self.pixels(picture)[..., :3] / 255, np.sqrt(min_light))])

    @_cached
    def specular_light(self, picture: Picture, unshadowed: float) -> Texture:
        """The square root of the light on a highlight or a reflection. The `unshadowed` share ignores the lightmap."""
        light = (self.pixels(picture)[..., 1:2] / 255) ** 2
        return _texture([np.sqrt(light + unshadowed * (1 - light))])

    @_cached
    def macro(self, picture: Picture, opacity: float) -> Texture:
        return _texture([np.sqrt((0.5 + opacity * (v[..., :3] - 0.5)).clip(0, 1)) for v in self._chain(picture)])

    @_cached
    def relief(self, picture: Picture, signs: tuple[int, int], is_unit: bool, detail: Picture | None) -> Texture:
        """The normal map's effect on the light. Only the first texel of `detail` counts."""
        tilt = 0 if detail is None else (2 * detail.rgba()[0, 0, :3].astype(float) / 255 - 1) * (1, 1, 0)
        normals = [2 * level[..., :3] - 1 + tilt for level in self._chain(picture)]
        return _texture([RELIEF_SCALE * _relief_root(unit(n) if is_unit else n, signs) for n in normals])

    @_cached
    def detail_term(self, picture: Picture, signs: tuple[int, int]) -> Texture:
        """A detail map as a signed amount to add to the relief: a TMU subtracts the intensity and adds the alpha."""
        return _texture([RELIEF_SCALE * (root - 1) * (-1, 1) for root in self._detail_roots(picture, signs)])

    @_cached
    def detail_factor(self, picture: Picture, signs: tuple[int, int]) -> Texture:
        """A detail map as a factor, for a card with one TMU."""
        return _texture([RELIEF_SCALE * root for root in self._detail_roots(picture, signs)])

    @_cached
    def mask(self, picture: Picture, channel: int) -> Texture:
        return _texture([np.sqrt(level[..., channel, None]) for level in self._chain(picture)])

    @_cached
    def glass_mask(self, picture: Picture, channel: int, diffuse: Picture, alpha: int) -> Texture:
        """One channel of a mask, whose alpha is the weight by which the glass is blended."""
        mask, pane = self.pixels(picture), self.pixels(diffuse)
        height, width = np.maximum(mask.shape[:2], pane.shape[:2]).tolist()
        both = np.dstack(
            [fitting.resize(pixels, (width, height), "area")[..., n] for pixels, n in ((mask, channel), (pane, 3))]
        )
        return _texture([(level / 255 * (1, alpha / 255)) ** (0.5, 2) for level in _mip_levels(both)])

    @_cached
    def cube(self, faces: tuple[Picture, ...]) -> Cube:
        side = max(max(self.pixels(face).shape[:2]) for face in faces)
        chains = [_mip_levels(fitting.resize(self.pixels(face)[..., :3], (side, side), "area")) for face in faces]
        return cube_of([[np.sqrt(level / 255) for level in chain] for chain in chains])

    @_cached
    def lobe(self, exponent: float) -> Cube:
        levels = [(texel_directions(LOBE_SIDE) @ LOBE_DIRECTION).clip(0, 1)[..., None] ** exponent]
        while side := levels[-1].shape[1] // 2:
            levels.append(levels[-1].reshape(6, side, 2, side, 2, 1).mean(axis=(2, 4)))
        return cube_of(list(zip(*map(np.sqrt, levels), strict=True)))

    @_cached
    def unpaletted(self, texture: Texture) -> Texture:
        """A texture without alpha, converted to a format that needs no palette."""
        levels = [texture.decode(level)[..., :3] for level in range(len(texture.texels))]
        return Texture.from_levels(levels, TextureFormat.RGB_565)

    def _detail_roots(self, picture: Picture, signs: tuple[int, int]) -> list[Array]:
        normals = [unit((2 * level[..., :3] - 1) * (1, 1, 0) + (0, 0, 1)) for level in self._chain(picture)]
        return [_relief_root(level, signs) for level in normals]

    def _chain(self, picture: Picture) -> list[Array]:
        return [level / 255 for level in _mip_levels(self.pixels(picture))]


def cube_of(faces: Sequence[Chain]) -> Cube:
    chains = [[to_bytes(level) for level in chain] for chain in faces]
    return {face: texture for face, texture in enumerate(textures_of(chains)) if chains[face][0].any()}


def _relief_root(normals: Array, signs: tuple[int, int]) -> Array:
    light = RELIEF_GAIN * normals @ (RELIEF_WEIGHTS * (*signs, 1))
    return np.asarray(np.sqrt(np.maximum(light, 0) / FLAT_RELIEF)[..., None])
