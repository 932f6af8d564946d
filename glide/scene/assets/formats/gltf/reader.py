"""Reading a glTF file's default scene as a mesh, with its lights, cameras and clips."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TypeVar

import numpy as np

from glide.errors import AssetError
from glide.scene.assets.attachments import ModelCamera, PunctualLight
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats.gltf import rgpre, schema
from glide.scene.assets.formats.gltf.clips import read_clips
from glide.scene.assets.formats.gltf.document import Document, item
from glide.scene.assets.formats.gltf.materials import read_material
from glide.scene.assets.formats.gltf.nodes import IDENTITY, Tree, instance_count
from glide.scene.assets.formats.gltf.placing import Placer
from glide.scene.assets.formats.gltf.primitives import Primitive, has_faces, read_primitive, triangle_count
from glide.scene.assets.mesh import MAX_COORDINATE, MAX_TRIANGLES, Mesh, Surface, check_triangle_count
from glide.scene.assets.undrawn import report_undrawn

MAX_PRIMITIVES = 50_000

_READ = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "MOZ_lightmap",
    "MSFT_texture_dds",
}
_WITH_FALLBACK = {"EXT_texture_astc", "EXT_texture_avif", "KHR_texture_basisu"}
_INVISIBLE = {
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "FB_geometry_metadata",
    "GODOT_single_root",
    "KHR_materials_variants",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
}

_Attached = TypeVar("_Attached", PunctualLight, ModelCamera)


def read_gltf(file: AssetFile) -> Mesh:
    try:
        with np.errstate(all="ignore"):  # Numbers that are out of range are refused later, by name.
            document = Document(file)
            mesh = _read(document)
    except (ValueError, LookupError) as error:
        raise AssetError(f"{file}: {error}") from error
    unknown = [name for name in document.extensions if name not in _READ | _WITH_FALLBACK | _INVISIBLE]
    report_undrawn(str(file), document.undrawn + unknown)
    return mesh


def _read(document: Document) -> Mesh:
    for name in document.root.extensions_required:
        # A model is still recognisable without a way of shading.
        if name not in _READ | _INVISIBLE and not name.startswith(("KHR_materials_", "KHR_lights_")):
            raise ValueError(f"the model needs {name[:80]!r}, which is not supported. Export it without that")
    tree = Tree(document)
    clips = read_clips(document, tree)
    surfaces = _surfaces(document, tree)
    lights, cameras = tuple(_lights(document, tree)), tuple(_cameras(document, tree))
    return Mesh(
        surfaces,
        animated=bool(clips),
        name=str(document.file),
        lights=lights,
        cameras=cameras,
        extras=document.extras,
        generator=document.root.asset.generator,
        clips=clips,
        rig=tree.rig() if clips else None,
    )


def _surfaces(document: Document, tree: Tree) -> list[Surface]:
    material = cache(lambda index, has_colors: read_material(document, index, has_colors))

    @cache
    def primitive(mesh: int, number: int) -> Primitive:
        source = document.root.meshes[mesh].primitives[number]
        return read_primitive(document, source, material(source.material, "COLOR_0" in source.attributes))

    placer, placements = Placer(document, tree), _placements(document, tree)
    surfaces = [placer.surface(node, primitive(mesh, number)) for node, mesh, number in placements]
    if not document.root.asset.generator.startswith(rgpre.GENERATOR):
        return surfaces
    rules = rgpre.GameRules(document)
    return [part for whole, place in zip(surfaces, placements, strict=True) for part in rules.surfaces(whole, *place)]


def _placements(document: Document, tree: Tree) -> list[tuple[int, int, int]]:
    """The node, the mesh and the number of each primitive that has faces. They are counted before any is read."""
    found, seen, triangles, vertices = [], 0, 0, 0
    for index in tree.shown:
        node = document.root.nodes[index]
        if node.mesh is None:
            continue
        instances = instance_count(document, node)
        for number, primitive in enumerate(document.root.meshes[node.mesh].primitives):
            seen += 1
            if has_faces(document, primitive) and instances:
                triangles += instances * max(triangle_count(document, primitive), 1)
                vertices += instances * document.accessor(primitive.attributes["POSITION"]).count
                found.append((index, node.mesh, number))
            check_triangle_count(triangles, str(document.file))
            if seen > MAX_PRIMITIVES or vertices > 3 * MAX_TRIANGLES:
                raise ValueError(f"a model may have {MAX_PRIMITIVES:,} primitives and {3 * MAX_TRIANGLES:,} vertices")
    return found


def _lights(document: Document, tree: Tree) -> Iterator[PunctualLight]:
    for index in tree.shown:
        node = document.root.nodes[index]
        if node.extensions.light:
            source = item(document.root.extensions.lights.lights, "lights", node.extensions.light.light)
            if min(source.intensity, *source.color) < 0:
                document.undrawn.append("negative lights")
                continue
            light = PunctualLight(
                name=node.name or source.name,
                kind=source.type,
                color=source.color,
                intensity=source.intensity,
                range=_distance(source.range),
                cone=(math.degrees(source.spot.inner_cone_angle), math.degrees(source.spot.outer_cone_angle)),
            )
            yield _attached(light, tree, index)


def _cameras(document: Document, tree: Tree) -> Iterator[ModelCamera]:
    for index in tree.shown:
        node = document.root.nodes[index]
        if node.camera is not None:
            source = item(document.root.cameras, "cameras", node.camera)
            projection: schema.Projection = source.perspective or source.orthographic
            camera = ModelCamera(
                name=node.name or source.name,
                vertical_angle=math.degrees(projection.yfov) if projection.yfov else None,
                aspect=projection.aspect_ratio or None,
                near=projection.znear,
                far=_distance(projection.zfar),
            )
            yield _attached(camera, tree, index)


def _distance(limit: float | None) -> float | None:
    """Exporters write zero or a huge number for no limit."""
    return limit if limit and limit < MAX_COORDINATE else None


def _attached(attachment: _Attached, tree: Tree, node: int) -> _Attached:
    matrix = tree.matrix(node)
    if not (np.abs(matrix) <= MAX_COORDINATE).all():
        raise ValueError(f"nodes[{node}] lies beyond {MAX_COORDINATE:g}")
    return replace(attachment.placed(matrix), joint=tree.add_joints([node], IDENTITY) if tree.moves(node) else None)
