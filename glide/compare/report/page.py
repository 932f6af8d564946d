"""Gathers the pixels of the frames that differ, and writes the page."""

import base64
import hashlib
import tempfile
import textwrap
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import NDArray

from glide.compare import table
from glide.compare.diffs import BufferDiff, Plane
from glide.compare.explanations import explanations
from glide.compare.frame_data import FrameData
from glide.compare.pairs import Pair
from glide.compare.results import Comparison, Difference
from glide.compare.text import verdict
from glide.files import StrPath, atomic_write, refuse_overwriting, reporting_write_errors

MAX_FRAMES_SHOWN = 50  # About a megabyte each. The rest are listed, without pictures.
PAGE_NAME = "index.html"

Json = dict[str, Any]


class Report:
    """Pixels wait in a temporary file until `write`, so that memory does not grow with the frames."""

    def __init__(self, folder: StrPath, comparison: Comparison) -> None:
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
        counts = [(name, one.pixels) for name, one in table.telling_buffers(frame).items() if one.pixels]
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
        """One for each buffer, those that differ first."""
        if not pair.findings:
            a, b = (self._plane(_whole(shot)) if shot and shot.size else None for shot in (pair.a, pair.b))
            if a or b:
                buffer = "aux" if all(_is_aux(shot) for shot in (pair.a, pair.b) if shot and shot.size) else "picture"
                yield {"buffer": buffer, "equal": False, "a": a, "b": b, "steps": None, "facts": []}
        buffers = pair.result.buffers
        for finding in sorted(pair.findings, key=lambda finding: buffers[finding.buffer].equal):
            assert pair.result.size
            yield self._view(finding, buffers[finding.buffer], pair.result.size)

    def _view(self, finding: BufferDiff, difference: Difference, size: tuple[int, int]) -> Json:
        steps = np.zeros(size[::-1], np.uint16) if finding.steps is None else finding.steps.astype(np.uint16)
        facts = []
        if difference.pixels:
            facts = [
                ("Pixels", f"{difference.pixels:,} ({table.share(difference.pixels, size)})"),
                ("Bounds", str(difference.bounds)),
                ("Largest", table.largest(difference, finding.buffer)),
            ]
        return {
            **asdict(difference),
            "buffer": finding.buffer,
            "a": self._plane(finding.a),
            "b": self._plane(finding.b),
            "steps": self._blob(steps),
            "tolerance": self._comparison.rules.tolerance_of(finding.buffer),
            "facts": facts,
        }

    def _plane(self, plane: Plane) -> Json:
        pixels = plane.picture if plane.words is None else plane.words
        assert pixels is not None
        return {
            "width": pixels.shape[1],
            "height": pixels.shape[0],
            "isRgb": plane.words is None,
            "pixels": self._blob(pixels),
            "curves": [curve.tolist() for curve in plane.reading.curves] if plane.reading else None,
        }

    def _blob(self, pixels: NDArray[Any]) -> int:
        """Not a PNG, since a browser may add noise to what is read back from a canvas."""
        data = pixels.astype(pixels.dtype.newbyteorder("<")).tobytes()
        key = hashlib.sha256(data).digest()
        if key not in self._blob_numbers:
            self._blob_numbers[key] = len(self._blob_numbers)
            print(base64.b64encode(zlib.compress(data, 3)).decode(), file=self._blobs)
        return self._blob_numbers[key]


def _is_aux(shot: FrameData) -> bool:
    return shot.color is None and shot.picture is None


def _whole(shot: FrameData) -> Plane:
    return (
        Plane(shot.aux) if _is_aux(shot) else Plane(shot.color) if shot.picture is None else Plane(picture=shot.picture)
    )
