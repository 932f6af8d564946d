import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from glide.cli._options import json_option, trace_argument
from glide.cli._terminal import printable, progress
from glide.errors import TraceError, counted

if TYPE_CHECKING:
    from glide.inspect import Summary

# By the field of `Counts`: the label of a row, and the shorter one of a column.
_LABELS = {
    "calls": ("Calls", "calls"),
    "triangles": ("Triangles", "triangles"),
    "clears": ("Clears", "clears"),
    "lfb_writes": ("LFB writes", "LFB"),
    "texture_bytes": ("Texture bytes sent", "tex bytes"),
    "pixels_covered": ("Pixels covered", "covered"),
    "depth_failures": ("  failing depth", "depth"),
    "chroma_failures": ("  failing chroma key", "chroma"),
    "alpha_failures": ("  failing alpha", "alpha"),
    "pixels_written": ("Pixels written", "written"),
}


def _table(rows: Sequence[Sequence[str | int]]) -> str:
    """The first column to the left, and the others to the right."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join("   ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in cells)


def _overview(summary: "Summary") -> Iterator[str]:
    yield f"{summary.name}: {summary.format}" + (f", Glide {summary.api}" if summary.api else "")
    if summary.title:
        yield summary.title.replace("\n", " ")
    frames = counted(len(summary.frames), "frame") + " and an unfinished one" * summary.has_unfinished_frame
    yield " at ".join(filter(None, [frames, ", ".join(f"{width}x{height}" for width, height in summary.screens)]))


def _totals(summary: "Summary") -> str:
    by_frame, total = len(summary.frames) > 1, summary.total
    rows: list[list[str | int]] = [["", "total", *["a frame", "least", "most"] * by_frame]]
    for name, (label, _) in _LABELS.items():
        if getattr(total, name) or name in ("calls", "triangles"):
            each = [getattr(counts, name) for counts in summary.frames]
            spread = [round(sum(each) / len(each)), min(each), max(each)] if by_frame else []
            rows.append(["Writes" if name == "calls" and not summary.api else label, getattr(total, name), *spread])
    return _table(rows)


def _each_frame(summary: "Summary") -> str:
    frames = [*enumerate(summary.frames), *[("rest", summary.rest)] * summary.has_unfinished_frame]
    rows = [[str(number), *(getattr(counts, name) for name in _LABELS)] for number, counts in frames]
    return _table([["frame", *(label for _, label in _LABELS.values())], *rows])


def _report(summary: "Summary", each_frame: bool) -> Iterator[str]:
    yield printable("\n".join(_overview(summary)))
    yield _totals(summary)
    for heading, counts in ("Textures sampled", summary.textures), ("Calls by name", summary.calls):
        if counts:
            yield _table([(heading, sum(counts.values())), *((f"  {name}", count) for name, count in counts.items())])
    if each_frame:
        yield _each_frame(summary)


@click.command
@trace_argument
@click.option("--each-frame", is_flag=True, help="Add a row of counts for each frame.")
@json_option
def command(trace: Path, each_frame: bool, as_json: bool) -> None:
    """Count a trace's frames, calls, triangles, textures and pixels."""
    from glide.inspect import summarize

    with progress(trace.name) as update:
        summary = summarize(trace, on_progress=update)
    if as_json:
        print(json.dumps(asdict(summary) | {"total": asdict(summary.total)}))
    else:
        print("\n\n".join(_report(summary, each_frame)))
    if summary.fault:
        raise TraceError(summary.fault)
