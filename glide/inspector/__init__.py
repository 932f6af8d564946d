"""`glide inspect`: a web page on one or two traces, served from this machine. docs/reference/inspector.md has more."""

from glide.inspector.inspection import Inspection
from glide.inspector.server import Server

__all__ = ["Inspection", "Server"]
