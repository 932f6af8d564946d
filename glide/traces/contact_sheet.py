"""Many frames as small numbered pictures in one image."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from glide.traces.player import ReplayedFrame

MAX_PICTURES = 120

_PICTURE_SIZE = (240, 180)
_GAP, _CAPTION_HEIGHT = 6, 18
_BACKGROUND, _TEXT = (24, 24, 28), (220, 220, 220)


class ContactSheet:
    """When it is full it drops every other picture, so the pictures stay evenly spaced however many are offered."""

    def __init__(self, *, filtered: bool = False) -> None:
        self._filtered = filtered
        self._pictures: list[tuple[str, Image.Image]] = []
        self._offered, self._step = 0, 1

    def __len__(self) -> int:
        return len(self._pictures)

    def add(self, frame: ReplayedFrame) -> None:
        if self._offered % self._step == 0 and len(self._pictures) == MAX_PICTURES:
            self._pictures, self._step = self._pictures[::2], 2 * self._step
        if self._offered % self._step == 0:
            picture = Image.fromarray(frame.picture(filter=self._filtered))
            picture.thumbnail(_PICTURE_SIZE)
            self._pictures.append((f"{frame.number}" + ("" if frame.finished else " (unfinished)"), picture))
        self._offered += 1

    def pixels(self) -> NDArray[np.uint8]:
        columns = math.ceil(math.sqrt(len(self)))
        width, height = _PICTURE_SIZE[0] + _GAP, _PICTURE_SIZE[1] + _CAPTION_HEIGHT
        sheet = Image.new("RGB", (columns * width + _GAP, math.ceil(len(self) / columns) * height + _GAP), _BACKGROUND)
        for position, (caption, picture) in enumerate(self._pictures):
            left, top = _GAP + position % columns * width, _GAP + position // columns * height
            sheet.paste(picture, (left, top))
            ImageDraw.Draw(sheet).text((left, top + picture.height + 2), caption, _TEXT)
        return np.asarray(sheet)
