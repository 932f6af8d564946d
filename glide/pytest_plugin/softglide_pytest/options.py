"""The plug-in's command-line options, and what they mean for one test."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import Any

import pytest

EVERY_TRACE_HELP = "collect every trace as a test, and not only those that have a baseline"
UPDATE_ADVICE = "If the frames are right as they now are, run pytest with --glide-update."

_OPTIONS: dict[str, dict[str, Any]] = {
    "traces": {"action": "store_true", "help": EVERY_TRACE_HELP},
    "update": {"action": "store_true", "help": "write the baselines that are wrong or missing"},
    "report": {
        "type": Path,
        "metavar": "DIR",
        "help": "write a web page for each test whose frames differ. Spell it --glide-report=DIR",
    },
}
_MAX_NAME_LENGTH = 100


def declare(parser: pytest.Parser, args: list[str], *, for_help: bool) -> None:
    """Declare only the options that are given and that nobody else knows, since a clash of names stops pytest."""
    asked = [f"--glide-{name}=" if name == "report" else f"--glide-{name}" for name in _OPTIONS] if for_help else []
    if not asked and not any(str(argument).startswith("--glide-") for argument in args):
        return
    unknown = parser.parse_known_and_unknown_args(asked or args)[1]
    if "--glide-report" in unknown:
        # pytest looks for its configuration before it knows this option, and takes DIR for a folder of tests.
        raise pytest.UsageError(
            "write --glide-report=DIR, with an equals sign. Otherwise pytest may miss its settings."
        )
    group = parser.getgroup("softglide")
    for name, settings in _OPTIONS.items():
        if any(argument.partition("=")[0] == f"--glide-{name}" for argument in unknown):
            group.addoption(f"--glide-{name}", dest=f"softglide_{name}", **settings)


def wants_every_trace(config: pytest.Config) -> bool:
    return bool(config.getoption("softglide_traces", False)) or config.getini("glide_traces") is True


def check_arguments(item: pytest.Item) -> dict[str, Any]:
    """The `update`, `report` and `threads` for a test."""
    config = item.config
    reports = config.getoption("softglide_report", None)
    return {
        "update": config.getoption("softglide_update", False),
        "report": reports and config.invocation_params.dir / reports / file_name(item.nodeid),
        "threads": 1 if hasattr(config, "workerinput") else None,  # The workers of pytest-xdist fill the cores.
    }


def file_name(text: str) -> str:
    """A name that any file system takes, and that no other text gets."""
    plain = re.sub(r"[^A-Za-z0-9_.\[\]-]", "_", text)[:_MAX_NAME_LENGTH]
    return plain if plain == text else f"{plain}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"
