"""The `assert_frame` fixture."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from softglide_pytest import options

if TYPE_CHECKING:
    from glide.compare.stored_frames import FrameAsserter


class _CallWatcher:
    """Learns whether a test ran to its end. One that failed or was skipped has not asserted all of its frames."""

    def __init__(self) -> None:
        self.outcomes: set[str] = set()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            self.outcomes.add(report.outcome)


@pytest.fixture
def assert_frame(request: pytest.FixtureRequest) -> Iterator[FrameAsserter]:
    """`assert_frame(frame)` compares with the stored frame, and `assert_frame(frame, expected)` with any side."""
    from glide.compare.stored_frames import FrameAsserter

    test, watcher = request.node, _CallWatcher()
    name = ".".join(node.name for node in test.listchain() if isinstance(node, pytest.Class | pytest.Item))
    folder = test.path.parent / "baselines" / test.path.stem / options.file_name(name)
    asserter = FrameAsserter(folder, advice=options.UPDATE_ADVICE, **options.check_arguments(test))
    request.config.pluginmanager.register(watcher)
    yield asserter
    request.config.pluginmanager.unregister(watcher)
    if watcher.outcomes == {"passed"}:
        asserter.finish()
