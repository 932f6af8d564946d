"""A model's node named Terrain is drawn as the terrain that it was exported from."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scene.staging import NO_FOG, indexed, mean_color, patches, rgb

from glide import AssetError, GlideWarning
from glide.scene import Camera, Finish, Fog, Lighting, Model, Renderer, Scene, Terrain, Waves, render

ROOT = Path(__file__).parents[3]
SIDE = 8
PALETTE = indexed([[0]], [(0, 0, 0)])
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
HALVES = [0, 2, 1, 2, 0, 3]
HILLS = 40 * np.random.default_rng(0).integers(0, 6, (SIDE + 1, SIDE + 1))


def export(file, heights=HILLS, turns=0, mirrored=False, halves=HALVES, repeats=1, animated=False):
    """As the exporter has it: cells of 12.8 metres toward -X and -Z, and `heights` indexed [north, west]."""
    samples = (np.indices((SIDE, SIDE)).reshape(2, -1).T[:, None] + SQUARE[halves]).reshape(-1, 2)
    west, north = samples.T
    uvs = np.roll(SQUARE if mirrored else 1 - SQUARE[:, ::-1], turns, axis=0)[halves] * repeats
    texture = file.texture(patches(0)[0].convert("RGB"), wrapS=33648, wrapT=33648)
    material = {"name": "ground 5", "pbrMetallicRoughness": {"baseColorTexture": texture}}
    if animated:
        material["extras"] = {"rgpre_texture_animation": {"version": 1, "delay_ms": 71, "textures": [0, 0]}}
    positions = np.column_stack([-256 * west, heights[north, west], -256 * north]) / 20
    file.node(name="Terrain", mesh=file.mesh(material, POSITION=positions, TEXCOORD_0=np.tile(uvs, (SIDE**2, 1))))
    return file.save()


def scene(model, **settings):
    return Scene(**{"palette": PALETTE, "models": [model], "fog": Fog(table=NO_FOG)} | settings)


def test_the_ground_is_where_the_placed_model_has_it_and_others_stand_on_it(file):
    path = export(file)
    standing = Model(path, (100 - 3 * 256, 0, -2 * 256), on_ground=True, terrain=False)
    renderer = Renderer(scene(None, models=[standing, Model(path, (100, 7, 0))]))
    heights = [[renderer.height(100 - 256 * west, -256 * north) for west in range(1, SIDE)] for north in range(1, SIDE)]
    assert heights == pytest.approx(HILLS[1:-1, 1:-1] + 7, abs=0.01)
    assert renderer.world.instances[0].placement[1, 3] == pytest.approx(HILLS[2, 3] + 7, abs=0.01)


@pytest.mark.parametrize(("turns", "mirrored"), [(0, False), (1, False), (2, True), (3, True)])
def test_tiles_lie_as_the_model_s_textures_do(file, turns, mirrored):
    path = export(file, 0 * HILLS, turns, mirrored)
    above = {"camera": Camera((-384, 160, -383), (-384, 0, -384)), "lighting": Lighting((255,) * 3, (0,) * 3)}
    as_terrain, as_model = (rgb(render(scene(Model(path, terrain=wanted), **above))) for wanted in (True, False))
    assert as_model.std() > 50
    assert (np.abs(as_terrain - as_model).max(axis=2) < 20).mean() > 0.85


def test_a_scene_changes_the_terrain_s_materials(file):
    red = {"ground 5": Finish(texture=np.uint8([[(248, 0, 0)]]))}
    settings = {"camera": Camera((-999, 600, -900), (-999, 0, -999)), "lighting": Lighting((255,) * 3, (0,) * 3)}
    frame = render(scene(Model(export(file)), materials=red, **settings))
    assert mean_color(frame, 320, 240) == pytest.approx((248, 0, 0), abs=8)


@pytest.mark.parametrize(
    ("animated", "water", "moves"),
    [(True, None, True), (False, None, False), (False, ["* 5"], True), (True, [], False)],
)
def test_samples_move_between_level_cells_of_water(file, animated, water, moves):
    heights = 0 * HILLS
    heights[2, 2] = 40
    renderer = Renderer(scene(Model(export(file, heights, animated=animated), water=water, waves=Waves(10, 0, 0))))
    along = [renderer.height(-256 * west, -512, tick=0) for west in range(1, 6)]
    assert along == pytest.approx([0, 40, 0, -5 * moves, -5 * moves], abs=0.01)


@pytest.mark.parametrize(
    ("shape", "keys", "cause"),
    [
        ({"halves": [0, 3, 1, 1, 3, 2]}, {}, "not split from the south-east"),
        ({"halves": [0, 2, 1] * 2}, {}, "do not fill a rectangle"),
        ({"repeats": 3}, {}, "exactly once"),
        ({}, {"rotation": 30}, "not a grid"),
        ({}, {"actor": True}, "it moves"),
    ],
)
def test_what_is_no_terrain_stays_a_model_or_is_refused(file, shape, keys, cause):
    path = export(file, **shape)
    with pytest.warns(GlideWarning, match=f"cannot become a terrain: .*{cause}"):
        assert Renderer(scene(Model(path, **keys))).world.terrain is None
    with pytest.raises(AssetError, match=rf"models\[0\].terrain: .*{cause}"):
        Renderer(scene(Model(path, terrain=True, **keys)))


def test_water_that_can_have_no_effect_is_reported(file):
    path = export(file)
    with pytest.raises(AssetError, match=r"no material of the terrain matches 'sea'\. There are: \['ground 5'\]"):
        Renderer(scene(Model(path, water=["sea"])))
    with pytest.warns(GlideWarning, match=r"models\[0\]\.water and waves"):
        Renderer(scene(Model(path, water=["*"]), palette=None))


def test_a_scene_with_no_palette_or_with_its_own_terrain_keeps_the_model(file):
    model = Model(export(file))
    assert Renderer(scene(model, palette=None)).world.terrain is None
    assert len(Renderer(scene(model, terrain=Terrain(HILLS))).world.instances) == 1


def test_the_island_is_the_picture_in_the_docs_and_its_fire_burns(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/island/generate.py", tmp_path], check=True)
    first, second = (render(tmp_path / "island.toml", tick=tick) for tick in (0, 1))
    # Its textures come from floating-point noise, whose last bits vary between machines.
    with Image.open(ROOT / "docs/images/island.png") as kept:
        assert np.abs(np.asarray(first.image().reduce(8), int) - np.asarray(kept.convert("RGB").reduce(8))).mean() < 2
    changed = first.color != second.color
    assert changed[230:270, 300:325].mean() > 0.3
    assert not changed[:200, 200:450].any()
