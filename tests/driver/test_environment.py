import pytest

from glide.driver.environment import live_card
from glide.errors import UsageError
from hw.cards import CARDS


@pytest.mark.parametrize(
    ("card", "variables", "settings"),
    [
        ("voodoo1", {"SST_TMUMEM_SIZE": "2", "SSTV2_FBI_MEMSIZE": "2", "SST_FBIMEM_SIZE": ""}, {"texture_mib": 2}),
        ("voodoo1", {"SST_RGAMMA": "1.2", "FX_GLIDE_SWAPINTERVAL": "0"}, {"gamma_red": 1.2, "swap_interval": 0}),
        ("voodoo2", {"SSTV2_NUM_TMUS": "1", "FX_GLIDE_SWAPINTERVAL": "-1"}, {"tmus": 1}),
        ("voodoo2", {"SSTV2_RGAMMA": "1", "SSTV2_GAMMA": "2"}, {"gamma_red": 2, "gamma_green": 2, "gamma_blue": 2}),
        ("voodoo3", {"FX_GLIDE_TMU_MEMSIZE": "2"}, {"texture_mib": 4}),
        ("voodoo3", {"FX_GLIDE_TMU_MEMSIZE": "2", "FX_GLIDE_NUM_TMU": "1"}, {"texture_mib": 2, "tmus": 1}),
    ],
)
def test_a_card_heeds_the_variables_of_its_own_driver(card, variables, settings):
    assert live_card(card, environment=variables).settings == settings


def test_a_whole_description_of_a_card_is_not_changed_by_variables():
    variables = {"SST_TMUMEM_SIZE": "2", "GLIDE_MIP_RULE": "dosbox"}
    assert live_card(CARDS["voodoo1"], environment=variables) == CARDS["voodoo1"]


@pytest.mark.parametrize("value", ["8", "3", "2.5", "two", "nan", "inf"])
def test_a_value_that_the_card_cannot_have_is_refused_by_the_variables_name(value):
    with pytest.raises(UsageError, match="SST_TMUMEM_SIZE"):
        live_card(environment={"SST_TMUMEM_SIZE": value})
