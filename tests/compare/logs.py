"""Small call logs, on a 512x256 screen with no dither, so that every pixel is known."""

import call_logs

RED, GREEN, BLUE, GREY = 0xFF0000, 0x00FF00, 0x0000FF, 0x808080
SIZE = WIDTH, HEIGHT = 512, 256
_RESOLUTIONS = {(512, 256): 11, (512, 384): 3, (640, 480): 7, (800, 600): 8}


def call(name, *args):
    return {"call": name, "args": list(args)}


def screen(size=SIZE, aux=1):
    return [call("grSstWinOpen", 0, _RESOLUTIONS[size], 0, 0, 0, 2, aux), call("grDitherMode", 0)]


def start(size=SIZE, aux=1):
    """Four calls."""
    return [call("grGlideInit"), call("grSstSelect", 0), *screen(size, aux)]


def clear(color=0, depth=0xFFFF):
    return call("grBufferClear", color, 0, depth)


def corners(x, y, width, height, color):
    rgb = {"r": color >> 16, "g": color >> 8 & 255, "b": color & 255, "a": 255}
    return [{"x": x + width * right, "y": y + height * down, **rgb} for right, down in ((0, 0), (1, 0), (1, 1), (0, 1))]


def box(x, y, width, height, color):
    return call("grDrawPolygonVertexList", 4, corners(x, y, width, height, color))


def box_in_halves(*where):
    a, b, c, d = corners(*where)
    return [call("grDrawTriangle", a, b, c), call("grDrawTriangle", a, c, d)]


def ramps():
    """Every value of each field."""
    a, b, c, d = corners(0, 0, WIDTH, HEIGHT, 0)
    a, b, c, d = a | {"b": 255}, b | {"r": 255}, c | {"r": 255, "g": 255}, d | {"g": 255, "b": 255}
    return call("grDrawPolygonVertexList", 4, [a, b, c, d])


SWAP = call("grBufferSwap", 1)


def frames(*colors):
    return [one for color in colors for one in (clear(color), SWAP)]


def write_log(path, calls, opening=None):
    return call_logs.write_log(path, [*(start() if opening is None else opening), *calls])
