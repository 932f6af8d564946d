"""The tick, in which scenes and animated textures count time."""

TICKS_PER_SECOND = 1193182 / 65536
"""The rate of a PC's timer, which is about 18.2."""
