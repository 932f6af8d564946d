"""A glTF document, and the arrays and images in its buffers."""

import base64
import binascii
from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from glide.scene.arrays import Array
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats.gltf import compression, schema
from glide.scene.assets.formats.gltf.container import Container
from glide.scene.assets.mesh import MAX_COORDINATE
from glide.scene.assets.pictures import Picture
from glide.scene.assets.texture_animation import TextureAnimation

MAX_BUFFER_BYTES = 384 << 20
MAX_NUMBERS = 1 << 28

_COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

_Item = TypeVar("_Item")


def item(items: Sequence[_Item], table: str, index: int) -> _Item:
    if index >= len(items):
        raise LookupError(f"there is no {table}[{index}]")
    return items[index]


class Document:
    """Raises ValueError or LookupError with the place and the cause, for the caller to add the file's name."""

    def __init__(self, file: AssetFile) -> None:
        self.file = file
        container = Container(file.read())
        self.root, self.extras, self.extensions = container.root, container.extras, container.extensions
        self.undrawn: list[str] = []
        """What has been found so far that would change the picture, but is not drawn."""
        self._binary = container.binary
        self._buffers: dict[object, memoryview] = {}
        self._pictures: dict[int, Picture | None] = {}
        self._animations: dict[Picture, TextureAnimation | None] = {}
        self._decoded: dict[int, Array] = {}
        self._bytes_read = 0
        self._numbers_read = 0

    def accessor(self, index: int) -> schema.Accessor:
        return item(self.root.accessors, "accessors", index)

    def array(self, index: int, *types: str) -> Array:
        """An accessor's values, a row for each. Normalized integers become fractions."""
        accessor = self.accessor(index)
        if accessor.type not in types:
            raise ValueError(f"accessors[{index}] must hold {' or '.join(types)}, not {accessor.type[:20]!r}")
        shape, dtype = (accessor.count, _WIDTHS[accessor.type]), np.dtype(_COMPONENTS[accessor.component_type])
        self.count_numbers(shape[0] * shape[1])
        if index in self._decoded:
            values = self._decoded[index]
            if values.shape[1] != shape[1]:
                raise ValueError(f"accessors[{index}] holds {accessor.type}, but its Draco data does not")
        elif accessor.buffer_view is None:
            values = np.zeros(shape, dtype)
        else:
            values = self._rows(index, accessor.buffer_view, accessor.byte_offset, shape, dtype)
        if accessor.sparse:
            values = self._with_sparse_rows(index, accessor.sparse, values)
        if accessor.normalized and values.dtype.kind in "iu":
            return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
        return values

    def finite_array(self, index: int, *types: str) -> Array:
        values = self.array(index, *types).astype(np.float32)
        if not (np.abs(values) <= MAX_COORDINATE).all():
            raise ValueError(f"accessors[{index}] has values that are not numbers, or are beyond {MAX_COORDINATE:g}")
        return values

    def count_numbers(self, count: int) -> None:
        """Objects can share an accessor, so a small file can ask for any number of copies."""
        self._numbers_read += count
        if self._numbers_read > MAX_NUMBERS:
            raise ValueError(f"the accessors, as often as they are used, pass the limit of {MAX_NUMBERS:,} numbers")

    def decompress(self, primitive: schema.Primitive) -> Array | None:
        """Decode a Draco primitive, so that its accessors can be read. Returns its triangles, or None for any other."""
        draco = primitive.extensions.draco
        if draco is None or self.accessor(primitive.attributes["POSITION"]).buffer_view is not None:
            return None
        place, count = f"bufferViews[{draco.buffer_view}]", self.accessor(primitive.attributes["POSITION"]).count
        triangles, arrays = compression.decode_draco(self._view(draco.buffer_view), draco.attributes, place)
        declared = count if primitive.indices is None else self.accessor(primitive.indices).count
        self.count_numbers(triangles.size + sum(array.size for array in arrays.values()))
        if len(triangles) > declared:
            raise ValueError(f"{place} has more triangles than its accessors say")
        self._decoded |= {index: arrays[name] for name, index in primitive.attributes.items() if name in arrays}
        return triangles

    def picture(self, index: int) -> Picture | None:
        """Find an image's file at once. It is read only if the image is drawn."""
        if index not in self._pictures:
            self._pictures[index] = self._picture(item(self.root.images, "images", index), f"images[{index}]")
        return self._pictures[index]

    def animation(self, picture: Picture) -> TextureAnimation | None:
        if picture not in self._animations:
            self._animations[picture] = TextureAnimation.of(picture)
        return self._animations[picture]

    def _picture(self, image: schema.Image, place: str) -> Picture | None:
        if image.uri.startswith("data:"):
            data = self._bytes_at(image.uri, place)
        elif image.uri:
            try:
                return Picture.of(self._resolve(image.uri)).as_stored()
            except LookupError as error:
                self.file.report_missing(f"{place}.uri", error)
                return None
        elif image.buffer_view is not None:
            data = self._view(image.buffer_view)
        else:
            raise ValueError(f"{place} has neither a uri nor a bufferView")
        key = str(self.file), image.uri or image.buffer_view
        return Picture(key, f"{self.file}: {place}", lambda: bytes(data), upright=False)

    def _with_sparse_rows(self, index: int, sparse: schema.Sparse, values: Array) -> Array:
        self.count_numbers(sparse.count * values.shape[1])
        where, what = sparse.indices, sparse.values
        dtype = np.dtype(_COMPONENTS[where.component_type])
        rows = self._rows(index, where.buffer_view, where.byte_offset, (sparse.count, 1), dtype)[:, 0]
        if (rows >= len(values)).any():
            raise ValueError(f"accessors[{index}].sparse names row {rows.max()}, but there are {len(values)}")
        changed, shape = values.copy(), (sparse.count, values.shape[1])
        changed[rows] = self._rows(index, what.buffer_view, what.byte_offset, shape, values.dtype)
        return changed

    def _rows(self, accessor: int, view: int, offset: int, shape: tuple[int, int], dtype: np.dtype) -> Array:
        data, size = self._view(view), shape[1] * dtype.itemsize
        stride = self.root.buffer_views[view].byte_stride or size
        if not shape[0]:
            return np.empty(shape, dtype)
        if stride < size or offset + stride * (shape[0] - 1) + size > len(data):
            raise ValueError(f"accessors[{accessor}] reaches outside bufferViews[{view}]")
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))

    def _view(self, index: int) -> memoryview:
        view, place = item(self.root.buffer_views, "bufferViews", index), f"bufferViews[{index}]"
        packed = view.extensions.meshopt or view.extensions.earlier_meshopt
        is_required = any(name.endswith("_meshopt_compression") for name in self.root.extensions_required)
        if packed is None or (item(self.root.buffers, "buffers", view.buffer).uri and not is_required):
            return self._slice(view, place)
        if index not in self._buffers:
            self._count_bytes(packed.count * packed.byte_stride)
            self._buffers[index] = compression.decode_meshopt(self._slice(packed, place), packed, place)
        return self._buffers[index]

    def _slice(self, view: schema.BufferView | schema.Meshopt, place: str) -> memoryview:
        uri = item(self.root.buffers, "buffers", view.buffer).uri
        data = self._bytes_at(uri, f"buffers[{view.buffer}]") if uri else self._binary
        if data is None:
            raise ValueError(f"buffers[{view.buffer}] has no uri, and the file has no binary chunk")
        if view.byte_offset + view.byte_length > len(data):
            raise ValueError(f"{place} reaches outside its buffer: the file may be cut short")
        return data[view.byte_offset : view.byte_offset + view.byte_length]

    def _bytes_at(self, uri: str, place: str) -> memoryview:
        if uri not in self._buffers:
            try:
                data = _inline_data(uri) if uri.startswith("data:") else self._resolve(uri).read()
            except (LookupError, binascii.Error) as error:
                raise LookupError(f"{place}.uri: {error}") from error
            self._count_bytes(len(data))
            self._buffers[uri] = memoryview(data)
        return self._buffers[uri]

    def _count_bytes(self, count: int) -> None:
        self._bytes_read += count
        if self._bytes_read > MAX_BUFFER_BYTES:
            raise ValueError(f"the buffers come to more than the limit of {MAX_BUFFER_BYTES >> 20} MiB")

    def _resolve(self, uri: str) -> AssetFile:
        """Some exporters do not escape a name, so one with a percent sign is also tried as it stands."""
        return self.file.resolve_first([unquote(uri), uri])


def _inline_data(uri: str) -> bytes:
    kind, _, text = uri.partition(",")
    data = unquote_to_bytes(text)
    return base64.b64decode(data + b"==") if kind.endswith(";base64") else data
