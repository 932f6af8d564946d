"""Writes charts as glTF, with each lightmap in the occlusion slot on the second UV set."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from charts import Chart
from noise import Field


class GltfMaterial(NamedTuple):
    """A material. Pictures are named without their suffix."""

    lightmap: int = 0
    """Its side in texels, or 0 for none."""
    texture: str | None = None
    metres: float = 1
    """How far one repeat of the texture reaches."""
    normals: str | None = None
    color: tuple[float, float, float, float] = (1, 1, 1, 1)
    alpha_mode: str = "OPAQUE"
    two_sided: bool = False


def write_gltf(
    path: Path, charts: list[Chart], materials: dict[str, GltfMaterial], decal_uvs: Callable[[Chart], Field]
) -> None:
    tables: dict[str, list[Any]] = {
        name: [] for name in ("accessors", "bufferViews", "images", "textures", "materials")
    }
    data, primitives = bytearray(), []

    def added(table: str, **item: Any) -> int:
        tables[table].append(item)
        return len(tables[table]) - 1

    def accessor(arrays: list[Field]) -> int:
        rows = np.concatenate([array.reshape(-1, array.shape[-1]) for array in arrays], dtype="<f4")
        view = added("bufferViews", buffer=0, byteOffset=len(data), byteLength=rows.nbytes)
        data.extend(rows.tobytes())
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return added(
            "accessors", bufferView=view, componentType=5126, count=len(rows), type=f"VEC{rows.shape[1]}", **limits
        )

    def texture(name: str, uv_set: int = 0) -> dict[str, int]:
        return {"index": added("textures", source=added("images", uri=f"{name}.png")), "texCoord": uv_set}

    def attributes(chart: Chart, settings: GltfMaterial) -> dict[str, Field]:
        grids = {
            "POSITION": chart.points,
            "NORMAL": chart.normals,
            "COLOR_0": np.broadcast_to(np.power(chart.color, 2.2), chart.points.shape),
            "TEXCOORD_0": chart.uvs / settings.metres,
            "TEXCOORD_1": chart.lightmap_uvs(settings.lightmap or 1),
            "TEXCOORD_2": decal_uvs(chart),
        }
        return {name: grid.reshape(-1, grid.shape[-1])[chart.triangles] for name, grid in grids.items()}

    for name, settings in materials.items():
        parts = [attributes(chart, settings) for chart in charts if chart.material == name]
        base: dict[str, Any] = {"baseColorFactor": settings.color, "metallicFactor": 0}
        material = {
            "name": name,
            "pbrMetallicRoughness": base,
            "alphaMode": settings.alpha_mode,
            "doubleSided": settings.two_sided,
        }
        if settings.texture:
            base["baseColorTexture"] = texture(settings.texture)
        if settings.normals:
            material["normalTexture"] = texture(settings.normals)
        if settings.lightmap:
            material["occlusionTexture"] = texture(f"{name}_light", 1)
        columns = {key: accessor([part[key] for part in parts]) for key in parts[0]}
        primitives.append({"attributes": columns, "material": added("materials", **material)})

    path.with_suffix(".bin").write_bytes(data)
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": primitives}],
        "buffers": [{"uri": path.with_suffix(".bin").name, "byteLength": len(data)}],
    }
    path.write_text(json.dumps(document | tables))
