"""A live window on X11. SDL can neither draw in another program's window nor see keys that go to that program."""

from glide.errors import needs_extra

with needs_extra("window", "A window"):
    import Xlib  # noqa: F401
