"""Choices of the period: gamma, sky boxes, terrain overlays and roads, and texels that lie in the palette."""

import numpy as np
import pytest
from PIL import Image
from scene.staging import draw_with_spy, indexed, mean_color, models, panel, plain, rgb, stage

from glide import AssetError, TextureFormat
from glide.scene import (
    Baked,
    Camera,
    Fog,
    Renderer,
    Road,
    Scene,
    Sky,
    SkyBox,
    Terrain,
    TerrainOverlay,
    Textures,
    render,
)

RED, GREEN = (255, 0, 0), (0, 255, 0)
FACE_COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0), (0, 255, 255), (255, 0, 255)]
VIEWS = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, -1), (0, 0, 1)]
ABOVE = Camera((320, 320, -240), (320, 0, -240), field_of_view=90)
"""A unit of the ground is a pixel, and the pixel (x, y) shows the point (x, y - 480)."""


@pytest.mark.parametrize("look", ["classic", "baked"])
def test_gamma_changes_the_picture_and_not_the_buffer(look):
    plain_frame, bright = (render(stage(models=models(panel(color=(64, 64, 64))), gamma=g, look=look)) for g in (1, 2))
    assert (plain_frame.color == bright.color).all()
    assert bright.display[240, 320] == pytest.approx(255 * np.sqrt(plain_frame.display[240, 320] / 255), abs=3)


@pytest.mark.parametrize("baked", [None, Baked()])
def test_a_sky_box_has_its_faces_in_the_order_of_a_cube_and_no_fog(baked):
    renderer = Renderer(
        stage(skybox=SkyBox([plain(color) for color in FACE_COLORS]), fog=Fog((9, 9, 9), [(0, 255)]), baked=baked)
    )
    with renderer.open_card() as card:
        for sight, color in zip(VIEWS, FACE_COLORS, strict=True):
            renderer.draw(card, Camera((5e4, 0, 0), tuple(np.add(sight, (5e4, 0, 0)))))
            assert mean_color(card.swap(), 320, 240) == pytest.approx(color, abs=6)


def test_a_panorama_has_north_in_its_middle_and_east_to_the_right():
    across = np.tile(np.linspace(0, 255, 256).astype(np.uint8), (8, 1))

    def grey(sight, **keys):
        return mean_color(
            render(stage(skybox=SkyBox(panorama=across, **keys), camera=Camera((0, 0, 0), sight))), 320, 240
        )[1]

    assert [grey((-1, 0, 0)), grey((0, 0, -1)), grey((1, 0, 0))] == pytest.approx([64, 128, 191], abs=4)
    assert grey((-1, 0, 0), rotation=90) == pytest.approx(128, abs=4)


def test_a_scene_takes_one_sky():
    with pytest.raises(ValueError, match="one sky"):
        Scene(sky=Sky(plain(RED)), skybox=SkyBox(panorama=plain(RED)))


def ground(textures=None, **keys):
    terrain = Terrain(np.zeros((17, 17), np.uint8), cell_size=40, tiles=[plain(GREEN)], **keys)
    return stage(terrain=terrain, camera=ABOVE, textures=textures or Textures())


@pytest.mark.parametrize("card", ["voodoo1", "voodoo1-2mb"])
def test_an_overlay_is_blended_by_its_mask_times_its_own_alpha(card):
    mask = np.zeros((17, 17), np.uint8)
    mask[9:, 8:] = 255  # This is the south-east.
    half = np.full((8, 8, 4), (0, 0, 255, 128), np.uint8)
    frame = render(ground(overlays=[TerrainOverlay(plain(RED), mask), TerrainOverlay(half, mask[:, ::-1])]), card=card)
    for (x, y), color in {
        (500, 400): RED,
        (500, 60): GREEN,
        (500, 180): (140, 115, 0),
        (100, 400): (0, 127, 128),
    }.items():
        assert mean_color(frame, x, y) == pytest.approx(color, abs=8)


