import numpy as np
import pytest
from scene.staging import assert_patches_within, corner_colors, draw_with_spy, patches, plain, rgb, stage

from glide.scene import Camera, Lighting, Renderer, Terrain, Waves
from glide.scene.geometry.approx_sqrt import approx_unit
from glide.scene.geometry.terrain import Blocks, TerrainGrid, cell_corners, split_hash
from glide.scene.rendering.classic.lighting import GlobalLight

EXAMPLE = [(0, 0, 0), (0, 64, 128), (0, 32, 256)]


def terrain(rows_from_the_south, **settings):
    return Terrain(np.array(rows_from_the_south, np.float32)[::-1], **{"scale": 1} | settings)


def hills(shape=(17, 25)):
    return np.random.default_rng(1).integers(0, 400, shape)


def all_blocks(grid):
    return Blocks(*np.indices(grid.block_shape).reshape(2, -1))


def samples_of(grid, per_block):
    samples = np.zeros((*grid.heights.shape, 3), np.float32)
    samples[all_blocks(grid).indices()] = per_block
    return samples


def triangles_of(grid, tick=None):
    blocks = all_blocks(grid)
    corners = cell_corners(grid.positions(blocks, tick)).reshape(-1, 4, 3)
    return np.take_along_axis(corners, grid.triangles(blocks).reshape(-1, 6, 1), axis=1).reshape(-1, 3, 3)


def from_above(settings, **scene):
    """The first block fills the default panel if its cells are 32 units."""
    return stage(terrain=settings, camera=Camera((128, 320, -128), (128, 0, -128), field_of_view=90), **scene)


def test_a_landblock_has_81_samples_and_128_triangles():
    grid = TerrainGrid(terrain(hills((9, 9))))
    assert grid.positions(all_blocks(grid)).shape == (1, 9, 9, 3)
    assert grid.positions(all_blocks(grid))[0, 2, 3].tolist() == [768, hills((9, 9))[2, 3], -512]
    _, spy = draw_with_spy(from_above(terrain(np.zeros((9, 9)), cell_size=32, tiles=[plain((9, 9, 9))])))
    (draw,) = spy.draws()
    assert len(draw["corners"]) == 128
    assert set(np.rint(draw["corners"]["sow0"] / draw["corners"]["oow"]).flat) == {1, 254}
    assert draw["grChromakeyMode"] == (0,)


def test_an_image_is_filled_out_to_whole_blocks_by_its_north_and_east_edges():
    grid = TerrainGrid(terrain(hills((3, 10))))
    assert grid.block_shape == (1, 2)
    assert (grid.heights[2:, 9:] == hills((3, 10))[2, 9]).all()
    assert TerrainGrid(terrain([[5]])).heights.tolist() == [[5] * 9] * 9


def test_heights_come_from_a_scale_or_a_table():
    pixels = np.array([[0, 2]], np.uint8)
    assert TerrainGrid(Terrain(pixels, scale=3, offset=-1)).heights[0, :2].tolist() == [-1, 5]
    assert TerrainGrid(Terrain(pixels, height_table=[7, 8, 50])).heights[0, :2].tolist() == [7, 50]


@pytest.mark.parametrize("turns", range(4))
def test_tiles_are_chosen_and_turned_by_the_map(turns):
    tile, colors = patches(0)
    layout = np.full((9, 9, 3), (1, turns, 0), np.uint8)
    frame, _ = draw_with_spy(from_above(terrain(np.zeros((9, 9)), tiles=[plain((9, 9, 9)), tile], map=layout)))
    assert_patches_within(frame, np.rot90(colors, turns), pixel=12, block=4)


@pytest.mark.parametrize("seed", range(3))
def test_terrain_is_within_the_error_limits(seed):
    texture, colors = patches(seed)
    lighting = Lighting((30, 60, 90), (200, 150, 100), (0.6, -0.8, 0))
    frame, _ = draw_with_spy(from_above(terrain(np.zeros((9, 9)), cell_size=32, texture=texture), lighting=lighting))
    assert_patches_within(frame, colors * (np.array([30, 60, 90]) + 0.797 * np.array([200, 150, 100])) / 255, 12, 4)


def test_a_large_texture_is_cut_into_pages_without_seams():
    y, x = np.indices((700, 1000)) + 0.5
    ramps = np.stack([x * 0.255, y * 255 / 700, 0 * x], axis=-1).astype(np.uint8)
    frame, spy = draw_with_spy(from_above(terrain(np.zeros((9, 9)), cell_size=32, texture=ramps)))
    assert len(spy.draws()) == 16
    row, column = np.indices((256, 256)) + 0.5
    assert np.abs(rgb(frame)[112:368, 192:448, :2] - np.stack([column, row], axis=-1) * 255 / 256).max() < 14


