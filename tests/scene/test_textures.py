import numpy as np
import pytest
from PIL import Image
from scene.staging import draw_with_spy, indexed, mean_color, models, panel, patches, plain, rgb, stage

from glide import TextureFormat
from glide.scene import Hud, Model, Picture, Renderer, Sky, Textures
from glide.scene.rendering.allocation import Allocation
from glide.scene.rendering.textures import TextureLibrary

PAD = Textures(fit="pad")


def texture_of(image, settings=None, **options):
    return TextureLibrary(settings or Textures()).color(Picture.of(image), **options)


def test_point_sampled_texels_get_smooth_light():
    checks = indexed([[1, 2], [2, 1]], [(0, 0, 0), (255, 255, 255), (255, 0, 255)])
    light = np.array([[0.2], [0.2], [1], [1]]).repeat(3, axis=1)
    frame, _ = draw_with_spy(stage(models=models(panel(image=checks, colors=light), point=True)))
    row = np.array([mean_color(frame, x, 160) for x in range(192, 448, 4)])
    assert row[:, 0] == pytest.approx(np.linspace(52, 254, 64), abs=4)
    assert row[:32, 1] == pytest.approx(row[:32, 0], abs=4)
    assert not row[32:, 1].any()


@pytest.mark.parametrize(
    ("image", "settings", "size", "scale"),
    [
        ((100, 20), PAD, (128, 32), (200, 40)),
        ((256, 8), PAD, (256, 32), (256, 8)),
        ((250, 100), Textures("pad", 4, 2), (64, 64), (248, 200)),
        ((1000, 3), PAD, (256, 32), (250, 3)),
        ((100, 20), Textures(), (128, 32), (256, 64)),
        ((3, 5000), Textures(), (32, 256), (32, 256)),
        ((1, 1), Textures(), (1, 1), (256, 256)),
    ],
)
def test_an_image_gets_sides_that_the_card_takes(image, settings, size, scale):
    allocation = Allocation.of(image, settings)
    assert allocation.size == size
    assert allocation.scale == pytest.approx(scale)


def test_padding_keeps_every_stride_th_texel_and_fills_with_index_zero():
    indices = np.random.default_rng(0).integers(1, 256, (3, 200))
    (texels,) = texture_of(indexed(indices, np.zeros((256, 3))), Textures("pad", stride_256=4)).texture.texels
    assert texels.shape == (8, 64)
    assert (texels[:3, :50] == indices[:, ::4]).all()
    assert np.count_nonzero(texels) == 150


def test_resampling_averages_by_area():
    assert Allocation.of((3, 1), Textures()).filled(np.uint8([[0, 90, 240]])).tolist() == [[0, 60, 140, 240]]


def test_an_image_s_kind_decides_its_texture_format():
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 4), np.uint8)
    assert texture_of(patches(0)[0]).texture.format == TextureFormat.P_8
    opaque = texture_of(noise).texture
    assert opaque.format == TextureFormat.RGB_565
    assert np.abs(opaque.decode()[..., :3].astype(int) - noise[..., :3]).max() <= 4

    cut_out = texture_of(noise, keyed=True).texture
    assert ((cut_out.texels[0] == 0) == (noise[..., 3] < 128)).all()
    assert not (cut_out.palette[np.unique(cut_out.texels[0])[1:]] == cut_out.palette[0]).all(axis=1).any()


def test_an_indexed_image_whose_holes_are_not_entry_zero_is_still_cut_out():
    image = indexed([[0, 1]], [(255, 0, 0), (255, 0, 0)])
    image.info["transparency"] = 1
    frame, _ = draw_with_spy(stage(models=models(panel(image=image, alpha_mode="mask"), point=True)))
    assert [mean_color(frame, x, 240)[0] for x in (250, 390)] == pytest.approx([255, 0], abs=2)


def test_the_world_palette_has_six_bits_and_leaves_the_sky_and_the_hud_alone():
    own, world = plain((1, 2, 255)), indexed([[0]], [(9, 9, 9), (255, 130, 3)])
    _, spy = draw_with_spy(stage(palette=world, sky=Sky(own), models=models(panel(image=own)), hud=[Hud(own)]))
    sky, model, hud = (draw["bind"][0].palette[:2].tolist() for draw in spy.draws())
    assert model == [[0, 0, 0], [252, 128, 0]]
    assert sky == hud == [[1, 2, 3], [1, 2, 255]]


def test_filtering_and_lighting_give_the_worked_example():
    def field_sum(image, light, uv):
        mesh = panel(image=image)
        mesh.surfaces[0].uvs[0] = np.tile(uv, (4, 1))
        scene = stage(models=models(mesh))
        scene.lighting.ambient = (light,) * 3
        return (draw_with_spy(scene)[0].color[240:244, 320:324] >> 5 & 63).sum()

    def of_level(level):
        return field_sum(plain((level,) * 3), 255, (0, 0))

    rows = indexed([[0, 1], [2, 3]], np.repeat([0, 255, 100, 40], 3))
    assert of_level(111) < field_sum(rows, 255, (0.505, 0.38)) == of_level(112) < of_level(113)
    assert of_level(148) < field_sum(plain((200,) * 3), 190, (0, 0)) == of_level(149) < of_level(150)


def test_the_key_is_compared_after_filtering_which_leaves_a_fringe():
    image = indexed([[0, 0, 1, 1]], [(255, 0, 0), (0, 0, 255)])
    frame, _ = draw_with_spy(stage(models=models(panel(image=image), keyed=True)))
    assert frame.aux[240, 256] == 0xFFFF
    assert mean_color(frame, 320, 240) == pytest.approx((128, 0, 128), abs=20)
    assert mean_color(draw_with_spy(stage(models=models(panel(image=image))))[0], 256, 240) == pytest.approx(
        (255, 0, 0), abs=2
    )


def test_more_textures_than_the_card_holds_are_downloaded_as_they_are_needed():
    colors = np.random.default_rng(0).integers(0, 256, (48, 3))
    places = [(64 * (n % 8), 64 * (n // 8)) for n in range(48)]
    images = [Image.new("RGB", (256, 256), tuple(color)) for color in colors]
    panels = [Model(panel(x, y, 64, image=image)) for (x, y), image in zip(places, images, strict=True)]
    renderer = Renderer(stage(models=panels))
    with renderer.open_card() as card:
        for _ in range(2):
            (frame,) = renderer.frames(card)
            assert np.array([mean_color(frame, x + 32, y + 32) for x, y in places]) == pytest.approx(colors, abs=6)


def test_the_hud_is_drawn_last_a_texel_to_a_pixel():
    pixels = np.random.default_rng(0).integers(0, 2, (20, 300, 4), np.uint8) * 255
    frame, _ = draw_with_spy(
        stage(models=models(panel(0, 0, 640, color=(0, 0, 0))), hud=[Hud(pixels, (-10, 7), scale=2)])
    )
    expected = (pixels[..., :3] * (pixels[..., 3:] > 0)).repeat(2, axis=0).repeat(2, axis=1)
    assert (rgb(frame)[7:47, 30:630].round() == expected).all()
