"""Recordings of other people's programs, which are not in the repository: give their folder as --conformance=DIR."""

import pytest

PATTERNS = ("dragons.*", "mesa*.*")


def pytest_generate_tests(metafunc):
    roots = metafunc.config.getoption("conformance")
    found = (path for root in roots for pattern in PATTERNS for path in root.rglob(pattern))
    traces = sorted(path for path in found if ".jsonl" in path.suffixes or path.suffix == ".gtrace")
    metafunc.parametrize("trace", traces, ids=lambda path: path.name.partition(".")[0])


@pytest.mark.benchmark(group="recordings")
@pytest.mark.parametrize("threads", [1, 2])
def test_recording(frame_seconds, report, trace, threads):
    fps = 1 / frame_seconds(trace, threads)
    report("recordings", {"Program": trace.name.partition(".")[0], "Threads": threads, "Frames a second": f"{fps:.0f}"})
