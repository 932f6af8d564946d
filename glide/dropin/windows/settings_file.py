"""softglide.ini, which sets variables for the DLL that it lies beside. Games are often started by a launcher."""

import codecs
import dataclasses
import difflib
import re
from collections.abc import Callable, MutableMapping
from pathlib import Path

from glide.dropin.settings import Settings
from glide.errors import UsageError

_PATHS = ("GLIDE_RECORD", "GLIDE_OUT", "GLIDE_SCREENSHOTS")
_FOR_THE_DLL = ("GLIDE_PYTHON", "GLIDE_DEVICE")
_NAMES = ["GLIDE_MIP_RULE", *(f"GLIDE_{field.name.upper()}" for field in dataclasses.fields(Settings)), *_FOR_THE_DLL]
_PREFIXES_OF_3DFX = ("SST", "FX_GLIDE_")


def apply_settings(path: Path, environment: MutableMapping[str, str], own_path: Callable[[str], str]) -> None:
    """Set each variable of the file that is not set already. A relative path in the file starts at its folder.

    `own_path` turns a path as the host would write it into one that this process can open.
    """
    for name in _PATHS:
        if environment.get(name):
            environment[name] = own_path(environment[name])
    for name, value in _read(path).items():
        if value and not environment.get(name) and name not in _FOR_THE_DLL:
            environment[name] = str(path.parent / Path(own_path(value)).expanduser()) if name in _PATHS else value


def _read(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    values = {}
    for number, line in enumerate(map(str.strip, _decode(path).splitlines()), 1):
        if not line or line.startswith((";", "#", "[")):
            continue
        if not (match := re.fullmatch(r'(\w+)\s*=[\s"]*([^\0]*?)[\s"]*', line)):
            raise UsageError(f"{path}:{number}: expected NAME=VALUE, such as GLIDE_CARD=voodoo2")
        name = match[1].upper()
        if name not in _NAMES and not name.startswith(_PREFIXES_OF_3DFX):
            similar = difflib.get_close_matches(name, _NAMES, 1, cutoff=0.3)
            advice = f" Did you mean {similar[0]}?" if similar else ""
            raise UsageError(f"{path}:{number}: there is no setting {match[1]}.{advice}")
        values[name] = match[2]
    return values


def _decode(path: Path) -> str:
    content = path.read_bytes()
    try:
        return content.decode("utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: the text is neither UTF-8 nor UTF-16. Save it again as UTF-8.") from error
