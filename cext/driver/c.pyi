"""This file tells mypy of the names that c.pxi, core.pyx and the generated dispatchers bring into scope."""

from collections.abc import Callable
from typing import Annotated, Any, Generic, Self, TypeAlias, TypeVar

import card_spec
import glide_constants
import register_map

_T = TypeVar("_T")

u8: TypeAlias = int
u16: TypeAlias = int
u32: TypeAlias = int
u64: TypeAlias = int
i32: TypeAlias = int
i64: TypeAlias = int
f32: TypeAlias = float
f64: TypeAlias = float
f32x4: TypeAlias = float  # It has four lanes. An operation with an f32 is done to each lane.
bint: TypeAlias = int
text: TypeAlias = str
void: TypeAlias = None

pointer: TypeAlias = Annotated[_T, "a pointer to one value"]

class array_ptr(Generic[_T]):
    """A pointer to the first element of an array."""

    def __getitem__(self, index: int) -> _T: ...
    def __setitem__(self, index: int, value: _T) -> None: ...
    def __add__(self, count: int) -> Self: ...
    def __sub__(self, other: Self) -> int: ...

class Struct:
    def __init__(self, *members: object) -> None: ...

def member(*, stored_as: str = "", default: float = 0) -> Any:
    """As a struct member's value, this gives its name in snapshots, and its value if a snapshot lacks it."""

def array(length: int, *, stored_as: str = "", default: float = 0) -> Any:
    """This is `member` for an array that lies within the struct."""

def native(function: _T) -> _T:
    """This is short for Cython's `cfunc`, `nogil` and `exceptval(check=False)`."""

def inline(function: _T) -> _T: ...
def address(value: _T) -> _T: ...
def declare(kind: type[_T]) -> _T: ...
def cast(kind: type[_T], value: object) -> _T: ...
def sizeof(value: object) -> int: ...

class _Namespace(Generic[_T]):
    def __getattr__(self, name: str) -> _T: ...

class _Lengths(_Namespace[Callable[..., int]]):
    NCC_TABLE_BYTES: int
    SMALLEST_LEVEL: int
    SQUARE_ASPECT: int
    MAX_LFB_SIDE: int
    MAX_VERTEX_OFFSET: int

# The build generates these three modules and their stubs.
sst = register_map  # It has the chip's registers and fields.
gr = glide_constants  # It has Glide's enums as ENUM_MEMBER, each call's opcode, and the stream's constants.
cards = card_spec  # It has the constants and the structs of hw/cards.py.
Card: TypeAlias = card_spec.Card
ScreenMode: TypeAlias = card_spec.ScreenMode

fields: _Namespace[Callable[..., int]]
lengths: _Lengths
libm: _Namespace[Callable[..., float]]
libc: _Namespace[Any]
port: _Namespace[int]
Port: TypeAlias = Any
TrianglePacket: TypeAlias = Any
NULL: Any

# These come from support.pxd.
ONE: f32
HALF: f32
FULL: f32
SNAP_BIAS: f32

def bits_of(value: f32) -> u32: ...
def float_of(bits: u32) -> f32: ...
def load_f32(source: array_ptr[u8]) -> f32: ...
def load_u32(source: array_ptr[u8]) -> u32: ...
def store_u32(target: array_ptr[u8], word: u32) -> None: ...
def lowest_bit(bits: u64) -> u32: ...
def lanes_of(a: f32, b: f32, c: f32, d: f32) -> f32x4: ...
def load_lanes(source: array_ptr[f32]) -> f32x4: ...
def gather_lanes(source: array_ptr[f32], indices: array_ptr[u32]) -> f32x4: ...
def store_lanes(target: array_ptr[f32], lanes: f32x4) -> None: ...
def rarely(condition: bint) -> bint: ...
def pick(first: bint, a: _T, b: _T) -> _T: ...

# These come from core.pyx.
def save_slot(glide: Any, kind: u32, slot: u32, source: object, size: u32) -> None: ...
def load_slot(glide: Any, kind: u32, slot: u32, target: object, size: u32) -> bint: ...

# These come from the generated dispatchers.
def dispatch(glide: Any, opcode: u32, words: array_ptr[u32], size: u32) -> None: ...
def scrub_record(scrubber: Any, opcode: u32, words: array_ptr[u32], size: u32) -> None: ...
def apply_setting(glide: Any, index: u32, words: array_ptr[u32]) -> None: ...
def setting_index(opcode: u32) -> u32: ...
def setting_group(opcode: u32) -> u64: ...
