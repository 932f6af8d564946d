import io

import numpy as np
import pytest
from card.drawing import BLUE, GREEN, RED, WHITE, fill, noise
from PIL import Image

import glide
from glide import glide2 as gr


def random_triangles(count):
    random = np.random.default_rng(1)
    xy = random.uniform((0, 0), (490, 240), (count, 1, 2)) + random.uniform(0, 16, (count, 3, 2))
    return glide.vertices(xy, rgb=random.uniform(0, 255, (count, 3, 3)))


def drawn(card, *arguments):
    card.clear()
    card.draw(*arguments)
    return card.back


def test_a_batch_equals_one_call_for_each_triangle(card):
    triangles = random_triangles(1100)
    for corners in triangles:
        card.grDrawTriangle(*corners)
    singly = card.back
    assert singly.any()
    assert np.array_equal(drawn(card, triangles), singly)


def test_every_form_of_the_same_vertices_draws_the_same(card):
    triangles = random_triangles(1100)
    floats = triangles[..., None].view(np.float32)
    order = np.random.default_rng(0).permutation(triangles.size)
    forms = [
        (floats,),
        (floats.astype(np.float64).reshape(-1, 15),),
        (np.asfortranarray(floats),),
        (floats.tolist(),),
        (triangles.repeat(2, axis=0)[::2],),
        (triangles.ravel()[order], np.argsort(order).reshape(-1, 3)),
    ]
    expected = drawn(card, triangles)
    assert [np.array_equal(drawn(card, *form), expected) for form in forms] == [True] * len(forms)


def test_an_empty_batch_draws_nothing(card):
    assert not drawn(card, np.empty((0, 3, 15))).any()
    assert not drawn(card, random_triangles(1), []).any()


def test_vertices_snaps_positions_and_divides_by_w():
    (vertex,) = glide.vertices([(1.04, 2.5)], rgb=(1, 2, 3), alpha=4, z=5, w=4, st=(8, 16), st1=(32, 64))
    assert vertex.tolist() == (1.0625, 2.5, 0, 1, 2, 3, 5, 4, 0.25, 2, 4, 0.25, 8, 16, 0.25)


def test_grid_triangles_are_positive(card):
    card.grCullMode(gr.GR_CULL_NEGATIVE)
    fill(card, 8, 8)
    assert (card.back[:8, :8] == WHITE).all()


@pytest.mark.parametrize("color", [0x00FF00, (0, 255, 0), (0.0, 1.0, 0.0), np.array([0, 255, 0], np.uint8)])
def test_a_colour_may_be_packed_or_three_numbers(card, color):
    card.clear(color)
    assert (card.back == GREEN).all()


def test_the_default_clear_and_depth_test_keep_the_nearest(card):
    card.grDepthBufferMode(gr.GR_DEPTHBUFFER_WBUFFER)
    card.grDepthMask(True)
    card.clear()
    for w, rgb in ((9, (255, 0, 0)), (3, (0, 0, 255)), (6, (0, 255, 0))):
        fill(card, 4, 4, w=w, rgb=rgb)
    assert card.back[1, 1] == BLUE


def test_swap_gives_the_frame_which_shows_itself_in_a_notebook(card):
    card.clear(0xFF0000)
    frame = card.swap()
    assert (frame.color == RED).all()
    assert (card.front == RED).all()
    for shown in (frame, card):
        assert np.array_equal(Image.open(io.BytesIO(shown._repr_png_())), frame.display)


def test_gamma_brightens_the_picture_and_not_the_buffer():
    with glide.Card(gamma=1) as plain, glide.Card() as usual:
        for card in (plain, usual):
            card.clear(0x404040)
            card.swap()
    assert np.array_equal(plain.front, usual.front)
    assert usual.frame.display.mean() > plain.frame.display.mean() + 40


@pytest.mark.parametrize(
    ("fog", "w", "share"),
    [
        ({"near": 10, "far": 110}, 5, 0),
        ({"near": 10, "far": 110}, 60, 0.5),
        ({"far": 100}, 200, 1),
        ({"density": 0.01}, 100, 1 - np.exp(-1)),
        ({"table": np.minimum(glide.FOG_DISTANCES / 64, 1)}, 16, 0.25),
    ],
)
def test_fog_thickens_with_distance_as_asked(card, fog, w, share):
    card.fog(0xFFFFFF, **fog)
    fill(card, 8, 8, w=w, rgb=0)
    assert card.swap().display[:8, :8].mean() / 255 == pytest.approx(share, abs=0.03)


def test_sudden_fog_never_thins_with_distance(card):
    card.fog(0xFFFFFF, near=100, far=101)
    greens = []
    for w in np.geomspace(30, 130, 60):
        fill(card, 1, 1, w=w, rgb=0)
        greens.append(card.back[0, 0] >> 5 & 63)
    assert (greens[0], greens[-1]) == (0, 63)
    assert greens == sorted(greens)
    assert np.diff(greens).max() < 8


def test_fog_can_be_turned_off(card):
    card.fog(0xFFFFFF, far=2)
    card.fog(None)
    fill(card, 8, 8, w=100, rgb=0)
    assert not card.back.any()


def test_shade_without_a_texture_goes_back_to_the_vertices_colour(card):
    card.shade(glide.Texture(noise(4, 4, 3)))
    card.shade()
    fill(card, 4, 4, rgb=(255, 0, 0))
    assert (card.back[:4, :4] == RED).all()


def test_cards_share_nothing(card2, card3):
    card2.grColorMask(False, False)
    card2.clear(0xFF0000)
    card3.clear(0x0000FF)
    assert (card2.back[0, 0], card3.back[0, 0]) == (0, BLUE)
