"""Lighting and drawing placed models (docs/reference/scene.md §1, §8)."""

from collections.abc import Callable
from typing import NamedTuple

from glide.scene.arrays import Array, Bytes, Floats, floats
from glide.scene.assets.mesh import PLAIN_COLOR, WHITE, Material, Surface
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import Light, Model
from glide.scene.geometry.view import RGB, ST0, Slot, View
from glide.scene.geometry.world import Instance, World
from glide.scene.rendering.classic import lighting
from glide.scene.rendering.classic.detail import overlays_of
from glide.scene.rendering.classic.lighting import GlobalLight
from glide.scene.rendering.classic.lit_passes import FrameShading, lit_pass
from glide.scene.rendering.passes import OPAQUE, Pass, PassDrawer, Sampler
from glide.scene.rendering.textures import SceneTexture, TextureLibrary


class SurfaceBatch(NamedTuple):
    """A surface with its pass and texture coordinates. All instances of a mesh share these."""

    surface: Surface
    state: Pass
    fitted: SceneTexture | None
    texels: dict[Slot, Floats]
    tint: Array | None
    """A factor on the light in 256ths, for the whole surface or for each vertex."""


class LitColors(NamedTuple):
    inputs: object
    """The placement and the lights for which the colours were computed."""
    colors: list[Floats]


class ModelRenderer:
    def __init__(
        self, world: World, global_light: GlobalLight, textures: TextureLibrary, wanted: Callable[[Material], bool]
    ) -> None:
        self._scene = world.scene
        self._world = world
        self._global_light = global_light
        self._overlays = overlays_of(world.scene, textures)
        self._batches: dict[Instance, list[SurfaceBatch]] = {}
        shared: dict[object, list[SurfaceBatch]] = {}
        for instance in world.instances:
            model, prepared = instance.model, instance.prepared
            if (key := (prepared, model.point, model.keyed)) not in shared:
                shared[key] = [_batch_of(s, model, textures) for s in prepared.mesh.surfaces if wanted(s.material)]
            self._batches[instance] = shared[key]
        self._prelit = self._prelight()
        self._visible: dict[Instance, LitColors] = {}

    def colors(self, instance: Instance) -> list[Floats]:
        """The colour at each vertex of each of an instance's surfaces, under the lights as they are now."""
        return self._lit(instance, self._lights("dynamic")).colors

    def draw_opaque(self, drawer: PassDrawer, view: View, shading: FrameShading) -> None:
        """Draw the opaque surfaces. This also finds and lights the instances that `draw_translucent` draws."""
        lights = self._lights("dynamic")
        self._visible = {instance: self._lit(instance, lights) for instance in self._world.instances_in(view)}
        self._draw(drawer, view, shading, opaque=True)

    def draw_translucent(self, drawer: PassDrawer, view: View, shading: FrameShading) -> None:
        self._draw(drawer, view, shading, opaque=False)

    def _draw(self, drawer: PassDrawer, view: View, shading: FrameShading, opaque: bool) -> None:
        for instance, lit in self._visible.items():
            overlay = self._overlays.get(instance.model.category) if opaque and self._scene.building_detail else None
            for (surface, state, fitted, texels, _), rgb in zip(self._batches[instance], lit.colors, strict=True):
                if (state.blend == OPAQUE) != opaque:
                    continue
                projected = view.project(
                    surface.positions,
                    surface.triangles,
                    {RGB: shading.dimmed(rgb), **texels},
                    instance.placement,
                    two_sided=surface.material.two_sided,
                )
                shading.draw(drawer, state, projected)
                if overlay and fitted:
                    overlay.draw(drawer, projected, fitted.scale, shading.fog)

    def _lights(self, kind: str) -> list[Light]:
        return [light for light in self._scene.lights if light.kind == kind]

    def _prelight(self) -> dict[Instance, list[Bytes]]:
        lights = self._lights("static")
        if not (self._scene.prelight and lights and any(not model.actor for model in self._scene.models)):
            return {}
        return {
            instance: [lighting.rounded(self._shade(batch, instance, _admitted(lights, instance))) for batch in batches]
            for instance, batches in self._batches.items()
            if _can_be_prelit(instance)
        }

    def _lit(self, instance: Instance, lights: list[Light]) -> LitColors:
        lights = _admitted(lights, instance)
        inputs = instance.placement.tobytes(), [(*light.position, light.radius, *light.color) for light in lights]
        before = self._visible.get(instance)
        if before and before.inputs == inputs:
            return before
        if instance not in self._prelit:
            return LitColors(inputs, [self._shade(batch, instance, lights) for batch in self._batches[instance]])
        pairs = zip(self._batches[instance], self._prelit[instance], strict=True)
        return LitColors(
            inputs, [lighting.clamped(_with_lights(prelit, batch, instance, lights)) for batch, prelit in pairs]
        )

    def _shade(self, batch: SurfaceBatch, instance: Instance, lights: list[Light]) -> Floats:
        surface = batch.surface
        base = self._global_light.on_model(
            surface.corner_normals, floats(instance.placement[:, :3]), surface.material.brightness
        )
        light = _with_lights(base, batch, instance, lights)
        return lighting.clamped(light) if batch.tint is None else lighting.solid(light, batch.tint)


def _can_be_prelit(instance: Instance) -> bool:
    model = instance.model
    animated = instance.prepared.mesh.animated if model.animated is None else model.animated
    return not model.actor or (model.non_moving and not animated)


def _admitted(lights: list[Light], instance: Instance) -> list[Light]:
    return lights and lighting.admitted(lights, floats(instance.placement[:, 3]), instance.prepared.radius)


def _with_lights(base: Array, batch: SurfaceBatch, instance: Instance, lights: list[Light]) -> Floats:
    placement, surface = floats(instance.placement), batch.surface
    return lighting.with_lights(
        base, lights, surface.positions, surface.corner_normals, placement[:, :3], placement[:, 3]
    )


def _mean_opacity(picture: Picture) -> float | None:
    """The mean opacity of a mostly translucent image, which a constant alpha suits better than a cut-out, or None."""
    alpha = picture.rgba()[..., 3]
    return float(alpha.mean()) / 255 if ((alpha > 8) & (alpha < 248)).mean() > 0.5 else None


def _batch_of(surface: Surface, model: Model, textures: TextureLibrary) -> SurfaceBatch:
    material, texture_map = surface.material, surface.material.texture
    tint: Array | None
    if texture_map is None:
        tint = floats(material.color or (PLAIN_COLOR if surface.colors is None else WHITE))
        state, fitted, texels = lit_pass(None, alpha=material.alpha), None, {}
    else:
        is_untinted = material.color in (None, WHITE) and surface.colors is None
        tint = None if is_untinted else floats(material.color or WHITE) * 256 / 255
        keyed = False if model.keyed is None and material.alpha_mode == "opaque" else model.keyed
        alpha = material.alpha
        if (
            keyed is None
            and material.alpha_mode == "blend"
            and (opacity := _mean_opacity(texture_map.picture)) is not None
        ):
            keyed, alpha = False, round(alpha * opacity)
        fitted = textures.color(texture_map.picture, keyed=keyed)
        state = lit_pass(Sampler(fitted.texture, not model.point, texture_map.clamp), fitted.key, alpha)
        texels = {ST0: surface.coordinates(texture_map) * fitted.scale}
    if tint is not None and surface.colors is not None:
        tint = tint * surface.colors
    return SurfaceBatch(surface, state, fitted, texels, tint)
