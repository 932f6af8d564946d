import functools
import sys

import pytest
from external import libraries

if sys.platform != "linux":
    collect_ignore_glob = ["test_*.py"]  # They build Linux libraries.


@pytest.fixture(scope="session")
def _wrappers(tmp_path_factory):
    return functools.cache(functools.partial(libraries.compile_wrapper, tmp_path_factory.mktemp("wrappers")))


@pytest.fixture
def wrapper(_wrappers, monkeypatch):
    """Gives a library round ours that has the named fault."""

    def with_fault(fault, api=2):
        monkeypatch.setenv("FAULT", fault)
        return _wrappers(api)

    return with_fault


@pytest.fixture
def trace(tmp_path):
    return libraries.write_trace(tmp_path / "four.gtrace", libraries.four_frames)
