"""What a C host gets through the drop-in library, with two threads."""

from pathlib import Path

import pytest
from dropin import hosts

from glide.api.schema import Role
from glide.traces.bench import open_loop
from glide.traces.search import calls_with

WORKLOADS = Path(__file__).parent / "workloads"
THREADS = 2
LOOPS = 20


def asker(host, line):
    def ask():
        print(line, file=host.stdin)
        assert host.stdout.readline() == "done\n"

    ask()
    return ask


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    return hosts.compile_player(tmp_path_factory.mktemp("player"), 2)


@pytest.mark.parametrize("way", ["in-process", "library", "recording"])
@pytest.mark.parametrize("workload", ["terrain", "mesh"])
def test_sixty_frames(benchmark, player, tmp_path, workload, way):
    """The stretch that `glide bench` loops, which is the way called in-process."""
    benchmark.group = f"drop-in: 60 frames of {workload}"
    trace, stream = WORKLOADS / f"{workload}.jsonl.xz", tmp_path / "stream"
    if way == "in-process":
        with open_loop(trace, threads=THREADS) as loop:
            benchmark.pedantic(lambda: [loop.play() for _ in range(LOOPS)], rounds=10)
        return
    api = hosts.write_stream(trace, stream)
    records = memoryview(stream.read_bytes())
    start, _ = next(calls_with(records, api, Role.CLEAR, Role.DRAW))
    end = max(end for _, end in calls_with(records, api, Role.SWAP))
    recording = tmp_path / "loop.gtrace"
    settings = {"GLIDE_THREADS": THREADS, "GLIDE_RECORD": recording if way == "recording" else ""}
    settings["GLIDE_MIP_RULE"] = "dosbox"  # It is the rule of the workloads.
    with hosts.start(player, stream, str(start), str(end), **settings) as host:
        benchmark.pedantic(asker(host, LOOPS), rounds=10, warmup_rounds=2)
    recording.unlink(missing_ok=True)
