"""Drawing a baked frame: up to three layers, which are read back and tone-mapped (docs/reference/baked.md §2)."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from glide import glide2 as gr
from glide.errors import AssetError, UsageError
from glide.scene.arrays import Floats, dot, floats, unit
from glide.scene.assets.mesh import Surface
from glide.scene.assets.undrawn import report_undrawn
from glide.scene.description.baked_tables import Baked, BakedKeys
from glide.scene.geometry.instances import Instance, PreparedMesh
from glide.scene.geometry.materials import material_of
from glide.scene.geometry.world import World
from glide.scene.projection.view import View
from glide.scene.rendering.baked.dome import SkyDome, chosen_sky
from glide.scene.rendering.baked.glass import GlassPanes, SortedGlass
from glide.scene.rendering.baked.material_passes import HIGHLIGHTS, REFLECTIONS, MaterialPasses
from glide.scene.rendering.baked.materials import baked_material_of
from glide.scene.rendering.baked.parts import Part, VisiblePart
from glide.scene.rendering.baked.selection import has_fog, materials_to_bake
from glide.scene.rendering.baked.texture_baker import TextureBaker
from glide.scene.rendering.baked.tone import WHITE_POINT, TonePass, Words
from glide.scene.rendering.classic.objects import VertexLitObjects
from glide.scene.rendering.classic.skybox import SkyCube
from glide.scene.rendering.passes import PassDrawer, Tmus
from glide.scene.rendering.shading import FoggedDrawer, Fogging, FrameShading, SceneFog
from glide.scene.rendering.textures import TextureLibrary
from hw.cards import DEFAULT_CARD

Parts = dict[PreparedMesh, dict[int, Part]]
"""For each mesh, the parts of its baked surfaces by their numbers."""


class BakedRenderer:
    def __init__(self, world: World) -> None:
        scene = world.scene
        for key in ("sky", "sun"):
            if getattr(scene, key) is not None:
                raise AssetError(f"{key}: only a classic scene has this. A baked one has baked.sky, or a skybox")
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

        for prepared in self._meshes:
            materials = [self._materials[s] for s in prepared.mesh.surfaces if s in self._materials]
            report_undrawn(prepared.mesh.name, [feature for material in materials for feature in material.undrawn()])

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
        gain = 1 / math.sqrt(settings.exposure * headroom)
        self._fog = SceneFog(scene.fog, gain, is_on=has_fog(scene.fog))
        if sky and scene.skybox:
            raise AssetError("skybox: a scene takes one sky, and its environment has another")
        self._skybox = scene.skybox and SkyCube(scene.skybox, gain)

    def unused_keys(self) -> Iterator[str]:
        scene = self._world.scene
        if scene.textures.fit == "pad" and self._materials:
            yield "textures.fit on baked materials, which are always resampled"
        for material in self._materials.values():
            name = material.source.name
            yield from (f"materials.{name}.{key}" for key in material.unused_keys())
            if name in scene.materials and scene.materials[name].brightness:
                yield f"materials.{name}.brightness, since the material is baked"

    def draw(self, drawer: PassDrawer, view: View) -> None:
        if drawer.tmus not in self._parts_by_tmus:
            self._parts_by_tmus[drawer.tmus] = self._make_parts(drawer.tmus)
        shading = self._fog.shading(view.far)
        self.objects.lighter.begin_frame()
        drawer.clear(self._fog.color)
        if sky := self._dome or self._skybox:
            sky.draw(drawer, view)
        opaque_parts, glass_parts = self._draw_opaque(drawer, view, shading)
        self.objects.draw_opaque(drawer, view, shading)
        self.objects.draw_translucent(drawer, view, shading)
        glass = SortedGlass(glass_parts, view)
        glass.draw_surfaces(FoggedDrawer(drawer, shading, Fogging.MIX))
        surfaces = _read_back(drawer)
        highlights = self._draw_specular_layer(drawer, view, HIGHLIGHTS, opaque_parts, glass, shading)
        reflections = self._draw_specular_layer(drawer, view, REFLECTIONS, opaque_parts, glass, shading)
        drawer.flushed().write(self._tone.picture(surfaces, highlights, reflections))

    def _make_parts(self, tmus: Tmus) -> Parts:
        parts, height = {}, self._world.scene.size[1]
        for surface, material in self._materials.items():
            try:
                frames = [
                    MaterialPasses(frame, self._baker, self._headroom, height, tmus) for frame in material.frames()
                ]
            except (AssetError, UsageError) as error:
                raise type(error)(f"material {surface.material.name!r}: {error}") from error
            parts[surface] = Part(surface, frames, self._baker)
        return {
            prepared: {n: parts[s] for n, s in enumerate(prepared.mesh.surfaces) if s in parts}
            for prepared in self._meshes
        }

    def _draw_opaque(
        self, drawer: PassDrawer, view: View, shading: FrameShading
    ) -> tuple[list[VisiblePart], list[tuple[VisiblePart, GlassPanes]]]:
        """Returns the opaque parts and the glass. Both may have passes to come in the other layers."""
        world = self._world
        marking = world.scene.baked is not None and world.scene.baked.debug_foliage
        opaque_parts, glass_parts = [], []
        for instance in world.instances_in(view):
            overlay = self.objects.overlays.get(instance.model.category) if world.scene.building_detail else None
            for number, part in self._parts_by_tmus[drawer.tmus][instance.prepared].items():
                visible = VisiblePart(
                    self._part_now(part, instance, number, view), instance.placement, view, world.seconds
                )
                if not len(visible.triangles):
                    continue
                if marking and visible.passes.marker:
                    visible.passes.marker.draw(drawer, visible.vertices, visible.triangles)
                elif part.material.is_glass:
                    glass_parts.append((visible, self._panes[part.surface]))
                else:
                    visible.draw_surface(drawer, self._sun, shading, overlay)
                    opaque_parts.append(visible)
        return opaque_parts, glass_parts

    def _part_now(self, part: Part, instance: Instance, number: int, view: View) -> Part:
        """The part in the instance's pose, with its texture scrolled, and under the local lights."""
        surface = instance.mesh.surfaces[number]
        light = self._local_light(instance, surface, view) if part.frames[0].lit else None
        if any(scroll := material_of(surface).scroll):
            diffuse = part.material.diffuse
            shift = np.linalg.pinv(np.reshape(diffuse.transform, (2, 3))[:, :2]) @ (
                np.multiply(scroll, self._world.seconds) % 1
            )
            surface = replace(surface, uvs={n: uv + shift * (n == diffuse.uv_set) for n, uv in surface.uvs.items()})
        return part if surface is part.surface and light is None else Part(surface, part.frames, self._baker, light)

    def _local_light(self, instance: Instance, surface: Surface, view: View) -> Floats | None:
        if not (lit := self.objects.lighter.lit(instance)).reaching:
            return None
        normals = surface.corner_normals
        if material_of(surface).flips_normals:
            to_eye = (view.position - instance.to_world(surface.positions)) @ np.linalg.pinv(
                instance.placement[:, :3]
            ).T
            normals = floats(np.where(dot(normals, to_eye)[:, None] < 0, -normals, normals))
        light = lit.with_local_lights(np.zeros_like(normals), surface, normals).clip(0, 255)
        return light if light.max() >= 1 else None

    def _draw_specular_layer(
        self,
        drawer: PassDrawer,
        view: View,
        layer: int,
        opaque: list[VisiblePart],
        glass: SortedGlass,
        shading: FrameShading,
    ) -> Words | None:
        """Draw the highlights or the reflections and read them back. Returns None if nothing in view has any."""
        sun = self._dome.sun_draws(view) if self._dome and layer == HIGHLIGHTS else []
        parts = [visible for visible in opaque if visible.adds_to(layer)]
        if not (sun or parts or glass.adds_to(layer)):
            return None
        drawer.clear(0, depth=False)
        for glow, vertices, triangles in sun:
            glow.draw(drawer, vertices, triangles)
        faded = FoggedDrawer(drawer, shading, Fogging.FADE)
        for visible in parts:
            visible.draw_specular(faded, layer)
        glass.draw_specular(faded, layer)
        return _read_back(drawer)


def _read_back(drawer: PassDrawer) -> Words:
    card = drawer.flushed()
    return card.grLfbReadRegion(gr.GR_BUFFER_BACKBUFFER, 0, 0, card.width, card.height)
