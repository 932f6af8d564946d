"""Gathers the pixels of the frames that differ, and writes the page."""

import base64
import hashlib
import tempfile
import textwrap
import zlib
from collections.abc import Callable, Iterator
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import NDArray

from glide import picture_viewer
from glide.compare import table
from glide.compare.diffs import BufferDiff, Plane
from glide.compare.explanations import explanations
from glide.compare.frame_data import FrameData
from glide.compare.pairs import Pair
from glide.compare.results import ComparisonResult, Difference
from glide.compare.text import verdict
from glide.files import StrPath, atomic_write, refuse_overwriting, reporting_write_errors

MAX_FRAMES_SHOWN = 50  # Each takes about a megabyte. The rest are listed without pictures.
PAGE_NAME = "index.html"

Json = dict[str, Any]


class Report:
    """Pixels wait in a temporary file until `write`, so that memory does not grow with the frames."""

    def __init__(self, folder: StrPath, comparison: ComparisonResult) -> None:
        self.path = Path(folder) / PAGE_NAME
        refuse_overwriting(self.path, comparison.a.name, comparison.b.name)
        self._comparison = comparison
        self._frames: list[Json] = []
        self._shown = 0
        self._blob_numbers: dict[bytes, int] = {}
        self._blobs = tempfile.TemporaryFile("w+")  # noqa: SIM115

    def close(self) -> None:
        self._blobs.close()

    def add(self, pair: Pair) -> None:
        frame = pair.result
        with reporting_write_errors(self.path):
            views = list(self._views(pair)) if self._shown < MAX_FRAMES_SHOWN else []
        self._shown += bool(views)
        counts = [(name, one.pixels) for name, one in table.reported_buffers(frame).items() if one.pixels]
        self._frames.append(
            {
                "number": frame.frame,
                "finished": frame.finished,
                "problem": table.summary(frame),
                "counts": counts,
                "views": views,
            }
        )

    def write(self) -> None:
        files = resources.files(__package__)
        page, style, script = (files.joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
        style, script = picture_viewer.style() + style, picture_viewer.with_viewer(script)
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        self._blobs.seek(0)
        pieces = environment.from_string(page).generate(
            comparison=self._comparison,
            verdict=verdict(self._comparison),
            explanations=list(explanations(self._comparison)),
            frames=self._frames,
            data={
                "frames": self._frames,
                "ignored": [asdict(region) for region in self._comparison.rules.regions],
                "limit": MAX_FRAMES_SHOWN if self._shown == MAX_FRAMES_SHOWN else None,
            },
            blobs=self._blobs,
            dedent=textwrap.dedent,
            style=style,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        with atomic_write(self.path) as file:
            file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)

    def _views(self, pair: Pair) -> Iterator[Json]:
        """Yield a view for each buffer, those that differ first."""
        if not pair.diffs:
            a, b = (self._plane(_whole(data)) if data and data.size else None for data in (pair.a, pair.b))
            if a or b:
                buffer = "aux" if all(_is_aux(data) for data in (pair.a, pair.b) if data and data.size) else "picture"
                yield {"buffer": buffer, "equal": False, "a": a, "b": b, "steps": None, "facts": []}
        buffers = pair.result.buffers
        for diff in sorted(pair.diffs, key=lambda diff: buffers[diff.buffer].equal):
            assert pair.result.size
            yield self._view(diff, buffers[diff.buffer], pair.result.size)

    def _view(self, diff: BufferDiff, difference: Difference, size: tuple[int, int]) -> Json:
        steps = np.zeros(size[::-1], np.uint16) if diff.steps is None else diff.steps.astype(np.uint16)
        facts = []
        if difference.pixels:
            facts = [
                ("Pixels", f"{difference.pixels:,} ({table.share(difference.pixels, size)})"),
                ("Bounds", str(difference.bounds)),
                ("Largest", table.largest(difference, diff.buffer)),
            ]
        return {
            **asdict(difference),
            "buffer": diff.buffer,
            "a": self._plane(diff.a),
            "b": self._plane(diff.b),
            "steps": self._blob(steps),
            "tolerance": self._comparison.rules.tolerance_of(diff.buffer),
            "facts": facts,
        }

    def _plane(self, plane: Plane) -> Json:
        return plane_as_json(plane, self._blob)

    def _blob(self, pixels: NDArray[Any]) -> int:
        """Pixels are not stored as a PNG, since a browser may add noise to what is read back from a canvas."""
        data = pixels.astype(pixels.dtype.newbyteorder("<")).tobytes()
        key = hashlib.sha256(data).digest()
        if key not in self._blob_numbers:
            self._blob_numbers[key] = len(self._blob_numbers)
            print(base64.b64encode(zlib.compress(data, 3)).decode(), file=self._blobs)
        return self._blob_numbers[key]


def plane_as_json(plane: Plane, encode: Callable[[NDArray[Any]], object]) -> Json:
    """A plane as the picture viewer takes it. `encode` gives what stands for its pixels."""
    pixels = plane.picture if plane.words is None else plane.words
    assert pixels is not None
    return {
        "width": pixels.shape[1],
        "height": pixels.shape[0],
        "isRgb": plane.words is None,
        "pixels": encode(pixels),
        "curves": [curve.tolist() for curve in plane.expansion.curves] if plane.expansion else None,
    }


def _is_aux(data: FrameData) -> bool:
    return data.color is None and data.picture is None


def _whole(data: FrameData) -> Plane:
    if data.picture:
        return Plane(picture=data.picture.rgb)
    return Plane(data.aux if data.color is None else data.color)
