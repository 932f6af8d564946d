"""Writes the plaza: a scene file, a glTF model with baked lightmaps, and every picture.

python examples/plaza/generate.py plaza
glide render plaza/plaza.toml -o plaza.png
"""

import shutil
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "valley"))  # The plaza uses the valley's noise.py.

import lightmaps
import numpy as np
import pictures
import town
from charts import Chart, pack, unit
from export import GltfMaterial, write_gltf
from noise import Field
from PIL import Image

from glide.scene import Camera, Renderer, load_scene

SUN = unit(np.array([-0.44, 0.37, 0.82]))
MATERIALS = {
    "paving": GltfMaterial(lightmap=256, texture="paving", metres=3.2, normals="paving_normals"),
    "stone": GltfMaterial(lightmap=256, texture="stone", metres=1.7),
    "plaster": GltfMaterial(lightmap=256, texture="plaster", metres=2),
    "brick": GltfMaterial(lightmap=128, texture="brick", metres=2),
    "roof": GltfMaterial(lightmap=64, texture="roof", metres=2),
    "window": GltfMaterial(lightmap=128, texture="window"),
    "clock": GltfMaterial(lightmap=16, texture="clock", alpha_mode="MASK"),
    "painted": GltfMaterial(lightmap=128, color=(0.8, 0.8, 0.8, 1), two_sided=True),
    "leaves": GltfMaterial(lightmap=128, texture="leaves", alpha_mode="MASK", two_sided=True),
    "bush": GltfMaterial(lightmap=64, texture="bush", alpha_mode="MASK", two_sided=True),
    "water": GltfMaterial(color=(0.001, 0.014, 0.02, 1)),
    "mirror": GltfMaterial(color=(0.02, 0.012, 0.004, 1)),
    "glass": GltfMaterial(lightmap=32, color=(0.4, 0.8, 0.8, 0.6), alpha_mode="BLEND", two_sided=True),
    "lamp": GltfMaterial(color=(0.6, 0.36, 0.12, 1)),
}
CUBE_VIEWS = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, -1), (0, 0, 1)]  # A cube's Z is the world's -Z.


def save(folder: Path, name: str, picture: Field) -> None:
    Image.fromarray(np.rint(picture.clip(0, 255)).astype(np.uint8)).save(folder / f"{name}.png")


def decal_uvs(chart: Chart) -> Field:
    """The compass rose on the paving, and the sun on one house."""
    x, y, z = np.moveaxis(chart.points, -1, 0)
    if chart.material == "paving":
        return np.dstack([x, z + 7.9]) / 3.8 + 0.5
    return np.dstack([z - 3 + x - 11, 7.1 - y]) / 3.3 + 0.5


def bake(folder: Path, charts: list[Chart], textures: dict[str, Field]) -> None:
    for name, settings in MATERIALS.items():
        if settings.lightmap:
            pack([chart for chart in charts if chart.material == name], settings.lightmap)
    albedos = {
        name: np.mean((textures[settings.texture][..., :3] / 255) ** 2, axis=(0, 1))
        if settings.texture
        else settings.color[:3]
        for name, settings in MATERIALS.items()
    }
    atlases = {
        name: np.zeros((settings.lightmap, settings.lightmap, 3))
        for name, settings in MATERIALS.items()
        if settings.lightmap
    }
    for chart, light in zip(charts, lightmaps.bake(charts, albedos, SUN, textures["leaves"] / 255), strict=True):
        if chart.material in atlases:
            (top, left), (rows, columns) = chart.corner, chart.shape
            atlases[chart.material][top : top + rows, left : left + columns] = light
    for name, light in atlases.items():
        save(folder, f"{name}_light", 255 * np.sqrt(light))


def render_cube_maps(folder: Path) -> None:
    """Draw the reflections with the renderer itself. The pool's are seen from the camera's mirror image."""
    names = {cube: [f"{cube}_{face}" for face in range(6)] for cube in ("square", "pool")}
    for name in names["square"] + names["pool"]:
        save(folder, name, np.full((1, 1, 3), (30, 60, 110)))
    scene = load_scene(folder / "plaza.toml")
    scene.hud = []
    renderer = Renderer(scene)
    x, y, z = scene.camera.position
    places = {"square": np.multiply(town.BALL, 20), "pool": np.array([x, 40 * town.WATER_LEVEL - y, z])}
    with renderer.open_card() as card:
        for cube, side, near in (("square", 128, 7), ("pool", 256, 190)):
            for name, view in zip(names[cube], CUBE_VIEWS, strict=True):
                # This horizontal field gives 90 degrees from the top of the screen to the bottom.
                renderer.draw(card, Camera(tuple(places[cube]), tuple(places[cube] + view), 106.26, near))
                shown = card.swap().image().crop((80, 0, 560, 480)).resize((side, side), Image.Resampling.LANCZOS)
                # A cube holds linear light, so the tone curve is undone.
                light = 1 - np.sqrt(1 - (np.asarray(shown) / 255) ** 2)
                save(folder, name, 255 * light)


def generate(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    textures, charts = pictures.textures(), town.build().charts
    others = {
        "sky": pictures.panorama(SUN),
        "sun": pictures.sun_gradient(),
        "title": pictures.title(),
        "dial": pictures.dial(),
    }
    for name, picture in (textures | others).items():
        save(folder, name, picture)
    bake(folder, charts, textures)
    write_gltf(folder / "plaza.gltf", charts, MATERIALS, decal_uvs)
    shutil.copy(Path(__file__).with_name("plaza.toml"), folder)
    render_cube_maps(folder)


if __name__ == "__main__":
    generate(Path(sys.argv[1] if len(sys.argv) > 1 else "plaza"))
