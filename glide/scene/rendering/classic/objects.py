"""The objects that are lit at their vertices. Both the classic and the baked path draw them."""

from collections.abc import Callable

from glide.scene.assets.material import Material
from glide.scene.geometry.world import World
from glide.scene.projection.view import View
from glide.scene.rendering.classic.detail import overlays_of
from glide.scene.rendering.classic.flats import FlatRenderer
from glide.scene.rendering.classic.lighting import GlobalLight
from glide.scene.rendering.classic.models import ModelRenderer
from glide.scene.rendering.classic.surface_light import SurfaceLighter
from glide.scene.rendering.classic.terrain import TerrainRenderer
from glide.scene.rendering.classic.translucent import draw_sorted
from glide.scene.rendering.passes import PassDrawer
from glide.scene.rendering.shading import FrameShading
from glide.scene.rendering.textures import TextureLibrary


class VertexLitObjects:
    """The terrain, the flats, and the surfaces whose material is `wanted`."""

    def __init__(
        self, world: World, textures: TextureLibrary, wanted: Callable[[Material], bool] = lambda material: True
    ) -> None:
        self.global_light = GlobalLight.of(world.scene.lighting)
        self.lighter = SurfaceLighter(world, self.global_light)
        self.overlays = overlays_of(world.scene, textures)
        self.terrain = world.terrain and TerrainRenderer(world, world.terrain, self.global_light, textures)
        self.models = ModelRenderer(world, self.lighter, textures, self.overlays, wanted)
        self.flats = FlatRenderer(world, self.lighter, textures)
        self._sorts = self.models.needs_sorting or any(flat.additive for flat in world.scene.flats)

    def draw_opaque(self, drawer: PassDrawer, view: View, shading: FrameShading) -> None:
        if self.terrain:
            self.terrain.draw(drawer, view, shading)
        self.models.draw_opaque(drawer, view, shading)
        for flats in self.flats.project(view, shading, opaque=True):
            flats.draw(drawer, flats.triangles)

    def draw_translucent(self, drawer: PassDrawer, view: View, shading: FrameShading) -> None:
        """A scene whose only blending is by constant alphas keeps its own order, as the source does."""
        items = [*self.models.translucent(drawer, view, shading), *self.flats.project(view, shading, opaque=False)]
        if self._sorts:
            draw_sorted(drawer, items)
            return
        for item in items:
            item.draw(drawer, item.triangles)
