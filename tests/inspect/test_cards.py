"""Inspecting traces of each card and mip rule."""

import json

import numpy as np
import pytest
from chip.port import PlainPort
from chip.script import run
from chip.suites import make_script, two_tmus, wild_states

from glide import replay
from glide.inspect import moment, pixel_history, stages, summarize, trim
from glide.inspect.stage_text import describe_stage
from glide.traces import open_trace
from hw import registers as reg
from hw.cards import CARDS, find_card
from hw.model import Model

RED = 0xF800
FBI, TMU0 = 3, 0  # As grSstConfigPipeline numbers them.


def write_register(chip, register, **fields):
    return ("grSstConfigPipeline", chip, register.offset // 4, register.encode(**fields))


def last_values(path, name, frame=1):
    return dict(pixel_history(path, 20, 20, frame).touches[-1].stages)[name]


@pytest.mark.parametrize("card", CARDS)
def test_every_tool_follows_the_traces_card(cli, logs, tmp_path, card):
    spec = find_card(card, "footprint")
    path = logs.write([logs.story[0], ("grSstWinOpen", 0, 7, 0, 0, 0, 2, 1), *logs.story[2:16], logs.swap], card=spec)
    _, frame = replay(path)
    assert f"\nCard {card}, mip rule footprint\n" in cli("info", path).stdout
    assert json.loads(cli("info", path, "--json").stdout).items() >= spec.to_stored().items()
    assert pixel_history(path, 20, 20, 1).touches[-1].color == frame.color[20, 20] != 0

    now = moment(path, 15)
    assert [texture.levels[0][0, 0].tolist() for texture in now.current[:1]] == [[255, 0, 0, 255]]
    assert (len(now.current), "chromaRange" in now.state) == (spec.tmus, not card.startswith("voodoo1"))

    trim(path, tmp_path / "cut.gtrace", range(1, 2))
    with open_trace(tmp_path / "cut.gtrace") as cut:
        assert cut.card == spec
    assert [one.hashes for one in replay(tmp_path / "cut.gtrace")] == [frame.hashes]


def test_options_override_the_traces_card_and_rule(cli, story):
    assert "Card voodoo1, mip rule dosbox" in cli("info", story).stdout
    assert "Card voodoo1, mip rule footprint" in cli("info", story, "--mip-rule", "footprint").stdout
    assert "Card voodoo3, mip rule dosbox" in cli("info", story, "--card", "voodoo3").stdout


def test_a_pixel_far_out_on_a_large_screen_with_three_buffers(logs):
    far = ("grDrawTriangle", *({"x": x, "y": y, "r": 255} for x, y in [(1500, 1100), (1600, 1100), (1500, 1200)]))
    store = ("grLfbWriteRegion", 1, 1510, 1110, 0, 1, 1, 2, "HwA=")
    opening = [logs.story[0], ("grSstWinOpen", 0, 14, 0, 0, 0, 3, 0), logs.story[2]]
    path = logs.write([*opening, logs.swap, logs.swap, far, store, logs.swap], card=CARDS["voodoo3"])
    history = pixel_history(path, 1510, 1110, frame=2)
    assert [(touch.kind, touch.color) for touch in history.touches] == [("triangle", RED), ("LFB write", 0x001F)]
    overdraw = moment(path, 5).overdraw
    assert (overdraw.shape, overdraw.sum()) == ((1200, 1600), 100 * 99 // 2)


def test_pixels_of_large_screens_are_counted_past_the_counters_24_bits(logs):
    opening = [logs.story[0], ("grSstWinOpen", 0, 14, 0, 0, 0, 2, 0), logs.swap]
    path = logs.write([*opening, *[("grBufferClear", 0, 0, 0)] * 20, logs.swap], card=CARDS["voodoo3"])
    assert summarize(path).frames[1].pixels_written == 20 * 1600 * 1200


def later_story(logs, *changes):
    """The story's first two frames on a Voodoo2, with some calls before the textured triangle."""
    calls = [logs.story[0], ("grSstWinOpen", 0, 7, 0, 0, 0, 2, 1), *logs.story[2:15]]
    return logs.write(
        [*calls, *changes, logs.triangle(ooz=500, oow=1, sow0=97, tow0=128), logs.swap], card=CARDS["voodoo2"]
    )


def test_a_later_card_has_weights_of_eight_bits(cli, logs):
    # A texel is 128 units wide, and its centre is at 64.
    sample = last_values(path := later_story(logs), "tmu0 filter")
    assert (sample.weight_bits, sample.across, sample.down) == (8, 2 * (97 - 64), 128)
    assert f"x {66 * 128}/65536" in cli("pixel", path, 20, 20, "--frame", 1).stdout


def test_a_chroma_range_is_shown_with_its_limits(logs):
    everything = write_register(FBI, reg.CHROMA_RANGE, red=255, green=255, blue=255, enable=1)
    history = pixel_history(later_story(logs, ("grChromakeyMode", 1), everything), 20, 20, 1)
    assert history.touches[-1].rejected_by == "chroma range"
    assert "not matching the range rgb(0, 0, 0) to rgb(255, 255, 255)" in str(history)


def test_texels_that_texture_chroma_zeroes_are_marked(logs):
    only_red = [
        write_register(TMU0, reg.TEX_CHROMA_KEY, red=255),
        write_register(TMU0, reg.TEX_CHROMA_RANGE, red=255, enable=1),
    ]
    sample = last_values(path := later_story(logs, *only_red), "tmu0 filter")
    assert (sample.keyed, sample.texels[0][0]) == ([[True, False], [False, False]], [0, 0, 0, 0])
    assert str(pixel_history(path, 20, 20, 1)).count("zeroed by texture chroma") == 1


def test_dithered_fog_shows_its_entry_of_the_matrix(logs):
    path = later_story(logs, write_register(FBI, reg.FOG_MODE, enable=1, dither=1))
    assert [dict(pixel_history(path, x, 20, 1).touches[-1].stages)["fog"].dither for x in (20, 21)] == [0, 8]


def test_the_alpha_mask_is_shown_with_the_alpha(logs):
    masked = write_register(FBI, reg.FBZ_MODE, alpha_mask=1, write_color=1, draw_buffer=1)
    assert "alpha mask    REJECTED, needs alpha 0 % 2 == 1" in str(
        pixel_history(later_story(logs, ("grConstantColorValue", 0), masked), 20, 20, 1)
    )


def test_a_level_shows_what_the_mip_rule_gave_before_the_limits(logs):
    corners = [(10, 10, 0), (110, 10, 400), (10, 110, 0)]  # Four texels of level 0 for each pixel.
    ramp = ("grDrawTriangle", *({"x": x, "y": y, "oow": 1, "sow0": s} for x, y, s in corners))
    path = logs.write([*logs.story[:15], ramp, logs.swap], card=CARDS["voodoo1"])
    level = last_values(path, "tmu0 level")
    assert (level.lod_unbiased, level.lod_low, level.level) == (2 * 256, 7 * 256, 7)
    assert "the mip rule gives LOD 2.000" in str(pixel_history(path, 20, 20, 1))


def test_all_that_the_model_reports_has_a_field_and_a_text():
    card, reported = CARDS["voodoo3"], []

    def observe(name, pixels, values):
        if len(pixels):
            arrays = {key: np.asarray(value) for key, value in values.items() if key != "address"}
            reported.append((name, {key: (one[0] if one.ndim else one).tolist() for key, one in arrays.items()}))

    for suite, seed in (two_tmus, 0), (wild_states, 0), (wild_states, 1), (wild_states, 2):
        run(PlainPort(Model(card=card, observer=observe)), make_script(suite, seed, card).steps)
    seen = set()
    for stage, (_, values) in zip(
        stages.typed_stages(reported, card), stages.merged_reports(reported, card), strict=True
    ):
        assert stage.values == values
        assert describe_stage(stage).split() != stage.name.split()
        seen.add(type(stage.values))
    assert seen >= {stages.TmuLevel, stages.TmuFilter, stages.ChromaRange, stages.Fog, stages.Blend, stages.Stipple}
