# The names that the driver's modules import from `c`. c.pyi describes them to mypy.

from cython import (
    address, bint, cast, cfunc, declare, exceptval, inline, nogil, pointer, pointer as array_ptr, sizeof, void
)
from libc cimport math as libm
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cimport card_spec as cards
cimport fields
cimport glide_constants as gr
cimport lengths
cimport port
cimport register_map as sst
from card_spec cimport Card, ScreenMode
from driver cimport memory as libc
from driver.support cimport *
from port cimport Port, TrianglePacket

ctypedef uint8_t u8
ctypedef uint16_t u16
ctypedef uint32_t u32
ctypedef uint64_t u64
ctypedef int32_t i32
ctypedef int64_t i64
ctypedef float f32
ctypedef double f64
ctypedef const char* text
