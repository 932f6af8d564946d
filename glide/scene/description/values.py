"""The kinds of value that a scene's settings take, with the ranges that msgspec checks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

from msgspec import Meta, Struct

from glide.errors import AssetError
from glide.scene.assets.files import AssetFile
from glide.scene.assets.mesh import Mesh
from glide.scene.assets.pictures import ANIMATED_SUFFIXES


class LoadedModel(AssetFile):
    """A model's file that has been read already."""

    def __init__(self, file: AssetFile, mesh: Mesh) -> None:
        super().__init__(file.path, file.folders)
        self.mesh = mesh


class AssetFolder(AssetFile):
    """A folder or a file that a scene names, with the animated images that it may hold."""

    def __init__(self, folder: AssetFile, files: list[AssetFile]) -> None:
        super().__init__(folder.path, folder.folders)
        self.files = files

    @classmethod
    def named_by(cls, file: AssetFile, name: str) -> "AssetFolder":
        files = file.resolve_all(name, ANIMATED_SUFFIXES)
        return cls(AssetFile(file.path.parent / name.replace("\\", "/"), file.folders), files)


if TYPE_CHECKING:
    from PIL import Image

    from glide.files import StrPath
    from glide.scene.arrays import Array
    from glide.scene.assets.pictures import Picture

    ImageSource: TypeAlias = StrPath | Image.Image | Array | Picture
    MeshSource: TypeAlias = StrPath | Mesh
    FolderSource: TypeAlias = StrPath
else:
    # A scene file can only name files. Python may also pass what is in memory.
    ImageSource = MeshSource = AssetFile
    FolderSource = AssetFolder


def files_of(source: FolderSource) -> list[AssetFile]:
    if isinstance(source, AssetFolder):
        return source.files
    try:
        return chosen_folder(source).files
    except LookupError as error:
        raise AssetError(f"textures.animations: {error}") from error


def chosen_folder(path: "StrPath") -> AssetFolder:
    """A folder or a file that the user named. It may lie anywhere."""
    absolute = Path(path).resolve()
    return AssetFolder.named_by(AssetFile.chosen(absolute), absolute.name)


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
