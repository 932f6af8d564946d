"""Default scenes that show a single model or heightmap, whatever its size and origin."""

import itertools
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from glide.scene.arrays import Doubles, rotation
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats import load_mesh
from glide.scene.description.camera import Camera, as_vector
from glide.scene.description.documents import Changes, changed
from glide.scene.description.levels import read_levels
from glide.scene.description.samples import surface_samples
from glide.scene.description.tables import Fog, Light, Lighting, Model, Scene, Terrain
from glide.scene.description.values import LoadedModel
from glide.scene.projection.view import MAX_FAR

BACKDROP = 90, 101, 123  # RGB565 holds it exactly, so a texture can match it.
MODEL_SIZE = 1000
TERRAIN_SIZE = 8000
MAX_SAMPLES = 513


def model_scene(file: AssetFile, changes: Changes) -> Scene:
    """Show a model with a warm key light, a cool fill light, a rim light and a soft shadow on the floor.

    The lights follow a camera that `changes` turns. A model with a palette is a game's, and gets the plain defaults.
    """
    # Models are often shared without their materials or textures.
    lenient = AssetFile(file.path, file.folders, allow_missing=True)
    loaded = LoadedModel(file, load_mesh(lenient))
    if "palette" in changes:
        return Scene(models=[Model(loaded, skip_missing=True)])
    azimuth, elevation = _best_side(surface_samples([loaded.mesh])[1])
    camera = Camera(field_of_view=38, far=MAX_FAR, azimuth=azimuth, elevation=elevation)
    camera = changed(Scene(camera=camera), {"camera": changes.get("camera", {})}, file).camera
    if loaded.mesh.cameras and not _takes_model_camera(changes, camera):
        camera = replace(camera, from_model=False)
    elif any(own.vertical_angle and any(own.direction) for own in loaded.mesh.cameras):
        camera = replace(camera, field_of_view=None, far=None, from_model=True)

    def toward(turn: float, rise: float) -> Doubles:
        return np.asarray(rotation(1, camera.azimuth + turn) @ rotation(0, -camera.elevation - rise) @ (0, 0, 1))

    def lamp(turn: float, rise: float, color: tuple[int, int, int]) -> Light:
        # At a sixteenth of its radius, a light gives its whole colour.
        return Light(as_vector(20 * MODEL_SIZE * toward(turn, rise)), 16 * 20 * MODEL_SIZE, color)

    model = Model(
        loaded,
        size=MODEL_SIZE,
        origin="centre",
        # An OBJ file does not say which sides count, and is often wound both ways.
        two_sided=file.path.suffix.lower() == ".obj" or None,
        shadow=camera.elevation > 0,
        skip_missing=True,
    )
    return Scene(
        units_per_metre=1,
        camera=camera,
        lighting=Lighting((84, 84, 92), (178, 166, 146), as_vector(-toward(-42, 24))),
        lights=[] if _has_own_light(loaded, changes) else [lamp(65, -10, (44, 52, 68)), lamp(165, 15, (96, 96, 104))],
        fog=Fog(BACKDROP, table=[(0, 0)]),
        models=[model],
    )


def terrain_scene(file: AssetFile, changes: Changes) -> Scene:
    """Show a heightmap as a block of land in a low sun."""
    terrain = Terrain(file, split="hash", relief=0, resample=MAX_SAMPLES, base=-0.03 * TERRAIN_SIZE)
    asked = changed(Scene(terrain=terrain), {"terrain": changes.get("terrain", {})}, file).terrain or terrain
    heights = read_levels(replace(asked, relief=1, scale=None, height_table=None)).values
    terrain.cell_size = TERRAIN_SIZE / (max(heights.shape) - 1)
    # The file does not say how high its hills are. Scale them to a mean slope that is easy to see.
    slope = float(np.hypot(*np.gradient(heights, terrain.cell_size)).mean())
    terrain.relief = float(np.clip(0.55 / max(slope, 1e-9), 0.03 * TERRAIN_SIZE, 0.2 * TERRAIN_SIZE))
    return Scene(
        units_per_metre=1,
        camera=Camera(field_of_view=36, far=MAX_FAR, azimuth=14, elevation=38),
        lighting=Lighting((120, 126, 146), (232, 210, 164), (0.75, -0.55, -0.25)),
        fog=Fog(BACKDROP, table=[(0, 0)]),
        terrain=terrain,
    )


def _has_own_light(model: LoadedModel, changes: Changes) -> bool:
    """Whether the model is baked or lightmapped. Local lights would add to that light, and wash it out."""
    asked = changes.get("models")
    if changes.get("look") == "baked" or "baked" in changes:
        return True
    occlusion_counts = isinstance(asked, Mapping) and asked.get("lightmaps")
    materials = (surface.material for surface in model.mesh.surfaces)
    return any(material.lightmap or (occlusion_counts and material.occlusion_as_lightmap) for material in materials)


def _takes_model_camera(changes: Changes, camera: Camera) -> bool:
    if camera.from_model is not None:
        return camera.from_model is not False
    return not {"position", "target", "azimuth", "elevation"} & {
        key for key, value in changes.get("camera", {}).items() if value is not None
    }


def _best_side(normals: Doubles) -> tuple[int, int]:
    """The azimuth and elevation to look from: the default pair, unless little of the model faces that way."""
    sides = [(azimuth, elevation) for elevation, azimuth in itertools.product((18, 50, -40), (30, 70, 210, -70))]
    shown = [(normals @ (rotation(1, a) @ rotation(0, -e))[:, 2]).clip(0).sum() for a, e in sides]
    return next(side for side, area in zip(sides, shown, strict=True) if area >= 0.55 * max(shown))
