"""Drawing a baked frame: up to three layers, which are read back and tone-mapped (docs/reference/baked.md §2)."""

import math

import numpy as np

from glide import glide2 as gr
from glide.errors import AssetError, UsageError
from glide.scene.arrays import unit
from glide.scene.description.baked_tables import Baked, BakedKeys
from glide.scene.geometry.view import View
from glide.scene.geometry.world import PreparedMesh, World
from glide.scene.rendering.baked.dome import SkyDome, chosen_sky
from glide.scene.rendering.baked.glass import GlassPanes, SortedGlass
from glide.scene.rendering.baked.material_passes import HIGHLIGHTS, REFLECTIONS, MaterialPasses
from glide.scene.rendering.baked.materials import baked_material_of
from glide.scene.rendering.baked.parts import Part, VisiblePart
from glide.scene.rendering.baked.selection import materials_to_bake
from glide.scene.rendering.baked.texture_baker import TextureBaker
from glide.scene.rendering.baked.tone import WHITE_POINT, TonePass, Words
from glide.scene.rendering.classic.lit_passes import FrameShading
from glide.scene.rendering.classic.objects import VertexLitObjects
from glide.scene.rendering.passes import PassDrawer, Tmus, packed
from glide.scene.rendering.textures import TextureLibrary
from hw.cards import DEFAULT_CARD

Parts = dict[PreparedMesh, list[Part]]


class BakedRenderer:
    def __init__(self, world: World) -> None:
        scene = world.scene
        for key in ("sky", "sun"):
            if getattr(scene, key) is not None:
                raise AssetError(f"{key}: only a classic scene has this. A baked one has both from baked.sky")
        self._world = world
        settings = scene.baked or Baked()
        sky, chosen = chosen_sky(settings), materials_to_bake(world)
        self._meshes = list(dict.fromkeys(instance.prepared for instance in world.instances))
        self._materials = {
            surface: baked_material_of(surface, scene.materials.get(surface.material.name, BakedKeys()), settings)
            for prepared in self._meshes
            for surface in prepared.mesh.surfaces
            if surface.material in chosen
        }

        factors = [material.factor.max() for material in self._materials.values()]
        headroom = max(1, WHITE_POINT / settings.exposure, settings.multiplier, sky.multiplier if sky else 0, *factors)
        self._headroom = headroom
        self._tone = TonePass(settings.exposure * headroom)
        self._sun = -unit(np.array(scene.lighting.direction, np.float64))

        self._baker = TextureBaker(scene.textures)
        usual = Tmus.of(DEFAULT_CARD)
        self._parts_by_tmus = {usual: self._make_parts(usual)}  # This also finds bad assets at load.
        self._panes = {surface: GlassPanes.of(surface) for surface, m in self._materials.items() if m.is_glass}
        self._dome = sky and SkyDome(sky, self._sun, scene.units_per_metre, headroom, self._baker)

        self.objects = VertexLitObjects(world, TextureLibrary(scene.textures, world.palette), lambda m: m not in chosen)
        self._shading = FrameShading(gain=1 / math.sqrt(settings.exposure * headroom))
        self._backdrop = packed(tuple(np.rint(np.multiply(scene.fog.color, self._shading.gain))))

    def draw(self, drawer: PassDrawer, view: View, tick: int) -> None:
        if drawer.tmus not in self._parts_by_tmus:
            self._parts_by_tmus[drawer.tmus] = self._make_parts(drawer.tmus)
        drawer.clear(self._backdrop)
        if self._dome:
            self._dome.draw(drawer, view)
        specular_parts, glass_parts = self._draw_opaque(drawer, view)
        self.objects.draw_opaque(drawer, view, tick, self._shading)
        self.objects.draw_translucent(drawer, view, self._shading)
        glass = SortedGlass([(visible, self._panes[visible.part.surface]) for visible in glass_parts], view)
        glass.draw_surfaces(drawer)
        surfaces = _read_back(drawer)
        highlights = self._draw_specular_layer(drawer, view, HIGHLIGHTS, specular_parts, glass)
        reflections = self._draw_specular_layer(drawer, view, REFLECTIONS, specular_parts, glass)
        drawer.card.write(self._tone.picture(surfaces, highlights, reflections))

    def _make_parts(self, tmus: Tmus) -> Parts:
        parts = {}
        for surface, material in self._materials.items():
            try:
                passes = MaterialPasses(material, self._baker, self._headroom, self._world.scene.size[1], tmus)
            except (AssetError, UsageError) as error:
                raise type(error)(f"material {surface.material.name!r}: {error}") from error
            parts[surface] = Part(surface, passes, self._baker)
        return {prepared: [parts[s] for s in prepared.mesh.surfaces if s in parts] for prepared in self._meshes}

    def _draw_opaque(self, drawer: PassDrawer, view: View) -> tuple[list[VisiblePart], list[VisiblePart]]:
        """Returns the opaque parts that have a specular term, and the glass. Both still have passes to come."""
        settings = self._world.scene.baked
        marking = settings is not None and settings.debug_foliage
        specular_parts, glass_parts = [], []
        for instance in self._world.instances_in(view):
            for part in self._parts_by_tmus[drawer.tmus][instance.prepared]:
                visible = VisiblePart(part, instance.placement, view)
                if not len(visible.triangles):
                    continue
                if marking and part.passes.marker:
                    part.passes.marker.draw(drawer, visible.vertices, visible.triangles)
                elif part.passes.material.is_glass:
                    glass_parts.append(visible)
                else:
                    visible.draw_surface(drawer, self._sun)
                    specular_parts += [visible] if part.is_specular else []
        return specular_parts, glass_parts

    def _draw_specular_layer(
        self, drawer: PassDrawer, view: View, layer: int, opaque: list[VisiblePart], glass: SortedGlass
    ) -> Words | None:
        """Draw the highlights or the reflections and read them back. Returns None if nothing in view has any."""
        sun = self._dome.sun_draws(view) if self._dome and layer == HIGHLIGHTS else []
        parts = [visible for visible in opaque if visible.adds_to(layer)]
        if not (sun or parts or glass.adds_to(layer)):
            return None
        drawer.clear(0, depth=False)
        for glow, vertices, triangles in sun:
            glow.draw(drawer, vertices, triangles)
        for visible in parts:
            visible.draw_specular(drawer, layer)
        glass.draw_specular(drawer, layer)
        return _read_back(drawer)


def _read_back(drawer: PassDrawer) -> Words:
    card = drawer.card
    return card.grLfbReadRegion(gr.GR_BUFFER_BACKBUFFER, 0, 0, card.width, card.height)
