import dataclasses

import numpy as np
import pytest
from card.drawing import noise, rgb565, sample, shows
from PIL import Image

import glide
from glide import Texture, TextureFormat
from glide import glide2 as gr

FORMATS = [format for format in TextureFormat if "RSVD" not in format.name]
LIGHT, TINT = np.mgrid[0:1:64j, 0:1:64j][..., None]
GRADIENT = (LIGHT * ((250, 180, 120) + TINT * (-90, 40, 30))).astype(np.uint8)


def error(texture, image):
    return np.sqrt(np.mean((texture.decode()[..., :3] - image.astype(float)) ** 2))


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.name)
def test_the_card_draws_each_format_as_decode_says(card, format):
    assert shows(card, Texture(noise(16, 32, 4), format))


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.name)
def test_the_card_sees_the_alpha_that_decode_gives(card2, format):
    texture = Texture(noise(16, 16, 4), format)
    card2.shade(texture, bilinear=False)
    card2.grColorMask(True, True)
    sample(card2, texture)
    assert np.array_equal(card2.aux[:16, :16], texture.decode()[..., 3])


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (8, 1), (2, 16), (256, 32), (64, 128)])
@pytest.mark.parametrize("format", ["RGB_332", "RGB_565"])
def test_every_shape_is_drawn_whole(card, shape, format):
    assert shows(card, Texture(noise(*shape, 3), format, mipmaps=False))


@pytest.mark.parametrize("level", range(4))
def test_a_smaller_copy_is_drawn_from_its_own_level(card, level):
    levels = [noise(side, side, 3, seed=side) for side in (32, 16, 8, 4)]
    assert shows(card, Texture.from_levels(levels, "RGB_565"), level)


@pytest.mark.parametrize(("format", "worst"), [("RGB_565", 4), ("ARGB_1555", 4), ("ARGB_4444", 8), ("RGB_332", 42)])
def test_channels_are_rounded_to_the_nearest_that_the_format_has(format, worst):
    image = np.arange(256).reshape(16, 16, 1).repeat(3, axis=2)
    assert abs(Texture(image, format).decode()[..., :3] - image).max() == worst


def test_texels_have_the_documented_bits():
    pixel = [[(255, 0, 136, 17)]]
    words = [Texture(pixel, format).texels[0][0, 0] for format in ("RGB_565", "ARGB_4444", "ARGB_8332", "ALPHA_8")]
    assert words == [0xF810, 0x1F08, 0x11E2, 0x11]


@pytest.mark.parametrize(
    ("image", "format"),
    [
        (noise(4, 4), "INTENSITY_8"),
        (noise(4, 4, 2), "ALPHA_INTENSITY_88"),
        (noise(4, 4, 3), "RGB_565"),
        (noise(4, 4, 4) | np.uint8([0, 0, 0, 255]), "RGB_565"),
        (np.dstack([noise(4, 4, 3), 255 * np.eye(4, dtype=np.uint8)]), "ARGB_1555"),
        (noise(4, 4, 4), "ARGB_4444"),
        (Image.fromarray(noise(4, 4, 3)).quantize(), "P_8"),
    ],
)
def test_the_default_format_suits_the_picture(image, format):
    assert Texture(image).format.name == format


@pytest.mark.parametrize(
    ("size", "legal"), [((100, 20), (128, 16)), ((1000, 700), (256, 256)), ((256, 8), (256, 32)), ((3, 300), (32, 256))]
)
def test_a_picture_is_resized_to_a_shape_that_the_card_takes(size, legal):
    texture = Texture(Image.new("RGB", size, "red"))
    assert (texture.width, texture.height) == legal
    assert texture.texels[-1].tolist() == [[0xF800]]


def test_a_mip_map_is_the_mean_of_four():
    assert [level.tolist() for level in Texture([[0, 100], [40, 60]]).texels[1:]] == [[[50]]]


