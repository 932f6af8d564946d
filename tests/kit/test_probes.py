"""Each probe tells its readings apart, and softglide shows the one that its references give."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from glide.api import constants as gr
from glide.api import stream
from glide.api.table import calls
from glide.driver import Driver, Event
from glide.kit.probes import PROBES, probes_for
from glide.kit.probes.canvas import SIDE
from glide.kit.probes.probe import Buffers
from glide.kit.verdicts import Outcome, judge_probe
from hw import Chip
from hw import registers as reg
from hw.cards import CARDS, find_card
from hw.model import Model, blend, commands, dither, lfb, lod, parameters, pixels, texture

BY_NAME = {probe.name: probe for probe in PROBES}
each_probe = pytest.mark.parametrize("probe", PROBES, ids=lambda probe: probe.name)


@each_probe
def test_no_frame_can_show_two_readings(probe):
    shape = np.shape(probe.measure(probe.draw_on(CARDS["voodoo2"])))
    readings = [np.broadcast_to(np.asarray(each, np.int64), shape) for each in probe.readings().values()]
    assert len(readings) > 1
    for a, b in combinations(readings, 2):
        assert np.count_nonzero(np.abs(a - b) > 2 * probe.tolerance) > 2 * probe.outliers * a.size


@each_probe
@pytest.mark.parametrize("word", [0, 0x07E0, 0xFFFF, 0xF81F])
def test_a_flat_frame_shows_no_reading(probe, word):
    flat = np.full((SIDE, SIDE), word, np.uint16)
    assert judge_probe(probe, Buffers.of(flat, flat), CARDS["voodoo1"]).outcome is Outcome.FAILED


def test_a_frame_that_fits_no_reading_is_said_to_show_none():
    probe = BY_NAME["dither-2x2"]
    buffers = probe.draw_on(CARDS["voodoo1"])
    buffers.color[1, 1, 0] ^= 1
    verdict = judge_probe(probe, buffers, CARDS["voodoo1"])
    assert (verdict.outcome, verdict.reading) == (Outcome.NONE, None)
    assert "1 of 3,072 values differ from the nearest, which is: 2 10 above 14 6" in verdict.detail


# The start of the reading that the references give. A probe's first reading is meant unless it is named here.
OWN_READINGS = {"mip-logarithm": "linear in the squared", "level-dither": "a 2x2 pattern of quarters: 0 2 above 3 1"}
DOSBOX_RULE = {"mip-rule": "the steps", "mip-logarithm": "exact", "level-dither": "the 4x4"}
ON_VOODOO1 = {"lfb-alpha-test": "the pixel's own", "point-level": "that of the triangle"}
LATER = {"bilinear-weights": "8", "odd-levels": "the next", "setup-gradients": "as cut", "point-level": "the largest"}
ON_VOODOO2 = LATER | {"clear-dither": "it is not", "color-overflow": "it stops"}


@pytest.mark.parametrize("rule", ["footprint", "dosbox"])
@pytest.mark.parametrize("name", CARDS)
def test_each_card_shows_the_readings_of_its_references(name, rule):
    card = find_card(name, rule)
    named = OWN_READINGS | ON_VOODOO1 | {"2": ON_VOODOO2, "3": LATER}.get(name[6], {})
    named |= DOSBOX_RULE if rule == "dosbox" else {}
    for probe in probes_for(card):
        buffers = probe.draw_on(card)
        assert probe.is_drawn(buffers), probe.name
        expected = named.get(probe.name, next(iter(probe.readings())))
        assert (probe.reading_of(buffers) or probe.nearest(buffers)).startswith(expected), probe.name


@pytest.mark.parametrize("probe", [probe for probe in PROBES if len(probe.apis) > 1], ids=lambda probe: probe.name)
@pytest.mark.parametrize("card", ["voodoo1", "voodoo2"])
def test_a_probe_shows_a_reading_through_glide_3_too(probe, card):
    verdict = judge_probe(in_glide3 := type(probe)(3), in_glide3.draw_on(CARDS[card]), CARDS[card])
    assert verdict.outcome is Outcome.SAME, verdict.detail


@each_probe
def test_a_probe_makes_no_call_that_a_driver_refuses(probe):
    with Chip(card="voodoo2" if probe.needs else "voodoo1-2mb", threads=1) as chip:
        assert Driver(probe.api, chip).run(probe.records, stop_at=Event.IGNORED | Event.ERROR).message == ""


# Cards that follow other readings. Each is the plain model with one rule replaced, or is given other calls.


def _with_lod(formula):
    def footprint(chip, tmu, drawn, log_w):
        steps = np.array([parameters.plane(chip, f"{name}{tmu.number}")[1:] for name in "st"]) / 2**32
        return np.full(len(drawn), int(256 * formula(np.abs(steps))))

    return lod, "_footprint_lod", footprint


def _reciprocal(value):
    return (2**47 + value - 1) // value + 1, np.zeros_like(value)


def _widened_destination(chip, drawn):
    color = _DESTINATION(chip, drawn)
    return np.minimum(color + (color >> [5, 6, 5, 9]), 255)


def _threshold_by_row(chip, x, y):
    return dither.MATRIX_4X4[(479 - y if chip.fbi[reg.FBZ_MODE].flip_y else y) % 4, x % 4]


def _other_alpha(drawn):
    return drawn.other[:, 3]


def _fill_with_depth(drawn, chip, words):
    _WRITE_AUX(
        drawn, chip, words if isinstance(drawn, pixels.PipelinePixels) else 0 * words + chip.fbi[reg.ZA_COLOR].depth
    )


_DESTINATION, _WRITE_AUX = blend._destination, pixels.Pixels.write_aux
CHANGED_RULES = [
    ("mip-rounding", "the true length, rounded to", _with_lod(lambda steps: np.log2(np.hypot(*steps).max()) + 0.5)),
    ("mip-rounding", "the longer of", _with_lod(lambda steps: np.log2(steps.max()))),
    ("mip-rounding", "the sum", _with_lod(lambda steps: np.log2(steps.sum(axis=0).max()))),
    ("mip-logarithm", "linear in the length", _with_lod(lambda steps: steps.max() / 4 + 1)),
    ("level-dither", "a 2x2 pattern of quarters: 0 3 above 2 1", (lod, "MATRIX_4X4", dither.MATRIX_4X4.T)),
    ("level-dither", "nothing", (lod, "MATRIX_4X4", 0 * dither.MATRIX_4X4)),
    ("level-dither-alone", "it does nothing", (lod, "MATRIX_4X4", 0 * dither.MATRIX_4X4)),
    ("perspective", "exactly", (texture, "reciprocal_and_log", _reciprocal)),
    ("dither-2x2", "8 10 above 11 9", (dither, "MATRIX_2X2", np.array([[8, 10], [11, 9]]))),
    ("flipped-dither", "it follows the rows", (dither, "threshold", _threshold_by_row)),
    ("blend-arithmetic", "widened, times (alpha + 1)", (blend, "_destination", _widened_destination)),
    ("dither-subtraction", "each field widened, plus", (blend, "_destination", _widened_destination)),
    ("alpha-fill", "the depth in zaColor", (pixels.Pixels, "write_aux", _fill_with_depth)),
    ("alpha-test", "the pixel's own", (commands.TrianglePixels, "tested_alpha", _other_alpha)),
    ("lfb-alpha-test", "the combiner's", (lfb.LfbPixel, "tested_alpha", commands.TrianglePixels.tested_alpha)),
    ("lfb-word-swap", "it does not", (lfb, "swizzle", lambda word, **_: word)),
]


@pytest.mark.parametrize(("name", "reading", "change"), CHANGED_RULES, ids=[f"{a}: {b}" for a, b, _ in CHANGED_RULES])
def test_a_chip_with_another_rule_shows_that_reading(name, reading, change, monkeypatch):
    probe, model = BY_NAME[name], Model(card="voodoo1-2mb")
    with Chip(card=model.card, threads=1) as chip:
        chip.start_tap()
        Driver(probe.api, chip).run(probe.records, stop_at=Event.NONE)
        monkeypatch.setattr(*change)
        model.play(chip.drain_tap())
    verdict = judge_probe(probe, Buffers.of(model.frame().color, model.frame().aux), model.card)
    assert (verdict.outcome, (verdict.reading or verdict.detail)[: len(reading)]) == (Outcome.OTHER, reading)


def _ignored(*args):
    return None


def _no_dither(mode):
    return [gr.DitherMode.DISABLE]


def _register_write(register, change):
    return lambda chip, index, word: [chip, index, change(word) if 4 * index == register.offset else word]


def _moved(change):
    def move(*corners):
        vertices = np.frombuffer(b"".join(corners), stream.VERTEX).copy()
        vertices["x"] = change(16 * vertices["x"]) / 16
        return [vertex.tobytes() for vertex in vertices]

    return move


CHANGED_CALLS = [
    *(
        (name, "no dither", "grDitherMode", _no_dither)
        for name in ("dither-2x2", "flipped-dither", "dither-subtraction")
    ),
    ("clear-dither", "it is not", "grDitherMode", _no_dither),
    ("setup-positions", "it is rounded", "grDrawTriangle", _moved(np.round)),
    ("setup-positions", "it is kept", "grDrawTriangle", _moved(np.ceil)),
    (
        "flipped-clip",
        "in rows, for",
        "grClipWindow",
        lambda a, low, b, high: [a, *((480 - high, b, 480 - low) if low else (0, b, high))],
    ),
    ("clip-right", "it stops", "grClipWindow", lambda a, b, right, c: [a, b, right - (right < SIDE), c]),
    ("fog-bias", "it does (MAME)", "grFogTable", lambda table: [table[8:] + table[:8]]),
    ("smooth-line", "as an ordinary", "grAADrawLine", "grDrawLine"),
    ("zero-fraction", "the library did not", "grSstConfigPipeline", _ignored),
    (
        "zero-fraction",
        "it does",
        "grSstConfigPipeline",
        _register_write(reg.T_LOD, lambda word: reg.T_LOD.encode(min=12, max=12)),
    ),
    ("fog-source-3", "the top byte of Z", "grSstConfigPipeline", _register_write(reg.FOG_MODE, lambda word: word & ~8)),
    ("fog-source-3", "the library did not", "grSstConfigPipeline", _ignored),
    (
        "rotating-stipple",
        "after its test, only",
        "grSstConfigPipeline",
        _register_write(reg.STIPPLE, lambda word: word >> 1 | word << 31),
    ),
    ("rotating-stipple", "the library did not", "grSstConfigPipeline", _ignored),
    ("lfb-depth-source", "it does", "grSstConfigPipeline", _register_write(reg.LFB_MODE, lambda word: word & ~15 | 5)),
    ("texture-chroma", "nothing", "grTexChromaModeExt", _ignored),
    ("mirror-short-side", "never", "grTexClampMode", lambda tmu, s, t: [tmu, s, gr.TextureClamp.WRAP]),
    (
        "fog-coordinate-depth",
        "that of the fog",
        "grVertexLayout",
        lambda name, at, on: [name, 8 if name == gr.VertexParameter.Q else at, on],
    ),
]


@pytest.mark.parametrize(
    ("name", "reading", "call", "change"), CHANGED_CALLS, ids=[f"{a}: {b}" for a, b, *_ in CHANGED_CALLS]
)
def test_a_library_that_acts_otherwise_shows_that_reading(name, reading, call, change):
    probe = BY_NAME[name]
    card = CARDS["voodoo2" if probe.needs else "voodoo1"]
    with Chip(card=card, threads=1) as chip:
        driver = Driver(probe.api, chip)
        for record in stream.records(probe.records):
            made, args = stream.decode(probe.api, record.opcode, record.payload)
            if made.name == call:
                made, args = (calls(2)[change], args) if isinstance(change, str) else (made, change(*args))
            if args is not None:
                driver.run(stream.encode(made, args))
        verdict = judge_probe(probe, Buffers.of(chip.buffer("front"), chip.buffer("aux")), card)
    assert (verdict.outcome, (verdict.reading or verdict.detail)[: len(reading)]) == (Outcome.OTHER, reading)


def test_a_card_whose_reads_follow_the_channel_order_is_told_apart():
    probe = BY_NAME["lfb-read-order"]
    buffers = probe.draw_on(CARDS["voodoo1"])
    assert judge_probe(probe, buffers._replace(color=buffers.color[..., ::-1]), CARDS["voodoo1"]).reading == "it does"


def test_the_reference_lists_each_probe_with_its_question():
    page = (Path(__file__).parents[2] / "docs/reference/kit.md").read_text()
    listed = re.findall(r"^\| `([a-z0-9-]+)` \| ([^|]+\?) \|", page, re.MULTILINE)
    assert listed == [(probe.name, probe.__doc__) for probe in PROBES]
