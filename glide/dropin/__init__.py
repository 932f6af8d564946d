"""The drop-in libraries' other half: the device process that each of them starts, and running a program on them."""

from pathlib import Path

# The libraries, the script that starts their device, include/ and pkgconfig/.
LIBDIR = Path(__file__).resolve().parent / "lib"
