"""Reading, writing and replaying traces: call logs, .gtrace files and register traces."""

from glide.traces.call_player import CallPlayer
from glide.traces.formats import open_trace
from glide.traces.key_frames import KeyFrameSource
from glide.traces.pictures import FrameFolder, frame_path
from glide.traces.player import Bookmark, Notice, PlayedCall, Player, Reached, ReplayedFrame, Traffic
from glide.traces.playing import open_player, replay
from glide.traces.recompress import recompress
from glide.traces.register_player import RegisterPlayer
from glide.traces.registers import RegisterTrace
from glide.traces.trace import Batch, CallTrace, CardState, LoggedCall, Trace
from glide.traces.unfinished import unfinished_frame
from glide.traces.writer import EXTENSIONS, TraceWriter, check_extension

__all__ = [
    "EXTENSIONS",
    "Batch",
    "Bookmark",
    "CallPlayer",
    "CallTrace",
    "CardState",
    "FrameFolder",
    "KeyFrameSource",
    "LoggedCall",
    "Notice",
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
    "recompress",
    "replay",
    "unfinished_frame",
]
