"""Ways to put something on a card and look at it."""

import numpy as np

import glide
from glide import glide2 as gr

WHITE, RED, GREEN, BLUE = 0xFFFF, 0xF800, 0x07E0, 0x001F
CORNERS = np.array([[(0, 0), (1, 0)], [(0, 1), (1, 1)]])


def fill(card, width, height, **fields):
    card.draw(glide.vertices(CORNERS * (width, height), **fields), glide.grid_triangles(2, 2))


def rgb565(rgb):
    """What the card stores for a colour, without dither."""
    red, green, blue = np.moveaxis(np.asarray(rgb, np.uint16)[..., :3], -1, 0)
    return red >> 3 << 11 | green >> 2 << 5 | blue >> 3


def sample(card, texture, level=0):
    """Draw a level of the texture in use, one pixel to a texel, and read it back."""
    height, width = texture.texels[level].shape
    card.grDitherMode(gr.GR_DITHER_DISABLE)
    fill(card, width, height, st=CORNERS * texture.st_scale)
    return card.read(width=width, height=height)


def shows(card, texture, level=0):
    """Whether the card draws a texture as `decode` says that it should."""
    card.shade(texture, bilinear=False)
    return np.array_equal(sample(card, texture, level), rgb565(texture.decode(level)))


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def replayed(path):
    return [frame.hashes for frame in glide.replay(path)]


def large_texture(seed):
    """A chain of 174,768 bytes, of which a bank holds 11."""
    chain = [noise(256 >> n, 512 >> n, seed=seed).view(np.uint16) for n in range(9)]
    return glide.Texture.from_texels(chain, "RGB_565")
