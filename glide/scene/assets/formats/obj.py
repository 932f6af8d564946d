"""Wavefront OBJ with its MTL files, parsed by tinyobjloader.

The parser is handed text and never a path, so that it opens no file that `AssetFile` has not admitted.
Its `numpy_*` accessors are not used, since under NumPy 2 they repeat their first element.
"""

import re
from collections.abc import Callable, Iterable
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import tinyobjloader
from PIL import Image

from glide.errors import AssetError
from glide.scene.arrays import Array
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats.polygons import triangulate
from glide.scene.assets.mesh import Map, Material, Mesh, Surface, check_triangle_count, distinct_corners
from glide.scene.assets.pictures import Picture

MAX_POLYGON_CORNERS = 2048
MAX_MATERIALS = 10_000

_FACE = re.compile(r"\n[ \t]*f[ \t](.*)")
_LIBRARY = re.compile(r"\n[ \t]*mtllib[ \t]++(.*\S)")
_USE = re.compile(r"\n[ \t]*usemtl[ \t]++(.*\S)")
_DEFINITION = re.compile(r"\n[ \t]*newmtl[ \t]++(.*\S)")
_COMMENT = re.compile(r"#(?:(?<=\n#)|(?<=[ \t]#)[ \t]).*")  # But "Material #25" is a name.
_WITH_DECIMAL_COMMAS = re.compile(r"\n[ \t]*+(?:v[tn]?|Kd|d|Tr)[ \t][^.,\n]*+,[^.\n]*+(?!\.)")
_KEYWORDS = {keyword.lower(): keyword for keyword in ("Kd", "Tr", "d", "map_Kd", "map_d")}
_KEYWORD = re.compile(rf"(?i)\n[ \t]*+({'|'.join(_KEYWORDS)})(?=[ \t])", re.ASCII)


def read_obj(file: AssetFile) -> Mesh:
    text = _read_text(file)
    _check_size(text, str(file))

    # The parser would end a name at its first space, so it is given numbers instead.
    numbers: dict[str, int] = {}
    text = _USE.sub(lambda use: f"\nusemtl {numbers.setdefault(use[1], len(numbers))}", text)
    if len(numbers) > MAX_MATERIALS:
        raise AssetError(f"{file}: the model uses more than the limit of {MAX_MATERIALS:,} materials")
    materials = {name: Material(name) for name in numbers}
    for library in _libraries(file, text) if numbers else ():
        materials.update(_read_materials(library, set(numbers)))

    reader = _parse(file, text, "".join(f"newmtl {number}\n" for number in numbers.values()))
    del text
    try:
        with np.errstate(all="ignore"):  # Numbers that are out of range are refused later, by name.
            return Mesh(_surfaces(reader, list(materials.values())), name=str(file))
    except IndexError as error:
        raise AssetError(f"{file}: a face names a vertex, normal or texture coordinate that does not exist") from error


def _read_text(file: AssetFile) -> str:
    """Read the text, put an empty line before it, and rewrite what the parser would silently misread."""
    text = file.read().decode("utf-8-sig", errors="replace")
    if "\0" in text[:64]:
        raise AssetError(f"{file}: not text in UTF-8. Save it in that encoding")
    text = _COMMENT.sub("", "\n" + text.replace("\r\n", "\n").replace("\r", "\n")).replace("\\\n", " ")
    return _WITH_DECIMAL_COMMAS.sub(lambda line: line[0].replace(",", "."), text) if "," in text else text


def _check_size(text: str, name: str) -> None:
    """Check the limits before parsing, which takes many times the memory of the text."""
    triangles = 0
    for face in _FACE.finditer(text):
        corners = len(face[1].split(maxsplit=MAX_POLYGON_CORNERS))
        if corners > MAX_POLYGON_CORNERS:
            raise AssetError(f"{name}: a face has more than the limit of {MAX_POLYGON_CORNERS:,} corners")
        triangles += max(corners - 2, 1)
        check_triangle_count(triangles, name)


def _parse(file: AssetFile, geometry: str, materials: str) -> Any:
    reader, config = tinyobjloader.ObjReader(), tinyobjloader.ObjReaderConfig()
    config.triangulate = False
    # The library line takes the place of the empty first one, so line numbers are one too high.
    if not reader.ParseFromString("mtllib given" + geometry, materials, config):
        cause = re.sub(r"(?i)line (\d+)", lambda line: f"line {int(line[1]) - 1}", reader.Error().strip())
        raise AssetError(f"{file}: {cause}")
    return reader


