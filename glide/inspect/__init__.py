"""Looking inside a trace of any format: what it holds, any moment of it, and the history of any pixel."""

from glide.inspect.history import PixelHistory, last_write, pixel_history
from glide.inspect.listing import listing
from glide.inspect.moment import Moment, moment
from glide.inspect.summary import Counts, Summary, summarize
from glide.inspect.textures import Texture
from glide.inspect.touches import Stage, Touch
from glide.inspect.trim import trim

__all__ = [
    "Counts",
    "Moment",
    "PixelHistory",
    "Stage",
    "Summary",
    "Texture",
    "Touch",
    "last_write",
    "listing",
    "moment",
    "pixel_history",
    "summarize",
    "trim",
]
