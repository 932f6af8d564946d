"""The whole chip in plain NumPy: the statement of the rules, the check on the kernels, and the source of pixel history.

It is written to be read beside docs/reference/chip.md, whose section numbers the docstrings give. Start at `bus`, which
decodes accesses, and `pipeline`, which lists the stages.
"""

from hw.model.bus import Model
from hw.model.pixels import Observer, Pixels

__all__ = ["Model", "Observer", "Pixels"]
