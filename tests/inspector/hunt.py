"""A small trace with a fault to hunt: in frame 2, a stray call lets the floor cover the sign in front of it."""

import base64

import numpy as np
from compare.logs import BLUE, GREEN, SWAP, call, clear, corners, start, write_log

SIGN, FLOOR = (200, 160, 100, 60), (100, 140, 300, 120)
GREEN_WORD, RED_WORD, BLUE_WORD = 0x07E0, 0xF800, 0x001F
TEXTURE_ADDRESS = 0x1000
LESS, ALWAYS = 1, 7

FIRST_CALL, CALLS_PER_FRAME = 11, 9
STRAY_CALL = FIRST_CALL + 2 * CALLS_PER_FRAME + 5
FLOOR_CALL = STRAY_CALL + 1


def _encoded(array):
    return base64.b64encode(array.tobytes()).decode()


def _setup():
    """A 4x4 texture and its two smaller levels, all of palette entry 5, which is red."""
    info = {"smallLod": 8, "largeLod": 6, "aspect": 3, "format": 5}
    palette = np.where(np.arange(256) == 5, 0xFF0000, np.arange(256)).astype("<u4")
    return [
        call("grDepthBufferMode", 1),
        call("grDepthMask", 1),
        call("grTexDownloadTable", 0, 2, _encoded(palette)),
        call("grTexDownloadMipMap", 0, TEXTURE_ADDRESS, 3, info | {"data": _encoded(np.full(21, 5, np.uint8))}),
        call("grTexSource", 0, TEXTURE_ADDRESS, 3, info),
        call("grTexMipMapMode", 0, 1, 0),
        call("grTexCombine", 0, 1, 0, 1, 0, 0, 0),
    ]


def quad(box, color, depth):
    return call("grDrawPolygonVertexList", 4, [one | {"ooz": depth, "oow": 1} for one in corners(*box, color)])


def _frame(floor_test):
    return [
        clear(BLUE),
        call("grDepthBufferFunction", LESS),
        call("grColorCombine", 1, 0, 0, 2, 0),
        quad(SIGN, GREEN, 100),
        call("grColorCombine", 3, 8, 0, 1, 0),
        call("grDepthBufferFunction", floor_test),
        quad(FLOOR, 0, 200),
        call("grDepthBufferFunction", LESS),
        SWAP,
    ]


def write_hunt(path, faulty=True):
    tests = [LESS, LESS, ALWAYS if faulty else LESS, LESS]
    return write_log(path, [*_setup(), *(one for test in tests for one in _frame(test))], start((512, 384)))
