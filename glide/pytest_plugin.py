"""The pytest plug-in. Every pytest run loads this, so it imports the rest of glide only once that is needed."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from glide.compare.testing import FrameAsserter


def pytest_addoption(parser: pytest.Parser) -> None:
    every_trace = "collect every trace as a test, and not only those that have a baseline"
    parser.addini("glide_traces", every_trace, type="bool", default=False)
    group = parser.getgroup("glide", "softglide")
    group.addoption("--glide-traces", action="store_true", help=every_trace)
    group.addoption("--glide-update", action="store_true", help="write the baselines that are wrong or missing")
    group.addoption(
        "--glide-report", type=Path, metavar="DIR", help="write a web page for each test whose frames differ"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() not in (".gtrace", ".jsonl", ".vood", ".xz", ".bin"):
        return None
    config = parent.config
    if config.getoption("glide_traces") or config.getini("glide_traces") or Path(f"{file_path}.baseline").exists():
        from glide.compare.testing import collect

        return collect(file_path, parent)
    return None


@pytest.fixture
def assert_frame(request: pytest.FixtureRequest) -> FrameAsserter:
    """`assert_frame(frame)` holds a frame to the test's stored one, and `assert_frame(frame, expected)` to anything."""
    from glide.compare.testing import FrameAsserter

    return FrameAsserter(request.node)
