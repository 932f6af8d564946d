"""The numbers that shape the records of the command stream (docs/formats/stream.md).

They are apart from the codec because the build generates C and Cython constants from them, and it has no NumPy.
"""

HEADER_BYTES = 8  # A header holds the opcode and the size of the payload.
MAX_PAYLOAD_BYTES = 64 << 20
NULL_SIZE = 0xFFFFFFFF  # A null pointer has this in place of its blob's size.

EXPECT = 1  # A record with this opcode holds the logged reply of the call before it.

VERTEX_WORDS = 15  # This is the size of a GrVertex.
VERTEX_BYTES = 4 * VERTEX_WORDS
PACKED_NCC_START = 64  # The chip is given only `packed_data`, which starts at this byte of a GuNccTable.

MAX_SLOTS = 65536  # A stream may keep this many saved states and vertex layouts.
