"""The sky: a panorama on a dome in the first layer, and the sun in the second (docs/reference/baked.md §1, §2)."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from glide import fitting, grid_triangles
from glide import glide2 as gr
from glide.errors import AssetError
from glide.scene.arrays import Array, Bytes, Doubles, Floats, Indices, cross, length, unit
from glide.scene.assets.formats import load_mesh
from glide.scene.assets.material import Map
from glide.scene.assets.mesh import Mesh, Surface
from glide.scene.assets.pictures import Picture
from glide.scene.description.baked_tables import Baked, Dome
from glide.scene.projection.view import View, clip_triangles
from glide.scene.rendering.baked.surface_pass import SurfacePass, TextureLookup, surface_pass
from glide.scene.rendering.baked.texture_baker import TextureBaker, cube_of, textures_of
from glide.scene.rendering.baked.tone import HIGHLIGHT_WEIGHT
from glide.scene.rendering.baked.vertex_table import TableGeometry, split_by_face, vertex_table, with_faces
from glide.scene.rendering.cubes import texel_directions
from glide.scene.rendering.passes import PassDrawer

SUN_SIDE = 256
MAX_TILES = 4, 2

_TILE = fitting.MAX_SIDE - 2  # Each tile has a border of its neighbours' texels, so filtering leaves no seam.
_DEPTH = 256  # The dome is scaled about the eye to this radius, at which the card's 1/z is precise.
_CLEAR_OOW = 2.0**-17  # This is beyond the depth buffer's range, so it equals the depth of a cleared pixel.


def chosen_sky(settings: Baked) -> Dome | None:
    """The sky of the scene's environment, or of its nearest ancestor that has one, or else the scene's own."""
    ancestry: dict[str, Dome | None] = {}
    name, key = settings.environment, "baked.environment"
    while name is not None:
        if name not in settings.environments:
            raise AssetError(
                f"{key}: there is no environment {name!r}. There are: {sorted(settings.environments)[:20]}"
            )
        if name in ancestry:
            raise AssetError(f"{key}: {name!r} would be its own ancestor")
        ancestry[name] = settings.environments[name].sky
        name, key = settings.environments[name].parent, f"baked.environments.{name}.parent"
    return next(filter(None, ancestry.values()), settings.sky)


class SkyDome:
    def __init__(self, dome: Dome, sun: Doubles, units_per_metre: float, headroom: float, baker: TextureBaker) -> None:
        self._height = dome.height
        corners = _sphere(dome.radius) if dome.mesh is None else _corners_of(dome, units_per_metre)
        self._radius = float(length(corners[..., :3].astype(np.float64)).max())
        color = math.sqrt(dome.multiplier / headroom)
        self._tiles = [
            (TableGeometry(pieces), surface_pass([lookup], color, depth_test=gr.GR_CMP_ALWAYS, depth_write=False))
            for pieces, lookup in _tiles(corners, Picture.of(dome.panorama), baker)
        ]
        self._sun: TableGeometry | None = None
        if dome.gradient is not None and sun.any():
            glow = _glow(Picture.of(dome.gradient).rgba()[0], dome.scale)
            faces = cube_of([[face] for face in np.sqrt(dome.multiplier * glow / (HIGHLIGHT_WEIGHT * headroom))])
            self._sun = TableGeometry(with_faces(corners, corners[..., :3] @ _axes_toward(sun).T))
            state: dict[str, Any] = {"oow": (0, _CLEAR_OOW), "depth_test": gr.GR_CMP_EQUAL, "depth_write": False}
            self._faces = {
                face: surface_pass([TextureLookup.of_face(texture, face)], **state) for face, texture in faces.items()
            }

    def draw(self, drawer: PassDrawer, view: View) -> None:
        placed = self._view_and_placement(view)
        for geometry, tile in self._tiles:
            tile.draw(drawer, *geometry.project(*placed, two_sided=True))

    def sun_draws(self, view: View) -> list[tuple[SurfacePass, Floats, Indices]]:
        """The draws that put the sun's glow in the layer of highlights. There are none if it is out of view."""
        if self._sun is None:
            return []
        projected = self._sun.project(*self._view_and_placement(view), two_sided=True)
        seen = split_by_face(projected)
        return [(glow, projected.vertices, seen[face]) for face, glow in self._faces.items() if len(seen[face])]

    def _view_and_placement(self, view: View) -> tuple[View, Doubles]:
        rise = self._height - view.position[1]
        placement = np.column_stack([np.eye(3), (0, rise, 0)]) * _DEPTH / (self._radius + abs(rise))
        return view.from_origin(1, 2 * _DEPTH), placement


