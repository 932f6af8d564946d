"""3dfx's .3df texture files (glide2.md, section 11). The reader is cext/utilities/texture_file.h."""

import warnings
from dataclasses import dataclass
from pathlib import Path

from glide.api.constants import Aspect, Lod, TextureFormat
from glide.driver._utilities import MAX_TEXTURE_FILE_BYTES, parse_3df
from glide.errors import AssetError, GlideWarning
from glide.files import StrPath


@dataclass(frozen=True)
class Texture3df:
    """Levels and the aspect ratio have Glide 2's numbers. `table` is a GuNccTable's or a GuTexPalette's bytes."""

    width: int
    height: int
    small_lod: Lod
    large_lod: Lod
    aspect: Aspect
    format: TextureFormat
    mem_required: int
    table: bytes | None = None
    data: bytes | None = None


def read_3df(path: StrPath, *, header_only: bool = False) -> Texture3df:
    """This is gu3dfLoad or, with `header_only`, gu3dfGetInfo. Raises AssetError if the file is malformed.

    A file that ends early gives a warning if its largest level is whole. The C libraries take any such file.
    """
    with Path(path).open("rb") as file:
        content = file.read(MAX_TEXTURE_FILE_BYTES)
    try:
        header, size, table, data, missing = parse_3df(content, header_only)
    except ValueError as error:
        raise AssetError(f"{path}: {error}") from None
    levels = Lod(header["small_lod"]), Lod(header["large_lod"])
    shape = Aspect(header["aspect_ratio"]), TextureFormat(header["format"])
    if not size:
        raise AssetError(f"{path}: its lod range must give the smallest level first")
    if missing:
        message = f"{path}: it ends {missing} byte{'' if missing == 1 else 's'} early"
        texel_bytes = 1 if shape[1] < TextureFormat.TEXFMT_16BIT else 2
        if size - missing < max(header["width"], 1) * max(header["height"], 1) * texel_bytes:
            raise AssetError(message)
        warnings.warn(f"{message}, so its smallest levels are partly zeros", GlideWarning, stacklevel=2)
    return Texture3df(header["width"], header["height"], *levels, *shape, size, table, data)
