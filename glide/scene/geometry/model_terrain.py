"""Recovering a terrain from a model in which an exporter has written it as triangles (docs/reference/assets.md)."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from glide.errors import AssetError
from glide.scene.arrays import Array, Bytes, Doubles, Mask
from glide.scene.assets.material import BLACK, WHITE, Material
from glide.scene.assets.mesh import Surface
from glide.scene.assets.pictures import Picture
from glide.scene.assets.texture_animation import TextureAnimation
from glide.scene.description.tables import MAX_TILES, Model, Terrain
from glide.scene.geometry import water
from glide.scene.geometry.terrain import TILE_CORNERS
from glide.scene.geometry.terrain_normals import NE, NW, SE, SW

NODE = "Terrain"

_SLACK = 0.01  # In cells, and in repeats of a texture.
_LAYINGS = np.concatenate([TILE_CORNERS, TILE_CORNERS * (-1, 1) + (1, 0)])
"""The four turns of a tile, and then those of its mirror image."""


class NoTerrain(Exception):
    """The surfaces are not a grid of whole tiles. The message says why."""


def terrain_of(surfaces: Sequence[Surface], matrix: Doubles, model: Model) -> Terrain:
    """`matrix` takes the surfaces to the world."""
    if not surfaces:
        raise NoTerrain("the model has no such node")
    if any(s.binding or s.colors is not None or not _is_plain(s.material) for s in surfaces) or model.actor:
        raise NoTerrain("it moves, or has more than plain textures")
    names = sorted({surface.material.name for surface in surfaces})
    for pattern in model.water or ():
        if not any(_matches(name, pattern) for name in names):
            raise AssetError(f"water: no material of the terrain matches {pattern!r}. There are: {names[:20]}")
    corners = np.concatenate([(s.positions @ matrix[:, :3].T + matrix[:, 3])[s.triangles] for s in surfaces])
    west, south = corners[..., 0].min(), corners[..., 2].max()
    cell_size, samples = _grid((corners[..., [2, 0]] - (south, west)) * (-1, 1))
    cells = samples.min(axis=1)
    places = (samples - cells[:, None]) @ (2, 1)
    _check_cells(cells, places)

    heights = np.empty(samples.max(axis=(0, 1)) + 1, np.float32)
    heights[samples[..., 0], samples[..., 1]] = corners[..., 1]
    if np.abs(heights[samples[..., 0], samples[..., 1]] - corners[..., 1]).max() > _SLACK * cell_size:
        raise NoTerrain("its cells do not meet")

    layings = np.concatenate([np.full(len(s.triangles), 8 * n) for n, s in enumerate(surfaces)])
    layings += _layings(surfaces, places)
    laid = np.empty(np.subtract(heights.shape, 1), np.intp)
    laid[cells[:, 0], cells[:, 1]] = layings
    if (laid[cells[:, 0], cells[:, 1]] != layings).any():
        raise NoTerrain("the two triangles of a cell differ in their tile")
    used, numbers = np.unique(laid // 4, return_inverse=True)
    if len(used) > MAX_TILES:
        raise NoTerrain(f"it has more than {MAX_TILES} tiles")

    tiles: list[Any] = [_tile(surfaces[number // 2].material, mirrored=bool(number % 2)) for number in used]
    is_water = np.array([_is_water(s.material, model) for s in surfaces])[laid // 8] & _is_level(heights)
    layout = np.pad(np.dstack([numbers.reshape(laid.shape), laid % 4]), [(0, 1), (0, 1), (0, 0)], mode="edge")
    return Terrain(
        heights[::-1],
        cell_size=cell_size,
        scale=1,
        tiles=tiles,
        map=np.dstack([layout, _water_types(is_water)]).astype(np.uint8)[::-1],
        waves=model.waves,
        position=(float(west), float(south)),
    )


def _is_plain(material: Material) -> bool:
    is_tinted = material.texture and material.color not in (None, WHITE)
    is_lit_plainly = material.emission == BLACK and not (material.brightness or material.lightmap)
    return is_lit_plainly and material.alpha == 255 and not (is_tinted or material.additive or material.occlusion)


def _grid(points: Doubles) -> tuple[float, Array]:
    """The cell size, and each corner's j and i. `points` are the corners' distances north and east."""
    extent, typical = points.max(), np.median(np.ptp(points, axis=1))
    if not typical > extent / (len(points) + 1):
        raise NoTerrain("it is not a grid of square cells along X and Z")
    cell_size = float(extent / round(extent / typical))
    samples = np.rint(points / cell_size).astype(np.intp)
    if np.abs(points / cell_size - samples).max() > _SLACK or (np.ptp(samples, axis=1) != 1).any():
        raise NoTerrain("it is not a grid of square cells along X and Z")
    return cell_size, samples


def _check_cells(cells: Array, places: Array) -> None:
    """`places` say which corner of its cell each corner of a triangle is."""
    ordered = np.sort(places, axis=1)
    is_first, is_second = (ordered == (SW, SE, NW)).all(axis=1), (ordered == (SE, NW, NE)).all(axis=1)
    if not (is_first | is_second).all():
        raise NoTerrain("some cells are not split from the south-east to the north-west")
    rows, columns = cells.max(axis=0) + 1
    if not len(np.unique(2 * (cells @ (columns, 1)) + is_second)) == len(cells) == 2 * rows * columns:
        raise NoTerrain("its cells do not fill a rectangle once")


def _layings(surfaces: Sequence[Surface], places: Array) -> Array:
    """For each triangle, the row of `_LAYINGS` that gives its texture coordinates."""
    found = []
    starts = np.cumsum([len(surface.triangles) for surface in surfaces[:-1]], dtype=np.intp)
    for surface, own in zip(surfaces, np.split(places, starts), strict=True):
        if surface.material.texture is None:
            found.append(np.zeros(len(own), np.intp))
            continue
        uvs = surface.coordinates(surface.material.texture)[surface.triangles]
        matches = np.array([np.abs(laying[own] - uvs).max(axis=(1, 2)) < _SLACK for laying in _LAYINGS])
        if not matches.any(axis=0).all():
            raise NoTerrain("a texture does not cover each of its cells exactly once")
        found.append(matches.argmax(axis=0))
    return np.concatenate(found)


def _tile(material: Material, mirrored: bool) -> TextureAnimation:
    def opaque(image: Image.Image) -> Image.Image:
        image = image.convert("RGBA").convert("RGB") if image.has_transparency_data else image
        return ImageOps.mirror(image) if mirrored else image

    if material.texture is None:
        return TextureAnimation((Picture.of(Image.new("RGB", (8, 8), material.color or WHITE)),), (1,))
    animation = material.texture.animation or TextureAnimation((material.texture.picture,), (1,))
    frames = tuple(frame.derived(("tile", mirrored), opaque) for frame in animation.frames)
    return TextureAnimation(frames, animation.durations)


def _is_water(material: Material, model: Model) -> bool:
    if model.water is None:
        return bool(material.texture and material.texture.animation)
    return any(_matches(material.name, pattern) for pattern in model.water)


def _matches(name: str, pattern: str) -> bool:
    """A name such as materials[3] is no pattern for itself."""
    return name == pattern or fnmatchcase(name, pattern)


def _is_level(heights: Array) -> Mask:
    first = heights[:-1, :-1]
    return np.asarray((first == heights[1:, :-1]) & (first == heights[:-1, 1:]) & (first == heights[1:, 1:]))


def _water_types(is_water: Mask) -> Bytes:
    """A sample moves if the four cells around it are water. The others are shore, which holds no neighbour still."""
    around = np.pad(is_water, 1)
    is_afloat = around[:-1, :-1] & around[:-1, 1:] & around[1:, :-1] & around[1:, 1:]
    return np.where(is_afloat, water.WATER, water.SHORE).astype(np.uint8)
