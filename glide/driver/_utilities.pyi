import numpy as np
from numpy.typing import NDArray

MAX_TEXTURE_FILE_BYTES: int

def parse_3df(content: bytes, header_only: bool) -> tuple[dict[str, int], int, bytes | None, bytes | None, int]:
    """Gives Gu3dfHeader's members, mem_required, the table, the texels and the bytes missing. Raises ValueError."""

def rle16_words(pixels: NDArray[np.uint16]) -> bytearray: ...
def color_mipmap_texels() -> bytearray: ...
