"""A scene asks the card what it has."""

import numpy as np
import pytest
from scene.baked.boards import ONE_TMU, assert_within, baked_stage, board, colors, every_pass_errors, image, look, solid
from scene.staging import mean_color, models, panel, rgb, stage

import glide
from glide.card.screens import screen_sizes
from glide.errors import UsageError
from glide.scene import Finish, Renderer, load_scene, render
from hw.cards import CARDS, find_card

GREY, LIGHT = solid(132, 132, 132), solid(198, 160, 120)
STRIPES = np.repeat([[(40, 40, 40), (200, 200, 200)]], 8, axis=0).astype(np.uint8)


def test_a_classic_scene_is_the_same_with_one_tmu(folder):
    assert render(folder / "scene.toml", card=ONE_TMU).hashes == render(folder / "scene.toml").hashes


def test_one_renderer_serves_cards_with_one_tmu_and_with_two():
    scene = baked_stage(board(), board=Finish(texture=STRIPES, lightmap=LIGHT))
    renderer = Renderer(scene)
    for name in ("voodoo1", ONE_TMU, "voodoo1"):
        with renderer.open_card(card=name) as card:
            assert next(renderer.frames(card)).hashes == render(scene, card=name).hashes


@pytest.mark.parametrize(
    "keys",
    [
        {"color": (90, 160, 200), "lightmap": STRIPES},
        {"texture": STRIPES, "lightmap": LIGHT},
        {"color": (90, 160, 200), "mask_color": (60, 0, 130), "cube": [STRIPES] * 6},
    ],
)
def test_glass_is_drawn_with_one_tmu_if_one_of_two_textures_is_constant(keys):
    materials = {"pane": Finish(family="glass", alpha=180, **keys), "wall": Finish(family="emissive", color=(99, 9, 9))}
    scene = baked_stage(board("pane"), board("wall", depth=400), **materials)
    one, two = render(scene, card=ONE_TMU), render(scene)
    for x in (230, 410):
        assert mean_color(one, x, 240) == pytest.approx(mean_color(two, x, 240), abs=3)


@pytest.mark.parametrize("keys", [{"texture": STRIPES, "lightmap": STRIPES}, {"mask": STRIPES}])
def test_glass_that_needs_two_tmus_is_refused_by_name(keys):
    with pytest.raises(UsageError, match=r"material 'pane': .* takes two TMUs"):
        render(baked_stage(board("pane"), pane=Finish(family="glass", **keys)), card=ONE_TMU)


@pytest.mark.parametrize("name", ["voodoo2", "voodoo3"])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.filterwarnings("ignore:.*no effect. materials")
def test_paletted_maps_keep_their_colours_where_the_tmus_share_a_palette(name, seed):
    assert_within(every_pass_errors(seed, card=name), "one TMU, every pass")


def test_a_texture_on_tmu_1_gets_its_palette_back_after_a_pass_on_tmu_0():
    random = np.random.default_rng(0)
    first, second, light = (image(colors(random)) for _ in range(3))
    materials = {
        "lit": Finish(texture=first, lightmap=GREY),
        "plain": Finish(family="emissive", texture=second),
        "pane": Finish(family="glass", texture=second, alpha=200, lightmap=light),
    }
    meshes = board("lit", 0, 0), board("plain", 0, 240), board("lit", 300, 0), board("pane", 300, 260)
    one, shared = (rgb(render(baked_stage(*meshes, **materials), card=name)) for name in ("voodoo1", "voodoo2"))
    for top in (0, 260):  # The filters of the two cards differ slightly.
        assert np.abs(shared - one)[top : top + 200, 300:556].mean() < 2


@pytest.mark.parametrize("name", CARDS)
def test_a_scene_fills_each_card_s_largest_screen(name):
    width, height = max(screen_sizes(CARDS[name]), key=np.prod)
    wall = panel(-320, -400, 1280, name="wall")
    scene = stage(size=(width, height), models=models(wall), materials={"wall": Finish(family="emissive")})
    color = render(scene, card=name, threads=1).color
    assert color.shape == (height, width)
    assert (color == 0xFFFF).all()


@pytest.mark.parametrize(("name", "size"), [("voodoo1", (1024, 768)), (ONE_TMU, (800, 600))])
def test_a_size_that_the_card_lacks_or_cannot_hold_is_refused(name, size):
    with pytest.raises(UsageError, match="{}x{}".format(*size)):
        render(stage(size=size), card=name)


def test_the_mip_rule_reaches_the_card():
    floor = board(image=image(colors(np.random.default_rng(0))))
    scene = look(baked_stage(floor, board=Finish(family="base")), (0, -200, -290), (0, 0, -320))
    usual, footprint, dosbox = (render(scene, mip_rule=rule).hashes for rule in (None, "footprint", "dosbox"))
    assert usual == footprint != dosbox


def test_the_command_s_trace_names_the_card_and_the_mip_rule(cli, folder):
    trace = folder / "out.gtrace"
    assert cli("render", folder / "scene.toml", "-o", trace, "--card", ONE_TMU, "--mip-rule", "dosbox").exit_code == 0
    with glide.traces.open_trace(trace) as opened:
        assert opened.card == find_card(ONE_TMU, "dosbox")
    first, *_ = glide.replay(trace)
    assert first.hashes == render(load_scene(folder / "scene.toml"), card=ONE_TMU, mip_rule="dosbox").hashes
