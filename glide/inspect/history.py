"""Pixel history: each draw that reached a pixel, and what each stage of the plain model made of it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from glide.errors import TraceError, UsageError
from glide.files import StrPath
from glide.inspect.follow import Follower, open_quietly, seek_frame
from glide.inspect.historian import Historian
from glide.inspect.target import Target, find_target
from glide.inspect.touches import Touch
from glide.traces import Reached


@dataclass
class PixelHistory:
    """`color` and `aux` are the frame's own pixel, at which the touches end. An absent aux pixel is None."""

    x: int
    y: int
    frame: int
    finished: bool
    color: int
    aux: int | None
    color_before: int
    aux_before: int | None
    touches: list[Touch]

    def last_write(self, buffer: Literal["color", "aux"] = "color") -> Touch | None:
        return next((touch for touch in reversed(self.touches) if getattr(touch, f"wrote_{buffer}")), None)

    def __str__(self) -> str:
        from glide.inspect.history_text import describe_history

        return describe_history(self)


def _follow(path: StrPath, target: Target, since: int) -> PixelHistory:
    with open_quietly(path) as player:
        seek_frame(player, since)
        historian = Historian(target, player.chip.snapshot())
        before = historian.color, historian.aux
        follower = Follower(player, historian)
        with suppress(TraceError):  # The first pass has raised any that matters.
            while player.frame_number <= target.frame and follower.advance() is Reached.FRAME:
                pass
    return PixelHistory(target.x, target.y, target.frame, target.finished, *target.words, *before, historian.touches)


def pixel_history(path: StrPath, x: int, y: int, frame: int = 0, *, since: int | None = None) -> PixelHistory:
    """What happened to a pixel during a frame, or from the start of frame `since` on. `y` counts from the top.

    The frame after a trace's last swap counts too, if anything was drawn in it.
    """
    if since is not None and since > frame:
        raise UsageError(f"the history of frame {frame} cannot start at frame {since}, which is later")
    return _follow(path, find_target(path, x, y, frame), frame if since is None else since)


def last_write(
    path: StrPath, x: int, y: int, frame: int = 0, buffer: Literal["color", "aux"] = "color"
) -> Touch | None:
    """The draw that gave a frame's pixel its value, even if that was in an earlier frame."""
    target, reach = find_target(path, x, y, frame), 0
    while not (touch := _follow(path, target, max(frame - reach, 0)).last_write(buffer)) and reach < frame:
        reach = 8 * reach + 2
    return touch
