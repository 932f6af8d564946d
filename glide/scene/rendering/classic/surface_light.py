"""The colours at the vertices of placed surfaces, kept for as long as nothing changes them (scene.md §1)."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from glide.scene.arrays import Bytes, Floats, floats
from glide.scene.assets.material import PLAIN_COLOR, WHITE
from glide.scene.assets.mesh import Surface
from glide.scene.geometry.instances import Instance
from glide.scene.geometry.lights import radial_table
from glide.scene.geometry.materials import material_of
from glide.scene.geometry.world import World
from glide.scene.rendering.classic import lighting
from glide.scene.rendering.classic.lighting import GlobalLight

_NO_TINT = floats([[256, 256, 256]])


class Reaching(NamedTuple):
    """The local lights that reach an instance, as tables."""

    dynamic: Floats
    """The scene's dynamic lights."""
    of_models: Floats
    photometric: Floats

    def __bool__(self) -> bool:
        return any(len(table) for table in self)


class SurfaceLighter:
    """Holds a scene's lights, and each instance's colours from one frame to the next."""

    def __init__(self, world: World, global_light: GlobalLight) -> None:
        self._world, self.global_light = world, global_light
        scene = world.scene
        is_prelit = scene.prelight and any(not model.actor for model in scene.models)
        self.static = radial_table(scene.lights if is_prelit else [], "static")
        self.prelit: dict[tuple[Instance, int, bool], Bytes] = {}
        """The colours that are kept from the static lights, by instance, surface and whether it is the back."""
        self._tints: dict[Surface, Floats] = {}
        self._lit: dict[Instance, LitInstance] = {}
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

    def prelight(self, instance: Instance, numbers: list[int]) -> None:
        """Light the fronts of some surfaces now, so that no frame has to."""
        for number in numbers if len(self.static) and _can_be_prelit(instance) else ():
            self.lit(instance).prelit(number, is_back=False)

    def tint(self, surface: Surface) -> Floats:
        """A factor on the light in 256ths, for the whole of a surface at rest or for each of its vertices."""
        if surface not in self._tints:
            material, tint = surface.material, _NO_TINT
            if material.texture is None:
                tint = floats([material.color or (PLAIN_COLOR if surface.colors is None else WHITE)])
            elif material.color not in (None, WHITE) or surface.colors is not None:
                tint = floats(floats([material.color or WHITE]) * 256 / 255)
            self._tints[surface] = tint if surface.colors is None else floats(tint * surface.colors)
        return self._tints[surface]


class LitInstance:
    """An instance in one place, under one set of lights. A surface is lit when it is first asked for in a pose."""

    def __init__(self, lighter: SurfaceLighter, instance: Instance, placement: bytes, reaching: Reaching) -> None:
        self.instance, self.placement, self.reaching = instance, placement, reaching
        self.lights_key = b""
        self._lighter = lighter
        self._matrix, self._origins = floats(instance.placement[:, :3]), floats(instance.placement[None, :, 3])
        self._radii = floats([instance.radius])
        self._global_light = lighter.global_light.in_model_space(self._matrix)
        self._is_static = bool(len(lighter.static)) and _can_be_prelit(instance)
        self._colors: dict[tuple[int, bool, bool], tuple[Surface, Floats | None]] = {}

    def colors(self, number: int, *, is_back: bool = False, added: bool = False) -> Floats | None:
        """The colours of a surface's front or back: of its first pass, or those `added` to its lightmap."""
        surface, key = self.instance.mesh.surfaces[number], (number, is_back, added)
        known = self._colors.get(key)
        if known is None or known[0] is not surface:
            known = self._colors[key] = surface, (self._added if added else self._shade)(number, is_back)
        return known[1]

    def prelit(self, number: int, is_back: bool) -> Bytes:
        prelit, key = self._lighter.prelit, (self.instance, number, is_back)
        if key not in prelit:
            surface = self.instance.prepared.mesh.surfaces[number]
            light = self._base(surface, _normals(surface, is_back))
            prelit[key] = lighting.rounded(lighting.tinted(light, self._lighter.tint(surface)))
        return prelit[key]

    def with_local_lights(self, base: Floats, surface: Surface, normals: Floats) -> Floats:
        """`base` with all the lights that reach the instance, not yet clamped."""
        dynamic, of_models, photometric = self.reaching
        light = self._with_radial(self._with_radial(base, dynamic, surface, normals), of_models, surface, normals)
        if len(photometric):
            light = lighting.with_photometric(light, photometric, surface.positions, normals, self.instance.placement)
        return light

    def _shade(self, number: int, is_back: bool) -> Floats:
        surface, rest = self.instance.mesh.surfaces[number], self.instance.prepared.mesh.surfaces[number]
        material, tint = material_of(surface), self._lighter.tint(rest)
        if material.lightmap or material.emissive or material.additive:
            return lighting.tinted(np.full(surface.positions.shape, 255, np.float32), tint)
        normals, reaching = _normals(surface, is_back), self.reaching
        if self._is_static and surface is rest and not (len(reaching.of_models) or len(reaching.photometric)):
            light = self._with_radial(floats(self.prelit(number, is_back)), reaching.dynamic, surface, normals)
            return lighting.tinted(light, _NO_TINT)
        return lighting.tinted(self.with_local_lights(self._base(surface, normals), surface, normals), tint)

    def _added(self, number: int, is_back: bool) -> Floats | None:
        """The light that comes on top of a surface's lightmap, or None if there is none."""
        surface, rest = self.instance.mesh.surfaces[number], self.instance.prepared.mesh.surfaces[number]
        if surface.material.emissive or not (surface.material.brightness or self.reaching):
            return None
        base = np.full(surface.positions.shape, surface.material.brightness, np.float32)
        light = self.with_local_lights(base, surface, _normals(surface, is_back))
        return lighting.tinted(light, self._lighter.tint(rest)) if light.max() >= 1 else None

    def _base(self, surface: Surface, normals: Floats) -> Floats:
        """The ambient and directional light, and the static lights if they count."""
        light = self._global_light.on_model(normals, surface.material.brightness)
        return self._with_radial(light, self._static_lights, surface, normals) if self._is_static else light

    @cached_property
    def _static_lights(self) -> Floats:
        return lighting.admitted(self._lighter.static, self._origins[0], self.instance.radius)

    def _with_radial(self, base: Floats, lights: Floats, surface: Surface, normals: Floats) -> Floats:
        if not len(lights):
            return base
        added = lighting.radial_light(
            lights, surface.positions[None], normals[None], self._matrix, self._origins, self._radii
        )
        light: Floats = base + added[0]
        return light


def _normals(surface: Surface, is_back: bool) -> Floats:
    return -surface.corner_normals if is_back else surface.corner_normals


def _can_be_prelit(instance: Instance) -> bool:
    model = instance.model
    animated = instance.prepared.mesh.animated if model.animated is None else model.animated
    return not model.actor or (model.non_moving and not animated)
