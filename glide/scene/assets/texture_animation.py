"""Textures that change as time passes, read from animated GIF, WebP and PNG files."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from PIL import ImageOps

from glide.scene.arrays import Bytes
from glide.scene.assets.pictures import Picture
from glide.scene.assets.ticks import TICKS_PER_SECOND
from glide.scene.assets.undrawn import report_undrawn

_ROUNDING = 1e-9  # A time that is meant to begin a frame may be computed as just less.


@dataclass(frozen=True)
class TextureAnimation:
    """Pictures that are shown in turn, and then again from the first."""

    frames: tuple[Picture, ...]
    durations: tuple[float, ...]
    """The seconds for which each frame is shown."""

    def __post_init__(self) -> None:
        if not self.frames or len(self.frames) != len(self.durations) or not all(d > 0 for d in self.durations):
            raise ValueError("a texture animation needs frames, and a duration above zero for each")

    @classmethod
    def of(cls, picture: Picture) -> "TextureAnimation | None":
        """The animation in a picture's file, or None for a still one. A frame of no duration lasts for a tick."""
        if not (frames := picture.frames()):
            return None
        return cls(tuple(frame for frame, _ in frames), tuple(seconds or 1 / TICKS_PER_SECOND for _, seconds in frames))

    def index_at(self, seconds: float) -> int:
        ends = list(accumulate(self.durations))
        return bisect_right(ends, (seconds + _ROUNDING) % ends[-1]) % len(ends)

    def upside_down(self) -> "TextureAnimation":
        return TextureAnimation(tuple(frame.derived("flipped", ImageOps.flip) for frame in self.frames), self.durations)


class AnimationIndex:
    """Finds the animation of a model's texture by its texels, for exporters that put only the first frame in a model.

    Exporters differ in which way up they store a texture, so a frame that is upside down matches too.
    """

    def __init__(self, pictures: Iterable[Picture]) -> None:
        self._animations: dict[object, TextureAnimation] = {}
        self._found: dict[Picture, TextureAnimation | None] = {}
        flipped: dict[object, TextureAnimation] = {}
        for picture in dict.fromkeys(pictures):
            if animation := TextureAnimation.of(picture):
                texels = animation.frames[0].rgba()
                first = self._animations.setdefault(_digest(texels), animation)
                flipped.setdefault(_digest(texels[::-1]), animation.upside_down())
                if first is not animation and _contents(first) != _contents(animation):
                    report_undrawn(picture.name, [f"its frames, since {first.frames[0].name} has the same first one"])
        self._animations = flipped | self._animations

    def __bool__(self) -> bool:
        return bool(self._animations)

    def find(self, picture: Picture) -> TextureAnimation | None:
        if self._animations and picture not in self._found:
            self._found[picture] = self._animations.get(_digest(picture.rgba()))
        return self._found.get(picture)


def _digest(texels: Bytes) -> object:
    """The colour of a transparent texel does not count, since a GIF does not keep it."""
    return texels.shape, hashlib.sha256((texels * (texels[..., 3:] > 0)).tobytes()).digest()


def _contents(animation: TextureAnimation) -> object:
    return animation.durations, [_digest(frame.rgba()) for frame in animation.frames]
