"""The stages that can reject a pixel (sections 6.1 to 6.4, and 6.6)."""

import numpy as np

from hw import registers as reg
from hw.model import memory
from hw.model.bits import ALPHA, RGB, clamp, compare, signed
from hw.model.pixels import PipelinePixels
from hw.model.state import ChipState
from hw.registers import Compare


def clip(chip: ChipState, pixels: PipelinePixels) -> None:
    if chip.fbi[reg.FBZ_MODE].clip:
        across, down = chip.fbi[reg.CLIP_LEFT_RIGHT], chip.fbi[reg.CLIP_LOW_HIGH]
        x, y = pixels.x, pixels.y
        inside = (across.left <= x) & (x < across.right) & (down.low <= y) & (y < down.high)
        pixels.test("clip", inside, left=across.left, right=across.right, low=down.low, high=down.high)
    pixels.test("existence", pixels.color_address != memory.ABSENT)


def stipple(chip: ChipState, pixels: PipelinePixels) -> None:
    mode, pattern = chip.fbi[reg.FBZ_MODE], chip.fbi[reg.STIPPLE].word
    if not mode.stipple:
        return
    if mode.stipple_pattern:
        bit = 8 * (pixels.y % 4) + 7 - pixels.x % 8
    else:
        # Each pixel turns the register left by one bit, and then tests bit 31.
        bit = (31 - np.arange(1, len(pixels) + 1)) % 32
        turns = len(pixels) % 32
        chip.fbi.store(reg.STIPPLE.offset, (pattern << turns | pattern >> (32 - turns)) & 0xFFFFFFFF)
    pixels.test("stipple", (pattern >> bit) & 1 == 1, pattern=pattern, bit=bit)


def depth_test(chip: ChipState, pixels: PipelinePixels) -> None:
    mode, constant = chip.fbi[reg.FBZ_MODE], chip.fbi[reg.ZA_COLOR].depth
    pixels.depth = pixels.wf if mode.w_buffer else pixels.z16
    if mode.depth_bias:
        pixels.depth = clamp(pixels.depth + signed(constant, 16), 0, 65535)
    if mode.depth_test:
        new = constant if mode.constant_depth else pixels.depth
        old = memory.load(chip, pixels.aux_address)
        function = mode.depth_function
        passed = np.where(old == memory.ABSENT, function != Compare.NEVER, compare(function, new, old))
        chip.count(reg.ZFUNC_FAIL, pixels.test("depth test", passed, function=function, new=new, old=old))


def chroma_key(chip: ChipState, pixels: PipelinePixels) -> None:
    if chip.fbi[reg.FBZ_MODE].chroma_key:
        key = chip.fbi.color(reg.CHROMA_KEY)
        passed = (pixels.other[RGB] != key[RGB]).any(axis=-1)
        chip.count(reg.CHROMA_FAIL, pixels.test("chroma key", passed, other=pixels.other, key=pixels.each(key)))


def alpha_mask(chip: ChipState, pixels: PipelinePixels) -> None:
    if chip.fbi[reg.FBZ_MODE].alpha_mask:
        alpha = pixels.other[ALPHA][:, 0]
        chip.count(reg.AFUNC_FAIL, pixels.test("alpha mask", alpha % 2 == 1, alpha=alpha))


def alpha_test(chip: ChipState, pixels: PipelinePixels) -> None:
    mode = chip.fbi[reg.ALPHA_MODE]
    if mode.test:
        alpha = pixels.tested_alpha()
        passed = compare(mode.function, alpha, mode.reference)
        failed = pixels.test("alpha test", passed, function=mode.function, new=alpha, old=mode.reference)
        chip.count(reg.AFUNC_FAIL, failed)