def _surfaces(reader: Any, materials: list[Material]) -> list[Surface]:
    attributes, shapes = reader.GetAttrib(), reader.GetShapes()

    def gathered(values_of: Callable[[Any], list[int]]) -> Array:
        return np.concatenate([np.empty(0, np.int32), *(np.array(values_of(s.mesh), np.int32) for s in shapes)])

    sizes = gathered(lambda mesh: mesh.num_face_vertices)
    positions = np.reshape(attributes.vertices, (-1, 3))
    colors = np.reshape(attributes.colors, (-1, 3))
    colors = colors / 255 if colors.max(initial=0) > 2 else colors  # Scanners write bytes.
    normals = np.reshape(attributes.normals, (-1, 3))
    uvs = np.reshape(attributes.texcoords, (-1, 2)) * (1, -1) + (0, 1)

    vertex_of = gathered(lambda mesh: mesh.vertex_indices())
    uv_of = gathered(lambda mesh: mesh.texcoord_indices()) if len(uvs) else np.full_like(vertex_of, -1)
    normal_of = gathered(lambda mesh: mesh.normal_indices()) if len(normals) else np.full_like(vertex_of, -1)
    if uv_of.max(initial=-1) >= len(uvs) or normal_of.max(initial=-1) >= len(normals):
        raise IndexError
    # Index -1 stands for none, and so finds these last rows. The parser reads "nan" as 0.
    uvs = np.append(uvs, [[0, 0]], axis=0)
    normals = np.append(np.where(normals.any(axis=1, keepdims=True), normals, np.nan), [[np.nan] * 3], axis=0)

    triangles, faces = triangulate(positions[vertex_of], sizes)
    material_of = gathered(lambda mesh: mesh.material_ids)[faces]
    order = np.argsort(material_of, kind="stable")
    used, starts = np.unique(material_of[order], return_index=True)
    surfaces = []
    for number, corners in zip(used, np.split(triangles[order], starts[1:]), strict=False):
        vertices, uv_rows, indices = distinct_corners(vertex_of[corners], uv_of[corners])
        normal_rows, normal_indices = np.unique(normal_of[corners], return_inverse=True)
        tinted = len(colors) == len(positions) and (colors[vertices] != 1).any()
        surfaces.append(
            Surface(
                positions[vertices],
                indices,
                normals[normal_rows],
                {0: uvs[uv_rows]},
                colors[vertices].clip(0, 1) if tinted else None,
                materials[number] if 0 <= number < len(materials) else Material(),
                normal_indices.reshape(-1, 3),
            )
        )
    return surfaces


def _libraries(file: AssetFile, text: str) -> Iterable[AssetFile]:
    """An mtllib line names either one file, whose name may have spaces, or several files."""
    for line in dict.fromkeys(_LIBRARY.findall(text)):
        for name in re.split(r"(?i)(?<=\.mtl)\s+", line):
            if library := _find(file, "mtllib", name):
                yield library


def _find(file: AssetFile, keyword: str, name: str) -> AssetFile | None:
    """Exporters often write the path that a file had on the artist's disk, so its last part is tried too."""
    name = name.strip().strip('"')
    base = PureWindowsPath(name).name
    causes = []
    for candidate in (name, base, f"textures/{base}"):
        try:
            return file.resolve(candidate)
        except LookupError as error:
            causes.append(error)
    file.report_missing(keyword, causes[0])
    return None


def _read_materials(file: AssetFile, wanted: set[str]) -> dict[str, Material]:
    text = _KEYWORD.sub(lambda keyword: "\n" + _KEYWORDS[keyword[1].lower()], _read_text(file))
    # With no colour the parser would make a material black.
    parsed = _parse(file, "\n", _DEFINITION.sub("\nnewmtl any\nKd 0.8 0.8 0.8", text)).GetMaterials()
    named = zip(_DEFINITION.findall(text), parsed, strict=False)
    return {name: _material(file, name, material) for name, material in named if name in wanted}


def _material(file: AssetFile, name: str, parsed: Any) -> Material:
    red, green, blue, alpha = (round(255 * min(max(value, 0), 1)) for value in (*parsed.diffuse, parsed.dissolve))
    alpha = alpha or 255  # Some exporters write `Tr 1` for an opaque material.
    picture = _picture(file, "map_Kd", parsed.diffuse_texname)
    if picture is None:
        is_unset = parsed.diffuse_texname and not any(parsed.diffuse)  # Beside a texture, exporters often write black.
        return Material(name, None if is_unset else (red, green, blue), alpha=alpha)
    mask = _picture(file, "map_d", parsed.alpha_texname)
    if mask is not None and mask != picture:
        picture = _masked(picture, mask)
    return Material(name, texture=Map(picture), alpha_mode="mask", alpha=alpha)


def _picture(file: AssetFile, keyword: str, name: str) -> Picture | None:
    found = _find(file, keyword, name) if name else None
    return Picture.of(found) if found else None


def _masked(picture: Picture, mask: Picture) -> Picture:
    def combined() -> Image.Image:
        image, opacity = picture.image().convert("RGBA"), mask.opacity()
        image.putalpha(opacity.resize(image.size))
        return image

    return Picture((picture, mask), picture.name, combined)
