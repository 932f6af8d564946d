"""Default scenes that show a single model or heightmap, whatever its size and origin."""

import itertools
from dataclasses import replace

import numpy as np
from PIL import Image, ImageFilter

from glide.errors import AssetError
from glide.scene.arrays import QUAD, Array, Doubles, cross, floats, length, quad_triangles, rotation
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats import load_mesh
from glide.scene.assets.mesh import Map, Material, Mesh, Surface
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import BLOCK, MAX_HEIGHT, Camera, Fog, Light, Lighting, Model, Scene, Terrain

BACKDROP = 90, 101, 123  # RGB565 holds it exactly, so a texture can match it.
MODEL_SIZE = 1000
TERRAIN_SIZE = 8000
MAX_SAMPLES = 513

_SHADOW_SIDE = 128
_SAMPLES = 60_000


def model_scene(file: AssetFile) -> Scene:
    """Show a model with a warm key light, a cool fill light, a rim light and a soft shadow on the floor."""
    # Models are often shared without their materials or textures.
    mesh = load_mesh(AssetFile(file.path, file.folders, allow_missing=True))
    low, high = mesh.bounds()
    scale = MODEL_SIZE / (high - low).max()
    points, normals = _sample_surface(mesh)
    points = (points - (low + high) / 2) * scale
    azimuth, elevation = _best_side(normals)

    def toward(turn: float, rise: float) -> Doubles:
        return np.asarray(rotation(1, azimuth + turn) @ rotation(0, -elevation - rise) @ (0, 0, 1))

    def lamp(turn: float, rise: float, color: tuple[int, int, int]) -> Light:
        # At a sixteenth of its radius, a light gives its whole colour.
        return Light(tuple((20 * MODEL_SIZE * toward(turn, rise)).tolist()), 16 * 20 * MODEL_SIZE, color)

    # An OBJ file does not say which sides count, and is often wound both ways.
    models = [Model(mesh, size=MODEL_SIZE, origin="centre", two_sided=file.path.suffix.lower() == ".obj" or None)]
    if elevation > 0:
        models.append(_floor_shadow(points, float(low[1] - high[1]) / 2 * scale))
    return _preview_scene(
        Camera(field_of_view=38, azimuth=azimuth, elevation=elevation),
        Lighting((84, 84, 92), (178, 166, 146), tuple((-toward(-42, 24)).tolist())),
        models,
        lights=[lamp(65, -10, (44, 52, 68)), lamp(165, 15, (96, 96, 104))],
    )


def terrain_scene(file: AssetFile) -> Scene:
    """Show a heightmap as a block of land in a low sun."""
    heights = _whole_blocks(Picture.of(file))
    cell = TERRAIN_SIZE / (max(heights.shape) - 1)
    if relief := float(np.ptp(heights)):
        heights = (heights - heights.min()) / relief
        # The file does not say how high its hills are. Scale them to a mean slope that is easy to see.
        slope = float(np.hypot(*np.gradient(heights, cell)).mean())
        heights = heights * np.clip(0.55 / max(slope, 1e-9), 0.03 * TERRAIN_SIZE, 0.2 * TERRAIN_SIZE)
    else:
        heights = np.zeros_like(heights)
    bottom = -0.03 * TERRAIN_SIZE
    sides = _sides(heights[::-1], cell, bottom)
    footprint = (
        np.random.default_rng(0).random((_SAMPLES, 3)) * np.multiply(heights.shape, cell)[[1, 0, 0]] * (1, 0, -1)
    )
    return _preview_scene(
        Camera(field_of_view=36, azimuth=14, elevation=38),
        Lighting((120, 126, 146), (232, 210, 164), (0.75, -0.55, -0.25)),
        [Model(sides, two_sided=True), _floor_shadow(np.add(footprint, (0, bottom, 0)), bottom)],
        terrain=Terrain(heights, cell_size=cell, scale=1, split="hash"),
    )


def _preview_scene(
    camera: Camera,
    lighting: Lighting,
    models: list[Model],
    lights: list[Light] | None = None,
    terrain: Terrain | None = None,
) -> Scene:
    return Scene(
        units_per_metre=1,
        camera=camera,
        lighting=lighting,
        lights=lights or [],
        fog=Fog(BACKDROP, table=[(0, 0)]),
        terrain=terrain,
        models=models,
    )


