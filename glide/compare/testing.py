"""The tests and the fixture that glide.pytest_plugin gives."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from glide.compare.comparison import compare
from glide.compare.pictures import store_frame
from glide.compare.sides import Comparable
from glide.compare.suite import Outcome, as_trace, check
from glide.errors import AssetError, UsageError
from glide.traces import frame_path
from hw import Frame

_LONGEST_NAME = 100
_UPDATE = "If the frames are right as they now are, run pytest with --glide-update."


def _file_name(text: str) -> str:
    """A name that any file system takes, and that no other text gets."""
    plain = re.sub(r"[^A-Za-z0-9_.\[\]-]", "_", text)[:_LONGEST_NAME]
    return plain if plain == text else f"{plain}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"


def _report_folder(item: pytest.Item) -> Path | None:
    root: Path | None = item.config.getoption("glide_report")
    return root and item.config.invocation_params.dir / root / _file_name(item.nodeid)


def _threads(config: pytest.Config) -> int | None:
    """Under pytest-xdist, the workers already fill the cores."""
    return 1 if hasattr(config, "workerinput") else None


def collect(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return TraceFile.from_parent(parent, path=path) if as_trace(path) else None


class TraceFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield TraceTest.from_parent(self, name="frames")


class TraceTest(pytest.Item):
    def runtest(self) -> None:
        result = check(
            as_trace(self.path) or self.path,
            update=self.config.getoption("glide_update"),
            report=_report_folder(self),
            threads=_threads(self.config),
        )
        if not result.ok:
            pytest.fail(result.detail + ("" if result.outcome is Outcome.BROKEN else f"\n{_UPDATE}"), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


class FrameAsserter:
    """The `assert_frame` fixture. A test's frames are stored in `folder`, numbered in the order of its assertions."""

    def __init__(self, test: pytest.Item) -> None:
        self._test = test
        self._count = 0
        name = ".".join(node.name for node in test.listchain() if isinstance(node, pytest.Class | pytest.Item))
        self.folder = test.path.parent / "baselines" / test.path.stem / _file_name(name)

    def __call__(self, actual: Comparable, expected: Comparable | None = None, **options: Any) -> None:
        """`options` are those of `glide.compare.compare`, such as `tolerance` and `ignore`."""
        __tracebackhide__ = True
        options.setdefault("threads", _threads(self._test.config))
        if expected is not None:
            self._hold(actual, expected, options)
            return
        if not isinstance(actual, Frame):
            raise UsageError(f"only a frame, as card.swap() gives, can be stored; not {type(actual).__name__}")
        number, self._count = self._count, self._count + 1
        options["frames"] = number
        is_stored = frame_path(self.folder, number).exists()
        if self._test.config.getoption("glide_update"):
            if not (is_stored and self._still_matches(actual, options)):
                store_frame(self.folder, number, actual)
        elif is_stored:
            self._hold(actual, self.folder, options, f"\n{_UPDATE}")
        else:
            pytest.fail(f"{frame_path(self.folder, number)} does not exist.\n{_UPDATE}")

    def _still_matches(self, actual: Frame, options: dict[str, Any]) -> bool:
        try:
            return compare(self.folder, actual, **options).equal
        except AssetError:
            return False

    def _hold(self, actual: Comparable, expected: Comparable, options: dict[str, Any], advice: str = "") -> None:
        __tracebackhide__ = True
        comparison = compare(expected, actual, **options)
        if comparison.equal:
            return
        if report := _report_folder(self._test):
            compare(expected, actual, **{**options, "report": report})
        raise AssertionError(f"the frame is not as expected\n{comparison}{advice}")
