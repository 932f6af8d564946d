"""Fog, flats, the sky, the sun and the detail overlay."""

import numpy as np
import pytest
from scene.staging import (
    DARK,
    assert_patches_within,
    at_pixel,
    corner_colors,
    draw_with_spy,
    enlarged,
    indexed,
    mean_color,
    models,
    panel,
    patches,
    plain,
    stage,
)

from glide import AssetError
from glide import glide2 as gr
from glide.scene import Camera, Detail, Flat, Fog, Light, Lighting, Model, Overlay, Renderer, Sky, Sun, Terrain
from glide.scene.rendering.classic.sky import sky_corners
from glide.scene.rendering.fog import SKY_POINTS, density_at, scene_table, table_from

SKY_TABLE = table_from(SKY_POINTS)
MIDDLE = at_pixel(320, 240)


def same_pixels(frame, color):
    """Whether the middle of the screen is just as the card dithers a colour."""
    reference, _ = draw_with_spy(stage(fog=Fog(color)))
    return (frame.color[240:244, 320:324] == reference.color[240:244, 320:324]).all()


def red_at_dither_8(frame):
    return frame.color[240, 321] >> 11


def over_red_16(**settings):
    """The clear leaves a red of 16 where the dither value is 8, which reads back as 131."""
    scene = stage(fog=Fog((131, 0, 0), [(0, 0)]), **settings)
    assert red_at_dither_8(draw_with_spy(stage(fog=scene.fog))[0]) == 16
    return scene


def stored(red):
    return red_at_dither_8(draw_with_spy(stage(fog=Fog((red, 0, 0))))[0])


@pytest.mark.parametrize(
    ("depth", "density", "color", "sky_density"),
    [
        (256, 0, (100, 150, 50), 0),
        (1024, 14, (105, 152, 61), 64),
        (1500, 29, (111, 154, 73), 84),
        (3800, 237, (192, 187, 235), 125),
    ],
)
def test_fog_follows_its_table_by_depth(depth, density, color, sky_density):
    table = scene_table(Fog(), 3800)
    assert list(table[32:49]) == [0, 1, 3, 4, 6, 8, 10, 12, 14, 20, 26, 32, 38, 92, 146, 200, 255]
    assert density_at(table, np.array(depth)) == pytest.approx(density, abs=1.2)
    assert density_at(SKY_TABLE, np.array(depth)) == pytest.approx(sky_density, abs=1.2)

    frame, spy = draw_with_spy(
        stage(fog=Fog((200, 190, 250)), models=models(panel(depth=depth, image=plain((100, 150, 50)))))
    )
    assert same_pixels(frame, color)
    assert frame.color[120, 200] == frame.color[240, 320]  # Farther away, but no deeper.
    assert not [name for name, _ in spy.calls if "Lfb" in name or name in ("read", "write")]
    assert spy.draws()[0]["grGammaCorrectionValue"] == (1,)


def test_the_default_fog_follows_the_far_plane():
    table = scene_table(Fog(), 3800)
    assert scene_table(Fog(), 7600) == bytes(4) + table[:-4]
    assert scene_table(Fog(), 950) == table[8:] + b"\xff" * 8
    assert list(SKY_TABLE) == [0] * 32 + list(range(0, 241, 8)) + [255]


@pytest.mark.parametrize("points", [[(0, 9), (5, 0)], [(0, 0), (1, 64)], [(5, 0), (5, 9)]])
def test_a_fog_table_that_would_wrap_is_refused(points):
    with pytest.raises(AssetError, match=r"fog\.table"):
        Renderer(stage(fog=Fog(table=points)))


def test_flats_are_opaque_from_alpha_254_and_blend_in_scene_order():
    red, blue = plain((255, 0, 0), (30, 10)), plain((0, 0, 255), (30, 10))
    dim = Lighting((100, 100, 100), DARK)
    flats = [
        Flat(blue, at_pixel(320, 240, 100), alpha=253),
        Flat(red, at_pixel(320, 240, 200), alpha=100),
        Flat(blue, at_pixel(100, 100), scale=2, alpha=254, brightness=20),
    ]
    frame, spy = draw_with_spy(stage(lighting=dim, flats=flats))
    opaque, first, second = spy.draws()
    assert opaque["grAlphaBlendFunction"][:2] == (gr.GR_BLEND_ONE, gr.GR_BLEND_ZERO)
    assert first["grAlphaBlendFunction"][:2] == (gr.GR_BLEND_SRC_ALPHA, gr.GR_BLEND_ONE_MINUS_SRC_ALPHA)
    assert [draw["grConstantColorValue"][0] >> 24 for draw in (first, second)] == [253, 100]
    assert (corner_colors(opaque) == 120).all()
    assert (corner_colors(first) == 255).all()
    assert opaque["grTexFilterMode"] == (0, gr.GR_TEXTUREFILTER_POINT_SAMPLED, gr.GR_TEXTUREFILTER_POINT_SAMPLED)

    rows, columns = frame.color[:200].nonzero()
    assert (columns.min(), columns.max() + 1, rows.min(), rows.max() + 1) == (70, 130, 90, 110)
    assert mean_color(frame, 320, 240) == pytest.approx((0, 0, 253), abs=4)  # Its depth keeps out the red one behind.


