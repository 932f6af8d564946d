import numpy as np
from numpy.typing import NDArray

from glide.scene.arrays import Bytes

Words = NDArray[np.uint16]

def combine(surfaces: Words, highlights: Words, reflections: Words, five_bits: Bytes, six_bits: Bytes) -> Words: ...
