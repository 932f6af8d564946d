"""Questions about the card, whose description comes from hw/cards.py."""

from .c import bint, native, pointer, u32
from .state import Glide


@native
def has_feature(glide: pointer[Glide], feature: u32) -> bint:
    return glide.card.features & feature != 0


@native
def has_rule(glide: pointer[Glide], rule: u32) -> bint:
    return glide.card.driver.rules & rule != 0


@native
def has_glide3_rule(glide: pointer[Glide], rule: u32) -> bint:
    return glide.api == 3 and has_rule(glide, rule)


@native
def has_extension(glide: pointer[Glide], extension: u32) -> bint:
    """Only Glide 3 has extensions."""
    return glide.api == 3 and glide.card.extensions & extension != 0
