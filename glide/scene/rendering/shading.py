"""Fog over surfaces of any number of passes, and the gain of vertex-lit objects (docs/reference/scene.md §6)."""

from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from glide import glide2 as gr
from glide.scene.arrays import Floats, floats
from glide.scene.description.tables import Fog
from glide.scene.projection.view import DEFAULT_FAR, Projected
from glide.scene.rendering.fog import scene_table
from glide.scene.rendering.passes import ADDED, CONSTANT, DOUBLED, Drawer, Pass, TableFog, packed

FOG_PASS = Pass(
    CONSTANT, constant=0xFF000000, blend=ADDED, depth_test=gr.GR_CMP_EQUAL, depth_write=False, dither=gr.GR_DITHER_2x2
)
"""This pass adds the fog's share to a surface whose other passes have been faded to black."""


class Fogging(IntEnum):
    """What the fog does to a pass."""

    MIX = auto()
    FADE = auto()
    """It fades to black. This suits light that is added, and a surface that later passes multiply."""
    NONE = auto()
    """It stays as it is, since it only multiplies."""


@dataclass(frozen=True)
class FrameShading:
    """The fog, and a factor on the light of every vertex. The baked path has a gain below 1."""

    fog: TableFog | None = None
    gain: float = 1
    _passes: dict[tuple[Pass, Fogging], Pass] = field(default_factory=dict, compare=False, init=False)

    def dimmed(self, rgb: Floats) -> Floats:
        return rgb if self.gain == 1 else floats(rgb * self.gain)

    def fogged(self, state: Pass, fogging: Fogging = Fogging.MIX) -> Pass:
        if self.fog is None or fogging is Fogging.NONE:
            return state
        if (fogged := self._passes.get((state, fogging))) is None:
            fog = self.fog if fogging is Fogging.MIX else self.fog._replace(color=0)
            fogged = self._passes[state, fogging] = replace(state, fog=fog)
        return fogged

    @property
    def adds_fog(self) -> bool:
        """Whether FOG_PASS would add anything."""
        return bool(self.fog and self.fog.color and self.fog.table[-1])


class FoggedDrawer(NamedTuple):
    """Draws with the fog, except for the passes that multiply."""

    drawer: Drawer
    shading: FrameShading
    fogging: Fogging

    def draw(self, state: Pass, projected: Projected) -> None:
        self.drawer.draw(state if state.blend == DOUBLED else self.shading.fogged(state, self.fogging), projected)


class SceneFog:
    """Gives the shading for a camera's `far`, on which the default table depends."""

    def __init__(self, settings: Fog, gain: float = 1, *, is_on: bool = True) -> None:
        self.color = packed(tuple(np.rint(np.multiply(settings.color, gain))))
        self._settings, self._gain, self._is_on = settings, gain, is_on
        self._latest: tuple[float, FrameShading] = (
            DEFAULT_FAR,
            self._made(DEFAULT_FAR),
        )  # This also finds a bad table at load.

    def shading(self, far: float) -> FrameShading:
        if far != self._latest[0]:
            self._latest = far, self._made(far)
        return self._latest[1]

    def _made(self, far: float) -> FrameShading:
        table = scene_table(self._settings, far)
        return FrameShading(TableFog(self.color, table) if self._is_on else None, self._gain)
