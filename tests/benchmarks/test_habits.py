"""What real programs do besides filling triangles, replayed. Each frame that draws covers the screen once."""

import numpy as np
import pytest
from benchmarks.scenery import picture, sheet

import glide
from glide import glide2 as gr


def one_texture_and_state(card):
    """The measure for the next: the same triangles."""
    card.shade(glide.Texture(picture(64), "RGB_565"))
    card.clear()
    card.draw(sheet(50, 40))


def texture_and_state_changed_2000_times(card):
    textures = [glide.Texture(picture(64, seed), ("RGB_565", "ARGB_4444")[seed % 2]) for seed in range(200)]
    for texture in textures:
        card.shade(texture)
    card.clear()
    for n, cell in enumerate(sheet(50, 40).reshape(-1, 2, 3)):
        card.bind(textures[n * 37 % 200])
        card.grTexClampMode(0, n & 1, n & 1)
        card.grAlphaTestFunction(gr.GR_CMP_GREATER if n % 3 else gr.GR_CMP_ALWAYS)
        card.grAlphaBlendFunction(gr.GR_BLEND_ONE, gr.GR_BLEND_ZERO if n % 4 else gr.GR_BLEND_ONE, 4, 0)
        card.draw(cell)


def texture_downloaded_100_times(card):
    textures = [glide.Texture(picture(64, seed), "RGB_565") for seed in range(100)]
    card.shade(textures[0])
    card.clear()
    for texture, cell in zip(textures, sheet(10, 10).reshape(-1, 2, 3), strict=True):
        card.grTexDownloadMipMap(0, 0, gr.GR_MIPMAPLEVELMASK_BOTH, gr.GrTexInfo.of(texture))
        card.draw(cell)


def palette_downloaded_100_times(card):
    texture = glide.Texture(picture(256), "P_8")
    card.shade(texture)
    card.clear()
    for n, cell in enumerate(sheet(10, 10).reshape(-1, 2, 3)):
        card.bind(texture, palette=np.roll(texture.palette, n + 1, axis=0))
        card.draw(cell)


def texture_and_palette_downloaded_100_times(card):
    textures = [glide.Texture(picture(64, seed), "P_8") for seed in range(100)]
    card.shade(textures[0])
    card.clear()
    for texture, cell in zip(textures, sheet(10, 10).reshape(-1, 2, 3), strict=True):
        card.grTexDownloadMipMap(0, 0, gr.GR_MIPMAPLEVELMASK_BOTH, gr.GrTexInfo.of(texture))
        card.grTexDownloadTable(0, gr.GR_TEXTABLE_PALETTE, texture.table)
        card.draw(cell)


def screen_cleared(card):
    """The measure for the rest, which also clear."""
    card.clear()


def screen_read(card):
    card.clear()
    card.grLfbReadRegion(gr.GR_BUFFER_BACKBUFFER, 0, 0, 640, 480)


def screen_written_as_565(card):
    card.clear()
    card.grLfbWriteRegion(gr.GR_BUFFER_BACKBUFFER, 0, 0, gr.GR_LFB_SRC_FMT_565, 640, 480, 1280, _noise(np.uint16))


def screen_written_as_8888(card):
    card.clear()
    card.grLfbWriteRegion(gr.GR_BUFFER_BACKBUFFER, 0, 0, gr.GR_LFB_SRC_FMT_8888, 640, 480, 2560, _noise(np.uint32))


def screen_stored_through_a_lock(card):
    card.clear()
    with card.lock_for_writing(mode=gr.GR_LFBWRITEMODE_565) as pixels:
        pixels[:] = _noise(np.uint16)


def screen_stored_through_the_pipeline(card):
    card.clear()
    with card.lock_for_writing(mode=gr.GR_LFBWRITEMODE_565, pixel_pipeline=True) as pixels:
        pixels[:] = _noise(np.uint16)


def _noise(dtype):
    return np.random.default_rng(0).integers(1, np.iinfo(dtype).max, (480, 640), dtype)


HABITS = [
    one_texture_and_state,
    texture_and_state_changed_2000_times,
    texture_downloaded_100_times,
    palette_downloaded_100_times,
    texture_and_palette_downloaded_100_times,
    screen_cleared,
    screen_read,
    screen_written_as_565,
    screen_written_as_8888,
    screen_stored_through_a_lock,
    screen_stored_through_the_pipeline,
]


@pytest.mark.benchmark(group="habits", max_time=0.4)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("habit", HABITS)
def test_habit(recording, frame_seconds, report, habit, threads):
    card, trace = recording
    habit(card)
    card.swap()
    card.close()
    milliseconds = 1e3 * frame_seconds(trace, threads)
    report("habits", {"Frame": habit.__name__.replace("_", " "), "Threads": threads, "ms": f"{milliseconds:.2f}"})
