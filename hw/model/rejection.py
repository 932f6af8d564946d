"""The stages that can reject a pixel (sections 6.1 to 6.4, and 6.6)."""

import numpy as np

from hw import registers as reg
from hw.model import memory
from hw.model.bits import ALPHA, RGB, clamp, compare, signed
from hw.model.chroma import in_chroma_range
from hw.model.pixels import PipelinePixels
from hw.model.state import ChipState
from hw.registers import Compare


def clip(chip: ChipState, pixels: PipelinePixels) -> None:
    if chip.fbi[reg.FBZ_MODE].clip:
        left, right, low, high = memory.clip_bounds(chip.fbi)
        inside = (left <= pixels.x) & (pixels.x < right) & (low <= pixels.y) & (pixels.y < high)
        pixels.test("clip", inside, left=left, right=right, low=low, high=high)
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
    pixels.depth = (pixels.float_z if mode.float_z else pixels.wf) if mode.w_buffer else pixels.z16
    if mode.depth_bias:
        pixels.depth = clamp(pixels.depth + signed(constant, 16), 0, 65535)
    if mode.depth_test:
        new = constant if mode.constant_depth else pixels.depth
        old = memory.load(chip, pixels.aux_address)
        function = mode.depth_function
        passed = np.where(old == memory.ABSENT, function != Compare.NEVER, compare(function, new, old))
        chip.count(reg.ZFUNC_FAIL, pixels.test("depth test", passed, function=function, new=new, old=old))


def chroma_key(chip: ChipState, pixels: PipelinePixels) -> None:
    if not chip.fbi[reg.FBZ_MODE].chroma_key:
        return
    key, limits = pixels.each(chip.fbi.color(reg.CHROMA_KEY)), chip.fbi[reg.CHROMA_RANGE]
    if limits.enable:
        passed = ~in_chroma_range(pixels.other, chip.fbi[reg.CHROMA_KEY], limits)
        high = pixels.each(chip.fbi.color(reg.CHROMA_RANGE))
        failed = pixels.test("chroma range", passed, other=pixels.other, low=key, high=high)
    else:
        failed = pixels.test("chroma key", (pixels.other[RGB] != key[RGB]).any(axis=-1), other=pixels.other, key=key)
    chip.count(reg.CHROMA_FAIL, failed)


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
