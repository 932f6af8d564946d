"""The kernels give the model's whole snapshot and every read, on seeded random states.

One seed reruns alone by its name, as `-k textured-7`. GLIDE_SEEDS=50 runs fifty times as many seeds of each suite, and
GLIDE_SEEDS=100-120 runs just those seeds.
"""

import os
from collections import Counter

import numpy as np
import pytest
from chip import script as scripts
from chip import shortcut_suites, states
from chip.suites import SUITES, card_for, make_script

from hw import CARDS, Chip
from hw import registers as reg
from hw.shortcuts import Shortcut


def seeds(usual):
    first, _, last = os.environ.get("GLIDE_SEEDS", "1").partition("-")
    return range(int(first), int(last) + 1) if last else range(usual * int(first))


def case(suite, seed):
    card = card_for(suite, seed)
    return pytest.param(suite, seed, card, id=f"{suite.__name__}-{seed}-{card.name}-{card.mip_rule}")


@pytest.mark.parametrize(
    ("suite", "seed", "card"), [case(suite, seed) for suite in SUITES for seed in seeds(SUITES[suite])]
)
def test_the_chip_equals_the_model(suite, seed, card):
    script = make_script(suite, seed, card)
    expected = scripts.on_model(script)
    for threads in 1, 2, 5:
        if scripts.difference(expected, scripts.on_chip(script, threads)):
            pytest.fail(scripts.explain(script, threads), pytrace=False)


@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("card", ["voodoo1", "voodoo3"])
def test_thread_count_never_changes_a_run_too_long_for_the_model(seed, card):
    script = scripts.Script(f"long-{seed}", CARDS[card])
    scenes = [
        make_script(suite, seed, script.card).steps
        for suite in SUITES
        if suite.__name__ not in ("snapshots", "bus_noise")
    ]
    for steps in script.choices(scenes, k=60):
        script.steps += [step for step in steps if not step[0].startswith("read")]
    expected = scripts.on_chip(script, threads=1)
    for threads in 2, 3, 8:
        assert scripts.difference(expected, scripts.on_chip(script, threads)) is None


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite.__name__)
def test_each_suite_draws_something(suite):
    def changed_pixels(seed):
        script = make_script(suite, seed)
        _, snapshot = scripts.on_chip(script, threads=1)
        return np.count_nonzero(snapshot.frame_memory != scripts.noisy_card(script.card).frame_memory)

    assert any(changed_pixels(seed) > 20 for seed in range(SUITES[suite]))


@pytest.mark.parametrize("seed", seeds(4))
def test_a_run_of_texture_rows_equals_its_single_writes(seed):
    script = scripts.Script(f"rows-{seed}", card_for(shortcut_suites.plain_textures, seed))
    for _ in range(40):
        level, tmu = script.randint(2, 7), script.randrange(2)
        states.game_tmu(script, tmu, reverse_bytes=script.chance(0.1))
        row_words = max(1, 256 >> level >> script.randint(1, 3))
        rows = [[script.word() for _ in range(row_words)] for _ in range(script.randint(1, 24))]
        first = script.choice([0, 0, 3 << 9, 250 << 9, 8])
        script.do("write_rows", reg.TEXTURE_SPACE + (tmu << 21 | level << 17 | first), rows)
    assert scripts.difference(scripts.on_model(script), scripts.on_chip(script, threads=1)) is None


SHORTCUT_SUITES = {
    shortcut_suites.plain_vertices: Shortcut.WHITE_VERTICES | Shortcut.OPAQUE_VERTICES | Shortcut.SIMPLE_BLEND,
    shortcut_suites.plain_textures: (
        Shortcut.CONSTANT_TEXTURE
        | Shortcut.CONSTANT_TEXTURE_ALPHA
        | Shortcut.GREY_TEXTURE
        | Shortcut.NO_CHROMA_TEST
        | Shortcut.NO_ALPHA_TEST
        | Shortcut.NO_BLEND
        | Shortcut.NEW_TEXTURE_COPY
    ),
    shortcut_suites.trilinear: (
        Shortcut.SHARED_COORDINATES | Shortcut.FUSED_TRILINEAR | Shortcut.ONE_TMU_TRILINEAR | Shortcut.ONE_LEVEL
    ),
    shortcut_suites.hidden_blends: Shortcut.HIDDEN_OPAQUE_PIXELS | Shortcut.HIDDEN_BLENDED_PIXELS,
    shortcut_suites.deep_walls: Shortcut.DEPTH_BY_ROWS,
    shortcut_suites.dense_mesh: Shortcut.SMALL_TRIANGLES,
    shortcut_suites.w_near_limits: Shortcut.SHORT_W,
}


@pytest.mark.parametrize("suite", SHORTCUT_SUITES, ids=lambda suite: suite.__name__)
def test_at_least_three_of_the_usual_seeds_reach_each_short_cut(suite):
    def reached(seed):
        script = make_script(suite, seed, card_for(suite, seed))
        with Chip(card=script.card, threads=2) as chip:
            scripts.run(scripts.NativePort(chip), script.steps)
            return chip.shortcuts

    counts = Counter(shortcut for seed in range(SUITES[suite]) for shortcut in reached(seed))
    assert [shortcut for shortcut in SHORTCUT_SUITES[suite] if counts[shortcut] < 3] == []


def test_every_short_cut_has_a_suite():
    assert {shortcut for shortcuts in SHORTCUT_SUITES.values() for shortcut in shortcuts} == set(Shortcut)


def test_a_failure_names_the_step_the_pixel_and_the_state(monkeypatch):
    class DropsRuns(scripts.NativePort):
        def write_words(self, address, words):
            pass

    monkeypatch.setattr(scripts, "NativePort", DropsRuns)
    script = scripts.Script("faulty")
    script.do("set_init_enable", 1)
    script.set(reg.FBI_INIT1, stride=10)
    script.set(reg.FBI_INIT2, buffer_pages=150)
    script.do("write_words", reg.LFB_SPACE + 2048 * 7 + 2 * 30, [0x12345678])
    script.set(reg.SWAPBUFFER_CMD)
    message = scripts.explain(script, threads=1)
    assert "after step 4 of 5, write_words" in message
    assert "first at buffer 0, x 30, row 7: expected 0x5678" in message
    assert "stride=10" in message
