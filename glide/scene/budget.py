"""A bound on the work that a scene can ask for.

Limits on counts are not enough, since counts multiply: a few lines can place thousands of screen-sized triangles
hundreds of times, under hundreds of lights. So work is added up before it is done, in units of about one drawn pixel.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from glide.errors import AssetError

FOR_A_FRAME = 1 << 30
FOR_LOADING = 1 << 31

_NUMPY_CALLS = 4000
_LIGHT = 50
_LIT_VERTEX = 6
_POSED_VERTEX = 4
_POSED_NODE = 10
_ROAD_POINT = 100_000
_ROAD_CELL = 200
_DECODED_PIXEL = 4
_FILE_BYTE = 1024  # Each byte of a file allows 256 more pixels, so any number of real textures can load.


@dataclass
class _Budget:
    task: str
    left: float
    images: set[Hashable] = field(default_factory=set)


_current: ContextVar[_Budget | None] = ContextVar("budget", default=None)


@contextmanager
def limited(task: str, work: int) -> Iterator[None]:
    """Within the block, spending more than `work` raises AssetError."""
    token = _current.set(_Budget(task, work))
    try:
        yield
    finally:
        _current.reset(token)


def spend_on_drawing(pixels: float) -> None:
    _spend(pixels, "triangles cover the screen too many times over")


def spend_on_lights(lights: int, vertices: int) -> None:
    _spend(_NUMPY_CALLS + lights * (_LIGHT + _LIT_VERTEX * vertices), "too many lights reach too many models")


def spend_on_posing(vertices: int, influences: int) -> None:
    """`influences` counts the joints and the morph targets of a vertex."""
    _spend(_NUMPY_CALLS + vertices * (_POSED_VERTEX + influences), "too many vertices move")


def spend_on_nodes(nodes: int, values: int) -> None:
    _spend(_POSED_NODE * nodes + values, "too many nodes move")


def spend_on_attachments(count: int) -> None:
    _spend(_NUMPY_CALLS * count, "too many lights and cameras move")


def spend_on_road(points: int, cells: int) -> None:
    """`cells` counts those around each of the many points into which the road is divided."""
    _spend(_ROAD_POINT * points + _ROAD_CELL * cells, "the roads are too long or too wide")


def spend_on_image(key: Hashable, name: str, file_bytes: int, pixels: int) -> None:
    if (budget := _current.get()) and key not in budget.images:
        budget.images.add(key)
        budget.left += _FILE_BYTE * file_bytes
    _spend(_DECODED_PIXEL * pixels, f"{name} and the images before it have too many pixels for their files' size")


def _spend(work: float, cause: str) -> None:
    if budget := _current.get():
        budget.left -= work
        if budget.left < 0:
            raise AssetError(f"{budget.task} takes more than the limit of work: {cause}")