@pytest.mark.parametrize("mipmaps", [None, True])
def test_a_road_has_its_width_along_its_curve_and_ends_at_its_points(mipmaps):
    angles = np.radians(np.arange(0, 181, 15))
    arc = np.stack([320 + 200 * np.cos(angles), -120 - 200 * np.sin(angles)], axis=1)
    red = rgb(render(ground(Textures(mipmaps=mipmaps), roads=[Road(plain(RED), arc.tolist(), width=30)])))[..., 0]
    y, x = np.indices(red.shape)
    aside = np.abs(np.hypot(x - 320, y - 360) - 200)
    assert red[(aside < 8) & (y < 310)].min() > 200
    assert red[((aside > 19) & (y < 360)) | (y > 405)].max() == 0


def test_a_road_s_texture_runs_along_it_and_repeats():
    halves = np.zeros((64, 64, 3), np.uint8)
    halves[:, 32:, 0] = halves[32:, :, 2] = 255
    frame = render(ground(roads=[Road(halves, [(320, 0), (320, -640)], width=80)]))
    assert [mean_color(frame, x, 460)[0] > 128 for x in (300, 336)] == [False, True]
    assert [mean_color(frame, 300, y)[2] > 128 for y in (460, 420, 380, 340)] == [False, True, False, True]


@pytest.mark.parametrize(
    ("road", "message"),
    [
        (Road(plain(RED), [(-900, 0), (-900, -90)]), "no part of it lies on the terrain"),
        (Road(plain(RED), [(9, -9), (9, -9)]), "length must be above 0"),
        (Road(plain(RED), [(0, 0), (1e9, 0)]), "at most 200,000 cells"),
        (Road(plain(RED), [(0, 0), (600, 0)], width=1e6), "too many cells"),
    ],
)
def test_a_bad_road_is_named(road, message):
    with pytest.raises(AssetError, match=rf"terrain\.roads\[0\]: .*{message}"):
        Renderer(ground(roads=[road]))


COLORS = np.random.default_rng(0).integers(0, 256, (256, 3), np.uint8)


def palette_file(folder, kind):
    path = folder / f"palette.{kind}"
    if kind == "png":
        Image.fromarray(COLORS.reshape(16, 16, 3).repeat(16, 0).repeat(16, 1)).save(path)
    else:
        path.write_bytes(bytes(8 * (kind == "col")) + COLORS.tobytes())
    return path


@pytest.mark.parametrize("kind", ["png", "col", "pal"])
def test_true_colour_texels_that_lie_in_the_palette_are_drawn_as_its_entries(tmp_path, kind):
    entries = np.random.default_rng(1).integers(0, 256, (16, 16))
    entries[4:8, 4:8] = 0
    rgba = np.dstack([COLORS[entries], 255 * (entries > 0)]).astype(np.uint8)
    rgba[entries == 0] = 0
    frame = render(stage(models=models(panel(image=rgba, alpha_mode="mask")), palette=palette_file(tmp_path, kind)))
    same = stage(models=models(panel(image=indexed(entries, COLORS)), keyed=True), palette=indexed([[0]], COLORS))
    assert frame.hashes == render(same).hashes


def test_a_texture_with_a_colour_outside_the_palette_stays_true_colour(tmp_path):
    texels = COLORS.reshape(16, 16, 3).copy()
    texels[3, 3, 0] ^= 16
    _, spy = draw_with_spy(stage(models=models(panel(image=texels)), palette=palette_file(tmp_path, "col")))
    assert spy.draws()[0]["bind"][0].format is TextureFormat.RGB_565


def test_a_bad_palette_says_what_is_wanted(tmp_path):
    (tmp_path / "short.col").write_bytes(bytes(100))
    with pytest.raises(AssetError, match=r"short\.col has 100 bytes"):
        Renderer(stage(palette=tmp_path / "short.col"))
    with pytest.raises(AssetError, match="an indexed image, or a grid of 16x16 plain swatches"):
        Renderer(stage(palette=COLORS.reshape(8, 32, 3)))
