"""Making a `Scene` from a scene file, a model or a heightmap."""

from collections.abc import Iterable

from glide.errors import AssetError
from glide.files import StrPath
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats import MODEL_SUFFIXES
from glide.scene.assets.formats.heights import HEIGHT_SUFFIXES
from glide.scene.description.documents import Changes, changed
from glide.scene.description.preview import model_scene, terrain_scene
from glide.scene.description.scene_file import read_scene
from glide.scene.description.tables import Scene

SUFFIXES = (".toml", *MODEL_SUFFIXES, *HEIGHT_SUFFIXES)


def load_scene(path: StrPath, allow: Iterable[StrPath] = (), changes: Changes | None = None) -> Scene:
    """Read a scene file, or make a scene that shows a model or a heightmap.

    The files that it names must lie in its own folder tree, or in one of `allow`. `changes` holds keys and tables that
    replace the scene's own, such as `{"camera": {"roll": 5}}`.
    """
    file, changes = AssetFile.chosen(path, allow), changes or {}
    suffix = file.path.suffix.lower()
    if suffix not in SUFFIXES:
        raise AssetError(f"{file}: not a scene, a model or a heightmap, whose names end in {', '.join(SUFFIXES)}")
    if suffix == ".toml":
        scene = read_scene(file)
    else:
        scene = model_scene(file, changes) if suffix in MODEL_SUFFIXES else terrain_scene(file, changes)
    return changed(scene, changes, file)
