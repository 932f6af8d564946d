from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from glide.cli._cursor import open_cursor
from glide.cli._options import card_option, from_start_option, json_option, mip_rule_option, trace_argument
from glide.cli._terminal import printable, progress
from glide.errors import TraceError
from glide.text import columns, counted, parse_range

if TYPE_CHECKING:
    from glide.inspect import Summary

# For each field of `Counts`, its label in a row and its shorter label in a column.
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
    """The first column is aligned to the left, and the others to the right."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows]
    return "\n".join(columns(cells, right=range(1, len(cells[0])), gap=3))


def _overview(summary: "Summary") -> Iterator[str]:
    yield f"{summary.name}: {summary.format}" + (f", Glide {summary.api}" if summary.api else "")
    if summary.title:
        yield summary.title.replace("\n", " ")
    yield f"Card {summary.card.title}, mip rule {summary.card.mip_rule}"
    frames = counted(len(summary.frames), "frame") + " and an unfinished one" * summary.has_unfinished_frame
    if summary.first_frame:
        frames += f" from frame {summary.first_frame} on,"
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
    frames = [*enumerate(summary.frames, summary.first_frame), *[("rest", summary.rest)] * summary.has_unfinished_frame]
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
@click.option("--frames", metavar="A[-B]", help="Only these frames, from 0.")
@click.option("--each-frame", is_flag=True, help="Add a row of counts for each frame.")
@json_option
@card_option
@mip_rule_option
@from_start_option
def command(
    trace: Path,
    frames: str | None,
    each_frame: bool,
    as_json: bool,
    card: str | None,
    mip_rule: str | None,
    from_start: bool,
) -> None:
    """Count a trace's frames, calls, triangles, textures and pixels."""
    from glide.inspect import summarize

    wanted = parse_range("--frames", frames)
    with open_cursor(trace, card, mip_rule, from_start=from_start) as cursor:
        with progress(trace.name) as update:
            summary = summarize(cursor, frames=wanted, on_progress=update)
        print(summary.to_json() if as_json else "\n\n".join(_report(summary, each_frame)))
    if summary.fault:
        raise TraceError(summary.fault)
