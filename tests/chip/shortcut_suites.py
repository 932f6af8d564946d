"""Suites whose states lie on either side of the kernels' short cuts, which wholly random states seldom meet."""

from chip import drawing, states
from chip.port import Triangle

from hw import registers as reg
from hw.registers import Blend, Compare, Factor, Other, TexelFormat

_SMALL_LEVELS = range(5, 9)
_LEVEL_BLEND = {**states.LERP, "factor": Factor.TEXTURE_RGB_OR_LOD}


def _fill_levels(script, tmu, word, varying_bits=0):
    for level in _SMALL_LEVELS:
        side = 256 >> level
        for row in range(side):
            words = [word ^ script.word() & varying_bits for _ in range(max(side // 2, 1))]
            script.do("write_words", reg.TEXTURE_SPACE + (tmu << 21 | level << 17 | row << 9), words)


def _plain_texture(script, tmu):
    """Texels that are all the same, or that differ in a few bits."""
    half = script.choice([0, 0xFFFF, 0xFFFF, 0xFF00, 0x8000 | script.getrandbits(15), script.getrandbits(16)])
    _fill_levels(script, tmu, half * 0x10001, script.choice([0, 0, 0, 0x00FF00FF, 0x0FFF0FFF, 0x00010001]))


def _with_plain_vertices(script, triangle):
    """Colours and alphas of 255, or so near it that they only just differ."""
    full, nearly = (255, 0, 0), [(255.9, 0, 0), (254.99, 0, 0), (256, 0, 0), (255, -1 / 4096, 0), (255, 0, 1 / 16)]
    slots = script.choice(["rgba", "rgba", "rgb", "a"])
    planes = {slot: script.choice(nearly) if script.chance(0.06) else full for slot in slots}
    return Triangle(triangle.vertices, triangle.planes | planes)


def _with_same_coordinates(script, triangle):
    shared = script.choice(["stw"] * 6 + ["st", "sw"])
    return Triangle(triangle.vertices, triangle.planes | {name + "1": triangle.planes[name + "0"] for name in shared})


def _any_size(script):
    return drawing.shaded(script, drawing.corners(script, script.choice([None, None, 6, 40])))


def plain_vertices(script):
    for _ in range(5):
        states.game_fbi(script, textured=script.chance(0.8), blend=0.6)
        states.game_tmu(script, 0)
        for _ in range(5):
            triangle = _any_size(script)
            drawing.send(script, _with_plain_vertices(script, triangle) if script.chance(0.8) else triangle)


def plain_textures(script):
    """Textures of one colour or one alpha, under the tests and blends that such a texture may decide."""
    for _ in range(6):
        states.game_fbi(script, textured=True, blend=0.6)
        if script.chance(0.5):
            combiner = script.choice([states.OTHER, states.MODULATE])
            words = states.combiners(combiner, combiner)
            script.set(reg.FBZ_COLOR_PATH, other_rgb=Other.TEXTURE, other_alpha=Other.TEXTURE, texturing=1, **words)
            script.set(reg.FBZ_MODE, clip=1, write_color=1, chroma_key=script.chance(0.7), dither=script.chance(0.5))
            test = {"function": script.choice(list(Compare)), "reference": script.choice([0, 128, 254, 255])}
            source, destination = script.choice(states.COMMON_BLENDS)
            script.set(reg.ALPHA_MODE, test=1, blend=1, source_rgb=source, destination_rgb=destination, **test)
        both = script.card.tmus == 2 and script.chance(0.4)
        for tmu in range(1 + both):
            combiner = script.choice([states.MODULATE, states.ADD]) if both and not tmu else states.LOCAL
            states.game_tmu(script, tmu, combiner, _SMALL_LEVELS[0])
            _plain_texture(script, tmu)
        for _ in range(3):
            drawing.send(script, _with_plain_vertices(script, _any_size(script)))
            if script.chance(0.3):
                drawing.download(script, script.randrange(1 + both), _SMALL_LEVELS)


def trilinear(script):
    """Even levels on one TMU and odd ones on the other, with the same coordinates, and now and then one field off."""
    for _ in range(5):
        states.game_fbi(script, textured=True, blend=0.2)
        mode = {name: script.chance(0.9) for name in ("perspective", "bilinear_minify", "bilinear_magnify")}
        mode |= {"clamp_s": script.chance(0.2), "lod_dither": script.chance(0.1), "trilinear": 1}
        mode["format"] = script.choice([TexelFormat.RGB565, TexelFormat.ARGB4444, TexelFormat.P8])
        largest = script.randint(0, 3)
        lod = {"min": 4 * largest, "max": 32, "bias": script.randint(-4, 4), "split": 1, "aspect": script.randrange(3)}
        odd, blend = script.randrange(2), {**_LEVEL_BLEND, "reverse_blend": script.randrange(2)}
        for tmu, combiner in enumerate([blend, states.LOCAL]):
            to = reg.TO_TMU0 << tmu
            script.set(reg.TEXTURE_MODE, to, **mode, **states.combiners(combiner, combiner))
            script.set(reg.T_LOD, to, odd=odd ^ tmu, **lod)
            script.set(reg.TEX_BASE, to, address=states.texture_base(script))
        for _ in range(4):
            drawing.send(script, _with_same_coordinates(script, _any_size(script)))
            if script.chance(0.15):
                states.nudge(script, [reg.TEXTURE_MODE, reg.T_LOD])


def hidden_blends(script):
    """Blended triangles among opaque ones that cover whole bands, so that some are hidden later."""
    states.set_layout(script, stride=2, pages=4, y_origin=47)
    states.set_clip(script, 0, 128, 0, 48)
    script.area = (0, 0, 128, 48)
    for layer in range(8):
        states.game_fbi(script, textured=script.chance(0.6), blend=1)
        states.game_tmu(script, 0)
        depth = {"depth_test": script.chance(0.7), "depth_function": script.choice([1, 3, 4, 6, 7])}
        script.set(reg.FBZ_MODE, clip=1, write_color=1, dither=1, write_aux=script.chance(0.5), **depth)
        if layer % 2:
            script.set(reg.ALPHA_MODE)
        elif script.chance(0.3):
            script.set(reg.ALPHA_MODE, blend=1, source_rgb=Blend.COLOR)
        for _ in range(2):
            across = [(-90, script.randint(-30, 20)), (200, script.randint(-30, 70)), (script.randint(-90, 90), 90)]
            drawing.send(script, drawing.shaded(script, across))
        drawing.triangles(script, 1)


def deep_walls(script):
    """Wide triangles, many deep, whose Z is in range and whose W is short. Some reach the end of the stride."""
    states.set_layout(script, stride=2, pages=4, y_origin=47)
    states.set_clip(script, script.choice([0, 3]), script.choice([128, 128, 125]), 0, 48)
    script.area = (0, 0, 128, 48)
    shared = {"clip": 1, "write_color": 1, "w_buffer": script.chance(0.5), "flip_y": script.chance(0.3)}
    for _ in range(8):
        states.game_fbi(script, textured=script.chance(0.6), blend=1)
        states.game_tmu(script, 0)
        depth = {"depth_test": 1, "depth_function": script.choice([1, 3, 4, 6]), "write_aux": script.chance(0.6)}
        script.set(reg.FBZ_MODE, dither=1, **shared, **depth)
        if script.chance(0.6):
            script.set(reg.ALPHA_MODE)
        for _ in range(3):
            left, right = script.uniform(-60, 50), script.uniform(80, 190)
            points = [(left, script.uniform(-20, 20)), (right, script.uniform(-20, 70)), (script.uniform(0, 128), 70)]
            triangle = drawing.shaded(script, script.sample(points, 3))
            z = script.uniform(20000, 45000), script.uniform(-50, 50), script.uniform(-50, 50)
            scale = script.scale(-12, -1)
            w = scale, scale * script.uniform(-0.002, 0.002), scale * script.uniform(-0.002, 0.002)
            drawing.send(script, Triangle(triangle.vertices, triangle.planes | {"z": z, "w": w}))


def dense_mesh(script):
    """Small shaded triangles piled up under the Z buffer, with a larger one and a colour out of range now and then."""
    x, y, _, _ = script.area
    script.area = (x + 8, y + 8, 24, 24)
    for _ in range(3):
        states.game_fbi(script, textured=False, blend=0.1)
        depth = {"depth_test": script.chance(0.9), "depth_function": script.choice([1, 3, 4, 6, *range(8)])}
        dither = {"dither": script.chance(0.8), "dither_2x2": script.chance(0.3)}
        script.set(reg.FBZ_MODE, clip=1, write_color=1, write_aux=1, flip_y=script.chance(0.2), **depth, **dither)
        for _ in range(60):
            points = drawing.corners(script, script.choice([2, 4, 4, 7, 7, 12, 30]))
            triangle = drawing.shaded(script, points, edgy=script.chance(0.05))
            z = script.uniform(9000, 50000), script.uniform(-300, 300), script.uniform(-300, 300)
            drawing.send(script, Triangle(triangle.vertices, triangle.planes | {"z": z}))


def w_near_limits(script):
    """W that crosses 2**-14 or 1 within a triangle, or stops just short of it."""
    for _ in range(5):
        states.game_fbi(script, textured=True, blend=0.1, fog=0.7)
        states.game_tmu(script, 0)
        for _ in range(4):
            triangle = _any_size(script)
            limit, side = script.choice([(2.0**-14, 1), (1.0, -1)])
            values = [limit * (1 + side * script.scale(-20, -1) * script.choice([1, 1, 1, 1, 0, -1])) for _ in range(3)]
            w = drawing.plane_through(list(zip(triangle.vertices[::2], triangle.vertices[1::2], strict=True)), values)
            drawing.send(script, Triangle(triangle.vertices, triangle.planes | {"w": w, "w0": w}))
