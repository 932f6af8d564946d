import base64
import json
from pathlib import Path

import numpy as np
import pytest
from call_logs import write_log

from glide.traces.convert import convert

TEXELS = np.array([[0xF800, 0x07E0], [0x001F, 0xFFFF]], "<u2")


def triangle(size=100, **fields):
    corners = [(10, 10), (10 + size, 10), (10, 10 + size)]
    return ("grDrawTriangle", *({"x": x, "y": y, **fields} for x, y in corners))


def texture(address=0, texels=TEXELS):
    """A 2x2 RGB565 texture, downloaded and chosen."""
    info = {"smallLod": 7, "largeLod": 7, "aspect": 3, "format": 10}
    data = base64.b64encode(texels.tobytes()).decode()
    return [("grTexDownloadMipMap", 0, address, 3, info | {"data": data}), ("grTexSource", 0, address, 3, info)]


SWAP = ("grBufferSwap", 1)

# Three frames at 512x256, each call's number on its right.
STORY = [
    ("grGlideInit",),  # 0
    ("grSstWinOpen", 0, 11, 0, 0, 0, 2, 1),  # 1
    ("grDitherMode", 0),  # 2
    ("grDepthBufferMode", 1),  # 3
    ("grDepthMask", 1),  # 4
    *texture(),  # 5, 6
    ("grTexCombine", 0, 1, 0, 1, 0, 0, 0),  # 7
    ("grTexFilterMode", 0, 1, 1),  # 8
    ("grBufferClear", 0x0000FF, 0, 0xFFFF),  # 9
    triangle(r=255, ooz=1000),  # 10
    triangle(g=255, ooz=2000, size=50),  # 11: behind the last
    SWAP,  # 12
    ("grBufferClear", 0, 0, 0xFFFF),  # 13
    ("grColorCombine", 3, 8, 0, 1, 0),  # 14
    triangle(ooz=500, oow=1, sow0=96, tow0=128),  # 15
    {"call": "grSstScreenWidth", "args": [], "result": 512},  # 16
    SWAP,  # 17
    SWAP,  # 18: shows what frame 0 drew
]


class Logs:
    story, swap = STORY, SWAP
    triangle, texture = staticmethod(triangle), staticmethod(texture)

    def __init__(self, folder):
        self.folder = folder

    def write(self, calls, name="story.jsonl", title="A story", card=None):
        """Without a `card`, the log is of version 1."""
        path = write_log(self.folder / name, calls, title=title)
        if card:
            header, rest = path.read_text().split("\n", 1)
            path.write_text(json.dumps(json.loads(header) | {"version": 2, **card.to_stored()}) + "\n" + rest)
        return path

    def converted(self, path, extension):
        convert(path, path.with_suffix(extension))
        return path.with_suffix(extension)


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)


@pytest.fixture
def story(logs):
    return logs.write(STORY)


@pytest.fixture(params=[".jsonl", ".gtrace", ".vood"])
def any_story(request, logs, story):
    return story if request.param == ".jsonl" else logs.converted(story, request.param)


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parents[1] / "cases"
