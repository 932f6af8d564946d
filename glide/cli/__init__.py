"""The `glide` command.

Each public module here is a subcommand, whose function `command` Typer turns into options and help. Only the one
that is asked for is imported, which keeps start-up short.
"""

import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from glide.cli._terminal import Status, warn
from glide.errors import GlideError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> None:
        """Errors are caught here, since Typer would give a closed pipe the status that means "different"."""
        try:
            try:
                super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            _discard_output()
            sys.exit(Status.CLOSED_PIPE)
        except KeyboardInterrupt:
            warn("interrupted")
            sys.exit(Status.INTERRUPTED)
        except (GlideError, OSError, MemoryError) as error:
            _discard_output()
            warn(_describe(error))
            sys.exit(Status.BAD_INPUT)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def _discard_output() -> None:
    """Drop what standard output would not take, so that Python's last flush does not fail with a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("softglide", version("softglide"))
        raise typer.Exit


def _glide(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """A software 3dfx card: replay, record, compare and draw with Glide.

    Exit status: 0 success or equal, 1 different, 2 bad input or usage.
    """


def application(first_argument: str = "") -> typer.Typer:
    """The command line with the subcommand of that name, or with all of them if there is none such."""
    app = typer.Typer(
        cls=_Commands,
        callback=_glide,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    for name in [first_argument] if first_argument in names else names:
        module = import_module(f"{__name__}.{name}")
        app.command(name, context_settings=getattr(module, "CONTEXT_SETTINGS", None))(module.command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Unwinding, unlike the default death, removes unfinished files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        application(*arguments[:1])(arguments, prog_name="glide")
    except KeyboardInterrupt:  # While the subcommand was being imported.
        sys.exit(Status.INTERRUPTED)
