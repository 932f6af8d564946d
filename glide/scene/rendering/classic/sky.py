"""The sky plane and the sun (docs/reference/scene.md §7.2, §7.3)."""

import math

import numpy as np

from glide import glide2 as gr
from glide.scene.arrays import QUAD, Doubles, Floats
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import Sky, Sun
from glide.scene.geometry.water import TURN
from glide.scene.projection.view import ST0, View
from glide.scene.rendering.fog import SKY_POINTS, table_from
from glide.scene.rendering.passes import BLENDED, CONSTANT, TEXTURE, Pass, PassDrawer, Sampler, TableFog, packed
from glide.scene.rendering.textures import TextureLibrary

SKY_REACH = 65000
SKY_PARALLAX = 0.009
SUN_DISTANCE = 16000
SUN_FAR = 65535


class SkyPlane:
    def __init__(self, settings: Sky, textures: TextureLibrary, fog_color: int) -> None:
        self._settings = settings
        self._pass = Pass(
            TEXTURE,
            samplers=(Sampler(textures.color(Picture.of(settings.texture), own_palette=True).texture),),
            depth_test=gr.GR_CMP_ALWAYS,
            depth_write=False,
            fog=TableFog(fog_color, table_from(SKY_POINTS)),
        )

    def draw(self, drawer: PassDrawer, view: View, tick: int) -> None:
        corners, texels = sky_corners(self._settings, view, tick)
        drawer.draw(self._pass, view.from_origin(1, SKY_REACH).project_quads(corners[None], {ST0: texels[None]}))


def sky_corners(sky: Sky, view: View, tick: int) -> tuple[Doubles, Doubles]:
    """The four corners relative to the camera, and their texture coordinates."""
    tilt, angle = math.tau * sky.tilt / TURN, math.tau * sky.angle / TURN
    level = np.insert(SKY_REACH * QUAD, 1, 0, axis=1)
    ahead = level @ view.heading
    corners = level + (math.cos(tilt) - 1) * ahead[:, None] * view.heading
    corners[:, 1] = sky.level - view.position[1] - ahead * math.sin(tilt)
    scroll = sky.speed / 16 * tick * np.array([math.cos(angle), math.sin(angle)])
    return corners, sky.span * QUAD + (SKY_PARALLAX * view.position[[0, 2]] + scroll) % 256


class SunDisc:
    def __init__(self, settings: Sun, textures: TextureLibrary) -> None:
        picture = Picture.of(settings.image)
        fitted = textures.opacity(picture)
        self._half_size = np.multiply(picture.image().size, settings.scale / 2)
        self._texels = (QUAD + 1) / 2 * fitted.scale
        self._pass = Pass(
            CONSTANT,
            TEXTURE,
            (Sampler(fitted.texture, clamp=(True, True)),),
            constant=packed(settings.color, 255),
            blend=BLENDED,
            depth_test=gr.GR_CMP_ALWAYS,
            depth_write=False,
        )

    def draw(self, drawer: PassDrawer, view: View, direction: Floats) -> None:
        corners = -SUN_DISTANCE * direction + QUAD * self._half_size @ view.axes[:2]
        drawer.draw(self._pass, view.from_origin(1, SUN_FAR).project_quads(corners[None], {ST0: self._texels[None]}))
