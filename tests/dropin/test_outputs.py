import numpy as np
from call_logs import write_log
from PIL import Image

from glide.dropin.outputs import Pictures
from glide.traces import frame_path, open_player


def test_a_front_buffer_that_was_drawn_and_never_swapped_is_the_last_picture(tmp_path):
    red_in_front = [("grRenderBuffer", 0), ("grBufferClear", 0xFF0000, 0, 0), ("grRenderBuffer", 1)]
    calls = [("grGlideInit",), ("grSstWinOpen", 0, 11, 0, 0, 0, 2, 1), *red_in_front, ("grSstWinClose",)]
    with open_player(write_log(tmp_path / "front.jsonl", calls)) as player:
        pictures = Pictures(player.driver, tmp_path, print, filter=False)
        while step := player.step():
            pictures.played(step[0].records, step[1])
        pictures.close(complete=True)
    picture = np.asarray(Image.open(frame_path(tmp_path, 0, finished=False)))
    assert (picture > 200).all(axis=(0, 1)).tolist() == [True, False, False]