def test_the_hash_chooses_each_cell_s_diagonal():
    hashes = split_hash([0, 1, 0, 1, 1352], [0, 0, 1, 1, 1440])
    assert hashes.tolist() == [0xAE6470DB, 0x6C488D1E, 0x1A7F3662, 0xE52E12D8, 0xC15BD913]
    j, i = np.indices((8, 8))
    rising = TerrainGrid(terrain(hills(), split="hash")).rising(j, i)
    assert rising.sum() == 31
    assert rising[0].tolist() == [1, 0, 0, 1, 1, 0, 0, 1]
    moved = TerrainGrid(terrain(hills(), split="hash", first_block=(169, 180)))
    assert (moved.rising(j, i) == (split_hash(1352 + i, 1440 + j) >> 31)).all()

    sw, se, nw, ne = [0, 0], [1, 0], [0, -1], [1, -1]
    for split, expected in (("fixed", [[sw, se, nw], [se, ne, nw]]), ("hash", [[sw, se, ne], [sw, ne, nw]])):
        assert triangles_of(TerrainGrid(terrain(hills(), split=split, cell_size=1)))[:2, :, ::2].tolist() == expected


@pytest.mark.parametrize(
    ("split", "mode", "expected"),
    [
        ("fixed", "quantized", (-0.1809, -0.1145, 0.9733)),
        ("fixed", "exact", (-0.1816, -0.1149, 0.9766)),
        ("hash", "quantized", (-0.2219, -0.1491, 0.9615)),
        ("hash", "exact", (-0.2225, -0.1494, 0.9634)),
    ],
)
def test_terrain_normals_give_the_worked_example(split, mode, expected):
    grid = TerrainGrid(terrain(EXAMPLE, split=split, normals=mode))
    assert grid.normals(all_blocks(grid))[0, 1, 1] == pytest.approx(expected, abs=5.1e-5)


