"""The state of one Glide library.

Snapshots are untrusted, so no code uses a stored member as an index without a check. They store members by name, so a
new member needs no migration. A renamed one keeps its old name in `stored_as`, and an array may grow at its end.
"""

from .c import Card, Port, Struct, TrianglePacket, array, array_ptr, bint, i64, pointer, text, u8, u32, u64
from .drawing_state import State
from .geometry import ParameterList, Vertex
from .texture_types import TextureManager, TextureSpan
from .vertex_types import Strip, VertexFormat

MAX_REFUSALS = 256
REFUSAL_WORDS = 24


class Lock(Struct):
    held: bint
    buffer: u32
    write_mode: u32
    origin: u32
    pipeline: bint


class Screen(Struct):
    is_open: bint
    hidden: bint
    width: u32
    height: u32
    refresh: u32
    has_aux: bint  # An aux buffer was asked for.
    triple_buffered: bint  # Three colour buffers were asked for. The card may still have only two.
    scan_line: u32
    swap_interval: u32
    swap_history: u32  # It has four bits for each of the last swaps, with the latest lowest.
    free_bytes: u32  # On a card with shared memory, the buffers leave this much for textures and commands.
    is_glide_2_1: bint  # grSstOpen opened it.
    other_padding: bint  # Mip levels lie as on the other kind of card, since a snapshot of one was restored.
    unfinished: bint  # Something was drawn since the last swap.
    locks: array_ptr[Lock] = array(2)  # The read lock comes first, then the write lock.


class Counts(Struct):
    triangles_in: u32
    triangles_out: u32
    points: u32
    lines: u32


class CallStatus(Struct):
    """The events of the latest record, and the reason for any refusal or error."""

    events: u32
    argument: text
    reason: text
    cause: u32
    fatal: bint
    given: i64  # For data that is too short, these two are its size and the size that the call reads.
    needed: i64


class Refusal(Struct):
    """One kind of ignored call, with the number and the first words of its first instance."""

    opcode: u32
    argument: text
    reason: text
    cause: u32
    count: i64
    index: i64
    size: u32
    words: array_ptr[u32] = array(REFUSAL_WORDS)


class Reply(Struct):
    index: i64  # This is the number of the call that replied.
    result: u32
    size: u32
    out: array_ptr[u8]


class Glide(Struct):
    """One library. A snapshot holds the members from `started` on."""

    api: u32
    strict: bint
    card: Card
    port: pointer[Port]
    slots: array_ptr[u8]  # This points to a Python dict of saved states.
    index: i64
    opcode: u32  # This is the opcode of the latest call.
    status: CallStatus
    refusal_count: u32
    refusals: array_ptr[Refusal] = array(MAX_REFUSALS)
    reply: Reply
    triangles: u64
    holding_writes: bint
    held_writes: u32  # It has a bit for each shadow register that is yet to be written.
    parameters: ParameterList
    vertex_format: VertexFormat
    positions_packet: TrianglePacket
    texture_span: TextureSpan
    corners: array_ptr[Vertex] = array(3)

    started: bint
    ever_started: bint
    state: State
    pending: u64  # It has a bit for each setting that Glide 3 has yet to apply.
    screen: Screen
    counts: Counts
    strip: Strip
    manager: TextureManager
    has_alpha_palette: bint  # The latest table download was a PALETTE_6666_EXT.
    unified_textures: bint  # TEXUMA is on.
