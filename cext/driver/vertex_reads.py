"""Which bytes of its vertices a drawing call reads, on any card. See scrubbing.py.

The scrubber's drivers never draw. They only say which values their state would send to the chip.
"""

from .arguments import Blob
from .c import (
    NULL,
    address,
    array_ptr,
    bint,
    cast,
    gr,
    i32,
    i64,
    inline,
    libc,
    load_u32,
    native,
    pointer,
    port,
    sizeof,
    sst,
    u8,
    u32,
    u64,
    void,
)
from .deferred import apply_state
from .drawing_state import AA_LINES, AA_POINTS, AA_TRIANGLES
from .geometry import Vertex
from .parameter_list import slot_bit
from .scrubbing import (
    ALL_BITS,
    KEPT_VERTEX_RECORD_WORDS,
    MAX_PARAMETER_WORDS,
    Scrubber,
    VertexReads,
    VertexWord,
    copy_of_byte,
    keep_bits,
    keep_range,
)
from .shadow_registers import has_bits
from .state import Glide
from .vertex_layout import has_parameter

PACKED_ALPHA = 0xFF000000
FIRST_VALUE = 3  # The values of a GrVertex come after x, y and z.


@native
def values_read(glide: pointer[Glide]) -> u32:
    """A bit for each of a Glide 2 vertex's values that is sent to the chip."""
    values: u32 = 0
    for slot in range(port.SLOT_COUNT):
        values |= (glide.parameters.slots >> slot & 1) << glide.parameters.sources[slot]
    return values


@native
def mask_if(values: u32, slot: u32) -> u32:
    return ALL_BITS if values >> slot & 1 else 0


@native
def values_beside_fog(glide: pointer[Glide], values: u32) -> u32:
    """Tell which of Z and Q are read, as SLOT_Z and SLOT_W, while a fog coordinate moves Q to other slots."""
    from_q: u32 = 1 << port.SLOT_Z if has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_FLOAT_Z) else 0
    if not has_parameter(glide, gr.PARAM_Q0):
        from_q |= 1 << port.SLOT_W0
    if not has_parameter(glide, gr.PARAM_Q1) and not values >> port.SLOT_W0 & 1:
        from_q |= 1 << port.SLOT_W1
    return values & ~from_q & ~(1 << port.SLOT_W) | slot_bit(port.SLOT_W, values & from_q != 0)


@native
def parameter_mask(glide: pointer[Glide], parameter: u32, values: u32) -> u32:
    """The bits that these values take from each word of a Glide 3 parameter."""
    packed = glide.state.layout.packed
    if parameter == gr.PARAM_XY or (parameter == gr.PARAM_W and glide.state.clip_space):
        return ALL_BITS
    if parameter == gr.PARAM_PARGB and packed:
        return mask_if(values, port.SLOT_R) & ~PACKED_ALPHA | mask_if(values, port.SLOT_A) & PACKED_ALPHA
    if parameter in (gr.PARAM_RGB, gr.PARAM_A) and not packed:
        return mask_if(values, port.SLOT_R if parameter == gr.PARAM_RGB else port.SLOT_A)
    if parameter == gr.PARAM_FOG_EXT:
        return mask_if(values, port.SLOT_W)
    if parameter in (gr.PARAM_Z, gr.PARAM_Q) and has_parameter(glide, gr.PARAM_FOG_EXT):
        values = values_beside_fog(glide, values)
    if parameter == gr.PARAM_Z:
        return mask_if(values, port.SLOT_Z)
    if parameter == gr.PARAM_Q:
        return mask_if(values, port.SLOT_W)
    if parameter in (gr.PARAM_ST0, gr.PARAM_ST1):
        return mask_if(values, port.SLOT_S0 if parameter == gr.PARAM_ST0 else port.SLOT_S1)
    if parameter in (gr.PARAM_Q0, gr.PARAM_Q1):
        return mask_if(values, port.SLOT_W0 if parameter == gr.PARAM_Q0 else port.SLOT_W1)
    return 0


@native
def add_word(reads: pointer[VertexReads], offset: u32, mask: u32, smooth_mask: u32) -> void:
    """Each offset is listed once, with the bits that any card reads there."""
    at: u32 = 0
    while at < reads.word_count and reads.words[at].offset != offset:
        at += 1
    if at == reads.word_count:
        reads.words[at] = VertexWord(offset, 0, 0)
        reads.word_count += 1
        reads.size = max(reads.size, cast(i64, offset) + 4)
    reads.words[at].mask |= mask
    reads.words[at].smooth_mask |= smooth_mask


