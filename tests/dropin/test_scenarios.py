import pytest
from dropin import hosts

from glide.traces import replay


@pytest.mark.parametrize("scenario", hosts.scenarios("locks"))
def test_stores_and_loads_through_a_lock_work(host, scenario, tmp_path):
    hosts.succeed(host("locks"), scenario, GLIDE_RECORD=tmp_path / "locks.gtrace")
    list(replay(tmp_path / "locks.gtrace"))  # Raises unless every pixel that the host read is read again.


@pytest.mark.parametrize("scenario", hosts.scenarios("host_safety"))
def test_the_library_is_safe_for_its_host(host, scenario):
    hosts.succeed(host("host_safety"), scenario)
