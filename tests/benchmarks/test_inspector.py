"""How long the inspector's server takes over a click, while its scan runs. Times are those on the clock."""

import time
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np
from benchmarks.test_seeking import LENGTHS, busy_trace, games, hardest_frame  # noqa: F401

from glide.inspect import summarize
from glide.inspector import Inspection, Server


def clicks_in(path, frame):
    """The longest time of each kind of click, in milliseconds."""
    opener, rng = build_opener(ProxyHandler({})), np.random.default_rng(0)
    with Inspection(path) as inspection, Server(inspection) as server:

        def click(*questions, **query):
            start = time.perf_counter()
            for question in questions:
                with opener.open(f"{server.url}api/{question}?{urlencode(query | {'frame': frame})}") as response:
                    assert not response.read().startswith(b'{"error"')
            return time.perf_counter() - start

        row = {"Picture": click("scene"), "List": click("frame")}
        rows = inspection.table("a", frame).rows
        calls = rng.choice(rows.indices, 8).tolist()
        row["Step and state"] = max(click("scene", "state", call=call) for call in calls)
        row["Overdraw"] = click("scene", buffer="overdraw")
        row["Textures"] = click("textures")
        row["Search"] = click("search", text="blend")
        row["Pixel"] = max(click("pixel", x=x, y=y) for x, y in rng.integers(100, 400, (4, 2)).tolist())
    return {"Calls": f"{rows.count:,}"} | {f"{name}, ms": f"{1000 * seconds:.0f}" for name, seconds in row.items()}


def test_clicks_in_a_long_trace(busy_trace, report):  # noqa: F811
    path = busy_trace(LENGTHS[-1])
    report("inspector", {"Trace": f"{LENGTHS[-1]:,} busy frames"} | clicks_in(path, hardest_frame(path)[0]))


def test_clicks_in_the_busiest_frame_of_a_game(games, report):  # noqa: F811
    for path in games:
        busiest = int(np.argmax([counts.calls for counts in summarize(path).frames]))
        report("inspector", {"Trace": path.stem} | clicks_in(path, busiest))
