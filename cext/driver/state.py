"""The driver's structures. The build turns each class into a C struct, and each number into a C constant.

Snapshots are untrusted, so no code uses a stored member as an index without a check. They store members by name, so a
new member needs no migration. A renamed one keeps its old name in `stored_as`, and an array may grow at its end.
"""

from .c import Card, Port, Struct, TrianglePacket, array, bint, f32, gr, i64, pointer, run_of, text, u8, u32, u64

SWAP = gr.EVENT_SWAP
SCREEN = gr.EVENT_SCREEN

# What became of a triangle.
EMPTY = 0
CULLED = 1
DRAWN = 2

# The parameters of a Glide 3 vertex.
PARAM_XY = gr.PARAM_XY
PARAM_Z = gr.PARAM_Z
PARAM_W = gr.PARAM_W
PARAM_Q = gr.PARAM_Q
PARAM_A = gr.PARAM_A
PARAM_RGB = gr.PARAM_RGB
PARAM_PARGB = gr.PARAM_PARGB
PARAM_ST0 = gr.PARAM_ST0
PARAM_Q0 = gr.PARAM_Q0
PARAM_ST1 = gr.PARAM_ST1
PARAM_Q1 = gr.PARAM_Q1
PARAM_COUNT = gr.PARAM_COUNT

# Glide 3's anti-aliasing switches.
SMOOTH_POINTS = 1
SMOOTH_LINES = 2
SMOOTH_TRIANGLES = 4

STATE_SLOT = 0
LAYOUT_SLOT = 1

TMU_COUNT = 2
MIPMAP_COUNT = 1024
MEMORY_BYTES = 0x400000  # Of the frame buffer, and of each TMU.
NULL_HANDLE = 0xFFFFFFFF


class Blob(Struct):
    """The data behind a pointer argument."""

    data: run_of[u8]
    size: u32
    name: text


class Payload(Struct):
    data: run_of[u8]
    size: i64
    used: i64


class Cursor(Struct):
    """Where a record lies in a buffer."""

    start: i64
    end: i64


class Vertex(Struct):
    """A GrVertex. Its fields from `r` on are in the order of the port's slots."""

    x: f32
    y: f32
    z: f32
    values: run_of[f32] = array(12)


class TexInfo(Struct):
    small: u32
    large: u32
    aspect: u32
    format: u32


class Chain(Struct):
    """A texture's levels, in Glide 2's numbers."""

    small: u32
    large: u32
    aspect: u32
    format: u32
    mask: u32


class Polygon(Struct):
    vertices: run_of[Vertex]
    indices: run_of[u32]  # Null for a plain list.
    count: i64


class Sorted(Struct):
    """A triangle's corners from top to bottom, and the differences between them."""

    a: pointer[Vertex]
    b: pointer[Vertex]
    c: pointer[Vertex]
    x1: f32
    x2: f32
    y1: f32
    y2: f32
    area: f32
    mirrored: bint


class Point(Struct):
    x: f32
    y: f32


class Preset(Struct):
    function: u32
    factor: u32
    local: u32
    other: u32


class Row(Struct):
    """Room for one row of texels, or for a palette."""

    words: run_of[u32] = array(256)


class Tmu(Struct):
    copies: run_of[u32] = array(7)  # textureMode to texBaseAddr_3_8
    mipmap_mode: u32
    small: u32
    large: u32
    mask: u32
    used: bint
    handle: u32
    scale_s: f32
    scale_t: f32


class Offsets(Struct):
    of: run_of[u32] = array(PARAM_COUNT)


class Layout(Struct):
    offsets: run_of[u32] = array(PARAM_COUNT)
    enabled: u32  # A bit for each parameter.
    packed: bint


class Axis(Struct):
    """How clip space maps to the window along one axis."""

    half: f32
    center: f32


class Setting(Struct):
    words: run_of[u32] = array(gr.SETTING_WORDS)


