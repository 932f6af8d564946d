from collections.abc import Sequence

from glide.scene.arrays import Array, Floats, Indices

class VertexBuilder:
    def __init__(
        self,
        color: Array,
        shades: tuple[int, int, int] | None,
        opacity: int,
        oow: tuple[float, float],
        mappings: Sequence[tuple[tuple[int, int, int], Array, Array, bool]],
    ) -> None: ...
    def apply(self, vertices: Floats, triangles: Indices) -> tuple[Floats, Indices]: ...
