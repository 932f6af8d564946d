"""The plug-in's command-line options, and what they mean for one test."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from glide.compare.library_side import LibraryRules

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
    "library": {"type": Path, "metavar": "FILE", "help": "check that this Glide library draws each trace's frames"},
    "tolerance": {"type": int, "metavar": "N", "help": "let the library's colours be off by N steps of 565"},
    "aux-tolerance": {"type": int, "metavar": "N", "help": "let its depth or alpha be off by N"},
    "max-pixels": {"type": int, "metavar": "N", "help": "let N pixels of each of its buffers be anything"},
    "buffers": {"metavar": "NAMES", "help": "the library's buffers that count: color, aux or both"},
    "ignore-results": {"metavar": "CALLS", "help": "let these calls, or all, give other results than were logged"},
    "timeout": {"type": int, "metavar": "SECONDS", "help": "a call of the library that takes longer has hung"},
}
_RULES = "tolerance", "aux-tolerance", "max-pixels", "buffers"
_MAX_NAME_LENGTH = 100


def declare(parser: pytest.Parser, args: list[str], *, for_help: bool) -> None:
    """Declare only the options that are given and that nobody else knows, since a clash of names stops pytest."""
    valued = {name: settings["metavar"] for name, settings in _OPTIONS.items() if "metavar" in settings}
    asked = [f"--glide-{name}{'=' * (name in valued)}" for name in _OPTIONS] if for_help else []
    if not asked and not any(str(argument).startswith("--glide-") for argument in args):
        return
    unknown = parser.parse_known_and_unknown_args(asked or args)[1]
    for name, value in valued.items():
        # pytest looks for its configuration before it knows these options, and takes a value for a folder of tests.
        if f"--glide-{name}" in unknown:
            raise pytest.UsageError(
                f"write --glide-{name}={value}, with an equals sign. Otherwise pytest may miss its settings."
            )
    group = parser.getgroup("softglide")
    for name, settings in _OPTIONS.items():
        if any(argument.partition("=")[0] == f"--glide-{name}" for argument in unknown):
            group.addoption(f"--glide-{name}", dest=f"softglide_{name}", **settings)


def wants_every_trace(config: pytest.Config) -> bool:
    is_asked = config.getoption("softglide_traces", False) or config.getoption("softglide_library", None)
    return bool(is_asked) or config.getini("glide_traces") is True


def library_rules(config: pytest.Config) -> LibraryRules | None:
    """Raises GlideError for options that cannot be honoured."""
    from glide.compare import Rules
    from glide.errors import UsageError

    names = "library", "ignore-results", "timeout", *_RULES
    given = {name: value for name in names if (value := config.getoption(f"softglide_{name}", None)) is not None}
    if not given:
        return None
    if "library" not in given:
        raise UsageError(f"--glide-{next(iter(given))} needs --glide-library")
    from glide.compare.library_side import LibraryRules

    for name in given.keys() & {"buffers", "ignore-results"}:
        given[name] = given[name].replace(",", " ").split()
    rules = Rules(**{name.replace("-", "_"): given[name] for name in _RULES if name in given})
    path = config.invocation_params.dir / given["library"]
    return LibraryRules(path, rules, given.get("ignore-results", ()), given.get("timeout"))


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
