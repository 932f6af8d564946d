"""Random triangles, fills, LFB accesses and downloads."""

import math

from chip import states
from chip.port import Triangle, float_word, slot_chip

from hw import registers as reg
from hw.model.parameters import PARAMETERS
from hw.model.state import COUNTERS
from hw.snapshot import SLOTS

_FIXED_FRACTION_BITS = {"s": 18, "t": 18, "w": 30}
_SPECIAL_FLOATS = (0.0, -0.0, 1.0, -1.0, 1e-40, 2.0**-16, 2.0**15, 2.0**16, 2.0**31, math.inf, -math.inf, math.nan)


def corners(script, size=None):
    """Three points in sixteenths of a pixel, about `size` pixels apart or anywhere in the area."""
    x, y, width, height = script.area
    if size is not None:
        x, y, width, height = x + script.uniform(0, width), y + script.uniform(0, height), size, size
    grid = script.choice([16, 16, 16, 2, 1])
    points = [
        (round(grid * script.uniform(x, x + width)) / grid, round(grid * script.uniform(y, y + height)) / grid)
        for _ in range(3)
    ]
    if script.chance(0.2):  # Half of a rectangle, as sprites are.
        points[2] = (points[0][0], points[1][1])
    return sorted(points, key=lambda point: point[1]) if script.chance(0.7) else points


def plane_through(points, values):
    (ax, ay), (bx, by), (cx, cy) = points
    a, b, c = values
    area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay) or 1
    return a, ((b - a) * (cy - ay) - (c - a) * (by - ay)) / area, ((c - a) * (bx - ax) - (b - a) * (cx - ax)) / area


def _between(script, high, overshoot):
    """A value for each corner: level, anywhere in range, or at the ends of the range and `overshoot` past them."""
    kind = script.random()
    if kind < 0.2:
        return [script.choice([0, high, script.uniform(0, high)])] * 3
    if kind < (0.3 if overshoot else 0.8):
        return [script.uniform(0, high) for _ in range(3)]
    past = [script.uniform(0, overshoot) for _ in range(3)]
    return [script.choice([-extra, high + extra]) for extra in past]


def _inverse_distances(script, edgy):
    if edgy:
        limit = script.choice([0, 0, 2.0**-32, 2.0**-16, 0.5, 1, 1, 2, 256, 2.0**15, 2.0**16, -1])
        spread = script.scale(-24, 1) * (abs(limit) or script.scale(-16, 0))
        return [limit + script.choice([0, spread, -spread, script.uniform(-spread, spread)]) for _ in range(3)]
    nearest = script.scale(-12, 1)
    return script.choice([[1.0] * 3, [nearest] * 3, *[[nearest * script.scale(-3, 0) for _ in range(3)]] * 4])


def shaded(script, points, edgy=False):
    """A triangle set up from values at its corners, as a driver does. `edgy` puts them where the rules change."""
    overshoot = script.choice([0.5, 1, 2, 3, 300]) if edgy else 0
    values = {slot: _between(script, 255, overshoot) for slot in "rgba"}
    values["z"] = _between(script, 65535, overshoot)
    values["w"] = _inverse_distances(script, edgy)
    for tmu in "01":
        w = values[f"w{tmu}"] = values["w"] if script.chance(0.8) else _inverse_distances(script, edgy)
        texels_a_pixel = script.choice([0, 1, 2, *(script.scale(-4, 7) for _ in range(9))])
        for axis, name in enumerate("st"):
            start = script.choice([0, script.uniform(-300, 300), script.uniform(-9000, 9000) if edgy else 128])
            skew = script.choice([0, script.uniform(-1, 1)])
            reach = [p[axis] - points[0][axis] + skew * (p[1 - axis] - points[0][1 - axis]) for p in points]
            values[name + tmu] = [(start + texels_a_pixel * r) * scale for r, scale in zip(reach, w, strict=True)]
    planes = {slot: plane_through(points, values[slot]) for slot in SLOTS}
    return Triangle(tuple(coordinate for point in points for coordinate in point), planes)


def wild(script, points):
    """Some of an ordinary triangle's numbers replaced by ones of any size."""

    def any_number():
        return script.choice(_SPECIAL_FLOATS) if script.chance(0.15) else script.scale(-34, 34) * script.choice([-1, 1])

    triangle, share = shaded(script, points), script.choice([0.05, 0.3, 1])
    planes = {
        slot: tuple(any_number() if script.chance(share) else value for value in plane)
        for slot, plane in triangle.planes.items()
    }
    return Triangle(triangle.vertices, planes)


