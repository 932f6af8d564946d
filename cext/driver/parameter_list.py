"""Chooses which of a vertex's values go to which of the chip's iterators (section 4; Glide 3, section 4.2).

A slot is one parameter of one chip, as cext/port.pxd lists them. The masks here have a bit for each slot.
"""

from .c import bint, fields, gr, native, pointer, port, sst, u32, void
from .geometry import Vertex
from .shadow_registers import has_bits, send_float, set_field, shadow_of
from .state import Glide
from .vertex_layout import has_alpha, has_color, has_parameter


@native
def slot_bit(slot: u32, on: bint) -> u32:
    return 1 << slot if on else 0


@native
def has_fog(glide: pointer[Glide], source: u32) -> bint:
    mode = shadow_of(glide, sst.FOG_MODE)
    return mode & sst.FOG_MODE_ENABLE != 0 and fields.field(mode, sst.FOG_MODE_SOURCE) == source


@native
def needed_slots(glide: pointer[Glide]) -> u32:
    """Returns the slots that the state reads. R stands for R, G and B, and each S for its T too."""
    textured = has_bits(glide, sst.FBZ_COLOR_PATH, sst.FBZ_COLOR_PATH_TEXTURING)
    depth = has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_DEPTH_TEST)
    on_w = has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_W_BUFFER)
    local_alpha = fields.field(shadow_of(glide, sst.FBZ_COLOR_PATH), sst.FBZ_COLOR_PATH_LOCAL_ALPHA)
    reads_z = (depth and not on_w) or has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_FLOAT_Z)
    tmu0 = textured and glide.state.tmus[0].used
    tmu1 = textured and glide.state.tmus[1].used
    return (
        slot_bit(port.SLOT_R, glide.state.color_iterated)
        | slot_bit(port.SLOT_Z, reads_z or has_fog(glide, sst.FOG_SOURCE_Z) or local_alpha == sst.LOCAL_Z)
        | slot_bit(port.SLOT_A, glide.state.alpha_iterated or has_fog(glide, sst.FOG_SOURCE_ALPHA))
        | slot_bit(port.SLOT_W, textured or (depth and on_w) or has_fog(glide, sst.FOG_SOURCE_TABLE))
        | slot_bit(port.SLOT_S0, tmu0)
        | slot_bit(port.SLOT_W0, tmu0)
        | slot_bit(port.SLOT_S1, tmu1)
        | slot_bit(port.SLOT_W1, tmu1)
    )


@native
def glide2_vertex_slots(glide: pointer[Glide]) -> u32:
    """Returns the slots that a Glide 2 vertex has values for, under the present hints."""
    hint = glide.state.stw_hint
    return (
        (1 << port.SLOT_Z | 1 << port.SLOT_A | 1 << port.SLOT_W | 1 << port.SLOT_S0)
        | slot_bit(port.SLOT_R, not glide.state.flat)
        | slot_bit(port.SLOT_W0, hint & gr.STW_HINT_W_DIFF_TMU0 != 0)
        | slot_bit(port.SLOT_S1, hint & gr.STW_HINT_ST_DIFF_TMU1 != 0 or not glide.state.tmus[0].used)
        | slot_bit(port.SLOT_W1, hint & gr.STW_HINT_W_DIFF_TMU1 != 0)
    )


@native
def glide3_vertex_slots(glide: pointer[Glide]) -> u32:
    """Returns the slots that a Glide 3 vertex has values for, under the present layout."""
    with_fog_coordinate: u32 = 1 << port.SLOT_W | 1 << port.SLOT_W0 | 1 << port.SLOT_W1
    return (
        (with_fog_coordinate if has_parameter(glide, gr.PARAM_FOG_EXT) else 0)
        | slot_bit(port.SLOT_R, has_color(glide))
        | slot_bit(port.SLOT_Z, has_parameter(glide, gr.PARAM_Z) or has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_FLOAT_Z))
        | slot_bit(port.SLOT_A, has_alpha(glide))
        | slot_bit(port.SLOT_W, has_parameter(glide, gr.PARAM_Q) or glide.state.clip_space)
        | slot_bit(port.SLOT_S0, has_parameter(glide, gr.PARAM_ST0))
        | slot_bit(port.SLOT_W0, has_parameter(glide, gr.PARAM_Q0))
        | slot_bit(port.SLOT_S1, has_parameter(glide, gr.PARAM_ST1))
        | slot_bit(port.SLOT_W1, has_parameter(glide, gr.PARAM_Q1))
    )


@native
def share_slot(glide: pointer[Glide], slot: u32, source_slot: u32) -> void:
    """If `slot` has no value of its own, it gets the value of `source_slot`, which is sent to all chips."""
    if not glide.parameters.slots >> slot & 1 and glide.parameters.slots >> source_slot & 1:
        glide.parameters.slots |= 1 << slot
        glide.parameters.sources[slot] = glide.parameters.sources[source_slot]


@native
def choose_depth_source(glide: pointer[Glide]) -> void:
    """While a fog coordinate takes the FBI's W, the W-buffer gets its depths through Z."""
    float_z: bint = has_parameter(glide, gr.PARAM_FOG_EXT) and has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_W_BUFFER)
    if float_z != has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_FLOAT_Z):
        set_field(glide, sst.FBZ_MODE, sst.FBZ_MODE_FLOAT_Z, float_z)


@native
def choose_parameters(glide: pointer[Glide]) -> void:
    choose_depth_source(glide)
    slots: u32 = needed_slots(glide) & (glide2_vertex_slots(glide) if glide.api == 2 else glide3_vertex_slots(glide))
    color = slots & 1 << port.SLOT_R
    coordinates = slots & (1 << port.SLOT_S0 | 1 << port.SLOT_S1)
    glide.parameters.slots = slots | color << 1 | color << 2 | coordinates << 1
    glide.parameters.has_tmu_values = slots >> port.SLOT_W0 != 0
    for slot in range(port.SLOT_COUNT):
        glide.parameters.sources[slot] = slot
    share_slot(glide, port.SLOT_W0, port.SLOT_W)
    if glide.card.tmus > 1:
        share_slot(glide, port.SLOT_S1, port.SLOT_S0)
        share_slot(glide, port.SLOT_T1, port.SLOT_T0)
        share_slot(glide, port.SLOT_W1, port.SLOT_W0)
    glide.parameters.stale = False


@native
def start_register(slot: u32) -> u32:
    """The chip has R, G, B, Z, A, S, T and W in that order."""
    if slot < port.SLOT_W:
        return sst.STARTS + 4 * slot
    if slot == port.SLOT_W:
        return sst.TO_FBI | sst.STARTS + 4 * 7
    if slot < port.SLOT_S1:
        return sst.TO_TMU0 | sst.STARTS + 4 * (5 + slot - port.SLOT_S0)
    return sst.TO_TMU1 | sst.STARTS + 4 * (5 + slot - port.SLOT_S1)


@native
def restart(glide: pointer[Glide], vertex: pointer[Vertex]) -> void:
    """Sends the start value of each listed parameter, and no gradients."""
    slots = glide.parameters.slots
    while slots:
        slot = fields.trailing_zeros(slots)
        send_float(glide, start_register(slot), vertex.values[glide.parameters.sources[slot]])
        slots &= slots - 1
