"""A scene with its geometry loaded and placed. Both drawing paths read it."""

import os
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glide.errors import AssetError
from glide.scene.arrays import Array, Doubles, rotation
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats import load_mesh
from glide.scene.assets.mesh import Mesh
from glide.scene.assets.texture_animation import TextureAnimation
from glide.scene.assets.undrawn import report_undrawn
from glide.scene.description.samples import surface_samples
from glide.scene.description.tables import Model, Scene
from glide.scene.description.values import LoadedModel
from glide.scene.geometry import props
from glide.scene.geometry.camera_path import TICKS_PER_SECOND
from glide.scene.geometry.instances import Instance, PreparedMesh, poses_of
from glide.scene.geometry.lights import MAX_MODEL_LIGHTS, model_lights
from glide.scene.geometry.materials import MaterialEditor
from glide.scene.geometry.palette import WorldPalette
from glide.scene.geometry.terrain import TerrainGrid
from glide.scene.projection.view import View

MAX_LOADED_TRIANGLES = 8_000_000
MAX_PLACED_TRIANGLES = 10_000_000
MAX_PLACED_SURFACES = 100_000
MAX_SHADOWS = 64

_POSES_FOR_A_SHADOW = 8
_LOADING_KEYS = "size", "origin", "shading", "material", "alpha", "two_sided", "point", "keyed", "lightmaps"


class Flats(NamedTuple):
    """The scene's flats, in its order."""

    animations: list[TextureAnimation]
    centres: Doubles
    half_sizes: Doubles


