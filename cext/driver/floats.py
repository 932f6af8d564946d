"""Conversions of floats that give the same bits on every processor (section 1)."""

from .c import bits_of, cast, f32, f64, i64, libm, native, u32


@native
def canonical_bits(value: f32) -> u32:
    """Processors disagree on the sign of a NaN, so every NaN gives the same bits."""
    return bits_of(value) if value == value else 0x7FC00000


@native
def truncate(value: f64) -> u32:
    """Returns the low 32 bits of the whole part. They are all 0 in a float32 that is too large to convert."""
    return cast(u32, cast(i64, value)) if libm.fabs(value) < 2.0**62 else 0
