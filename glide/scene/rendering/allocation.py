"""The size that an image gets on the card, and how the image fills it (docs/reference/scene.md §5)."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from glide import fitting
from glide.scene.arrays import Bytes, Floats, floats
from glide.scene.description.tables import Textures


class Allocation(NamedTuple):
    """The texture's size, and the scale of the image's coordinates in it. Pairs are (width, height)."""

    size: tuple[int, int]
    strides: tuple[int, int]
    padded: bool
    scale: Floats

    @classmethod
    def of(cls, image_size: tuple[int, int], settings: Textures) -> "Allocation":
        image = np.array(image_size)
        powers = np.array([fitting.power_of_two(side, "up") for side in image_size])
        sides = np.minimum(powers, fitting.MAX_SIDE)
        sides //= np.select([sides == 256, sides == 128], [settings.stride_256, settings.stride_128], 1).astype(int)
        strides, longer = powers // sides, sides.max()
        sides = np.array(fitting.fit_size(*sides.tolist()))
        padded = settings.fit == "pad"
        scale = floats(256 * (image // strides) / (longer * image)) * image if padded else 256 * sides / longer
        return cls(tuple(sides.tolist()), tuple(strides.tolist()), padded, floats(scale))

    def filled(self, pixels: Bytes, *, indexed: bool = False) -> Bytes:
        width, height = self.size
        if self.padded:
            kept = pixels[:: self.strides[1], :: self.strides[0]]
            return np.pad(kept, [(0, height - kept.shape[0]), (0, width - kept.shape[1])] + [(0, 0)] * (kept.ndim - 2))
        return fitting.resize(pixels, self.size, "nearest" if indexed else "area")

    def filled_by_alpha(self, rgba: Bytes) -> Bytes:
        """Colours are weighted by their alpha, so that the colour under a hole does not bleed out of it."""
        if self.padded or rgba.shape[1::-1] == self.size:
            return self.filled(rgba)
        weighted = self.filled(np.asarray(Image.fromarray(rgba).convert("RGBa")))
        return np.asarray(Image.frombytes("RGBa", self.size, weighted.tobytes()).convert("RGBA"))
