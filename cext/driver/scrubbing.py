"""Copies a command stream for a recording, with zeros in place of the bytes that no card would read.

The scrubber follows the stream with a driver of its own for each card, over a port that does nothing. The copy of a
record starts as zeros, and a rule of reads.py then keeps the bytes that one of those drivers reads.
"""

from .arguments import Blob, RecordSpan
from .c import (
    Struct,
    array,
    array_ptr,
    bint,
    cards,
    cast,
    dispatch,
    gr,
    i64,
    inline,
    libc,
    load_u32,
    native,
    pointer,
    scrub_record,
    setting_group,
    store_u32,
    u8,
    u32,
    void,
)
from .deferred import is_up_to_date
from .kept_vertices import store_kept_parameter
from .state import Glide
from .vertex_types import StripVertex

# There is a driver for each row of the table, and one for the recording's own card, which may have other settings.
MAX_DRIVERS = cards.CARD_COUNT + 1
MAX_PARAMETER_WORDS = 3
MAX_VERTEX_WORDS = MAX_DRIVERS * MAX_PARAMETER_WORDS * gr.PARAM_COUNT
KEPT_VERTEX_RECORD_WORDS = 4 + MAX_PARAMETER_WORDS
ALL_BITS = 0xFFFFFFFF


class VertexWord(Struct):
    """A word of a Glide 3 vertex that is read."""

    offset: u32
    mask: u32  # These bits are read by any primitive.
    smooth_mask: u32  # These bits are read by an anti-aliased primitive.


class VertexReads(Struct):
    """What any card reads of a vertex in the present state."""

    is_stale: bint
    glide: pointer[Glide]  # This is the first driver that has a screen open, or null.
    field_masks: array_ptr[u32] = array(gr.VERTEX_WORDS)  # Glide 2 has one for each word of a GrVertex.
    word_count: u32
    words: array_ptr[VertexWord] = array(MAX_VERTEX_WORDS)
    size: i64  # The last of those words ends here.
    parameters: array_ptr[VertexWord] = array(gr.PARAM_COUNT)  # Each parameter's offset, and the masks of its words.
    present: u32  # This has a bit for each parameter that the layout has.


class Scrubber(Struct):
    count: u32
    drivers: array_ptr[pointer[Glide]] = array(MAX_DRIVERS)  # The first is that of the recording's own card.
    source: array_ptr[u8]
    target: array_ptr[u8]
    is_malformed: bint
    vertex: VertexReads
    antialiased: bint  # The present call reads alpha in any state.
    # The drivers here do not draw, so they cannot tell when a deferred change to lfbMode reaches the chip.
    is_lfb_mode_unknown: bint

    # The first driver's strip holds its two vertices whole. These are the same two as a replay would have them.
    replayed: array_ptr[StripVertex] = array(2)
    # These are keptVertex records that must go before the latest record.
    inserted_words: u32
    inserted: array_ptr[u32] = array(2 * gr.PARAM_COUNT * KEPT_VERTEX_RECORD_WORDS)


@native
@inline
def copy_of_byte(scrubber: pointer[Scrubber], source: array_ptr[u8]) -> array_ptr[u8]:
    """The place in the recording of a byte of the stream."""
    return scrubber.target + (source - scrubber.source)


@native
@inline
def keep_bytes(scrubber: pointer[Scrubber], source: array_ptr[u8], size: i64) -> void:
    libc.memcpy(copy_of_byte(scrubber, source), source, size)


@native
@inline
def keep_bits(scrubber: pointer[Scrubber], word: array_ptr[u8], mask: u32) -> void:
    target = copy_of_byte(scrubber, word)
    store_u32(target, load_u32(target) | load_u32(word) & mask)


@native
def keep_range(scrubber: pointer[Scrubber], blob: Blob, start: i64, size: i64) -> void:
    """Keep the part of a range that the blob has."""
    if 0 <= start < blob.size and size > 0:
        keep_bytes(scrubber, blob.data + start, min(size, blob.size - start))


@native
def keep_words(scrubber: pointer[Scrubber], blob: Blob, start: i64, size: i64, mask: u32) -> void:
    """Keep the same bits of each whole word of a range."""
    if mask == ALL_BITS:
        keep_range(scrubber, blob, start, size)
    elif start >= 0:
        end: i64 = min(start + size, blob.size)
        at: i64
        for at in range(start, end - 3, 4):
            keep_bits(scrubber, blob.data + at, mask)


@native
def is_lfb_mode_pending(glide: pointer[Glide]) -> bint:
    return glide.pending & setting_group(gr.grLfbWriteColorFormat) != 0


@native
def follow_call(
    scrubber: pointer[Scrubber], glide: pointer[Glide], opcode: u32, words: array_ptr[u32], size: u32
) -> bint:
    """Run a call on one of the drivers, and say whether it was carried out."""
    glide.status.events = 0
    dispatch(glide, opcode, words, size)
    if glide.status.events & gr.EVENT_SCREEN or not is_up_to_date(glide):
        scrubber.vertex.is_stale = True
    if opcode == gr.grLfbLock:
        scrubber.is_lfb_mode_unknown = False
    scrubber.is_lfb_mode_unknown |= is_lfb_mode_pending(glide)
    return glide.status.events & (gr.EVENT_IGNORED | gr.EVENT_BAD_RECORD) == 0


@native
def keep_plain_call(
    scrubber: pointer[Scrubber], opcode: u32, words: array_ptr[u32], size: u32, right_size: u32, changes_state: bint
) -> void:
    """Keep all of a call whose arguments are numbers."""
    if size != right_size:
        scrubber.is_malformed = True
        return
    keep_bytes(scrubber, cast(array_ptr[u8], words), size)
    for card in range(scrubber.count if changes_state else 0):
        follow_call(scrubber, scrubber.drivers[card], opcode, words, size)
    if opcode == gr.keptVertex:
        store_kept_parameter(scrubber.replayed, words[0], words[1], words[2], words[3], words[4])


@native
def scrub_records(scrubber: pointer[Scrubber], size: i64, start: i64) -> RecordSpan:
    """Scrub until the end, or up to a record that needs the caller, and give the range of that record.

    Such a record is a snapshot, is malformed, or has been scrubbed but needs `inserted` before it.
    """
    scrubber.is_malformed = False
    scrubber.inserted_words = 0
    while start < size:
        header = cast(array_ptr[u32], scrubber.source + start)
        if size - start < gr.HEADER_BYTES:
            scrubber.is_malformed = True
            break
        opcode, payload_bytes = header[0], header[1]
        end = start + gr.HEADER_BYTES + payload_bytes
        if payload_bytes & 3 or end > size:
            scrubber.is_malformed = True
            break
        keep_bytes(scrubber, scrubber.source + start, gr.HEADER_BYTES)
        if opcode == gr.EXPECT:  # A reply comes from the card, and never from the program's memory.
            keep_bytes(scrubber, cast(array_ptr[u8], header + 2), payload_bytes)
        elif opcode != gr.snapshot:
            scrub_record(scrubber, opcode, header + 2, payload_bytes)
        if opcode == gr.snapshot or scrubber.is_malformed or scrubber.inserted_words:
            return RecordSpan(start, end)
        start = end
    return RecordSpan(start, start)
