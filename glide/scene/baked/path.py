"""The order of a baked frame (docs/reference/baked.md §9.2)."""

import math

import numpy as np

from glide import glide2 as gr
from glide.errors import AssetError
from glide.scene.arrays import unit
from glide.scene.baked.dome import SkyDome, chosen_sky
from glide.scene.baked.families import baked_materials, recipe_of
from glide.scene.baked.glass import Glazing, Panes
from glide.scene.baked.lowering import Lowering
from glide.scene.baked.parts import Part, Sighting
from glide.scene.baked.settings import Baked, Layers
from glide.scene.baked.texels import Bakery
from glide.scene.baked.tone import WHITE_POINT, TonePass, Words
from glide.scene.classic.models import PLAIN_COLOR, WHITE
from glide.scene.classic.path import LitThings
from glide.scene.classic.style import Style
from glide.scene.mesh import Surface
from glide.scene.painter import Painter, packed
from glide.scene.textures import TextureLibrary
from glide.scene.view import View
from glide.scene.world import World

HIGHLIGHTS, REFLECTIONS = range(2)


class BakedPath:
    def __init__(self, world: World) -> None:
        scene = world.scene
        for key in ("sky", "sun"):
            if getattr(scene, key) is not None:
                raise AssetError(f"{key}: only a classic scene has this. A baked one has both from baked.sky")
        self._world = world
        settings = scene.baked or Baked()
        sky, materials = chosen_sky(settings), baked_materials(world)
        shapes = dict.fromkeys(instance.shape for instance in world.instances)
        recipes = {
            surface: recipe_of(surface, scene.materials.get(surface.material.name, Layers()), settings)
            for shape in shapes
            for surface in shape.mesh.surfaces
            if surface.material in materials
        }

        factors = [settings.multiplier, sky.multiplier if sky else 0, *(r.factor.max() for r in recipes.values())]
        headroom = max(1, WHITE_POINT / settings.exposure, *factors)
        self._tone = TonePass(settings.exposure * headroom)
        self._sun = -unit(np.array(scene.lighting.direction, np.float64))

        bakery = Bakery(scene.textures)
        parts = {}
        for surface, recipe in recipes.items():
            try:
                lowering = Lowering(recipe, _tint(surface), bakery, headroom, scene.size[1])
            except AssetError as error:
                raise AssetError(f"material {surface.material.name!r}: {error}") from error
            parts[surface] = Part(surface, lowering, bakery)
        self._parts = {shape: [parts[s] for s in shape.mesh.surfaces if s in parts] for shape in shapes}
        self._panes = {part: Panes.of(part.surface) for part in parts.values() if part.lowering.recipe.is_glass}
        self._dome = sky and SkyDome(sky, self._sun, scene.units_per_metre, headroom, bakery)

        self.things = LitThings(world, TextureLibrary(scene.textures, world.palette), lambda m: m not in materials)
        self._style = Style(gain=1 / math.sqrt(settings.exposure * headroom))
        self._backdrop = packed(tuple(np.rint(np.multiply(scene.fog.color, self._style.gain))))

    def draw(self, painter: Painter, view: View, tick: int) -> None:
        painter.clear(self._backdrop)
        if self._dome:
            self._dome.draw(painter, view)
        shiny, glass = self._draw_opaque(painter, view)
        self.things.draw_opaque(painter, view, tick, self._style)
        self.things.draw_translucent(painter, view, self._style)
        glazing = Glazing([(sighting, self._panes[sighting.part]) for sighting in glass], view)
        glazing.draw_surfaces(painter)
        surfaces = _read_back(painter)
        highlights = self._draw_shine(painter, view, HIGHLIGHTS, shiny, glazing)
        reflections = self._draw_shine(painter, view, REFLECTIONS, shiny, glazing)
        painter.card.write(self._tone.picture(surfaces, highlights, reflections))

    def _draw_opaque(self, painter: Painter, view: View) -> tuple[list[Sighting], list[Sighting]]:
        """Gives those of them that shine, and the glass, which is still to be drawn."""
        settings = self._world.scene.baked
        marking = settings is not None and settings.debug_foliage
        shiny, glass = [], []
        for instance in self._world.instances_in(view):
            for part in self._parts[instance.shape]:
                sighting = Sighting(part, instance.placement, view)
                if not len(sighting.triangles):
                    continue
                if marking and part.lowering.marker:
                    part.lowering.marker.draw(painter, sighting.vertices, sighting.triangles)
                elif part in self._panes:
                    glass.append(sighting)
                else:
                    sighting.draw_surface(painter, self._sun)
                    shiny += [sighting] if part.is_shiny else []
        return shiny, glass

    def _draw_shine(
        self, painter: Painter, view: View, layer: int, opaque: list[Sighting], glazing: Glazing
    ) -> Words | None:
        """One of the further layers, unless nothing in view adds to it."""
        sun = self._dome.sun_draws(view) if self._dome and layer == HIGHLIGHTS else []
        shiny = [sighting for sighting in opaque if sighting.shines_in(layer)]
        if not (sun or shiny or glazing.shines_in(layer)):
            return None
        painter.clear(0, depth=False)
        for step, vertices, triangles in sun:
            step.draw(painter, vertices, triangles)
        for sighting in shiny:
            sighting.draw_shine(painter, layer)
        glazing.draw_shine(painter, layer)
        return _read_back(painter)


def _tint(surface: Surface) -> tuple[int, int, int]:
    is_plain = surface.material.texture is None and surface.colors is None
    return surface.material.color or (PLAIN_COLOR if is_plain else WHITE)


def _read_back(painter: Painter) -> Words:
    card = painter.card
    return card.grLfbReadRegion(gr.GR_BUFFER_BACKBUFFER, 0, 0, card.width, card.height)
