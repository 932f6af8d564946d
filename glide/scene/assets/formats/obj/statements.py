"""Parsing an OBJ file's statements into arrays.

Words are gathered for some thousands of lines and then converted together, which is fast and keeps memory small.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from glide.errors import AssetError
from glide.scene.arrays import Array
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats.obj.text import HASH, lines_of, number_of, shown, without_comment
from glide.scene.assets.mesh import MAX_TRIANGLES, check_triangle_count

MAX_POLYGON_CORNERS = 2048
MAX_MATERIALS = 10_000
MAX_LIBRARIES = 256

_WORDS_IN_A_BLOCK = 100_000
_INVISIBLE = {b"o", b"g", b"mg", b"lod", b"shadow_obj", b"trace_obj", b"bevel", b"c_interp", b"d_interp"}
_FREE_FORM = b"vp cstype deg bmat step curv curv2 surf parm trim hole scrv sp end con ctech stech".split()
_UNDRAWN = {b"l": "lines", b"p": "points"} | dict.fromkeys(_FREE_FORM, "curves and curved surfaces")

_INDEX = rb"[-+]?[0-9]{1,10}"
_CORNER = re.compile(rb"(%b)(?:/(%b)?(?:/(%b)?)?)?" % (_INDEX, _INDEX, _INDEX))
_FORMS = {(0,): b"N", (0, 1): b"N/N", (0, 2): b"N//N", (0, 1, 2): b"N/N/N"}
_ALL_OF_A_FORM = {columns: re.compile(b"(?:%b )*+" % form.replace(b"N", _INDEX)) for columns, form in _FORMS.items()}


@dataclass
class _Table:
    """The statements of one keyword."""

    convert: Callable[[list[bytes]], Array]
    width: int = 2
    """How many numbers a statement has in `pending`."""
    words: list[bytes] = field(default_factory=list)
    pending: list[int] = field(default_factory=list)
    """For each statement whose words are not converted yet: its line, its number of words, and any state."""
    values: list[Array] = field(default_factory=list)
    rows: list[Array] = field(default_factory=list)
    count: int = 0

    def flush(self) -> None:
        if not self.pending:
            return
        try:
            self.values.append(self.convert(self.words))
        except ValueError:
            self._raise_with_line()
        self.rows.append(np.fromiter(self.pending, np.int32).reshape(-1, self.width))
        self.words.clear()
        self.pending.clear()

    def _raise_with_line(self) -> None:
        start = 0
        for line, size in zip(self.pending[:: self.width], self.pending[1 :: self.width], strict=True):
            try:
                self.convert(self.words[start : start + size])
            except ValueError as error:
                raise ValueError(f"line {line}: {error}") from error
            start += size

    def padded(self, keyword: str, least: int, defaults: tuple[float, ...]) -> Array:
        """A row for each statement, with `defaults` for the numbers that it leaves out."""
        if not self.rows:
            return np.empty((0, len(defaults)))
        (lines, sizes), values = np.concatenate(self.rows).T, np.concatenate(self.values)
        if (short := sizes < least).any():
            raise ValueError(f"line {lines[short.argmax()]}: {keyword} needs {least} or more numbers")
        starts, rows = np.cumsum(sizes) - sizes, np.tile(np.array(defaults, np.float64), (len(sizes), 1))
        for column in range(len(defaults)):
            rows[sizes > column, column] = values[starts[sizes > column] + column]
        return rows


@dataclass
class Statements:
    positions: Array
    colors: Array
    uvs: Array
    normals: Array
    corners: Array
    """The position, the texture coordinate and the normal of each corner, counted from 0, with -1 for none."""
    sizes: Array
    """This and the next two have an entry for each face."""
    materials: Array
    smoothing_groups: Array
    material_names: list[bytes]
    """The first is empty, for faces that have no material."""
    libraries: list[bytes]
    undrawn: list[str]


def parse(file: AssetFile) -> Statements:
    try:
        return _parse(file)
    except ValueError as error:
        raise AssetError(f"{file}: {error}") from error


def _parse(file: AssetFile) -> Statements:
    points, uvs, normals, faces = _Table(_numbers), _Table(_numbers), _Table(_numbers), _Table(_corners, 7)
    tables = {b"v": points, b"vt": uvs, b"vn": normals, b"f": faces, b"fo": faces}
    state = _State()
    for number, line in lines_of(file):
        if not (words := line.split()):
            continue
        keyword = words[0].lower()
        if (table := tables.get(keyword)) is None:
            state.read(keyword, line.strip()[len(keyword) :].strip())
            continue
        words = without_comment(line).split()[1:] if HASH in line else words[1:]
        table.words += words
        table.pending += number, len(words)
        if table is faces:
            table.pending += state.material, state.smoothing_group, points.count, uvs.count, normals.count
        table.count += 1
        if len(table.words) > _WORDS_IN_A_BLOCK or not table.count % _WORDS_IN_A_BLOCK:
            table.flush()
            _check_counts(str(file), table, faces)
    for table in points, uvs, normals, faces:
        table.flush()
        _check_counts(str(file), table, faces)

    rows = np.concatenate([np.empty((0, 7), np.int32), *faces.rows])
    corners = np.concatenate([np.empty((0, 3), np.int64), *faces.values])
    if (rows[:, 1] < 3).any():
        state.undrawn["faces of fewer than three corners"] = None
    vertices = points.padded("v", 3, (0, 0, 0, np.nan, np.nan, np.nan))
    return Statements(
        vertices[:, :3],
        _colors(vertices[:, 3:]),
        uvs.padded("vt", 1, (0, 0)),
        normals.padded("vn", 3, (0, 0, 0)),
        _resolved(corners, rows, (points.count, uvs.count, normals.count)),
        rows[:, 1].astype(np.intp),
        rows[:, 2],
        rows[:, 3],
        list(state.materials),
        list(state.libraries),
        list(state.undrawn),
    )


class _State:
    """What the statements that hold no geometry have said so far."""

    def __init__(self) -> None:
        self.material = self.smoothing_group = 0
        self.materials = {b"": 0}
        self.libraries: dict[bytes, None] = {}
        self.undrawn: dict[str, None] = {}
        self._groups = dict.fromkeys((b"", b"0", b"off"), 0)

    def read(self, keyword: bytes, rest: bytes) -> None:
        if keyword == b"usemtl":
            self.material = self.materials.setdefault(rest, len(self.materials))
        elif keyword == b"mtllib":
            # The line names either one file, whose name may have spaces, or several files.
            self.libraries |= dict.fromkeys(n for n in re.split(rb"(?i)(?<=\.mtl)\s+", rest) if n[:1] not in b"#")
        elif keyword == b"s":
            self.smoothing_group = self._groups.setdefault(without_comment(rest).lower(), len(self._groups))
        elif keyword not in _INVISIBLE and len(self.undrawn) < MAX_MATERIALS:
            self.undrawn[_UNDRAWN.get(keyword) or f"the statement {shown(keyword[:20])!r}"] = None
        if len(self.materials) > MAX_MATERIALS + 1 or len(self.libraries) > MAX_LIBRARIES:
            raise ValueError(f"the model passes the limit of {MAX_MATERIALS:,} materials in {MAX_LIBRARIES} files")


def _check_counts(name: str, table: _Table, faces: _Table) -> None:
    if table.count > 3 * MAX_TRIANGLES:
        raise ValueError(f"the model has more than the limit of {3 * MAX_TRIANGLES:,} statements of one kind")
    if table is faces and faces.rows:
        lines, sizes = faces.rows[-1][:, :2].T
        if (large := sizes > MAX_POLYGON_CORNERS).any():
            limit = f"the limit of {MAX_POLYGON_CORNERS:,} corners"
            raise ValueError(f"line {lines[large.argmax()]}: a face has more than {limit}")
        check_triangle_count(max(sum(map(len, faces.values)) - 2 * faces.count, faces.count), name)


def _numbers(words: list[bytes]) -> Array:
    try:
        return np.fromiter(map(float, words), np.float64, len(words))
    except ValueError:
        return np.fromiter(map(number_of, words), np.float64, len(words))


def _corners(words: list[bytes]) -> Array:
    """The three indices of each corner as they are written, with 0 for none."""
    text, indices = b" ".join(words) + b" ", np.zeros((len(words), 3), np.int64)
    for columns, pattern in _ALL_OF_A_FORM.items():
        if pattern.fullmatch(text):
            indices[:, columns] = np.fromstring(text.replace(b"/", b" "), np.int64, sep=" ").reshape(len(words), -1)
            return indices
    for n, word in enumerate(words):
        if not (corner := _CORNER.fullmatch(word)):
            raise ValueError(f"{shown(word[:40])!r} is not the corner of a face")
        indices[n] = [int(index) for index in corner.groups(b"0")]
    return indices


def _resolved(corners: Array, faces: Array, totals: tuple[int, int, int]) -> Array:
    """A negative index counts back from the face's line. Indices of a kind that the file lacks are passed over."""
    resolved = np.full(corners.shape, -1, np.int32)
    for column, kind in enumerate(("vertex", "texture coordinate", "normal")):
        if column and not totals[column]:
            continue
        written = corners[:, column]
        indices = np.where(written < 0, written + faces[:, 4 + column].repeat(faces[:, 1]), written - 1)
        wrong = ((indices < 0) & ((written != 0) | (column == 0))) | (indices >= totals[column])
        if wrong.any():
            line, index = faces[:, 0].repeat(faces[:, 1])[wrong.argmax()], written[wrong.argmax()]
            raise ValueError(f"line {line}: a face names {kind} {index}, which does not exist")
        resolved[:, column] = indices
    return resolved


def _colors(numbers: Array) -> Array:
    """A fourth number alone is a weight, and no colour."""
    colors = np.where(np.isfinite(numbers).all(axis=1, keepdims=True), numbers, np.nan)
    in_bytes = (colors > 2).any()  # As scanners write them.
    return np.nan_to_num(colors / 255 if in_bytes else colors, nan=1).clip(0, 1)
