"""The objects that are lit at their vertices. Both the classic and the baked path draw them."""

from collections.abc import Callable

from glide.scene.assets.mesh import Material
from glide.scene.geometry.view import View
from glide.scene.geometry.world import World
from glide.scene.rendering.classic.flats import FlatRenderer
from glide.scene.rendering.classic.lighting import GlobalLight
from glide.scene.rendering.classic.lit_passes import FrameShading
from glide.scene.rendering.classic.models import ModelRenderer
from glide.scene.rendering.classic.terrain import TerrainRenderer
from glide.scene.rendering.passes import PassDrawer
from glide.scene.rendering.textures import TextureLibrary


class VertexLitObjects:
    """The terrain, the flats, and the surfaces whose material is `wanted`."""

    def __init__(
        self, world: World, textures: TextureLibrary, wanted: Callable[[Material], bool] = lambda material: True
    ) -> None:
        self.global_light = GlobalLight.of(world.scene.lighting)
        self.terrain = None if world.terrain is None else TerrainRenderer(world.terrain, self.global_light, textures)
        self.models = ModelRenderer(world, self.global_light, textures, wanted)
        self.flats = FlatRenderer(world, self.global_light, textures)

    def draw_opaque(self, drawer: PassDrawer, view: View, tick: int, shading: FrameShading) -> None:
        if self.terrain:
            self.terrain.draw(drawer, view, tick, shading)
        self.models.draw_opaque(drawer, view, shading)
        self.flats.draw(drawer, view, shading, opaque=True)

    def draw_translucent(self, drawer: PassDrawer, view: View, shading: FrameShading) -> None:
        self.models.draw_translucent(drawer, view, shading)
        self.flats.draw(drawer, view, shading, opaque=False)
