"""The order of a classic frame."""

from collections.abc import Callable

from glide.scene.classic.flats import Sprites
from glide.scene.classic.fog import scene_table
from glide.scene.classic.landscape import Landscape
from glide.scene.classic.models import Models
from glide.scene.classic.sky import SkyPlane, SunDisc
from glide.scene.classic.style import Style
from glide.scene.lighting import Daylight
from glide.scene.mesh import Material
from glide.scene.painter import Painter, TableFog, packed
from glide.scene.textures import TextureLibrary
from glide.scene.view import DEFAULT_FAR, View
from glide.scene.world import World


class LitThings:
    """Terrain, flats, and the surfaces whose material is `wanted`. These can also appear in a baked scene."""

    def __init__(
        self, world: World, textures: TextureLibrary, wanted: Callable[[Material], bool] = lambda material: True
    ) -> None:
        self.daylight = Daylight.of(world.scene.lighting)
        self.landscape = None if world.ground is None else Landscape(world.ground, self.daylight, textures)
        self.models = Models(world, self.daylight, textures, wanted)
        self.sprites = Sprites(world, self.daylight, textures)

    def draw_opaque(self, painter: Painter, view: View, tick: int, style: Style) -> None:
        if self.landscape:
            self.landscape.draw(painter, view, tick, style)
        self.models.draw_opaque(painter, view, style)
        self.sprites.draw(painter, view, style, opaque=True)

    def draw_translucent(self, painter: Painter, view: View, style: Style) -> None:
        self.models.draw_translucent(painter, view, style)
        self.sprites.draw(painter, view, style, opaque=False)


class ClassicPath:
    def __init__(self, world: World) -> None:
        scene = world.scene
        textures = TextureLibrary(scene.textures, world.palette)
        self._fog, self._fog_color = scene.fog, packed(scene.fog.color)
        self._sky = None if scene.sky is None else SkyPlane(scene.sky, textures, self._fog_color)
        self._sun = None if scene.sun is None else SunDisc(scene.sun, textures)
        self.things = LitThings(world, textures)
        self._far: float = DEFAULT_FAR
        self._style = self._fogged()

    def draw(self, painter: Painter, view: View, tick: int) -> None:
        if view.far != self._far:
            self._far = view.far
            self._style = self._fogged()
        painter.clear(self._fog_color)
        if self._sky:
            self._sky.draw(painter, view, tick)
        if self._sun:
            self._sun.draw(painter, view, self.things.daylight.direction)
        self.things.draw_opaque(painter, view, tick, self._style)
        self.things.draw_translucent(painter, view, self._style)

    def _fogged(self) -> Style:
        return Style(TableFog(self._fog_color, scene_table(self._fog, self._far)))
