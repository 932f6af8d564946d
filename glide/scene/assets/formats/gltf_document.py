"""A glTF file as pygltflib parses it, and the arrays and images in its buffers.

pygltflib checks nothing and is handed no path. Every index and length is checked here, and every file that the
document names goes through `AssetFile`.
"""

import base64
import warnings
from typing import Any
from urllib.parse import unquote

import numpy as np
from pygltflib import GLTF2

from glide.scene.arrays import Array
from glide.scene.assets.files import AssetFile
from glide.scene.assets.mesh import MAX_TRIANGLES
from glide.scene.assets.pictures import Picture

MAX_JSON_OBJECTS = 200_000
MAX_BUFFER_BYTES = 384 << 20

_COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Document:
    """Raises ValueError or LookupError with the place and the cause, for the caller to add the file's name."""

    def __init__(self, file: AssetFile) -> None:
        self.file = file
        self.gltf = _parse(file.read())
        self._buffers: dict[str, memoryview] = {}
        self._bytes_read = 0

    def item(self, table: str, index: Any) -> Any:
        items = getattr(self.gltf, table) or []
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise LookupError(f"there is no {table}[{index}]")
        return items[index]

    def count(self, accessor: int) -> int:
        count = self.item("accessors", accessor).count
        if not isinstance(count, int) or not 0 <= count <= 3 * MAX_TRIANGLES:
            raise ValueError(f"accessors[{accessor}].count must be from 0 to {3 * MAX_TRIANGLES:,}, not {count}")
        return count

    def array(self, index: int, *types: str) -> Array:
        """An accessor's values, a row for each. Normalized integers become fractions."""
        accessor, count = self.item("accessors", index), self.count(index)
        if accessor.type not in types or accessor.componentType not in _COMPONENTS:
            raise ValueError(f"accessors[{index}] must hold {' or '.join(types)} of a known component type")
        component, width = accessor.componentType, _WIDTHS[accessor.type]
        if accessor.bufferView is None:
            values = np.zeros((count, width), _COMPONENTS[component])
        else:
            values = self._rows(accessor, component, count, width)
        if sparse := accessor.sparse:
            values = values.copy()
            rows = self._rows(sparse.indices, sparse.indices.componentType, sparse.count, 1)
            values[rows[:, 0]] = self._rows(sparse.values, component, sparse.count, width)
        if accessor.normalized and values.dtype.kind in "iu":
            return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
        return values

    def picture(self, index: int) -> Picture | None:
        """Find an image's file at once. It is read only if the image is drawn."""
        image, name = self.item("images", index), f"{self.file}: images[{index}]"
        if image.uri and not image.uri.startswith("data:"):
            try:
                return Picture.of(self.file.resolve(unquote(image.uri)))
            except LookupError as error:
                self.file.report_missing(f"images[{index}].uri", error)
                return None
        data = self._bytes_at(image.uri, name) if image.uri else self._view(image.bufferView)
        return Picture((str(self.file), image.uri or image.bufferView), name, lambda: bytes(data))

    def _rows(self, user: Any, component: int, count: int, width: int) -> Array:
        dtype, data = np.dtype(_COMPONENTS[component]), self._view(user.bufferView)
        offset, size = user.byteOffset or 0, width * dtype.itemsize
        stride = self.item("bufferViews", user.bufferView).byteStride or size
        if offset < 0 or stride < size or offset + stride * (count - 1) + size > len(data):
            raise ValueError(f"an accessor reaches outside bufferViews[{user.bufferView}]")
        return np.ndarray((count, width), dtype, data, offset, (stride, dtype.itemsize))

    def _view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        start, data = view.byteOffset or 0, self._buffer(view.buffer)
        if not 0 <= start <= start + view.byteLength <= len(data):
            raise ValueError(f"bufferViews[{index}] reaches outside its buffer: the file may be cut short")
        return data[start : start + view.byteLength]

    def _buffer(self, index: int) -> memoryview:
        uri = self.item("buffers", index).uri
        return self._bytes_at(uri, f"buffers[{index}]") if uri else memoryview(self.gltf.binary_blob() or b"")

    def _bytes_at(self, uri: str, place: str) -> memoryview:
        if uri not in self._buffers:
            inline = uri.startswith("data:")
            data = base64.b64decode(uri.partition(",")[2]) if inline else self._resolve(uri, place).read()
            self._bytes_read += len(data)
            if self._bytes_read > MAX_BUFFER_BYTES:
                raise ValueError(f"the buffers come to more than the limit of {MAX_BUFFER_BYTES >> 20} MiB")
            self._buffers[uri] = memoryview(data)
        return self._buffers[uri]

    def _resolve(self, uri: str, place: str) -> AssetFile:
        try:
            return self.file.resolve(unquote(uri))
        except LookupError as error:
            raise LookupError(f"{place}.uri: {error}") from error


def _parse(data: bytes) -> Any:
    binary = data.startswith(b"glTF")
    version, size, json_size = np.frombuffer(data.ljust(16)[4:16], "<u4").tolist()
    if binary and version != 2:
        raise ValueError("only glTF 2 is read")
    if binary and size > len(data):
        raise ValueError(f"the file is cut short: it has {len(data):,} of its {size:,} bytes")
    if data.count(b"{", 0, 20 + json_size if binary else None) > MAX_JSON_OBJECTS:
        raise ValueError(f"the document has more than the limit of {MAX_JSON_OBJECTS:,} objects")
    with warnings.catch_warnings(action="ignore"):
        gltf = GLTF2.load_from_bytes(data) if binary else GLTF2.gltf_from_json(data.decode("utf-8-sig"))
    if not str(gltf.asset.version).startswith("2"):
        raise ValueError("only glTF 2 is read")
    return gltf
