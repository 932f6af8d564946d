"""Small scenes whose geometry is given in pixels, and ways to see what was drawn."""

from contextlib import contextmanager

import numpy as np
from PIL import Image

import glide
from glide.scene import Camera, Fog, Lighting, Map, Material, Mesh, Model, Picture, Renderer, Scene, Surface

QUAD = [(0, 1, 2), (0, 2, 3)]
NO_FOG = [(0, 0)]
DARK = (0, 0, 0)


def stage(**settings):
    """A camera at the origin looks north. At a depth of 320, a unit is a pixel."""
    defaults = {
        "units_per_metre": 1,
        "camera": Camera((0, 0, 0), (0, 0, -1), field_of_view=90),
        "lighting": Lighting((255, 255, 255), DARK),
        "fog": Fog(table=NO_FOG),
    }
    return Scene(**defaults | settings)


def at_pixel(x, y, depth=320):
    return (x - 320) * depth / 320, (240 - y) * depth / 320, -depth


def panel(left=192, top=112, side=256, depth=320, image=None, normals=None, colors=None, **material):
    """A square that faces the camera. Its corners run counter-clockwise from the upper left."""
    uv = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
    corners = np.array([at_pixel(left + side * u, top + side * v, depth) for u, v in uv])
    texture = None if image is None else Map(Picture.of(image))
    return Mesh([Surface(corners, QUAD, normals, {0: uv}, colors, Material(texture=texture, **material))])


def indexed(indices, palette):
    image = Image.fromarray(np.asarray(indices, np.uint8))
    image.putpalette(np.asarray(palette, np.uint8).tobytes())
    return image


def plain(color, size=(8, 8)):
    """An image of one colour that the card holds exactly, and that is not the chroma key."""
    return indexed(np.ones(size[::-1]), [(1, 2, 3), color])


def patches(seed):
    """A 256x256 indexed image of 8x8 random colours, and those colours."""
    colors = np.random.default_rng(seed).integers(0, 256, (65, 3))
    return indexed(enlarged(np.arange(1, 65).reshape(8, 8)), colors), colors[1:].reshape(8, 8, 3)


def enlarged(values):
    return np.repeat(np.repeat(values, 32, axis=0), 32, axis=1)


def rgb(frame):
    """The colour buffer in levels."""
    return np.stack([frame.color >> 11, frame.color >> 5 & 63, frame.color & 31], axis=-1) * (
        255 / np.array([31, 63, 31])
    )


def mean_color(frame, x, y):
    """Of the aligned 4x4 block that holds a pixel."""
    return rgb(frame)[y & ~3 : (y & ~3) + 4, x & ~3 : (x & ~3) + 4].mean(axis=(0, 1))


def assert_patches_within(frame, expected, pixel, block):
    """Hold the middle of each patch of the default panel to the error limits of docs/reference/scene.md §11."""
    middles = rgb(frame)[112:368, 192:448].reshape(8, 32, 8, 32, 3)[:, 8:24, :, 8:24]
    errors = middles - np.asarray(expected)[:, None, :, None]
    blocks = np.abs(errors.reshape(8, 4, 4, 8, 4, 4, 3).mean(axis=(2, 5)))
    assert np.abs(errors).max() <= pixel
    assert blocks.max() <= block
    assert blocks.mean() <= 4


class Spy:
    """A card that notes each call made on it."""

    def __init__(self, card, calls=None):
        self.card, self.calls = card, [] if calls is None else calls

    @contextmanager
    def batch(self):
        with self.card.batch() as batch:
            yield Spy(batch, self.calls)

    def __getattr__(self, name):
        value = getattr(self.card, name)
        if not callable(value):
            return value

        def noted(*arguments):
            self.calls.append((arguments[0], arguments[1:]) if name == "call" else (name, arguments))
            return value(*arguments)

        return noted

    def draws(self):
        """For each draw, the latest arguments of every call before it, with its triangles as `corners`."""
        state, draws = {}, []
        for name, arguments in self.calls:
            state[name] = arguments
            if name == "draw":
                draws.append(state | {"corners": arguments[0][arguments[1]].view(glide.VERTEX)[..., 0]})
        return draws


def draw_with_spy(scene, tick=0):
    """The frame of a scene or a renderer, and the spy that saw it drawn."""
    renderer = scene if isinstance(scene, Renderer) else Renderer(scene)
    with renderer.open_card(threads=1) as card:
        spy = Spy(card)
        renderer.draw(spy, tick=tick)
        return card.swap(), spy


def corner_colors(draw):
    return np.stack([draw["corners"][channel] for channel in "rgb"], axis=-1)


def lit_colors(scene, model=0):
    """The colour at each vertex of a model's first surface."""
    renderer = Renderer(scene)
    return renderer.world_renderer.objects.lighter.lit(renderer.world.instances[model]).colors(0)


def floor_triangle(normal=(0, 1, 0), image=None, **material):
    """A triangle that faces up, whose first corner is the origin."""
    texture = None if image is None else Map(Picture.of(image))
    normals = None if normal is None else np.tile(normal, (3, 1))
    corners = np.array([(0, 0, 0), (300, 0, 0), (0, 0, -300)])
    return Mesh([Surface(corners, [(0, 1, 2)], normals, material=Material(texture=texture, **material))])


def models(*meshes, **settings):
    return [Model(mesh, **settings) for mesh in meshes]
