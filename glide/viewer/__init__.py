"""`glide view`: a window that plays a trace, and steps through it by frame and by draw."""

from glide.viewer.playback import Playback
from glide.viewer.viewer import KEYS, Viewer

__all__ = ["KEYS", "Playback", "Viewer"]
