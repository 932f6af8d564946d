"""The named suites. Each function adds one random scene to a script."""

import itertools

from chip import drawing, shortcut_suites, states
from chip.port import Triangle
from chip.script import Script

from hw import CARDS, MipRule, find_card
from hw import registers as reg

_FBI_MODES = [reg.FBZ_COLOR_PATH, reg.FBZ_MODE, reg.ALPHA_MODE, reg.FOG_MODE]
_FBI_CONSTANTS = [reg.COLOR0, reg.COLOR1, reg.FOG_COLOR, reg.ZA_COLOR, reg.CHROMA_KEY, reg.CLIP_LEFT_RIGHT]
_TMU_REGISTERS = [reg.TEXTURE_MODE, reg.T_LOD, reg.T_LOD, reg.T_DETAIL, reg.TEX_BASE, reg.TEX_BASE_3_8]
_TMU_REGISTERS += [reg.TEX_CHROMA_KEY, reg.TEX_CHROMA_RANGE]


def _any_game_state(script, **options):
    tmus = script.randrange(3)
    states.game_fbi(script, textured=tmus > 0, **options)
    if tmus == 2:
        states.game_two_tmus(script)
    else:
        states.game_tmu(script, 0)


def _any_state(script):
    if script.chance(0.5):
        _any_game_state(script)
    else:
        states.wild_fbi(script)
        states.wild_tmus(script)


def gouraud(script):
    for _ in range(8):
        states.game_fbi(script, textured=False, blend=0.15)
        drawing.triangles(script, 4)


def textured(script):
    for _ in range(6):
        states.game_fbi(script, textured=True, blend=0.15)
        states.game_tmu(script, 0)
        drawing.triangles(script, 3)


def two_tmus(script):
    for _ in range(6):
        states.game_fbi(script, textured=True, blend=0.15)
        states.game_two_tmus(script)
        drawing.triangles(script, 3)


def blended(script):
    for _ in range(4):
        _any_game_state(script, blend=1)
        drawing.triangles(script, 5)


def small_triangles(script):
    """Many in one state, piled up, so that a batch holds the same pixel several times."""
    x, y, _, _ = script.area
    script.area = (x + 8, y + 8, 12, 12)
    _any_game_state(script)
    for _ in range(100):
        drawing.send(script, drawing.shaded(script, drawing.corners(script, script.choice([3, 6, 14]))))


def large_triangles(script):
    script.area = script.choice([(-20, -20, 700, 150), (100, -20, 150, 540), (0, 0, 320, 240)])
    _any_game_state(script)
    x, y, width, height = script.area
    for points in [(x, y), (x + width, y), (x + script.randrange(width), y + height)], drawing.corners(script):
        drawing.send(script, drawing.shaded(script, points))


def hidden_surfaces(script):
    """Opaque triangles several deep over whole bands, which are shaded only where they stay in view."""
    # With many pages, the screen counts as tall, and its bands have 32 rows.
    states.set_layout(script, stride=2, pages=script.choice([4, 4, 100]), y_origin=47)
    states.set_clip(script, script.choice([0, 5]), script.choice([128, 121]), 0, 48)
    for _ in range(6):
        _any_game_state(script, blend=0)
        if script.chance(0.8):
            script.set(reg.ALPHA_MODE)
            script.set(
                reg.FBZ_MODE,
                clip=1,
                write_color=1,
                draw_buffer=script.chance(0.9),
                depth_function=script.choice([1, 3, 4, 6, 7]),
                **{name: script.chance(0.6) for name in ("depth_test", "write_aux", "w_buffer", "dither", "flip_y")},
            )
        for _ in range(3):
            across = [(-90, script.randint(-30, 20)), (200, script.randint(-30, 70)), (script.randint(-90, 90), 90)]
            drawing.send(script, drawing.shaded(script, across))
        script.area = (0, 0, 128, 48)
        drawing.triangles(script, 1)


def smooth_fog(script):
    """Tables that rise as Glide's do, so that no density passes 255."""
    levels = [*sorted(script.choice([0, 255, *[script.randrange(256)] * 9]) for _ in range(64)), 255]
    entries = [level << 8 | 4 * min(above - level, 63) for level, above in itertools.pairwise(levels)]
    for word in range(32):
        script.write(reg.FOG_TABLE.offset + 4 * word, entries[2 * word] | entries[2 * word + 1] << 16)
    for _ in range(5):
        _any_game_state(script, fog=1)
        drawing.triangles(script, 3)


