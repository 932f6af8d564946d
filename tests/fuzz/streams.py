"""Any command stream runs to its end or to a BadRecord, in either driver and on any card. So does scrubbing it.

An input is a byte that chooses Glide 3, strictness and the card, and then records. A snapshot record holds pairs of a
word's number and a value to put in the driver's present state, since no mutation would pass zlib's checksum.
"""

import functools
import struct
import zlib
from contextlib import suppress

import numpy as np
from driver.arguments import Arguments
from driver.program import EVERY_EVENT
from fuzz import trace_files

from glide.api import stream
from glide.api.table import calls, calls_by_opcode
from glide.driver import BadRecord, Driver, Scrubber
from glide.traces import open_trace
from hw import Chip
from hw.cards import CARDS

SNAPSHOT = calls(2)["snapshot"].opcode


def api_of(data):
    return 2 + sum(data[:1]) % 2


def split(data):
    """A record with an impossible size is the last."""
    start = 1
    while start + stream.HEADER.size <= len(data):
        end = start + stream.HEADER.size + stream.HEADER.unpack_from(data, start)[1]
        yield data[start:end]
        start = end


@functools.cache
def chip(card=None):
    return Chip(card=card, threads=1)


def damage(driver, pairs):
    core = driver._core

    def damaged(state):
        words = np.frombuffer(state, "<u4").copy()
        for number, value in struct.iter_unpack("<2I", pairs[: len(pairs) & ~7]):
            words[number % len(words)] = value
        return words.tobytes()

    core.load(damaged(core.save()))
    core.slots.update({key: damaged(saved) for key, saved in core.slots.items()})


def play(data):
    choices = sum(data[:1])
    card = list(CARDS)[(choices >> 2) % len(CARDS)]
    chip(card).reset()
    driver, scrubber = Driver(api_of(data), chip(card), strict=bool(choices & 2)), Scrubber(api_of(data), CARDS[card])
    for record in split(data):
        if stream.HEADER.unpack_from(record)[0] == SNAPSHOT:
            damage(driver, record[stream.HEADER.size :])
            continue
        # An array has no spare bytes after it, so the sanitizer sees a read of even one too many.
        exact = np.frombuffer(record, np.uint8).copy().data
        with suppress(BadRecord):
            assert driver.run(exact, stop_at=EVERY_EVENT).end <= len(record)
        with suppress(stream.StreamError):
            assert len(scrubber.scrub(exact)) >= len(record)
    assert driver.refresh_hz > 0
    _ = driver.read_lock, driver.write_lock, driver.vertex_layout, driver.mipmap_info(0), driver.chip.frame()
    if zlib.crc32(data) % 256 == 0:
        driver.restore(scrubber.scrub(driver.snapshot()))


def seeds():
    for log in trace_files.short_logs():
        trace_files.TRACE.write_bytes(log)
        with open_trace(trace_files.TRACE) as trace:
            records = b"".join(batch.records for batch in trace.batches())
        yield from (bytes([trace.api | card << 2]) + records for card in range(len(CARDS)))


def mutate(data, choices):
    """Drop a record, repeat one, add any call, or damage the state."""
    records, api, arguments = list(split(data)), api_of(data), Arguments(choices.random())
    at = choices.randrange(len(records) + 1)
    match choices.randrange(8):
        case 0:
            del records[at : at + choices.randrange(1, 4)]
        case 1 if records:
            records.insert(at, choices.choice(records))
        case 2:
            words = [choices.getrandbits(choices.choice([8, 9, 16])), arguments.integer() & 0xFFFFFFFF]
            records.insert(at, struct.pack("<4I", SNAPSHOT, 8, *words))
        case _:
            call = choices.choice(list(calls_by_opcode(api).values()))
            record = stream.encode(call, arguments.for_call(api, call))
            records[at:at] = [record] * (len(record) < 5000)
    return data[:1] + b"".join(records)
