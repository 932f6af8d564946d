"""The level of detail under each mip rule (section 7.4 of the chip's reference), read back from the aux buffer."""

import numpy as np
import pytest
from chip.cards import draw, open_screen, set_fields
from chip.drawing import plane_through

from hw import Chip
from hw import registers as reg
from hw.model import Model

SQUARE = (0, 0, 16, 0, 0, 16)


def lod_of(card, vertices, *, dither=False, **planes):
    """Draw a triangle, and give each pixel's LOD in levels. It is NaN where the triangle is not."""
    set_fields(card, reg.FBZ_COLOR_PATH, other_alpha=reg.Other.TEXTURE, texturing=1, subpixel=1)
    set_fields(card, reg.T_LOD, max=32)
    set_fields(card, reg.T_DETAIL, bias=8, max=255)
    set_fields(card, reg.TEXTURE_MODE, to=reg.TO_TMU1, alpha_zero_other=1, alpha_invert=1)
    set_fields(card, reg.FBZ_MODE, write_aux=1)
    draw(card, vertices, z=1)
    covered = card.frame().aux == 1

    # TMU 1 gives full alpha. TMU 0 scales it by the LOD's fraction, or by the detail factor, which is 8 less the LOD.
    set_fields(card, reg.FBZ_MODE, write_aux=1, alpha_planes=1)
    parts = []
    for factor in reg.Factor.TEXTURE_RGB_OR_LOD, reg.Factor.TEXTURE_ALPHA_OR_DETAIL:
        mode = {"perspective": 1, "lod_dither": dither, "alpha_factor": factor, "alpha_reverse_blend": 1}
        set_fields(card, reg.TEXTURE_MODE, to=reg.TO_TMU0, **mode)
        draw(card, vertices, **planes)
        parts.append(card.frame().aux.astype(int))
    fraction, detail = parts
    return np.where(covered, 8 - detail - (fraction > 0) + fraction / 256, np.nan)


@pytest.fixture(params=[Model, Chip], ids=["model", "chip"])
def new_card(request):
    return lambda rule: open_screen(request.param(mip_rule=rule))


def test_the_default_rule_is_footprint():
    assert Chip().card.mip_rule == Model().card.mip_rule == "footprint"


@pytest.mark.parametrize(("texels", "lod"), [(1, 0), (2, 256), (3, 400), (64, 1536)])
def test_the_footprint_of_a_flat_triangle(new_card, texels, lod):
    assert 256 * lod_of(new_card("footprint"), SQUARE, s0=(0, texels, 0), w0=1)[0, 0] == lod


@pytest.mark.parametrize(("rule", "mean"), [("footprint", 3 / 8), ("dosbox", 15 / 32)])
def test_the_level_dither_averages_what_the_rule_says(new_card, rule, mean):
    lod = lod_of(new_card(rule), SQUARE, dither=True, s0=(0, 2, 0), w0=1)
    assert lod[:4, :4].mean() == 1 + mean


def perspective_triangle(seed, repeats):
    """Vertices, and planes for s/w, t/w and 1/w. A seed gives the same triangle whatever repeats are added."""
    generator = np.random.default_rng(seed)
    points = np.round(16 * generator.uniform((0, 0), (640, 480), (3, 2))) / 16
    w = 2 ** generator.uniform(-9, 0) * 2 ** generator.uniform(-4, 0, 3)
    s, t = generator.uniform(0, 2 ** generator.uniform(8, 12), (2, 3)) + 256 * np.reshape(repeats, (2, 1))
    values = {"s0": s * w, "t0": t * w, "w0": w}
    return tuple(points.ravel()), {name: plane_through(points, corners) for name, corners in values.items()}


def lod_by_calculus(vertices, planes):
    y, x = np.mgrid[:480, :640] + 0.5 - np.reshape(vertices[1::-1], (2, 1, 1))
    s, t, w = (start + x * step_x + y * step_y for start, step_x, step_y in planes.values())
    (_, *s_steps), (_, *t_steps), (_, *w_steps) = planes.values()
    steps = zip(s_steps, t_steps, w_steps, strict=True)
    lengths = [np.hypot(ds - s / w * dw, dt - t / w * dw) / abs(w) for ds, dt, dw in steps]
    return np.clip(np.log2(np.maximum(*lengths)), 0, 8)


@pytest.mark.parametrize("seed", range(30))
def test_the_footprint_follows_calculus_whatever_repeats_are_added(seed):
    vertices, planes = perspective_triangle(seed, repeats=(seed % 13, 12 - seed % 13))
    with Chip(threads=1) as chip:
        error = lod_of(open_screen(chip), vertices, **planes) - lod_by_calculus(vertices, planes)
    assert np.nanmin(error) >= -0.06
    assert np.nanmax(error) <= 0.02


def test_the_dosbox_rule_blurs_when_repeats_are_added():
    with Chip(threads=1, mip_rule="dosbox") as chip:
        triangles = (perspective_triangle(1, repeats) for repeats in [(0, 0), (64, 64)])
        plain, repeated = (lod_of(open_screen(chip), vertices, **planes) for vertices, planes in triangles)
    assert np.nanmean(repeated - plain) > 1
