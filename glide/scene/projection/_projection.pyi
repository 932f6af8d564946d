from typing import Any

from glide.scene.arrays import Doubles, Floats, Indices

class Projector:
    def __init__(self, near: float, far: float, width: float, height: float, blank: Floats) -> None: ...
    def run(
        self,
        positions: Floats,
        triangles: Indices,
        matrix: Doubles,
        handedness: float,
        attributes: dict[Any, Floats],
    ) -> tuple[Floats, Indices, Indices]: ...

def clip_triangles(triangles: Floats, planes: Doubles) -> Floats: ...
def drawing_cost(vertices: Floats, triangles: Indices) -> float: ...
def clip_by_cube_face(triangles: Floats, column: int, planes: Doubles, keep_unclipped: bool) -> Floats: ...
