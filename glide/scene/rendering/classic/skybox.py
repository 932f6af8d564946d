"""A sky box: six pictures around the camera (docs/reference/scene.md §7.5)."""

import math

import numpy as np
from PIL import Image

from glide import Texture, TextureFormat, fitting
from glide import glide2 as gr
from glide.scene.arrays import QUAD, Bytes, rotation
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import SkyBox
from glide.scene.projection.view import RGB, ST0, View
from glide.scene.rendering.cubes import FACES, texel_directions
from glide.scene.rendering.passes import LIT_TEXTURE, Pass, PassDrawer, Sampler
from glide.scene.rendering.sampling import bilinear

_REACH = 256  # The card's 1/z is precise at this distance.
_TO_WORLD = np.array([1, 1, -1])  # A cube's +Z is north.
_PANORAMA_SIZE = 2048, 1024


class SkyCube:
    def __init__(self, settings: SkyBox, gain: float = 1) -> None:
        if settings.panorama is None:
            faces = [_face(Picture.of(face)) for face in settings.faces or ()]
        else:
            faces = _faces_of_panorama(Picture.of(settings.panorama))
        # A palette for each face shows far fewer bands in a sky than RGB565 does.
        samplers = [Sampler(Texture.from_levels([face], TextureFormat.P_8), clamp=(True, True)) for face in faces]
        self._passes = [
            Pass(LIT_TEXTURE, samplers=(one,), depth_test=gr.GR_CMP_ALWAYS, depth_write=False) for one in samplers
        ]
        self._corners = _REACH * np.insert(QUAD, 2, 1, axis=1) @ FACES * _TO_WORLD @ rotation(1, settings.rotation).T
        self._attributes = {ST0: 128 * (QUAD[None] + 1), RGB: np.full((1, 4, 3), 255 * gain)}

    def draw(self, drawer: PassDrawer, view: View) -> None:
        inside = view.from_origin(1, 2 * _REACH)
        for state, corners in zip(self._passes, self._corners, strict=True):
            drawer.draw(state, inside.project_quads(corners[None], self._attributes))


def _face(picture: Picture) -> Bytes:
    rgb = picture.rgba()[..., :3]
    side = min(fitting.power_of_two(max(rgb.shape[:2]), "up"), fitting.MAX_SIDE)
    return fitting.resize(rgb, (side, side), "area")


def _faces_of_panorama(picture: Picture) -> list[Bytes]:
    image = picture.image().convert("RGBA").convert("RGB")
    rgb = np.asarray(image.resize(np.minimum(image.size, _PANORAMA_SIZE).tolist(), Image.Resampling.BOX))
    width = rgb.shape[1]
    wrapped = np.pad(rgb, [(0, 0), (1, 1), (0, 0)], "wrap").astype(np.float32)
    east, up, north = texel_directions(fitting.MAX_SIDE).reshape(-1, 3).T
    u = np.arctan2(east, north) / math.tau + 0.5
    uv = np.stack([(u * width + 1) / (width + 2), np.arccos(up) / math.pi], axis=1)
    texels = np.stack([bilinear(wrapped[..., channel], uv) for channel in range(3)], axis=-1)
    return list(np.rint(texels).astype(np.uint8).reshape(6, fitting.MAX_SIDE, fitting.MAX_SIDE, 3))
