"""The recordings under --games=DIR and the five workloads, through `glide bench`, beside --against=GLIDE."""

import json
import subprocess
import sys

import pytest
from benchmarks.many_cores import predicted_time, work_of
from benchmarks.processes import GLIDE
from benchmarks.scenery import WORKLOADS

from glide.traces.bench import open_loop

ROUNDS = 3
SECONDS = {1: 0.7, 2: 1.5}  # A virtual machine's kernel may keep two new threads on one core for a second.
OURS = [sys.executable, "-c", GLIDE]


def pytest_generate_tests(metafunc):
    folders = [folder for folder in (metafunc.config.getoption("games"), WORKLOADS) if folder]
    found = [path for folder in folders for path in sorted(folder.iterdir())]
    traces = [path for path in found if ".jsonl" in path.suffixes or path.suffix == ".gtrace"]
    metafunc.parametrize("trace", traces, ids=name_of)


def name_of(trace):
    return trace.name.partition(".")[0]


def best_rates(commands, trace, threads):
    """The commands take turns, so that a slow spell of the machine falls on all of them."""

    def fps(command):
        arguments = [*command, trace, f"--threads={threads}", f"--seconds={SECONDS[threads]}", "--json"]
        return json.loads(subprocess.run(arguments, check=True, stdout=subprocess.PIPE).stdout)["fps"]

    rounds = [{name: fps(command) for name, command in commands.items()} for _ in range(ROUNDS)]
    return {name: max(rates[name] for rates in rounds) for name in commands}


@pytest.mark.parametrize("threads", [1, 2])
def test_game(pytestconfig, report, trace, threads):
    commands = {rule: [*OURS, "bench", f"--mip-rule={rule}"] for rule in ("dosbox", "footprint")}
    if other := pytestconfig.getoption("against"):
        commands["other"] = [other, "bench"]
    rates = best_rates(commands, trace, threads)
    row = {"Trace": name_of(trace), "Threads": threads, "Frames a second": f"{rates['dosbox']:.1f}"}
    row["Under footprint"] = f"{rates['footprint'] / rates['dosbox']:.0%}"
    if other:
        row |= {"The other installation": f"{rates['other']:.1f}", "Ratio": f"{rates['dosbox'] / rates['other']:.2f}"}
    report("games", row)


def test_many_cores(report, trace):
    with open_loop(trace, threads=1) as loop:
        loop.play()
        one_thread = work_of([loop.chip.timeline(loop.play) for _ in range(ROUNDS)]).total_time
    with open_loop(trace, threads=8) as loop:
        loop.play()
        work = work_of([loop.chip.timeline(loop.play) for _ in range(ROUNDS)])
    row = {"Trace": name_of(trace), "Serial share": f"{work.serial_time / work.total_time:.1%}"}
    row["Heaviest band"] = f"{work.heaviest_band_share:.1%}"
    row |= {f"{threads} threads": f"{one_thread / predicted_time(work, threads):.1f}" for threads in (2, 4, 8, 16)}
    report("predicted gain from more cores", row)
