"""Writing call logs. A call is its name and arguments, a dict for the whole line, or the line's own text."""

import json


def log_text(calls, api=2, title=None):
    header = {"format": "glide-calls", "version": 1, "api": api} | ({"title": title} if title else {})
    lines = [header, *({"call": call[0], "args": call[1:]} if isinstance(call, tuple) else call for call in calls)]
    return "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)


def write_log(path, calls, api=2, title=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(log_text(calls, api, title))
    return path