def _fixed_word(value, fraction_bits):
    return int(value * 2**fraction_bits) if math.isfinite(value) else 0x80000000


def send(script, triangle):
    """By any of the ways to the registers. Some slots may keep what the last triangle left in them."""
    if script.chance(0.15):
        triangle = Triangle(triangle.vertices, {s: plane for s, plane in triangle.planes.items() if script.chance(0.7)})
    if script.chance(0.6):
        script.do("triangle", triangle)
        return
    is_float, alternate = script.chance(0.5), script.chance(0.5)
    base = reg.FLOAT_TWIN * is_float + reg.ALTERNATE_MAP * alternate

    def load(offset, value, fraction_bits):
        script.write(base + offset, float_word(value) if is_float else _fixed_word(value, fraction_bits))

    for index, coordinate in enumerate(triangle.vertices):
        load(reg.VERTICES.offset + 4 * index, coordinate, 4)
    for slot, plane in triangle.planes.items():
        number = PARAMETERS.index(slot[0])
        for part, value in enumerate(plane):
            offset = reg.STARTS.offset + (12 * number + 4 * part if alternate else 4 * number + 32 * part)
            load(offset | slot_chip(slot), value, _FIXED_FRACTION_BITS.get(slot[0], 12))
    for _ in range(2 if script.chance(0.1) else 1):
        script.set(script.choice([reg.TRIANGLE_CMD, reg.FTRIANGLE_CMD]))


def triangles(script, count, make=shaded, **options):
    for _ in range(count):
        send(script, make(script, corners(script, script.choice([None, None, 4, 12, 40])), **options))


def fill(script):
    states.clip_near_area(script)
    script.set(reg.FASTFILL_CMD)


def _lfb_address(script, bytes_a_pixel):
    x, y, width, height = script.area
    space, side = (reg.WIDE_LFB_SPACE, 2048) if script.is_wide and script.chance(0.8) else (reg.LFB_SPACE, 1024)
    x, y = (x + script.randrange(width)) % side, (y + script.randrange(height)) % side
    return space + (side * y + x) * bytes_a_pixel


def lfb_accesses(script):
    """Single writes, runs of them and reads, in one mode."""
    write_format = script.choice([*reg.LfbFormat, reg.LfbFormat.RGB565, script.randrange(16)])
    plain = reg.LFB_MODE.encode(format=write_format, write_buffer=script.choice([0, 1, 1, 1, script.randrange(4)]))
    # Every bit above the write buffer, or few of them.
    script.write(reg.LFB_MODE.offset, plain | script.word() & script.choice([~0x3F, 0x21C0, 0x20C0, 0x40]))
    size = 4 if write_format in (4, 5, 12, 13, 14) else 2
    for _ in range(2):
        script.write(_lfb_address(script, size) & ~script.choice([0, 3]), script.word())
        script.do("write16", _lfb_address(script, size) + script.choice([0, 2]), script.getrandbits(16))
    # Now and then a run passes the end of a row of addresses.
    address = _lfb_address(script, size) & ~3 | script.choice([0, 0, 0, 0x7F0, 0xFF0])
    script.do("write_words", address & ~0x100000, [script.word() for _ in range(script.randint(1, 12))])
    script.do("write_halves", (address & ~0x100000) + 2, [script.getrandbits(16) for _ in range(script.randint(1, 9))])
    script.do("read", _lfb_address(script, 2))
    script.do("read_words", _lfb_address(script, 2) & ~3, script.randint(1, 40))


def download(script, tmu, levels):
    """Some rows of one of the levels, from their start or from any column."""
    level = script.choice(levels)
    side = 256 >> min(level, 8)
    for row in script.sample(range(side), min(side, 6)):
        address = reg.TEXTURE_SPACE + (tmu << 21 | level << 17 | row << 9)
        if script.chance(0.7):
            script.do("write_words", address, [script.word() for _ in range(min(max(side // 2, 1), 20))])
        else:
            script.write(address + script.randrange(512), script.word())


def change_tables(script, to):
    for _ in range(script.choice([1, 8, 128])):
        script.write(reg.NCC_TABLE0.offset + 4 * script.randint(4, 11) | to, script.word() | 1 << 31)
    for _ in range(script.choice([0, 1, 6])):
        script.write(reg.NCC_TABLE0.offset + 4 * script.randrange(24) | to, script.word())
    script.write(reg.FOG_TABLE.offset + 4 * script.randrange(32), script.word())


def read_counters(script):
    for register in *COUNTERS, reg.STIPPLE:
        script.do("read", register.offset)