def test_flats_blend_as_in_the_worked_example():
    frame, _ = draw_with_spy(over_red_16(flats=[Flat(plain((200, 0, 0)), MIDDLE, alpha=128)]))
    assert red_at_dither_8(frame) == stored(165)


def test_flats_face_the_camera_and_are_keyed_and_lit_as_models():
    image = indexed([[0, 1]], [(0, 255, 0), (255, 255, 255)])
    scene = stage(
        camera=Camera((300, 400, 0), (0, 0, 0), field_of_view=90),
        lighting=Lighting(DARK, (100, 0, 0), (-1, 0, 0)),
        lights=[Light((300, 400, 0), 4000, (0, 0, 200))],
        flats=[Flat(image, scale=25)],
    )
    frame, _ = draw_with_spy(scene)
    assert frame.aux[240, 312] == 0xFFFF
    assert mean_color(frame, 328, 240) == pytest.approx((60, 0, 50), abs=4)


@pytest.mark.parametrize("seed", range(6))
def test_flats_are_within_the_error_limits(seed):
    (front, over), (back, under) = patches(seed), patches(seed + 100)
    alpha = 20 + 45 * seed
    behind = models(panel(depth=400, image=back))
    frame, _ = draw_with_spy(stage(models=behind, flats=[Flat(front, MIDDLE, alpha=alpha)]))
    assert_patches_within(frame, under + (over - under) * alpha / 255, pixel=18, block=10)
    assert_patches_within(draw_with_spy(stage(flats=[Flat(front, MIDDLE)]))[0], over, pixel=12, block=4)


def test_the_sky_plane_has_its_own_fog_table_and_writes_no_depth():
    sky = Sky(plain((40, 90, 250)), speed=16, angle=512)
    corners, texels = sky_corners(sky, Camera((1000, 200, 0), (1000, 200, -1)).view((640, 480)), tick=300)
    assert corners[0] == pytest.approx((-65000, -1481.70, -64823.88), abs=0.005)
    assert texels[0] == pytest.approx((-2000 + 9, -2000 + 44))

    fog = Fog((200, 190, 250))
    frame, spy = draw_with_spy(stage(sky=sky, fog=fog, models=models(panel(side=8))))
    plane, model = spy.draws()
    assert (plane["grFogTable"], model["grFogTable"]) == ((SKY_TABLE,), (scene_table(fog, 3800),))
    assert (frame.aux[:100] == 0xFFFF).all()
    for y in (2, 50, 102, 202):
        depth = 3500 / ((240 - y) / 320 + np.tan(np.radians(4.21875)))
        share = density_at(SKY_TABLE, np.array(depth)) / 255
        assert mean_color(frame, 400, y) == pytest.approx((40 + 160 * share, 90 + 100 * share, 250), abs=4)


def test_the_sky_plane_shows_from_above_too():
    camera = Camera((0, 3600, 0), (0, 0, -10))
    frame, _ = draw_with_spy(stage(camera=camera, sky=Sky(plain((40, 90, 250)))))
    assert mean_color(frame, 320, 240) == pytest.approx((40, 90, 250), abs=4)


def test_the_sun_is_unfogged_and_hidden_by_terrain():
    ahead = Lighting(direction=(0, 0, 5))
    sun = Sun(np.full((256, 256), 255, np.uint8))
    frame, spy = draw_with_spy(stage(lighting=ahead, sun=sun, fog=Fog()))
    assert np.ptp(spy.draws()[0]["corners"]["x"]) == pytest.approx(2 * 5120 * 320 / 16000, abs=1 / 16)
    assert same_pixels(frame, (255, 255, 200))
    assert (frame.aux == 0xFFFF).all()

    ridge = Terrain(np.array([[900], [0]], np.float32), scale=1, tiles=[plain((0, 255, 0))])
    camera = Camera((1000, 100, 500), (1000, 100, 0))
    assert mean_color(draw_with_spy(stage(camera=camera, lighting=ahead, sun=sun, terrain=ridge))[0], 320, 240)[0] == 0

    frame, _ = draw_with_spy(over_red_16(lighting=ahead, sun=Sun(np.full((8, 8), 64, np.uint8), scale=500)))
    assert red_at_dither_8(frame) == stored(162)


