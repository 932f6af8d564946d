"""Geometry that a scene's keys ask for, but no file holds: soft shadows, and the sides of a block of land."""

import numpy as np
from PIL import Image, ImageFilter

from glide.scene.arrays import QUAD, Doubles, quad_triangles
from glide.scene.assets.material import Map
from glide.scene.assets.mesh import Mesh, Surface
from glide.scene.assets.pictures import Picture
from glide.scene.description.samples import SAMPLES
from glide.scene.description.tables import Scene
from glide.scene.geometry.materials import SceneMaterial
from glide.scene.geometry.terrain import TerrainGrid

_SHADOW_SIDE = 128
_EARTH = 150, 116, 86


def floor_shadow(points: Doubles, floor: float, scene: Scene, *, on_backdrop: bool) -> Mesh:
    """A square that is darkened under the points: sharply under low ones, and softly under all. It is in units.

    On the plain backdrop it is opaque and has that colour, since a blend would show its edges in the dither.
    """
    low, high = points[:, [0, 2]].min(axis=0), points[:, [0, 2]].max(axis=0)
    centre, reach = (low + high) / 2, max(0.8 * (high - low).max(), 1)
    columns, rows = (((points[:, [0, 2]] - centre) / reach + 1) * _SHADOW_SIDE / 2).astype(int).T
    darkness = np.zeros((_SHADOW_SIDE, _SHADOW_SIDE))
    for within, blur, strength in ((0.1 * reach, 2, 0.3), (np.inf, 7, 0.45)):
        covered = np.zeros(darkness.shape, np.uint8)
        is_low = points[:, 1] - floor < within
        covered[rows[is_low], columns[is_low]] = 255
        darkness += strength / 255 * np.asarray(Image.fromarray(covered).filter(ImageFilter.GaussianBlur(blur)))
    image = Image.fromarray(np.rint(255 * darkness).astype(np.uint8))
    if on_backdrop:  # The image is indexed, since RGB565 would show bands in so soft a ramp.
        image.putpalette(np.rint(np.outer(np.linspace(1, 0, 256), scene.fog.color)).astype(np.uint8).tobytes())
    else:
        image = Image.merge("LA", [Image.new("L", image.size), image])
    material = SceneMaterial(
        texture=Map(Picture.of(image)), alpha_mode="opaque" if on_backdrop else "blend", brightness=255, is_prop=True
    )
    height = floor + (-0.01 if on_backdrop else 0.01) * reach
    corners = np.insert(centre + reach * QUAD[::-1], 1, height, axis=1)
    return Mesh([Surface(corners, quad_triangles(1), uvs={0: (QUAD[::-1] + 1) / 2}, material=material)])


def terrain_footprint(grid: TerrainGrid, floor: float) -> Doubles:
    extent = np.multiply(grid.heights.shape, grid.settings.cell_size)[[1, 0, 0]]
    points: Doubles = np.random.default_rng(0).random((SAMPLES, 3)) * extent * (1, 0, -1) + (0, floor, 0)
    return points + grid.origin


def terrain_sides(grid: TerrainGrid, floor: float) -> Mesh:
    """Walls from the edge of a grid down to the floor, in units."""
    j, i = np.arange(grid.heights.shape[0])[:, None], np.arange(grid.heights.shape[1])
    edges = np.s_[0, :-1], np.s_[:-1, -1], np.s_[-1, :0:-1], np.s_[:0:-1, 0]
    axes = np.broadcast_arrays(i * grid.settings.cell_size, grid.heights, -j * grid.settings.cell_size)
    rim = np.stack([np.concatenate([axis[edge] for edge in edges]) for axis in axes], axis=-1) + grid.origin
    following, down = np.roll(rim, -1, axis=0), np.array([1, 0, 1])
    corners = np.stack([rim, rim * down + (0, floor, 0), following * down + (0, floor, 0), following], axis=1)
    shades = np.tile([[1.0], [0.6], [0.6], [1.0]], (len(rim), 3))
    material = SceneMaterial(color=_EARTH, two_sided=True, is_prop=True)
    return Mesh([Surface(corners.reshape(-1, 3), quad_triangles(len(rim)), colors=shades, material=material)])
