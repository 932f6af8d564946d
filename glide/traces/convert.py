"""Rewrites a trace in another format."""

from contextlib import ExitStack

from glide.driver import BadRecord
from glide.errors import TraceError
from glide.files import StrPath
from glide.progress import Progress, ignore_progress
from glide.traces.formats import open_trace
from glide.traces.registers import RegisterTrace, register_writer
from glide.traces.trace import CallTrace
from glide.traces.writer import TraceWriter, check_target, open_sink


def convert(source: StrPath, target: StrPath, *, on_progress: Progress = ignore_progress) -> None:
    """`target` has the format that its extension names, and appears only if all of `source` was sound."""
    with open_trace(source) as trace:
        check_target(trace, target)
        if isinstance(trace, CallTrace):
            _convert_calls(trace, target, on_progress)
        else:
            _convert_registers(trace, target, on_progress)


def _convert_calls(trace: CallTrace, target: StrPath, on_progress: Progress) -> None:
    with TraceWriter(target, trace.api, trace.title, card=trace.card, live=False) as writer:
        for batch in trace.batches():
            try:
                writer.write(batch.records)
            except BadRecord as error:
                raise TraceError(f"{trace.place(batch, error.index)}: {error}") from error
            on_progress(trace.progress, "")


def _convert_registers(trace: RegisterTrace, target: StrPath, on_progress: Progress) -> None:
    with ExitStack() as files:
        sink = open_sink(files, target)
        writer = register_writer(sink, trace.card)
        if trace.state:
            writer.write_snapshot(trace.new_chip(threads=1).snapshot())
        for stretch in trace.stretches():
            writer.write(stretch.accesses)
            on_progress(trace.progress, "")
        sink.flush()
