"""The parameters of a Glide 3 vertex (docs/reference/glide3.md, section 4.1)."""

from glide.api.constants import VertexParameter

# The parameters that some card reads. The driver numbers them in this order, and snapshots store those numbers, so a
# new one goes at the end.
PARAMETERS = tuple(
    VertexParameter[name] for name in ("XY", "Z", "W", "Q", "A", "RGB", "PARGB", "ST0", "Q0", "ST1", "Q1", "FOG_EXT")
)

# How many 32-bit words each parameter takes in a vertex. They are floats, except for the four bytes of PARGB.
PARAMETER_WORDS = dict.fromkeys(VertexParameter, 1) | {
    VertexParameter.XY: 2,
    VertexParameter.RGB: 3,
    VertexParameter.ST0: 2,
    VertexParameter.ST1: 2,
    VertexParameter.ST2: 2,
}
