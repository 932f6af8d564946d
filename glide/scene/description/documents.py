"""A scene as the nested tables of its file: changing keys in them, and writing them out."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import tomli_w

from glide.errors import AssetError, UsageError
from glide.files import StrPath, write_bytes
from glide.scene.assets.files import AssetFile
from glide.scene.description.tables import FORMAT_VERSION, Scene
from glide.scene.description.validation import convert_document
from glide.scene.description.values import AssetFolder, chosen_folder

Changes = Mapping[str, Any]
"""Keys and tables as a scene file has them. None removes a key. In a list of tables, a number picks one entry, and any
other key changes them all."""


def document_of(value: Any) -> Any:
    """Convert settings to tables and lists, without the keys that have their defaults. Assets stay as they are."""
    if isinstance(value, msgspec.Struct):
        document = {}
        for field in msgspec.structs.fields(value):
            default = field.default_factory() if callable(field.default_factory) else field.default
            item = document_of(getattr(value, field.name))
            if isinstance(item, np.ndarray) or not _is_same(item, document_of(default)):
                document[field.name] = item
        return document
    if isinstance(value, np.ndarray | np.generic) and value.ndim <= 1:
        value = value.tolist()
    if isinstance(value, dict):
        return {key: document_of(item) for key, item in value.items()}
    return [document_of(item) for item in value] if isinstance(value, list | tuple) else value


def _is_same(value: object, default: object) -> bool:
    """True equals 1 in Python, but `clip = 1` is not `clip = true`."""
    return isinstance(value, bool) == isinstance(default, bool) and value == default


def changed(scene: Scene, changes: Changes, file: AssetFile) -> Scene:
    """A copy of the scene that was read from `file`. Names in the changes are the user's, so they may lead anywhere."""
    if not changes:
        return scene

    def find(kind: type, name: str) -> AssetFile:
        if kind is AssetFolder:
            return chosen_folder(name)
        chosen = AssetFile.chosen(name, file.folders.roots)
        chosen.folders.found = file.folders.found
        chosen.folders.found.append(chosen.path)
        return chosen

    document = document_of(scene)
    for key, value in changes.items():
        is_table = isinstance(value, Mapping) and key not in document and not _only_removes(value)
        if is_table and (
            isinstance(getattr(scene, key, None), list) or (key == "terrain" and "heightmap" not in value)
        ):
            raise AssetError(f"{file}: {key}: the scene has none to change")
    return convert_document(_merged(document, changes, f"{file}: "), str(file), find, strict=False)


def _merged(old: Any, new: Any, place: str) -> Any:
    if not isinstance(new, Mapping):
        return new
    if old is None and _only_removes(new):
        return None
    if not isinstance(old, list):
        table = dict(old) if isinstance(old, dict) else {}
        table |= {key: _merged(table.get(key), value, f"{place}{key}.") for key, value in new.items()}
        return {key: value for key, value in table.items() if value is not None}
    entries = list(old)
    for key, value in new.items():
        if not key.isdecimal():
            entries = [_merged(entry, {key: value}, place) for entry in entries]
        elif int(key) < len(entries):
            entries[int(key)] = _merged(entries[int(key)], value, f"{place}{key}.")
        else:
            raise AssetError(f"{place}{key}: there is no such entry. They run from 0 to {len(entries) - 1}")
    return entries


def _only_removes(changes: Changes) -> bool:
    return bool(changes) and all(v is None or (isinstance(v, Mapping) and _only_removes(v)) for v in changes.values())


def write_scene(scene: Scene, path: StrPath) -> list[Path]:
    """Write a scene file. Its assets must be files. Returns the folders outside its own that it will need to read."""
    folder = Path(os.path.realpath(Path(path).parent))
    outside: dict[Path, None] = {}

    def with_names(value: Any, place: str) -> Any:
        if isinstance(value, dict):
            return {key: with_names(item, f"{place}.{key}") for key, item in value.items()}
        if isinstance(value, list):
            return [with_names(item, f"{place}[{n}]") for n, item in enumerate(value)]
        if isinstance(value, os.PathLike):
            real = Path(os.path.realpath(value))
            if not real.is_relative_to(folder):
                outside[real if real.is_dir() else real.parent] = None
            return Path(os.path.relpath(real, folder) if real.anchor == folder.anchor else real).as_posix()
        if not isinstance(value, str | int | float):
            raise UsageError(f"{path}: {place[1:]} is in memory, and a scene file can only name files")
        return value

    document = {"version": FORMAT_VERSION} | with_names(document_of(scene), "")
    try:
        write_bytes(path, as_toml(document).encode())
    except UnicodeEncodeError as error:
        raise UsageError(f"{path}: a scene file is UTF-8, and the name of one of its assets is not") from error
    return list(outside)


def saved_notice(path: StrPath, outside: list[Path]) -> str:
    """What to tell the user of a scene file that `write_scene` has written."""
    options = "".join(f" --allow {shlex.quote(str(folder))}" for folder in outside)
    return f"saved {path}" + (f". Its assets are outside its folder, so draw it with{options}" if outside else "")


def as_toml(document: Mapping[str, Any], prefix: str = "") -> str:
    """Lay a document out as people write it. tomli-w would give each number of a vector a line of its own."""
    lines, tables = [], []
    for key, value in document.items():
        name = prefix + _key(key)
        if isinstance(value, dict):
            tables.append(f"\n[{name}]\n{as_toml(value, name + '.')}")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            if len(value) > 4:
                lines.append(f"{_key(key)} = [\n" + "".join(f"    {_inline(item)},\n" for item in value) + "]\n")
            else:
                tables += [f"\n[[{name}]]\n{as_toml(item, name + '.')}" for item in value]
        else:
            lines.append(f"{_key(key)} = {_inline(value)}\n")
    return "".join(lines + tables)


def _key(key: str) -> str:
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1 << 53:
        value = int(value)
    return tomli_w.dumps({"a": value}).removeprefix("a = ").removesuffix("\n")
