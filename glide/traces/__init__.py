"""Reading, writing and replaying traces: call logs, .gtrace files and register traces."""

from glide.traces.formats import open_trace
from glide.traces.pictures import frame_path, save_frame
from glide.traces.player import (
    Bookmark,
    CallPlayer,
    Player,
    Reached,
    RegisterPlayer,
    ReplayedFrame,
    open_player,
    replay,
    unfinished_frame,
)
from glide.traces.registers import RegisterTrace
from glide.traces.trace import Batch, CallTrace, LoggedCall, Trace
from glide.traces.writer import EXTENSIONS, TraceWriter, check_extension

__all__ = [
    "EXTENSIONS",
    "Batch",
    "Bookmark",
    "CallPlayer",
    "CallTrace",
    "LoggedCall",
    "Player",
    "Reached",
    "RegisterPlayer",
    "RegisterTrace",
    "ReplayedFrame",
    "Trace",
    "TraceWriter",
    "check_extension",
    "frame_path",
    "open_player",
    "open_trace",
    "replay",
    "save_frame",
    "unfinished_frame",
]
