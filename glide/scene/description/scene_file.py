"""Reading a scene from a TOML file."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache

from glide.errors import AssetError
from glide.files import StrPath
from glide.scene.assets.files import AssetFile
from glide.scene.description.tables import Scene
from glide.scene.description.validation import convert_document
from glide.scene.description.values import AssetFolder

MAX_SCENE_BYTES = 8 << 20


def read_scene(path: StrPath, allow: Iterable[StrPath] = ()) -> Scene:
    """Read a scene file. What it names must lie in its own folder tree, or in one of `allow`."""
    file = AssetFile.chosen(path, allow)
    try:
        text = file.read(MAX_SCENE_BYTES).decode("utf-8-sig")
        document = tomllib.loads(text, parse_float=_number)
    except UnicodeDecodeError as error:
        raise AssetError(f"{file}: a scene file must be saved as UTF-8") from error
    except ValueError as error:
        raise AssetError(f"{file}: not valid TOML: {_with_its_line(str(error), text)}") from error
    except RecursionError as error:
        raise AssetError(f"{file}: values are nested too deeply") from error
    if not document:
        raise AssetError(f"{file}: the scene is empty")

    @cache
    def find(kind: type, name: str) -> AssetFile:
        return AssetFolder.named_by(file, name) if kind is AssetFolder else file.resolve(name)

    return convert_document(document, str(file), find, strict=False)


def _number(text: str) -> int | float:
    """Parse a whole float as an integer, so that 1.0 is accepted wherever 1 is."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 1 << 53 else value


def _with_its_line(message: str, text: str) -> str:
    """Add the faulty line to a message. Its repr shows what an editor hides, such as a no-break space."""
    if place := re.search(r"at line (\d+), column (\d+)", message):
        line, column = text.split("\n")[int(place[1]) - 1].rstrip("\r"), int(place[2])
        message += f": {line[max(column - 40, 0) : column + 40]!r}"
    is_a_backslash = re.search(r"(?i)escape|hex value", message)
    return message + (". Write a path with / or in 'single quotes'" if is_a_backslash else "")
