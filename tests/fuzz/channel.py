"""Whatever a host leaves in the shared memory, its device ends in good order, with a recording that can be read.

An input is a byte for the Glide version, the stream's first position, and then the host's turns. Each is a TURN and
the bytes for the ring. It takes over two descriptors with fixed numbers, so it needs a process of its own.
"""

import fcntl
import functools
import io
import mmap
import os
import socket
import struct
from contextlib import redirect_stderr, suppress
from pathlib import Path
from unittest import mock

from fuzz import streams

from glide.driver import Driver
from glide.dropin import device
from glide.dropin._channel import MAX_OUTPUT_BYTES, Channel, Topic
from glide.dropin.device_registry import DeviceStatus
from glide.dropin.settings import Settings
from glide.errors import GlideError
from glide.platform import system
from glide.traces import open_trace

# These follow cext/dropin/channel.h and os/linux.c. The ring comes after three buffers and the output.
SOCKET_FD, MEMORY_FD = 3, 4
RING_BYTES, RING = 8 << 20, 4 * MAX_OUTPUT_BYTES + (64 << 10)
COMPLETE, OVERFLOW, ASKED, QUESTION, CONSUMED, COUNTERS_END = 256, 260, 268, 280, 384, 396

# The bytes that follow, how far `complete` and `overflow` are from their end, a question, and a store to any counter.
TURN = struct.Struct("<H2i?6IBI")
RECORDING = Path("recording.gtrace")


@functools.cache
def shared_memory():
    """Returns the memory, and a descriptor of the device's socket."""
    ends = [end.detach() for end in socket.socketpair()]
    socket_copy, memory = fcntl.fcntl(ends[0], fcntl.F_DUPFD, 10), os.memfd_create("channel")
    os.ftruncate(memory, RING + RING_BYTES)
    os.dup2(memory, MEMORY_FD)
    return mmap.mmap(MEMORY_FD, 0), socket_copy


class ScriptedHost(Channel):
    """The device's end of the channel, whose host takes a turn whenever the device would wait."""

    def __init__(self, data):
        self.memory, socket_copy = shared_memory()
        os.dup2(socket_copy, SOCKET_FD)  # Each channel closes its own.
        super().__init__()
        self.input = io.BytesIO(data)
        self.position = int.from_bytes(self.input.read(4), "little") & ~3
        self.memory[:COUNTERS_END] = bytes(COUNTERS_END)
        for counter in COMPLETE, OVERFLOW, CONSUMED:
            self.store(counter, self.position)

    def store(self, offset, value):
        struct.pack_into("<I", self.memory, offset, value % 2**32)

    def load(self, offset):
        return struct.unpack_from("<I", self.memory, offset)[0]

    def wait(self, timeout_ms):
        header = self.input.read(TURN.size)
        if len(header) < TURN.size:
            return False
        size, complete, overflow, asks, *question, word, value = TURN.unpack(header)
        data, start = self.input.read(size), self.position % RING_BYTES
        before_end = min(len(data), RING_BYTES - start)
        self.memory[RING + start : RING + start + before_end] = data[:before_end]
        self.memory[RING : RING + len(data) - before_end] = data[before_end:]
        self.position += len(data)
        self.store(COMPLETE, self.position + complete)
        self.store(OVERFLOW, self.position + overflow)
        if asks:
            struct.pack_into("<6I", self.memory, QUESTION, *question)
            self.store(ASKED, self.load(ASKED) + 1)
        self.store(4 * (word % (COUNTERS_END // 4)), value)
        return True


def serve(data):
    """Gives what the device said on its standard error."""
    host = ScriptedHost(data[1:])
    streams.chip().reset()
    RECORDING.unlink(missing_ok=True)
    settings = Settings.from_environment({"GLIDE_RECORD": str(RECORDING)})
    with mock.patch.object(system, "watch_peer", return_value=lambda: True):  # The real one would wait for our end.
        served = device.Device(Driver(streams.api_of(data), streams.chip()), host, settings, DeviceStatus())
    with redirect_stderr(io.StringIO()) as said:
        served.serve()
    with suppress(GlideError), open_trace(RECORDING) as trace:
        list(trace.batches())
    return said.getvalue()


def turn(records, *, complete=0, overflow=0, question=None):
    return TURN.pack(len(records), complete, overflow, bool(question), *question or [0] * 6, 0, 0) + records


def seeds():
    for number, seed in enumerate(streams.seeds()):
        records, topic = list(streams.split(seed)), list(Topic)[number % (len(Topic) - 1)]
        first, rest = b"".join(records[:8]), b"".join(records[8:])
        turns = turn(first, question=(topic, 0, 0, 0, 0, number % 4)), turn(rest[:20], complete=-len(rest[:20]))
        yield seed[:1] + struct.pack("<i", -100 * (number % 2)) + b"".join(turns) + turn(rest[20:])
