"""Errors that are kept, and generators that are dropped, hold neither a card's memory nor a trace's."""

import gc
import tracemalloc
import weakref

import pytest

from glide import GlideError, TraceError, inspect, replay
from glide.driver import Driver
from glide.traces import open_player
from hw import Chip

BAD_CALL = {"call": "grFogTable", "args": ["AAAA"]}

FAILURES = {
    "replay": lambda path: list(replay(path, unfinished=True)),
    "listing": lambda path: list(inspect.listing(path)),
    "moment": lambda path: inspect.moment(path, 10**9),
    "history": lambda path: inspect.pixel_history(path, 0, 0, frame=5),
    "no such pixel": lambda path: inspect.pixel_history(path, 9999, 0, frame=1),
    "trim": lambda path: inspect.trim(path, path.with_name("cut.vood"), range(1, 5)),
}


@pytest.fixture
def alive(monkeypatch):
    """Returns the chips that are still open and the drivers that still exist, without the help of the collector."""
    made = weakref.WeakSet()
    for kind in Chip, Driver:

        def noting(self, *arguments, original=kind.__init__, **options):
            original(self, *arguments, **options)
            made.add(self)

        monkeypatch.setattr(kind, "__init__", noting)
    gc.disable()
    yield lambda: [one for one in made if isinstance(one, Driver) or not one.closed]
    gc.enable()


@pytest.fixture(params=["bad call", "cut .gtrace", "cut .vood"])
def bad_trace(request, logs, story):
    if request.param == "bad call":
        return logs.write([*logs.story, BAD_CALL])
    path = logs.converted(story, request.param.split()[1])
    path.write_bytes(path.read_bytes()[:-5])
    return path


@pytest.mark.parametrize("name", FAILURES)
def test_an_error_that_is_kept_holds_little_memory(bad_trace, alive, name):
    kept = []
    for is_measured in False, True:  # The first round fills the caches.
        if is_measured:
            tracemalloc.start()
        with pytest.raises(GlideError) as caught:
            FAILURES[name](bad_trace)
        kept.append(caught)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert alive() == []
    assert held < 150_000  # One buffer of this screen has 262,144 bytes.


@pytest.mark.parametrize("function", [replay, inspect.listing])
def test_a_generator_that_is_dropped_frees_its_card(any_story, alive, function):
    generator = function(any_story)
    next(generator)
    assert alive()
    del generator
    assert alive() == []


def test_a_player_that_fails_and_is_never_closed_is_in_no_cycle(bad_trace, alive):
    player = open_player(bad_trace)
    try:
        list(player.frames())
    except TraceError:
        player.trace.close()
    del player
    assert alive() == []
