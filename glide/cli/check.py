import json
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from glide.cli._memory import jobs_that_fit
from glide.cli._options import PATH
from glide.cli._terminal import Status, printable, warn


@click.command
@click.argument(
    "paths", type=PATH, nargs=-1, required=True, metavar="DIR...", help="Folders of traces, or single traces."
)
@click.option("--update", is_flag=True, help="Write the baselines that are wrong or missing.")
@click.option("--jobs", "-j", type=click.IntRange(1), metavar="N", help="Traces at once; by default one for each CPU.")
@click.option("--report", type=PATH, metavar="DIR", help="Write a web page for each trace whose frames differ.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each trace.")
def command(paths: tuple[Path, ...], update: bool, jobs: int | None, report: Path | None, as_json: bool) -> None:
    """Replay traces against their baselines.

    The baseline of NAME is NAME.baseline, beside it. The status is 1 if they differ or either is missing, and 2 if
    either cannot be read.
    """
    from glide.compare import Outcome, check_all, find_traces
    from hw.threads import default_threads

    traces = find_traces(*paths)
    name_width = min(max(len(str(trace)) for trace in traces), 60)
    counts: Counter[Outcome] = Counter()
    update_would_help = False
    jobs = jobs or jobs_that_fit(default_threads())
    with closing(check_all(traces, update=update, report=report, jobs=jobs)) as checks:
        for check in checks:
            counts[check.outcome] += 1
            update_would_help |= check.update_would_help
            if as_json:
                line = json.dumps({"trace": str(check.trace), "outcome": check.outcome.value, "detail": check.detail})
            else:
                head = f"{check.outcome.value if check.ok else check.outcome.name:9}  {check.trace!s:{name_width}}  "
                line = printable(head + check.detail.replace("\n", "\n" + " " * len(head)))
            print(line, flush=True)
    if not as_json:
        print("\n" + ", ".join(f"{counts[outcome]} {outcome.value}" for outcome in Outcome if counts[outcome]) + ".")
    failed = counts[Outcome.DIFFERENT] + counts[Outcome.MISSING]
    if update_would_help:
        warn("if the frames are right as they now are, run this again with --update")
    if counts[Outcome.BROKEN] or failed:
        sys.exit(Status.BAD_INPUT if counts[Outcome.BROKEN] else Status.DIFFERENT)
