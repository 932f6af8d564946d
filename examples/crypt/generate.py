"""Writes the crypt: an interior in the look of 1998, with textures times lightmaps, fog, and glows that add.

python examples/crypt/generate.py crypt
glide render crypt/crypt.toml -o crypt.png
"""

import sys
from pathlib import Path

# The crypt uses the plaza's geometry and exporter, and the valley's pictures.
sys.path += [str(Path(__file__).parents[1] / name) for name in ("plaza", "valley")]

import numpy as np
from charts import Builder, Chart, pack, resampled, unit
from export import GltfMaterial, write_gltf
from noise import Field, mix, noise, ramp
from paint import courses
from PIL import Image

MATERIALS = {
    "wall": GltfMaterial(lightmap=256, texture="wall", metres=2),
    "floor": GltfMaterial(lightmap=256, texture="floor", metres=2.4),
    "pillar": GltfMaterial(lightmap=256, texture="pillar", metres=1.6),
    "water": GltfMaterial(lightmap=64, texture="water", metres=3),
    "iron": GltfMaterial(color=(0.02, 0.02, 0.02, 1)),
    "beam": GltfMaterial(texture="beam", two_sided=True),
}
PILLARS = [(x, z) for x in (-2.6, 2.6) for z in (5, 0.5, -4, -8.5)]
PILLAR_RADIUS = 0.42
TORCHES = [(x, 2.2, z) for x, z in ((-4.5, 2.6), (4.5, 2.6), (-4.5, -6), (4.5, -2), (2.0, 5), (-2.0, -4))]
MOON = (0.6, 4.7, -1.5)


def build() -> list[Chart]:
    """A hall with a vault, two rows of pillars, and a channel of water. Lengths are in metres."""
    hall = Builder()
    for side in (-1, 1):
        hall.face("wall", (5 * side, 3.4, 10 if side < 0 else -12), (0, 0, 22 * side), (0, -3.4, 0))
        hall.box("floor", (min(0.9 * side, 5 * side), -0.5, -12), (max(0.9 * side, 5 * side), 0, 10), sides="tlr")
    hall.face("wall", (-5, 5.5, -12), (10, 0, 0), (0, -6, 0))
    hall.face("wall", (5, 5.5, 10), (-10, 0, 0), (0, -6, 0))
    hall.face("water", (-0.9, -0.25, -12), (1.8, 0, 0), (0, 0, 22))
    angles, depths = np.meshgrid(np.linspace(0, np.pi, 13), np.linspace(-12, 10, 12))
    hall.grid("wall", np.dstack([5 * np.cos(angles), 3.4 + 1.9 * np.sin(angles), depths]))
    hall.box("pillar", (-1.5, -0.3, -1.9), (1.5, 0.12, -0.5))
    for x, z in PILLARS:
        with hall.at(x, 0, z):
            hall.lathe("pillar", [(PILLAR_RADIUS, 4.4), (PILLAR_RADIUS, 0.5)])
            hall.box("pillar", (-0.6, 0, -0.6), (0.6, 0.5, 0.6))
            hall.box("pillar", (-0.62, 4.2, -0.62), (0.62, 5.2, 0.62), sides="fblru")
    for x, y, z in TORCHES:
        with hall.at(x, y - 0.75, z):
            hall.lathe("iron", [(0.15, 0.5), (0.04, 0.3), (0.03, -0.2)], segments=6)
    hall.quad("beam", (0.3, 2.65, -1.3), (2.2, 0, 0), (-0.6, -5.2, 0.3))
    return hall.charts


