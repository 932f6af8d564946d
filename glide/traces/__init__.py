"""Reading, writing and replaying traces: call logs, .gtrace files and register traces."""

from glide.traces.call_player import CallPlayer
from glide.traces.formats import open_trace
from glide.traces.pictures import FrameFolder, frame_path
from glide.traces.player import Bookmark, PlayedCall, Player, Reached, ReplayedFrame, Traffic
from glide.traces.playing import open_player, replay
from glide.traces.register_player import RegisterPlayer
from glide.traces.registers import RegisterTrace
from glide.traces.trace import Batch, CallTrace, LoggedCall, Trace
from glide.traces.unfinished import unfinished_frame
from glide.traces.writer import EXTENSIONS, TraceWriter, check_extension

__all__ = [
    "EXTENSIONS",
    "Batch",
    "Bookmark",
    "CallPlayer",
    "CallTrace",
    "FrameFolder",
    "LoggedCall",
    "PlayedCall",
    "Player",
    "Reached",
    "RegisterPlayer",
    "RegisterTrace",
    "ReplayedFrame",
    "Trace",
    "TraceWriter",
    "Traffic",
    "check_extension",
    "frame_path",
    "open_player",
    "open_trace",
    "replay",
    "unfinished_frame",
]
