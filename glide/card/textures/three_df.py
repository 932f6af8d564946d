"""3dfx's .3df files, as arrays."""

import numpy as np
from numpy.typing import NDArray

from glide.card.textures.formats import LAYOUTS, NCC_FORMATS, PALETTE_FORMATS, Texels
from glide.card.textures.ncc import GuNccTable
from glide.card.textures.palette import palette_colors
from glide.driver.texture_file import Texture3df, read_3df
from glide.errors import AssetError
from glide.files import StrPath


def open_3df(path: StrPath, *, header_only: bool = False) -> Texture3df:
    try:
        return read_3df(path, header_only=header_only)
    except OSError as error:
        raise AssetError(f"{path}: cannot read the texture: {error.strerror}") from error


def levels_of(file: Texture3df) -> list[Texels]:
    shapes = [(max(file.height >> n, 1), max(file.width >> n, 1)) for n in range(file.small_lod - file.large_lod + 1)]
    ends = np.cumsum([height * width for height, width in shapes])
    levels = np.split(np.frombuffer(file.data or b"", LAYOUTS[file.format].dtype), ends[:-1])
    return [level.reshape(shape) for level, shape in zip(levels, shapes, strict=True)]


def tables_of(file: Texture3df) -> tuple[NDArray[np.uint8] | None, GuNccTable | None]:
    """The file's palette and its NCC table. It has one of them at most."""
    table = file.table or b""
    return (
        palette_colors(np.frombuffer(table, np.uint32)) if file.format in PALETTE_FORMATS else None,
        GuNccTable.from_bytes(table) if file.format in NCC_FORMATS else None,
    )
