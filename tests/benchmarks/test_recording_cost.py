"""What recording adds to a device's work, with two threads, for the recordings under --games=DIR and the workloads.

The calls go straight to the device's loop, because no C host can send the snapshot that a game's trace starts with.
test_dropin.py measures the workloads through the library, where the host's own time counts as playing too.
"""

import time
from dataclasses import replace

from benchmarks.test_games import name_of, pytest_generate_tests  # noqa: F401

from glide.api.schema import Role
from glide.driver import Driver, Event
from glide.dropin import device
from glide.dropin.device_registry import DeviceStatus, RunPosition
from glide.dropin.outputs import Output
from glide.dropin.recorder import Recorder
from glide.dropin.settings import Settings
from glide.traces import open_trace
from glide.traces.search import calls_with
from hw import Chip

SECONDS = 2


def frames_a_second(trace, **variables):
    with open_trace(trace) as opened:
        records, api = memoryview(b"".join(bytes(batch.records) for batch in opened.batches())), int(opened.api)
        settings = replace(Settings.from_environment(variables), card=opened.card)
    first, _ = next(calls_with(records, api, Role.CLEAR, Role.DRAW))
    loop = records[first : max(end for _, end in calls_with(records, api, Role.SWAP))]
    with Chip(card=settings.card, threads=2) as chip:
        driver, frames = Driver(api, chip), 0
        driver.run(records[:first], stop_at=Event.NONE)
        output = Recorder(driver, settings, DeviceStatus(), RunPosition(), print) if settings.record else Output()
        began = time.perf_counter()
        while (seconds := time.perf_counter() - began) < SECONDS:
            start = 0
            while start < len(loop):
                stop = driver.run(loop, start, stop_at=device._STOP_AT, limit=device._CALLS_PER_TURN)
                output.played(loop[start : stop.end], stop)
                start, frames = stop.end, frames + (Event.SWAP in stop.events)
        output.close(complete=True)
    if settings.record:
        settings.record.unlink()
    return frames / seconds


def test_recording_cost(report, tmp_path, trace):
    record = {"GLIDE_RECORD": str(tmp_path / "a.gtrace")}
    plain = frames_a_second(trace)
    row = {"Trace": name_of(trace), "Frames a second": f"{plain:.0f}"}
    for title, variables in ("--record", record), ("--last 100", record | {"GLIDE_LAST": "100"}):
        row[f"{title} adds"] = f"{plain / frames_a_second(trace, **variables) - 1:.0%}"
    report("recording", row)
