from dataclasses import replace

import numpy as np
import pytest
from card.drawing import fill, noise

import glide
from hw.cards import DEFAULT_CARD, VideoFilter
from hw.frame import Frame, widen

LINEAR = np.arange(256, dtype=np.uint8)[:, None].repeat(3, axis=1)
ROW, BOX = VideoFilter((8, 4, 8), 0), VideoFilter((16, 8, 16), 1024)


def filtered(words, settings=ROW, gamma=LINEAR):
    frame = Frame(np.array(words, np.uint16), None, gamma, card=replace(DEFAULT_CARD, video_filter=settings))
    return frame.picture(filter=True)


def by_the_reference(words, settings):
    height, width = words.shape
    taps = [(0, 0), (0, 1), (1, 0), (1, 1)] if width < settings.box_below else [(0, -1), (0, 0), (0, 1), (0, 2)]
    picture = np.zeros((height, width, 3), int)
    for y, x, channel in np.ndindex(picture.shape):
        shift, top, limit = [(11, 31, 8), (5, 63, 4), (0, 31, 8)][channel]
        limit = settings.limits[channel] // limit
        own = int(words[y, x]) >> shift & top
        fields = [int(words[min(y + dy, height - 1), np.clip(x + dx, 0, width - 1)]) >> shift & top for dy, dx in taps]
        whole, quarters = divmod(sum(field if abs(field - own) <= limit else own for field in fields), 4)
        low, high = (int(widen(np.uint16(min(field, top) << shift))[channel]) for field in (whole, whole + 1))
        picture[y, x, channel] = (4 * low + quarters * (high - low) + 2) // 4
    return picture


@pytest.mark.parametrize("settings", [ROW, BOX, BOX._replace(box_below=9)])
@pytest.mark.parametrize("darkest", [0, 0x7BEF, 0xE79C])
def test_the_filter_follows_its_reference(settings, darkest):
    words = (darkest + (noise(7, 9, 3) % 4) @ [1 << 11, 1 << 5, 1]).astype(np.uint16)
    words[3, 4] = ~words[3, 4]
    assert np.array_equal(filtered(words, settings), by_the_reference(words, settings))


def test_a_step_within_the_limit_is_smoothed_and_a_larger_one_is_kept():
    assert filtered([[0, 1] * 4])[0, 1:6, 2].tolist() == [4] * 5
    assert filtered([[0, 2] * 4])[0, :, 2].tolist() == [0, 16] * 4
    assert filtered([[0, 2] * 4], BOX)[0, :7, 2].tolist() == [8] * 7


def test_the_filter_acts_before_the_gamma_table():
    only_level_4 = np.where(LINEAR == 4, 255, 0).astype(np.uint8)
    assert filtered([[0, 1] * 4], gamma=only_level_4)[0, 3].tolist() == [0, 0, 255]


def test_a_flat_colour_looks_as_it_does_without_the_filter():
    with glide.Card(threads=1) as card:
        card.write(np.full((card.height, card.width), 0x9A6D))
        frame = card.swap()
    assert np.array_equal(frame.picture(filter=True), frame.display)


def test_the_filter_brings_a_dithered_ramp_nearer_to_the_truth_and_changes_no_hash(card2):
    fill(card2, 512, 256, rgb=np.array([64, 128])[None, :, None])
    frame, unfiltered = card2.swap(), card2.frame
    truth = np.linspace(64, 128, 512)[:, None]
    assert (np.asarray(frame.image(filter=True)) - truth).std() < 0.6 * (frame.display - truth).std()
    assert frame.hashes == unfiltered.hashes