def alpha_planes(script):
    """Blends over an aux buffer that holds alphas, not noise."""
    script.set(reg.FBZ_MODE, write_aux=1, alpha_planes=1)
    script.set(reg.ZA_COLOR, alpha=script.choice([0, 255, script.word()]))
    script.set(reg.FASTFILL_CMD)
    for _ in range(8):
        states.game_fbi(script, textured=False)
        script.set(reg.FBZ_MODE, clip=1, write_color=1, dither=1, write_aux=script.chance(0.7), alpha_planes=1)
        factors = {name: script.choice([1, 2, 3, 3, 4, 7, 7, 15]) for name in ("source_rgb", "destination_rgb")}
        kept = {name: script.choice([0, 4]) for name in ("source_alpha", "destination_alpha")}
        script.set(reg.ALPHA_MODE, blend=1, **factors, **kept)
        drawing.triangles(script, 2)


def palette_changes(script):
    """One texture under more palettes than are worth decoding it for, and then under one that stays."""
    states.game_fbi(script, textured=True, fog=0)
    states.game_tmu(script, 0, smallest=script.randint(2, 5))
    mode = {"perspective": 1, "rgb_zero_other": 1, "rgb_add_local": 1, "alpha_zero_other": 1, "alpha_add_local": 1}
    texel_format = script.choice([reg.TexelFormat.P8, reg.TexelFormat.AP88] * 2 + [reg.TexelFormat.P8_6666])
    filters = {name: script.chance(0.7) for name in ("bilinear_minify", "bilinear_magnify", "clamp_s")}
    script.set(reg.TEXTURE_MODE, format=texel_format, **mode, **filters)
    for step in range(24):
        for entry in range(0, 256 if step < 10 else 0, 2):
            script.write(reg.NCC_TABLE0.offset + 16, 1 << 31 | entry << 23 | script.getrandbits(24))
        if script.chance(0.2):
            drawing.download(script, 0, range(2, 9))
        script.write(reg.COLOR0.offset, script.word())
        drawing.triangles(script, 1)


def second_passes(script):
    """The same triangle again after one field has changed, which also meets equal depths."""
    _any_game_state(script)
    triangle = drawing.shaded(script, drawing.corners(script, 60))
    for _ in range(20):
        script.do("triangle", triangle)
        states.nudge(script, script.choice([_FBI_MODES, _FBI_MODES, _FBI_CONSTANTS, _TMU_REGISTERS]))


def range_limits(script):
    """Values at and just past the ranges within which a short cut holds."""
    for _ in range(5):
        _any_game_state(script, fog=0.5)
        drawing.triangles(script, 4, edgy=True)


def wild_states(script):
    for _ in range(10):
        states.wild_fbi(script)
        states.wild_tmus(script)
        drawing.triangles(script, 2, edgy=script.chance(0.3))


def wild_values(script):
    for _ in range(5):
        _any_state(script)
        drawing.triangles(script, 4, drawing.wild)


def far_vertices(script):
    """Slivers from the area to anywhere that a coordinate can reach, or wrap to."""
    for _ in range(3):
        _any_state(script)
        near = drawing.corners(script, 4)[:2]
        far = tuple(
            script.choice([-2048, -2032, 2047.9375, 2063.9375, 4100, script.randint(-32768, 32767) / 16]) for _ in "xy"
        )
        drawing.send(script, drawing.shaded(script, script.sample([*near, far], 3)))


def aliasing(script):
    states.odd_layout(script)
    for _ in range(3):
        states.game_fbi(script, textured=False, blend=0.6)
        if script.chance(0.3):
            states.wild_fbi(script)
        drawing.triangles(script, 2)
        script.choice([drawing.fill, drawing.lfb_accesses, states.clip_near_area])(script)


def fills(script):
    for _ in range(6):
        script.choice([states.wild_fbi, _any_game_state])(script)
        drawing.fill(script)
        drawing.triangles(script, 1)
        if script.chance(0.3):
            script.set(reg.SWAPBUFFER_CMD)


def lfb(script):
    for _ in range(8):
        script.choice([states.wild_fbi, _any_game_state])(script)
        drawing.triangles(script, script.randrange(2))
        drawing.lfb_accesses(script)


