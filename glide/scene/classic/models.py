"""Lighting and drawing placed models (docs/reference/scene.md §1, §8)."""

from collections.abc import Callable
from typing import NamedTuple

from glide.scene import lighting
from glide.scene.arrays import Array, Bytes, Floats, floats
from glide.scene.classic.detail import overlays_of
from glide.scene.classic.style import Style, lit_pass
from glide.scene.description import Light, Model
from glide.scene.lighting import Daylight
from glide.scene.mesh import Material, Surface
from glide.scene.painter import OPAQUE, Painter, Pass, Sampler
from glide.scene.pictures import Picture
from glide.scene.textures import Sheet, TextureLibrary
from glide.scene.view import RGB, ST0, Slot, View
from glide.scene.world import Instance, World

PLAIN_COLOR = 200, 200, 200
WHITE = 255, 255, 255


class Faces(NamedTuple):
    """A surface with what is needed to draw it, wherever it is placed."""

    surface: Surface
    state: Pass
    sheet: Sheet | None
    texels: dict[Slot, Floats]
    tint: Array | None
    """In 256ths, for the surface or for each vertex."""


class Lit(NamedTuple):
    cause: object
    """All that the colours depend on and that can change."""
    colors: list[Floats]


class Models:
    def __init__(
        self, world: World, daylight: Daylight, textures: TextureLibrary, wanted: Callable[[Material], bool]
    ) -> None:
        self._scene = world.scene
        self._world = world
        self._daylight = daylight
        self._overlays = overlays_of(world.scene, textures)
        self._faces: dict[Instance, list[Faces]] = {}
        shared: dict[object, list[Faces]] = {}
        for instance in world.instances:
            model, shape = instance.model, instance.shape
            if (key := (shape, model.point, model.keyed)) not in shared:
                shared[key] = [_faces(s, model, textures) for s in shape.mesh.surfaces if wanted(s.material)]
            self._faces[instance] = shared[key]
        self._kept = self._prelit()
        self._visible: dict[Instance, Lit] = {}

    def colors(self, instance: Instance) -> list[Floats]:
        """The colour at each vertex of each of an instance's surfaces, under the lights as they are now."""
        return self._lit(instance, self._lights("dynamic")).colors

    def draw_opaque(self, painter: Painter, view: View, style: Style) -> None:
        """Also finds and lights what `draw_translucent` will draw."""
        lights = self._lights("dynamic")
        self._visible = {instance: self._lit(instance, lights) for instance in self._world.instances_in(view)}
        self._draw(painter, view, style, opaque=True)

    def draw_translucent(self, painter: Painter, view: View, style: Style) -> None:
        self._draw(painter, view, style, opaque=False)

    def _draw(self, painter: Painter, view: View, style: Style, opaque: bool) -> None:
        for instance, lit in self._visible.items():
            overlay = self._overlays.get(instance.model.category) if opaque and self._scene.building_detail else None
            for (surface, state, sheet, texels, _), rgb in zip(self._faces[instance], lit.colors, strict=True):
                if (state.blend == OPAQUE) != opaque:
                    continue
                projected = view.project(
                    surface.positions,
                    surface.triangles,
                    {RGB: style.dimmed(rgb), **texels},
                    instance.placement,
                    two_sided=surface.material.two_sided,
                )
                style.draw(painter, state, projected)
                if overlay and sheet:
                    overlay.draw(painter, projected, sheet.scale, style.fog)

    def _lights(self, kind: str) -> list[Light]:
        return [light for light in self._scene.lights if light.kind == kind]

    def _prelit(self) -> dict[Instance, list[Bytes]]:
        lights = self._lights("static")
        if not (self._scene.prelight and lights and any(not model.actor for model in self._scene.models)):
            return {}
        return {
            instance: [lighting.kept(self._shade(f, instance, _admitted(lights, instance))) for f in faces]
            for instance, faces in self._faces.items()
            if _is_eligible(instance)
        }

    def _lit(self, instance: Instance, lights: list[Light]) -> Lit:
        lights = _admitted(lights, instance)
        cause = instance.placement.tobytes(), [(*light.position, light.radius, *light.color) for light in lights]
        before = self._visible.get(instance)
        if before and before.cause == cause:
            return before
        if instance not in self._kept:
            return Lit(cause, [self._shade(faces, instance, lights) for faces in self._faces[instance]])
        pairs = zip(self._faces[instance], self._kept[instance], strict=True)
        return Lit(cause, [lighting.clamped(_with_lights(kept, faces, instance, lights)) for faces, kept in pairs])

    def _shade(self, faces: Faces, instance: Instance, lights: list[Light]) -> Floats:
        surface = faces.surface
        base = self._daylight.on_model(
            surface.corner_normals, floats(instance.placement[:, :3]), surface.material.brightness
        )
        light = _with_lights(base, faces, instance, lights)
        return lighting.clamped(light) if faces.tint is None else lighting.solid(light, faces.tint)


def _is_eligible(instance: Instance) -> bool:
    model = instance.model
    animated = instance.shape.mesh.animated if model.animated is None else model.animated
    return not model.actor or (model.non_moving and not animated)


def _admitted(lights: list[Light], instance: Instance) -> list[Light]:
    return lights and lighting.admitted(lights, floats(instance.placement[:, 3]), instance.shape.radius)


def _with_lights(base: Array, faces: Faces, instance: Instance, lights: list[Light]) -> Floats:
    placement, surface = floats(instance.placement), faces.surface
    return lighting.with_lights(
        base, lights, surface.positions, surface.corner_normals, placement[:, :3], placement[:, 3]
    )


def _veil(picture: Picture) -> float | None:
    """The mean opacity of an image that is mostly translucent, which a constant alpha suits better than a cut-out."""
    alpha = picture.rgba()[..., 3]
    return float(alpha.mean()) / 255 if ((alpha > 8) & (alpha < 248)).mean() > 0.5 else None


def _faces(surface: Surface, model: Model, textures: TextureLibrary) -> Faces:
    material, layer = surface.material, surface.material.texture
    tint: Array | None
    if layer is None:
        tint = floats(material.color or (PLAIN_COLOR if surface.colors is None else WHITE))
        state, sheet, texels = lit_pass(None, alpha=material.alpha), None, {}
    else:
        is_plain = material.color in (None, WHITE) and surface.colors is None
        tint = None if is_plain else floats(material.color or WHITE) * 256 / 255
        keyed = False if model.keyed is None and material.alpha_mode == "opaque" else model.keyed
        alpha = material.alpha
        if keyed is None and material.alpha_mode == "blend" and (veil := _veil(layer.picture)) is not None:
            keyed, alpha = False, round(alpha * veil)
        sheet = textures.color(layer.picture, keyed=keyed)
        state = lit_pass(Sampler(sheet.texture, not model.point, layer.clamp), sheet.key, alpha)
        texels = {ST0: surface.coordinates(layer) * sheet.scale}
    if tint is not None and surface.colors is not None:
        tint = tint * surface.colors
    return Faces(surface, state, sheet, texels, tint)
