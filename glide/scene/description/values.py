"""The kinds of value that a scene's settings take, with the ranges that msgspec checks."""

from typing import TYPE_CHECKING, Annotated, TypeAlias

from msgspec import Meta, Struct

from glide.scene.assets.files import AssetFile

if TYPE_CHECKING:
    from PIL import Image

    from glide.files import StrPath
    from glide.scene.arrays import Array
    from glide.scene.assets.mesh import Mesh
    from glide.scene.assets.pictures import Picture

    ImageSource: TypeAlias = StrPath | Image.Image | Array | Picture
    MeshSource: TypeAlias = StrPath | Mesh
else:
    # A scene file can only name files. Python may also pass what is in memory.
    ImageSource = MeshSource = AssetFile

LARGEST = 1e9

Number = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Positive = Annotated[float, Meta(ge=1e-9, le=LARGEST)]
NotNegative = Annotated[float, Meta(ge=0, le=LARGEST)]
Integer = Annotated[int, Meta(ge=-(1 << 31), lt=1 << 31)]
Byte = Annotated[int, Meta(ge=0, le=255)]
Vector = tuple[Number, Number, Number]
Color = tuple[Byte, Byte, Byte]


class Settings(Struct, forbid_unknown_fields=True, repr_omit_defaults=True):
    """A table of a scene file."""
