"""Rewrites a trace in another format."""

from glide.driver import BadRecord
from glide.errors import TraceError
from glide.files import StrPath
from glide.progress import Progress, ignore_progress
from glide.traces.formats import open_trace
from glide.traces.registers import RegisterTrace
from glide.traces.trace import CallTrace
from glide.traces.writer import TraceWriter, check_target, open_register_writer


def convert(source: StrPath, target: StrPath, *, on_progress: Progress = ignore_progress) -> None:
    """Write `target` in the format that its extension names. It appears only if all of `source` could be read."""
    with open_trace(source) as trace:
        check_target(trace, target)
        if trace.api is None:
            _convert_registers(trace, target, on_progress)
        else:
            _convert_calls(trace, target, on_progress)


def _convert_calls(trace: CallTrace, target: StrPath, on_progress: Progress) -> None:
    with TraceWriter(target, trace.api, trace.title, card=trace.card, live=False) as writer:
        for batch in trace.batches():
            try:
                writer.write(batch.records)
            except BadRecord as error:
                raise TraceError(f"{trace.place(batch, error.index)}: {error}") from error
            on_progress(trace.progress, "")


def _convert_registers(trace: RegisterTrace, target: StrPath, on_progress: Progress) -> None:
    with open_register_writer(target, trace.card) as writer:
        if trace.state:
            with trace.new_chip(threads=1) as chip:
                writer.write_snapshot(chip.snapshot())
        for run in trace.runs():
            writer.write(run.accesses)
            on_progress(trace.progress, "")