@native
def add_layout(reads: pointer[VertexReads], glide: pointer[Glide], values: u32) -> void:
    """Add the words that one card reads of a Glide 3 vertex."""
    for parameter in range(gr.PARAM_COUNT):
        if not glide.vertex_format.parameters >> parameter & 1:
            continue
        offset = glide.state.layout.offsets[parameter]
        mask = parameter_mask(glide, parameter, values)
        smooth_mask = parameter_mask(glide, parameter, values | 1 << port.SLOT_A)
        known = address(reads.parameters[parameter])
        if not reads.present >> parameter & 1:
            reads.present |= 1 << parameter
            known.offset = offset
        elif known.offset == offset and known.mask == mask and known.smooth_mask == smooth_mask:
            continue
        known.mask |= mask
        known.smooth_mask |= smooth_mask
        for word in range(gr.PARAM_WORDS[parameter] if smooth_mask else 0):
            add_word(reads, offset + 4 * word, mask, smooth_mask)


@native
def find_vertex_reads(scrubber: pointer[Scrubber]) -> void:
    """Join what each card that has a screen open would read."""
    reads = address(scrubber.vertex)
    reads.is_stale = False
    reads.glide = cast(pointer[Glide], NULL)
    reads.word_count = reads.present = reads.size = 0
    libc.memset(reads.parameters, 0, sizeof(reads.parameters))
    values: u32 = 0
    for card in range(scrubber.count):
        glide = scrubber.drivers[card]
        if glide.screen.is_open:
            if reads.glide == NULL:
                reads.glide = glide
            apply_state(glide)
            if glide.api == 2:
                values |= values_read(glide)
            else:
                add_layout(reads, glide, values_read(glide))
    reads.field_masks[0] = reads.field_masks[1] = ALL_BITS
    for slot in range(port.SLOT_COUNT):
        reads.field_masks[FIRST_VALUE + slot] = mask_if(values, slot)


@native
@inline
def begin_draw(scrubber: pointer[Scrubber], antialiased: bint) -> pointer[Glide]:
    """Give a driver that has a screen open, or null if every card ignores the call."""
    if scrubber.vertex.is_stale:
        find_vertex_reads(scrubber)
    scrubber.antialiased = antialiased
    return scrubber.vertex.glide


@native
@inline
def keep_vertex2(scrubber: pointer[Scrubber], vertex: pointer[Vertex]) -> void:
    source = cast(array_ptr[u32], vertex)
    target = cast(array_ptr[u32], copy_of_byte(scrubber, cast(array_ptr[u8], vertex)))
    for word in range(gr.VERTEX_WORDS):
        target[word] = source[word] & scrubber.vertex.field_masks[word]
    if scrubber.antialiased:
        target[FIRST_VALUE + port.SLOT_A] = source[FIRST_VALUE + port.SLOT_A]


@native
def keep_polygon_vertex(scrubber: pointer[Scrubber], vertices: Blob, index: i64) -> void:
    if (index + 1) * gr.VERTEX_BYTES <= vertices.size:
        keep_vertex2(scrubber, cast(pointer[Vertex], vertices.data + index * gr.VERTEX_BYTES))


@native
def keep_listed_polygon(scrubber: pointer[Scrubber], glide: pointer[Glide], count: i32, vertices: Blob) -> void:
    if count < 3 or cast(i64, count) * gr.VERTEX_BYTES > vertices.size:
        return
    for index in range(count):
        keep_polygon_vertex(scrubber, vertices, index)


@native
def keep_indexed_polygon(
    scrubber: pointer[Scrubber], glide: pointer[Glide], count: i32, indices: Blob, vertices: Blob
) -> void:
    if count <= 0 or 4 * cast(i64, count) > indices.size:
        return
    index_list = cast(array_ptr[u32], indices.data)
    for i in range(count):
        if cast(i32, index_list[i]) < 0:  # The call is ignored, and one negative index is enough to keep it so.
            libc.memset(copy_of_byte(scrubber, indices.data), 0xFF, 4)
            return
    keep_range(scrubber, indices, 0, 4 * cast(i64, count))
    for i in range(count if count >= 3 else 0):
        keep_polygon_vertex(scrubber, vertices, index_list[i])


@native
def is_smoothed(scrubber: pointer[Scrubber], corners: u32) -> bint:
    """Whether a Glide 3 point, line or triangle is anti-aliased on some card."""
    switches: u32 = 0
    for card in range(scrubber.count):
        switches |= scrubber.drivers[card].state.antialiasing
    return switches & (AA_POINTS if corners == 1 else AA_LINES if corners == 2 else AA_TRIANGLES) != 0


@native
@inline
def keep_vertex3(scrubber: pointer[Scrubber], vertices: Blob, start: i64, smooth: bint) -> void:
    reads = address(scrubber.vertex)
    is_whole: bint = start + reads.size <= vertices.size
    for i in range(reads.word_count):
        word = reads.words[i]
        if is_whole or start + word.offset + 4 <= vertices.size:
            keep_bits(scrubber, vertices.data + start + word.offset, word.smooth_mask if smooth else word.mask)


@native
def keep_single_vertex3(scrubber: pointer[Scrubber], vertex: Blob, corners: u32) -> void:
    """The switch for triangles applies only to arrays."""
    keep_vertex3(scrubber, vertex, 0, scrubber.antialiased or (corners < 3 and is_smoothed(scrubber, corners)))


