"""What can be fuzzed. A target runs in a scratch folder, and any exception that leaves it is a finding."""

from collections.abc import Callable
from typing import NamedTuple

from fuzz import bus, channel, streams, texture_files, trace_files


class Target(NamedTuple):
    run: Callable
    seeds: Callable
    mutate: Callable | None = None  # Knows the input's structure, and makes half of the mutations.


TARGETS = {
    "calls": Target(trace_files.play, trace_files.short_logs),
    "gtrace": Target(trace_files.play_chunk, trace_files.short_chunks),
    "vood": Target(trace_files.play, trace_files.short_register_traces),
    "bus": Target(bus.play, bus.seeds, bus.mutate),
    "stream": Target(streams.play, streams.seeds, streams.mutate),
    "channel": Target(channel.serve, channel.seeds),
    "3df": Target(texture_files.read, texture_files.seeds),
}
