"""How far another Glide 2 library is from us. SOFTGLIDE_LIBRARY names it."""

import os
from pathlib import Path

import numpy as np
import pytest

from glide.external.player import LibraryPlayer
from glide.traces import replay

CASES = sorted((Path(__file__).parents[1] / "cases/calls").glob("core-*.jsonl.xz"))


def fields(color):
    return np.stack([color >> 11, color >> 5 & 63, color & 31]).astype(int)


@pytest.mark.skipif("SOFTGLIDE_LIBRARY" not in os.environ, reason="needs SOFTGLIDE_LIBRARY")
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)
def test_the_distance_of_a_library(case, report):
    calls, steps = set(), []
    listeners = {"on_difference": lambda call, message: calls.add(call), "on_note": print}
    with LibraryPlayer(case, os.environ["SOFTGLIDE_LIBRARY"], reads_aux=False, **listeners) as player:
        for theirs, ours in zip(player.frames(), replay(case), strict=True):
            steps += [np.abs(fields(theirs.color) - fields(ours.color)).max(axis=0).ravel()]
    pixels = np.concatenate([np.arange(0), *steps])
    shares = {f"within {most}": f"{np.mean(pixels <= most):.1%}" if steps else "" for most in (0, 1, 2)}
    row = {"case": case.name.partition(".")[0], "pixels": pixels.size, **shares, "calls with other results": len(calls)}
    report("The share of pixels within so many steps of RGB565", row)
