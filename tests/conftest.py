import contextlib
from pathlib import Path

import pytest
from click.testing import CliRunner

from glide.cli import application


def pytest_addoption(parser):
    parser.addoption(
        "--conformance",
        action="append",
        default=[],
        type=lambda folder: Path(folder).resolve(),
        metavar="DIR",
        help="also replay the traces of each folder under DIR that has an expected.json",
    )


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_sources(tmp_path_factory):
    """In the checkout, a child Python would find the sources before an installed package."""
    with contextlib.chdir(tmp_path_factory.mktemp("current")):
        yield


@pytest.fixture
def cli():
    """Runs the command line in this process. The result has `exit_code`, `stdout` and `stderr`."""

    def run(*arguments):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(application, words, catch_exceptions=False)

    return run
