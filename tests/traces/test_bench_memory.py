"""`glide bench` keeps one copy of a texture that every frame sends again."""

import numpy as np
import pytest

import glide
from glide import glide2 as gr
from glide.traces import bench


def record(path, texture_of_frame):
    """Twelve frames, each of which downloads 128 KiB. Returns the last."""
    corners = glide.vertices([(0, 0), (640, 0), (0, 480)], st=[(0, 0), (255, 0), (0, 255)], rgb=(255, 255, 255))
    with glide.Card(threads=1, record=path) as card:
        for frame in range(12):
            picture = np.random.default_rng(texture_of_frame(frame)).integers(0, 256, (256, 256, 3), np.uint8)
            texture = glide.Texture(picture, "RGB_565", mipmaps=False)
            if frame == 0:
                card.shade(texture)
            card.clear()
            card.grTexDownloadMipMap(0, 0, gr.GR_MIPMAPLEVELMASK_BOTH, gr.GrTexInfo.of(texture))
            card.draw(corners)
            last = card.swap()
    return last


@pytest.fixture(autouse=True)
def one_mebibyte(monkeypatch):
    monkeypatch.setattr(bench, "MAX_LOOP_BYTES", 1 << 20)


def test_frames_that_repeat_their_textures_are_looped_past_the_limit(tmp_path):
    last = record(tmp_path / "same.gtrace", lambda frame: frame % 2)
    with bench.open_loop(tmp_path / "same.gtrace") as loop:
        assert loop.play() == 12
        assert len(np.unique(last.color)) > 1000
        assert np.array_equal(loop.chip.buffer("front"), last.color)


def test_frames_whose_textures_all_differ_are_refused_at_the_limit(tmp_path):
    record(tmp_path / "new.gtrace", lambda frame: frame)
    with pytest.raises(glide.TraceError, match="more than the 1 MiB that are looped from memory"):
        bench.bench(tmp_path / "new.gtrace")