def _sample_surface(mesh: Mesh) -> tuple[Doubles, Doubles]:
    """Points spread evenly over a mesh, and the unit normals of their faces."""
    random = np.random.default_rng(0)
    step = mesh.triangle_count // 200_000 + 1
    corners = np.concatenate([surface.positions[surface.triangles[::step]] for surface in mesh.surfaces])
    normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.maximum(length(normals), 1e-300)
    faces = np.searchsorted(np.cumsum(areas), random.random(_SAMPLES) * areas.sum()).clip(max=len(areas) - 1)
    weights = np.diff(np.sort(random.random((_SAMPLES, 2))), prepend=0, append=1)
    return (weights[..., None] * corners[faces]).sum(axis=1), normals[faces] / areas[faces, None]


def _best_side(normals: Doubles) -> tuple[int, int]:
    """The azimuth and elevation to look from: the default pair, unless little of the model faces that way."""
    sides = [(azimuth, elevation) for elevation, azimuth in itertools.product((18, 50, -40), (30, 70, 210, -70))]
    shown = [(normals @ (rotation(1, a) @ rotation(0, -e))[:, 2]).clip(0).sum() for a, e in sides]
    return next(side for side, area in zip(sides, shown, strict=True) if area >= 0.55 * max(shown))


def _floor_shadow(points: Doubles, floor: float) -> Model:
    """A square of the backdrop's colour, darkened under the points: sharply under low ones, and softly under all."""
    low, high = points[:, [0, 2]].min(axis=0), points[:, [0, 2]].max(axis=0)
    centre, reach = (low + high) / 2, max(0.8 * (high - low).max(), 1)
    columns, rows = (((points[:, [0, 2]] - centre) / reach + 1) * _SHADOW_SIDE / 2).astype(int).T
    darkness = np.zeros((_SHADOW_SIDE, _SHADOW_SIDE))
    for within, blur, strength in ((0.1 * reach, 2, 0.3), (np.inf, 7, 0.45)):
        covered = np.zeros(darkness.shape, np.uint8)
        is_low = points[:, 1] - floor < within
        covered[rows[is_low], columns[is_low]] = 255
        darkness += strength / 255 * np.asarray(Image.fromarray(covered).filter(ImageFilter.GaussianBlur(blur)))
    # The image is indexed, since RGB565 would show bands in so soft a ramp.
    image = Image.fromarray(np.rint(255 * darkness).astype(np.uint8))
    image.putpalette(np.rint(np.outer(np.linspace(1, 0, 256), BACKDROP)).astype(np.uint8).tobytes())
    corners = np.insert(centre + reach * QUAD[::-1], 1, floor - 0.01 * reach, axis=1)
    material = Material(texture=Map(Picture.of(image)), brightness=255)
    square = Surface(corners, quad_triangles(1), uvs={0: (QUAD[::-1] + 1) / 2}, material=material)
    return Model(Mesh([square]), category="landscape")


def _whole_blocks(picture: Picture) -> Array:
    """The heightmap at a size that fills whole landblocks, with no more samples than the screen can show."""
    levels = floats(picture.levels()[0])
    if not max(-levels.min(), levels.max()) <= MAX_HEIGHT:
        raise AssetError(f"{picture.name}: some heights are not numbers, or are beyond {MAX_HEIGHT:g}")
    shrink = min((MAX_SAMPLES - 1) / max(max(levels.shape) - 1, 1), 1)
    size = [max(round((side - 1) * shrink / BLOCK), 1) * BLOCK + 1 for side in levels.shape[::-1]]
    return np.asarray(Image.fromarray(levels).resize(size, Image.Resampling.BILINEAR))


def _sides(heights: Array, cell: float, bottom: float) -> Mesh:
    """Walls from the edge of a grid down to `bottom`."""
    j, i = np.indices(heights.shape)
    grid = np.stack([i * cell, heights, -j * cell], axis=-1)
    rim = np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])
    following, down = np.roll(rim, -1, axis=0), np.array([1, 0, 1])
    corners = np.stack([rim, rim * down + (0, bottom, 0), following * down + (0, bottom, 0), following], axis=1)
    shades = np.tile([[1.0], [0.6], [0.6], [1.0]], (len(rim), 3))
    wall = Surface(corners.reshape(-1, 3), quad_triangles(len(rim)), colors=shades)
    return Mesh([replace(wall, material=Material(color=(150, 116, 86)))])
