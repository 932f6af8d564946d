"""Drawing a classic frame: the sky, the sun, then opaque and translucent objects."""

from glide.scene.geometry.view import DEFAULT_FAR, View
from glide.scene.geometry.world import World
from glide.scene.rendering.classic.fog import scene_table
from glide.scene.rendering.classic.lit_passes import FrameShading
from glide.scene.rendering.classic.objects import VertexLitObjects
from glide.scene.rendering.classic.sky import SkyPlane, SunDisc
from glide.scene.rendering.passes import PassDrawer, TableFog, packed
from glide.scene.rendering.textures import TextureLibrary


class ClassicRenderer:
    def __init__(self, world: World) -> None:
        scene = world.scene
        textures = TextureLibrary(scene.textures, world.palette)
        self._fog, self._fog_color = scene.fog, packed(scene.fog.color)
        self._sky = None if scene.sky is None else SkyPlane(scene.sky, textures, self._fog_color)
        self._sun = None if scene.sun is None else SunDisc(scene.sun, textures)
        self.objects = VertexLitObjects(world, textures)
        self._far: float = DEFAULT_FAR
        self._shading = self._fogged()

    def draw(self, drawer: PassDrawer, view: View, tick: int) -> None:
        if view.far != self._far:
            self._far = view.far
            self._shading = self._fogged()
        drawer.clear(self._fog_color)
        if self._sky:
            self._sky.draw(drawer, view, tick)
        if self._sun:
            self._sun.draw(drawer, view, self.objects.global_light.direction)
        self.objects.draw_opaque(drawer, view, tick, self._shading)
        self.objects.draw_translucent(drawer, view, self._shading)

    def _fogged(self) -> FrameShading:
        return FrameShading(TableFog(self._fog_color, scene_table(self._fog, self._far)))
