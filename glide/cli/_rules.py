"""The options that say what counts as a difference."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from glide.errors import UsageError

_Command = TypeVar("_Command", bound=Callable[..., None])


def _count_option(name: str, text: str) -> Callable[[_Command], _Command]:
    return click.option(name, type=click.IntRange(0), default=0, metavar="N", help=text)


def rules_options(command: _Command) -> _Command:
    """The command gets them as keywords, for `parse_rules`."""
    options: list[Callable[[_Command], _Command]] = [
        _count_option("--tolerance", "Let colours be off by N steps of 565."),
        _count_option("--aux-tolerance", "Let depth or alpha be off by N."),
        _count_option("--max-pixels", "Let N pixels of a buffer be anything."),
        click.option("--ignore", multiple=True, metavar="X,Y,W,H", help="Leave out a rectangle. May be repeated."),
        click.option("--buffers", default="color,aux,display", metavar="NAMES", help="The buffers that count."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def parse_rules(options: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `Rules`."""
    buffers = [name.strip() for name in options["buffers"].lower().replace("colour", "color").split(",")]
    return options | {"ignore": [_parse_region(region) for region in options["ignore"]], "buffers": buffers}


def _parse_region(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"( *[0-9]{1,9} *[,xX]){3} *[0-9]{1,9} *", text):
        raise UsageError(f"--ignore takes X,Y,W,H, such as 0,0,100,16, not {text!r}")
    return tuple(map(int, re.split("[,xX]", text)))
