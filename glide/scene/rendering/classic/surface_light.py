"""The colours at the vertices of placed surfaces, kept for as long as nothing changes them (scene.md §1)."""

from typing import NamedTuple

import numpy as np

from glide.scene.arrays import Array, Bytes, Floats, floats
from glide.scene.assets.material import PLAIN_COLOR, WHITE
from glide.scene.assets.mesh import Surface
from glide.scene.geometry.instances import Instance
from glide.scene.geometry.lights import radial_table
from glide.scene.geometry.materials import material_of
from glide.scene.geometry.world import World
from glide.scene.rendering.classic import lighting
from glide.scene.rendering.classic.lighting import GlobalLight


class Reaching(NamedTuple):
    """The local lights that reach an instance, as tables."""

    dynamic: Floats
    """The scene's dynamic lights."""
    of_models: Floats
    photometric: Floats

    def __bool__(self) -> bool:
        return any(len(table) for table in self)


class SurfaceLighter:
    def __init__(self, world: World, global_light: GlobalLight) -> None:
        self._world, self.global_light = world, global_light
        scene = world.scene
        is_prelit = scene.prelight and any(not model.actor for model in scene.models)
        self._static = radial_table(scene.lights if is_prelit else [], "static")
        self._prelit: dict[tuple[Instance, int, bool], Bytes] = {}
        self._tints: dict[Surface, Array | None] = {}
        self._lit: dict[Instance, LitInstance] = {}
        self._earlier: dict[Instance, LitInstance] = {}
        self._lights_key = b""
        self.begin_frame()

    def begin_frame(self) -> None:
        """Read the lights again, and forget the instances that the last frame did not see."""
        self.dynamic = radial_table(self._world.scene.lights, "dynamic")
        self._lights_key = b"".join(table.tobytes() for table in (self.dynamic, *self._world.lights))
        self._earlier, self._lit = self._lit, {}

    def lit(self, instance: Instance) -> "LitInstance":
        lit = self._lit.get(instance) or self._earlier.get(instance)
        placement = instance.placement.tobytes()
        if lit is None or lit.placement != placement or lit.lights_key != self._lights_key:
            origin, lights = floats(instance.placement[:, 3]), self._world.lights
            dynamic, of_models = (lighting.admitted(t, origin, instance.radius) for t in (self.dynamic, lights.radial))
            reaching = Reaching(dynamic, of_models, lights.photometric)
            if lit is None or lit.placement != placement or not all(map(np.array_equal, lit.reaching, reaching)):
                lit = LitInstance(self, instance, placement, reaching)
            lit.lights_key = self._lights_key
        self._lit[instance] = lit
        return lit

    def shade(self, instance: Instance, number: int, is_back: bool, reaching: Reaching) -> Floats:
        """The light on a surface, times its tint."""
        surface, rest = instance.mesh.surfaces[number], instance.prepared.mesh.surfaces[number]
        material, tint = material_of(surface), self._tint(rest)
        if material.lightmap or material.emissive or material.additive:
            return _tinted(np.full(surface.positions.shape, 255, np.float32), tint)
        normals = -surface.corner_normals if is_back else surface.corner_normals
        is_static = bool(len(self._static)) and _can_be_prelit(instance)
        if is_static and surface is rest and not (len(reaching.of_models) or len(reaching.photometric)):
            prelit = floats(self._prelit_colors(instance, number, is_back))
            return lighting.clamped(_with_radial(prelit, reaching.dynamic, instance, surface, normals))
        light = self._with_static(instance, surface, normals) if is_static else self._base(instance, surface, normals)
        return _tinted(local_light(light, reaching, instance, surface, normals), tint)

    def prelight(self, instance: Instance, numbers: list[int]) -> None:
        """Light the fronts of some surfaces now, so that no frame has to."""
        for number in numbers if len(self._static) and _can_be_prelit(instance) else ():
            self._prelit_colors(instance, number, False)

    def added(self, instance: Instance, number: int, is_back: bool, reaching: Reaching) -> Floats | None:
        """The light that comes on top of a surface's lightmap, times its tint, or None if there is none."""
        surface = instance.mesh.surfaces[number]
        material = material_of(surface)
        brightness = 0 if material.emissive else material.brightness
        if material.emissive or not (brightness or reaching):
            return None
        normals = -surface.corner_normals if is_back else surface.corner_normals
        light = local_light(np.full(normals.shape, brightness, np.float32), reaching, instance, surface, normals)
        return _tinted(light, self._tint(instance.prepared.mesh.surfaces[number])) if light.max() >= 1 else None

    def _prelit_colors(self, instance: Instance, number: int, is_back: bool) -> Bytes:
        if (key := (instance, number, is_back)) not in self._prelit:
            surface = instance.prepared.mesh.surfaces[number]
            light = self._with_static(instance, surface, -surface.corner_normals if is_back else surface.corner_normals)
            self._prelit[key] = lighting.rounded(_tinted(light, self._tint(surface)))
        return self._prelit[key]

    def _with_static(self, instance: Instance, surface: Surface, normals: Floats) -> Floats:
        lights = lighting.admitted(self._static, floats(instance.placement[:, 3]), instance.radius)
        return _with_radial(self._base(instance, surface, normals), lights, instance, surface, normals)

    def _base(self, instance: Instance, surface: Surface, normals: Floats) -> Floats:
        return self.global_light.on_model(normals, floats(instance.placement[:, :3]), surface.material.brightness)

    def _tint(self, surface: Surface) -> Array | None:
        """A factor on the light in 256ths, for the whole surface or for each vertex."""
        if surface not in self._tints:
            material = surface.material
            tint: Array | None = None
            if material.texture is None:
                tint = floats(material.color or (PLAIN_COLOR if surface.colors is None else WHITE))
            elif material.color not in (None, WHITE) or surface.colors is not None:
                tint = floats(material.color or WHITE) * 256 / 255
            self._tints[surface] = tint if tint is None or surface.colors is None else tint * surface.colors
        return self._tints[surface]


