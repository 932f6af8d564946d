"""Predicts a trace's time on any number of cores, by replaying a one-core timeline under the scheduler's rules.

It knows nothing of caches or memory bandwidth, so it is an upper bound.
"""

import heapq
from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np

from hw.timeline import AWAITED, AWAITED_FROM, PUBLISHED

RING_BUFFERS = 8
CALLER = 0


class Work(NamedTuple):
    steps: list  # The caller's own work: its time, then what ends it and the buffer's number.
    bands: dict  # For each buffer, the time of each of its bands.

    @property
    def serial_time(self):
        return sum(time for time, _, _ in self.steps)

    @property
    def total_time(self):
        return self.serial_time + sum(sum(times.values()) for times in self.bands.values())

    @property
    def heaviest_band_share(self):
        """The share of all drawing that falls to the heaviest band of each frame."""
        heaviest, frame = 0, defaultdict(int)
        for _, kind, buffer in self.steps:
            if kind == PUBLISHED:
                for band, time in self.bands[buffer].items():
                    frame[band] += time
            elif kind == AWAITED_FROM and not buffer:
                heaviest += max(frame.values(), default=0)
                frame.clear()
        return heaviest / (self.total_time - self.serial_time)


def work_of(timelines):
    """Each part takes the least time that it took in any of the runs."""
    timelines = [timeline for timeline in timelines if len(timeline) == len(timelines[-1])]
    times = np.min([np.diff(timeline["nanoseconds"]) for timeline in timelines], axis=0)
    work = Work([], defaultdict(dict))
    for time, (_, buffer, band) in zip(times.tolist(), timelines[-1][1:].tolist(), strict=True):
        if band in (PUBLISHED, AWAITED, AWAITED_FROM):
            work.steps.append((time, band, buffer))
        else:
            work.bands[buffer][band] = time
    return work


def predicted_time(work, threads):
    steps, queues = deque(work.steps), defaultdict(deque)
    undrawn = {}  # For each published buffer, how many of its bands are still to be drawn.
    running, idle, claimed = [], set(range(threads)), set()
    now, first, awaited = 0, 0, range(0)

    def caller_waits():
        return any(count and buffer in awaited for buffer, count in undrawn.items())

    while steps or running or any(undrawn.values()):
        for thread in sorted(idle):
            free = [band for band, queue in queues.items() if queue and band not in claimed]
            if thread == CALLER and steps and not caller_waits():
                heapq.heappush(running, (now + steps[0][0], thread, None, ()))
            elif free:
                wanted = [band for band in free if thread == CALLER and any(n in awaited for n in queues[band])]
                band = (wanted or free)[0]
                buffers = tuple(queues.pop(band))
                claimed.add(band)
                heapq.heappush(running, (now + sum(work.bands[n][band] for n in buffers), thread, band, buffers))
            else:
                continue
            idle.remove(thread)
        now, thread, band, buffers = heapq.heappop(running)
        idle.add(thread)
        if band is None:
            _, kind, buffer = steps.popleft()
            if kind == AWAITED_FROM:
                first, awaited = buffer, range(0)
            elif kind == AWAITED:
                awaited = range(first, buffer + 1)
            else:
                awaited = range(buffer + 2 - RING_BUFFERS)
                undrawn[buffer] = len(work.bands[buffer])
                for touched in work.bands[buffer]:
                    queues[touched].append(buffer)
        claimed.discard(band)
        for buffer in buffers:
            undrawn[buffer] -= 1
            if not undrawn[buffer]:
                del undrawn[buffer]
    return now