def texture_changes(script):
    """Downloads and table writes between draws that sample them, with returns to a texture used before."""
    states.game_fbi(script, textured=True, blend=0, fog=0)
    script.set(reg.FBZ_MODE, write_color=1)
    textures = []
    for _ in range(2):
        tmu, level, start = script.randrange(2), script.randint(3, 6), len(script.steps)
        states.game_tmu(script, 0, states.OTHER)
        states.game_tmu(script, tmu, smallest=level)
        textures.append((tmu, level, script.steps[start:]))
    for _ in range(10):
        tmu, level, steps = script.choice(textures)
        script.steps += steps
        drawing.triangles(script, 1)
        if script.chance(0.3):  # The texels then land in the texture by way of another layout.
            states.nudge(script, [reg.TEXTURE_MODE, reg.T_LOD])
        if script.chance(0.6):
            drawing.download(script, script.choice([tmu, tmu, tmu, 2]), [level, level, level + 1, 8, 9])
        else:
            drawing.change_tables(script, script.choice([0, reg.TO_TMU0 << tmu]))
        drawing.triangles(script, 1)


def many_textures(script):
    """More large textures than a cache is likely to keep, and then the first of them again."""
    states.game_fbi(script, textured=True)
    states.game_tmu(script, 0, smallest=0)
    bases = [states.texture_base(script) for _ in range(70)]
    for base in bases + bases[:10]:
        script.set(reg.TEX_BASE, address=base)
        drawing.send(script, drawing.shaded(script, drawing.corners(script, 8)))


def snapshots(script):
    _any_game_state(script)
    drawing.triangles(script, 3)
    script.do("save")
    drawing.download(script, 0, range(9))
    drawing.change_tables(script, 0)
    states.nudge(script, _FBI_MODES)
    drawing.triangles(script, 3)
    if script.chance(0.3):
        script.do("reset")
    script.do("restore")
    script.set(reg.TRIANGLE_CMD)
    drawing.triangles(script, 3)


def bus_noise(script):
    """Any word to any address, but for those that could draw millions of pixels."""
    draws = (reg.TRIANGLE_CMD.offset, reg.FTRIANGLE_CMD.offset, reg.FASTFILL_CMD.offset)
    for _ in range(1500):
        address = script.getrandbits(25) & script.choice([0x3FF, 0x3FF, 0x201FFF, 0x3FFFFF, 0x3FFFFF, 0x1FFFFFF])
        word = script.choice([script.word(), script.word(), script.getrandbits(12), 0, 0xFFFFFFFF])
        if script.chance(0.3):
            script.do("read", address)
        elif script.chance(0.05):
            script.do("write16", address, word & 0xFFFF)
        elif script.chance(0.02):
            script.do("set_init_enable", word)
        elif address % reg.WINDOW_BYTES >= reg.LFB_SPACE or address & 0x3FC not in draws:
            script.write(address, word)
    script.do("triangle", Triangle((0, 0, 30, 3, 5, 30), {}))


def mixed(script):
    """Changes of screen, flip and layout with earlier work still under way."""
    for _ in range(6):
        script.choice([states.screen, states.screen, states.odd_layout, drawing.read_counters, drawing.fill])(script)
        _any_state(script)
        drawing.triangles(script, 2, script.choice([drawing.shaded, drawing.wild]))
        if script.chance(0.3):
            drawing.lfb_accesses(script)
        if script.chance(0.2):
            script.set(script.choice([reg.NOP_CMD, reg.FBI_INIT0]), reset_counters=1)


# With how many seeds of each an ordinary run takes.
SUITES = {
    gouraud: 12,
    textured: 18,
    two_tmus: 15,
    blended: 12,
    small_triangles: 9,
    large_triangles: 6,
    hidden_surfaces: 9,
    smooth_fog: 5,
    alpha_planes: 5,
    palette_changes: 5,
    second_passes: 12,
    range_limits: 15,
    wild_states: 21,
    wild_values: 15,
    far_vertices: 6,
    aliasing: 15,
    fills: 8,
    lfb: 12,
    texture_changes: 12,
    many_textures: 2,
    snapshots: 6,
    bus_noise: 6,
    mixed: 9,
    shortcut_suites.plain_vertices: 10,
    shortcut_suites.plain_textures: 15,
    shortcut_suites.trilinear: 10,
    shortcut_suites.hidden_blends: 8,
    shortcut_suites.deep_walls: 10,
    shortcut_suites.dense_mesh: 8,
    shortcut_suites.w_near_limits: 8,
}


CARDS_AND_RULES = [find_card(name, rule) for rule in MipRule for name in CARDS]


def card_for(suite, seed):
    """A suite's seeds go round the cards and the mip rules, each suite from a different start."""
    return CARDS_AND_RULES[(list(SUITES).index(suite) + 3 * seed) % len(CARDS_AND_RULES)]


def make_script(suite, seed, card=CARDS["voodoo1"]):
    script = Script(f"{suite.__name__}-{seed}", card)
    states.screen(script)
    suite(script)
    drawing.read_counters(script)
    return script