def test_what_lies_under_a_cut_out_does_not_tint_a_mip_map():
    assert Texture([[(200, 255), (10, 0)]]).decode(1).tolist() == [[[200, 200, 200, 128]]]


def test_a_picture_of_few_colours_keeps_them_and_its_mip_maps_get_their_own():
    texture = Texture(255 * np.eye(2, dtype=int), "P_8")
    assert texture.decode(0)[..., 0].tolist() == [[255, 0], [0, 255]]
    assert texture.decode(1)[..., 0].tolist() == [[128]]


@pytest.mark.parametrize("format", ["P_8", "YIQ_422"])
def test_a_fitted_table_is_far_better_than_fixed_bits(format):
    assert error(Texture(GRADIENT, format), GRADIENT) < 0.6 * error(Texture(GRADIENT, "RGB_332"), GRADIENT)


@pytest.mark.parametrize("format", ["P_8", "YIQ_422"])
def test_a_table_can_be_fitted_to_one_colour(format):
    image = np.full((4, 4, 3), (10, 200, 90))
    assert error(Texture(image, format), image) <= 1


def test_nearest_color_agrees_with_a_plain_search():
    pixels, palette = noise(5000, 3).astype(int), noise(100, 3, seed=1)
    assert np.array_equal(glide.nearest_color(pixels, palette), ((pixels[:, None] - palette) ** 2).sum(2).argmin(1))


def test_a_palette_can_be_chosen_for_each_draw(card):
    texture = Texture.from_texels([[[0, 1]]], "P_8", palette=[(255, 0, 0), (0, 255, 0)])
    other = [(0, 0, 255), (255, 255, 255)]
    card.shade(texture, bilinear=False)
    card.bind(texture, palette=other)
    assert np.array_equal(sample(card, texture), rgb565([other]))
    assert shows(card, texture)


def test_a_texture_can_be_downloaded_by_hand(card2):
    texture = Texture(noise(8, 16, 3), "YIQ_422")
    card2.shade(Texture([[0]]), bilinear=False)
    info = gr.GrTexInfo.of(texture)
    card2.grTexDownloadMipMap(gr.GR_TMU0, 4096, gr.GR_MIPMAPLEVELMASK_BOTH, info)
    card2.grTexDownloadTable(gr.GR_TMU0, gr.GR_TEXTABLE_NCC0, texture.ncc)
    card2.grTexSource(gr.GR_TMU0, 4096, gr.GR_MIPMAPLEVELMASK_BOTH, info)
    assert np.array_equal(sample(card2, texture), rgb565(texture.decode()))


def test_a_texture_does_not_follow_the_array_that_it_came_from():
    texels = np.zeros((2, 2), np.uint8)
    texture = Texture.from_texels([texels], "INTENSITY_8")
    texels += 1
    assert not texture.texels[0].any()


@pytest.mark.parametrize("name", ["a.png", "café au lait.BMP", "a.tga"])
def test_a_file_gives_the_same_texture_as_its_pixels(tmp_path, name):
    Image.fromarray(GRADIENT).save(tmp_path / name)
    assert np.array_equal(Texture(tmp_path / name).texels[0], Texture(GRADIENT).texels[0])


def test_a_16_bit_file_is_scaled_and_not_clipped(tmp_path):
    Image.fromarray(np.array([[0, 0x8080, 0xFFFF, 0x0101]], np.uint16)).save(tmp_path / "deep.png")
    assert Texture(tmp_path / "deep.png").texels[0].tolist() == [[0, 128, 255, 1]]


def test_an_indexed_file_keeps_its_colours_and_its_clear_entry(tmp_path):
    image = Image.fromarray(np.array([[0, 1]], np.uint8), "P")
    image.putpalette([1, 2, 3, 201, 202, 203])
    image.save(tmp_path / "sprite.png", transparency=0)
    assert Texture(tmp_path / "sprite.png").decode().tolist() == [[[1, 2, 3, 0], [201, 202, 203, 255]]]


