import lzma

import pytest
from call_logs import log_text

from glide.traces import open_trace


class Logs:
    """Writes call logs that open a screen first."""

    OPENING = (("grGlideInit",), ("grSstWinOpen", 0, 11, 0, 0, 0, 2, 1), ("grDitherMode", 0))
    FIRST_LINE = 2 + len(OPENING)
    SWAP = ("grBufferSwap", 1)
    TRIANGLE = ("grDrawTriangle", *({"x": x, "y": y, "g": 255} for x, y in [(10, 10), (200, 10), (10, 200)]))

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def clear(color):
        return ("grBufferClear", color, 0, 0)

    @staticmethod
    def download(texels, address=0):
        """A 32 by 32 texture of 16-bit texels, which takes 2,048 bytes."""
        info = {"smallLod": 3, "largeLod": 3, "aspect": 3, "format": 10, "data": texels}
        return ("grTexDownloadMipMap", 0, address, 3, info)

    def text(self, *calls, api=2):
        return log_text([*self.OPENING, *calls], api, "Café")

    def write(self, *calls, name="trace.jsonl", api=2):
        data = self.text(*calls, api=api).encode()
        return self.save(lzma.compress(data, preset=0) if name.endswith(".xz") else data, name)

    def save(self, data, name="trace.jsonl"):
        path = self.folder / name
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    @staticmethod
    def stream(path):
        with open_trace(path) as trace:
            return b"".join(batch.records for batch in trace.batches())


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)
