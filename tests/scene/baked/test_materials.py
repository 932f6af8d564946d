"""Baked materials: families, decals and macro, relief, highlights, cubes and cut-outs."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scene.baked import formula
from scene.baked.boards import (
    ERRORS,
    ONE_TMU,
    RAYS,
    assert_within,
    baked_stage,
    board,
    finish_of,
    look,
    middles,
    random_maps,
    solid,
    terms_of,
)
from scene.staging import QUAD, corner_colors, draw_with_spy, mean_color, rgb

import glide
from glide.scene import Baked, Camera, Dome, Finish, Material, Mesh, Model, Renderer, Surface, render

# Many of these tests give a family more maps than it has, to see that it leaves them out.
pytestmark = pytest.mark.filterwarnings("ignore:.*(no effect. materials|not drawn. the lightmap)")

D, L = np.full(3, 132 / 255), np.full(3, 198 / 255)
GREY, LIGHT, WHITE = solid(132, 132, 132), solid(198, 198, 198), solid(255, 255, 255)
EVERYTHING = ["lightmap", "decal", "macro", "normal", "mask", "cube"]


def middle(*meshes, **settings):
    return mean_color(render(baked_stage(*meshes or [board()], **settings), threads=1), 320, 240)


def calls_of(spy, name):
    return [arguments for called, arguments in spy.calls if called == name]


def hashes(*meshes, **keys):
    return render(baked_stage(*meshes or [board()], board=Finish(texture=GREY, lightmap=LIGHT, **keys))).hashes


def box(half, name="board"):
    """A room about the origin, with a flat normal for each wall."""
    walls = []
    for axis, sign in itertools.product(range(3), (1, -1)):
        corners = np.roll([(sign, -1, -1), (sign, -1, 1), (sign, 1, 1), (sign, 1, -1)], axis, axis=1)[::sign]
        walls.append(Surface(half * corners, QUAD, material=Material(name)))
    return Mesh(walls)


def ball(radius, centre, rings=24):
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 2 * rings + 1), np.linspace(0, np.pi, rings + 1))
    normals = np.stack([np.sin(v) * np.cos(u), np.cos(v), np.sin(v) * np.sin(u)], axis=-1).reshape(-1, 3).round(9)
    triangles = glide.grid_triangles(*u.shape)
    return Mesh([Surface(centre + radius * normals, triangles, normals, material=Material("board"))])


@pytest.mark.parametrize("row", ERRORS)
def test_errors_stay_within_their_limits(row):
    for seed in range(4):
        assert_within(ERRORS[row](seed), row)


@pytest.mark.parametrize("family", formula.MAPS)
def test_a_family_uses_only_its_own_maps(family):
    """Each family is given every map, and must ignore those that it lacks."""
    maps = random_maps(np.random.default_rng(len(family)), EVERYTHING)
    if family == "glass":
        maps["lightmap"][:] = maps["lightmap"][0, 0]
    frame = render(baked_stage(board(), board=finish_of(family, maps, tint=(1, 2, 0.5))))
    maps["diffuse"] = np.dstack([maps["diffuse"], np.full((32, 32), 255)])
    expected = formula.displayed(sum(terms_of(family, maps, tint=(1, 2, 0.5))), family)
    assert_within(middles(rgb(frame)) - expected, "every pass" if formula.MAPS[family] else "one pass")


@pytest.mark.parametrize(
    ("family", "light", "lin", "shown"),
    [
        ("base", 198, 0.150938, 198.94),
        ("tree", 198, 0.055494, 129.19),
        ("tree", 0, 0.001841, 24.36),
        ("proxy", 198, 0.120581, 181.93),
        ("emissive", 198, 0.267958, 239.99),
    ],
)
def test_families_give_the_worked_examples(family, light, lin, shown):
    exact = formula.lin(family, D, np.full(3, light / 255))
    assert exact == pytest.approx(lin, abs=5e-7)
    assert formula.displayed(exact) == pytest.approx(shown, abs=0.005)
    finish = Finish(family=family, texture=GREY, lightmap=solid(light, light, light))
    assert middle(board=finish) == pytest.approx(shown, abs=4)


def test_the_card_gives_the_worked_example_bit_for_bit():
    scene = baked_stage(board(), board=Finish(texture=GREY, lightmap=LIGHT))
    frame, spy = draw_with_spy(scene)
    assert (corner_colors(spy.draws()[0]) == 246).all()
    red = frame.color[240:244, 320:324] >> 11
    assert set((red << 3 | red >> 2).ravel()) == {189, 198}
    assert (red << 3 | red >> 2).mean() == 196.875


def test_families_have_lightmaps_that_are_bilinear_clamped_and_without_mips():
    (surface,) = board(left=192, top=112).surfaces
    wide = Mesh([replace(surface, uvs={0: surface.uvs[0], 1: 3 * surface.uvs[0] - 1})])
    frame, spy = draw_with_spy(baked_stage(wide, board=Finish(texture=WHITE, lightmap=np.array([[40, 160]], np.uint8))))
    u = 3 * (np.arange(2, 256, 4) / 256) - 1
    light = np.interp(u, [0.25, 0.75], [40 / 255, 160 / 255])
    shown = rgb(frame)[240:244, 192:448, 1].reshape(4, 64, 4).mean(axis=(0, 2))
    assert shown == pytest.approx(formula.displayed(0.93429 * light**2), abs=12)
    assert {tmu: len(texture.texels) for texture, tmu in calls_of(spy, "bind")} == {0: 1, 1: 4}


@pytest.mark.parametrize(("exposure", "multiplier"), [(0.3, 1), (1, 3), (5, 0.5), (0.5, 8)])
def test_families_follow_the_exposure_and_the_multiplier(exposure, multiplier):
    settings = Baked(exposure=exposure, multiplier=multiplier)
    for family in ("base", "tree", "emissive"):
        expected = formula.displayed(formula.lin(family, D, L, m=multiplier), exposure=exposure)
        finish = Finish(family=family, texture=GREY, lightmap=LIGHT)
        assert middle(baked=settings, board=finish) == pytest.approx(expected, abs=7)


def test_families_are_tinted_by_the_material_and_its_vertices():
    mesh = board(colors=np.tile((1, 0.5, 1), (4, 1)))
    expected = formula.displayed(formula.lin("base", D * (1, 0.5, 0.4), L))
    assert middle(mesh, board=Finish(texture=GREY, color=(255, 255, 102), lightmap=LIGHT)) == pytest.approx(
        expected, abs=5
    )


def test_the_macro_overlay_covers_the_decal():
    half = np.full(3, 0.5)
    assert formula.lin("base", D, L, macro=half) == pytest.approx(0.075469, abs=5e-7)
    assert formula.displayed(formula.lin("base", D, L, macro=half)) == pytest.approx(148.63, abs=0.005)
    assert formula.lin("decal", D, L, decal=np.array([1, 1, 1, 0.5])) == pytest.approx(0.357114, abs=5e-7)
    assert formula.displayed(0.357114) == pytest.approx(252.77, abs=0.005)
    assert formula.displayed(formula.lin("base", (D + 1) / 2, L)) == pytest.approx(249.65, abs=0.005)

    keys = {"texture": GREY, "lightmap": LIGHT}
    macro = {"macro": solid(128, 128, 128), "macro_scale": 1, "macro_opacity": 1}
    assert middle(board=Finish(**keys, **macro)) == pytest.approx(148.63, abs=5)
    assert middle(board=Finish(**keys, decal=solid(255, 255, 255, 128))) == pytest.approx(249.65, abs=5)
    # The overlay covers the decal too.
    expected = formula.displayed(formula.lin("decal", D, L, decal=np.array([0.4, 0.8, 0, 1]), macro=half))
    assert middle(board=Finish(**keys, **macro, decal=solid(102, 204, 0, 255))) == pytest.approx(expected, abs=6)


def test_a_map_with_a_missing_input_is_left_out():
    plain = hashes()
    assert hashes(macro=GREY, macro_scale=1, macro_opacity=1) != plain
    assert hashes(macro=GREY, macro_scale=1) == hashes(macro=GREY, macro_opacity=1) == plain
    assert hashes(macro_scale=1, macro_opacity=1) == plain
    assert hashes(decal=WHITE) != plain
    assert hashes(decal=WHITE, decal_uv=3) == hashes(family="decal") == plain


@pytest.mark.parametrize(("family", "bright"), [("decal", [0, 1, 1, 1]), ("tiled_decal", [0, 1, 0, 1])])
def test_the_family_clamps_or_wraps_the_decal(family, bright):
    decal = np.repeat([[(0, 0, 0, 0), (255, 255, 255, 255)]], 8, axis=1).astype(np.uint8)
    frame = render(baked_stage(board(decal_repeats=2), board=Finish(family=family, texture=GREY // 2, decal=decal)))
    assert [mean_color(frame, 222 + 64 * n, 240)[0] > 250 for n in range(4)] == bright


def test_the_macro_overlay_repeats_by_its_own_scale():
    stripes = np.repeat([[0, 255]], 8, axis=1).astype(np.uint8)
    frame = render(baked_stage(board(), board=Finish(texture=GREY, macro=stripes, macro_scale=4, macro_opacity=0.5)))
    expected = formula.displayed(0.93429 * D[0] ** 2 * np.array([0.25, 0.75] * 4))
    assert [mean_color(frame, 206 + 32 * n, 240)[1] for n in range(8)] == pytest.approx(expected, abs=5)


def test_relief_gives_the_worked_examples():
    n = np.array([0.2, 0, np.sqrt(0.96)])
    assert formula.kd(n) == pytest.approx(1.19331, abs=5e-6)
    assert formula.kd(n, (-1, 1)) == pytest.approx(0.63752, abs=5e-6)
    assert formula.kd(np.array([0, 0, 1])) == pytest.approx(0.93429, abs=5e-6)


@pytest.mark.parametrize("signs", list(itertools.product((1, -1), repeat=2)))
@pytest.mark.parametrize("family", ["base", "default", "reflective", "simple_reflective"])
def test_relief_follows_the_signs_of_the_sun(family, signs):
    """The board's tangent is +X and its bitangent +Y, so the signs are the sun's."""
    maps = random_maps(np.random.default_rng(5), ["lightmap", "normal", "detail"])
    maps["normal"][..., 2] -= 40 * (maps["normal"][..., 0] != 128)  # This matters only where n is not made unit.
    maps["detail"][0, 0], maps["normal"][0, 0] = (140, 120, 0), (128, 128, 255)
    frame = render(baked_stage(board(), sun=(*signs, 0.2), board=finish_of(family, maps)))
    expected = formula.displayed(sum(terms_of(family, maps, signs=signs)))
    assert_within(middles(rgb(frame)) - expected, "two passes")


def test_relief_follows_the_placement_and_mirrored_coordinates():
    finish = Finish(texture=GREY, lightmap=LIGHT, normal_map=solid(153, 128, 252))
    toward, away = formula.displayed(D[0] ** 2 * L[0] ** 2 * np.array([1.19331, 0.63752]))
    scene = baked_stage(board(left=192, top=112), board=finish)
    scene.models[0].actor = True
    renderer = Renderer(scene)
    assert mean_color(draw_with_spy(renderer)[0], 320, 240) == pytest.approx(toward, abs=5)
    scene.models[0].rotation = 0, 0, 180
    assert mean_color(draw_with_spy(renderer)[0], 320, 240) == pytest.approx(away, abs=5)
    (surface,) = board().surfaces
    mirrored = Mesh([replace(surface, uvs={0: surface.uvs[0] * (-1, 1), 1: surface.uvs[1]})])
    assert middle(mirrored, board=finish) == pytest.approx(away, abs=5)


def test_relief_has_no_detail_without_a_normal_map_or_a_scale():
    tilted = solid(160, 160, 255)
    assert hashes(detail_map=tilted, detail_scale=1) == hashes()
    assert hashes(normal_map=tilted, detail_map=tilted) == hashes(normal_map=tilted)
    assert hashes(normal_map=tilted, detail_map=tilted, detail_scale=1) != hashes(normal_map=tilted)


def test_specular_terms_give_the_worked_examples():
    mask = np.array([1, 0, 1])
    assert formula.spec(mask, L[:1], np.array([0, 0, 1])) == pytest.approx([0.44146, 0.37840, 0.31533], abs=5e-6)
    assert formula.refl(mask, L[:1], 0.5) == pytest.approx(0.54153, abs=5e-6)


@pytest.mark.parametrize(("sharpness", "limit"), [(0, 7), (20, 9), (80, 20)])
def test_a_highlight_follows_the_formula(sharpness, limit):
    """The whole lobe, on a wall that fills the screen."""
    finish = Finish(color=(0, 0, 0), mask_color=(40, sharpness, 0))
    frame = render(baked_stage(box(320), board=finish))
    expected = formula.displayed(formula.spec(np.array([40, sharpness, 0]) / 255, 1, RAYS * (1, 1, -1)))
    errors = (rgb(frame) - expected).reshape(120, 4, 160, 4, 3).mean(axis=(1, 3))
    assert expected.max() > 200
    assert np.abs(errors).max() <= limit


def test_specular_is_not_drawn_at_a_mask_of_zero():
    frame, spy = draw_with_spy(
        baked_stage(board(), board=Finish(texture=GREY, lightmap=LIGHT, mask=solid(0, 200, 200)))
    )
    assert frame.hashes == hashes()
    assert len(calls_of(spy, "grLfbReadRegion")) == len(spy.draws()) == 1


def painted_cube():
    """Red tells the face, and green and blue run across and down it."""
    t, s = (np.indices((64, 64)) + 0.5) / 64
    return [np.rint(np.dstack([0 * s + 10 * face + 4, 60 * s + 4, 60 * t + 4])).astype(np.uint8) for face in range(6)]


def painted_sample(mirrored):
    face, s, t = formula.cube_place(mirrored * (1, 1, -1))
    return face, np.stack([10 * face + 4, 60 * s + 4, 60 * t + 4], axis=-1) / 255


@pytest.mark.parametrize("target", [(1, 0.8, 1), (-1, -0.8, -1)])
def test_a_mirror_shows_the_right_texel_of_each_cube_face(target):
    """From off the middle of a mirrored room, two opposite corners show every face."""
    eye = np.array([30.0, -20, 50])
    finish = Finish(color=(0, 0, 0), mask_color=(0, 0, 255), cube=painted_cube())
    frame = render(look(baked_stage(box(320), board=finish), tuple(eye), tuple(eye + target)))

    forward = formula.unit(np.array(target))
    right = formula.unit(np.cross(forward, (0, 1, 0)))
    rays = RAYS @ np.array([right, np.cross(right, forward), -forward])
    wall = ((320 * np.sign(rays) - eye) / rays).argmin(axis=-1)
    face, sample = painted_sample(rays * np.where(np.arange(3) == wall[..., None], -1, 1))
    errors = rgb(frame) - formula.displayed(formula.refl(np.array([0, 0, 1]), 1, sample))
    is_inside = np.ptp((face + 6 * wall).reshape(120, 4, 160, 4), axis=(1, 3)) == 0
    assert len(np.unique(face)) == 5
    # The reference has the faces as painted, so this includes their rounding to RGB565.
    assert np.abs(errors.reshape(120, 4, 160, 4, 3).mean(axis=(1, 3)))[is_inside].max() <= 14


def test_cube_has_six_faces_with_full_chains_and_a_bias():
    random = np.random.default_rng(0)
    faces = list(random.integers(256, size=(6, 16, 16), dtype=np.uint8))
    finish = Finish(mask_color=(0, 0, 255), cube=faces)
    _, spy = draw_with_spy(baked_stage(ball(100, (0, 0, -300)), board=finish))
    textures = [texture for texture, _ in calls_of(spy, "bind") if texture.width == 16]
    assert [len(texture.texels) for texture in textures] == [5] * 6
    for face, texture in zip(faces, textures, strict=True):
        halved = (face.reshape(8, 2, 8, 2).sum(axis=(1, 3)) + 2) // 4
        assert (texture.texels[1] == np.rint(255 * np.sqrt(halved / 255))).all()
    assert calls_of(spy, "grTexLodBiasValue")[-1][1] == pytest.approx(np.log2(480 / 640))


def test_cube_needs_all_its_faces():
    keys = {"family": "reflective", "mask_color": (0, 0, 255)}
    assert hashes(**keys, cube=[GREY]) == hashes(**keys, cube=[GREY] * 5) == hashes() != hashes(**keys, cube=[GREY] * 6)


def test_cube_has_its_share_of_light_in_shadow():
    finish = Finish(color=(0, 0, 0), lightmap=solid(0, 0, 0), mask_color=(0, 0, 255), cube=[GREY] * 6)
    assert middle(board=finish) == pytest.approx(formula.displayed(1.5 * D * 0.3), abs=6)


@pytest.mark.parametrize(("seed", "name"), [(0, "voodoo1"), (1, "voodoo1"), (2, ONE_TMU)])
def test_cube_cuts_leave_no_seams(seed, name):
    """No pixel of a closed room shows the backdrop, though each wall is cut at other points than its neighbours."""
    random = np.random.default_rng(seed)
    finish = Finish(texture=GREY, macro=WHITE, macro_scale=1, macro_opacity=1, mask_color=(0, 0, 9), cube=[GREY] * 6)
    scene = baked_stage(box(320), ball(60, (0, 0, 0), rings=4), board=finish)
    scene.models[0].rotation = tuple(random.uniform(0, 90, 3))
    renderer = Renderer(scene)
    with renderer.open_card(card=name) as card:
        for _ in range(8):
            eye = random.uniform(80, 160, 3) * random.choice([-1, 1], 3)
            renderer.draw(card, Camera(tuple(eye), tuple(random.normal(size=3) * 50), 100))
            frame = card.swap()
            assert (frame.aux != 0xFFFF).all()
            assert rgb(frame).min() > 200


def halves(left_alpha, right_alpha):
    return np.repeat([[(132, 132, 132, left_alpha), (132, 132, 132, right_alpha)]], 8, axis=1).astype(np.uint8)


@pytest.mark.parametrize("family", ["alpha_tested", "tree", "animated_tree", "reflective"])
@pytest.mark.parametrize("card", ["voodoo1", ONE_TMU])
def test_a_cutout_rejects_colour_and_depth_below_alpha_30(family, card):
    keys = {"macro": GREY, "macro_scale": 1, "macro_opacity": 1, "mask_color": (255, 0, 255), "cube": [WHITE] * 6}
    wall = {"wall": Finish(family="emissive", color=(0, 0, 100))}
    finish = Finish(family=family, texture=halves(29, 30), lightmap=LIGHT, **keys)
    frame = render(baked_stage(board(), board("wall", depth=400), board=finish, **wall), card=card)
    behind = render(baked_stage(board("wall", depth=400), **wall))
    hole, kept = np.s_[130:350, 210:300], np.s_[130:350, 340:430]
    assert (frame.color[hole] == behind.color[hole]).all()
    assert (frame.aux[hole] == behind.aux[hole]).all()
    assert (frame.color[kept] >> 11).all()
    assert (frame.aux[kept] < behind.aux[kept]).all()


def test_cutout_can_be_turned_off():
    assert middle(board=Finish(texture=halves(0, 0), lightmap=LIGHT)).max() == 0
    assert middle(board=Finish(texture=halves(0, 0), lightmap=LIGHT, cutout=False)) == pytest.approx(198.94, abs=4)


@pytest.mark.parametrize(
    ("keys", "is_seen"),
    [
        ({"family": "tree"}, True),
        ({"family": "animated_tree"}, True),
        ({"family": "alpha_tested"}, False),
        ({"family": "alpha_tested", "two_sided": True}, True),
    ],
)
def test_cutout_foliage_is_two_sided(keys, is_seen):
    scene = baked_stage(board(), board=Finish(texture=halves(30, 30), **keys))
    front = mean_color(render(scene), 320, 240)
    back = mean_color(render(look(scene, (0, 0, -640), (0, 0, 0))), 320, 240)
    assert front.min() > 100
    assert (back == front * is_seen).all()


def test_glass_goes_from_far_to_near_and_writes_no_depth():
    materials = {
        "near": Finish(family="glass", color=(120, 0, 0), alpha=200),
        "far": Finish(family="glass", color=(0, 0, 120), alpha=200),
    }
    near, far, farthest = board("near", depth=300), board("far", depth=320), board("near", depth=340)
    both = Mesh([*near.surfaces, *farthest.surfaces])
    frames = [render(baked_stage(*meshes, **materials)) for meshes in [(both, far), (far, farthest, near)]]
    assert frames[0].hashes == frames[1].hashes
    assert (frames[0].aux == 0xFFFF).all()
    weight, root = (200 / 255) ** 2, 120 / 255 * np.sqrt(200 / 255)
    roots = root * weight * np.array([1 + (1 - weight) ** 2, 0, 1 - weight])
    assert mean_color(frames[0], 320, 240) == pytest.approx(formula.displayed(roots**2), abs=9)


def test_glass_dims_the_highlights_and_the_sun_behind_it():
    pane = Finish(family="glass", color=(0, 0, 0), alpha=230)
    wall = Finish(color=(0, 0, 0), mask_color=(255, 0, 0))
    sun = Baked(sky=Dome(solid(0, 0, 0), solid(255, 255, 255, 255)))
    through = (1 - (230 / 255) ** 2) ** 2
    highlight = formula.spec(np.array([1, 0, 0]), 1, np.array([0, 0, 1]))
    shown = middle(board("pane"), board("wall", depth=400), pane=pane, wall=wall)
    assert shown == pytest.approx(formula.displayed(through * highlight), abs=9)
    assert middle(board("pane"), pane=pane, baked=sun) == pytest.approx(formula.displayed(through * 0.35), abs=9)


def test_a_floor_s_texels_stay_in_place_a_thousand_repeats_from_the_origin():
    checks = np.uint8(160 * (np.indices((64, 64)).sum(axis=0) // 2 % 2))
    corners = np.array([(-200, -60, -100), (200, -60, -100), (200, -60, -500), (-200, -60, -500)])

    def floor(shift):
        surface = Surface(corners, QUAD, uvs={0: corners[:, ::2] / 200 + shift}, material=Material("floor"))
        return rgb(render(baked_stage(Mesh([surface]), floor=Finish(family="base", texture=checks))))[380:430]

    assert floor(0).std() > 30
    assert np.abs(floor(1000) - floor(0)).mean() < 0.5


def test_a_scene_is_drawn_alike_on_any_number_of_threads_and_in_any_frame():
    maps = random_maps(np.random.default_rng(0), EVERYTHING)
    scene = baked_stage(board(), board=finish_of("reflective", maps))
    scene.models.append(Model(ball(50, (0, 0, -250))))
    renderer = Renderer(scene)
    with renderer.open_card(threads=3) as card:
        frames = [next(renderer.frames(card)).hashes for _ in range(3)]
    assert frames == [render(scene, threads=1).hashes] * 3
