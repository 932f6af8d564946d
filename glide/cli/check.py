import json
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from glide.cli._library import library_option, timeout_option
from glide.cli._memory import jobs_that_fit
from glide.cli._options import PATH
from glide.cli._rules import parse_rules, rules_options
from glide.cli._terminal import Status, printable, warn
from glide.errors import UsageError

if TYPE_CHECKING:
    from glide.compare.library_side import LibraryRules


@click.command
@click.argument(
    "paths", type=PATH, nargs=-1, required=True, metavar="DIR...", help="Folders of traces, or single traces."
)
@click.option("--update", is_flag=True, help="Write the baselines that are wrong or missing.")
@click.option("--jobs", "-j", type=click.IntRange(1), metavar="N", help="Traces at once; by default one for each CPU.")
@click.option("--report", type=PATH, metavar="DIR", help="Write a web page for each trace whose frames differ.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each trace.")
@library_option
@rules_options
@click.option("--ignore-results", metavar="CALLS", help="Let these calls, or all, give other results than were logged.")
@timeout_option
def command(
    paths: tuple[Path, ...], update: bool, jobs: int | None, report: Path | None, as_json: bool, **library_options: Any
) -> None:
    """Replay traces against their baselines, or on another library.

    The baseline of NAME is NAME.baseline, beside it. The status is 1 if they differ or either is missing, and 2 if
    either cannot be read.

    With --library, that library must draw softglide's frames, and a trace needs no baseline. The options after
    --library give it leeway.
    """
    from glide.compare import Outcome, check_all, find_traces
    from hw.threads import default_threads

    library = _library_rules(**library_options)
    traces = find_traces(*paths)
    name_width = min(max(len(str(trace)) for trace in traces), 60)
    counts: Counter[Outcome] = Counter()
    update_would_help = False
    jobs = jobs or (None if library else jobs_that_fit(default_threads()))
    with closing(check_all(traces, update=update, report=report, jobs=jobs, library=library)) as checks:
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


def _library_rules(
    library: Path | None, ignore_results: str | None, timeout: int | None, **options: Any
) -> "LibraryRules | None":
    from glide.compare import Rules

    rules = Rules(**parse_rules(options))
    if library is None:
        if not rules.is_exact or set(rules.buffers) != set(Rules().buffers) or ignore_results or timeout:
            raise UsageError(
                "leeway and --timeout need --library. A baseline has only hashes, so it is checked exactly"
            )
        return None
    from glide.compare.library_side import LibraryRules

    return LibraryRules(library, rules, (ignore_results or "").replace(",", " ").split(), timeout)
