"""A scene as a side of a comparison."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from glide.compare.frame_data import FrameData
from glide.compare.sides import Side
from glide.errors import UsageError
from glide.files import StrPath
from hw.cards import CardSpec, MipRule

if TYPE_CHECKING:
    from glide.scene import Scene

_SUFFIXES = (".toml", ".glb", ".gltf", ".obj")  # An image is a picture here, and not a heightmap.


def is_scene(source: object) -> bool:
    """The front end is slow to import, and most comparisons do without it."""
    if isinstance(source, str | os.PathLike):
        return Path(source).suffix.lower() in _SUFFIXES and not Path(source).is_dir()
    front_end = sys.modules.get("glide.scene")
    return front_end is not None and isinstance(source, front_end.Scene)


class SceneSide(Side):
    """The frames that `glide render` draws. Only those that are asked for are drawn."""

    def __init__(
        self,
        source: "Scene | StrPath",
        allow: Iterable[StrPath],
        card: CardSpec | str | None,
        mip_rule: MipRule | str | None,
        threads: int | None,
    ) -> None:
        from glide.scene import Renderer, Scene, load_scene

        name = "(a scene in memory)" if isinstance(source, Scene) else str(source)
        self._renderer = Renderer(source if isinstance(source, Scene) else load_scene(source, allow), name)
        self._card = self._renderer.open_card(card=card, mip_rule=mip_rule, threads=threads)
        super().__init__(name, "scene", self._card.spec)

    def frames(self, wanted: range) -> Iterator[FrameData]:
        from glide.scene.description.tables import MAX_FRAMES, MAX_FRAMES_FROM_FILE

        count = self._renderer.frame_count
        if count > MAX_FRAMES_FROM_FILE and wanted.stop > MAX_FRAMES:
            raise UsageError(
                f"{self.name}: animation.frames: a scene file alone may ask for {MAX_FRAMES_FROM_FILE:,} frames. "
                f"If you mean to wait for them all, add --frames 0-{count - 1}"
            )
        for number in range(max(wanted.start, 0), min(wanted.stop, count)):
            yield replace(FrameData.of(self._renderer.frame(self._card, number)), number=number)

    def close(self) -> None:
        self._card.close()