class World:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.palette = None if scene.palette is None else WorldPalette(scene.palette)
        self.materials = MaterialEditor(scene, self.palette)
        self.terrain = None if scene.terrain is None else TerrainGrid(scene.terrain)
        self._meshes: dict[object, Mesh] = {}
        self._prepared: dict[object, PreparedMesh] = {}
        self._loaded_triangles = 0
        self.instances = self._place_models()
        self.instances += self._props()
        self._actors = [n for n, instance in enumerate(self.instances) if instance.model.actor]
        self._boxes = np.reshape([instance.bounds() for instance in self.instances], (-1, 2, 3))
        self.flats = self._place_flats()
        self._check_material_names()
        self._meshes.clear()

        self._with_lights = [i for i in self.instances if i.mesh.lights and i.model.lights != "off"]
        if sum(len(instance.mesh.lights) for instance in self._with_lights) > MAX_MODEL_LIGHTS:
            raise AssetError(f"the models place more than the limit of {MAX_MODEL_LIGHTS:,} lights")
        self.lights = model_lights(self._with_lights, self.palette is not None)
        self.tick: float = 0

    @property
    def seconds(self) -> float:
        return self.tick / TICKS_PER_SECOND

    def advance(self, tick: float) -> None:
        """Set the time, and move the actors to where their models now are. Lights move with their models."""
        self.tick = tick
        for n in self._actors:
            self.instances[n].place(self._placement(self.instances[n].model, n))
            self._boxes[n] = self.instances[n].bounds()
        if any(instance.clip or instance.model.actor for instance in self._with_lights):
            for instance in self._with_lights:
                instance.pose(self.seconds)
            self.lights = model_lights(self._with_lights, self.palette is not None)

    def instances_in(self, view: View) -> list[Instance]:
        """The instances that may show, in the scene's order and in their poses of this moment."""
        seen = [self.instances[n] for n in np.flatnonzero(view.sees_boxes(self._boxes[:, 0], self._boxes[:, 1]))]
        for instance in seen:
            instance.pose(self.seconds)
        return seen

    def longest_clip_seconds(self) -> float:
        """How long the slowest of the models' clips takes, or 0 if nothing plays."""
        playing = [(i.clip.duration, abs(i.model.clip_speed)) for i in self.instances if i.clip and i.model.clip_speed]
        return max((duration / speed for duration, speed in playing), default=0)

    def material_names(self) -> set[str]:
        return {surface.material.name for prepared in self._prepared.values() for surface in prepared.mesh.surfaces}

    def _on_terrain(self, positions: Array, table: str, numbers: Array) -> Doubles:
        """Add the terrain's height to each position. `table` and `numbers` name the positions in an error."""
        lifted = positions.astype(np.float64)
        lifted[:, 1] += np.nan if self.terrain is None else self.terrain.heights_at(lifted[:, 0], lifted[:, 2])
        if (missing := np.isnan(lifted[:, 1])).any():
            x, _, z = positions[missing.argmax()]
            raise AssetError(f"{table}[{numbers[missing.argmax()]}].on_ground: there is no terrain at x={x:g}, z={z:g}")
        return lifted

    def _place_models(self) -> list[Instance]:
        instances, triangles, surfaces = [], 0, 0
        for n, model in enumerate(self.scene.models):
            try:
                prepared = self._prepare(model)
            except AssetError as error:
                raise AssetError(f"models[{n}].mesh: {error}") from error
            triangles += prepared.mesh.triangle_count
            surfaces += len(prepared.mesh.surfaces)
            if triangles > MAX_PLACED_TRIANGLES or surfaces > MAX_PLACED_SURFACES:
                raise AssetError(
                    f"models[{n}]: a scene may place {MAX_PLACED_TRIANGLES:,} triangles "
                    f"in {MAX_PLACED_SURFACES:,} runs of one material"
                )
            placement = self._placement(model, n)
            try:
                instances.append(Instance(model, prepared, placement))
            except AssetError as error:
                raise AssetError(f"models[{n}].clip: {error}") from error
        return instances

    def _props(self) -> list[Instance]:
        scene, terrain = self.scene, self.terrain
        has_sky = bool(scene.sky or scene.skybox or (scene.baked and (scene.baked.sky or scene.baked.environment)))
        casting = [instance for instance in self.instances if instance.model.shadow]
        if len(casting) > MAX_SHADOWS:
            raise AssetError(f"models: at most {MAX_SHADOWS} may have a shadow")
        made: list[Instance] = []
        if terrain and (floor := terrain.settings.base) is not None:
            footprint = props.terrain_footprint(terrain, floor)
            made += [_prop(props.terrain_sides(terrain, floor), is_framed=True)]
            made += [_prop(props.floor_shadow(footprint, floor, scene, on_backdrop=not has_sky))]
        is_alone = len(self.instances) == 1 and not (has_sky or terrain)
        for instance in casting:
            mesh, prepared = self._meshes[_source_of(instance.model)], instance.prepared
            poses = poses_of(mesh, instance.clip, _POSES_FOR_A_SHADOW)
            corners = np.concatenate([surface.positions for pose in poses for surface in pose.surfaces])
            points, corners = (
                instance.to_world((metres - prepared.origin) * prepared.units_per_metre)
                for metres in (surface_samples(poses)[0], corners)
            )
            floor = corners[:, 1].min()
            made.append(_prop(props.floor_shadow(points, float(floor), scene, on_backdrop=is_alone)))
        return made

    def _place_flats(self) -> Flats:
        flats = self.scene.flats
        animations = [self.materials.animation(flat.image) for flat in flats]
        pictures = [animation.frames[0] for animation in animations]
        sizes = {picture: picture.image().size for picture in dict.fromkeys(pictures)}
        halves = np.reshape(
            [np.multiply(sizes[p], flat.scale / 2) for p, flat in zip(pictures, flats, strict=True)], (-1, 2)
        )
        centres = np.array([flat.position for flat in flats], np.float64).reshape(-1, 3)
        standing = np.flatnonzero([flat.on_ground for flat in flats])
        centres[standing] = self._on_terrain(centres[standing], "flats", standing)
        centres[standing, 1] += halves[standing, 1]
        return Flats(animations, centres, halves)

    def _placement(self, model: Model, number: int) -> Doubles:
        position = np.array([model.position], np.float64)
        if model.on_ground:
            position = self._on_terrain(position, "models", np.array([number]))
        x, y, z = np.multiply(model.rotation, 1 if np.ndim(model.rotation) else (0, 1, 0)).tolist()
        return np.column_stack([rotation(1, y) @ rotation(0, x) @ rotation(2, z) * model.scale, position[0]])

    def _prepare(self, model: Model) -> PreparedMesh:
        source = _source_of(model)
        key = source, *(getattr(model, name) for name in _LOADING_KEYS)
        if key in self._prepared:
            return self._prepared[key]
        if source not in self._meshes:
            self._meshes[source] = _loaded(model)
        mesh = self._meshes[source]
        self._loaded_triangles += mesh.triangle_count
        if self._loaded_triangles > MAX_LOADED_TRIANGLES:
            raise AssetError(
                f"the scene's distinct meshes have more than the limit of {MAX_LOADED_TRIANGLES:,} triangles"
            )
        low, high = mesh.bounds()
        if not (high > low).any() and mesh.clips:  # Its nodes have a scale of zero until a clip begins.
            low, high = mesh.clip_bounds(mesh.clips[0])
        centre = (low + high) / 2
        origin = {"file": np.zeros(3), "centre": centre, "base": np.array([centre[0], low[1], centre[2]])}[model.origin]
        scale = self.scene.units_per_metre if model.size is None else model.size / ((high - low).max() or 1)
        surfaces = [replace(s, material=self.materials.edited(s, model)) for s in mesh.surfaces]
        report_undrawn(mesh.name, self.materials.undrawn)
        self.materials.undrawn.clear()
        prepared = replace(mesh, surfaces=surfaces).prepared(origin, scale, model.shading == "flat")
        self._prepared[key] = PreparedMesh.of(prepared, origin, scale)
        return self._prepared[key]

    def _check_material_names(self) -> None:
        used = self.material_names()
        for name in self.scene.materials:
            if name not in used:
                raise AssetError(f"materials.{name}: no model has that material. There are: {sorted(used - {''})[:20]}")


def _source_of(model: Model) -> object:
    return model.mesh if isinstance(model.mesh, Mesh) else (os.fspath(model.mesh), model.skip_missing)


def _loaded(model: Model) -> Mesh:
    if isinstance(model.mesh, Mesh):
        return model.mesh.checked()
    if isinstance(model.mesh, LoadedModel):
        return model.mesh.mesh
    file = AssetFile.chosen(model.mesh)
    return load_mesh(AssetFile(file.path, file.folders, allow_missing=model.skip_missing))


def _prop(mesh: Mesh, *, is_framed: bool = False) -> Instance:
    model = Model(mesh, category="ordinary" if is_framed else "landscape")
    return Instance(
        model, PreparedMesh.of(mesh.checked().prepared(np.zeros(3), 1, flat=False), np.zeros(3), 1), np.eye(3, 4)
    )
