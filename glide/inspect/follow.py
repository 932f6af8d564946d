"""Helpers for the callers that still drive a player themselves."""

from glide.files import StrPath
from glide.traces import Bookmark, Player, Reached, open_player


def open_quietly(path: StrPath, *, threads: int | None = None, start: Bookmark | None = None) -> Player:
    return open_player(path, threads=threads, on_mismatch=lambda message: None, start=start)


def seek_frame(player: Player, frame: int) -> None:
    while player.frame_number < frame and player.advance() is Reached.FRAME:
        pass