@pytest.mark.parametrize("split", ["fixed", "hash"])
def test_terrain_normals_rebuilt_from_the_mesh_have_the_same_bits(split):
    grid = TerrainGrid(terrain(hills(), split=split))
    triangles = triangles_of(grid)[..., [0, 2, 1]] * np.float32([1, -1, 1])
    cells = triangles[..., :2].min(axis=1)
    sums = np.zeros((17, 25, 3), np.float32)
    for a, b, c in triangles[np.lexsort(cells.T)]:
        for east, north, _ in (a, b, c):
            sums[int(north) // 256, int(east) // 256] += approx_unit(np.cross(b - a, c - a))
    assert (samples_of(grid, grid.normals(all_blocks(grid))) == approx_unit(sums)).all()


def test_terrain_normals_fall_back_to_straight_up():
    spike = np.zeros((9, 9))
    spike[4, 4] = 1e7
    grid = TerrainGrid(terrain(spike, cell_size=1, normals="exact"))
    assert grid.normals(all_blocks(grid))[0, 4, 4].tolist() == [0, 0, 1]


def test_flat_ground_is_lit_by_a_slightly_short_normal():
    grid = TerrainGrid(terrain(np.zeros((9, 9))))
    normal = grid.normals(all_blocks(grid))[0, 4, 4]
    assert normal.tolist() == [0, 0, 0.99609375]
    global_light = GlobalLight.of(Lighting((64,) * 3, (255,) * 3, ((1 - 0.499984324**2) ** 0.5, -0.499984324, 0)))
    assert global_light.on_terrain(normal) == pytest.approx([190.998] * 3, abs=5e-4)


def test_block_seams_keep_each_sum_inside_its_block():
    seamed, alone = TerrainGrid(terrain(hills(), block_seams=True)), TerrainGrid(terrain(hills()[:9, :9]))
    normals = seamed.normals(all_blocks(seamed))
    assert (normals[0] == alone.normals(all_blocks(alone))[0]).all()
    assert (normals[0, :, 8] != normals[1, :, 0]).any()


@pytest.mark.parametrize("split", ["fixed", "hash"])
def test_the_normal_mode_changes_the_light_and_not_the_geometry(split):
    grid = TerrainGrid(terrain(EXAMPLE, split=split, normals="central"))
    normals = grid.normals(all_blocks(grid))[0]
    assert normals[1, 1] == pytest.approx((-0.2421, -0.0605, 0.9684), abs=5.1e-5)
    assert normals[1, 0] == pytest.approx(np.array([-0.25, 0, 1]) / np.hypot(0.25, 1))

    frames = [
        draw_with_spy(from_above(terrain(hills() / 8, cell_size=32, split=split, normals=mode), lighting=Lighting()))[0]
        for mode in ("quantized", "exact", "central")
    ]
    assert len({frame.hashes["aux"] for frame in frames}) == 1
    assert len({frame.hashes["color"] for frame in frames}) == 3


@pytest.mark.parametrize(("split", "example"), [("fixed", 136), ("hash", 176)])
def test_the_height_query_equals_a_ray_cast(split, example):
    assert TerrainGrid(terrain([(64, 128), (32, 256)], split=split)).height(192, -128) == example

    grid = TerrainGrid(terrain(hills(), split=split))
    a, b, c = triangles_of(grid).astype(float).transpose(1, 0, 2)
    for x, z in np.random.default_rng(2).random((50, 2)) * (24 * 256, -16 * 256):
        ray = np.broadcast_to([0, -1, 0], a.shape)
        u, v, y = np.linalg.solve(np.stack([b - a, c - a, ray], axis=-1), ((x, 0, z) - a)[..., None])[..., 0].T
        assert grid.height(x, z) == pytest.approx(y[(u >= 0) & (v >= 0) & (u + v <= 1)][0])
    assert grid.height(24 * 256, -16 * 256) == hills()[-1, -1]
    assert [grid.height(-1, -1), grid.height(1, 1), grid.height(24 * 256 + 1, 0)] == [None] * 3


def test_culling_landblocks_drops_nothing_that_shows():
    grid = TerrainGrid(terrain(hills((65, 65)), cell_size=64))
    corners = triangles_of(grid).reshape(-1, 3)
    for position, target in np.random.default_rng(3).random((20, 2, 3)) * (4096, 900, -4096):
        view = Camera(position, target, far=1500).view((640, 480))
        seen = grid.blocks_in(view)
        numbers = np.arange(len(corners), dtype=np.int32).reshape(8, 8, -1)
        assert len(seen.rows) < 40
        everything, kept = (view.project(corners, n.reshape(-1, 3), {}) for n in (numbers, numbers[seen]))
        assert len(kept.triangles) == len(everything.triangles)


def lake(kinds, **settings):
    layout = np.zeros((*kinds.shape, 3), np.uint8)
    layout[..., 2] = kinds[::-1]
    return terrain(np.full(kinds.shape, 100), map=layout, tiles=[plain((99, 99, 99))], **settings)


def test_waves_move_and_relight_the_marked_samples():
    grid = TerrainGrid(lake(np.full((25, 25), 2), waves=Waves(8, 16, 32)))
    heights = [grid.height(256 * (12 + i), -256 * (12 + j), tick) for i, j, tick in ((0, 0, 0), (8, 0, 0), (3, 4, 10))]
    assert heights == pytest.approx([96, 112, 108.766], abs=5e-4)
    assert grid.height(256 * 12, -256 * 12) == 100
    assert not grid.moving[:, 0].any()
    assert not grid.moving[-1].any()

    kinds = np.ones((9, 9))
    kinds[4, 4] = 2
    renderer = Renderer(stage(terrain=lake(kinds, cell_size=32, waves=Waves(40)), lighting=Lighting()))
    landscape, blocks = renderer.world_renderer.objects.terrain, all_blocks(renderer.world.terrain)
    changed = (landscape.light(blocks, 0) != landscape.light(blocks, 20)).any(axis=-1)[0]
    west, north_west, north, east, south = (4, 3), (5, 3), (5, 4), (4, 5), (3, 4)
    assert set(zip(*changed.nonzero(), strict=True)) == {(4, 4), west, north_west, north, east, south}
    assert (renderer.world.terrain.normals(blocks, 0)[0, 3, 5] != renderer.world.terrain.normals(blocks)[0, 3, 5]).any()


@pytest.mark.parametrize(("land", "moves"), [((4, 3), False), ((5, 4), False), ((5, 3), False), ((3, 5), True)])
def test_water_lies_still_beside_land_to_the_west_or_north(land, moves):
    kinds = np.full((9, 9), 2)
    kinds[land] = 0
    assert TerrainGrid(lake(kinds)).moving[4, 4] == moves


def test_waves_are_drawn_unless_their_amplitude_is_zero():
    def lights(amplitude, tick):
        settings = lake(np.full((9, 9), 2), cell_size=16, waves=Waves(amplitude))
        return corner_colors(draw_with_spy(from_above(settings, lighting=Lighting()), tick)[1].draws()[0])

    assert not np.array_equal(lights(8, 0), lights(8, 9))
    assert np.array_equal(lights(0, 0), lights(0, 9))
