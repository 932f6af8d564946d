"""glTF files that are put together piece by piece, and ways to look at what was read."""

import base64
import copy
import io
import json
import struct

import numpy as np
from PIL import Image

from glide.scene import load_mesh

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def prepared(path):
    return load_mesh(path).prepared(np.zeros(3), 1, flat=False).surfaces


def signed_areas(surface):
    a, b, c = surface.positions[surface.triangles].transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def as_glb(document):
    document = copy.deepcopy(document)
    data = base64.b64decode(document["buffers"][0].pop("uri").partition(",")[2])
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


class File:
    """`document` may be changed freely before the file is saved."""

    def __init__(self, folder):
        self.path = folder / "model.gltf"
        self.document = {"asset": {"version": "2.0"}}

    def add(self, table, entry):
        self.document.setdefault(table, []).append(entry)
        return len(self.document[table]) - 1

    def view(self, data):
        buffer = self.add("buffers", {"byteLength": len(data), "uri": data_uri(data)})
        return self.add("bufferViews", {"buffer": buffer, "byteLength": len(data)})

    def array(self, values, **keys):
        """An array keeps its type if glTF has it. Anything else becomes floats."""
        rows = values if isinstance(values, np.ndarray) and values.dtype.name in COMPONENTS else np.float32(values)
        rows = rows.reshape(len(rows), -1)
        kind = {1: "SCALAR", 16: "MAT4"}.get(rows.shape[1], f"VEC{rows.shape[1]}")
        entry = {"componentType": COMPONENTS[rows.dtype.name], "count": len(rows), "type": kind}
        return self.add("accessors", entry | {"bufferView": self.view(rows.tobytes())} | keys)

    def texture(self, pixels, **sampler):
        file = io.BytesIO()
        Image.fromarray(np.uint8(pixels)).save(file, "PNG")
        image = self.add("images", {"uri": data_uri(file.getvalue())})
        return {"index": self.add("textures", {"source": image, "sampler": self.add("samplers", sampler)})}

    def mesh(self, material=None, targets=(), extras=None, **attributes):
        primitive = {
            "attributes": {name: self.array(rows) for name, rows in ({"POSITION": TRIANGLE} | attributes).items()},
            "targets": [{name: self.array(rows) for name, rows in target.items()} for target in targets],
            "material": None if material is None else self.add("materials", material),
            "extras": extras,
        }
        return self.add("meshes", {"primitives": [primitive]})

    def node(self, **keys):
        return self.add("nodes", keys)

    def clip(self, node, path, times, values, interpolation="LINEAR", name=""):
        sampler = {"input": self.array(times), "output": self.array(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", {"name": name, "samplers": [sampler], "channels": [channel]})

    def save(self):
        self.path.write_text(json.dumps(self.document))
        return self.path

    def load(self):
        return load_mesh(self.save())

    def prepared(self):
        return self.load().prepared(np.zeros(3), 1, flat=False)

    def material(self, material, **attributes):
        """What is read from a material."""
        self.document["nodes"] = [{"mesh": self.mesh(material, **attributes)}]
        return self.load().surfaces[0].material
