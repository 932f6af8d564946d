import numpy as np
import pytest

from glide import fitting


@pytest.mark.parametrize(
    ("size", "nearest", "up"),
    [((130, 130), (128, 128), (256, 256)), ((64, 3), (64, 8), (64, 8)), ((5000, 40), (256, 32), (256, 64))],
)
def test_sides_round_to_the_nearest_power_of_two_or_up(size, nearest, up):
    assert (fitting.fit_size(*size), fitting.fit_size(*size, "up")) == (nearest, up)


def test_area_resampling_weights_a_pixel_by_its_share():
    assert fitting.resize(np.uint8([[0, 90, 240]]), (2, 1), "area").tolist() == [[30, 190]]


def test_mip_levels_ignore_the_colour_under_a_cut_out_only_if_asked():
    picture = np.uint8([[(200, 0, 0, 255), (0, 0, 100, 0)]])
    assert fitting.mip_levels(picture)[1].tolist() == [[[200, 0, 0, 128]]]
    assert fitting.mip_levels(picture, weight_by_alpha=False)[1].tolist() == [[[100, 0, 50, 128]]]
