"""Baked panels of random patches, and their errors against the float formula."""

from dataclasses import replace

import numpy as np
from scene.baked import formula
from scene.staging import panel, rgb, stage

from glide.scene import Baked, Camera, Dome, Finish, Lighting, Mesh, Model, render

LIMITS = {
    "one pass": (21, 6),
    "two passes": (41, 12),
    "three passes": (56, 16),
    "one pass, highlight and reflection": (48, 22),
    "every pass": (54, 22),
    "dome and sun": (28, 4),
    "one pane of glass": (44, 16),
    "one TMU, two passes": (36, 10),
    "one TMU, every pass": (70, 30),
}
"""The limits in levels, for the worst pixel and the worst 4x4 block."""

MEAN_LIMIT = 4

ONE_TMU = "voodoo1-2mb"

# The panel starts two pixels before a 4x4 block, so that each patch of 8x8 texels has one block in its middle.
LEFT, TOP = 190, 110
PATCHES = 32
SUN = (1, 1, 1)

_columns, _rows = np.meshgrid(np.arange(640) + 0.5, np.arange(480) + 0.5)
RAYS = formula.unit(np.stack([_columns - 320, 240 - _rows, np.full_like(_rows, -320)], axis=-1))
"""The direction from the camera of `stage` through each pixel."""


def board(name="board", left=LEFT, top=TOP, decal_repeats=1, **settings):
    """A panel whose three UV sets all run once across it."""
    (surface,) = panel(left, top, name=name, **settings).surfaces
    uv = surface.uvs[0]
    return Mesh([replace(surface, uvs={0: uv, 1: uv, 2: decal_repeats * uv})])


def baked_stage(*meshes, sun=SUN, baked=None, lighting=None, **materials):
    lighting = lighting or Lighting(direction=tuple(-np.array(sun, float)))
    return stage(models=[Model(mesh) for mesh in meshes], lighting=lighting, baked=baked, materials=materials)


def solid(*color):
    return np.full((8, 8, len(color)), color, np.uint8)


def colors(random, count=200, low=0, high=255):
    """Random patches, of few enough colours that a palette holds them exactly."""
    return random.permutation(random.integers(low, np.add(high, 1), (count, 3)))[
        random.integers(count, size=(PATCHES, PATCHES))
    ]


def image(patches):
    return np.repeat(np.repeat(patches, 8, axis=0), 8, axis=1).astype(np.uint8)


def middles(pixels):
    """The block in the middle of each patch, as (row in it, column in it, patch row, patch column, channel)."""
    return pixels[TOP : TOP + 256, LEFT : LEFT + 256].reshape(32, 8, 32, 8, -1)[:, 2:6, :, 2:6].transpose(1, 3, 0, 2, 4)


def random_maps(random, names):
    """Patches for each map, chosen so that the approximations which the reference lists apart vanish."""
    maps = {"diffuse": colors(random)}
    if "lightmap" in names:
        maps["lightmap"] = colors(random)
    if "decal" in names:
        maps["decal"] = np.dstack([colors(random), 255 * random.integers(2, size=(PATCHES, PATCHES))])
    if "macro" in names:
        maps["macro"] = colors(random)
    if "normal" in names:
        maps["normal"] = colors(random, low=(96, 96, 240), high=(159, 159, 255))
    if "detail" in names:
        is_detailed = random.integers(2, size=(PATCHES, PATCHES, 1))
        maps["detail"] = np.where(is_detailed, colors(random, low=96, high=159), 128)
        maps["normal"] = np.where(is_detailed, (128, 128, 255), maps["normal"])
    if "mask" in names:
        maps["mask"] = colors(random, high=(255, 0, 165))
    if "cube" in names:
        maps["cube"] = np.tile(random.integers(256, size=3), (PATCHES, PATCHES, 1))
    return maps


def finish_of(family, maps, **keys):
    names = {"diffuse": "texture", "normal": "normal_map", "detail": "detail_map"}
    images = {names.get(name, name): image(patches) for name, patches in maps.items()}
    if "cube" in images:
        images["cube"] = [images["cube"][:8, :8]] * 6
    return Finish(family=family, **{"macro_scale": 1, "macro_opacity": 1, "detail_scale": 1} | images | keys)


