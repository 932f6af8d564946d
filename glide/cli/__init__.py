"""The `glide` command.

Each public module here is a subcommand, under the name `command`. Only the one that is asked for is imported, which
keeps start-up short.
"""

import atexit
import gc
import os
import pkgutil
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

import click

from glide.cli._signals import stop_on_signals
from glide.cli._terminal import Status, warn
from glide.errors import GlideError, GlideWarning
from glide.platform import system


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"{__name__}.{name}").command if name in self.list_commands(ctx) else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:  # Click would suggest only commands that have been loaded.
            raise click.NoSuchCommand(args[0], possibilities=self.list_commands(ctx), ctx=ctx) from error

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _reporting_errors():  # Help is printed from here.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        with _reporting_errors(), warnings.catch_warnings(action="default", category=GlideWarning):
            warnings.showwarning = lambda message, *_: warn(str(message))
            super().invoke(ctx)


@contextmanager
def _reporting_errors() -> Iterator[None]:
    """End with one message and our own status. Click's status for a closed pipe would mean "different"."""
    try:
        try:
            yield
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


@click.group(
    "glide",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120, "show_default": True},
)
@click.version_option(package_name="softglide", message="%(package)s %(version)s", help="Print the version.")
def application() -> None:
    """A software 3dfx card: replay, record, compare and draw with Glide.

    Exit status: 0 success or equal, 1 different, 2 bad input or usage.
    """


def main(arguments: Sequence[str] | None = None) -> None:
    # Python's last garbage collections would take an eighth of a short replay.
    atexit.register(gc.freeze)
    if system.address_space_limit():
        system.reserve_less_memory()
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:  # The process was started with this stream closed.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    system.prepare_output()
    stop_on_signals()
    application(arguments, prog_name="glide")
