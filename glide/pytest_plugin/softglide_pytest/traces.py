"""Collects traces as tests."""

from __future__ import annotations

import lzma
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest

from softglide_pytest import options

# Other projects have .baseline files too. These marks tell ours without importing glide.
_SUFFIX = ".baseline"
_BASELINE_MARK = b'"glide-baseline"'
_CALL_LOG_MARK = b'"glide-calls"'
_BINARY_TRACE_MAGIC = (b"\x89GTRACE\n", b"DOOV")
_XZ_MAGIC = b"\xfd7zXZ\0"
_HEAD_BYTES = 4096


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """A trace is collected as itself. A baseline is collected only if its trace has gone."""
    is_baseline = file_path.suffix == _SUFFIX
    trace = file_path.with_suffix("") if is_baseline else file_path
    if is_baseline and os.path.exists(trace):  # noqa: PTH110  Unlike Path's method, this never raises an error.
        return None
    is_standalone = is_baseline and not trace.suffix  # A test may compare with a file such as expected.baseline.
    if (not is_standalone and _has_our_baseline(trace)) or (
        options.wants_every_trace(parent.config) and _is_wanted(file_path)
    ):
        return TraceFile.from_parent(parent, path=file_path)
    return None


def _has_our_baseline(trace: Path) -> bool:
    baseline = Path(f"{trace}{_SUFFIX}")
    if not os.path.lexists(baseline):
        return False
    start = _head(trace)
    is_trace = start.startswith(_BINARY_TRACE_MAGIC) or _CALL_LOG_MARK in start.lstrip().partition(b"\n")[0]
    return is_trace or _BASELINE_MARK in _head(baseline)


def _head(path: Path) -> bytes:
    with suppress(OSError, lzma.LZMAError, EOFError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
            if head.startswith(_XZ_MAGIC):
                with lzma.open(path) as unpacked:
                    return unpacked.read(_HEAD_BYTES)
            return head
    return b""


def _is_wanted(path: Path) -> bool:
    from glide.compare.discovery import as_trace

    return as_trace(path) is not None


class TraceFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield TraceTest.from_parent(self, name="frames")


class TraceTest(pytest.Item):
    def runtest(self) -> None:
        try:
            from glide.compare import check, find_traces
            from glide.errors import UsageError
        except ImportError as error:
            message = f"softglide cannot be imported, perhaps because the project has its own glide or hw: {error}"
            pytest.fail(message, pytrace=False)
        (trace,) = find_traces(self.path)
        try:
            result = check(trace, library=options.library_rules(self.config), **options.check_arguments(self))
        except UsageError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not result.ok:
            pytest.fail(result.detail + f"\n{options.UPDATE_ADVICE}" * result.update_would_help, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