def terms_of(family, maps, **settings):
    samples = {name: patches / 255 for name, patches in maps.items()}
    if "detail" in samples and "reflective" in family:
        samples["detail"] = samples["detail"][0, 0]
    return formula.terms(family, **samples, mirrored=middles(RAYS) * (1, 1, -1), **settings)


def surface_errors(seed, family, names, **card):
    maps = random_maps(np.random.default_rng(seed), names.split())
    frame = render(baked_stage(board(), board=finish_of(family, maps)), threads=1, **card)
    return middles(rgb(frame)) - formula.displayed(sum(terms_of(family, maps)), family)


def every_pass_errors(seed, **card):
    family, names = [("decal", " detail"), ("reflective", "")][seed % 2]
    return surface_errors(seed, family, "lightmap decal macro normal mask cube" + names, **card)


def glass_errors(seed, **card):
    """A pane over a wall. The reference mixes the roots of each layer, as the card does."""
    random = np.random.default_rng(seed)
    wall, pane = random_maps(random, ["lightmap"]), random_maps(random, ["mask", "cube"])
    pane["diffuse"] = np.dstack([colors(random, 16), random.choice(random.integers(256, size=12), (PATCHES, PATCHES))])
    pane["lightmap"] = np.tile(random.integers(256, size=3), (PATCHES, PATCHES, 1))
    meshes = board("pane"), board("wall", depth=400)
    frame = render(baked_stage(*meshes, pane=finish_of("glass", pane), wall=finish_of("base", wall)), threads=1, **card)
    weight = (pane["diffuse"][..., 3:] / 255) ** 2
    pairs = zip(terms_of("base", wall), terms_of("glass", pane), strict=True)
    light = sum(formula.mix(np.sqrt(behind), np.sqrt(before), weight) ** 2 for behind, before in pairs)
    return middles(rgb(frame)) - formula.displayed(light)


def dome_errors(seed):
    """A plain sky and a plain glow, which reaches all round."""
    random = np.random.default_rng(seed)
    panorama, gradient = random.integers(256, size=3), random.integers(256, size=4)
    sky = Dome(solid(*panorama), solid(*gradient))
    frame = render(baked_stage(sun=tuple(random.normal(size=3)), baked=Baked(sky=sky)), threads=1)
    return middles(rgb(frame)) - formula.displayed(formula.sky(panorama / 255, gradient / 255))


ERRORS = {
    "one pass": lambda seed: surface_errors(seed, *[("base", "lightmap"), ("decal", "decal")][seed % 2]),
    "two passes": lambda seed: surface_errors(
        seed,
        *[
            ("base", "lightmap macro"),
            ("base", "lightmap normal detail"),
            ("base", "lightmap macro normal"),
            ("decal", "lightmap decal macro"),
        ][seed % 4],
    ),
    "three passes": lambda seed: surface_errors(seed, "decal", "lightmap macro normal detail" + " decal" * (seed % 2)),
    "one pass, highlight and reflection": lambda seed: surface_errors(seed, "reflective", "lightmap mask cube"),
    "every pass": every_pass_errors,
    "dome and sun": dome_errors,
    "one pane of glass": glass_errors,
    "one TMU, two passes": lambda seed: surface_errors(
        seed, *[("base", "lightmap"), ("decal", "decal")][seed % 2], card=ONE_TMU
    ),
    "one TMU, every pass": lambda seed: every_pass_errors(seed, card=ONE_TMU),
}
"""For each row of the reference's table of errors, the errors of one random frame, by its seed."""


def summary(errors):
    """The worst pixel, the worst block and the mean block."""
    blocks = np.abs(errors.mean(axis=(0, 1)))
    return np.abs(errors).max(), blocks.max(), blocks.mean()


def assert_within(errors, row):
    pixel, block, mean = summary(errors)
    assert pixel <= LIMITS[row][0]
    assert block <= LIMITS[row][1]
    assert mean <= MEAN_LIMIT


def look(scene, position, target):
    scene.camera = Camera(position, target, field_of_view=90)
    return scene
