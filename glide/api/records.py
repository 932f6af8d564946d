"""The numbers that frame a record of the command stream (docs/formats/stream.md).

They are apart from the codec because the build generates C and Cython constants from them, and it has no NumPy.
"""

HEADER_BYTES = 8  # A header holds the opcode and the size of the payload.
MAX_PAYLOAD_BYTES = 64 << 20
NULL_SIZE = 0xFFFFFFFF  # A null pointer has this in place of its blob's size.

EXPECT = 1  # The opcode of the record that holds the logged reply of the call before it.

VERTEX_WORDS = 15  # The size of a GrVertex.
VERTEX_BYTES = 4 * VERTEX_WORDS

MAX_SLOTS = 65536  # How many saved states and vertex layouts a stream may keep.
