"""The island's palette of 256 colours, and its textures as entries of that palette."""

import numpy as np
from numpy.typing import NDArray

Entries = NDArray[np.uint8]

SIDE = 64
SHADES = 16
# Each ramp of shades runs from its darkest colour to its lightest. Entry 0 is for holes.
RAMPS = {
    "hole": ((0, 0, 0), (0, 0, 0)),
    "sea": ((16, 60, 104), (120, 196, 216)),
    "sand": ((156, 124, 76), (244, 220, 160)),
    "grass": ((44, 80, 32), (148, 176, 76)),
    "rock": ((72, 64, 64), (184, 168, 148)),
    "plaster": ((132, 108, 84), (248, 232, 200)),
    "tile": ((92, 36, 24), (220, 116, 68)),
    "wood": ((44, 28, 16), (164, 120, 72)),
    "leaf": ((16, 56, 28), (108, 168, 68)),
    "fire": ((200, 40, 0), (252, 248, 168)),
}
DOWN, ACROSS = np.indices((SIDE, SIDE)) / SIDE


def colors() -> Entries:
    ramps = np.concatenate([np.linspace(*ends, SHADES) for ends in RAMPS.values()]).astype(np.uint8)
    return np.pad(ramps & 0xFC, [(0, 256 - len(ramps)), (0, 0)])


def shade(ramp: str, light: NDArray[np.floating] | float) -> Entries:
    """The entries of a ramp for light from 0 to 1."""
    return (SHADES * list(RAMPS).index(ramp) + np.clip(np.multiply(light, SHADES), 0, SHADES - 1)).astype(np.uint8)


def grain(seed: int, size: float) -> NDArray[np.float64]:
    """Noise of variance 1 that wraps at its edges, with features of about `size` texels."""
    frequencies = np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE))
    white = np.fft.rfft2(np.random.default_rng(seed).normal(size=(SIDE, SIDE)))
    field = np.fft.irfft2(white / (1 + (size * frequencies) ** 2))
    return (field - field.mean()) / field.std()


def sea(phase: float) -> Entries:
    ripples = np.sin(2 * np.pi * (3 * DOWN + ACROSS + phase) + 1.2 * grain(1, 24))
    return shade("sea", 0.36 + 0.07 * ripples + 0.2 * (ripples + 0.5 * grain(2, 6) > 1.55))


def ground(ramp: str) -> Entries:
    return shade(ramp, 0.6 + 0.09 * grain(3, 3))


def border(inner: Entries, outer: Entries, corners: tuple[bool, ...]) -> Entries:
    """A tile that is `inner` at the chosen corners, which are given by rows from the upper left."""
    shares = (1 - ACROSS) * (1 - DOWN), ACROSS * (1 - DOWN), (1 - ACROSS) * DOWN, ACROSS * DOWN
    share = sum(share for share, is_inner in zip(shares, corners, strict=True) if is_inner)
    return np.where(share + 0.05 * grain(4, 8) > 0.5, inner, outer)


def masonry() -> Entries:
    is_joint = (8 * DOWN % 1 < 0.12) | ((4 * ACROSS + 8 * DOWN // 1 / 2) % 1 < 0.06)
    return shade("rock", np.where(is_joint, 0.25, 0.7) + 0.08 * grain(5, 5))


def wall() -> Entries:
    plaster = shade("plaster", 0.8 - 0.25 * DOWN**4 + 0.05 * grain(6, 8))
    distance = np.maximum(abs(ACROSS - 0.5) * 1.3, abs(DOWN - 0.42))
    window = np.where(distance < 0.13, shade("fire", 0.95 - 2 * distance), shade("wood", 0.3))
    is_bar = (abs(ACROSS - 0.5) < 0.01) | (abs(DOWN - 0.42) < 0.01)
    framed = np.where(distance < 0.17, np.where(is_bar, shade("wood", 0.3), window), plaster)
    return np.where((ACROSS < 0.06) | (DOWN < 0.07), shade("wood", 0.4 + 0.1 * grain(7, 3)), framed)


def roof() -> Entries:
    return shade("tile", 0.3 + 0.25 * (6 * DOWN % 1) + 0.3 * abs(np.sin(8 * np.pi * ACROSS)) + 0.05 * grain(8, 4))


def frond() -> Entries:
    aside = abs(ACROSS - 0.5)
    is_leaf = (aside < 0.5 * np.sin(np.pi * DOWN) ** 0.6) & ((9 * (DOWN + aside) % 1 < 0.7) | (aside < 0.06))
    return shade("leaf", 0.85 - aside + 0.08 * grain(9, 3)) * is_leaf


def flame(phase: float) -> Entries:
    flicker = np.roll(grain(10, 14), -round(SIDE * phase), axis=0)
    heat = 1.25 * DOWN - 5.5 * (ACROSS - 0.5) ** 2 + 0.15 * flicker - 0.25
    return shade("fire", heat) * (heat > 0.05)
