"""What is known of the cause of a difference, as text."""

import difflib
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby

from glide.compare.results import CallDifference, Cause, ComparisonResult, Divergence, LastWrite, Pixel
from glide.compare.table import spans
from glide.inspect.state import TraceCall
from glide.text import columns

_CALL_WIDTH = 110
_SETTINGS_SHOWN = 10


def _abridged(text: str, other: str = "") -> str:
    """Cut a long call down to its name and the arguments that `other` does not share."""
    if len(text) <= _CALL_WIDTH:
        return text
    words = text.replace("(", "( ", 1).split(" ")
    kept = set()
    if other.partition("(")[0] == text.partition("(")[0]:
        matcher = difflib.SequenceMatcher(None, words[:2000], other.replace("(", "( ", 1).split(" ")[:2000], False)
        for kind, start, end, _, _ in matcher.get_opcodes():
            if kind != "equal":
                opening = next((at for at in range(min(start, len(words) - 1), 0, -1) if "{" in words[at]), start)
                kept |= {0, opening, *range(start - 1, end + 1), len(words) - 1}
    if kept:
        runs = groupby(enumerate(words), lambda item: item[0] in kept)
        text = " ".join(" ".join(word for _, word in run) if is_kept else "…" for is_kept, run in runs)
    text = text.replace("( ", "(", 1)
    return text if len(text) <= _CALL_WIDTH else text[: text.rfind(" ", 0, _CALL_WIDTH - 2)] + " …"


def _place(a: TraceCall | None, b: TraceCall | None) -> str:
    if a and b and a.place == b.place:
        return a.place
    if a and b and a.name and b.name and a.index == b.index and not (a.line and b.line):
        return f"{a.place} of A" if a.line else f"{b.place} of B"
    return " and ".join(f"{name}'s {call.place}" for name, call in (("A", a), ("B", b)) if call)


def _both_calls(lead: str, a: TraceCall | None, b: TraceCall | None, absent: str) -> list[str]:
    ours, theirs = (call.text if call else absent for call in (a, b))
    place = _place(a, b)
    if ours == theirs:
        return [f"{lead} {place}, the same in both:", f"     {_abridged(ours)}"]
    return [f"{lead} {place}:", f"  A  {_abridged(ours, theirs)}", f"  B  {_abridged(theirs, ours)}"]


def explanations(comparison: ComparisonResult) -> Iterator[list[str]]:
    """Yield paragraphs. Each is some sentences, or one sentence and the indented lines that it introduces."""
    if comparison.problems:
        yield comparison.problems
    if notes := [*_expansions(comparison), *comparison.notes]:
        yield notes
    yield from _between_traces(comparison.cause, comparison.first_different_call, comparison.parting)
    if comparison.last_write and (found := comparison.different[0].first_pixel()):
        yield _last_write(comparison.last_write, found[1])
    if command := _pixel_command(comparison):
        yield ["To follow the first differing pixel through the pipeline:", f"     {command}"]


def _between_traces(
    cause: Cause | None, calls: CallDifference | None, divergence: Divergence | None
) -> Iterator[list[str]]:
    """The cause comes first. The first calls that differ may be harmless, so then they come last."""
    detail = [f"     {calls.detail}"] if calls and calls.detail else []
    is_at_draw = calls and divergence and _indices(calls) == _indices(divergence)
    is_at_cause = calls and cause and _indices(calls) == _indices(cause)
    if calls and not cause and not is_at_draw:
        yield _both_calls("The traces first differ at", calls.a, calls.b, "(the trace has ended)") + detail
    if cause and cause.values:
        yield _cause(cause, cause.values) + ([f"     {cause.detail}"] if cause.detail else [])
    if divergence:
        yield from _divergence(divergence, detail if is_at_draw else [], is_cause=bool(cause and not cause.values))
    if calls and cause and not is_at_draw and not is_at_cause:
        yield _both_calls("The traces first differ at", calls.a, calls.b, "(the trace has ended)") + detail


def _cause(cause: Cause, values: tuple[str, str]) -> list[str]:
    if not cause.a and not cause.b:
        return [f"The cause is the {cause.what}:", f"  A  {values[0]}", f"  B  {values[1]}"]
    lines = _both_calls(f"The cause is the {cause.what}, set at", cause.a, cause.b, "(no call sets it)")
    is_plain = cause.a and cause.b and cause.a.name and cause.a.name == cause.b.name and cause.a.text != cause.b.text
    return lines if is_plain else [*lines, f"     It is {values[0]} in A, and {values[1]} in B."]


def _divergence(divergence: Divergence, detail: list[str], is_cause: bool) -> Iterator[list[str]]:
    lead = "The cause is a draw. " * is_cause + f"The buffers part in frame {divergence.frame}, after"
    yield _both_calls(lead, divergence.a, divergence.b, "(has no more to draw in this frame)") + detail
    if divergence.settings:
        rows = [("   ", setting.name, setting.a, setting.b) for setting in divergence.settings[:_SETTINGS_SHOWN]]
        more = len(divergence.settings) - len(rows)
        table = columns([("", "", "A", "B"), *rows])
        yield ["At that draw, the two cards differ in:", *table, *([f"     and {more} more"] if more else [])]


def _indices(calls: CallDifference | Divergence | Cause) -> list[int | None]:
    return [call.index if call else None for call in (calls.a, calls.b)]


def _last_write(written: LastWrite, pixel: Pixel) -> list[str]:
    side, place = written.side.upper(), f"pixel ({pixel.x}, {pixel.y})"
    if not written.call:
        return [f"Nothing in {side} ever wrote {place}."]
    corners = " ".join(f"({x:.10g}, {y:.10g})" for x, y in written.corners)
    draw = _abridged(written.call.text) + (f" at {corners}" if corners else "")
    return [f"{side} last wrote {place} in frame {written.frame}, at {written.call.place}:", f"     {draw}"]


def _pixel_command(comparison: ComparisonResult) -> str | None:
    frame = next(iter(comparison.different), None)
    found = frame.first_pixel() if frame else None
    traces = [side.name for side in (comparison.a, comparison.b) if side.is_trace]
    if not frame or not found or not traces or (found[0] == "display" and len(traces) == 2):
        return None
    number = frame.frame if comparison.a.is_trace else frame.frame_b
    words: list[object] = ["glide", "pixel", traces[0], found[1].x, found[1].y, "--frame", number]
    cause = comparison.parting or comparison.last_write
    if cause and cause.frame is not None and cause.frame < number:
        words += ["--since", cause.frame]
    if len(traces) == 2 and frame.frame == frame.frame_b:
        words += ["--against", traces[1]]
    return shlex.join(map(str, words))


def _expansions(comparison: ComparisonResult) -> Iterator[str]:
    frames: dict[str, list[int]] = {}
    for frame in comparison.frames:
        for difference in frame.buffers.values():
            if difference.read_as:
                frames.setdefault(difference.read_as, []).append(frame.frame)
    subject = "The picture" if len(comparison.frames) == 1 else "Each picture"
    verb = "matches" if not comparison.different else "was compared with"
    for expansion, numbers in frames.items():
        yield f"{subject if len(frames) == 1 else f'In {_frames(numbers)}, the picture'} {verb} {expansion}."


def _frames(numbers: Sequence[int]) -> str:
    return f"frame{'s' * (len(numbers) > 1)} {spans(numbers)}"
