"""Every one of the reciprocal unit's 131,072 cases. A single wrong one can pass every hash."""

import pytest
from chip import script as scripts
from chip import states
from chip.port import Triangle

from hw import find_card
from hw import registers as reg

SHOW_THE_TEXTURE = {"other_rgb": reg.Other.TEXTURE, "other_alpha": reg.Other.TEXTURE, "texturing": 1}


def sweep(script, w, **planes):
    """512 by 256 pixels, over which the 17 bits below W's top one take each of their values."""
    states.set_layout(script, stride=8, pages=64, y_origin=255)
    states.set_clip(script, 0, 512, 0, 256)
    script.set(reg.FBZ_COLOR_PATH, **SHOW_THE_TEXTURE)
    script.set(reg.FBZ_MODE, clip=1, write_color=1, write_aux=1, alpha_planes=1)
    script.do("triangle", Triangle((0, 0, 1100, 0, 0, 600), {"w0": (w, w * 2**-17, w * 2**-8), **planes}))
    assert scripts.difference(scripts.on_model(script), scripts.on_chip(script, threads=2)) is None


@pytest.mark.parametrize("w", [2**-16, 2**-14, 2**-7, 2**-2, -(2**-7), 1.0])
def test_each_reciprocal(w):
    script = scripts.Script("reciprocal")
    script.set(reg.TEXTURE_MODE, perspective=1, format=reg.TexelFormat.RGB565, rgb_zero_other=1, rgb_add_local=1)
    # The texel's column is the reciprocal's lowest eight bits that count, and its row the next eight.
    lowest = min(abs(w) * 2**22, 2**15)
    sweep(script, w, s0=(lowest, 0, 0), t0=(lowest / 256, 0, 0))


@pytest.mark.parametrize("w", [2**-7, -(2**-7), 1.0])
def test_each_logarithm(w):
    script = scripts.Script("logarithm", find_card(mip_rule="dosbox"))
    # TMU 1 gives full alpha, which TMU 0 scales by its LOD fraction on the way to the aux buffer.
    script.set(reg.TEXTURE_MODE, to=reg.TO_TMU1, alpha_zero_other=1, alpha_invert=1)
    script.set(
        reg.TEXTURE_MODE,
        to=reg.TO_TMU0,
        perspective=1,
        alpha_factor=reg.Factor.TEXTURE_RGB_OR_LOD,
        alpha_reverse_blend=1,
    )
    script.set(reg.T_LOD, max=32)
    sweep(script, w, s0=(0, 16 * abs(w), 0))
