"""The card just after any call: its state, the picture so far, the depth buffer, the overdraw and the textures."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glide.errors import TraceError, UsageError
from glide.files import StrPath, atomic_write
from glide.inspect.follow import Follower, Watcher, open_quietly, refuse_pipe, seek_frame
from glide.inspect.registers import describe_state
from glide.inspect.textures import Texture, TextureWatcher, decode_texture
from glide.traces import CallPlayer, LoggedCall, Reached
from hw import AccessKind, Frame, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, triangles
from hw.model.coverage import cover
from hw.model.state import RegisterFile

_LARGEST_SCREEN = 1024

# For 0 triangles, 1, 2 and so on; the last stands for any more.
# fmt: off
OVERDRAW_COLORS = np.array([
    (0, 0, 0), (30, 50, 140), (30, 140, 170), (50, 180, 80), (220, 220, 50), (245, 150, 30), (225, 50, 40),
    (230, 100, 200), (255, 255, 255),
], np.uint8)
# fmt: on


@dataclass(frozen=True, eq=False)
class Moment:
    """`overdraw` counts, for each pixel, the frame's triangles so far that covered it inside the clip window.

    `textures` are those that they sampled, as they were then, and those that the TMUs are now set to, which `current`
    gives by TMU. `picture` is the finished frame if the call is a swap.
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
        return describe_state(self.snapshot.state, self.snapshot.card.tmus)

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

    def save(self, folder: StrPath) -> list[Path]:
        """Write the pictures as PNG files, and say which."""
        from PIL import Image

        paths = []
        for name, pixels in self.images():
            paths.append(Path(folder) / name)
            with atomic_write(paths[-1]) as file:
                Image.fromarray(pixels).save(file, "PNG")
        return paths


def depth_greys(depths: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Greys in the order of the depths, evenly spaced: a scene often uses a sliver of the range."""
    values, ranks = np.unique(depths, return_inverse=True)
    return (ranks * 255 // max(len(values) - 1, 1)).astype(np.uint8)


class _Overdraw(Watcher):
    def __init__(self) -> None:
        # A span adds 1 where it starts and takes it away where it ends.
        self._edges = np.zeros((_LARGEST_SCREEN, _LARGEST_SCREEN + 1), np.int32)

    def pick(self, accesses: Accesses) -> Mask:
        picked: Mask = triangles(accesses) | (accesses["kind"] == AccessKind.RESET)
        return picked

    def visit(self, follower: Follower, access: Accesses) -> None:
        if access["kind"].item() == AccessKind.RESET:
            self._edges[:] = 0
            return
        state = follower.card.state
        fbi = RegisterFile(state["fbi"])
        mode, across, down = fbi[reg.FBZ_MODE], fbi[reg.CLIP_LEFT_RIGHT], fbi[reg.CLIP_LOW_HIGH]
        y, left, right = cover(state["vertices"].tolist())
        row = fbi[reg.FBI_INIT3].y_origin - y if mode.flip_y else y
        drawn = (row >= 0) & (row < _LARGEST_SCREEN) & (mode.draw_buffer <= reg.Buffer.BACK)
        if mode.clip:
            drawn &= (down.low <= y) & (y < down.high)
        low, high = (across.left, across.right) if mode.clip else (0, _LARGEST_SCREEN)
        self._edges[row[drawn], np.minimum(np.maximum(left[drawn], low), high)] += 1
        self._edges[row[drawn], np.minimum(np.maximum(right[drawn], low), high)] -= 1

    def counts(self, width: int, height: int) -> NDArray[np.int32]:
        return np.cumsum(self._edges[:height, :width], axis=1, dtype=np.int32)


def _frame_of(path: StrPath, index: int) -> tuple[int, LoggedCall | None]:
    refuse_pipe(path)
    with open_quietly(path) as player:
        while (reached := player.advance(index)) is Reached.FRAME:
            pass
        call = player.upcoming() if isinstance(player, CallPlayer) else None
        if index < 0 or reached is Reached.END or (isinstance(player, CallPlayer) and call is None):
            unit = "call" if isinstance(player, CallPlayer) else "record"
            while player.advance() is Reached.FRAME:
                pass
            raise UsageError(f"{player.trace.name}: there is no {unit} {index}: the last is {player.index - 1}")
        return player.frame_number, call


def moment(path: StrPath, index: int) -> Moment:
    """The card just after the call, or a register trace's record, of that number."""
    frame, call = _frame_of(path, index)
    with open_quietly(path) as player:
        seek_frame(player, frame)
        overdraw, textures = _Overdraw(), TextureWatcher()
        swapped = Follower(player, overdraw, textures).advance(index + 1) is Reached.FRAME
        width, height = player.chip.size
        if not (width and height):
            raise TraceError(f"{player.trace.name}: at {index} the screen is {width}x{height}, so it has no picture")
        snapshot = player.chip.snapshot()
        picture = player.frame() if swapped else player.unfinished_frame()
        current = [textures.add(decode_texture(snapshot, tmu)) for tmu in range(snapshot.card.tmus)]
        counts = overdraw.counts(width, height)
        return Moment(index, frame, call, snapshot, picture, counts, textures.textures, current)