@pytest.mark.parametrize("seed", range(6))
def test_the_sun_is_within_the_error_limits(seed):
    random = np.random.default_rng(seed)
    opacity, (color, behind) = random.integers(0, 256, (8, 8), np.uint8), random.integers(0, 256, (2, 3))
    scene = stage(lighting=Lighting(direction=(0, 0, 1)), sun=Sun(enlarged(opacity), color, 50), fog=Fog(behind))
    assert_patches_within(
        draw_with_spy(scene)[0], behind + (color - behind) * (opacity[..., None] / 255), pixel=18, block=10
    )


def detailed(texels, *placed, fade="none", tiling=1, **settings):
    overlay = Overlay(np.asarray(texels, np.uint8), tiling)
    return stage(detail=Detail(overlay, overlay, fade), models=list(placed), **settings)


@pytest.mark.parametrize(("texel", "red"), [((42, 34), 134), ((128, 128), 131), ((128, 255), 66)])
def test_detail_blends_as_in_the_worked_example(texel, red):
    frame, spy = draw_with_spy(detailed([[texel]], Model(panel(image=plain((131, 0, 0))), category="building")))
    assert red_at_dither_8(frame) == stored(red)
    base, overlay = spy.draws()
    assert overlay["grAlphaBlendFunction"][:2] == (gr.GR_BLEND_DST_COLOR, gr.GR_BLEND_ONE_MINUS_SRC_ALPHA)
    assert (overlay["grDepthBufferFunction"], overlay["grDepthMask"]) == ((gr.GR_CMP_EQUAL,), (False,))
    assert overlay["grFogMode"] == (gr.GR_FOG_DISABLE,)
    assert (overlay["corners"][["x", "y", "oow"]] == base["corners"][["x", "y", "oow"]]).all()


@pytest.mark.parametrize("seed", range(6))
def test_detail_blend_is_within_the_error_limits(seed):
    random = np.random.default_rng(seed)
    (image, colors), texels = patches(seed), random.integers(0, 256, (8, 8, 4 if seed % 2 else 2))
    light, metres = random.integers(60, 256, 3), 10 + 6 * seed
    wall = Model(panel(image=image), category="building", size=256)
    scene = detailed(
        enlarged(texels), wall, fade="distance", units_per_metre=320 / metres, lighting=Lighting(light, DARK)
    )
    frame, spy = draw_with_spy(scene)
    uploaded = spy.draws()[1]["bind"][0].decode()[16::32, 16::32] / 255
    factor = 1 + (50 - metres) / 40 * (uploaded[..., :3] * light / 255 - uploaded[..., 3:])
    assert_patches_within(frame, np.minimum(255, colors * light / 255 * factor), pixel=23, block=11)


def test_detail_fades_with_depth_and_fog_and_is_tiled_and_mipmapped():
    def draws(depth, **settings):
        wall = Model(panel(depth=depth, image=plain((9, 9, 9))), category="building", size=0.8 * depth)
        return draw_with_spy(
            detailed(np.zeros((8, 8, 2)), wall, fade="distance", tiling=4, units_per_metre=20, **settings)
        )[1].draws()

    base, overlay = draws(600)
    assert overlay["corners"]["a"] == pytest.approx(127.5)
    assert overlay["corners"]["sow0"] == pytest.approx(4 * base["corners"]["sow0"])
    assert (overlay["bind"][0].format.name, len(overlay["bind"][0].texels)) == ("ALPHA_INTENSITY_88", 4)
    assert draws(600, fog=Fog(table=[(0, 51)]))[1]["corners"]["a"] == pytest.approx(102)
    assert len(draws(1001)) == 1


def test_only_opaque_textured_buildings_and_interiors_get_detail():
    def overlays(scene):
        return [draw["grDepthBufferFunction"] == (gr.GR_CMP_EQUAL,) for draw in draw_with_spy(scene)[1].draws()]

    texel, wall = [[(0, 128)]], panel(image=plain((200, 200, 200)))
    for category, gets_it in (("building", True), ("environment", True), ("landscape", False), ("ordinary", False)):
        assert any(overlays(detailed(texel, Model(wall, category=category)))) == gets_it
    assert not any(overlays(detailed(texel, Model(panel(), category="building"))))
    assert not any(overlays(detailed(texel, Model(wall, category="building"), tiling=0)))
    assert not any(overlays(stage(models=models(wall, category="building"))))

    glass, *walls = (Model(wall, category="building", alpha=alpha) for alpha in (100, 255, 255))
    assert overlays(detailed(texel, glass, *walls)) == [False, True, False, True, False]

    renderer, reds = Renderer(detailed(texel, Model(wall, category="building"))), []
    for renderer.scene.building_detail in (True, False, True):
        reds.append(mean_color(draw_with_spy(renderer)[0], 320, 240)[0])
    assert reds == pytest.approx([100, 200, 100], abs=4)
