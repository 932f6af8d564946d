"""Texture memory: where levels lie (section 7.2), what a texel means (7.6), and downloads (10)."""

from typing import NamedTuple

import numpy as np

from hw import registers as reg
from hw.cards import Feature
from hw.model.bits import (
    RGB,
    Ints,
    Mask,
    bits,
    saturate,
    signed,
    swizzle,
    unpack_argb,
    unpack_fields,
    widen,
    with_alpha,
)
from hw.model.chroma import in_chroma_range
from hw.model.state import ChipState, RegisterFile, Tmu
from hw.registers import TexelFormat

LEVELS = 9

_BASES = (reg.TEX_BASE, reg.TEX_BASE_1, reg.TEX_BASE_2, *[reg.TEX_BASE_3_8] * 6)

_FIELD_WIDTHS: dict[int, dict[str, int]] = {
    TexelFormat.RGB332: {"R": 3, "G": 3, "B": 2},
    TexelFormat.RGB565: {"R": 5, "G": 6, "B": 5},
    TexelFormat.ARGB1555: {"A": 1, "R": 5, "G": 5, "B": 5},
    TexelFormat.ARGB4444: {"A": 4, "R": 4, "G": 4, "B": 4},
}


class Level(NamedTuple):
    start: int
    width: int
    height: int
    stored: bool


def texel_bytes(tmu: RegisterFile) -> int:
    return 2 if tmu[reg.TEXTURE_MODE].format >= 8 else 1


def levels(tmu: RegisterFile) -> list[Level]:
    lod = tmu[reg.T_LOD]
    least_side = 1 if Feature.UNPADDED_LEVELS in tmu.features else 2
    found, occupied = [], 0
    for number in range(LEVELS):
        long, short = 256 >> number, max(1, 256 >> (number + lod.aspect))
        width, height = (long, short) if lod.s_is_wider else (short, long)
        stored = not lod.split or number % 2 == lod.odd
        base = tmu[_BASES[number] if lod.multibase else reg.TEX_BASE].address
        found.append(Level(8 * base + occupied, width, height, stored))
        if stored:
            occupied += texel_bytes(tmu) * max(width, least_side) * max(height, least_side)
    return found


def fetch(tmu: Tmu, start: Ints | int, index: Ints) -> Ints:
    """The byte or word of texel number `index`, counted row by row from `start`."""
    size = texel_bytes(tmu)
    address = (start + size * index) % len(tmu.memory)
    return np.asarray(tmu.memory.view(f"<u{size}")[address // size], np.int64)


def _ncc(tmu: Tmu, texel: Ints) -> Ints:
    table = tmu.table(reg.NCC_TABLE1 if tmu[reg.TEXTURE_MODE].ncc_table else reg.NCC_TABLE0)
    y = bits(table[:4, None] >> np.array([0, 8, 16, 24]), 7, 0).reshape(16, 1)
    i, q = signed(table[4:, None] >> np.array([18, 9, 0]), 9).reshape(2, 4, 3)
    return saturate(y[bits(texel, 7, 4)] + i[bits(texel, 3, 2)] + q[bits(texel, 1, 0)])


def _grey(intensity: Ints) -> Ints:
    return np.stack([intensity] * 3, axis=-1)


def _decode_as(texel_format: int, tmu: Tmu, texel: Ints) -> Ints:
    if texel_format in _FIELD_WIDTHS:
        return unpack_fields(texel, "ARGB", _FIELD_WIDTHS[texel_format])
    match texel_format:
        case TexelFormat.YIQ422:
            return with_alpha(_ncc(tmu, texel), 255)
        case TexelFormat.A8:
            return with_alpha(_grey(texel), texel[..., None])
        case TexelFormat.I8:
            return with_alpha(_grey(texel), 255)
        case TexelFormat.AI44:
            return with_alpha(_grey(widen(texel & 15, 4)), widen(texel >> 4, 4)[..., None])
        case TexelFormat.P8:
            return with_alpha(unpack_argb(tmu.palette[texel])[RGB], 255)
        case TexelFormat.P8_6666 if Feature.PALETTE_ALPHA in tmu.features:
            return unpack_fields(tmu.palette[texel], "ARGB", dict.fromkeys("ARGB", 6))
        case 6 | 7:
            return np.zeros((*texel.shape, 4), np.int64)

    # The rest are an alpha byte above a texel of an 8-bit format.
    low_formats: dict[int, int] = {
        TexelFormat.ARGB8332: TexelFormat.RGB332,
        TexelFormat.AYIQ8422: TexelFormat.YIQ422,
        TexelFormat.AI88: TexelFormat.I8,
        TexelFormat.AP88: TexelFormat.P8,
        15: 7,
    }
    return with_alpha(_decode_as(low_formats[texel_format], tmu, texel & 255)[RGB], texel[..., None] >> 8)


def is_keyed(tmu: Tmu, texel: Ints) -> Mask:
    """Whether each texel lies in the TMU's chroma range, whether or not that is enabled."""
    colors = _decode_as(tmu[reg.TEXTURE_MODE].format, tmu, texel)
    return in_chroma_range(colors, tmu[reg.TEX_CHROMA_KEY], tmu[reg.TEX_CHROMA_RANGE])


def decode(tmu: Tmu, texel: Ints) -> Ints:
    """Each texel's colour, on a new last axis."""
    colors = _decode_as(tmu[reg.TEXTURE_MODE].format, tmu, texel)
    return np.where(is_keyed(tmu, texel)[..., None], 0, colors) if tmu[reg.TEX_CHROMA_RANGE].enable else colors


def download(chip: ChipState, address: int, word: int) -> None:
    number, level_number, row = bits(address, 22, 21), bits(address, 20, 17), bits(address, 16, 9)
    if number >= len(chip.tmus) or level_number >= LEVELS:
        return
    tmu = chip.tmus[number]
    lod, level, size = tmu[reg.T_LOD], levels(tmu)[level_number], texel_bytes(tmu)
    if size == 2:
        column = 2 * bits(address, 8, 2)
    elif tmu[reg.TEXTURE_MODE].packed_downloads:
        column = 4 * bits(address, 7, 2)
    else:
        column = 4 * bits(address, 8, 3)

    data = swizzle(word, reverse_bytes=lod.reverse_bytes, swap_halves=lod.swap_halves).to_bytes(4, "little")
    first = level.start + size * (row * level.width + column)
    for offset, byte in enumerate(data[: size * level.width]):
        tmu.memory[(first + offset) % len(tmu.memory)] = byte
