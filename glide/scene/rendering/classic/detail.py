"""The detail overlay on buildings and interiors (docs/reference/scene.md §8)."""

import numpy as np

from glide import glide2 as gr
from glide.scene.arrays import Array, Floats
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import Overlay, Scene
from glide.scene.projection.view import ALPHA, OOW_COLUMN, RGB, ST0, Projected
from glide.scene.rendering.fog import density_at
from glide.scene.rendering.passes import LIT_TEXTURE, Drawer, Pass, Sampler, TableFog
from glide.scene.rendering.textures import TextureLibrary

FULL_METRES, GONE_METRES = 10, 50


def fade(metres: Array) -> Array:
    return np.asarray((GONE_METRES - metres) / (GONE_METRES - FULL_METRES)).clip(0, 1)


class DetailOverlay:
    """The overlay of one category."""

    def __init__(self, overlay: Overlay, picture: Picture, scene: Scene, textures: TextureLibrary) -> None:
        fitted = textures.detail(picture)
        self._scale = fitted.scale * overlay.tiling
        self._units_per_metre = scene.units_per_metre if scene.detail.fade == "distance" else np.inf
        self._pass = Pass(
            LIT_TEXTURE,
            LIT_TEXTURE,
            (Sampler(fitted.texture),),
            blend=(gr.GR_BLEND_DST_COLOR, gr.GR_BLEND_ONE_MINUS_SRC_ALPHA),
            depth_test=gr.GR_CMP_EQUAL,
            depth_write=False,
        )

    def draw(self, drawer: Drawer, base: Projected, base_scale: Floats, fog: TableFog | None) -> None:
        """Draw over a base pass, whose texture coordinates are its faces' UV times `base_scale`."""
        if not len(base.vertices) or base.vertices[:, OOW_COLUMN].max() * self._units_per_metre * GONE_METRES < 1:
            return
        depths = 1 / base.vertices[:, OOW_COLUMN]
        weights = fade(depths / self._units_per_metre)
        if fog:
            weights = weights * (1 - density_at(fog.table, depths) / 255)
        vertices = base.vertices.copy()
        vertices[:, RGB.column : RGB.column + 3] *= weights[:, None]
        vertices[:, ALPHA.column] = 255 * weights
        vertices[:, ST0.column : ST0.column + 2] *= self._scale / np.maximum(base_scale, 1e-9)
        drawer.draw(self._pass, Projected(vertices, base.triangles[weights[base.triangles].any(axis=1)]))


def overlays_of(scene: Scene, textures: TextureLibrary) -> dict[str, DetailOverlay]:
    """The overlay of each category that has one. Only `building` and `environment` can."""
    return {
        category: DetailOverlay(overlay, Picture.of(overlay.texture), scene, textures)
        for category, overlay in (("building", scene.detail.building), ("environment", scene.detail.environment))
        if overlay.texture is not None and overlay.tiling
    }
