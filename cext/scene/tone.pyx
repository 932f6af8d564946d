# module: glide.scene.rendering.baked._tone
"""The baked path's tone pass: three RGB565 layers to one dithered picture (docs/reference/baked.md §2)."""

from libc.stdint cimport uint8_t, uint16_t

import numpy as np

# These are 15 minus the card's own matrix, so that this dither partly cancels that of the layers.
cdef uint8_t[4][4] THRESHOLDS = [[15, 7, 13, 5], [3, 11, 1, 9], [12, 4, 14, 6], [0, 8, 2, 10]]


cdef inline unsigned int channel(
    const uint8_t* table, unsigned int bits, unsigned int shift, const uint16_t* layers, unsigned int threshold
) noexcept nogil:
    """Tone-map and dither one channel of a pixel, and shift it to its place in the word."""
    cdef unsigned int mask = (1 << bits) - 1
    cdef unsigned int level = table[
        (layers[2] >> shift & mask) << 2 * bits | (layers[1] >> shift & mask) << bits | layers[0] >> shift & mask
    ]
    return ((level << bits - 4) - (level >> 4) + (level >> 12 - bits) + threshold) >> 4 << shift


def combine(
    const uint16_t[:, ::1] surfaces,
    const uint16_t[:, ::1] highlights,
    const uint16_t[:, ::1] reflections,
    const uint8_t[:, :, ::1] five_bits,
    const uint8_t[:, :, ::1] six_bits,
):
    """Each table gives a channel's display level, indexed by its value in the third, the second and the first layer."""
    cdef Py_ssize_t x, y, height = surfaces.shape[0], width = surfaces.shape[1]
    if not np.shape(surfaces) == np.shape(highlights) == np.shape(reflections):
        raise ValueError("the layers differ in size")
    if np.shape(five_bits) != (32, 32, 32) or np.shape(six_bits) != (64, 64, 64):
        raise ValueError("a table must have an entry for each three fields")
    result = np.empty((height, width), np.uint16)
    cdef uint16_t[:, ::1] picture = result
    cdef const uint8_t* five = &five_bits[0, 0, 0]
    cdef const uint8_t* six = &six_bits[0, 0, 0]
    cdef uint16_t[3] layers
    cdef unsigned int threshold
    # Most pixels have no highlight and no reflection, so each of their channels needs only one small table.
    cdef uint16_t[16][3][64] plain
    layers[1] = layers[2] = 0
    for threshold in range(16):
        for x in range(64):
            layers[0] = (x & 31) << 11 | x << 5 | x & 31
            plain[threshold][0][x] = channel(five, 5, 11, layers, threshold)
            plain[threshold][1][x] = channel(six, 6, 5, layers, threshold)
            plain[threshold][2][x] = channel(five, 5, 0, layers, threshold)
    with nogil:
        for y in range(height):
            for x in range(width):
                layers[0], layers[1], layers[2] = surfaces[y, x], highlights[y, x], reflections[y, x]
                threshold = THRESHOLDS[y & 3][x & 3]
                if not layers[1] | layers[2]:
                    picture[y, x] = (
                        plain[threshold][0][layers[0] >> 11]
                        | plain[threshold][1][layers[0] >> 5 & 63]
                        | plain[threshold][2][layers[0] & 31]
                    )
                    continue
                picture[y, x] = (
                    channel(five, 5, 11, layers, threshold)
                    | channel(six, 6, 5, layers, threshold)
                    | channel(five, 5, 0, layers, threshold)
                )
    return result
