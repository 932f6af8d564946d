"""In each function, `words` is an `ACCESS` array viewed as words. Unit 0 is the FBI, and unit n + 1 is TMU n."""

import numpy as np
from numpy.typing import NDArray

def last_writes(words: NDArray[np.uint32], tags: NDArray[np.int64]) -> None:
    """Set `tags[offset // 4, unit]` to the tag of the last write to each register that holds state."""

def survey(
    words: NDArray[np.uint32], columns: NDArray[np.uint32], held: NDArray[np.uint32], seen: set[bytes]
) -> tuple[int, int, int, int]:
    """Returns the numbers of triangles, fills, frame-buffer writes and words of texels.

    It also follows some registers in `held[unit, columns[offset // 4]]`, and adds the bytes of `held` to `seen` at
    each triangle. A column past the end marks a register that is not followed.
    """

def triangles_near(words: NDArray[np.uint32], points: NDArray[np.float64], shift: int) -> list[int]:
    """The positions of the triangle commands that may cover a pixel whose centre is one of `points`.

    A vertex that has not been written among these accesses may lie anywhere. `shift` is the card's vertex shift.
    """
