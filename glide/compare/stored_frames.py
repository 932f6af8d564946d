"""The frames that a test stores with the `assert_frame` fixture, and their comparison with new ones."""

from pathlib import Path
from typing import Any

from glide.compare.comparison import compare
from glide.compare.frame_files import FrameFile
from glide.compare.sides import Comparable
from glide.errors import AssetError, UsageError
from glide.files import reporting_write_errors, write_bytes
from glide.images import write_png
from glide.traces.pictures import encode_frame, frame_path
from hw import Frame
from hw.frame import widen


class FrameAsserter:
    """A test's frames are stored in `folder`, numbered in the order of its assertions.

    With `update`, wrong and missing ones are written. `advice` ends the message about a stored frame.
    """

    def __init__(self, folder: Path, *, update: bool, report: Path | None, threads: int | None, advice: str) -> None:
        self.folder = folder
        self._update, self._report, self._threads, self._advice = update, report, threads, f"\n{advice}"
        self._count = 0

    def __call__(self, actual: Comparable, expected: Comparable | None = None, **options: Any) -> None:
        """`options` are those of `glide.compare.compare`, such as `tolerance` and `ignore`."""
        __tracebackhide__ = True
        options.setdefault("threads", self._threads)
        if expected is not None:
            self._assert_equal(actual, expected, options)
            return
        if not isinstance(actual, Frame):
            raise UsageError(f"only a frame, as card.swap() gives, can be stored; not {type(actual).__name__}")
        number, self._count = self._count, self._count + 1
        options["frames"] = number
        missing = [path for path in self._paths(number)[:2] if not path.exists()]
        if self._update:
            if missing or not self._still_matches(actual, options):
                self._store(number, actual)
        elif missing:
            raise AssertionError(f"{missing[0]} does not exist.{self._advice}")
        else:
            self._assert_equal(actual, self.folder, options, self._advice)

    def finish(self) -> None:
        """Call this once the test has passed. It must have asserted every frame that is stored for it."""
        __tracebackhide__ = True
        files = [FrameFile.at(path, None) for path in sorted(self.folder.glob("frame-*.png"))]
        extra = [file.path for file in files if file.has_own_name and file.numbers[0] >= self._count]
        if extra and not self._update:
            raise AssertionError(f"{extra[0]} is stored, but the test no longer asserts that frame.{self._advice}")
        with reporting_write_errors(self.folder):
            for path in extra:
                path.unlink()

    def _paths(self, number: int) -> tuple[Path, Path, Path]:
        """The files of the display, the colour buffer and the aux buffer. All are pictures, for code review."""
        display = frame_path(self.folder, number)
        return display, display.with_suffix(".color.png"), display.with_suffix(".aux.png")

    def _store(self, number: int, frame: Frame) -> None:
        display, color, aux = self._paths(number)
        write_bytes(display, encode_frame(frame))
        write_png(color, widen(frame.color))
        if frame.aux is None:
            aux.unlink(missing_ok=True)
        else:
            write_png(aux, frame.aux)

    def _still_matches(self, actual: Frame, options: dict[str, Any]) -> bool:
        try:
            return compare(self.folder, actual, **options).equal
        except AssetError:
            return False

    def _assert_equal(
        self, actual: Comparable, expected: Comparable, options: dict[str, Any], advice: str = ""
    ) -> None:
        __tracebackhide__ = True
        comparison = compare(expected, actual, **options)
        if comparison.equal:
            return
        if self._report:
            compare(expected, actual, **{**options, "report": self._report})
        raise AssertionError(f"the frame is not as expected\n{comparison}{advice}")
