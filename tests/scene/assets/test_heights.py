"""The same heights give the same land in every container."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from glide import AssetError, GlideWarning
from glide.scene import Renderer, Road, Scene, Terrain, budget, render
from glide.scene.assets.formats.heights import read_heights

ROWS, COLUMNS = np.indices((16, 16))
LAND = (1000 + 7 * ROWS + 3 * COLUMNS).astype(np.uint16)
GREY = np.dstack([LAND] * 3)


def tiff(samples, **options):
    return lambda path: tifffile.imwrite(path, samples, **options)


def raw(data):
    return lambda path: path.write_bytes(data)


CONTAINERS = {
    "grey.png": lambda path: Image.fromarray(LAND).save(path),
    "lzw.tif": lambda path: Image.fromarray(LAND).save(path, compression="tiff_lzw"),
    "signed.tif": tiff(LAND.astype("i2"), byteorder=">", compression="zlib"),
    "double.tif": tiff(LAND.astype("f8"), bigtiff=True, tile=(16, 16)),
    "colour.tif": tiff(GREY, photometric="rgb"),
    "planes.tif": tiff(np.stack([LAND] * 3), photometric="rgb", planarconfig="separate"),
    "turned.tif": tiff(np.rot90(LAND), extratags=[(274, 3, 1, 6)]),
    "colour.ppm": raw(b"P6 16 16 65535\n" + GREY.astype(">u2").tobytes()),
    "text.ppm": raw(f"P3 16 16 65535\n{' '.join(map(str, GREY.flat))}".encode()),
    "N46E007.HGT": raw(LAND.astype(">i2").tobytes()),
    "land.r16": raw(LAND.astype("<u2").tobytes()),
    "land.raw": raw(LAND.astype("<u2").tobytes()),
    "land.r32": raw(LAND.astype("<f4").tobytes()),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_keeps_every_bit(tmp_path, name):
    CONTAINERS[name](tmp_path / name)
    levels, white = read_heights(tmp_path / name)
    assert (levels.tolist(), white) == (LAND.tolist(), 65535)


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_cut_file_is_refused(tmp_path, name):
    CONTAINERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(AssetError, match=name):
        read_heights(path)


def test_a_raw_file_may_have_eight_bits_another_shape_or_the_other_byte_order(tmp_path):
    (path := tmp_path / "a.raw").write_bytes(bytes(range(9)))
    assert read_heights(path).levels.tolist() == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
    path.write_bytes(LAND[:3].astype(">u2").tobytes())
    assert np.array_equal(read_heights(path, width=16, byte_order="big").levels, LAND[:3])
    with pytest.raises(AssetError, match=r"96 bytes are not a square.*raw_width"):
        read_heights(path)


def test_an_image_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x112] = 3
    Image.fromarray(LAND[::-1, ::-1]).save(tmp_path / "a.png", exif=exif)
    assert np.array_equal(read_heights(tmp_path / "a.png").levels, LAND)


@pytest.mark.parametrize(("top", "white"), [(0.5, 1), (1.001, 1), (2, 65535)])
def test_floats_from_0_to_1_are_fractions_of_the_full_height(top, white):
    assert read_heights(np.array([[0, top]])).white == white


@pytest.mark.parametrize(
    ("dtype", "void", "tag", "no_data"),
    [
        ("i2", -32768, None, None),
        ("f4", np.nan, "nan", None),
        ("f4", -3.4e38, None, None),
        ("f4", -88.8, "-88.8", None),
        ("f8", -1.7e308, None, None),
        ("u2", 65535, "65535", None),
        ("u2", 0, None, 0),
    ],
)
def test_voids_are_filled_from_the_land_around_them(tmp_path, dtype, void, tag, no_data):
    holed = LAND.astype(dtype)
    holed[5:10, 6:9] = void
    tifffile.imwrite(tmp_path / "a.tif", holed, extratags=[(42113, "s", 0, tag)] if tag else [])
    with pytest.warns(GlideWarning, match="15 voids are filled"):
        levels = read_heights(tmp_path / "a.tif", no_data).levels
    assert np.abs(levels - LAND).max() < 10
    levels[5:10, 6:9] = LAND[5:10, 6:9]
    assert np.array_equal(levels, LAND)


def test_a_grid_of_voids_is_refused():
    with pytest.raises(AssetError, match="every sample is a void"):
        read_heights(np.full((3, 3), np.nan))


def ground(heightmap, **keys):
    """The heights at the north-west and the south-east sample."""
    renderer = Renderer(Scene(terrain=Terrain(heightmap, cell_size=1, **keys)))
    x, z = keys.get("position", (0, 0))
    return renderer.height(x, z - 15), renderer.height(x + 15, z)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"scale": 1}, (1000, 1150)),
        ({"scale": 1, "north": "bottom"}, (1105, 1045)),
        ({"scale": 1, "position": (-500, 70)}, (1000, 1150)),
        ({"scale": 2, "sea_level": 1100}, (2200, 2300)),
        ({"relief": 10, "sea_level": 1100}, (0, 10)),
    ],
)
def test_a_terrain_s_keys_turn_place_and_flood_it(keys, expected):
    assert ground(LAND, **keys) == pytest.approx(expected)


def test_a_terrain_s_keys_describe_a_raw_file(tmp_path):
    (tmp_path / "a.r16").write_bytes(np.hstack([LAND, 0 * LAND[:, :1]]).astype(">u2").tobytes())
    with pytest.warns(GlideWarning, match="16 voids"):
        assert ground(tmp_path / "a.r16", scale=1, raw_width=17, byte_order="big", no_data=0) == (1000, 1150)


def test_a_terrain_s_edge_may_lie_on_its_base():
    assert ground(np.pad(LAND[1:-1, 1:-1], 1), scale=1, base=0) == (0, 0)


def test_roads_count_as_work(monkeypatch):
    monkeypatch.setattr(budget, "FOR_LOADING", 10**6)
    road = Road(np.zeros((1, 1), np.uint8), [(0, 0), (3000, -3000)])
    Renderer(Scene(terrain=Terrain(LAND, roads=[road])))
    with pytest.raises(AssetError, match="the roads are too long"):
        Renderer(Scene(terrain=Terrain(LAND, roads=[road] * 8)))


def test_a_terrain_looks_the_same_wherever_it_lies():
    here, there = (
        render(Scene(terrain=Terrain(LAND, relief=900, base=-50, position=position))).display.astype(int)
        for position in [(0, 0), (-8192, 4096)]
    )
    assert here.std() > 20
    assert np.abs(here - there).mean() < 0.5


@pytest.mark.parametrize(("sea_level", "least", "most"), [(999, 0, 0), (1075, 0.2, 0.6), (2000, 0.95, 1)])
def test_what_lies_below_the_sea_level_is_blue(sea_level, least, most):
    shown = render(Scene(terrain=Terrain(LAND, relief=300, sea_level=sea_level))).display.astype(int)
    red, _, blue = shown[shown.any(axis=2)].T
    assert least <= (blue > red + 40).mean() <= most
