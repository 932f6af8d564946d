import numpy as np
import pytest
from card.drawing import BLUE, RED, WHITE, fill, noise, rgb565
from PIL import Image

from glide import glide2 as gr

WORDS = noise(256, 1024).view(np.uint16)


@pytest.mark.parametrize("buffer", ["front", "back", "aux"])
def test_words_are_written_exactly(card, buffer):
    card.write(WORDS, buffer=buffer)
    assert np.array_equal(getattr(card, buffer), WORDS)
    assert np.array_equal(card.read(buffer, 3, 5, 7, 2), WORDS[5:7, 3:10])
    assert np.array_equal(card.grLfbReadRegion(["front", "back", "aux"].index(buffer), 3, 5, 7, 2), WORDS[5:7, 3:10])


def test_writing_leaves_the_dither_mode_as_it_was(card):
    card.write([[0]])
    card.clear(0x848484)
    assert len(np.unique(card.back)) > 1


@pytest.mark.parametrize("channels", [3, 4])
def test_rgb_is_written_as_the_card_reduces_it(card, channels):
    picture = noise(5, 7, channels)
    card.grDitherMode(gr.GR_DITHER_DISABLE)
    card.grLfbWriteColorFormat(gr.GR_COLORFORMAT_BGRA)
    card.write(picture, 1, 2)
    assert np.array_equal(card.back[2:7, 1:8], rgb565(picture))


@pytest.mark.parametrize("form", [np.asarray, Image.fromarray, lambda greys: Image.fromarray(greys).quantize()])
def test_a_grey_or_indexed_picture_is_not_taken_for_words(card, form):
    card.write(form(np.array([[255, 0, 255]], np.uint8)))
    assert card.back[0, :3].tolist() == [WHITE, 0, WHITE]


@pytest.mark.parametrize(("x", "y", "count"), [(-3, -2, 2), (510, 253, 6), (600, 0, 0), (0, -9, 0)])
def test_what_falls_off_the_screen_is_left_out(card, x, y, count):
    card.write(np.full((4, 4), WHITE), x, y)
    assert np.count_nonzero(card.back) == count


@pytest.mark.parametrize("x", [10, 11])
def test_a_16_bit_store_leaves_its_neighbours_alone(card, x):
    card.clear(0xFFFFFF)
    with card.lock_for_writing() as pixels:
        pixels[5, x] = 0x0000
    assert card.back[5, x - 1 : x + 2].tolist() == [0xFFFF, 0x0000, 0xFFFF]


@pytest.mark.parametrize("buffer", ["back", "aux"])
def test_a_write_lock_holds_the_buffer_and_takes_scattered_stores(card, buffer):
    card.write(WORDS, buffer=buffer)
    changes = (noise(256, 512, seed=1) > 100) * np.uint16(0x1234)
    with card.lock_for_writing(buffer) as pixels:
        pixels ^= changes
    assert np.array_equal(card.read(buffer), WORDS ^ changes)


@pytest.mark.parametrize(
    ("mode", "value", "stored"),
    [
        (gr.GR_LFBWRITEMODE_555, 0x7C00, RED),
        (gr.GR_LFBWRITEMODE_1555, 0xFFFF, WHITE),
        (gr.GR_LFBWRITEMODE_888, 0x0000FF, BLUE),
        (gr.GR_LFBWRITEMODE_8888, 0xFFFFFFFF, WHITE),
    ],
)
def test_every_store_in_another_mode_arrives(card, mode, value, stored):
    card.grDitherMode(gr.GR_DITHER_DISABLE)
    with card.lock_for_writing(mode=mode) as pixels:
        pixels[1:4, 2:7] = value
    assert (card.back[1:4, 2:7] == stored).all()
    assert np.count_nonzero(card.back) == 15


def test_stores_through_the_pipeline_are_blended_once(card):
    card.clear(0xFF0000)
    card.grAlphaBlendFunction(gr.GR_BLEND_ONE, gr.GR_BLEND_ONE, gr.GR_BLEND_ONE, gr.GR_BLEND_ZERO)
    card.grDitherMode(gr.GR_DITHER_DISABLE)
    with card.lock_for_writing(pixel_pipeline=True) as pixels:
        pixels[0, :2] = 0x0008
        assert card.back[0, 0] == RED | 8
    assert card.back[0, :3].tolist() == [RED | 8, RED | 8, RED]


def test_stores_and_triangles_keep_their_order_while_a_lock_is_held(card):
    with card.lock_for_writing() as pixels:
        pixels[0, :4] = RED
        fill(card, 2, 1)
        assert pixels[0, :3].tolist() == [WHITE, WHITE, RED]
        pixels[0, 0] = RED
    assert card.back[0, :5].tolist() == [RED, WHITE, RED, RED, 0]


def test_a_read_lock_sees_the_stores_of_a_write_lock(card):
    with card.lock_for_reading() as source, card.lock_for_writing() as target:
        target[2, 3] = BLUE
        assert source[2, 3] == BLUE


def test_a_lock_with_its_origin_at_the_bottom_starts_at_the_last_row(card):
    card.write([[RED]], 0, 255)
    info = card.grLfbLock(gr.GR_LFB_WRITE_ONLY, gr.GR_BUFFER_BACKBUFFER, gr.GR_LFBWRITEMODE_565, 1, False)
    assert (info.lfbPtr[0, 0], info.writeMode, info.origin) == (RED, gr.GR_LFBWRITEMODE_565, gr.GR_ORIGIN_LOWER_LEFT)
    info.lfbPtr[0, 1] = BLUE
    assert card.grLfbUnlock(gr.GR_LFB_WRITE_ONLY, gr.GR_BUFFER_BACKBUFFER)
    assert card.back[255, :2].tolist() == [RED, BLUE]


def test_a_store_that_could_not_reach_the_card_fails(card):
    with card.lock_for_reading() as source, card.lock_for_writing() as released:
        pass
    for pixels in (source, released, card.back):
        with pytest.raises(ValueError, match="read-only"):
            pixels[0, 0] = 1


def test_an_exception_releases_the_lock(card):
    with pytest.raises(KeyError), card.lock_for_writing():
        raise KeyError
    card.write([[RED]])
    assert card.back[0, 0] == RED
