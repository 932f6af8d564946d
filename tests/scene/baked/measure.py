"""Prints the error table of docs/reference/baked.md, or the rows that are named. It takes about three minutes.

PYTHONPATH=tests python -m scene.baked.measure
"""

import sys

import numpy as np
from scene.baked.boards import ERRORS, LIMITS, summary

FRAMES = 200

if __name__ == "__main__":
    for case in sys.argv[1:] or ERRORS:
        pixels, blocks, means = np.transpose([summary(ERRORS[case](seed)) for seed in range(FRAMES)])
        cells = case, *(f"{value:.1f}" for value in (pixels.max(), blocks.max(), means.mean())), *LIMITS[case]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
