"""A scene with its geometry loaded and placed. Both drawing paths read it."""

import os
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from glide.errors import AssetError
from glide.scene.arrays import Array, Bytes, Doubles, length, rotation
from glide.scene.assets.formats import load_mesh
from glide.scene.assets.mesh import Map, Material, Mesh
from glide.scene.assets.pictures import Picture, palette_of
from glide.scene.description.tables import Finish, Model, Scene
from glide.scene.geometry.terrain import TerrainGrid
from glide.scene.geometry.view import View

MAX_LOADED_TRIANGLES = 8_000_000
MAX_PLACED_TRIANGLES = 10_000_000
MAX_PLACED_SURFACES = 100_000


@dataclass(eq=False)
class PreparedMesh:
    """A mesh in units, with its bounds. All instances with the same loading settings share one."""

    mesh: Mesh
    low: Doubles
    high: Doubles
    radius: float
    """The radius of the bounding sphere about the mesh's origin."""

    @classmethod
    def of(cls, mesh: Mesh) -> "PreparedMesh":
        return cls(mesh, *mesh.bounds(), max(float(length(surface.positions).max()) for surface in mesh.surfaces))


@dataclass(eq=False)
class Instance:
    model: Model
    prepared: PreparedMesh
    placement: Doubles
    """A 3x4 matrix from the mesh's space to the world."""

    def bounds(self) -> tuple[Doubles, Doubles]:
        matrix, origin = self.placement[:, :3], self.placement[:, 3]
        centre = matrix @ (self.prepared.low + self.prepared.high) / 2 + origin
        reach = np.abs(matrix) @ (self.prepared.high - self.prepared.low) / 2
        return centre - reach, centre + reach


class Flats(NamedTuple):
    """The scene's flats, in its order."""

    pictures: list[Picture]
    centres: Doubles
    half_sizes: Doubles


class World:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.palette = None if scene.palette is None else _world_palette(Picture.of(scene.palette))
        self.terrain = None if scene.terrain is None else TerrainGrid(scene.terrain)
        self._meshes: dict[object, Mesh] = {}
        self._prepared: dict[object, PreparedMesh] = {}
        self._loaded_triangles = 0
        self.instances = self._place_models()
        self._actors = [n for n, instance in enumerate(self.instances) if instance.model.actor]
        self._boxes = np.reshape([instance.bounds() for instance in self.instances], (-1, 2, 3))
        self.flats = self._place_flats()
        self._check_material_names()
        self._meshes.clear()

    def instances_in(self, view: View) -> list[Instance]:
        """The instances that may show, in the scene's order. Actors are first moved to where their models now are."""
        for n in self._actors:
            self.instances[n].placement = self._placement(self.instances[n].model, n)
            self._boxes[n] = self.instances[n].bounds()
        return [self.instances[n] for n in np.flatnonzero(view.sees_boxes(self._boxes[:, 0], self._boxes[:, 1]))]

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
            instances.append(Instance(model, prepared, self._placement(model, n)))
        return instances

    def _place_flats(self) -> Flats:
        flats = self.scene.flats
        pictures = [Picture.of(flat.image) for flat in flats]
        sizes = {picture: picture.image().size for picture in dict.fromkeys(pictures)}
        halves = np.reshape(
            [np.multiply(sizes[p], flat.scale / 2) for p, flat in zip(pictures, flats, strict=True)], (-1, 2)
        )
        centres = np.array([flat.position for flat in flats], np.float64).reshape(-1, 3)
        standing = np.flatnonzero([flat.on_ground for flat in flats])
        centres[standing] = self._on_terrain(centres[standing], "flats", standing)
        centres[standing, 1] += halves[standing, 1]
        return Flats(pictures, centres, halves)

    def _placement(self, model: Model, number: int) -> Doubles:
        position = np.array([model.position], np.float64)
        if model.on_ground:
            position = self._on_terrain(position, "models", np.array([number]))
        x, y, z = np.multiply(model.rotation, 1 if np.ndim(model.rotation) else (0, 1, 0)).tolist()
        return np.column_stack([rotation(1, y) @ rotation(0, x) @ rotation(2, z) * model.scale, position[0]])

    def _prepare(self, model: Model) -> PreparedMesh:
        source = model.mesh if isinstance(model.mesh, Mesh) else os.fspath(model.mesh)
        key = source, model.size, model.origin, model.shading, model.material, model.alpha, model.two_sided
        if key in self._prepared:
            return self._prepared[key]
        if source not in self._meshes:
            self._meshes[source] = model.mesh.checked() if isinstance(model.mesh, Mesh) else load_mesh(model.mesh)
        mesh = self._meshes[source]
        self._loaded_triangles += mesh.triangle_count
        if self._loaded_triangles > MAX_LOADED_TRIANGLES:
            raise AssetError(
                f"the scene's distinct meshes have more than the limit of {MAX_LOADED_TRIANGLES:,} triangles"
            )
        low, high = mesh.bounds()
        centre = (low + high) / 2
        origin = {"file": np.zeros(3), "centre": centre, "base": np.array([centre[0], low[1], centre[2]])}[model.origin]
        scale = self.scene.units_per_metre if model.size is None else model.size / (high - low).max()
        surfaces = [replace(s, material=self._material(s.material, model)) for s in mesh.surfaces]
        self._prepared[key] = PreparedMesh.of(
            replace(mesh, surfaces=surfaces).prepared(origin, scale, model.shading == "flat")
        )
        return self._prepared[key]

    def _material(self, material: Material, model: Model) -> Material:
        """The file's material, as changed by the scene's table of that name and then by the model."""
        material = material if model.material is None else replace(material, name=model.material)
        finish = self.scene.materials.get(material.name, Finish())
        if finish.texture is not None:
            material = replace(material, texture=Map(Picture.of(finish.texture)), color=None, alpha_mode="mask")
        if finish.palette_index is not None:
            if self.palette is None:
                raise AssetError(f"materials.{material.name}.palette_index needs the scene's palette")
            material = replace(material, texture=None, color=tuple(self.palette[finish.palette_index].tolist()))
        if finish.color is not None:
            material = replace(material, color=(finish.color[0], finish.color[1], finish.color[2]))
        for settings in (finish, model):
            changes: dict[str, Any] = {
                key: getattr(settings, key, None) for key in ("brightness", "alpha", "two_sided")
            }
            material = replace(material, **{key: value for key, value in changes.items() if value is not None})
        return material

    def material_names(self) -> set[str]:
        return {surface.material.name for prepared in self._prepared.values() for surface in prepared.mesh.surfaces}

    def _check_material_names(self) -> None:
        used = self.material_names()
        for name in self.scene.materials:
            if name not in used:
                raise AssetError(f"materials.{name}: no model has that material. There are: {sorted(used - {''})[:20]}")


def _world_palette(picture: Picture) -> Bytes:
    """The image's palette, reduced to six bits a channel and with entry 0 made black."""
    image = picture.image()
    if image.mode not in ("P", "PA"):
        raise AssetError(f"palette: {picture.name} must be an indexed image")
    palette = palette_of(image) & np.uint8(0xFC)
    palette[0] = 0
    return palette
