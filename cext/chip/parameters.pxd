# cython: infer_types=True
# The triangle registers: loading them (chip reference, 5.1) and sub-pixel correction (5.2).

from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t

from chip.state cimport Chip
from chip.words cimport word_at
from pixels.triangle cimport START, STEP_X, STEP_Y, Parameter64, Parameters
from port cimport SLOT_A, SLOT_B, SLOT_COUNT, SLOT_G, SLOT_R, SLOT_W, SLOT_Z, TrianglePacket
from vector.lanes cimport (
    any_lane, f32x4, float_bits, four_floats, four_ints, i32x4, load_f32x4, load_float_pairs, low_halves, maximum,
    select, splat_i32x4, store, truncated, with_last_lane
)


cdef enum:
    SLOTS_OF_64_BITS = (1 << SLOT_COUNT) - (1 << SLOT_W)

    # Floats' bits. Below these a scaled value fits its type, and the processor converts it as the chip does.
    TWO_TO_THE_19 = (127 + 19) << 23
    TWO_TO_THE_27 = (127 + 27) << 23
    TWO_TO_THE_31 = (127 + 31) << 23


cdef inline int64_t fixed_from_float(uint32_t bits, int fraction_bits, int width) noexcept nogil:
    cdef uint64_t magnitude = 1 << 23 | bits & 0x7FFFFF
    cdef int shift = <int>(bits >> 23 & 255) - 150 + fraction_bits
    if shift >= width:
        magnitude = (<uint64_t>1 << (width - 1)) - 1
    elif shift >= 0:
        magnitude <<= shift
    else:
        magnitude >>= min(-shift, 63)
    return -magnitude if bits >> 31 else magnitude


cdef inline Parameter64* parameter64_in(Parameters* parameters, int slot) noexcept nogil:
    return <Parameter64*>(<char*>&parameters.w + (slot - SLOT_W) * sizeof(Parameter64))


cdef inline int32_t* color_slot(Parameters* parameters, int slot, int term) noexcept nogil:
    return <int32_t*>&parameters.rgba[term] + (3 if slot == SLOT_A else slot)


cdef inline int64_t get_term(Parameters* parameters, int slot, int term) noexcept nogil:
    if slot >= SLOT_W:
        return parameter64_in(parameters, slot).terms[term]
    return <int32_t>parameters.z[term] if slot == SLOT_Z else color_slot(parameters, slot, term)[0]


cdef inline void set_term(Parameters* parameters, int slot, int term, int64_t value) noexcept nogil:
    if slot >= SLOT_W:
        parameter64_in(parameters, slot).terms[term] = value
    elif slot == SLOT_Z:
        parameters.z[term] = value
    else:
        color_slot(parameters, slot, term)[0] = <int32_t>(<uint32_t>value << 8) >> 8


cdef inline void load_term(Parameters* parameters, int slot, int term, uint32_t value, bint is_float) noexcept nogil:
    cdef bint is_w = (slot - SLOT_W) % 3 == 0
    cdef int64_t loaded = <int32_t>value
    if slot < SLOT_W:
        loaded = fixed_from_float(value, 12, 32) if is_float else loaded
    else:
        loaded = fixed_from_float(value, 32, 64) if is_float else loaded * (4 if is_w else 1 << 14)
    set_term(parameters, slot, term, loaded)


cdef inline int16_t* coordinate(Chip* chip, int index) noexcept nogil:
    """Ax, Ay, Bx, By, Cx or Cy."""
    return <int16_t*>chip.vertices + index


cdef inline void load_vertex(Chip* chip, int index, uint32_t value, bint is_float) noexcept nogil:
    coordinate(chip, index)[0] = (fixed_from_float(value, 4, 32) if is_float else value) - chip.vertex_shift


cdef inline i32x4 magnitudes(f32x4 values) noexcept nogil:
    """The magnitudes as integers that sort in the same order, with NaN above all."""
    return float_bits(values) & 0x7FFFFFFF


cdef inline f32x4 rgba_of(const float* slots) noexcept nogil:
    return with_last_lane(load_f32x4(slots + SLOT_R), slots[SLOT_A])


cdef inline bint load_ordinary_packet(Chip* chip, const TrianglePacket* packet) noexcept nogil:
    """Load a packet's registers, four at a time. False if a value is too large for that: load them all again."""
    cdef Parameters* parameters = &chip.parameters
    cdef const float* terms[3]
    cdef uint32_t slots = packet.slots & chip.present_slots
    terms[START] = &packet.start[0]
    terms[STEP_X] = &packet.step_x[0]
    terms[STEP_Y] = &packet.step_y[0]

    ab = load_float_pairs(packet.vertices, packet.vertices + 2)
    c = load_float_pairs(packet.vertices + 4, packet.vertices + 4)
    store(chip.vertices, low_halves(truncated(ab * 16.0) - chip.vertex_shift, truncated(c * 16.0) - chip.vertex_shift))
    too_large: i32x4 = maximum(magnitudes(ab), magnitudes(c)) > TWO_TO_THE_27 - 1

    is_sent: i32x4 = (splat_i32x4(slots) & four_ints(1 << SLOT_R, 1 << SLOT_G, 1 << SLOT_B, 1 << SLOT_A)) > 0
    largest: i32x4 = splat_i32x4(0)
    for term in range(3):
        rgba: f32x4 = rgba_of(terms[term])
        largest = maximum(largest, magnitudes(rgba))
        parameters.rgba[term] = select(is_sent, truncated(rgba * 4096.0) << 8 >> 8, parameters.rgba[term])
    largest &= is_sent

    if slots >> SLOT_Z & 1:
        z = four_floats(packet.start[SLOT_Z], packet.step_x[SLOT_Z], packet.step_y[SLOT_Z], packet.start[SLOT_Z])
        largest = maximum(largest, magnitudes(z))
        store(parameters.z, truncated(z * 4096.0))

    if slots & SLOTS_OF_64_BITS:
        for slot in range(SLOT_W, SLOT_COUNT):
            if slots >> slot & 1:
                for term in range(3):
                    if word_at(terms[term], slot) & 0x7FFFFFFF >= TWO_TO_THE_31:
                        return False
                    parameter64_in(parameters, slot).terms[term] = <int64_t>(terms[term][slot] * <float>4294967296.0)
    return not any_lane(too_large | (largest > TWO_TO_THE_19 - 1))


cdef inline void correct_parameter64(Parameter64* parameter, int64_t cx, int64_t cy) noexcept nogil:
    parameter.terms[START] += <int64_t>(cx * parameter.terms[STEP_X] + cy * parameter.terms[STEP_Y]) >> 4


cdef inline void correct_to_pixel_centre(Chip* chip, bint is_textured) noexcept nogil:
    cdef Parameters* p = &chip.parameters
    cdef int32_t cx = 8 - (chip.vertices[0].x & 15), cy = 8 - (chip.vertices[0].y & 15)
    p.rgba[START] = (p.rgba[START] + ((p.rgba[STEP_X] * cx + p.rgba[STEP_Y] * cy) >> 4)) << 8 >> 8
    p.z[START] += (<int64_t>cx * <int32_t>p.z[STEP_X] >> 4) + (<int64_t>cy * <int32_t>p.z[STEP_Y] >> 4)
    correct_parameter64(&p.w, cx, cy)
    if is_textured:
        for tmu in range(2):
            correct_parameter64(&p.tmus[tmu].s, cx, cy)
            correct_parameter64(&p.tmus[tmu].t, cx, cy)
            correct_parameter64(&p.tmus[tmu].w, cx, cy)
