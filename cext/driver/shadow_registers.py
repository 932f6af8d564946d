"""The driver's copies of the chip's registers, called shadows (section 1).

To *set* changes a shadow and writes it to the chip. To *send* writes the chip alone. To *restore* sends the shadow.
"""

from .c import address, bint, cards, f32, fields, native, pointer, sst, u32, void
from .card import has_extension
from .drawing_state import Tmu
from .floats import canonical_bits
from .state import Glide


@native
def send(glide: pointer[Glide], register: u32, value: u32) -> void:
    glide.port.write(glide.port, register, value)


@native
def send_float(glide: pointer[Glide], register: u32, value: f32) -> void:
    send(glide, register + sst.FLOAT_TWIN, canonical_bits(value))


@native
def shadow_index(register: u32) -> u32:
    return (register - sst.FBZ_COLOR_PATH) >> 2


@native
def shadow_of(glide: pointer[Glide], register: u32) -> u32:
    return glide.state.shadows[shadow_index(register)]


@native
def has_bits(glide: pointer[Glide], register: u32, mask: u32) -> bint:
    return shadow_of(glide, register) & mask != 0


@native
def restore(glide: pointer[Glide], register: u32) -> void:
    send(glide, register, shadow_of(glide, register))


@native
def set_bits(glide: pointer[Glide], register: u32, mask: u32, bits: u32) -> void:
    glide.state.shadows[shadow_index(register)] = shadow_of(glide, register) & ~mask | bits & mask
    if glide.holding_writes:
        glide.held_writes |= 1 << shadow_index(register)
    else:
        restore(glide, register)


@native
def set_register(glide: pointer[Glide], register: u32, value: u32) -> void:
    set_bits(glide, register, 0xFFFFFFFF, value)


@native
def field_bits(mask: u32, value: u32) -> u32:
    """Returns a word in which only this field is set."""
    return fields.with_field(0, mask, value)


@native
def set_field(glide: pointer[Glide], register: u32, mask: u32, value: u32) -> void:
    set_bits(glide, register, mask, field_bits(mask, value))


@native
def release_writes(glide: pointer[Glide]) -> void:
    """Writes each register that was set while `holding_writes`, once."""
    glide.holding_writes = False
    while glide.held_writes:
        restore(glide, sst.FBZ_COLOR_PATH + 4 * fields.trailing_zeros(glide.held_writes))
        glide.held_writes &= glide.held_writes - 1


@native
def tmu_state(glide: pointer[Glide], tmu: u32) -> pointer[Tmu]:
    return address(glide.state.tmus[tmu])


@native
def to_tmu(tmu: u32) -> u32:
    return sst.TO_TMU0 << tmu


@native
def tmu_shadow(glide: pointer[Glide], tmu: u32, register: u32) -> u32:
    return tmu_state(glide, tmu).shadows[(register - sst.TEXTURE_MODE) >> 2]


@native
def restore_tmu(glide: pointer[Glide], tmu: u32, register: u32) -> void:
    send(glide, to_tmu(tmu) | register, tmu_shadow(glide, tmu, register))


@native
def set_tmu_bits(glide: pointer[Glide], tmu: u32, register: u32, mask: u32, bits: u32) -> void:
    value = tmu_shadow(glide, tmu, register) & ~mask | bits & mask
    tmu_state(glide, tmu).shadows[(register - sst.TEXTURE_MODE) >> 2] = value
    restore_tmu(glide, tmu, register)


@native
def set_tmu_register(glide: pointer[Glide], tmu: u32, register: u32, value: u32) -> void:
    set_tmu_bits(glide, tmu, register, 0xFFFFFFFF, value)


@native
def set_tmu_field(glide: pointer[Glide], tmu: u32, register: u32, mask: u32, value: u32) -> void:
    set_tmu_bits(glide, tmu, register, mask, field_bits(mask, value))


@native
def restore_tmu_chroma(glide: pointer[Glide], tmu: u32) -> void:
    send(glide, to_tmu(tmu) | sst.TEX_CHROMA_KEY, tmu_state(glide, tmu).chroma_key)
    send(glide, to_tmu(tmu) | sst.TEX_CHROMA_RANGE, tmu_state(glide, tmu).chroma_range)


@native
def restore_all(glide: pointer[Glide]) -> void:
    register: u32
    for register in range(sst.FBZ_COLOR_PATH, sst.CLIP_LOW_HIGH + 4, 4):
        restore(glide, register)
    for register in range(sst.FOG_COLOR, sst.CHROMA_KEY + 4, 4):
        restore(glide, register)
    for register in range(sst.STIPPLE, sst.COLOR1 + 4, 4):
        restore(glide, register)
    if has_extension(glide, cards.EXTENSION_CHROMARANGE):
        restore(glide, sst.CHROMA_RANGE)
    for tmu in range(glide.card.tmus):
        for register in range(sst.TEXTURE_MODE, sst.TEX_BASE_3_8 + 4, 4):
            restore_tmu(glide, tmu, register)
        if has_extension(glide, cards.EXTENSION_TEXCHROMA):
            restore_tmu_chroma(glide, tmu)
