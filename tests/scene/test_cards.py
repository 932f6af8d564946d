"""A scene asks the card what it has."""

import numpy as np
import pytest
from scene.baked.boards import ONE_TMU, baked_stage, board, solid
from scene.staging import mean_color

import glide
from glide.errors import UsageError
from glide.scene import Finish, Renderer, load_scene, render
from hw.cards import find_card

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


def test_the_command_s_trace_names_the_card_and_the_mip_rule(cli, folder):
    trace = folder / "out.gtrace"
    assert cli("render", folder / "scene.toml", "-o", trace, "--card", ONE_TMU, "--mip-rule", "dosbox").exit_code == 0
    with glide.traces.open_trace(trace) as opened:
        assert opened.card == find_card(ONE_TMU, "dosbox")
    first, *_ = glide.replay(trace)
    assert first.hashes == render(load_scene(folder / "scene.toml"), card=ONE_TMU, mip_rule="dosbox").hashes
