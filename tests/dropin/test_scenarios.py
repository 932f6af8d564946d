import pytest
from dropin import hosts

from glide.traces import replay


@pytest.mark.parametrize("scenario", hosts.scenarios("locks"))
def test_locks(host, scenario, tmp_path):
    hosts.succeed(host("locks"), scenario, GLIDE_RECORD=tmp_path / "locks.gtrace")
    list(replay(tmp_path / "locks.gtrace"))  # Raises unless every pixel that the host read is read again.


@pytest.mark.parametrize("scenario", hosts.scenarios("manners"))
def test_manners(host, scenario):
    hosts.succeed(host("manners"), scenario)
