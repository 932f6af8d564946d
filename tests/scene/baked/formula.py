"""Section 1 of docs/reference/baked.md in floating point. It shares no code with the renderer.

Samples run from 0 to 1, with channels on the last axis.
"""

import numpy as np

MAPS = {
    "base": "macro normal detail mask",
    "default": "macro normal mask",
    "decal": "decal macro normal detail mask",
    "tiled_decal": "decal macro normal detail mask",
    "reflective": "macro normal detail mask cube",
    "simple_reflective": "macro normal detail mask cube",
    "alpha_tested": "macro mask",
    "diffuse": "macro mask",
    "tree": "",
    "animated_tree": "",
    "proxy": "",
    "emissive": "",
    "glass": "mask cube",
}


def sat(values):
    return np.clip(values, 0, 1)


def mix(a, b, weight):
    return a + weight * (b - a)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def tone(x):
    x = np.maximum(x, 0)
    return sat(1.41 * np.sqrt((np.maximum(x / 4 + 0.75, 1) - sat(1 - x) ** 2) / 2))


def reduced(x):
    return tone(np.minimum(x, 1))


def displayed(lin, family="base", exposure=2.5):
    return 255 * (reduced if family == "diffuse" else tone)(exposure * lin)


def kd(n, signs=(1, 1)):
    return 2.39562 * (0.58 * signs[0] * n[..., 0:1] + 0.62 * signs[1] * n[..., 1:2] + 0.39 * n[..., 2:3])


def spec(mask, green, mirrored):
    lobe = sat(mirrored @ np.array([-0.14, 0.5, 0.9]))[..., None] ** (10 + 290 * mask[..., 1:2])
    return np.array([2.1, 1.8, 1.5]) * mask[..., 0:1] * green**2 * lobe


def refl(mask, green, sample):
    return 1.5 * sample * mask[..., 2:3] * mix(green**2, 1, 0.3 * sat(4 * mask[..., 2:3] - 2.6))


def cube_place(vectors):
    """The face, and s and t from 0 to 1, by the table of cube map faces in the OpenGL specification."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    face = np.stack([x, -x, y, -y, z, -z]).argmax(axis=0)
    s, t = np.choose(face, [-z, z, x, x, x, -x]), np.choose(face, [-y, -y, z, -z, -y, -y])
    major = np.abs(vectors).max(axis=-1)
    return face, (s / major + 1) / 2, (t / major + 1) / 2


def terms(family, diffuse, lightmap=None, *, m=1, tint=1, opacity=1, signs=(1, 1), mirrored=None, **maps):
    """The diffuse term, the highlight and the reflection, whose sum is `lin`. `cube` is the cube's sample."""
    maps = {name: maps[name] for name in MAPS[family].split() if maps.get(name) is not None}
    light = np.ones(3) if lightmap is None else lightmap
    albedo = diffuse[..., :3] ** 2
    if family in ("tree", "animated_tree"):
        return albedo * np.maximum(light**2, 0.02) * 0.3435 * (np.array(tint) if family == "tree" else 1), 0, 0
    if family in ("proxy", "emissive"):
        return albedo * (0.45 if family == "proxy" else 1), 0, 0

    if "decal" in maps:
        albedo = mix(albedo, maps["decal"][..., :3] ** 2, maps["decal"][..., 3:])
    if "macro" in maps:
        albedo = albedo * sat(0.5 + opacity * (maps["macro"] - 0.5))
    relief = 0.93429
    if "normal" in maps:
        n = 2 * maps["normal"] - 1 + (2 * maps.get("detail", np.full(3, 0.5)) - 1) * (1, 1, 0)
        relief = kd(n if family in ("default", "simple_reflective") else unit(n), signs)
    mask, green = maps.get("mask"), light[..., 1:2]
    return (
        m * light**2 * albedo * (diffuse[..., 3:] if family == "glass" else relief),
        0 if mask is None else m * spec(mask, green, mirrored),
        0 if mask is None or "cube" not in maps else m * refl(mask, green, maps["cube"]),
    )


def lin(*arguments, **settings):
    return sum(terms(*arguments, **settings))


def sky(panorama, gradient=None, multiplier=0.35):
    sun = 0 if gradient is None else gradient[..., :3] ** 2 / sat(gradient[..., 3:] + 0.01)
    return multiplier * (panorama**2 + sun)


def gradient_place(directions, sun, scale=0.75):
    return np.sin(np.minimum(np.arccos(np.clip(unit(directions) @ unit(np.array(sun)), -1, 1)), np.pi / 2)) / scale
