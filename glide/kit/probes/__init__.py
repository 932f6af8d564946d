"""Small traces that each ask a card about one rule that is doubtful, or that was our choice."""

from glide.kit.probes import extensions, geometry, lfb, mip_levels, pixels, registers, textures
from glide.kit.probes.probe import Probe
from hw.cards import CardSpec

# Those that write registers directly come last, since they are the likeliest to freeze a machine.
PROBES: list[Probe] = [
    probe()
    for module in (mip_levels, textures, pixels, geometry, lfb, extensions, registers)
    for probe in vars(module).values()
    if isinstance(probe, type) and issubclass(probe, Probe) and probe.__module__ == module.__name__
]


def probes_for(card: CardSpec) -> list[Probe]:
    return [probe for probe in PROBES if probe.needs in card.extensions]


__all__ = ["PROBES", "Probe", "probes_for"]
