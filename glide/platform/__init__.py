"""The one place where Python code meets the operating system. `base.System` lists what there is.

This package imports neither NumPy nor the rest of glide, so that the command line can use it first.
"""

import sys

from glide.platform.base import System

system: System
if sys.platform == "linux":
    from glide.platform.linux import Linux

    system = Linux()
elif sys.platform == "win32":
    from glide.platform.windows import Windows

    system = Windows()
else:
    from glide.platform.posix import Posix

    system = Posix()

__all__ = ["System", "system"]
