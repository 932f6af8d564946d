"""Draco and meshopt data. Each decoder is imported only when a file needs it."""

from collections.abc import Mapping

import numpy as np

from glide.scene.arrays import Array
from glide.scene.assets.formats.gltf.schema import Meshopt


def decode_draco(data: memoryview, attributes: Mapping[str, int], place: str) -> tuple[Array, dict[str, Array]]:
    """The triangles, and the rows of each attribute."""
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(data))
    except (DracoPy.FileTypeException, ValueError, TypeError, RuntimeError, MemoryError) as error:
        raise ValueError(f"{place}: the Draco data is damaged") from error
    if not isinstance(mesh, DracoPy.DracoMesh):
        raise ValueError(f"{place}: the Draco data has no triangles")
    arrays = {}
    for name, number in attributes.items():
        attribute = mesh.get_attribute_by_unique_id(number)
        if attribute is None or attribute["data"] is None:
            raise ValueError(f"{place}: the Draco data has no attribute {number}, for {name[:40]!r}")
        arrays[name] = np.reshape(attribute["data"], (-1, attribute["num_components"]))
    return np.reshape(mesh.faces, (-1, 3)), arrays


def decode_meshopt(data: memoryview, view: Meshopt, place: str) -> memoryview:
    try:
        import meshopt
    except ImportError as error:
        raise ValueError(f"{place} is packed with meshopt, which needs: pip install 'softglide[meshopt]'") from error

    # The decoder takes these rules of the specification for granted.
    if view.mode == "ATTRIBUTES":
        strides = {"OCTAHEDRAL": (4, 8), "COLOR": (4, 8), "QUATERNION": (8,)}.get(view.filter, range(4, 257, 4))
    else:
        strides = (2, 4)
    if view.byte_stride not in strides or (view.mode == "TRIANGLES" and view.count % 3):
        raise ValueError(f"{place}: the count or the byteStride does not suit meshopt's mode and filter")
    try:
        rows = meshopt.decode_gltf_buffer(bytes(data), view.count, view.byte_stride, view.mode, view.filter)
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"{place}: the meshopt data is damaged") from error
    return memoryview(rows.tobytes())
