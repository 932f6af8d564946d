"""The picture viewer that the compare report and the inspector share: scripts for a browser, and their style.

The inspector serves the files as they are. The report is one page, so it takes them joined.
"""

import re
from importlib import resources

# Each module comes after those that it imports.
_MODULES = ("dom.js", "planes.js", "canvas.js", "pointer.js", "viewer.js")
_IMPORT = re.compile(r"^import [^;]*;\n", re.MULTILINE)


def style() -> str:
    return _read("viewer.css")


def with_viewer(script: str) -> str:
    """One module that holds the viewer and then `script`. Their top-level names must all differ."""
    return _IMPORT.sub("", "\n".join([*map(_read, _MODULES), script]))


def _read(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")
