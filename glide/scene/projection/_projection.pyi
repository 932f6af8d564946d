from glide.scene.arrays import Doubles, Floats, Indices

class Projector:
    def __init__(self, near: float, far: float, width: float, height: float, blank: Floats) -> None: ...
    def run(
        self,
        positions: Floats,
        triangles: Indices,
        matrix: Doubles,
        handedness: float,
        attributes: list[tuple[Floats, int, bool]],
    ) -> tuple[Floats, Indices, Indices]: ...

def clip_triangles(triangles: Floats, planes: Doubles) -> Floats: ...
def drawing_cost(vertices: Floats, triangles: Indices) -> float: ...
