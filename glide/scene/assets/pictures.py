"""Images from files, from inside models and from memory, decoded when they are first needed."""

import io
import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from glide.errors import AssetError
from glide.files import StrPath
from glide.images import MAX_PIXELS, opened_image
from glide.scene import budget
from glide.scene.arrays import Array, Bytes
from glide.scene.assets.files import AssetFile

MAX_FRAMES = 1024
ANIMATED_SUFFIXES = (".gif", ".webp", ".png", ".apng")

_ANIMATED_FORMATS = ("GIF", "WEBP", "PNG")


@dataclass(frozen=True)
class Picture:
    """An image that is not decoded yet. Two are equal when they have the same source."""

    key: Hashable
    name: str = field(compare=False)
    source: Callable[[], bytes | Image.Image] = field(compare=False, repr=False)
    upright: bool = True
    """Whether the image is turned as its Exif orientation says."""

    @classmethod
    def of(cls, source: "Picture | StrPath | Image.Image | Array") -> "Picture":
        if isinstance(source, Picture):
            return source
        if isinstance(source, str | os.PathLike):
            file = AssetFile.chosen(source)
            return cls(os.path.realpath(file), str(file), file.read)
        if isinstance(source, Image.Image):
            return cls(id(source), "an image in memory", lambda: source)
        return cls(id(source), "an image in memory", lambda: _from_array(source))

    def as_stored(self) -> "Picture":
        """The picture without its orientation. A model's coordinates refer to the pixels as they are stored."""
        return replace(self, upright=False)

    def derived(self, purpose: Hashable, change: Callable[[Image.Image], Image.Image]) -> "Picture":
        """A picture that is made from this one. `purpose` tells it apart from others that are."""
        return Picture((self, purpose), self.name, lambda: change(self.image()))

    def image(self) -> Image.Image:
        """The image, with eight bits a channel and its palette if it has one."""
        image = self.decoded()
        if image.mode.startswith("I"):  # Pillow's own conversion would clip these.
            return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.mode == "F" and not ((levels := np.nan_to_num(np.asarray(image))) > 1).any():
            return Image.fromarray(np.rint(255 * levels.clip(0)).astype(np.uint8))
        return image

    def rgba(self) -> Bytes:
        return np.asarray(self.image().convert("RGBA"))

    def opacity(self) -> Image.Image:
        """The alpha channel or, if the image is wholly opaque, its grey level."""
        image = self.image().convert("RGBA")
        alpha = image.getchannel("A")
        return image.convert("L") if alpha.getextrema()[0] == 255 else alpha

    def frames(self) -> list[tuple["Picture", float]]:
        """Each frame of an animated file, with its duration in seconds. A still picture has none."""
        source = self.source()
        if isinstance(source, Image.Image):
            return []
        frames: list[tuple[Picture, float]] = []
        with opened_image(io.BytesIO(source), self.name) as image:
            if image.format not in _ANIMATED_FORMATS or not getattr(image, "is_animated", False):
                return []
            # An animated PNG may begin with a picture that is only for programs that cannot play it.
            for frame in islice(ImageSequence.Iterator(image), bool(image.info.get("default_image")), None):
                if len(frames) == MAX_FRAMES or (len(frames) + 1) * image.width * image.height > MAX_PIXELS:
                    raise AssetError(
                        f"{self.name}: an animated texture may have {MAX_FRAMES:,} frames, "
                        f"with {MAX_PIXELS:,} pixels in all"
                    )
                budget.spend_on_image(self.key, self.name, len(source), image.width * image.height)
                picture = Picture((self.key, len(frames)), self.name, frame.convert("RGBA").copy)
                frames.append((picture, frame.info.get("duration", 0) / 1000))
        return frames

    def decoded(self) -> Image.Image:
        """The image at its own depth, as far as Pillow keeps it."""
        source = self.source()
        if isinstance(source, Image.Image):
            return source
        with opened_image(io.BytesIO(source), self.name) as image:
            budget.spend_on_image(self.key, self.name, len(source), image.width * image.height)
            image.load()
            if self.upright:
                ImageOps.exif_transpose(image, in_place=True)
            return image


def palette_of(image: Image.Image) -> Bytes:
    """The 256 colours of an indexed image. Missing entries are black."""
    colors = np.array(image.getpalette() or [], np.uint8).reshape(-1, 3)
    return np.pad(colors, [(0, 256 - len(colors)), (0, 0)])


def _from_array(source: Array) -> Image.Image:
    pixels = np.asarray(source)
    if pixels.ndim == 2 and pixels.size and pixels.dtype.kind in "fiu":
        return Image.fromarray(pixels if pixels.dtype in (np.uint8, np.uint16) else pixels.astype(np.float32))
    if pixels.ndim == 3 and pixels.size and pixels.dtype == np.uint8 and pixels.shape[2] in (2, 3, 4):
        return Image.fromarray(pixels)
    raise AssetError(
        f"an image must be (height, width) numbers or (height, width, 2 to 4) uint8, not {pixels.shape} {pixels.dtype}"
    )
