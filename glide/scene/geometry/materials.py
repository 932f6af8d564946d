"""A file's materials, as a scene's tables and its models' keys change them."""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from glide import fitting
from glide.errors import AssetError
from glide.scene.assets.material import BLACK, WHITE, Map, Material
from glide.scene.assets.mesh import Surface
from glide.scene.assets.pictures import Picture
from glide.scene.assets.texture_animation import AnimationIndex, TextureAnimation
from glide.scene.description.baked_tables import asks_for_baking
from glide.scene.description.tables import Finish, Model, Scene
from glide.scene.description.values import ImageSource, files_of
from glide.scene.geometry.palette import WorldPalette

_MAPS = "texture", "emission_map", "normal_map", "lightmap", "occlusion"
_UV_SLACK = 1e-3


@dataclass(frozen=True)
class SceneMaterial(Material):
    """A material with what only a scene can say. Its maps never mirror, since the card cannot."""

    flips_normals: bool = False
    """Whether a back face is lit by the reverse of its normals."""
    keyed: bool | None = None
    scroll: tuple[float, float] = (0, 0)
    is_prop: bool = False
    """A prop's material is never baked, and keeps its own palette."""


def material_of(surface: Surface) -> SceneMaterial:
    """The material of a surface of the world."""
    assert isinstance(surface.material, SceneMaterial)
    return surface.material


def has_baked_keys(scene: Scene) -> bool:
    return scene.baked is not None or any(map(asks_for_baking, scene.materials.values()))


class MaterialEditor:
    def __init__(self, scene: Scene, palette: WorldPalette | None) -> None:
        self._scene, self._palette = scene, palette
        names_families = any(finish.family for finish in scene.materials.values())
        self._expects_lightmaps = has_baked_keys(scene) or names_families or scene.look == "baked"
        self._index = AnimationIndex(
            Picture.of(file) for entry in scene.textures.animations for file in files_of(entry)
        )
        self.undrawn: dict[str, None] = {}
        """What the edits have had to leave out, in order."""
        self._animations: dict[Picture, TextureAnimation | None] = {}

    def animation(self, source: "ImageSource | TextureAnimation") -> TextureAnimation:
        """The frames of an image that the scene names. A still one has a single frame."""
        if isinstance(source, TextureAnimation):
            return source
        picture = Picture.of(source)
        if picture not in self._animations:
            self._animations[picture] = TextureAnimation.of(picture) or self._index.find(picture)
        return self._animations[picture] or TextureAnimation((picture,), (1,))

    def edited(self, surface: Surface, model: Model) -> SceneMaterial:
        """The file's material, as changed by the scene's table of that name and then by the model."""
        material = surface.material
        if self._expects_lightmaps if model.lightmaps is None else model.lightmaps:
            material = material.with_occlusion_as_lightmap()
        keys = {field.name: getattr(material, field.name) for field in fields(Material)}
        keys["name"] = name = material.name if model.material is None else model.material
        finish = self._scene.materials.get(name, Finish())
        keys |= self._colors(finish, material, name)
        if finish.lightmap is not None:
            keys["lightmap"] = Map(Picture.of(finish.lightmap), finish.lightmap_uv)
        if keys["lightmap"] and keys["lightmap"].uv_set not in surface.uvs:
            missing = f"the lightmap of material {name!r}, whose faces have no UV set {keys['lightmap'].uv_set}"
            self.undrawn[missing], keys["lightmap"] = None, None
        for settings in finish, model:
            changes = {key: getattr(settings, key, None) for key in ("brightness", "alpha", "two_sided", "additive")}
            keys |= {key: value for key, value in changes.items() if value is not None}
        if (texture := keys["texture"]) and not texture.animation:
            keys["texture"] = replace(texture, animation=self._index.find(texture.picture))
        for key in _MAPS:
            keys[key] = keys[key] and self._sampled(keys[key], surface, None if key == "lightmap" else model.point)
        return SceneMaterial(**keys, flips_normals=material.two_sided, keyed=model.keyed, scroll=_pair(finish.scroll))

    def _colors(self, finish: Finish, material: Material, name: str) -> dict[str, Any]:
        keys: dict[str, Any] = {}
        source: ImageSource | TextureAnimation | None = finish.texture
        if finish.frames is not None:
            source = TextureAnimation(
                tuple(map(Picture.of, finish.frames)), (1 / finish.frame_rate,) * len(finish.frames)
            )
        if source is not None:
            mode = "blend" if material.alpha_mode == "blend" else "mask"
            keys |= {"texture": self._map(source), "color": None, "alpha_mode": mode, "cutoff": None}
        if finish.palette_index is not None:
            if self._palette is None:
                raise AssetError(f"materials.{name}.palette_index needs the scene's palette")
            keys |= {"texture": None, "color": tuple(self._palette.colors[finish.palette_index].tolist())}
        elif self._palette and material.color and source is None and not material.texture:
            keys["color"] = self._palette.solid_color(material.color)
        if finish.color is not None:
            keys["color"] = tuple(finish.color)
        if finish.emission_map is not None:
            keys |= {"emission_map": self._map(finish.emission_map), "emission": WHITE}
        if finish.emission is not None:
            keys["emission"] = tuple(finish.emission)
        if keys.get("emission", material.emission) == BLACK:
            keys["emission_map"] = None
        return keys

    def _map(self, source: "ImageSource | TextureAnimation") -> Map:
        animation = self.animation(source)
        return Map(animation.frames[0], animation=animation if len(animation.frames) > 1 else None)

    def _sampled(self, texture_map: Map, surface: Surface, point: bool | None) -> Map:
        mipmaps = self._scene.textures.mipmaps
        texture_map = replace(
            texture_map,
            nearest=texture_map.nearest if point is None else point,
            mipmaps=texture_map.mipmaps if mipmaps is None else mipmaps,
        )
        return _without_mirror(texture_map, surface) if any(texture_map.mirror) else texture_map