def _sphere(radius: float) -> Floats:
    u, v = np.meshgrid(np.linspace(0, 1, 33), np.linspace(0, 1, 25))
    turn, drop = math.tau * (u % 1 - 0.5), math.pi * v
    points = radius * np.stack([np.sin(drop) * np.sin(turn), np.cos(drop), -np.sin(drop) * np.cos(turn)], axis=-1)
    surface = Surface(
        points.reshape(-1, 3), grid_triangles(*u.shape), uvs={0: np.stack([u.ravel(), v.ravel()], axis=1)}
    )
    return vertex_table(surface)[surface.triangles]


def _corners_of(dome: Dome, units_per_metre: float) -> Floats:
    assert dome.mesh is not None
    mesh = dome.mesh.checked() if isinstance(dome.mesh, Mesh) else load_mesh(dome.mesh)
    surfaces = mesh.prepared(np.zeros(3), units_per_metre, flat=False).surfaces
    if not all(0 in surface.uvs for surface in surfaces):
        raise AssetError(f"{mesh.name}: a dome needs texture coordinates for its panorama")
    return np.concatenate([vertex_table(surface)[surface.triangles] for surface in surfaces])


def _tiles(corners: Floats, panorama: Picture, baker: TextureBaker) -> Iterator[tuple[Floats, TextureLookup]]:
    """Split the dome among several textures, since one would be too coarse for a whole sky."""
    image, uv = panorama.image().convert("RGBA").convert("RGB"), corners[..., 3:5]
    if max(image.size) <= fitting.MAX_SIDE or uv.min() < 0 or uv.max() > 1:
        texture = textures_of([[baker.pixels(panorama)[..., :3]]])[0]
        yield corners, TextureLookup.of_map(texture, Map(panorama, clamp=(False, bool(0 <= uv.min() <= uv.max() <= 1))))
        return
    columns, rows = np.minimum(np.ceil(np.divide(image.size, fitting.MAX_SIDE)), MAX_TILES).astype(int).tolist()
    pixels = np.asarray(image.resize((columns * _TILE, rows * _TILE), Image.Resampling.BICUBIC))
    pixels = np.pad(np.pad(pixels, [(0, 0), (1, 1), (0, 0)], "wrap"), [(1, 1), (0, 0), (0, 0)], "edge")
    places = list(itertools.product(range(columns), range(rows)))
    textures = textures_of(
        [[pixels[j * _TILE :, i * _TILE :][: fitting.MAX_SIDE, : fitting.MAX_SIDE]] for i, j in places]
    )
    with_one = np.concatenate([corners, np.ones_like(corners[..., :1])], axis=-1)
    for (i, j), texture in zip(places, textures, strict=True):
        planes = np.zeros((4, with_one.shape[-1]))
        planes[:, [3, 4, -1]] = (columns, 0, -i), (-columns, 0, i + 1), (0, rows, -j), (0, -rows, j + 1)
        tile = Map(panorama, clamp=(True, True))
        s, t = _TILE / fitting.MAX_SIDE * np.array([(columns, 0, 1 / _TILE - i), (0, rows, 1 / _TILE - j)])
        yield (
            clip_triangles(with_one, planes)[..., :-1],
            TextureLookup.of_map(texture, replace(tile, transform=(*s, *t))),
        )


def _glow(row: Bytes, scale: float) -> Array:
    """The sun's linear light at each texel of a cube whose +Z points at it."""
    sines = np.sqrt(1 - texel_directions(SUN_SIDE)[..., 2].clip(0, 1) ** 2)
    centres = (np.arange(len(row)) + 0.5) / len(row)
    samples = np.stack([np.interp(sines / scale, centres, channel / 255) for channel in row.T], axis=-1)
    return np.asarray(samples[..., :3] ** 2 / (samples[..., 3:] + 0.01).clip(0, 1))


def _axes_toward(direction: Doubles) -> Doubles:
    across = unit(cross(np.eye(3)[np.abs(direction).argmin()], direction))
    return np.array([across, cross(direction, across), direction])
