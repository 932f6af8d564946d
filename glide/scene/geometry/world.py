"""A scene with its geometry loaded and placed. Both drawing paths read it."""

import os
import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glide.errors import AssetError, GlideWarning
from glide.scene.arrays import Array, Doubles, rotation
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats import load_mesh
from glide.scene.assets.mesh import Mesh
from glide.scene.assets.texture_animation import TextureAnimation
from glide.scene.assets.ticks import TICKS_PER_SECOND
from glide.scene.assets.undrawn import report_undrawn
from glide.scene.description.samples import surface_samples
from glide.scene.description.tables import Model, Scene
from glide.scene.description.values import LoadedModel
from glide.scene.geometry import model_terrain, props
from glide.scene.geometry.instances import Instance, PreparedMesh, poses_of
from glide.scene.geometry.lights import MAX_MODEL_LIGHTS, model_lights
from glide.scene.geometry.materials import MaterialEditor
from glide.scene.geometry.model_terrain import NoTerrain
from glide.scene.geometry.palette import WorldPalette
from glide.scene.geometry.terrain import TerrainGrid
from glide.scene.projection.view import View

MAX_LOADED_TRIANGLES = 8_000_000
MAX_PLACED_TRIANGLES = 10_000_000
MAX_PLACED_SURFACES = 100_000
MAX_SHADOWS = 64

_TOO_MANY_LOADED = f"the scene's distinct meshes have more than the limit of {MAX_LOADED_TRIANGLES:,} triangles"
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
        self._read_triangles = self._loaded_triangles = 0
        self._terrain_model: int | None = None
        """The number of the model whose terrain node has become the scene's terrain."""
        self._terrain_materials: set[str] = set()
        self._take_model_terrain()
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
        surfaces = (surface for prepared in self._prepared.values() for surface in prepared.mesh.surfaces)
        return {surface.material.name for surface in surfaces} | self._terrain_materials

    def _take_model_terrain(self) -> None:
        for n, model in enumerate(self.scene.models):
            if not (model.terrain or (model.terrain is None and self.palette and not self.terrain)):
                continue
            mesh = self._mesh_of(model, n)
            surfaces = [s for s in mesh.surfaces if s.node == model_terrain.NODE]
            if not (surfaces or model.terrain):
                continue
            surfaces = [replace(s, material=self.materials.edited(s, model)) for s in surfaces]
            (origin, scale), matrix = self._origin_and_scale(model, mesh), self._placement(model, n)
            matrix[:, :3] *= scale
            matrix[:, 3] -= matrix[:, :3] @ origin
            try:
                if self.terrain:
                    raise NoTerrain("the scene has a terrain already")
                self.terrain = TerrainGrid(model_terrain.terrain_of(surfaces, matrix, model))
                self._terrain_model, self._terrain_materials = n, {s.material.name for s in surfaces}
            except NoTerrain as error:
                problem = f"the node {model_terrain.NODE!r} of {mesh.name} cannot become a terrain: {error}"
                if model.terrain:
                    raise AssetError(f"models[{n}].terrain: {problem}") from error
                warnings.warn(f"{problem}. It is drawn as a model", GlideWarning, stacklevel=2)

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
            mesh, gave_terrain = self._mesh_of(model, n), n == self._terrain_model
            if gave_terrain and all(surface.node == model_terrain.NODE for surface in mesh.surfaces):
                report_undrawn(
                    mesh.name, ["the lights and cameras of a bare terrain"] * bool(mesh.lights or mesh.cameras)
                )
                continue
            try:
                prepared = self._prepare(model, mesh, gave_terrain)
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
            sides = props.terrain_sides(terrain, floor)
            if np.ptp(sides.surfaces[0].positions[:, 1]):  # The edge of an island may lie on the floor all round.
                made += [_prop(sides, is_framed=True)]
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

    def _mesh_of(self, model: Model, number: int) -> Mesh:
        if (source := _source_of(model)) not in self._meshes:
            try:
                self._meshes[source] = _loaded(model)
            except AssetError as error:
                raise AssetError(f"models[{number}].mesh: {error}") from error
            self._read_triangles += self._meshes[source].triangle_count
            if self._read_triangles > MAX_LOADED_TRIANGLES:
                raise AssetError(f"models[{number}].mesh: {_TOO_MANY_LOADED}")
        return self._meshes[source]

    def _origin_and_scale(self, model: Model, mesh: Mesh) -> tuple[Doubles, float]:
        """The point of the file that becomes the model's origin, and the units in one of its metres."""
        low, high = mesh.bounds()
        if not (high > low).any() and mesh.clips:  # Its nodes have a scale of zero until a clip begins.
            low, high = mesh.clip_bounds(mesh.clips[0])
        centre = (low + high) / 2
        origin = {"file": np.zeros(3), "centre": centre, "base": np.array([centre[0], low[1], centre[2]])}[model.origin]
        return origin, self.scene.units_per_metre if model.size is None else model.size / ((high - low).max() or 1)

    def _prepare(self, model: Model, mesh: Mesh, gave_terrain: bool) -> PreparedMesh:
        key = _source_of(model), gave_terrain, *(getattr(model, name) for name in _LOADING_KEYS)
        if key in self._prepared:
            return self._prepared[key]
        self._loaded_triangles += mesh.triangle_count
        if self._loaded_triangles > MAX_LOADED_TRIANGLES:
            raise AssetError(_TOO_MANY_LOADED)
        origin, scale = self._origin_and_scale(model, mesh)
        kept = [s for s in mesh.surfaces if not (gave_terrain and s.node == model_terrain.NODE)]
        surfaces = [replace(s, material=self.materials.edited(s, model)) for s in kept]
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
    prepared = replace(mesh, name="a shadow or a base").checked().prepared(np.zeros(3), 1, flat=False)
    return Instance(model, PreparedMesh.of(prepared, np.zeros(3), 1), np.eye(3, 4))
