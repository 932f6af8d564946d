"""The textures of the classic path, with their formats and palettes (docs/reference/scene.md §5)."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np
from PIL import Image

from glide import Texture, TextureFormat, fitting, nearest_color
from glide.errors import AssetError
from glide.scene.arrays import Array, Bytes, Floats, Mask
from glide.scene.assets.pictures import Picture, palette_of
from glide.scene.assets.texture_animation import TextureAnimation
from glide.scene.description.tables import Textures
from glide.scene.geometry.palette import WorldPalette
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

    def __init__(self, settings: Textures, world_palette: WorldPalette | None = None) -> None:
        self.settings = settings
        self._world_palette = world_palette
        self._made: dict[Hashable, SceneTexture] = {}
        self._alphas: dict[Picture, tuple[int, int, float]] = {}

    def color(
        self,
        picture: Picture,
        *,
        keyed: bool | None = False,
        own_palette: bool = False,
        cutoff: int = MIN_SOLID_ALPHA,
        mipmaps: bool | None = None,
    ) -> SceneTexture:
        """A colour texture. If `keyed` is None, it gets a chroma key only if the image has an alpha below `cutoff`."""
        has_mipmaps = self._has_mipmaps(mipmaps)

        def make() -> SceneTexture:
            fitted = color_texture(
                picture.image(), self.settings, keyed, None if own_palette else self._world_palette, cutoff
            )
            return with_mipmaps(fitted) if has_mipmaps else fitted

        return self._once(("color", picture, keyed, own_palette, cutoff, has_mipmaps), make)

    def with_alpha(self, picture: Picture, *, keyed: bool = False, mipmaps: bool | None = None) -> SceneTexture:
        """A colour texture that keeps all of its alpha. With `keyed`, palette entry 0 is clear."""
        has_mipmaps = self._has_mipmaps(mipmaps)

        def make() -> SceneTexture:
            rgba = self._rgba(picture, keyed)
            allocation = Allocation.of((rgba.shape[1], rgba.shape[0]), self.settings)
            filled = allocation.filled_by_alpha(rgba)
            return SceneTexture(
                alpha_texture(fitting.mip_levels(filled) if has_mipmaps else [filled]), allocation.scale
            )

        return self._once(("alpha", picture, keyed, has_mipmaps), make)

    def alphas(self, picture: Picture) -> tuple[int, int, float]:
        """The lowest, the highest and the mean alpha of a picture."""
        if picture not in self._alphas:
            alpha = picture.rgba()[..., 3]
            self._alphas[picture] = int(alpha.min()), int(alpha.max()), float(alpha.mean())
        return self._alphas[picture]

    def lightmap(self, picture: Picture, *, paletted: bool, floor: float | None = None) -> SceneTexture:
        """A texture that multiplies another. With a `floor`, the picture is occlusion, and black gives that factor."""

        def make() -> SceneTexture:
            rgb = picture.rgba()[..., :3]
            allocation = Allocation.of((rgb.shape[1], rgb.shape[0]), Textures())
            rgb = allocation.filled(rgb)
            if floor is not None:  # Occlusion is linear, and the root stands in for encoding it.
                rgb = np.rint(255 * (floor + (1 - floor) * np.sqrt(rgb / 255))).astype(np.uint8)
            format = TextureFormat.P_8 if paletted else TextureFormat.RGB_565
            levels = [rgb] if floor is None else fitting.mip_levels(rgb, weight_by_alpha=False)
            return SceneTexture(
                Texture.from_levels(levels, TextureFormat.INTENSITY_8 if _is_grey(rgb) else format), allocation.scale
            )

        return self._once(("lightmap", picture, paletted, floor), make)

    def opacity(self, picture: Picture) -> SceneTexture:
        image = picture.opacity()
        allocation = Allocation.of(image.size, self.settings)
        return SceneTexture(
            Texture.from_levels([allocation.filled(np.asarray(image))], TextureFormat.ALPHA_8), allocation.scale
        )

    def detail(self, picture: Picture) -> SceneTexture:
        rgba = picture.rgba()
        allocation = Allocation.of((rgba.shape[1], rgba.shape[0]), self.settings)
        return SceneTexture(
            alpha_texture(fitting.mip_levels(allocation.filled(rgba), weight_by_alpha=False)), allocation.scale
        )

    def _has_mipmaps(self, asked: bool | None) -> bool:
        return bool(self.settings.mipmaps if asked is None else asked)

    def _once(self, request: Hashable, make: Callable[[], SceneTexture]) -> SceneTexture:
        if request not in self._made:
            self._made[request] = make()
        return self._made[request]

    def _rgba(self, picture: Picture, keyed: bool) -> Bytes:
        """A picture in the colours that the world palette gives it."""
        image = picture.image()
        rgba = np.array(image.convert("RGBA"))
        palette, indices = self._world_palette, None
        if image.mode == "P":
            indices = np.asarray(image)
        elif palette:
            indices = palette.indices(rgba[..., :3], rgba[..., 3] == 0)
        if indices is not None and palette:
            rgba[..., :3] = palette.colors[indices]
        if indices is not None and keyed:
            rgba[indices == 0, 3] = 0
        return rgba


def same_sized(animation: TextureAnimation) -> list[Picture]:
    """The frames of an animation, which share their texture coordinates and so must have one size."""
    if len(animation.frames) > 1 and len({frame.image().size for frame in animation.frames}) > 1:
        raise AssetError(f"{animation.frames[0].name}: the frames of an animated texture must all have one size")
    return list(animation.frames)


def alpha_texture(levels: list[Bytes]) -> Texture:
    """Convert RGBA levels to a format that keeps all eight bits of alpha."""
    return Texture.from_levels(levels, TextureFormat.ALPHA_INTENSITY_88 if _is_grey(levels[0]) else TextureFormat.AP_88)


def color_texture(
    image: Image.Image,
    settings: Textures,
    keyed: bool | None,
    world_palette: WorldPalette | None,
    cutoff: int = MIN_SOLID_ALPHA,
) -> SceneTexture:
    allocation = Allocation.of(image.size, settings)
    holes: Mask | None = None
    if keyed is not False and image.has_transparency_data:
        holes = np.asarray(image.convert("RGBA").getchannel("A")) < cutoff
        holes = holes if holes.any() else None

    def paletted(indices: Array, palette: Bytes) -> SceneTexture:
        texture = Texture.from_texels([allocation.filled(indices, indexed=True)], TextureFormat.P_8, palette)
        return SceneTexture(
            texture, allocation.scale, packed(tuple(palette[0])) if keyed or holes is not None else None
        )

    if image.mode == "P":
        indices, palette = np.asarray(image), palette_of(image)
        if world_palette:
            return paletted(indices, world_palette.colors)
        # The card keys by colour. If entry 0's colour does not match exactly the file's holes, a new key is chosen.
        if holes is None or (holes == (palette == palette[0]).all(axis=1)[indices]).all():
            return paletted(indices, palette)
    rgb = np.asarray(image.convert("RGBA") if image.has_transparency_data else image.convert("RGB"))[..., :3]
    if world_palette and (found := world_palette.indices(rgb, holes)) is not None:
        return paletted(found, world_palette.colors)
    if holes is None:
        return SceneTexture(Texture.from_levels([allocation.filled(rgb)], TextureFormat.RGB_565), allocation.scale)
    texture, key = keyed_texture(image.convert("RGBA"), allocation, cutoff)
    return SceneTexture(texture, allocation.scale, key)


def with_mipmaps(fitted: SceneTexture) -> SceneTexture:
    """Add the smaller levels to a colour texture. They keep its palette, and have holes where half of a texel had."""
    texture, rgba = fitted.texture, fitted.texture.decode().copy()
    if texture.palette is None:
        return fitted._replace(texture=Texture.from_levels(fitting.mip_levels(rgba), texture.format))
    usable = np.arange(len(texture.palette))
    if fitted.key is not None:
        rgba[(rgba[..., :3] == texture.palette[0]).all(axis=-1), 3] = 0
        is_solid = (texture.palette != texture.palette[0]).any(axis=1)
        usable = usable[is_solid] if is_solid.any() else usable
    smaller = [
        np.where(level[..., 3] < MIN_SOLID_ALPHA, 0, usable[nearest_color(level[..., :3], texture.palette[usable])])
        for level in fitting.mip_levels(rgba)[1:]
    ]
    return fitted._replace(texture=Texture.from_texels([texture.texels[0], *smaller], texture.format, texture.palette))


def _is_grey(pixels: Bytes) -> bool:
    return bool((pixels[..., :2] == pixels[..., 1:3]).all())
