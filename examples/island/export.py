"""Writes a GLB file in the shape that the exporter of redguard-preservation gives its own."""

import io
import json
import struct
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import palette
from numpy.typing import NDArray
from PIL import Image

UNITS_PER_METRE = 20
KEYED = 2
NEAREST, REPEAT, MIRRORED_REPEAT = 9728, 10497, 33648


class Faces(NamedTuple):
    """Triangles of one material. `corners` are in the game's units, and have the shape (n, 3, xyz)."""

    material: int
    corners: NDArray[np.float64]
    uvs: NDArray[np.float64]
    brightness: int = 0


class Export:
    def __init__(self) -> None:
        self._tables: dict[str, list[Any]] = defaultdict(list)
        self._lights: list[dict[str, Any]] = []
        self._data = bytearray()

    def material(self, name: str, *frames: palette.Entries, delay_ms: int = 0, wrap: int = REPEAT) -> int:
        """The palette is lost here: each frame is stored as RGBA, with entry 0 transparent."""
        sampler = self._add("samplers", magFilter=NEAREST, minFilter=NEAREST, wrapS=wrap, wrapT=wrap)
        textures = [self._add("textures", sampler=sampler, source=self._image(frame)) for frame in frames]
        keys: dict[str, Any] = {}
        if not np.all(frames):
            keys |= {"alphaMode": "MASK", "doubleSided": True}
        if len(frames) > 1:
            animation = {"version": 1, "image_name": name, "delay_ms": delay_ms, "textures": textures}
            keys["extras"] = {"rgpre_texture_animation": animation}
        base = {"baseColorTexture": {"index": textures[0]}, "metallicFactor": 0}
        return self._add("materials", name=name, pbrMetallicRoughness=base, **keys)

    def solid(self, name: str, entry: palette.Entries) -> int:
        return self.material(name, np.full((8, 8), entry))

    def mesh(self, parts: list[Faces]) -> int:
        return self._add("meshes", primitives=[self._primitive(faces) for faces in parts])

    def node(self, name: str, mesh: int, position: Any = (0, 0, 0), degrees: float = 0) -> None:
        half = np.radians(degrees / 2)
        place = {"translation": _metres(position).tolist(), "rotation": [0, np.sin(half), 0, np.cos(half)]}
        self._add(
            "nodes", name=name, mesh=mesh, extras={"rgpre_render": {"version": 1, "rob_attributes": KEYED}}, **place
        )

    def light(self, position: Any, color: tuple[float, float, float], radius: float) -> None:
        extensions = {"KHR_lights_punctual": {"light": len(self._lights)}}
        self._add("nodes", translation=_metres(position).tolist(), extensions=extensions)
        self._lights.append({"type": "point", "color": color, "intensity": 1, "range": radius / UNITS_PER_METRE})

    def save(self, path: Path) -> None:
        document = self._tables | {
            "asset": {"version": "2.0", "generator": "redguard-preservation (imitated by the island example)"},
            "scenes": [{"nodes": list(range(len(self._tables["nodes"])))}],
            "buffers": [{"byteLength": len(self._data)}],
            "extensionsUsed": ["KHR_lights_punctual"],
            "extensions": {"KHR_lights_punctual": {"lights": self._lights}},
        }
        text = json.dumps(document).encode()
        chunks = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": self._data}
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks.items())
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)

    def _add(self, table: str, **item: Any) -> int:
        self._tables[table].append(item)
        return len(self._tables[table]) - 1

    def _view(self, data: bytes) -> int:
        view = self._add("bufferViews", buffer=0, byteOffset=len(self._data), byteLength=len(data))
        self._data += data + bytes(-len(data) % 4)
        return view

    def _image(self, entries: palette.Entries) -> int:
        file = io.BytesIO()
        Image.fromarray(np.dstack([palette.colors()[entries], np.uint8(255) * (entries > 0)])).save(file, "PNG")
        return self._add("images", bufferView=self._view(file.getvalue()), mimeType="image/png")

    def _accessor(self, values: NDArray[np.float64]) -> int:
        rows = values.reshape(-1, values.shape[-1]).astype("<f4")
        keys = {
            "count": len(rows),
            "type": f"VEC{rows.shape[1]}",
            "min": rows.min(0).tolist(),
            "max": rows.max(0).tolist(),
        }
        return self._add("accessors", bufferView=self._view(rows.tobytes()), componentType=5126, **keys)

    def _primitive(self, faces: Faces) -> dict[str, Any]:
        attributes = {"POSITION": self._accessor(_metres(faces.corners)), "TEXCOORD_0": self._accessor(faces.uvs)}
        lighting = {"version": 5, "vertices": [[faces.brightness, 0]] * 3 * len(faces.corners)}
        extras = {"rgpre_lighting": lighting} if faces.brightness else {}
        return {"attributes": attributes, "material": faces.material, "extras": extras}


def _metres(units: Any) -> NDArray[np.float64]:
    return np.asarray(units, np.float64) / UNITS_PER_METRE
