"""Random register states: those that games use, and those that nothing would."""

from hw import registers as reg
from hw.registers import Blend, Compare, Factor, Other, TexelFormat

# Combiner words, as Glide's common functions set them.
LOCAL = {"zero_other": 1, "add_local": 1}
OTHER = {}
MODULATE = {"factor": Factor.LOCAL, "reverse_blend": 1}
ADD = {"add_local": 1}
ZERO = {"zero_other": 1}
LERP = {"subtract_local": 1, "add_local": 1}
COMMON_COMBINERS = [
    *[LOCAL, OTHER, MODULATE] * 4,
    ADD,
    ZERO,
    {"subtract_local": 1},
    {"zero_other": 1, "add_local_alpha": 1},
    {**LOCAL, "invert": 1},
    {**MODULATE, "add_local_alpha": 1},
    {"factor": Factor.LOCAL_ALPHA, "reverse_blend": 1},
    {"factor": Factor.OTHER_ALPHA, "reverse_blend": 1},
    {**LERP, "factor": Factor.LOCAL_ALPHA},
    {**LERP, "factor": Factor.TEXTURE_ALPHA_OR_DETAIL, "reverse_blend": 1},
    {**LERP, "factor": Factor.TEXTURE_RGB_OR_LOD},
]
COMMON_BLENDS = [
    *[(Blend.SOURCE_ALPHA, Blend.ONE_MINUS_SOURCE_ALPHA)] * 3,
    (Blend.ONE, Blend.ONE),
    (Blend.ONE, Blend.ZERO),
    (Blend.ZERO, Blend.ONE),
    (Blend.SOURCE_ALPHA, Blend.ONE),
    (Blend.ONE, Blend.ONE_MINUS_SOURCE_ALPHA),
    (Blend.COLOR, Blend.ZERO),
    (Blend.ZERO, Blend.COLOR),
    (Blend.COLOR, Blend.COLOR),
    (Blend.SATURATE_OR_UNFOGGED, Blend.ONE),
    (Blend.DESTINATION_ALPHA, Blend.ONE_MINUS_DESTINATION_ALPHA),
]


def combiners(rgb, alpha):
    return {f"rgb_{name}": v for name, v in rgb.items()} | {f"alpha_{name}": v for name, v in alpha.items()}


def set_layout(script, stride, pages, y_origin, triple=False, no_texturing=False):
    script.do("set_init_enable", 1)
    script.set(reg.FBI_INIT1, stride=stride)
    script.set(reg.FBI_INIT2, buffer_pages=pages, triple_buffer=triple)
    script.set(reg.FBI_INIT3, y_origin=y_origin, alternate_map=1, no_texturing=no_texturing)
    if script.is_wide:
        buffers = {"triple_buffer": triple, "single_buffer": script.chance(0.1), "aux": script.chance(0.9)}
        script.set(reg.BUFFER_LAYOUT, stride=stride, buffer_pages=pages, y_origin=y_origin, **buffers)


def set_clip(script, left, right, low, high):
    limit = 4095 if script.is_wide else 1023
    left, right, low, high = (min(max(edge, 0), limit) for edge in (left, right, low, high))
    script.set(reg.CLIP_LEFT_RIGHT, left=left, right=right)
    script.set(reg.CLIP_LOW_HIGH, low=low, high=high)


def clip_near_area(script):
    x, y, width, height = script.area
    edges = (x, x + width, y, y + height)
    set_clip(script, *(edge + script.randint(-12, 12) for edge in edges))


