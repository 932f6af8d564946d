"""The HUD: images that are drawn over the finished picture, without filtering."""

import itertools
from collections.abc import Iterator

import numpy as np

from glide import fitting
from glide import glide2 as gr
from glide.scene.arrays import Array, quad_triangles
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import Hud, Textures
from glide.scene.projection.view import ST0, Projected, blank_vertices
from glide.scene.rendering.passes import TEXTURE, Pass, PassDrawer, Sampler
from glide.scene.rendering.textures import color_texture

_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class HudLayer:
    def __init__(self, items: list[Hud], screen: tuple[int, int]) -> None:
        self._pieces = [piece for item in items for piece in _pieces(item, np.array(screen))]

    def draw(self, drawer: PassDrawer) -> None:
        for state, quad in self._pieces:
            drawer.draw(state, quad)


def _pieces(item: Hud, screen: Array) -> Iterator[tuple[Pass, Projected]]:
    """The parts of the image that are on the screen, each small enough for a texture."""
    image = Picture.of(item.image).image()
    position, size = np.array(item.position), np.array(image.size)
    origin = np.where(position < 0, screen + position - item.scale * size, position)
    for start in itertools.product(range(0, image.width, fitting.MAX_SIDE), range(0, image.height, fitting.MAX_SIDE)):
        extent = np.minimum(size - start, fitting.MAX_SIDE)
        first = origin + item.scale * np.array(start)
        corners = (first + item.scale * extent * _CORNERS).clip(0, screen)
        if (corners[0] == corners[2]).any():
            continue
        fitted = color_texture(
            image.crop(tuple(np.append(start, extent + start).tolist())), Textures(fit="pad"), None, None
        )
        vertices = blank_vertices(4)
        vertices[:, :2] = corners
        vertices[:, ST0.column : ST0.column + 2] = (corners - first) / (item.scale * extent) * fitted.scale
        state = Pass(
            TEXTURE,
            samplers=(Sampler(fitted.texture, bilinear=False),),
            chroma_key=fitted.key,
            depth_test=gr.GR_CMP_ALWAYS,
            depth_write=False,
        )
        yield state, Projected(vertices, quad_triangles(1))
