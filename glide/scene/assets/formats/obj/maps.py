"""Reading an MTL statement that names a picture, with its options."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats.obj.text import find_file, number_of
from glide.scene.assets.material import Map
from glide.scene.assets.pictures import Picture

_NUMBER = rb"\s++[-+]?+(?:\d++(?:[.,]\d*+)?+|[.,]\d++)(?:e[-+]?\d++)?+(?!\S)"
_OPTION = re.compile(
    rb"(?i)(?<!\S)-(?:(s|o|t|mm)((?:%b){1,3})|(blendu|blendv|cc|clamp|bm|boost|texres|imfchan|type|colorspace)(\s+\S+))"
    % _NUMBER
)
_CHANNELS = {b"r": "R", b"g": "G", b"b": "B", b"m": "A"}
_MAX_FACTOR = 1e9


class MapStatement(NamedTuple):
    name: bytes
    options: dict[bytes, list[bytes]]

    @classmethod
    def parse(cls, text: bytes) -> "MapStatement":
        """Options may stand before the name or after it."""
        options = {(a or c).lower(): (b or d).lower().split() for a, b, c, d in _OPTION.findall(text)}
        return cls(_OPTION.sub(b"", text).strip(), options)

    def pair(self, option: bytes, defaults: tuple[float, float]) -> tuple[float, float]:
        given = [number_of(word) for word in self.options.get(option, [])[:2]]
        if any(abs(value) > _MAX_FACTOR for value in given):
            raise ValueError(f"-{option.decode()} is out of range")
        first, second = (*given, *defaults[len(given) :])
        return first, second

    def read(self, file: AssetFile, place: str) -> Map | None:
        if not self.name or not (found := find_file(file, place, self.name)):
            return None
        picture = Picture.of(found).as_stored()
        if (levels := self.pair(b"mm", (0, 1))) != (0, 1):
            table = np.rint(np.clip(255 * levels[0] + levels[1] * np.arange(256), 0, 255)).astype(int).tolist()
            picture = picture.derived(levels, lambda image: image.convert("RGBA").point([*table * 3, *range(256)]))
        (across, up), (u, v) = self.pair(b"s", (1, 1)), self.pair(b"o", (0, 0))
        # An OBJ's v runs up the image, and a map's runs down.
        return Map(picture, 0, (self.options.get(b"clamp") == [b"on"],) * 2, (across, 0, u, 0, up, 1 - up - v))

    def opacity(self, picture: Picture) -> Image.Image:
        if b"imfchan" not in self.options:
            return picture.opacity()
        image, channel = picture.image().convert("RGBA"), _CHANNELS.get(self.options[b"imfchan"][0])
        return image.getchannel(channel) if channel else image.convert("L")

    def masking(self, texture: Map | None, mask: Map) -> Map:
        """The texture, or else white, with the opacity of this statement's map as its alpha."""

        def combined() -> Image.Image:
            opacity = self.opacity(mask.picture)
            image = texture.picture.image().convert("RGBA") if texture else Image.new("RGBA", opacity.size, "white")
            image = image.resize((max(image.width, opacity.width), max(image.height, opacity.height)))
            image.putalpha(opacity.resize(image.size))
            return image

        base = texture or mask
        key = texture and texture.picture, mask.picture, *self.options.get(b"imfchan", ())
        return replace(base, picture=Picture(key, base.picture.name, combined))
