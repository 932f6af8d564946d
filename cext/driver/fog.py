"""Fog tables (section 3)."""

from .arguments import Blob
from .c import FULL, ONE, array_ptr, bint, cast, f32, libm, native, pointer, sst, u8, u32, void
from .shadow_registers import field_bits, send
from .state import Glide
from .status import check_blob_size, ignore

FOG_ENTRIES = 64


@native
def fog_entry(table: array_ptr[u8], i: u32) -> u32:
    slope = 4 * (table[i + 1] - table[i]) if i + 1 < FOG_ENTRIES else 0
    return field_bits(sst.FOG_TABLE_EVEN_LEVEL, table[i]) | field_bits(sst.FOG_TABLE_EVEN_SLOPE, slope)


@native
def grFogTable(glide: pointer[Glide], table: Blob) -> void:
    if check_blob_size(glide, table, FOG_ENTRIES):
        for i in range(0, FOG_ENTRIES, 2):
            send(glide, sst.FOG_TABLE + 2 * i, fog_entry(table.data, i) | fog_entry(table.data, i + 1) << 16)


@native
def fog_distance(i: u32) -> f32:
    return cast(f32, 8 << (i >> 2)) / cast(f32, 8 - (i & 3))


@native
def guFogTableIndexToW(glide: pointer[Glide], index: u32) -> f32:
    if index < FOG_ENTRIES:
        return fog_distance(index)
    return ignore(glide, "index", "is not from 0 to 63")


@native
def output_fog(glide: pointer[Glide], amount: f32) -> void:
    glide.reply.out[glide.reply.size] = cast(u8, FULL * min(amount, ONE)) if amount > 0 else 0
    glide.reply.size += 1


@native
def exponential_fog(density: f32, i: u32, squared: bint) -> f32:
    depth = density * fog_distance(i)
    return ONE - cast(f32, libm.exp(-(depth * depth if squared else depth)))


@native
def output_exponential_fog(glide: pointer[Glide], density: f32, squared: bint) -> void:
    scale = ONE / exponential_fog(density, FOG_ENTRIES - 1, squared)
    for i in range(FOG_ENTRIES):
        output_fog(glide, exponential_fog(density, i, squared) * scale)


@native
def guFogGenerateExp(glide: pointer[Glide], density: f32) -> void:
    output_exponential_fog(glide, density, False)


@native
def guFogGenerateExp2(glide: pointer[Glide], density: f32) -> void:
    output_exponential_fog(glide, density, True)


@native
def guFogGenerateLinear(glide: pointer[Glide], near_w: f32, far_w: f32) -> void:
    for i in range(FOG_ENTRIES):
        output_fog(glide, (fog_distance(i) - near_w) / (far_w - near_w))
