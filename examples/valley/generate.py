"""Writes the valley: a scene file and all of its assets.

python examples/valley/generate.py valley
glide render valley/valley.toml -o valley.png
"""

import sys
import tomllib
from pathlib import Path

import buildings
import land
import motion
import numpy as np
import paint
from noise import Field
from PIL import Image

import glide

LEVELS_PER_UNIT = 16


def as_bytes(picture: Field) -> np.ndarray:
    return np.rint(picture.clip(0, 255)).astype(np.uint8)


def save_indexed(folder: Path, pictures: dict[str, Field]) -> None:
    """Save pictures with one palette of six-bit colours, whose entry 0 is for holes."""
    sample = np.concatenate([as_bytes(picture)[::3, ::3, :3].reshape(-1, 3) for picture in pictures.values()])
    colors = np.unique(glide.fit_palette(sample & 0xFC, 255) & 0xFC, axis=0)
    colors = colors[colors.any(axis=1)]
    for name, picture in pictures.items():
        indices = glide.nearest_color(as_bytes(picture[..., :3]), colors) + 1
        image = Image.fromarray(indices * (picture[..., 3] > 0) if picture.shape[2] == 4 else indices)
        image.putpalette(bytes(3) + colors.tobytes())
        image.save(folder / f"{name}.png")


def generate(folder: Path) -> None:
    (folder / "tiles").mkdir(parents=True, exist_ok=True)
    heights = land.heights()
    cover = land.covers(heights)
    tiles, layout = land.tiles(cover)
    Image.fromarray(np.rint(heights[::-1] * LEVELS_PER_UNIT).astype(np.uint16)).save(folder / "heights.png")
    Image.fromarray(layout).save(folder / "map.png")
    save_indexed(folder, paint.world_pictures() | {f"tiles/{n}": tile for n, tile in enumerate(tiles)})
    Image.fromarray(as_bytes(paint.clouds())).quantize().save(folder / "clouds.png")
    Image.fromarray(as_bytes(paint.sun())).save(folder / "sun.png")
    Image.fromarray(as_bytes(paint.grain())).save(folder / "grain.png")
    for name, picture in (("road", paint.road()), ("buttercups", paint.buttercups()), ("meadow", land.meadow())):
        Image.fromarray(as_bytes(picture)).save(folder / f"{name}.png")

    (folder / "materials.mtl").write_text(buildings.MATERIALS)
    for name, model in buildings.models().items():
        (folder / f"{name}.obj").write_text(str(model))
    for make in motion.sails, motion.gulls:
        (folder / f"{make.__name__}.gltf").write_text(str(make()))

    scene = Path(__file__).with_name("valley.toml").read_text()
    scene = scene.replace("tiles = []", f"tiles = {[f'tiles/{n}.png' for n in range(len(tiles))]}")
    plants = "".join(
        f'    {{ image = "{image}.png", position = [{x}, -2, {z}], scale = {scale}, '
        "on_ground = true, brightness = 90 },\n"
        for image, x, z, scale in land.plants(cover, np.array(tomllib.loads(scene)["terrain"]["roads"][0]["points"]))
    )
    (folder / "valley.toml").write_text(scene.replace("flats = [\n", f"flats = [\n{plants}"))


if __name__ == "__main__":
    generate(Path(sys.argv[1] if len(sys.argv) > 1 else "valley"))
