"""The card just after any call: its state, the picture so far, the depth buffer, the overdraw and the textures."""

import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glide.errors import GlideWarning
from glide.files import StrPath, refuse_overwriting
from glide.images import encode_png
from glide.inspect.registers import describe_state
from glide.inspect.stepper import BusStepper, Watcher
from glide.inspect.textures import Texture
from glide.inspect.triangles import spans, vertices_at
from glide.output_folder import OutputFolder
from glide.traces import LoggedCall, Traffic
from hw import AccessKind, Frame, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, triangles, writes_to
from hw.cards import CardSpec
from hw.model import memory

_RASTER_REGISTERS = (reg.FBZ_MODE, reg.CLIP_LEFT_RIGHT, reg.CLIP_LOW_HIGH, reg.FBI_INIT3, reg.BUFFER_LAYOUT)

# The colours for 0 triangles, 1, 2 and so on. The last also stands for any more.
# fmt: off
OVERDRAW_COLORS = np.array([
    (0, 0, 0), (30, 50, 140), (30, 140, 170), (50, 180, 80), (220, 220, 50), (245, 150, 30), (225, 50, 40),
    (230, 100, 200), (255, 255, 255),
], np.uint8)
# fmt: on


def _warn(message: str) -> None:
    warnings.warn(message, GlideWarning, stacklevel=2)


@dataclass(frozen=True, eq=False)
class Moment:
    """`overdraw` counts, for each pixel, the frame's triangles so far that covered it inside the clip window.

    `textures` has those that the triangles sampled, as they were then, and those that the TMUs are now set to.
    `current` has the latter, by TMU. `picture` is the finished frame if the call is a swap.
    """

    index: int
    frame: int
    call: LoggedCall | None
    snapshot: Snapshot
    picture: Frame
    overdraw: NDArray[np.int32]
    textures: list[Texture]
    current: list[Texture]

    @property
    def state(self) -> str:
        """Each register, with the names of its fields."""
        return describe_state(self.snapshot)

    def images(self) -> Iterator[tuple[str, NDArray[np.uint8] | NDArray[np.uint16]]]:
        """Each picture's file name and pixels."""
        yield "picture.png", self.picture.display
        if self.picture.aux is not None:
            yield "aux.png", self.picture.aux
            yield "depth.png", depth_greys(self.picture.aux)
        yield "overdraw.png", OVERDRAW_COLORS.take(self.overdraw, axis=0, mode="clip")
        seen: Counter[str] = Counter()
        for texture in self.textures:
            seen[texture.name] += 1
            name = texture.name if seen[texture.name] == 1 else f"{texture.name}-{seen[texture.name]}"
            for level in texture.levels:
                yield f"textures/{name}-{level.shape[1]}x{level.shape[0]}.png", level

    def save(
        self, folder: StrPath, *, on_notice: Callable[[str], None] = _warn, inputs: Sequence[StrPath] = ()
    ) -> list[Path]:
        """Write the pictures as PNG files in place of an earlier moment's, and return their paths.

        Any other file that is in the way moves to a subfolder, and `on_notice` is told. `inputs` are never written.
        """
        images = dict(self.images())
        for name in images:
            refuse_overwriting(Path(folder) / name, *inputs)
        with OutputFolder(folder, "dump", on_notice=on_notice, inputs=inputs) as output:
            return [output.write(name, encode_png(pixels)) for name, pixels in images.items()]


def depth_greys(depths: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Evenly spaced greys in the order of the depths, because a scene often uses only a small part of the range."""
    values, ranks = np.unique(depths, return_inverse=True)
    return (ranks * 255 // max(len(values) - 1, 1)).astype(np.uint8)


class OverdrawCounter(Watcher):
    """Counts the triangles that cover each pixel. `state` is that of the chip at the start."""

    def __init__(self, card: CardSpec, state: NDArray[np.void]) -> None:
        self._card, self._vertices = card, state["vertices"]
        # A span adds 1 where it starts and subtracts 1 where it ends, so the sums along a row are the counts.
        self._edges = np.zeros((card.max_side, card.max_side + 1), np.int32)
        self._groups: deque[NDArray[np.int32]] = deque()  # The vertices of each picked triangle and of those after it.

    def pick(self, traffic: Traffic) -> Mask:
        """Picks resets, the first triangle, and the first after each change in where triangles land."""
        accesses = traffic.accesses
        resets, positions = accesses["kind"] == AccessKind.RESET, np.flatnonzero(triangles(accesses))
        changes = np.cumsum(writes_to(accesses, *_RASTER_REGISTERS) | resets)[positions]
        firsts = np.flatnonzero(np.diff(changes, prepend=-1))
        vertices = vertices_at(accesses, np.append(positions, len(accesses)), self._vertices, self._card)
        self._groups = deque(np.split(vertices[:-1], firsts[1:]))
        self._vertices = traffic.snapshot.state["vertices"] if traffic.snapshot else vertices[-1]
        picked: Mask = resets.copy()
        picked[positions[firsts]] = True
        return picked

    def visit(self, stepper: BusStepper, access: Accesses) -> None:
        if access["kind"].item() == AccessKind.RESET:
            self._edges[:] = 0
            return
        chip, side, vertices = stepper.registers, len(self._edges), self._groups.popleft()
        mode = chip.fbi[reg.FBZ_MODE]
        if memory.color_buffer(mode.draw_buffer) == reg.Buffer.NONE:
            return
        top = memory.buffer_layout(chip.fbi).y_origin + 1 - side if mode.flip_y else 0
        left, right, low, high = memory.clip_bounds(chip.fbi) if mode.clip else (0, side, top, top + side)
        for _, y, *ends in spans(vertices, max(low, top), min(high, top + side)):
            row = memory.row_of(chip, y, mode.flip_y)
            for x, step in zip(ends, (1, -1), strict=True):
                places = row * (side + 1) + np.minimum(np.maximum(x, left), min(right, side))
                np.add.at(self._edges.reshape(-1), places, np.int32(step))

    def counts(self, width: int, height: int) -> NDArray[np.int32]:
        return np.cumsum(self._edges[:height, :width], axis=1, dtype=np.int32)
