"""Reading model files. A format's library is imported only when a file needs it."""

from collections.abc import Iterable

from glide.errors import AssetError
from glide.files import StrPath
from glide.scene.assets.files import AssetFile
from glide.scene.assets.mesh import Mesh

MODEL_SUFFIXES = (".glb", ".gltf", ".obj")


def load_mesh(path: StrPath, allow: Iterable[StrPath] = ()) -> Mesh:
    """Read a glTF or OBJ model. The files that it names must lie in its own folder tree, or in one of `allow`."""
    file = AssetFile.chosen(path, allow)
    suffix = file.path.suffix.lower()
    if suffix not in MODEL_SUFFIXES:
        raise AssetError(f"{file}: a model's name must end in one of {', '.join(MODEL_SUFFIXES)}")
    if suffix == ".obj":
        from glide.scene.assets.formats.obj.reader import read_obj as read
    else:
        from glide.scene.assets.formats.gltf.reader import read_gltf as read
    return read(file).checked()
