"""The valley's moving models, written as glTF: a windmill's sails, and gulls that circle and flap."""

import base64
import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

SECONDS = 12


class Gltf:
    def __init__(self, clip: str) -> None:
        self.tables: dict[str, list[Any]] = {"animations": [{"name": clip, "samplers": [], "channels": []}]}

    def __str__(self) -> str:
        children = {child for node in self.tables["nodes"] for child in node.get("children", [])}
        roots = sorted(set(range(len(self.tables["nodes"]))) - children)
        return json.dumps({"asset": {"version": "2.0"}, "scenes": [{"nodes": roots}], **self.tables})

    def add(self, table: str, **entry: Any) -> int:
        self.tables.setdefault(table, []).append(entry)
        return len(self.tables[table]) - 1

    def accessor(self, values: ArrayLike) -> int:
        rows = np.asarray(values, "<f4")
        rows = rows.reshape(len(rows), -1)
        uri = "data:application/octet-stream;base64," + base64.b64encode(rows.tobytes()).decode()
        view = self.add(
            "bufferViews", buffer=self.add("buffers", uri=uri, byteLength=rows.nbytes), byteLength=rows.nbytes
        )
        kind = f"VEC{rows.shape[1]}" if rows.shape[1] > 1 else "SCALAR"
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self.add("accessors", bufferView=view, componentType=5126, count=len(rows), type=kind, **limits)

    def primitive(self, corners: ArrayLike, color: tuple[float, float, float], **more: Any) -> dict[str, Any]:
        """Two-sided triangles of one linear colour."""
        pbr = {"baseColorFactor": [*color, 1], "metallicFactor": 0}
        material = self.add("materials", pbrMetallicRoughness=pbr, doubleSided=True)
        return {"attributes": {"POSITION": self.accessor(corners)}, "material": material, **more}

    def animate(self, node: int, path: str, keys: ArrayLike) -> None:
        """The keys are spread evenly over the clip."""
        (clip,) = self.tables["animations"]
        times = np.linspace(0, SECONDS, len(np.asarray(keys)))
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}})
        clip["samplers"].append({"input": self.accessor(times), "output": self.accessor(keys)})


def turn(axis: tuple[int, int, int], start: float = 0) -> np.ndarray:
    """The quaternions of one whole turn, in quarters."""
    halves = (start + np.linspace(0, 2 * np.pi, 5))[:, None] / 2
    return np.hstack([np.sin(halves) * axis, np.cos(halves)])


def sails() -> Gltf:
    model, parts = Gltf("turn"), []
    for color, start, low, high in (((0.05, 0.025, 0.015), 0, -0.3, 0.3), ((1, 0.95, 0.83), 2.8, 0.3, 3)):
        blade = np.array([start + 1j * low, 14 + 1j * low, 14 + 1j * high, start + 1j * high])[[0, 1, 2, 0, 2, 3]]
        points = np.outer(1j ** np.arange(4), blade).ravel()
        parts.append(model.primitive(np.stack([points.real, points.imag, 0 * points.real], axis=1), color))
    hub = model.add("nodes", mesh=model.add("meshes", primitives=parts), translation=[0, 16, 5.4])
    model.animate(hub, "rotation", turn((0, 0, 1), start=0.44))
    return model


def gulls() -> Gltf:
    model = Gltf("circle")
    wing = np.array([(0, 0, -0.5), (0, 0, 0.4), (0.8, 0.3, -0.3), (0.8, 0.3, -0.3), (0, 0, 0.4), (1.8, 0.1, 0.3)])
    points = np.concatenate([wing, wing * (-1, 1, 1)])
    raised = {"POSITION": model.accessor(np.outer(points[:, 0] ** 2, (0, 0.3, 0)))}
    mesh = model.add("meshes", primitives=[model.primitive(points, (1, 1, 1), targets=[raised])], weights=[0])
    for n, (radius, height) in enumerate([(13, 0), (16, 2.5), (10, 4), (18, -1.5), (14, 6)]):
        bird = model.add("nodes", mesh=mesh, translation=[radius, height, 0], rotation=[0, 0, 0.15, 0.9887])
        model.animate(model.add("nodes", children=[bird]), "rotation", turn((0, 1, 0), start=1.1 * n))
        model.animate(bird, "weights", np.sin(np.linspace(0, 2 * np.pi * (14 + n), 145) + 2 * n))
    return model