class LitInstance:
    """An instance under one set of lights. A surface is lit when it is first asked for in a pose."""

    def __init__(self, lighter: SurfaceLighter, instance: Instance, placement: bytes, reaching: Reaching) -> None:
        self.instance, self.placement, self.reaching = instance, placement, reaching
        self.lights_key = b""
        self._lighter = lighter
        self._colors: dict[tuple[int, bool, bool], tuple[Surface, Floats | None]] = {}

    def colors(self, number: int, *, is_back: bool = False, added: bool = False) -> Floats | None:
        """The colours of a surface's front or back: of its first pass, or those `added` to its lightmap."""
        surface, key = self.instance.mesh.surfaces[number], (number, is_back, added)
        if key not in self._colors or self._colors[key][0] is not surface:
            shade = self._lighter.added if added else self._lighter.shade
            self._colors[key] = surface, shade(self.instance, number, is_back, self.reaching)
        return self._colors[key][1]


def local_light(base: Floats, reaching: Reaching, instance: Instance, surface: Surface, normals: Floats) -> Floats:
    """`base` with all the lights that reach an instance, not yet clamped."""
    light = base
    for table in reaching.dynamic, reaching.of_models:
        light = _with_radial(light, table, instance, surface, normals)
    if len(reaching.photometric):
        light = lighting.with_photometric(light, reaching.photometric, surface.positions, normals, instance.placement)
    return light


def _with_radial(base: Floats, lights: Floats, instance: Instance, surface: Surface, normals: Floats) -> Floats:
    if not len(lights):
        return base
    placement = floats(instance.placement)
    added = lighting.radial_light(
        lights,
        surface.positions[None],
        normals[None],
        placement[:, :3],
        placement[None, :, 3],
        floats([instance.radius]),
    )
    return floats(base + added[0])


def _tinted(light: Floats, tint: Array | None) -> Floats:
    return lighting.clamped(light) if tint is None else lighting.solid(light, tint)


def _can_be_prelit(instance: Instance) -> bool:
    model = instance.model
    animated = instance.prepared.mesh.animated if model.animated is None else model.animated
    return not model.actor or (model.non_moving and not animated)
