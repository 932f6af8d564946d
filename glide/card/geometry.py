"""Arrays of vertices and of the triangles between them."""

import ctypes
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.api.stream import VERTEX, VERTEX_FIELDS
from glide.api.table import calls
from glide.card import _triangle_records
from glide.card.arrays import as_integers, as_numbers, check_range, describe
from glide.errors import UsageError

_SUBPIXELS = 16
_DRAW_TRIANGLE = calls(2)["grDrawTriangle"].opcode or 0
_BATCH_TRIANGLES = 1024  # So few records stay in the CPU's cache between being made and being run.


def vertices(
    xy: ArrayLike,
    *,
    rgb: ArrayLike = 255,
    alpha: ArrayLike = 255,
    z: ArrayLike = 0,
    w: ArrayLike = 1,
    st: ArrayLike = 0,
    st1: ArrayLike | None = None,
) -> NDArray[np.void]:
    """A `VERTEX` array with the shape of `xy` less its last axis. The other arguments are broadcast to that.

    - `xy` is in pixels. It is rounded to the card's sixteenths, as Glide requires.
    - `rgb` and `alpha` run from 0 to 255.
    - `z` is for Z buffering, from 0 to 65535.
    - `w` is the distance ahead of the eye, from 1 to 65535. Perspective, fog and W buffering go by it.
    - `st` runs to 256 along a texture's longer side. It is divided by `w` here. `st1` is TMU 1's, if that differs.
    """
    position = as_numbers(xy, "vertices: xy")
    if position.shape[-1:] != (2,):
        raise UsageError(f"vertices: xy must have x and y on its last axis, but has shape {position.shape}")
    shape = position.shape[:-1]
    distance = _spread(w, shape, "w")
    if not (distance > 0).all():
        raise UsageError("vertices: w must be above 0. Drop or clip whatever reaches behind the eye.")
    oow = 1 / distance[..., None]

    rows = np.zeros((*shape, len(VERTEX_FIELDS)), np.float32)
    for first, values in {
        "x": np.rint(position * float(_SUBPIXELS)) / _SUBPIXELS,
        "r": _spread(rgb, (*shape, 3), "rgb"),
        "ooz": _spread(z, shape, "z")[..., None],
        "a": _spread(alpha, shape, "alpha")[..., None],
        "sow0": _spread(st, (*shape, 2), "st") * oow,
        "sow1": _spread(st if st1 is None else st1, (*shape, 2), "st1") * oow,
        **dict.fromkeys(("oow", "oow0", "oow1"), oow),
    }.items():
        column = VERTEX_FIELDS.index(first)
        rows[..., column : column + values.shape[-1]] = values
    return rows.view(VERTEX)[..., 0]


def grid_triangles(rows: int, columns: int) -> NDArray[np.int32]:
    """Indices for `Card.draw` that cover a (rows, columns) array of vertices with two triangles a cell.

    With rows running down the screen and columns to the right, the triangles are clockwise: positive, to `grCullMode`.
    """
    if not all(isinstance(count, int | np.integer) and count > 0 for count in (rows, columns)):
        raise UsageError(f"grid_triangles: rows and columns must be integers above 0, not {rows!r} and {columns!r}")
    corners = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)[:-1, :-1, None]
    return (corners + np.array([0, 1, columns, 1, columns + 1, columns], np.int32)).reshape(-1, 3)


def as_vertex_rows(values: Any, where: str) -> NDArray[np.float32]:
    """Glide 2 vertices as float32, with the 15 fields on the last axis."""
    if type(values) is np.ndarray and values.dtype == VERTEX:  # The usual case is tried first, for speed.
        return values[..., None].view(np.float32)
    if isinstance(values, list | tuple | ctypes.Array) and all(map(_is_structure, values)):
        values = np.frombuffer(b"".join(map(bytes, values)), VERTEX)
    if isinstance(values, list | tuple) and all(isinstance(value, np.void) for value in values):
        values = np.array(values)
    if isinstance(values, np.ndarray | np.void) and values.dtype == VERTEX:
        return np.asarray(values)[..., None].view(np.float32)
    rows = as_numbers(values, where)
    if rows.shape[-1:] != (len(VERTEX_FIELDS),):
        raise UsageError(f"{where} must be of type glide.VERTEX, or have 15 numbers a vertex, not {describe(values)}")
    return rows.astype(np.float32, copy=False)


def triangle_batches(rows: NDArray[Any], indices: ArrayLike | None) -> Iterator[NDArray[Any]]:
    """Yield the triangles' corners in batches. `rows` has a vertex in each row. All indices are checked first."""
    triangles = checked_triangles(indices, len(rows), "draw", "vertices")
    for start in range(0, len(triangles), _BATCH_TRIANGLES):
        yield rows.take(triangles[start : start + _BATCH_TRIANGLES].ravel(), axis=0)


def triangle_records(vertices: Any, indices: ArrayLike | None) -> Iterable[bytes]:
    """A `grDrawTriangle` for each triangle, in batches. All indices are checked first."""
    if type(indices) is np.ndarray and type(vertices) is np.ndarray and 0 < indices.size <= 3 * _BATCH_TRIANGLES:
        try:  # Most draws are small and already in the kernel's form, which it checks itself.
            return [_triangle_records.encode(_DRAW_TRIANGLE, vertices, indices)]
        except ValueError:
            pass  # The code below converts the arrays, or says what is wrong with them.
    rows = vertices
    if not (type(rows) is np.ndarray and rows.dtype == np.float32 and rows.shape[1:] == (len(VERTEX_FIELDS),)):
        rows = as_vertex_rows(vertices, "draw: vertices").reshape(-1, len(VERTEX_FIELDS))
    rows, triangles = np.ascontiguousarray(rows), checked_triangles(indices, len(rows), "draw", "vertices")
    batches = (triangles[start : start + _BATCH_TRIANGLES] for start in range(0, len(triangles), _BATCH_TRIANGLES))
    return (_triangle_records.encode(_DRAW_TRIANGLE, rows, batch) for batch in batches)


def checked_triangles(indices: ArrayLike | None, count: int, call: str, points: str) -> NDArray[np.int32]:
    """Rows of three indices among `count` points. Without indices, each three points make a triangle."""
    if type(indices) is np.ndarray and indices.dtype == np.int32 and indices.shape[1:] == (3,):
        triangles = np.ascontiguousarray(indices)  # The usual case is tried first, for speed.
        if _triangle_records.are_below(triangles, count):
            return triangles
    corners = np.arange(count) if indices is None else as_integers(indices, np.intp, f"{call}: indices")
    if corners.size % 3:
        name = points if indices is None else "indices"
        raise UsageError(f"{call}: {name} must come in threes, but there are {corners.size}")
    check_range(corners, 0, count - 1, f"{call}: indices")
    return np.ascontiguousarray(corners, np.int32).reshape(-1, 3)


def _is_structure(value: object) -> bool:
    return isinstance(value, ctypes.Structure) and ctypes.sizeof(value) == VERTEX.itemsize


def _spread(values: ArrayLike, shape: tuple[int, ...], name: str) -> NDArray[Any]:
    array = as_numbers(values, f"vertices: {name}")
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        raise UsageError(f"vertices: {name} has shape {array.shape}, which does not broadcast to {shape}") from None
