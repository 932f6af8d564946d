"""The one place where Python code meets the operating system. `base.System` lists what there is.

This package imports neither NumPy nor the rest of glide, so that the command line can use it first.
"""

import sys

from glide.platform.base import System

system: System
if sys.platform == "linux":
    from glide.platform.linux import Linux

    system = Linux()
else:
    system = System()

__all__ = ["System", "system"]
