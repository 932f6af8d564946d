"""Finds the two files of a SpinalVoodoo capture, however they were copied or packed."""

import os
import struct
from pathlib import Path

from glide.errors import TraceError
from glide.traces.vood.layout import EXTENSIONS, VoodHeader
from hw import registers as reg

CAPTURE_TRACE, CAPTURE_STATE = "trace.bin", "state.bin"

# Only xz can be read. A file in one of the other packings is found too, so that it is refused and not overlooked.
_PACKINGS = ("", ".xz", ".gz", ".bz2", ".zst", ".lzma", ".zip", ".7z")

# Before softglide signed its headers, it began every trace with a write to one of these registers, at time 0.
_UNSIGNED_OPENINGS = tuple(struct.pack("<12xI", register.offset) for register in (reg.FBI_INIT1, reg.FBI_INIT2))


def is_capture_file(path: Path, name: str) -> bool:
    """Whether the file is called `name`, in any letter case and perhaps packed."""
    lower = path.name.lower()
    return lower.startswith(name) and lower[len(name) :] in _PACKINGS


def find_capture_file(folder: Path, name: str) -> Path | None:
    """The folder's CAPTURE_TRACE or CAPTURE_STATE. Raises TraceError if several files could be meant."""
    if os.path.lexists(folder / name):
        return folder / name
    try:
        found = sorted(path for path in folder.iterdir() if is_capture_file(path, name))
    except OSError as error:
        raise TraceError(f"{folder}: cannot look for a {name} in this folder: {error.strerror}") from error
    if len(found) > 1:
        raise TraceError(f"{folder}: both {found[0].name} and {found[1].name} could be the capture's {name}. Keep one.")
    return found[0] if found else None


def find_state(trace: Path, header: VoodHeader, first_record: bytes) -> Path | None:
    """The state file that a trace starts from. SpinalVoodoo takes the one beside it, whatever the trace is called.

    A trace that softglide wrote stands alone, so it may be saved in a capture's folder without being changed by that.
    """
    if not trace.is_file():
        return None
    places = [trace, trace.resolve()] if trace.is_symlink() else [trace]
    is_unsigned_output = trace.name.lower().endswith(EXTENSIONS) and first_record.startswith(_UNSIGNED_OPENINGS)
    stands_alone = header.is_signed or is_unsigned_output
    for path in places:
        may_have_state = not stands_alone or is_capture_file(path, CAPTURE_TRACE)
        if may_have_state and (state := find_capture_file(path.parent, CAPTURE_STATE)):
            return state
    return None