class State(Struct):
    """What grGlideGetState saves."""

    copies: run_of[u32] = array(18)  # fbzColorPath to color1
    tmus: run_of[Tmu] = array(TMU_COUNT)
    color_format: u32
    cull_mode: u32
    clip_low: Point
    clip_high: Point
    color_iterated: bint
    color_textured: bint
    alpha_iterated: bint
    alpha_textured: bint
    flat: bint
    flat_color: run_of[f32] = array(3)
    stw_hint: u32
    lod_dither_allowed: bint
    lfb_alpha: u32
    lfb_depth: u32

    # Glide 3 only.
    settings: run_of[Setting] = array(gr.SETTING_COUNT)
    layout: Layout
    clip_space: bint
    viewport_x: Axis
    viewport_y: Axis
    depth_range: Axis
    smooth: u32


class Lock(Struct):
    held: bint
    buffer: u32
    write_mode: u32
    origin: u32
    pipeline: bint


class VideoMode(Struct):
    width: u32
    height: u32
    buffer_pages: u32


class Screen(Struct):
    is_open: bint
    hidden: bint
    width: u32
    height: u32
    refresh: u32
    has_aux: bint
    triple_buffered: bint
    scan_line: u32
    swap_interval: u32
    unfinished: bint
    locks: run_of[Lock] = array(2)  # For reading, and for writing.


class MipMap(Struct):
    """A record of the texture manager."""

    valid: bint
    tmu: u32
    chain: Chain
    width: u32
    height: u32
    mipmap_mode: u32
    s_clamp: u32
    t_clamp: u32
    min_filter: u32
    mag_filter: u32
    lod_bias: u32
    trilinear: bint
    base_address: u32
    texture_mode: u32
    t_lod: u32
    ncc_table: run_of[u8] = array(112)


class Pool(Struct):
    """What the texture manager knows of one TMU."""

    top: u32
    ncc_owners: run_of[u32] = array(2)
    next_ncc: u32


class Manager(Struct):
    count: u32
    pools: run_of[Pool] = array(TMU_COUNT)
    mipmaps: run_of[MipMap] = array(MIPMAP_COUNT)
    multipass_handles: run_of[u32] = array(2)
    multipass_mode: u32


class Remembered(Struct):
    """A Glide 3 vertex as it was given, with three words for each parameter."""

    words: run_of[u32] = array(3 * PARAM_COUNT)
    present: u32  # A bit for each parameter that was read.


class Strip(Struct):
    count: u32
    odd: bint
    vertices: run_of[Remembered] = array(2)


class Counts(Struct):
    triangles_in: u32
    triangles_out: u32
    points: u32
    lines: u32


class Parameters(Struct):
    """What follows from the state for each primitive."""

    stale: bint
    slots: u32  # Those that are sent.
    tmus_differ: bint  # A TMU has values of its own, beyond TMU 0's S and T.
    sources: run_of[u32] = array(12)  # Each slot's index in a vertex's values.


class Reading(Struct):
    """What follows from the layout for each Glide 3 vertex."""

    parameters: u32  # A bit for each that is read.
    size: i64  # The bytes up to the end of the last.
    word_count: u32
    word_offsets: run_of[u32] = array(3 * PARAM_COUNT)  # Of each word in the program's vertex,
    word_places: run_of[u32] = array(3 * PARAM_COUNT)  # and in a remembered one.


class Outcome(Struct):
    """What the latest record brought about."""

    events: u32
    argument: text
    reason: text
    fatal: bint
    given: i64  # With `needed`, the sizes of data that is too short.
    needed: i64


class Reply(Struct):
    index: i64  # Of the call that gave it.
    result: u32
    size: u32
    out: run_of[u8]


class Glide(Struct):
    """One library. A snapshot holds the members from `started` on."""

    api: u32
    strict: bint
    card: Card
    port: pointer[Port]
    slots: run_of[u8]  # A Python dict.
    index: i64
    opcode: u32  # Of the latest call.
    outcome: Outcome
    reply: Reply
    triangles: u64
    holding_writes: bint
    held_writes: u32  # A bit for each copy.
    parameters: Parameters
    reading: Reading
    bare_packet: TrianglePacket
    corners: run_of[Vertex] = array(3)

    started: bint
    ever_started: bint
    state: State
    pending: u64  # A bit for each setting that Glide 3 has yet to apply.
    screen: Screen
    counts: Counts
    strip: Strip
    manager: Manager
