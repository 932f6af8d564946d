"""The kernels' short cuts that depend on what is drawn. The chip notes each, so that a test can show it was reached.

docs/architecture.md says when each holds.
"""

from enum import IntFlag, auto


class Shortcut(IntFlag):
    WHITE_VERTICES = auto()
    OPAQUE_VERTICES = auto()
    SHARED_COORDINATES = auto()
    CONSTANT_TEXTURE = auto()
    CONSTANT_TEXTURE_ALPHA = auto()
    GREY_TEXTURE = auto()
    NO_CHROMA_TEST = auto()
    NO_ALPHA_TEST = auto()
    NO_BLEND = auto()
    SIMPLE_BLEND = auto()
    NEW_TEXTURE_COPY = auto()
    ONE_LEVEL = auto()
    FUSED_TRILINEAR = auto()
    ONE_TMU_TRILINEAR = auto()
    HIDDEN_OPAQUE_PIXELS = auto()
    HIDDEN_BLENDED_PIXELS = auto()
    DEPTH_BY_ROWS = auto()
    SMALL_TRIANGLES = auto()
    SHORT_W = auto()
