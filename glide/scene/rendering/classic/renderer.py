"""Drawing a classic frame: the sky, the sun, then opaque and translucent objects."""

from collections.abc import Iterator

from glide.scene.description.baked_tables import BakedKeys
from glide.scene.description.documents import document_of
from glide.scene.geometry.world import World
from glide.scene.projection.view import View
from glide.scene.rendering.classic.objects import VertexLitObjects
from glide.scene.rendering.classic.sky import SkyPlane, SunDisc
from glide.scene.rendering.classic.skybox import SkyCube
from glide.scene.rendering.passes import PassDrawer, packed
from glide.scene.rendering.shading import SceneFog
from glide.scene.rendering.textures import TextureLibrary

_CLASSIC_KEYS = "lightmap", "lightmap_uv"


class ClassicRenderer:
    def __init__(self, world: World) -> None:
        self._world, scene = world, world.scene
        textures = TextureLibrary(scene.textures, world.palette)
        self._fog = SceneFog(scene.fog)
        self._sky = scene.sky and SkyPlane(scene.sky, textures, packed(scene.fog.color))
        self._skybox = scene.skybox and SkyCube(scene.skybox)
        self._sun = scene.sun and SunDisc(scene.sun, textures)
        self.objects = VertexLitObjects(world, textures)

    def draw(self, drawer: PassDrawer, view: View) -> None:
        shading = self._fog.shading(view.far)
        self.objects.lighter.begin_frame()
        drawer.clear(self._fog.color)
        if self._skybox:
            self._skybox.draw(drawer, view)
        if self._sky:
            self._sky.draw(drawer, view, int(self._world.tick))
        if self._sun:
            self._sun.draw(drawer, view, self.objects.global_light.direction)
        self.objects.draw_opaque(drawer, view, shading)
        self.objects.draw_translucent(drawer, view, shading)

    def unused_keys(self) -> Iterator[str]:
        scene = self._world.scene
        if scene.baked is not None:
            yield "baked, since the look is classic"
        for name, finish in scene.materials.items():
            given = [key for key, value in document_of(finish).items() if key != "family" or value != "classic"]
            if keys := [key for key in given if key in BakedKeys.__struct_fields__ and key not in _CLASSIC_KEYS]:
                yield f"materials.{name}.{', '.join(keys)}, since the look is classic"
