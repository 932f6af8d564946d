"""Drawing the surfaces of placed models that are lit at their vertices (docs/reference/scene.md §1, §8, §9)."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from glide.scene.arrays import Floats, Indices, floats
from glide.scene.assets.material import Material
from glide.scene.assets.undrawn import report_undrawn
from glide.scene.geometry.instances import PreparedMesh
from glide.scene.geometry.materials import material_of
from glide.scene.geometry.world import World
from glide.scene.projection.view import RGB, Projected, Side, View
from glide.scene.rendering.classic.detail import DetailOverlay
from glide.scene.rendering.classic.model_passes import Light, ModelPass, SurfacePasses
from glide.scene.rendering.classic.surface_light import LitInstance, SurfaceLighter
from glide.scene.rendering.classic.translucent import Translucent, group_depths
from glide.scene.rendering.passes import Pass, PassDrawer, Tmus
from glide.scene.rendering.shading import FOG_PASS, FrameShading
from glide.scene.rendering.textures import TextureLibrary
from hw.cards import DEFAULT_CARD

MeshPasses = dict[PreparedMesh, dict[int, SurfacePasses]]
"""For each mesh, the passes of its surfaces by their numbers."""


class ModelRenderer:
    def __init__(
        self,
        world: World,
        lighter: SurfaceLighter,
        textures: TextureLibrary,
        overlays: dict[str, DetailOverlay],
        wanted: Callable[[Material], bool],
    ) -> None:
        self._world, self._lighter, self._textures, self._overlays = world, lighter, textures, overlays
        self._numbers = {
            prepared: [n for n, surface in enumerate(prepared.mesh.surfaces) if wanted(surface.material)]
            for prepared in dict.fromkeys(instance.prepared for instance in world.instances)
        }
        self._passes_by_tmus: dict[Tmus, MeshPasses] = {}
        passes = self._passes(Tmus.of(DEFAULT_CARD))  # This also finds bad assets at load.
        self.needs_sorting = any(one.must_be_sorted for mesh in passes.values() for one in mesh.values())
        for prepared, numbers in self._numbers.items():
            if any(prepared.mesh.surfaces[n].material.normal_map for n in numbers):
                report_undrawn(prepared.mesh.name, ['normal maps, which need look = "baked"'])
        for instance in world.instances:
            lighter.prelight(instance, self._numbers[instance.prepared])
        self._visible: list[LitInstance] = []

    def draw_opaque(self, drawer: PassDrawer, view: View, shading: FrameShading) -> None:
        """Draw the opaque surfaces. This also finds the instances whose other surfaces `translucent` gives."""
        world, passes = self._world, self._passes(drawer.tmus)
        self._visible = [self._lighter.lit(seen) for seen in world.instances_in(view) if passes[seen.prepared]]
        for lit in self._visible:
            overlay = self._overlays.get(lit.instance.model.category) if world.scene.building_detail else None
            for number, surface in passes[lit.instance.prepared].items():
                for side in _sides(lit, number) if surface.opaque else ():
                    self._draw_surface(
                        drawer, _Drawing(lit, number, surface, side, view, shading, world.seconds), overlay
                    )

    def translucent(self, drawer: PassDrawer, view: View, shading: FrameShading) -> Iterator[Translucent]:
        for lit in self._visible:
            instance = lit.instance
            for number, passes in self._passes(drawer.tmus)[instance.prepared].items():
                if not passes.translucent:
                    continue
                surface = instance.mesh.surfaces[number]
                forward, offset = view.axes[2] @ instance.placement[:, :3], instance.placement[:, 3] - view.position
                depths = group_depths(
                    surface.positions @ forward + offset @ view.axes[2], surface.triangles, passes.sorting_groups
                )
                for side in _sides(lit, number):
                    drawing = _Drawing(lit, number, passes, side, view, shading, self._world.seconds)
                    drawn = drawing.project(passes.translucent)
                    _, first, sources = drawn[0]
                    yield Translucent(
                        [(state, one.vertices) for state, one, _ in drawn], first.triangles, depths[sources]
                    )

    def _draw_surface(self, drawer: PassDrawer, drawing: "_Drawing", overlay: DetailOverlay | None) -> None:
        passes, drawn = drawing.passes, drawing.project(drawing.passes.opaque)
        for state, projected, _ in drawn:
            drawer.draw(state, projected)
        if not len((base := drawn[0][1]).triangles):
            return
        if overlay and passes.texture_scale is not None and not passes.translucent:
            overlay.draw(drawer, base, passes.texture_scale, drawing.shading.fog)
        for state, projected, _ in drawing.project(passes.glows) if passes.glows else ():
            drawer.draw(state, projected)

    def _passes(self, tmus: Tmus) -> MeshPasses:
        if tmus not in self._passes_by_tmus:
            floor = self._lighter.global_light.direct_share
            self._passes_by_tmus[tmus] = {
                prepared: {n: SurfacePasses(prepared.mesh.surfaces[n], self._textures, tmus, floor) for n in numbers}
                for prepared, numbers in self._numbers.items()
            }
        return self._passes_by_tmus[tmus]


class _Drawing(NamedTuple):
    """One side of a surface of an instance, in one frame."""

    lit: LitInstance
    number: int
    passes: SurfacePasses
    side: Side
    view: View
    shading: FrameShading
    seconds: float

    def project(self, passes: list[ModelPass]) -> list[tuple[Pass, Projected, Indices]]:
        """Each pass that has something to draw, with its triangles and their sources."""
        instance = self.lit.instance
        surface = instance.mesh.surfaces[self.number]
        drawn = []
        for one in passes:
            state, attributes = one.state_at(self.seconds), one.attributes_at(self.seconds)
            if state is FOG_PASS and not self.shading.adds_fog:
                continue
            if one.light is not Light.FACTOR:
                if (rgb := self._colors(one)) is None:
                    continue
                attributes = attributes | {RGB: self.shading.dimmed(rgb)}
            projected = self.view.project_side(
                surface.positions, surface.triangles, attributes, instance.placement, self.side
            )
            drawn.append((self.shading.fogged(state, one.fogging), *projected))
        return drawn

    def _colors(self, one: ModelPass) -> Floats | None:
        if one.light is Light.EMITTED:
            return one.attributes[RGB]
        rgb = self.lit.colors(self.number, is_back=self.side == "back", added=one.light is Light.ADDED)
        if rgb is None or one.light is Light.ADDED or self.passes.vertex_light is None:
            return rgb
        return floats(rgb * self.passes.vertex_light)


def _sides(lit: LitInstance, number: int) -> tuple[Side, ...]:
    material = material_of(lit.instance.mesh.surfaces[number])
    if not material.two_sided:
        return ("front",)
    return ("back", "front") if material.flips_normals and not material.emissive else ("both",)
