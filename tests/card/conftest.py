import pytest

import glide


@pytest.fixture(params=[glide.Card, glide.Card3])
def card(request):
    """A small screen under each version of Glide, shown as it is drawn."""
    with request.param(512, 256, gamma=1, threads=1) as card:
        yield card


@pytest.fixture
def card2():
    with glide.Card(512, 256, gamma=1, threads=1) as card:
        yield card


@pytest.fixture
def card3():
    with glide.Card3(512, 256, gamma=1, threads=1) as card:
        yield card
