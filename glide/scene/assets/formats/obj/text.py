"""The lines, numbers and names of OBJ and MTL files. They stay bytes, since a file does not name its encoding."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PureWindowsPath

from glide.errors import AssetError
from glide.scene.assets.files import AssetFile

MAX_LINE_BYTES = 1 << 20
HASH, _BACKSLASH = b"#\\"  # Searching for a number is several times faster than for bytes.

_CODE_PAGES = (
    *(f"cp{number}" for number in (1252, 1251, 1250, 932, 936, 949, 950, 1253, 1254, 1255, 1256, 1257, 1258, 874)),
    *("cp437", "cp850", "cp866", "mac-roman", "koi8-r"),
)
_CONTINUED = re.compile(rb"(?<![\x80-\xff])\\[ \t]*$")  # In Shift JIS, a letter may end in a backslash's byte.
_COMMENT = re.compile(rb"(?:^|(?<=\s))#(?:\s.*|$)|^\s*#.*")  # But "Material #25" is a name.
_NOT_FINITE = re.compile(rb"(?i)[-+]?(?:nan\(\w*\)|1[.,]#(?:ind|inf|[qs]nan)\d*)")


def lines_of(file: AssetFile) -> Iterator[tuple[int, bytes]]:
    """Each statement with the number of its line. Continued lines are joined, and plain comments are removed."""
    data = file.read().removeprefix(codecs.BOM_UTF8).rstrip(b"\0\x1a")
    if b"\0" in data:
        raise AssetError(f"{file}: not text in UTF-8 or a code page. Save it as UTF-8")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    pending = bytearray()
    for number, line in enumerate(io.BytesIO(data), 1):
        if len(line) + len(pending) > MAX_LINE_BYTES:
            raise AssetError(f"{file}: line {number}: a statement is longer than the limit of {MAX_LINE_BYTES:,} bytes")
        if HASH in line:
            line = _COMMENT.sub(b"", line.strip())
        if _BACKSLASH in line and (end := _CONTINUED.search(line)):
            pending += line[: end.start()] + b" "
        elif pending:
            yield number, bytes(pending + line)
            pending = bytearray()
        else:
            yield number, line
    if pending:
        yield number, bytes(pending)


def number_of(word: bytes) -> float:
    """A number may have a decimal comma, or be one of C's spellings of what is not finite. Raises ValueError."""
    if _NOT_FINITE.fullmatch(word):
        return math.nan
    try:
        return float(word.rstrip(b",").replace(b",", b"."))
    except ValueError:
        raise ValueError(f"{shown(word[:40])!r} is not a number") from None


def without_comment(text: bytes) -> bytes:
    """Where no name is expected, any # begins a comment, except in a number such as 1.#INF."""
    return re.split(rb"(?<![.,])#", text, maxsplit=1)[0].strip()


def shown(name: bytes) -> str:
    return name.decode(errors="backslashreplace")


def spellings(name: bytes) -> list[str]:
    """What a name may mean. It is not guessed which: the one that names something is taken."""
    with suppress(UnicodeDecodeError):
        return [name.decode()]
    found = [name.decode(errors="surrogateescape")]
    for code_page in _CODE_PAGES:
        with suppress(UnicodeDecodeError):
            found.append(name.decode(code_page))
    return found


def find_file(file: AssetFile, place: str, name: bytes) -> AssetFile | None:
    """Exporters often write the path that a file had on the artist's disk, so its last part is tried too."""
    names = [spelling for text in (name, without_comment(name)) for spelling in spellings(text.strip(b'"'))]
    bases = [PureWindowsPath(name).name for name in names]
    try:
        return file.resolve_first([*names, *bases, *(f"textures/{base}" for base in bases)])
    except LookupError as error:
        file.report_missing(place, error)
        return None
