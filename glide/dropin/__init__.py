"""The Python side of the drop-in libraries: the device process that each of them starts, and `glide run`."""

from pathlib import Path

# This folder has the libraries, the script that starts their device, include/, pkgconfig/ and source/.
LIBDIR = Path(__file__).resolve().parent / "lib"

MAX_LAST_FRAMES = 1_000_000
