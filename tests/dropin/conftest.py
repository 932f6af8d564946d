import functools

import pytest
from dropin import hosts


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """Gives the program built from a file of c/."""
    folder = tmp_path_factory.mktemp("hosts")
    return functools.cache(lambda name, api=2: hosts.compile_host(hosts.SOURCES / f"{name}.c", folder / name, api=api))
