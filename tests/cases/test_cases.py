import json
from pathlib import Path

import pytest

from glide.traces import replay
from glide.traces.convert import convert

HERE = Path(__file__).parent
SAMPLES = [HERE.parents[1] / "traces", HERE.parent / "benchmarks/workloads"]


def cases_under(root):
    listings = sorted(root.rglob("expected.json"))
    if not listings:
        raise pytest.UsageError(f"{root} has no expected.json, at any depth")
    for listing in listings:
        for name, case in json.loads(listing.read_text()).items():
            trace = min(listing.parent.glob(f"{name}.*"), default=listing.parent / name)
            yield pytest.param(trace, case["frames"], id=f"{listing.parent.name}/{name}")


def pytest_generate_tests(metafunc):
    if "frames" in metafunc.fixturenames:
        roots = [HERE, *SAMPLES, *metafunc.config.getoption("conformance")]
        metafunc.parametrize(("trace", "frames"), [case for root in roots for case in cases_under(root)])


def expected(name):
    return json.loads((HERE / "calls/expected.json").read_text())[name]["frames"]


def test_a_case_gives_its_hashes_and_its_logged_results(trace, frames):
    assert [frame.hashes for frame in replay(trace)] == frames


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_the_thread_count_never_changes_a_frame(threads):
    frames = replay(HERE / "calls/core-mixed.jsonl.xz", threads=threads)
    assert [frame.hashes for frame in frames] == expected("core-mixed")


@pytest.mark.parametrize("extension", [".gtrace", ".jsonl", ".vood"])
@pytest.mark.parametrize("name", ["api-lfb-write", "api-texture-updates", "glide3-arrays", "report-reopen"])
def test_a_converted_case_gives_the_same_frames(tmp_path, name, extension):
    converted = tmp_path / f"case{extension}"
    convert(HERE / f"calls/{name}.jsonl.xz", converted)
    frames = [frame.hashes for frame in replay(converted)]
    assert len(frames) == len(expected(name))
    for frame, wanted in zip(frames, expected(name), strict=True):
        assert frame.items() >= wanted.items()  # A register trace has an aux hash whatever the screen was opened with.
