"""The scan of a trace: its order, and how it gives way to clicks."""

import threading
import time
from contextlib import closing

import pytest
from traces.test_key_frames import FRAMES, a_key_frame_every_five_frames, trace, wrong_key_frame  # noqa: F401

from glide.inspect import TraceCursor
from glide.inspector import scan_bookmarks
from glide.inspector.background import Foreground, Job
from glide.inspector.inspected_trace import InspectedTrace
from glide.inspector.timeline import Timeline
from glide.traces import replay


def scanned(stack, path, wanted, card=None):
    inspected = InspectedTrace(stack.enter_context(TraceCursor(path, card=card)), card, None)
    timeline = Timeline(inspected, Foreground())
    stack.callback(timeline.stop)
    timeline.wanted = wanted
    with closing(timeline.steps()) as steps:
        list(steps)
    return timeline, inspected


def test_with_key_frames_the_frames_in_view_come_first(stack, trace):  # noqa: F811
    timeline, _ = scanned(stack, trace, range(21, 23))
    assert [cost.frame for cost in timeline.costs] == [*range(21, FRAMES), *range(21)]


def test_without_key_frames_the_scan_leaves_bookmarks_within_a_limit(stack, trace, monkeypatch):  # noqa: F811
    monkeypatch.setattr(scan_bookmarks, "FIRST_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(scan_bookmarks, "MAX_BYTES", 500_000)
    timeline, inspected = scanned(stack, trace, range(21, 23), card="voodoo1")
    assert [cost.frame for cost in timeline.costs] == list(range(FRAMES))
    kept = inspected.scan_bookmarks._kept
    assert 0 < sum(bookmark.size for bookmark in kept) <= 500_000

    frame = kept[0].frame_number
    expected = list(replay(trace))[frame].hashes
    monkeypatch.setattr(inspected.cursor, "advance", pytest.fail)
    inspected.seek_frame(frame)
    monkeypatch.undo()
    assert inspected.finished_picture(frame).hashes == expected


@pytest.mark.filterwarnings("ignore:.*key frames are not used")
def test_a_wrong_key_frame_is_reported_and_ends_no_scan(stack, wrong_key_frame, monkeypatch):  # noqa: F811
    monkeypatch.setattr("glide.inspector.timeline._NEAR_FRAMES", 1)
    timeline, _ = scanned(stack, wrong_key_frame, range(11, 12))
    assert "does not lead" in timeline.problems[0]
    assert [cost.frame for cost in timeline.costs[-FRAMES:]] == list(range(FRAMES))


def test_a_job_waits_while_a_request_has_its_turn(monkeypatch):
    has_stepped, foreground = threading.Event(), Foreground()

    class TwoSteps(Job):
        def steps(self):
            has_stepped.set()
            yield

    monkeypatch.setattr(Job, "_LONGEST_WAIT_SECONDS", 600)
    job = TwoSteps(foreground)
    with foreground.turn():
        job.start()
        has_stepped.wait()
        time.sleep(0.05)
        assert not job.is_done
    job.stop()
    assert job.is_done
