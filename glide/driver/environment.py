"""The environment variables that set up the card of a live program, in C or in Python. A replay ignores them."""

import os
from collections.abc import Mapping

from glide.errors import UsageError
from hw.cards import DEFAULT_CARD, CardSpec, MipRule, find_card

_SWITCH = {"1": True, "yes": True, "on": True, "true": True, "0": False, "no": False, "off": False, "false": False}


def live_card(
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
    environment: Mapping[str, str] = os.environ,
) -> CardSpec:
    """The arguments come first, then the variables. A CardSpec is complete, so no variable changes it."""
    if isinstance(card, CardSpec):
        return _choose(card, "mip_rule", mip_rule, "", {})
    found = _choose(DEFAULT_CARD, "card", card, "GLIDE_CARD", environment)
    return _with_3dfx_variables(_choose(found, "mip_rule", mip_rule, "GLIDE_MIP_RULE", environment), environment)


def live_filter(environment: Mapping[str, str] = os.environ) -> bool:
    """Whether windows and pictures go through the card's video filter."""
    return bool(read_switch("GLIDE_FILTER", environment))


def read_switch(variable: str, environment: Mapping[str, str]) -> bool | None:
    """Returns None if the variable is unset or empty."""
    text = environment.get(variable, "")
    if text and text.lower() not in _SWITCH:
        raise UsageError(f"{variable} must be 1 or 0, not {text!r}")
    return _SWITCH.get(text.lower())


def _choose(base: CardSpec, key: str, argument: object, variable: str, environment: Mapping[str, str]) -> CardSpec:
    try:
        return find_card(**{key: (environment.get(variable) or None) if argument is None else argument}, base=base)
    except ValueError as error:
        raise UsageError(f"{variable}: {error}" if argument is None else str(error)) from None


def _with_3dfx_variables(row: CardSpec, environment: Mapping[str, str]) -> CardSpec:
    """Apply the variables that 3dfx's driver for this card read (docs/reference/libraries.md)."""
    card = row
    # The number of TMUs comes first, since the size of a memory that they share depends on it.
    for name, settings in sorted(row.driver.variables, key=lambda variable: "tmus" not in variable.settings):
        text = environment.get(name, "").strip()
        if not text or (text == "-1" and "swap_interval" in settings):  # 3dfx's drivers take -1 for no override.
            continue
        sharers = card.tmus // card.texture_memories if "texture_mib" in settings else 1
        try:
            number = float(text)
        except ValueError:
            raise UsageError(f"{name} must be a number, not {text!r}") from None
        try:
            value = int(number) * sharers if number.is_integer() else number
            card = card.with_settings(**dict.fromkeys(settings, value))
        except ValueError as error:
            raise UsageError(f"{name}={text}: {error}") from None
    return card