@native
def insert_missing_values(scrubber: pointer[Scrubber], which: u32) -> void:
    """The state may now read more of a strip's kept vertex than it did when that vertex was recorded."""
    for parameter in range(gr.PARAM_COUNT):
        kept = address(scrubber.drivers[0].strip.vertices[which])
        whole, replayed = kept.words + 3 * parameter, scrubber.replayed[which].words + 3 * parameter
        mask = scrubber.vertex.parameters[parameter].mask if kept.present >> parameter & 1 else 0
        is_missing: bint = False
        for word in range(gr.PARAM_WORDS[parameter]):
            is_missing |= (whole[word] ^ replayed[word]) & mask != 0
            replayed[word] = replayed[word] & ~mask | whole[word] & mask
        if is_missing:
            record = scrubber.inserted + scrubber.inserted_words
            record[0], record[1] = gr.keptVertex, 4 * KEPT_VERTEX_RECORD_WORDS - gr.HEADER_BYTES
            record[2], record[3] = which, gr.PARAM_NAMES[parameter]
            libc.memcpy(record + 4, replayed, 4 * MAX_PARAMETER_WORDS)
            scrubber.inserted_words += KEPT_VERTEX_RECORD_WORDS


@native
def follow_strip_vertex(scrubber: pointer[Scrubber], vertices: Blob, start: i64, is_fan: bint) -> void:
    """Add a vertex to the two that are kept, both whole and as a replay would have them."""
    strip, reads = address(scrubber.drivers[0].strip), address(scrubber.vertex)
    if strip.count >= 2 and not is_fan:
        strip.vertices[0], scrubber.replayed[0] = strip.vertices[1], scrubber.replayed[1]
    which = min(strip.count, 1)
    strip.count = which + 1
    whole, replayed = address(strip.vertices[which]), address(scrubber.replayed[which])
    whole.present = reads.present
    for parameter in range(gr.PARAM_COUNT):
        at = start + reads.parameters[parameter].offset
        if reads.present >> parameter & 1 and at + 4 * gr.PARAM_WORDS[parameter] <= vertices.size:
            for word in range(gr.PARAM_WORDS[parameter]):
                whole.words[3 * parameter + word] = load_u32(vertices.data + at + 4 * word)
                replayed.words[3 * parameter + word] = (
                    whole.words[3 * parameter + word] & reads.parameters[parameter].mask
                )


@native
def follow_strip(scrubber: pointer[Scrubber], primitive: u32, count: i64, stride: i64, vertices: Blob) -> void:
    """Track the two vertices that a strip or a fan leaves behind, since a later call may read more of them."""
    strip = address(scrubber.drivers[0].strip)
    if primitive in (gr.PRIMITIVE_TRIANGLE_STRIP_CONTINUE, gr.PRIMITIVE_TRIANGLE_FAN_CONTINUE):
        for which in range(min(strip.count, 2)):
            insert_missing_values(scrubber, which)
    else:
        strip.count = 0
    is_fan: bint = primitive not in (gr.PRIMITIVE_TRIANGLE_STRIP, gr.PRIMITIVE_TRIANGLE_STRIP_CONTINUE)
    if count > 1:  # A fan keeps its first vertex and a strip its last but one, and both keep their last.
        follow_strip_vertex(scrubber, vertices, 0 if is_fan else (count - 2) * stride, is_fan)
    follow_strip_vertex(scrubber, vertices, (count - 1) * stride, is_fan)


@native
def keep_vertex_array(
    scrubber: pointer[Scrubber], glide: pointer[Glide], primitive: u32, count: u32, stride: u32, vertices: Blob
) -> void:
    if count == 0 or cast(u64, count - 1) * stride > vertices.size:
        return
    used: i64 = count
    smooth: bint = False
    if primitive == gr.PRIMITIVE_POINTS:
        smooth = is_smoothed(scrubber, 1)
    elif primitive == gr.PRIMITIVE_LINES:
        used, smooth = count - count % 2, is_smoothed(scrubber, 2)
    elif primitive == gr.PRIMITIVE_LINE_STRIP:
        used, smooth = count if count > 1 else 0, is_smoothed(scrubber, 2)
    elif primitive == gr.PRIMITIVE_TRIANGLES:
        used, smooth = count - count % 3, is_smoothed(scrubber, 3)
    else:
        follow_strip(scrubber, primitive, count, stride, vertices)
    for index in range(used if stride else min(used, 1)):
        keep_vertex3(scrubber, vertices, index * stride, smooth)


@native
def keep_pointed_vertices(
    scrubber: pointer[Scrubber], glide: pointer[Glide], primitive: u32, count: u32, each: u32, vertices: Blob
) -> void:
    keep_vertex_array(scrubber, glide, primitive, count, each, vertices)
