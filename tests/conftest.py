from pathlib import Path

import pytest
from click.testing import CliRunner

from glide.cli import application


def pytest_addoption(parser):
    parser.addoption(
        "--conformance",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="also replay the traces of each folder under DIR that has an expected.json",
    )


@pytest.fixture
def cli():
    """Runs the command line in this process. The result has `exit_code`, `stdout` and `stderr`."""

    def run(*arguments):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(application, words, catch_exceptions=False)

    return run