def _pair(values: Any) -> Any:
    first, second = np.asarray(values).tolist()
    return first, second


def _without_mirror(texture_map: Map, surface: Surface) -> Map:
    """Within the first repeat a mirror is a clamp. Beyond it, the picture is joined to its mirror image."""
    uv = surface.coordinates(texture_map)
    is_inside = (np.abs(uv - 0.5) <= 0.5 + _UV_SLACK).all(axis=0)
    doubled = _pair(texture_map.mirror & ~is_inside)
    clamp = _pair((texture_map.mirror & is_inside) | texture_map.clamp)
    texture_map = replace(texture_map, mirror=(False, False), clamp=clamp)
    if not any(doubled):
        return texture_map

    def joined(picture: Picture) -> Picture:
        return Picture((picture.key, "mirrored", doubled), picture.name, partial(_joined_to_mirror, picture, doubled))

    a, b, c, d, e, f = (np.reshape(texture_map.transform, (2, 3)) / np.add(doubled, 1)[:, None]).ravel().tolist()
    animation = texture_map.animation
    return replace(
        texture_map,
        picture=joined(texture_map.picture),
        transform=(a, b, c, d, e, f),
        animation=animation and replace(animation, frames=tuple(map(joined, animation.frames))),
    )


def _joined_to_mirror(picture: Picture, axes: tuple[bool, bool]) -> Image.Image:
    image = picture.image()
    if max(image.size) > fitting.MAX_SIDE:  # Doubling a large image would only cost memory.
        image = image.resize(np.minimum(image.size, fitting.MAX_SIDE).tolist(), Image.Resampling.BOX)
    for is_doubled, flip, step in zip(axes, (ImageOps.mirror, ImageOps.flip), ((1, 0), (0, 1)), strict=True):
        if is_doubled:
            width, height = image.size
            whole = image.crop((0, 0, width * (1 + step[0]), height * (1 + step[1])))
            whole.paste(flip(image), (width * step[0], height * step[1]))
            image = whole
    return image
