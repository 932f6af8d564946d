"""The reader of .3df files gives a texture with as many texels as its header says, or a reason."""

import random
import warnings
from contextlib import suppress
from pathlib import Path

from glide.driver.texture_file import read_3df
from glide.errors import AssetError, GlideWarning

FILE = Path("texture.3df")


def read(data):
    FILE.write_bytes(data)
    with suppress(AssetError), warnings.catch_warnings(action="ignore", category=GlideWarning):
        header = read_3df(FILE, header_only=True)
        assert len(read_3df(FILE).data) == header.mem_required


def seeds():
    choices = random.Random(0)
    for name in "i8", "yiq", "p8", "ayiq8422", "rgb565", "ap88":
        for lods, ratio in ("1 4", "1 1"), ("2 16", "8 1"), ("256 256", "1 2"):
            header = f"3df v1.1\n{name}\nlod range: {lods}\naspect ratio: {ratio}\n"
            yield header.encode() + choices.randbytes(1300)
