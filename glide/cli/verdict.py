import json
import sys
from collections import Counter
from pathlib import Path

import click

from glide.cli._library import library_option, timeout_option
from glide.cli._options import PATH, card_option, mip_rule_option
from glide.cli._terminal import Status, printable
from glide.errors import UsageError


@click.command
@click.argument("kit", type=PATH, required=False, help="A folder from glide export --kit, after it has been run.")
@library_option
@timeout_option
@card_option
@mip_rule_option
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each probe.")
def command(
    kit: Path | None, library: Path | None, timeout: int | None, card: str | None, mip_rule: str | None, as_json: bool
) -> None:
    """Say what a card or a library showed for each doubtful rule.

    Give a KIT that has come back, or --library to run the probes here. The status is 0 if all show what softglide does
    with that card and mip rule, and 1 if any shows another reading, or none, or did not run.
    """
    from glide.kit.verdicts import Outcome, judge_kit, judge_library

    if (kit is None) == (library is None) or (kit and timeout):
        raise UsageError("give either the folder of a kit, or --library with any --timeout")
    verdicts = judge_kit(kit, card, mip_rule) if kit else judge_library(library or "", card, mip_rule, timeout)
    counts: Counter[Outcome] = Counter()
    descriptions: dict[str, None] = {}
    for verdict in verdicts:
        counts[verdict.outcome] += 1
        descriptions |= dict.fromkeys(filter(None, [verdict.library]))
        if as_json:
            print(json.dumps(verdict._asdict()), flush=True)
            continue
        head = f"{verdict.outcome if verdict.outcome is Outcome.SAME else verdict.outcome.name:6}  {verdict.name:20}  "
        lines = f"\n{' ' * len(head)}".join(filter(None, [verdict.reading, *verdict.detail.splitlines()]))
        print(printable(head + lines), flush=True)
    if not as_json:
        print("", *(printable(f"The library says: {text}") for text in descriptions), sep="\n")
        print(", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome if counts[outcome]) + ".")
    if counts.total() != counts[Outcome.SAME]:
        sys.exit(Status.DIFFERENT)