def screen(script):
    """An ordinary screen, and an area on it or across its edge."""
    sizes = [(640, 480), (640, 480), (512, 384), (800, 600), (320, 200)]
    sizes += [(1024, 768)] * script.is_wide + [(1600, 1200), (2048, 1100)] * 2 * (script.card.frame_mib == 16)
    width, height = script.choice(sizes)
    stride = -(-width // 64)
    set_layout(script, stride, -(-stride * 64 * height // 2048), height - 1, triple=script.chance(0.08))
    across, down = script.choice([(64, 64), (64, 64), (24, 200), (300, 16), (120, 90)])
    x = script.choice([-8, width - across + 8, *(script.randrange(width - across) for _ in range(4))])
    y = script.choice([-8, height - down + 8, *(script.randint(0, height - down) for _ in range(4))])
    script.area = (x, y, across, down)
    set_clip(script, 0, width, 0, height)
    if script.chance(0.2):
        clip_near_area(script)
    for _ in range(script.randrange(3)):
        script.set(reg.SWAPBUFFER_CMD)


def odd_layout(script):
    """Strides and distances that make pixels share words, or run off the end of memory."""
    stride = script.choice([0, 1, 1, 1, 2, 10, 15, *[32, 63] * script.is_wide])
    pages = script.choice([0, 0, 1, 1, 2, 3, 150, 255, 256, 510, 511, *[2048, 4095] * script.is_wide])
    y_origin = script.choice([0, 20, 63, 479, 1023, *[2047] * script.is_wide])
    set_layout(script, stride, pages, y_origin, triple=script.chance(0.2), no_texturing=script.chance(0.1))
    x = script.choice([-30, 0, 0, 64 * stride - 30, 990, 1990])
    y = script.choice([-20, 0, 0, 15, y_origin - 20, 460, 1000, 2000])
    script.area = (x, y, script.choice([50, 150]), 40)
    clip_near_area(script)
    for _ in range(script.randrange(3)):
        script.set(reg.SWAPBUFFER_CMD)


def chroma_range(script, key, limits, to=0):
    """Mostly none. A card that lacks these registers must ignore them."""
    script.set(limits, to)
    if script.chance(0.25):
        script.write(key.offset | to, script.word() & script.choice([0, 0x7F7F7F, 0xFFFFFF]))
        script.write(limits.offset | to, script.word() & script.choice([0xFFFFFF, ~0]) | 0x10808080)


def constants(script):
    colors = [0, 0xFFFFFFFF, script.word(), script.word(), script.word()]
    for register in reg.COLOR0, reg.COLOR1, reg.FOG_COLOR:
        script.write(register.offset, script.choice(colors))
    script.write(reg.CHROMA_KEY.offset, script.choice(colors[:3]))
    depth = script.choice([0, 0xFFFF, 0x8000, script.randint(-300, 300), script.word()])
    script.set(reg.ZA_COLOR, depth=depth, alpha=script.word())
    script.write(reg.STIPPLE.offset, script.word())
    chroma_range(script, reg.CHROMA_KEY, reg.CHROMA_RANGE)


def game_fbi(script, textured, blend=0.3, fog=0.3):
    constants(script)
    other = Other.TEXTURE if textured else script.choice([Other.ITERATED, Other.COLOR1])
    script.set(
        reg.FBZ_COLOR_PATH,
        other_rgb=other,
        other_alpha=script.choice([other, other, Other.ITERATED, Other.COLOR1]),
        local_rgb=script.chance(0.2),
        local_alpha=script.chance(0.2),
        subpixel=script.chance(0.9),
        texturing=textured,
        **combiners(script.choice(COMMON_COMBINERS), script.choice(COMMON_COMBINERS)),
    )
    script.set(
        reg.FOG_MODE, enable=script.chance(fog), source=script.choice([0, 0, 0, 1, 2]), dither=script.chance(0.6)
    )
    source, destination = script.choice(COMMON_BLENDS)
    script.set(
        reg.ALPHA_MODE,
        test=script.chance(0.2),
        function=script.choice([Compare.GREATER, Compare.GEQUAL, Compare.NOTEQUAL, Compare.ALWAYS]),
        reference=script.choice([0, 127, 255, script.word()]),
        blend=script.chance(blend),
        source_rgb=source,
        destination_rgb=destination,
        source_alpha=script.choice([Blend.ZERO, Blend.ONE]),
        destination_alpha=script.choice([Blend.ZERO, Blend.ONE]),
    )
    depth = script.chance(0.7)
    script.set(
        reg.FBZ_MODE,
        clip=script.chance(0.8),
        chroma_key=script.chance(0.15),
        w_buffer=script.chance(0.5),
        float_z=script.chance(0.3),
        depth_test=depth,
        depth_function=script.choice([*[Compare.LESS, Compare.LEQUAL, Compare.GREATER] * 3, *Compare]),
        dither=script.chance(0.8),
        dither_2x2=script.chance(0.2),
        dither_subtract=script.chance(0.3),
        write_color=script.chance(0.95),
        write_aux=script.chance(0.8 if depth else 0.1),
        draw_buffer=script.chance(0.9),
        depth_bias=script.chance(0.2),
        flip_y=script.chance(0.25),
        alpha_planes=not depth and script.chance(0.2),
    )


def texture_base(script):
    """Sometimes so near the end of memory that the levels wrap."""
    return script.choice(
        [script.getrandbits(21), script.getrandbits(21), script.getrandbits(8), -script.getrandbits(12)]
    )


def game_tmu(script, tmu, combiner=LOCAL, smallest=None, **lod_fields):
    to = reg.TO_TMU0 << tmu
    bilinear = script.chance(0.7)
    script.set(
        reg.TEXTURE_MODE,
        to,
        perspective=script.chance(0.9),
        bilinear_minify=bilinear != script.chance(0.15),
        bilinear_magnify=bilinear,
        clamp_negative_w=script.chance(0.7),
        lod_dither=script.chance(0.15),
        ncc_table=script.chance(0.5),
        clamp_s=script.chance(0.3),
        clamp_t=script.chance(0.3),
        format=script.choice([*TexelFormat, TexelFormat.P8, TexelFormat.RGB565, TexelFormat.ARGB4444]),
        trilinear="odd" in lod_fields,
        packed_downloads=script.chance(0.5),
        **combiners(combiner, combiner if script.chance(0.7) else script.choice(COMMON_COMBINERS)),
    )
    largest = script.choice([0, 0, 1, 2, 2, 3, 4, 6, 8]) if smallest is None else smallest
    script.set(
        reg.T_LOD,
        to,
        min=4 * largest,
        max=4 * script.choice([largest, 8, script.randint(largest, 8)]),
        bias=script.choice([0, 2, script.randint(-8, 8)]),
        s_is_wider=script.chance(0.5),
        aspect=script.choice([0, 0, 1, 2, 3]),
        multibase=script.chance(0.1),
        mirror_s=script.chance(0.2),
        mirror_t=script.chance(0.2),
        **lod_fields,
    )
    chroma_range(script, reg.TEX_CHROMA_KEY, reg.TEX_CHROMA_RANGE, to)
    script.set(reg.T_DETAIL, to, max=script.word(), bias=script.randint(0, 8), shift=script.word())
    for register in reg.TEX_BASE, reg.TEX_BASE_1, reg.TEX_BASE_2, reg.TEX_BASE_3_8:
        script.set(register, to, address=texture_base(script))


def game_two_tmus(script):
    if script.chance(0.25):
        split = script.chance(0.6)
        game_tmu(script, 0, {**LERP, "factor": Factor.TEXTURE_RGB_OR_LOD, "reverse_blend": 1}, 0, split=split, odd=0)
        game_tmu(script, 1, LOCAL, 0, split=split, odd=1)
    else:
        game_tmu(script, 0, script.choice([MODULATE, ADD, OTHER, *COMMON_COMBINERS]))
        game_tmu(script, 1, LOCAL)


def _random_but(script, register, to=0, **likely):
    """Every bit random, except that the named fields mostly take a value that lets pixels through."""
    word = script.word()
    for field in register.fields:
        if field.name in likely and script.chance(0.8):
            word = word & ~field.mask | register.encode(**{field.name: likely[field.name]})
    script.write(register.offset | to, word)


def wild_fbi(script):
    constants(script)
    _random_but(script, reg.FBZ_COLOR_PATH, rgb_zero_other=0)
    _random_but(script, reg.FOG_MODE, zero_color=0, constant=0)
    _random_but(script, reg.ALPHA_MODE, test=0, source_rgb=script.choice(list(Blend)), source_alpha=Blend.ONE)
    likely = {"draw_buffer": script.randrange(2), "write_color": 1, "depth_function": script.choice([1, 3, 4, 5, 6, 7])}
    _random_but(script, reg.FBZ_MODE, stipple=0, alpha_mask=0, **likely)


def wild_tmus(script):
    for to in reg.TO_TMU0, reg.TO_TMU1:
        _random_but(script, reg.TEXTURE_MODE, to)
        _random_but(script, reg.T_LOD, to, min=script.randrange(12), max=script.randint(16, 40))
        for register in reg.T_DETAIL, reg.TEX_BASE, reg.TEX_BASE_1, reg.TEX_BASE_2, reg.TEX_BASE_3_8:
            script.write(register.offset | to, script.word())
        script.set(reg.TREX_INIT1, to, send_configuration=script.chance(0.03))


def nudge(script, registers):
    """Change one field of one register, and nothing else: a stale cache or plan shows at once."""
    register = script.choice(registers)
    field = script.choice(register.fields)
    to = reg.TO_TMU0 << script.randrange(2) if register.owner == reg.Owner.TMU else 0
    address = register.offset | to
    last = next((step[1][1] for step in reversed(script.steps) if step[0] == "write" and step[1][0] == address), 0)
    script.write(address, last ^ (script.word() | 1 << script.randrange(field.width) << field.bit) & field.mask)
