import numpy as np
import pytest
from scene.staging import QUAD, at_pixel, draw_with_spy, indexed, models, panel, rgb, stage

import glide
from glide.scene import Camera, Map, Material, Mesh, Picture, Renderer, Surface
from glide.scene.projection.view import RGB, ST0, Slot, View, clip_triangles

# With this tangent and this scale on Y, world points are (x, y, z) of §4.
SQUARE = View(np.zeros(3), np.diag([1, 0.75, 1]), tangent=1)
ONE = np.int32([[0, 1, 2]])


def plain_clip(corners, near=7, far=3800):
    """A plain implementation of docs/reference/scene.md §4."""
    planes = [lambda p: near, lambda p: far, lambda p: -p[0], lambda p: p[0], lambda p: -p[1], lambda p: p[1]]
    corners = list(corners.astype(float))
    for number, depth_on in enumerate(planes):
        distances = [(p[2] - depth_on(p)) * (-1 if number == 1 else 1) for p in corners]
        pairs, corners = list(zip(corners, distances, strict=True)), []
        for here, there in zip(pairs, pairs[1:] + pairs[:1], strict=True):
            corners += [here[0]] if here[1] >= 0 else []
            if here[1] * there[1] < 0:
                (inside, a), (outside, b) = (here, there) if here[1] > 0 else (there, here)
                corners.append((inside + a / (a - b) * (outside - inside)).astype(np.float32).astype(float))
                corners[-1][2] = depth_on(corners[-1])
    return np.array(corners)


def test_clipping_gives_the_worked_example():
    point = View(np.zeros(3), np.eye(3)).project(np.float32([[100, 50, 1000]] * 3), ONE, {})
    assert point.vertices[0, :2].tolist() == [360.625, 260.3125]

    corners = np.float32([(0, 0, 3), (10, 0, 19), (0, 10, 23)])
    carried = {RGB: np.float32([[0], [200], [100]]), ST0: np.float32([[0], [256], [128]])}
    vertices, triangles = SQUARE.project(corners, ONE, carried, two_sided=True)
    assert triangles.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert vertices[:, :2].tolist() == [[434.3125, 240], [488.4375, 240], [320, 344.375], [320, 308.5625]]
    assert vertices[:, 3].tolist() == [50, 200, 100, 20]
    assert vertices[:, 9] == pytest.approx([9.14286, 13.47368, 5.56522, 3.65714], abs=5e-6)
    assert vertices[:, 8].tolist() == (1 / np.float32([7, 19, 23, 7])).tolist()
    assert vertices[:, 7].tolist() == [255] * 4


@pytest.mark.parametrize(
    ("outside", "column", "limit"),
    [
        ((0, 5, 1), 8, 1 / 7),
        ((0, 5, 9000), 8, 1 / 3800),
        ((-500, 0, 100), 0, 0),
        ((500, 0, 100), 0, 640),
        ((0, -500, 100), 1, 0),
        ((0, 500, 100), 1, 480),
    ],
)
def test_clip_against_each_plane(outside, column, limit):
    vertices, _ = SQUARE.project(np.float32([(-9, -3, 100), (9, 3, 100), outside]), ONE, {}, two_sided=True)
    assert vertices[2:, column].tolist() == [np.float32(limit)] * 2


def test_clip_keeps_a_point_on_a_plane():
    assert (
        len(SQUARE.project(np.float32([(7, 7, 7), (0, 0, 3800), (-50, 0, 50)]), ONE, {}, two_sided=True).vertices) == 3
    )


def test_clip_equals_the_plain_rule_with_any_number_of_attributes():
    random = np.random.default_rng(0)
    sizes = set()
    for _ in range(400):
        corners = np.float32(random.normal(0, 2500, (3, 3 + random.integers(1, 24))))
        expected = plain_clip(corners)
        carried = {Slot(15): corners[:, 3:].copy()}
        vertices, triangles = SQUARE.project(corners[:, :3].copy(), ONE, carried, two_sided=True)
        sizes.add(len(vertices))
        assert len(triangles) == max(len(expected) - 2, 0)
        if len(triangles):
            w = 1 / np.float32(expected[:, 2:3])
            screen = np.float32((320, 240) + (320, 240) * expected[:, :2] * w) + np.float32(786432) - np.float32(786432)
            assert vertices[:, :2].tolist() == screen.tolist()
            assert vertices[:, 15:].tolist() == expected[:, 3:].tolist()
    assert sizes >= {0, 3, 4, 5, 6}


@pytest.mark.parametrize("seed", range(5))
def test_clip_leaves_no_cracks_and_draws_no_pixel_twice(seed):
    random = np.random.default_rng(seed)
    grid = np.moveaxis(np.indices((15, 15)) - 7, 0, -1) * 700 + random.uniform(-150, 150, (15, 15, 2))
    points = np.insert(grid.reshape(-1, 2), 2, 0, axis=1)
    wall = Surface(points, glide.grid_triangles(15, 15), material=Material(two_sided=True, alpha=128))
    camera = Camera((0, 0, 300), (*random.uniform(-80, 80, 2), 0))
    renderer = Renderer(stage(camera=camera, models=models(Mesh([wall]))))
    with renderer.open_card() as card:
        renderer.draw(card)
        assert (card.aux != 0xFFFF).all()
        assert card.grSstPerfStats().zFuncFail == 0


def test_back_faces_are_dropped_unless_the_material_has_two_sides():
    def shows(two_sided=False, **placement):
        return draw_with_spy(stage(models=models(panel(two_sided=two_sided), **placement)))[0].color.any()

    turned = {"rotation": 180, "position": (0, 0, -640)}
    assert [shows(), shows(**turned), shows(True, **turned), shows(scale=(-1, 1, 1))] == [True, False, True, True]


def test_colour_is_linear_on_the_screen_and_textures_have_perspective():
    corners = np.array([at_pixel(64, 40, 100), at_pixel(64, 440, 100), at_pixel(576, 440, 400), at_pixel(576, 40, 400)])
    across = np.array([[0], [0], [1], [1]])

    def row_of(**surface):
        frame, _ = draw_with_spy(stage(models=models(Mesh([Surface(corners, QUAD, **surface)]))))
        return rgb(frame)[240:244, 64:576, 0].reshape(4, -1, 4).mean(axis=(0, 2))

    on_screen = (np.arange(128) + 0.5) / 128
    assert row_of(colors=across.repeat(3, axis=1)) == pytest.approx(254 * on_screen, abs=4)
    ramp = Map(Picture.of(indexed([np.arange(256)], np.arange(256).repeat(3))), clamp=(True, True))
    textured = row_of(uvs={0: across.repeat(2, axis=1)}, material=Material(texture=ramp))
    assert textured == pytest.approx(255 * on_screen / (4 - 3 * on_screen), abs=4)


def test_cut_keeps_the_parts_on_the_inner_side_of_its_planes():
    pieces = clip_triangles(np.float32([[(0, 0, 10), (4, 0, 30), (0, 4, 10)]]), np.array([[1.0, -1, 0]]))
    assert pieces.tolist() == [[[0, 0, 10], [4, 0, 30], [2, 2, 20]]]


def test_the_kernel_refuses_an_index_out_of_range():
    for index in (-1, 3):
        with pytest.raises(ValueError, match="does not exist"):
            SQUARE.project(np.ones((3, 3), np.float32), np.int32([[0, 1, index]]), {})