def light_on(points: Field, normals: Field) -> Field:
    """The light of the torches and of the moon, with the pillars' soft shadows."""
    sources = [(torch, (2.4, 1.05, 0.28)) for torch in TORCHES] + [
        (MOON, (0.15, 0.3, 0.5)),
        ((0, 2.2, -10.5), (0.8, 2.6, 3.2)),
    ]
    light = np.full(points.shape, (0.012, 0.015, 0.026))
    for position, color in sources:
        way = position - points
        falling = (0.15 + 0.85 * (unit(way) * normals).sum(axis=-1).clip(0)) / (1 + (way**2).sum(axis=-1))
        for pillar in PILLARS:
            flat, toward = way[..., ::2], pillar - points[..., ::2]
            along = (flat * toward).sum(axis=-1) / ((flat**2).sum(axis=-1) + 1e-9)
            missing = np.linalg.norm(toward - along[..., None] * flat, axis=-1)
            falling *= np.where((along > 0) & (along < 1), 0.1 + 0.9 * ramp(missing, 0.3, 0.55), 1)
        light += falling[..., None] * color
    pool = ramp(np.hypot(points[..., 0], points[..., 2] + 1.2), 1.3, 0.7) * (points[..., 1] < 1)
    return light + (pool * normals[..., 1].clip(0))[..., None] * (0.45, 0.7, 1)


def flame(frame: int) -> Field:
    up, across = np.mgrid[1:0:64j, -1:1:32j]
    turbulence = np.roll(noise(64, 5, 16, 4), -8 * frame, axis=0)[:, :32]
    heat = (1 - np.hypot(1.25 * across + 0.25 * up * turbulence, np.where(up > 0.25, 1.3, 4) * (up - 0.25))).clip(0)
    return np.dstack([ramp(heat, 0, 0.3), ramp(heat, 0.1, 0.7), ramp(heat, 0.5, 1)]) * 255


def pictures() -> dict[str, Field]:
    radius = np.hypot(*np.mgrid[-1:1:64j, -1:1:64j])
    down, across = np.mgrid[0:1:64j, -1:1:64j]
    shaft = (
        ramp(np.abs(across), 0.45 + 0.55 * down, 0)
        * ramp(down, 1, 0.6)
        * (0.8 + 0.2 * np.sin(19 * across / (0.5 + down)))
    )
    return {
        "wall": courses(1, 16, 8, (170, 160, 146), (232, 222, 204), 0.55),
        "floor": courses(2, 32, 16, (150, 150, 148), (214, 208, 196), 0.5),
        "pillar": courses(3, 32, 16, (206, 198, 182), (244, 236, 220), 0.7),
        "water": mix((40, 120, 130), (150, 230, 226), ramp(noise(64, 4, 14, 4), -1.5, 2.5)),
        "beam": shaft[..., None] * (40, 60, 90),
        "glow": (1 - radius).clip(0)[..., None] ** 2.5 * (190, 110, 40),
    }


def image(picture: Field) -> Image.Image:
    return Image.fromarray(np.rint(picture.clip(0, 255)).astype(np.uint8))


def generate(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, picture in pictures().items():
        image(picture).save(folder / f"{name}.png")
    first, *others = (image(flame(frame)) for frame in range(8))
    first.save(folder / "flame.png", save_all=True, append_images=others, duration=70)

    charts = build()
    for name, settings in MATERIALS.items():
        if settings.lightmap:
            own = [chart for chart in charts if chart.material == name]
            pack(own, settings.lightmap)
            atlas = np.zeros((settings.lightmap, settings.lightmap, 3))
            for chart in own:
                (top, left), (rows, columns) = chart.corner, chart.shape
                points, normals = (resampled(grid, chart.shape) for grid in (chart.points, chart.normals))
                atlas[top : top + rows, left : left + columns] = light_on(points, unit(normals))
            image(255 * np.sqrt(np.tanh(atlas))).save(folder / f"{name}_light.png")
    write_gltf(folder / "crypt.gltf", charts, MATERIALS, lambda chart: chart.uvs)

    flats = "".join(
        f'    {{ image = "{name}.png", position = {place}, scale = {scale}, additive = true }},\n'
        for place in np.rint(np.multiply(TORCHES, 20)).astype(int).tolist()
        for name, scale in (("flame", 0.22), ("glow", 0.5))
    )
    scene = Path(__file__).with_name("crypt.toml").read_text()
    (folder / "crypt.toml").write_text(scene.replace("flats = []", f"flats = [\n{flats}]"))


if __name__ == "__main__":
    generate(Path(sys.argv[1] if len(sys.argv) > 1 else "crypt"))
