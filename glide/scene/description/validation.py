"""Checking a scene's keys and values, with messages that name the key."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from glide.errors import AssetError
from glide.scene.assets.files import AllowedFolders, AssetFile
from glide.scene.description.tables import FORMAT_VERSION, Scene
from glide.scene.description.values import AssetFolder

Finder = Callable[[type, str], AssetFile]
"""Finds the asset of a name. The type says whether a folder is meant."""


def check_scene(scene: Scene, name: str) -> None:
    """Raise AssetError, naming the key, if a value has the wrong type or is out of range."""
    convert_document(_as_document(scene), name, _unread, strict=True)


def _unread(kind: type, name: str) -> AssetFile:
    """A stand-in for an asset, which is not looked for until the scene is loaded."""
    file = AssetFile(Path(name), AllowedFolders([]))
    return AssetFolder(file, []) if kind is AssetFolder else file


def _as_document(value: Any) -> Any:
    """Convert settings to what a file holds, with a name for each asset. `msgspec.to_builtins` would copy meshes."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    elif isinstance(value, np.ndarray | np.generic) and value.ndim <= 1:
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _as_document(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_document(item) for item in value]
    return value if isinstance(value, str | int | float | None) else type(value).__name__


def convert_document(document: dict[str, Any], name: str, find: Finder, strict: bool) -> Scene:
    def asset(kind: type, value: object) -> AssetFile:
        if isinstance(value, AssetFile):
            return value
        if not isinstance(value, str):
            raise TypeError(f"Expected a file's name, got `{type(value).__name__}`")
        try:
            return find(kind, value)
        except LookupError as error:
            raise ValueError(str(error)) from error

    if str(document.get("version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise AssetError(f"{name}: version: this softglide reads version {FORMAT_VERSION}, not {document['version']!r}")
    try:
        return msgspec.convert(document, Scene, strict=strict, dec_hook=asset)
    except msgspec.ValidationError as error:
        raise AssetError(f"{name}: {_explained(str(error), document)}") from error


def _explained(message: str, document: dict[str, Any]) -> str:
    """Rewrite msgspec's message as `key: cause`, and suggest what may have been meant."""
    cause, _, place = message.partition(" - at `$.")
    place = place.removesuffix("`")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        known = list(getattr(_type_at(place), "fields", ()))
        names = [field.name for field in known]
        close = get_close_matches(unknown[1].lower(), names, n=1)
        cause = f"unknown key. Did you mean {close[0]!r}?" if close else f"unknown key. There are: {', '.join(names)}"
        place = f"{place}.{unknown[1]}".removeprefix(".")
    elif cause.startswith("Invalid enum value"):
        cause += f". It may be {', '.join(map(repr, getattr(_type_at(place), 'values', ())))}"
    return f"{_with_names(place, document)}: {cause}" if place else cause


def _key_path(place: str) -> list[str]:
    return re.findall(r"\[[^]]*]|[^.[]+", place)


def _type_at(place: str) -> Any:
    kind: Any = msgspec.inspect.type_info(Scene)
    for step in _key_path(place):
        if step.startswith("["):
            kind = getattr(kind, "item_type", None) or getattr(kind, "value_type", None)
        else:
            kind = next((field.type for field in getattr(kind, "fields", ()) if field.name == step), None)
        kind = getattr(kind, "types", [kind])[0]  # An optional table is a union with None.
    return kind


def _with_names(place: str, document: dict[str, Any]) -> str:
    """msgspec writes `[...]` for the key of a table of tables. This names the entries that it can be."""
    table, found, rest = place.partition("[...]")
    if not found:
        return place
    entries: Any = document
    for step in _key_path(table):
        entries = entries[int(step[1:-1]) if step.startswith("[") else step]
    key = next(iter(_key_path(rest)), None)
    suspects = [name for name, entry in entries.items() if not isinstance(entry, dict) or key in (None, *entry)]
    return f"{table}.{suspects[0] if len(suspects) == 1 else '{' + ' or '.join(suspects[:8]) + '}'}{rest}"
