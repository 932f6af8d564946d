"""What a job costs, in a process of its own."""

import resource
import subprocess
import sys
from typing import NamedTuple

# A child starts with its parent's peak, which getrusage goes on reporting; /proc has the peak of the new program alone.
_PRINT_PEAK = """
import atexit, pathlib, re, sys
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]))
"""
GLIDE = "from glide.cli import main; main()"


class Cost(NamedTuple):
    cpu_seconds: float
    mebibytes: float


def cost_of(program, *arguments, status=0):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = subprocess.run([sys.executable, "-c", _PRINT_PEAK + program, *map(str, arguments)], stdout=subprocess.PIPE)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert run.returncode == status
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(seconds, int(run.stdout.split()[-1]) / 1024)
