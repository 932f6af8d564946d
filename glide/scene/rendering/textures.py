"""The textures of the classic path, with their formats and palettes (docs/reference/scene.md §5)."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from glide import Texture, TextureFormat, fitting
from glide.scene.arrays import Bytes, Floats
from glide.scene.assets.pictures import Picture, palette_of
from glide.scene.description.tables import Textures
from glide.scene.rendering.allocation import Allocation
from glide.scene.rendering.chroma_key import MIN_SOLID_ALPHA, keyed_texture
from glide.scene.rendering.passes import packed


class SceneTexture(NamedTuple):
    """An image that has been fitted to the card."""

    texture: Texture
    scale: Floats
    """Glide's s and t at the image's far corner."""
    key: int | None = None
    """The chroma key, if the image has holes."""


class TextureLibrary:
    """Makes each of a scene's textures once."""

    def __init__(self, settings: Textures, world_palette: Bytes | None = None) -> None:
        self._settings = settings
        self._world_palette = world_palette
        self._made: dict[object, SceneTexture] = {}

    def color(self, picture: Picture, *, keyed: bool | None = False, own_palette: bool = False) -> SceneTexture:
        """A colour texture. If `keyed` is None, it gets a chroma key only if the image has transparent pixels."""
        request = picture, keyed, own_palette
        if request not in self._made:
            palette = None if own_palette else self._world_palette
            self._made[request] = color_texture(picture.image(), self._settings, keyed, palette)
        return self._made[request]

    def opacity(self, picture: Picture) -> SceneTexture:
        image = picture.opacity()
        allocation = Allocation.of(image.size, self._settings)
        return SceneTexture(
            Texture.from_levels([allocation.filled(np.asarray(image))], TextureFormat.ALPHA_8), allocation.scale
        )

    def detail(self, picture: Picture) -> SceneTexture:
        rgba = picture.rgba()
        allocation = Allocation.of((rgba.shape[1], rgba.shape[0]), self._settings)
        is_grey = (rgba[..., :2] == rgba[..., 1:3]).all()
        format = TextureFormat.ALPHA_INTENSITY_88 if is_grey else TextureFormat.AP_88
        return SceneTexture(
            Texture.from_levels(fitting.mip_levels(allocation.filled(rgba), weight_by_alpha=False), format),
            allocation.scale,
        )


def color_texture(
    image: Image.Image, settings: Textures, keyed: bool | None, world_palette: Bytes | None
) -> SceneTexture:
    allocation = Allocation.of(image.size, settings)
    holes = None
    if keyed is not False and image.has_transparency_data:
        holes = np.asarray(image.convert("RGBA").getchannel("A")) < MIN_SOLID_ALPHA
        holes = holes if holes.any() else None

    if image.mode == "P":
        indices = np.asarray(image)
        palette = palette_of(image) if world_palette is None else world_palette
        # The card keys by colour. If entry 0's colour does not match exactly the file's holes, a new key is chosen.
        if holes is None or world_palette is not None or (holes == (palette == palette[0]).all(axis=1)[indices]).all():
            texture = Texture.from_texels([allocation.filled(indices, indexed=True)], TextureFormat.P_8, palette)
            return SceneTexture(
                texture, allocation.scale, packed(tuple(palette[0])) if keyed or holes is not None else None
            )
    if holes is None:
        rgb = np.asarray(image.convert("RGBA") if image.has_transparency_data else image.convert("RGB"))[..., :3]
        return SceneTexture(Texture.from_levels([allocation.filled(rgb)], TextureFormat.RGB_565), allocation.scale)
    texture, key = keyed_texture(image.convert("RGBA"), allocation)
    return SceneTexture(texture, allocation.scale, key)
