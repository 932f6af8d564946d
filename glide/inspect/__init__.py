"""Looking inside a trace of any format: what it holds, any moment of it, and the history of any pixel.

`TraceCursor` does the work. The functions open one on a path, or take one that is already open.
"""

from glide.inspect.cursor import Mismatches, TraceCursor
from glide.inspect.draws import Draw
from glide.inspect.history import PixelHistory
from glide.inspect.listing import listing
from glide.inspect.moment import Moment
from glide.inspect.queries import last_write, moment, pixel_history
from glide.inspect.stages import Stage, StageValues
from glide.inspect.state import Setter, StateValue
from glide.inspect.stepper import BusStepper, Watcher
from glide.inspect.summary import Summary, count_frames, summarize
from glide.inspect.survey import Counts
from glide.inspect.textures import Texture
from glide.inspect.touches import Touch
from glide.inspect.trim import trim
from glide.traces import PlayedCall, Reached, Traffic
from glide.traces.player import PastTheEndError

__all__ = [
    "BusStepper",
    "Counts",
    "Draw",
    "Mismatches",
    "Moment",
    "PastTheEndError",
    "PixelHistory",
    "PlayedCall",
    "Reached",
    "Setter",
    "Stage",
    "StageValues",
    "StateValue",
    "Summary",
    "Texture",
    "Touch",
    "TraceCursor",
    "Traffic",
    "Watcher",
    "count_frames",
    "last_write",
    "listing",
    "moment",
    "pixel_history",
    "summarize",
    "trim",
]
