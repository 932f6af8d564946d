"""The terms in which the API table describes a call."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from glide.api.records import VERTEX_WORDS
from hw.cards import CardSpec, Extension


class Kind(Enum):
    """What a parameter or a result is. docs/formats/stream.md gives each one's place in a record."""

    I32 = auto()
    U32 = auto()
    U8 = auto()
    U16 = auto()
    I16 = auto()
    BOOL = auto()
    F32 = auto()
    HANDLE = auto()  # A window or a context is pointer-sized in C, but only 32 bits count.

    SAVE_SLOT = auto()  # An opaque block that the call fills. The stream names it by a number.
    LOAD_SLOT = auto()  # A block of that kind, which the call reads.

    VERTEX = auto()  # One GrVertex.
    TEX_INFO = auto()  # A GrTexInfo whose data is not read.
    TEXTURE = auto()  # A GrTexInfo and its data.

    BYTES = auto()
    CURSOR = auto()  # A pointer to a pointer to bytes. The inner one is moved past them.
    WORDS = auto()  # An array of 32-bit integers.
    VERTICES = auto()  # An array of GrVertex.
    POINTERS = auto()  # An array of pointers, each to a Glide 3 vertex.

    OUT_WORDS = auto()
    OUT_BYTES = auto()
    OUT_LFB_INFO = auto()  # Three words come back: the stride, the write mode and the origin.

    UNUSED = auto()  # A pointer that is never followed.
    STRING = auto()  # Only a result can be a string.
    HOST = auto()  # A value that belongs to the host, which no stream can hold.


SCALARS = frozenset({Kind.I32, Kind.U32, Kind.U8, Kind.U16, Kind.I16, Kind.BOOL, Kind.F32, Kind.HANDLE})
SLOTS = frozenset({Kind.SAVE_SLOT, Kind.LOAD_SLOT})
BLOBS = frozenset({Kind.TEXTURE, Kind.BYTES, Kind.CURSOR, Kind.WORDS, Kind.VERTICES, Kind.POINTERS})
OUTPUTS = frozenset({Kind.OUT_WORDS, Kind.OUT_BYTES, Kind.OUT_LFB_INFO})

# The words that each kind takes in the fixed part of a record. A blob's size is the last of them.
WORD_COUNTS = {
    **dict.fromkeys(SCALARS | SLOTS | BLOBS, 1),
    **dict.fromkeys(OUTPUTS | {Kind.UNUSED}, 0),
    Kind.VERTEX: VERTEX_WORDS,
    Kind.TEX_INFO: 4,
    Kind.TEXTURE: 5,
    Kind.POINTERS: 2,
}


class Element(Enum):
    """What a BYTES pointer points at, where the call says."""

    U8 = auto()
    U16 = auto()
    VERTEX3 = auto()  # Glide 3 vertices, in the program's layout. There is one, unless `vertex_count` is given.


class Role(Enum):
    """What a call is for, as far as a tool needs to know."""

    STATE = auto()
    QUERY = auto()
    DOWNLOAD = auto()
    DRAW = auto()
    CLEAR = auto()
    STORE = auto()  # The call writes pixels through the linear frame buffer.
    SWAP = auto()
    OPEN = auto()
    CLOSE = auto()
    RESTORE = auto()


class Linkage(Enum):
    """How a C program reaches a call."""

    DECLARED = auto()
    UNDECLARED = auto()  # It is exported, though 3dfx's glide.h does not mention it.
    PROC_ADDRESS = auto()
    NONE = auto()  # It is not a function. Only a stream has it.


@dataclass(frozen=True)
class Param:
    """A parameter, or with an empty name a result.

    `length`, `start`, `count` and `stride` are C expressions over the call's parameters and the functions of
    cext/lengths.h. A pointer's data is the `length` bytes from `start` bytes past it. With a `count` there are that
    many pieces of `length` bytes: one behind each of an array's pointers, or the rows of an output, `stride` apart.

    If the call reads only some of the `length` bytes, the rest may be unmapped. `parts` then names the function of the
    C libraries that copies the right ones, with its arguments.
    """

    name: str
    kind: Kind
    c_type: str
    enum: type[IntEnum] | None = None
    checked: bool = False  # A value outside the enum makes the driver ignore the call.
    optional: bool = False  # A pointer may be null, and a checked number may be -1.
    names_tmu: bool = False  # The driver ignores the call if the card lacks this TMU.
    unread: bool = False  # No card reads the value, so a recording holds 0 for it.
    hexadecimal: bool = False  # A dump shows the value in hexadecimal.
    element: Element | None = None
    vertex_count: str = ""  # For an array of VERTEX3, the parameter that counts the vertices.
    vertex_stride: str = ""  # For such an array, the parameter that gives the distance between two vertices.
    length: str = ""
    start: str = ""
    count: str = ""
    stride: str = ""
    parts: str = ""


@dataclass(frozen=True)
class Call:
    """One function as one version of Glide has it. A call that only concerns the host has no opcode.

    `reads` says which bytes behind the call's pointers a recording keeps. It is a call of a function in
    cext/driver/reads.py, with parameters and numbers as arguments. A single vertex and a GrTexInfo need no rule.
    """

    name: str
    opcode: int | None
    summary: str
    params: tuple[Param, ...] = ()
    result: Param | None = None
    role: Role = Role.STATE
    linkage: Linkage = Linkage.DECLARED
    needs_screen: bool = True
    needs: Extension | None = None  # A card that lacks it ignores the call.
    inert: bool = False  # The call does nothing.
    group: str = ""  # Glide 3 defers the calls of a group, and later applies them together, in the table's order.
    own_handler: bool = False  # Glide 3 has a handler of its own for the call, whose name ends in 3.
    wrapped: bool = False  # The C export is written by hand, in cext/dropin.
    antialiased: bool = False  # The call reads the alpha of its vertices in any state.
    loads_table: bool = False  # The call may replace a TMU's palette or one of its NCC tables.
    syncs: bool = False  # The call waits for the card, or may change how stores through a pointer are taken.
    is_glide_2_1: bool = False  # 3dfx dropped the call after that version.
    gives_pointer: str = ""  # The C type of a result that is the host's own, and so is not in the stream.
    reads: str = ""
    failure: int = 0  # The result of an ignored call.
    unlisted_output: Param | None = None  # An output that no parameter points at.
    api: int = 0  # The version of Glide, which `table.calls` fills in.

    @property
    def handler(self) -> str:
        """The name of the driver's function that carries the call out."""
        return f"{self.name}3" if self.own_handler and self.api == 3 else self.name

    @property
    def host_only(self) -> bool:
        return self.opcode is None

    @property
    def outputs(self) -> tuple[Param, ...]:
        """The pointers that the call writes through. They share one run of output bytes, in order."""
        return tuple(param for param in (*self.params, self.unlisted_output) if param and param.kind in OUTPUTS)

    @property
    def replies(self) -> bool:
        """Whether the caller has to wait for something."""
        return self.result is not None or bool(self.outputs)

    @property
    def fixed_words(self) -> int:
        return sum(WORD_COUNTS[param.kind] for param in self.params)

    def is_on(self, card: CardSpec) -> bool:
        """Whether a card has this call."""
        return self.needs is None or self.needs in card.extensions
