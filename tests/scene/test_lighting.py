from dataclasses import replace

import numpy as np
import pytest
from scene.staging import (
    assert_patches_within,
    draw_with_spy,
    floor_triangle,
    indexed,
    lit_colors,
    mean_color,
    models,
    panel,
    patches,
    plain,
    stage,
)

from glide.scene import Finish, Light, Lighting, Mesh, Model, Renderer
from glide.scene.geometry.approx_sqrt import approx_rsqrt, approx_sqrt, approx_unit

LIGHTING = Lighting((64, 64, 64), (128, 128, 100), (0, -0.8, -0.6))
BASE = 182.4, 182.4, 160
SOLID = 200, 100, 48


def lamp(kind="dynamic"):
    return Light((60, 80, 0), 512, (255, 128, -64), kind)


def example(mesh=None, lights=(), **placement):
    mesh = mesh or floor_triangle(image=plain((9, 9, 9)), brightness=16)
    return stage(lighting=LIGHTING, lights=list(lights), models=[Model(mesh, **placement)])


def test_corner_light_gives_the_worked_example():
    assert lit_colors(example())[0] == pytest.approx(BASE, abs=1e-4)
    half = floor_triangle((0, 0.5, 0), plain((9, 9, 9)), brightness=16)
    assert lit_colors(example(half))[0] == pytest.approx((131.2, 131.2, 120), abs=1e-4)
    assert lit_colors(example(scale=0.5))[0] == pytest.approx((131.2, 131.2, 120), abs=1e-4)
    assert lit_colors(example(size=150))[0] == pytest.approx(BASE, abs=1e-4)
    assert lit_colors(example(rotation=(90, 0, 0)))[0] == pytest.approx((156.8, 156.8, 140), abs=1e-4)
    assert lit_colors(example(rotation=(180, 0, 0)))[0] == pytest.approx((80, 80, 80))


def test_a_zero_direction_turns_the_directional_light_off():
    scene = example()
    scene.lighting = Lighting((64, 64, 64), direction=(0, 0, 0))
    assert lit_colors(scene)[0] == pytest.approx((80, 80, 80))


@pytest.mark.parametrize("seed", range(6))
def test_corner_light_is_within_the_error_limits(seed):
    image, colors = patches(seed)
    ambient, color = np.random.default_rng(seed).integers(0, 200, (2, 3))
    frame, _ = draw_with_spy(
        stage(lighting=Lighting(ambient, color, (0, -0.8, -0.6)), models=models(panel(image=image)))
    )
    assert_patches_within(frame, colors * (ambient + 0.6 * color).clip(0, 255) / 255, pixel=12, block=4)


def test_a_corner_takes_its_own_normal_or_else_its_face_s():
    def reds(shading="smooth", **normals):
        surface = replace(floor_triangle(None, plain((9, 9, 9)), brightness=16).surfaces[0], **normals)
        return lit_colors(example(Mesh([surface]), shading=shading))[:, 0]

    normals = np.array([(0, 0.5, 0), (0, 0, 1), (np.nan, 0, 0)])
    assert reds(normals=normals, normal_indices=[(1, -1, 0)]) == pytest.approx((156.8, 182.4, 131.2))
    assert reds(normals=normals) == pytest.approx((131.2, 156.8, 182.4))
    assert reds() == pytest.approx([182.4] * 3)
    assert reds("flat", normals=normals) == pytest.approx([182.4] * 3)


def test_a_local_light_gives_the_worked_example():
    colors = lit_colors(example(lights=[lamp()]))
    assert colors[0] - BASE == pytest.approx((20.298, 10.189, -5.094), abs=1e-3)
    assert colors[0] == pytest.approx((202.70, 192.59, 154.91), abs=0.006)
    assert colors[0, 0] > colors[1, 0] > colors[2, 0] > BASE[0]


@pytest.mark.parametrize("position", [(0, 0, 0), (0, -50, 0)])
def test_a_local_light_at_or_behind_a_corner_adds_nothing(position):
    assert lit_colors(example(lights=[Light(position, 512)]))[0] == pytest.approx(BASE)


def test_a_local_light_is_taken_into_the_model_s_space():
    moved = example(lights=[Light((1000, 80, -60), 512, (255, 128, -64))], position=(1000, 0, 0), rotation=90)
    assert lit_colors(moved) == pytest.approx(lit_colors(example(lights=[lamp()])), abs=1e-3)


