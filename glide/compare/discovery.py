"""Finding the traces of a suite, and their baselines."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from glide.compare import baseline
from glide.compare.sides import read_head
from glide.errors import GlideError, TraceError, UsageError
from glide.files import StrPath
from glide.traces import EXTENSIONS, open_trace
from glide.traces.vood.capture import CAPTURE_TRACE, find_capture_file, is_capture_file


def baseline_path(trace: StrPath) -> Path:
    path = Path(trace)
    if path.is_dir():
        path = find_capture_file(path, CAPTURE_TRACE) or path / CAPTURE_TRACE
    return Path(f"{path}{baseline.SUFFIX}")


def as_trace(path: Path) -> Path | None:
    """What to check for a file that a search finds: the file, its capture's folder, a baseline's trace, or nothing."""
    if path.suffix.lower() == baseline.SUFFIX:
        trace = path.with_suffix("")
        if not (_has_trace_name(trace) or baseline.is_baseline(_head(path))):
            return None  # Other tools write files with this suffix too.
    elif path.name.startswith(".") or not _is_trace(path):
        return None
    else:
        trace = path
    return trace.parent if is_capture_file(trace, CAPTURE_TRACE) and trace.exists() else trace


def _has_trace_name(path: Path) -> bool:
    return path.name.lower().removesuffix(".xz").endswith(EXTENSIONS) or is_capture_file(path, CAPTURE_TRACE)


def _is_trace(path: Path) -> bool:
    """A damaged trace is known by its name, and a trace with any other name by its content."""
    if _has_trace_name(path):
        return not baseline.is_baseline(_head(path))
    if not path.is_file():
        return not path.exists()  # A broken link may have led to traces, so it is reported.
    with suppress(TraceError), open_trace(path):
        return True
    return False


def _head(path: Path) -> bytes:
    with suppress(GlideError):
        return read_head(path)
    return b""


def find_traces(*paths: StrPath) -> list[Path]:
    """The files given, and the traces at any depth of the folders given. Links are followed, but not hidden folders.

    A baseline stands for its trace, so that a trace which has gone is reported when it is checked.
    """
    traces = []
    for path in map(Path, paths):
        if not path.exists():
            raise UsageError(f"{path}: there is no such file or folder")
        found = list(_walk(path)) if path.is_dir() else [as_trace(path) or path]
        if not found:
            raise UsageError(f"{path}: it holds no traces")
        traces += found
    return list(dict.fromkeys(traces))


def _walk(root: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise UsageError(f"{error.filename}: cannot read: {error.strerror}") from error

    visited = set()
    for folder, folders, files in os.walk(root, onerror=fail, followlinks=True):
        if (real := Path(folder).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from filter(None, (as_trace(Path(folder, name)) for name in sorted(files)))
