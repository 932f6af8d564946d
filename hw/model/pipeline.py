"""The pixel pipeline (section 6), which triangles and pipeline LFB writes share."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from hw import registers as reg
from hw.model import memory
from hw.model.bits import ALPHA
from hw.model.blend import blend
from hw.model.combine import combine_colors
from hw.model.dither import to_rgb565
from hw.model.fog import fog
from hw.model.pixels import PipelinePixels
from hw.model.rejection import alpha_mask, alpha_test, chroma_key, clip, depth_test, stipple
from hw.model.state import ChipState


def load_inputs(chip: ChipState, pixels: PipelinePixels) -> None:
    pixels.load_inputs(chip)
    pixels.report("inputs", color=pixels.iterated, z16=pixels.z16, wf=pixels.wf, w8=pixels.w8)


def texture(chip: ChipState, pixels: PipelinePixels) -> None:
    pixels.texture = pixels.texture_color(chip)
    pixels.other = pixels.other_color(chip)


def write(chip: ChipState, pixels: PipelinePixels) -> None:
    mode = chip.fbi[reg.FBZ_MODE]
    if mode.write_color:
        pixels.write_color(chip, to_rgb565(chip, pixels.color, pixels.x, pixels.y))
    if mode.write_aux:
        pixels.write_aux(chip, pixels.color[ALPHA][:, 0] if mode.alpha_planes else pixels.depth)
    chip.count(reg.PIXELS_OUT, len(pixels))


# What follows the clip test.
STAGES: tuple[Callable[[ChipState, PipelinePixels], None], ...] = (
    stipple,
    load_inputs,
    depth_test,
    texture,
    chroma_key,
    alpha_mask,
    combine_colors,
    alpha_test,
    fog,
    blend,
    write,
)


def _independent_batches(pixels: PipelinePixels) -> Iterator[PipelinePixels]:
    """The pixels, split so that drawing each part at once equals drawing them one by one (section 13).

    Only pixels that share a word depend on their order. Two in one row never do, since x stays below 2048 and buffers
    lie a multiple of 2048 words apart.
    """
    own_aux = (pixels.aux_address != memory.ABSENT) & (pixels.aux_address != pixels.color_address)
    words = np.sort(np.concatenate([pixels.color_address, pixels.aux_address[own_aux]]))
    if (words[1:] != words[:-1]).all():
        yield pixels
        return
    row_starts = np.flatnonzero(np.diff(pixels.y)) + 1
    for start, end in pairwise([0, *row_starts, len(pixels)]):
        yield pixels[start:end]


def run(chip: ChipState, pixels: PipelinePixels) -> None:
    clip(chip, pixels)
    for batch in _independent_batches(pixels):
        for stage in STAGES:
            if len(batch):
                stage(chip, batch)