@pytest.mark.parametrize(("format", "name"), [("RGB_565", "rgb565"), ("AP_88", "ap88"), ("YIQ_422", "yiq")])
def test_a_3df_file_keeps_its_levels_and_table(card, tmp_path, format, name):
    original = Texture(noise(4, 8, 4), format)
    table = np.frombuffer(original.table or b"", "<u4").astype(">u4")
    if original.ncc:
        table = np.concatenate([original.ncc.y, original.ncc.i, original.ncc.q], axis=None).astype(">i2")
    header = f"3df v1.1\n{name}\nlod range: 1 8\naspect ratio: 2 1\n".encode()
    path = tmp_path / "WALL.3DF"
    path.write_bytes(b"".join([header, table, *(level.byteswap() for level in original.texels)]))

    loaded = Texture(path)
    assert all(np.array_equal(loaded.decode(level), original.decode(level)) for level in range(4))
    assert np.array_equal(Texture(path, "P_8").decode()[..., :3], original.decode()[..., :3])
    info = (gr if card.api == 2 else glide.glide3).GrTexInfo.of(original)
    file = card.gu3dfLoad(path)
    assert (*file.header, file.data) == (8, 4, *dataclasses.astuple(info))
    assert card.gu3dfGetInfo(path) == file._replace(table=None, data=None)


@pytest.mark.parametrize(("keep", "cause"), [(None, "No such file"), (3, "not an image"), (100, "truncated")])
def test_a_bad_file_is_named_with_the_cause(tmp_path, keep, cause):
    path = tmp_path / "wall.png"
    if keep:
        Image.fromarray(noise(32, 32, 3)).save(path)
        path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(glide.AssetError, match=rf"wall\.png: .*{cause}"):
        Texture(path)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Texture(np.full((2, 2), 200.0)), "Texture: image holds floats .* pass integers"),
        (lambda: Texture([[np.nan]]), "Texture: image holds floats"),
        (lambda: Texture([[256]]), "Texture: image must be from 0 to 255"),
        (lambda: Texture(noise(2, 2, 5)), "Texture: image must have shape"),
        (lambda: Texture(noise(0, 2)), "Texture: image must have shape"),
        (lambda: Texture(None), "Texture: image must be an array"),
        (lambda: Texture([[0]], "RGB_888"), "Texture: format must be one of"),
        (lambda: Texture([[0]], "RGB_565", palette=[(0, 0, 0)]), "palette is of no use for RGB_565"),
        (lambda: Texture([[0]], palette=noise(257, 3)), "Texture: palette must be 1 to 256 rows"),
        (lambda: Texture.from_texels([[[0]]], "P_8"), "palette is needed for P_8"),
        (lambda: Texture.from_texels([[[300]]], "RGB_332"), r"texels\[0\] must be from 0 to 255"),
        (lambda: Texture.from_levels([], "RGB_565"), "levels must be a list of one or more"),
        (lambda: Texture.from_levels([noise(3, 4)], "RGB_565"), r"levels\[0\] is 4x3"),
        (lambda: Texture.from_levels([noise(4, 4), noise(1, 1)], "RGB_565"), r"levels\[1\] must have shape \(2, 2\)"),
        (lambda: Texture.from_levels([noise(1, 1)] * 2, "RGB_565"), "must end at the level of one texel"),
        (lambda: glide.GuNccTable([0] * 16, np.full((4, 3), 256), np.zeros((4, 3), int)), "i must be from -256 to 255"),
    ],
)
def test_a_wrong_argument_is_named(make, message):
    with pytest.raises(glide.UsageError, match=message):
        make()


@pytest.mark.parametrize("name", ["grey.png", "grey.pgm"])
def test_a_16_bit_grey_file_keeps_its_levels(tmp_path, name):
    Image.fromarray(np.full((4, 4), 0x4040, np.uint16)).save(tmp_path / name)
    assert glide.Texture(tmp_path / name).decode()[0, 0].tolist() == [0x40, 0x40, 0x40, 255]
