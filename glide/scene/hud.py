"""Images laid over the finished picture, a texel to a pixel."""

import itertools
from collections.abc import Iterator

import numpy as np

from glide import glide2 as gr
from glide.scene.arrays import Array, quad_triangles
from glide.scene.description import Hud, Textures
from glide.scene.painter import TEXTURE, Painter, Pass, Sampler
from glide.scene.pictures import Picture
from glide.scene.textures import MAX_SIDE, color_sheet
from glide.scene.view import ST0, Projected, blank_vertices

_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class HudLayer:
    def __init__(self, items: list[Hud], screen: tuple[int, int]) -> None:
        self._pieces = [piece for item in items for piece in _pieces(item, np.array(screen))]

    def draw(self, painter: Painter) -> None:
        for state, quad in self._pieces:
            painter.draw(state, quad)


def _pieces(item: Hud, screen: Array) -> Iterator[tuple[Pass, Projected]]:
    """The parts of the image that are on the screen, each small enough for a texture."""
    image = Picture.of(item.image).image()
    position, size = np.array(item.position), np.array(image.size)
    origin = np.where(position < 0, screen + position - item.scale * size, position)
    for start in itertools.product(range(0, image.width, MAX_SIDE), range(0, image.height, MAX_SIDE)):
        extent = np.minimum(size - start, MAX_SIDE)
        first = origin + item.scale * np.array(start)
        corners = (first + item.scale * extent * _CORNERS).clip(0, screen)
        if (corners[0] == corners[2]).any():
            continue
        sheet = color_sheet(
            image.crop(tuple(np.append(start, extent + start).tolist())), Textures(fit="pad"), None, None
        )
        vertices = blank_vertices(4)
        vertices[:, :2] = corners
        vertices[:, ST0.column : ST0.column + 2] = (corners - first) / (item.scale * extent) * sheet.scale
        state = Pass(
            TEXTURE,
            samplers=(Sampler(sheet.texture, bilinear=False),),
            chroma_key=sheet.key,
            depth_test=gr.GR_CMP_ALWAYS,
            depth_write=False,
        )
        yield state, Projected(vertices, quad_triangles(1))