@pytest.mark.parametrize(("distance", "admitted"), [(500, True), (501, False)])
def test_a_local_light_reaches_as_far_as_its_radius_and_the_model_s(distance, admitted):
    assert (lit_colors(example(lights=[Light((0, distance, 0), 400)]))[0, 0] > 182.5) == admitted


def test_a_solid_face_is_clamped_and_then_tinted():
    mesh = floor_triangle(color=SOLID, brightness=16)
    assert lit_colors(example(mesh, [lamp()]))[0] == pytest.approx((158.358, 75.230, 29.045), abs=1e-3)
    glaring = floor_triangle(color=SOLID, brightness=255)
    assert lit_colors(example(glaring))[0] == pytest.approx(np.multiply(SOLID, 255 / 256))

    palette = indexed([[0]], [(9, 9, 9), (255, 130, 3)])
    scene = stage(palette=palette, materials={"paint": Finish(palette_index=1)}, models=models(panel(name="paint")))
    frame, spy = draw_with_spy(scene)
    assert lit_colors(scene)[0] == pytest.approx(np.multiply((252, 128, 0), 255 / 256))
    assert mean_color(frame, 320, 240) == pytest.approx((251, 127.5, 0), abs=4)
    assert "bind" not in spy.draws()[0]


def test_only_models_that_stand_still_are_prelit():
    def first_corner(lights, prelight=True, beside_a_static_placement=True, **placement):
        scene = example(floor_triangle(color=SOLID, brightness=16), lights, **placement)
        scene.prelight = prelight
        scene.models += models(floor_triangle()) if beside_a_static_placement else []
        return lit_colors(scene)[0]

    static, kept, unbaked = (
        [lamp("static")],
        pytest.approx((158, 75, 29)),
        pytest.approx(np.multiply(BASE, SOLID) / 256),
    )
    assert first_corner(static) == kept
    assert first_corner([*static, lamp()]) == pytest.approx((178.298, 85.189, 23.906), abs=1e-3)
    assert first_corner(static, animated=True) == kept
    assert first_corner(static, actor=True, non_moving=True) == kept
    assert first_corner(static, actor=True) == unbaked
    assert first_corner(static, actor=True, non_moving=True, animated=True) == unbaked
    assert first_corner(static, actor=True, non_moving=True, beside_a_static_placement=False) == unbaked
    assert first_corner(static, prelight=False) == unbaked
    assert first_corner([]) == unbaked


def test_actors_and_dynamic_lights_move_between_frames():
    light = Light((0, 0, 9000), 500, (255, 0, 0))
    scene = stage(lighting=Lighting((64, 64, 64), (0, 0, 0)), lights=[light], models=models(panel(side=32), actor=True))
    renderer = Renderer(scene)
    assert mean_color(draw_with_spy(renderer)[0], 208, 128) == pytest.approx([50] * 3, abs=3)
    scene.models[0].position = 128, 0, 0
    frame, _ = draw_with_spy(renderer)
    assert not mean_color(frame, 208, 128).any()
    assert mean_color(frame, 336, 128) == pytest.approx([50] * 3, abs=3)
    light.position = 16, 112, -290
    assert mean_color(draw_with_spy(renderer)[0], 336, 128)[0] > 100


def test_approximate_roots_have_the_stated_values_and_errors():
    q = [1, 2, 3, 36, 0.3, 10000]
    assert approx_rsqrt(q).tolist() == [1, 0.70703125, 0.57421875, 0.166015625, 1.828125, 0.00994873046875]
    assert approx_sqrt(q).tolist() == [1, 1.4140625, 1.7265625, 6, 0.54296875, 99.5]
    assert approx_rsqrt([0, 1e-39]).tolist() == approx_sqrt([0, 1e-39]).tolist() == [0, 0]
    assert approx_unit(np.float32([0, 6, 0])).tolist() == [0, 0.99609375, 0]

    # The first and last number of every run that shares its top 16 bits.
    every = (np.arange(0x80, 0x7F80, dtype=np.uint32)[:, None] << 16 | np.uint32([0, 0xFFFF])).view(np.float32)
    true = np.sqrt(every.astype(np.float64))
    reciprocal, root = approx_rsqrt(every) * true - 1, approx_sqrt(every) / true - 1
    assert (reciprocal.min(), reciprocal.max()) == pytest.approx((-0.0072, 0.0039), abs=1e-4)
    assert (root.min(), root.max()) == pytest.approx((-0.0116, 0), abs=1e-4)
